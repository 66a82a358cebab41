"""What a study would run, and what it could find."""

import math

from verirl.cli.output import print_table
from verirl.stats import Variance
from verirl.stats.variance import ALPHA, POWER
from verirl.study.plan import Endpoint, Plan
from verirl.study.table import shown

# Assumed for a share of problems, where the study file gives no seed_sd.
SEED_SD = 0.01


def print_design(plan: Plan) -> None:
    print(f"{plan.title}\nplan {plan.hash}\n")
    rows = []
    for cell in plan.cells:
        arm = plan.arms[cell.arm]
        start = plan.cell(arm.warmup, cell.seed) if arm.warmup else arm.recipe["model"]["name"]
        steps = arm.recipe["warmup" if arm.is_warmup else "grpo"]["steps"]
        rows.append([cell, steps, start or "scratch", arm.control])
    print_table(["cell", "steps", "starts from", "control"], rows)
    tests = len(plan.family)
    print(f"\nCells: {len(rows)}. Primary comparisons: {tests}. Found with {POWER:.0%} power:\n")
    seeds, protocol = len(plan.seeds), plan.confirmation
    designs = {
        "alone": (seeds, ALPHA),
        "after Holm": (seeds, ALPHA / tests),
        f"after Holm with {2 * seeds} seeds": (2 * seeds, ALPHA / tests),
    }
    if protocol:
        designs["on fresh seeds"] = len(protocol.seeds), ALPHA
    rows = []
    for name, endpoint in plan.endpoints.items():
        if endpoint.primary or (protocol and name == protocol.endpoint):
            sizes = (
                shown(_variance(endpoint, count, plan.problems).detectable(alpha=alpha))
                for count, alpha in designs.values()
            )
            rows.append([name, *sizes, _assumptions(endpoint, plan.problems)])
    print_table(["endpoint", *designs, "assuming"], rows)


def _seed_sd(endpoint: Endpoint) -> float:
    default = SEED_SD if endpoint.per_problem else 1.0
    return default if endpoint.seed_sd is None else endpoint.seed_sd


def _variance(endpoint: Endpoint, seeds: int, problems: int) -> Variance:
    if not endpoint.per_problem:
        return Variance.planned(seeds, seed_sd=_seed_sd(endpoint))
    noise_sd = math.sqrt(endpoint.disagreement)  # The difference is then 1 or -1, and else 0.
    return Variance.planned(seeds, problems, seed_sd=_seed_sd(endpoint), noise_sd=noise_sd)


def _assumptions(endpoint: Endpoint, problems: int) -> str:
    text = f"seed_sd = {_seed_sd(endpoint)}"
    if endpoint.per_problem:
        return f"{text}, disagreement = {endpoint.disagreement}, {problems} problems"
    return f"{text}, so in units of it" if endpoint.seed_sd is None else text
