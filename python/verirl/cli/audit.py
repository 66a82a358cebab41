"""`verirl audit`."""

from dataclasses import asdict
from pathlib import Path
from textwrap import fill

from tyro.conf import OmitArgPrefixes, Positional

from verirl.advantages import PartScale
from verirl.audit import Audit, Columns, read_rollouts
from verirl.audit import audit as audit_rollouts
from verirl.cli.output import print_json_lines, print_table, printable
from verirl.trace import Style
from verirl.washout import REGIMES

_WIDTH = 100
# heading: (figure, format)
_TABLE = {
    "zero adv.": ("zero_advantage_share", ".1%"),
    "all-wrong": ("all_wrong_shift", ".3f"),
    "mixed": ("mixed_shift", ".3f"),
    "all-right": ("all_right_shift", ".3f"),
    "mixed, median": ("mixed_relative_shift", ".1%"),
    "where differing": ("mixed_differing_relative_shift", ".1%"),
    "process share": ("process_share", ".1%"),
}


def audit(
    rollouts: Positional[Path],
    gammas: tuple[float, ...] | None = None,
    scale: PartScale | None = None,
    group_size: int | None = None,
    style: Style = "auto",
    rescore: bool = False,
    json: bool = False,
    columns: OmitArgPrefixes[Columns] = Columns(),  # noqa: B008  Columns is frozen.
) -> None:
    """Say whether a sweep over gamma, in outcome + gamma x process, can change anything.

    Args:
        rollouts: A run folder, a folder of TRL's or verl's dumps, or a table (- for stdin).
        gammas: The planned sweep; by default 0.1, 0.5, 1 and a run's own.
        scale: The planned scaling; by default a run's own, or group.
        group_size: Make groups of this many consecutive rows.
        style: How to lint a completion whose process score is not stored.
        rescore: Compute scores from the text, even where they are stored.
        json: Print a JSON line for each scaling and gamma, then one with the verdict.
    """
    scored = read_rollouts(rollouts, columns, group_size=group_size, style=style, rescore=rescore)
    result = audit_rollouts(scored, gammas, scale)
    if json:
        print_json_lines(
            {"scale": each, "gamma": gamma, **figures}
            for (each, gamma), figures in result.figures.items()
        )
        summary = {"scale": result.scale, **asdict(result.sweeps[result.scale])}
        print_json_lines([{**summary, "verdict": result.verdict, "notes": scored.notes}])
    else:
        print(printable("\n".join(scored.notes)))
        _print(result)


def _print(result: Audit) -> None:
    off = result.figures[result.scale, 0.0]
    shares = (f"{off[f'{regime}_share']:.1%} {regime.replace('_', '-')}" for regime in REGIMES)
    print(f"Groups: {', '.join(shares)}.")
    if (differing := off["zero_advantage_differing_share"]) is not None:
        print(f"Process scores differ in {differing:.1%} of those with zero advantage at gamma 0.")
    print("\nHow far the process term shifts an advantage, by kind of group:")
    print_table(
        ["scale", "gamma", *_TABLE],
        (
            [scale, f"{gamma:g}"]
            + [None if row[key] is None else format(row[key], how) for key, how in _TABLE.values()]
            for (scale, gamma), row in result.figures.items()
            if gamma or scale == result.scale
        ),
    )
    print("\n" + fill(result.verdict, _WIDTH, break_on_hyphens=False))
