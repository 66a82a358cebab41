"""From a study's TOML file and the recipes that it names to a checked plan."""

import re
from collections.abc import Collection, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveInt, ValidationError

from verirl.study.plan import Arm, Endpoint, Plan, Prediction, Protocol
from verirl_trainer.recipe_file import Table, check_recipe, describe_fault, merged, read_table
from verirl_trainer.settings import Settings

WARMUP, BEST = "warmup", "best"
_FOLDER_NAME = re.compile(r"\w[\w.=,-]*")

Seed = Annotated[int, Field(ge=0, lt=2**32)]


class ArmEntry(Settings):
    recipe: str | None = None
    set: Table = Field(default_factory=dict)
    control: str | None = None
    exploratory: bool = False
    own_warmup: bool = False
    """Let the arm's changes to [task] reach its warm-up too."""


class StudyFile(Settings):
    title: str | None = None
    recipe: str
    set: Table = Field(default_factory=dict)
    seeds: list[Seed]
    warmup_seed: Seed | None = None
    samples: PositiveInt = 1024
    problems: PositiveInt = 500
    control: str | None = None
    grid: Table = Field(default_factory=dict)
    arms: dict[str, ArmEntry] = Field(default_factory=dict)
    endpoints: dict[str, Endpoint]
    predictions: dict[str, Prediction] = Field(default_factory=dict)
    confirmation: Protocol | None = None


def load_plan(path: str | Path) -> Plan:
    """Read a study file. The recipes that it names are found from its folder."""
    path = Path(path)
    try:
        file = StudyFile.model_validate(read_table(path))
    except ValidationError as error:
        listed = "".join(f"\n  {describe_fault(fault)}" for fault in error.errors())
        raise ValueError(f"{path} is not a usable study:{listed}") from None
    try:
        plan = Plan(
            file.title or path.stem,
            file.seeds,
            file.warmup_seed,
            file.samples,
            file.problems,
            _resolve_arms(file, path.parent),
            file.endpoints,
            file.predictions,
            file.confirmation,
        )
        _check(plan)
    except ValueError as error:
        raise ValueError(f"{path} is not a usable study: {error}") from None
    return plan


def _entries(file: StudyFile) -> dict[str, ArmEntry]:
    """The grid's arms, and then the named ones."""
    axes, entries = _flat(file.grid), []
    for key, values in axes.items():
        if not isinstance(values, list) or not values:
            raise ValueError(f"grid.{key}={values!r} is no list of values. Write it as [1, 2].")
    for values in product(*axes.values()) if axes else ():
        point = dict(zip(axes, values, strict=True))
        name = ",".join(f"{key.rpartition('.')[2]}={value}" for key, value in point.items())
        entries.append((name.replace("/", "-"), ArmEntry(set=point)))
    entries += file.arms.items()
    folded = [name.casefold() for name, _ in entries]  # As some file systems see them.
    for name, _ in entries:
        taken = name == BEST or name.partition("-")[0] == WARMUP
        if taken or folded.count(name.casefold()) > 1 or not _FOLDER_NAME.fullmatch(name):
            raise ValueError(
                f"{name!r} cannot name an arm's folder. Give each arm a name of its own, from "
                f"letters, digits and . _ - = that is not {BEST!r} or {WARMUP!r}."
            )
    if not entries:
        raise ValueError("it has no arms. Add [arms.NAME] tables or a [grid].")
    return dict(entries)


def _flat(table: Table, prefix: str = "") -> Table:
    flat: Table = {}
    for key, value in table.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


def _changed(table: Table, changes: Table) -> Table:
    """Here a quoted key with dots means what an unquoted one does."""
    for key, value in changes.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        table = merged(table, value)
    return table


def _resolved(table: Table, source: str) -> Table:
    return check_recipe(table, source).model_dump(mode="json", exclude={"seed"})


def _resolve_arms(file: StudyFile, folder: Path) -> dict[str, Arm]:
    entries = _entries(file)
    control = file.control or next(iter(entries))
    warmups: dict[str, Table] = {}
    arms = {}
    for name, entry in entries.items():
        if "seed" in file.set | entry.set:
            raise ValueError(f"the arm {name!r} sets a seed. List the seeds under `seeds`.")
        base = _changed(read_table(folder / (entry.recipe or file.recipe)), file.set)
        recipe = _resolved(_changed(base, entry.set), f"the arm {name!r}")
        if not recipe["grpo"]:
            raise ValueError(f"the arm {name!r} has no [grpo] table. Add one to its recipe.")
        start = None
        if recipe["warmup"]:
            table = {
                "task": recipe["task"] if entry.own_warmup else base.get("task", recipe["task"]),
                **{key: recipe[key] for key in ("model", "warmup")},
                "snapshots": {"samples": 0},  # Each arm's first snapshot shows it.
            }
            warmup = _resolved(table, f"the warm-up of {name!r}")
            new_name = f"{WARMUP}-{name}" if warmups else WARMUP
            start = next((key for key, known in warmups.items() if known == warmup), new_name)
            warmups[start] = warmup
        own_control = entry.control or control
        arms[name] = Arm(
            recipe, start, None if own_control == name else own_control, entry.exploratory
        )
    return {name: Arm(recipe) for name, recipe in warmups.items()} | arms


def _check(plan: Plan) -> None:
    _check_seeds("seeds", plan.seeds)
    for name, arm in plan.arms.items():
        require_known(f"the control of {name!r}", [arm.control], plan.arms)
    if not plan.family:
        raise ValueError(
            "it has no primary comparison. It needs an endpoint with primary = true, and an arm "
            "besides the control that is not exploratory."
        )
    for name, one in plan.predictions.items():
        require_known(f"predictions.{name}", [*one.arms, one.minus, one.over], plan.arms)
        require_known(f"predictions.{name}", [one.endpoint], plan.endpoints)
    if protocol := plan.confirmation:
        _check_seeds("confirmation.seeds", protocol.seeds)
        if used := sorted(set(protocol.seeds) & set(plan.seeds)):
            raise ValueError(f"confirmation.seeds has {used}, which are not fresh. Choose others.")
        check_candidate(plan, protocol.arm, protocol.endpoint)


def check_candidate(plan: Plan, arm: str | None, endpoint: str | None) -> None:
    if not plan.confirmation:
        raise ValueError("the study has no fresh seeds. Add [confirmation] with seeds = [...].")
    compared = [name for name, one in plan.arms.items() if one.control]
    require_known("the candidate", [arm], [*compared, BEST])
    require_known("the candidate's endpoint", [endpoint], plan.endpoints)


def _check_seeds(key: str, seeds: Sequence[int]) -> None:
    if len(set(seeds)) < max(2, len(seeds)) or not all(0 <= seed < 2**32 for seed in seeds):
        raise ValueError(
            f"{key}={seeds} cannot show how seeds vary. Give 2 or more different ones, from 0 up."
        )


def require_known(place: str, names: Sequence[Any], known: Collection[str]) -> None:
    for name in names:
        if name is not None and name not in known:
            raise ValueError(f"{place} names {name!r}. Give one of: {', '.join(known)}.")
