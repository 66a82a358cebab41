"""`verirl compare`."""

from pathlib import Path

from tyro.conf import Positional

from verirl.cli.output import print_json_lines, print_table
from verirl.stats import holm, paired_difference, read_results


def compare(
    file: Positional[Path],
    *,
    control: str,
    value: str = "correct",
    arm: str = "arm",
    seed: str = "seed",
    problem: str = "problem",
    problems_only: bool = False,
    json: bool = False,
) -> None:
    """Compare each arm with a control, from any trainer's per-problem results.

    Args:
        file: JSON Lines (or - for standard input), CSV or Parquet: a row per arm, seed and problem.
        control: The arm that the others are compared with.
        value: The column of results: true, false or numbers.
        arm: The column that names the arm.
        seed: The column that names the training seed.
        problem: The column that names the problem.
        problems_only: Take these policies as fixed, which says nothing of training them again.
        json: Print JSON Lines.
    """
    arms = read_results(file, value, arm=arm, seed=seed, problem=problem)
    if control not in arms or len(arms) < 2:
        raise ValueError(
            f"{file} has the arms {', '.join(map(repr, arms))}. It needs the control, {control!r}, "
            "and another."
        )
    base = arms.pop(control)
    effects = [paired_difference(one, base, problems_only=problems_only) for one in arms.values()]
    rows = [
        {"arm": name, "estimate": x.estimate, "low": x.low, "high": x.high, "p": x.p}
        | {"holm_p": adjusted, "detectable": x.detectable, "over": x.over}
        for name, x, adjusted in zip(arms, effects, holm([x.p for x in effects]), strict=True)
    ]
    if json:
        print_json_lines(rows)
    else:
        texts = ([f"{x:.3g}" if isinstance(x, float) else x for x in row.values()] for row in rows)
        print_table(list(rows[0]), texts)
