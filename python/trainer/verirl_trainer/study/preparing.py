"""What happens before cells run: checks against the tasks, freezing, and choosing a candidate."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from verirl import runs
from verirl.study import Analysis
from verirl.study.folder import RESULTS, StudyFolder
from verirl.study.plan import Candidate, Cell, Plan
from verirl_trainer.console import say
from verirl_trainer.journal import LOCK
from verirl_trainer.recipe_file import check_recipe, merged
from verirl_trainer.record import Record
from verirl_trainer.study.jobs import job_for
from verirl_trainer.study.study_file import BEST, require_known


def check_against_tasks(plan: Plan) -> None:
    """Load each task's data: the endpoints must exist, and all arms must meet the same problems."""
    tasks = {repr(arm.recipe["task"]): name for name, arm in plan.arms.items()}
    held_out = {}
    for arm in tasks.values():
        task = check_recipe(plan.arms[arm].recipe, arm).task
        problems = task.held_out_problems[: plan.problems]
        if not problems:
            raise ValueError(f"the arm {arm!r} has no held-out problems. Check its data.")
        results = task.evaluate(problems[:1], [""])
        measures = ["reward", "variety", *task.measure(problems[:1], [""]).measures]
        for name, endpoint in plan.endpoints.items():
            require_known(f"endpoints.{name}", [endpoint.per_problem], results)
            require_known(f"endpoints.{name}", [endpoint.measure, endpoint.matched], measures)
        held_out[tuple(problem["prompt"] for problem in problems)] = arm
    if len(held_out) > 1 and any(one.per_problem for one in plan.endpoints.values()):
        raise ValueError(
            f"the arms {list(held_out.values())} have different held-out problems, so their "
            "results do not pair. Give them the same held-out data."
        )


@contextmanager
def held(path: Path) -> Iterator[StudyFolder]:
    """The study's folder, for this process alone. A new one may hold runs/ already."""
    ours = {LOCK, "runs", "study.partial"}
    if not StudyFolder(path).is_frozen and {entry.name for entry in path.glob("*")} - ours:
        raise ValueError(f"{path} is not empty and is no study. Choose another --out.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / LOCK).acquire(blocking=False)
    except Timeout:
        raise ValueError(
            f"Another study is running in {path}. Stop it, or choose another --out."
        ) from None
    with lock:
        yield StudyFolder(path)


def set_aside_stale_runs(folder: StudyFolder) -> None:
    """Move runs of another recipe than the plan's to superseded/, with those made from them."""
    for cell in folder.cells:
        run = folder.run_path(cell)
        if (run / runs.MANIFEST).is_file() and not _is_current(folder, cell):
            made = (file.parent for file in folder.path.glob(f"runs/*/*/{runs.MANIFEST}"))
            for stale in [*(other for other in made if _starts_from(other, cell)), run]:
                name = stale.relative_to(folder.path / "runs")
                places = (folder.path / "superseded" / f"{name}.{n}" for n in count(1))
                target = next(place for place in places if not place.exists())
                target.parent.mkdir(parents=True, exist_ok=True)
                stale.rename(target)
                say(f"{name} no longer fits the plan. It is now in {target}.")


def _starts_from(run: Path, warmup: Cell) -> bool:
    return Path(runs.Run(run).recipe["model"]["name"] or "").match(f"runs/{warmup}")


def _is_current(folder: StudyFolder, cell: Cell) -> bool:
    job, run = job_for(folder, cell), folder.run_path(cell)
    recipe = job.recipe
    if job.after and (run / RESULTS).is_dir() and _starts_from(run, job.after):
        # A trained cell stays good when the whole study is moved, though that changes this path.
        recipe = merged(recipe, {"model": {"name": runs.Run(run).recipe["model"]["name"]}})
    try:
        Record(run, check_recipe(recipe, str(cell))).refuse_foreign_folder()
    except ValueError:
        return False
    return True


def select_candidate(analysis: Analysis, arm: str, endpoint: str | None) -> Candidate:
    """The named arm, or for "best" the primary comparison with the smallest p-value."""
    plan = analysis.plan
    assert plan.confirmation
    options = {
        (one.arm, one.endpoint): one.effect
        for one in analysis.comparisons
        if one.effect
        and (not plan.arms[one.arm].exploratory if arm == BEST else one.arm == arm)
        and (one.endpoint == endpoint if endpoint else plan.endpoints[one.endpoint].primary)
    }
    if not options:
        raise ValueError(
            f"the candidate {arm!r} has no effect to confirm, as it shares fewer than two finished "
            f"seeds with its control. See {analysis.folder.path / 'report.html'}."
        )
    chosen = min(options, key=lambda key: options[key].p)
    if (arm, endpoint) == chosen == (plan.confirmation.arm, plan.confirmation.endpoint):
        looked_at = 1  # Named in the plan, not picked from the results.
    else:
        looked_at = len(plan.family if chosen in plan.family else plan.comparisons)
    planned = plan.confirmation.effect if endpoint == plan.confirmation.endpoint else None
    claimed = options[chosen].estimate if planned is None else planned
    return Candidate(*chosen, claimed, looked_at, shuffle_applies(plan, chosen[0]))


def shuffle_applies(plan: Plan, arm: str) -> bool:
    """The shuffle moves the process reward alone, so it is no control for token credit."""
    own, control = (
        check_recipe(plan.arms[name].recipe, name) for name in (arm, str(plan.arms[arm].control))
    )
    process = own.task.rewards().get("process")
    same_credit = own.decoding.token_credit == control.decoding.token_credit
    return bool(process and process.weight and same_credit and not own.decoding.shuffle_process)
