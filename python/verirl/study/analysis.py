"""From a study's folder to its effects, its checks of predictions and its verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from verirl import stats
from verirl.stats.variance import ALPHA, POWER, Floats
from verirl.study.folder import StudyFolder
from verirl.study.plan import Candidate, Cell, Prediction
from verirl.study.values import CellValues


@dataclass(frozen=True)
class Comparison:
    """An arm against its control, on the seeds that both have. It needs two for an effect."""

    arm: str
    endpoint: str
    seeds: list[int]
    effect: stats.Effect | None
    problems_only: stats.Effect | None
    holm_p: float | None
    """None outside the primary family."""
    detectable: float | None
    """In the primary family, at the level that Holm asks of the smallest p-value. None if
    the differences did not vary at all."""

    @property
    def significant(self) -> bool:
        return self.holm_p is not None and self.holm_p < ALPHA


@dataclass(frozen=True)
class CheckedPrediction:
    name: str
    arm: str
    prediction: Prediction
    effect: stats.Effect | None
    check: stats.BandCheck


class Analysis:
    """Reads only the folder, so it needs no torch and works on a study that is still going."""

    def __init__(self, path: str | Path) -> None:
        self.folder = StudyFolder(path)
        self.plan = self.folder.plan
        self.states = {cell: self.folder.state(cell) for cell in self.folder.cells}
        self._values: dict[Cell, dict[str, Floats | None]] = {}
        for cell, state in self.states.items():
            if state == "finished":
                read = CellValues(self.folder, cell).of
                self._values[cell] = {name: read(one) for name, one in self.plan.endpoints.items()}

    def value(self, arm: str, seed: int, endpoint: str) -> Floats | None:
        return self._values.get(self.plan.cell(arm, seed), {}).get(endpoint)

    def paired(
        self, arms: Sequence[str], endpoint: str, seeds: Sequence[int] | None = None
    ) -> tuple[list[int], Floats]:
        """The seeds for which all the arms have a value, and (arms, seeds, problems)."""
        found = {
            seed: [self.value(arm, seed, endpoint) for arm in arms]
            for seed in seeds or self.plan.seeds
        }
        whole = {seed: row for seed, row in found.items() if all(x is not None for x in row)}
        return list(whole), np.array(list(zip(*whole.values(), strict=True)))

    @cached_property
    def comparisons(self) -> list[Comparison]:
        measured = {}
        for arm, endpoint in self.plan.comparisons:
            seeds, pair = self.paired([arm, str(self.plan.arms[arm].control)], endpoint)
            effect = stats.paired_difference(*pair) if len(seeds) > 1 else None
            by_problem = bool(seeds) and pair.shape[2] > 1
            narrow = stats.paired_difference(*pair, problems_only=True) if by_problem else None
            measured[arm, endpoint] = seeds, effect, narrow
        family = self.plan.family
        # A test that could not be made keeps its place, so that a failure eases no other test.
        p_values = [effect.p if (effect := measured[key][1]) else 1.0 for key in family]
        adjusted = dict(zip(family, stats.holm(p_values), strict=True))
        comparisons = []
        for key, (seeds, effect, narrow) in measured.items():
            alpha = ALPHA / len(family) if key in adjusted else ALPHA
            detectable = (effect.variance.detectable(alpha=alpha) or None) if effect else None
            comparisons.append(
                Comparison(*key, seeds, effect, narrow, adjusted.get(key), detectable)
            )
        return comparisons

    @cached_property
    def predictions(self) -> list[CheckedPrediction]:
        return [
            self._check(name, arm, prediction)
            for name, prediction in self.plan.predictions.items()
            for arm in prediction.arms
        ]

    def _check(self, name: str, arm: str, prediction: Prediction) -> CheckedPrediction:
        other = prediction.minus or prediction.over
        seeds, arms = self.paired([arm, other] if other else [arm], prediction.endpoint)
        effect = None
        if len(seeds) > 1 and not prediction.over:
            effect = stats.paired_difference(*arms) if other else stats.mean_interval(arms[0])
        elif len(seeds) > 1 and (means := arms.mean(axis=2))[1].all():
            effect = stats.mean_interval(means[0] / means[1])
        check = stats.BandCheck(stats.BandStatus.UNDECIDED, 0)
        if effect:
            check = stats.check_band(effect, prediction.low, prediction.high, by=prediction.by)
            if prediction.by == "seeds" and seeds != self.plan.seeds:  # It speaks of every seed.
                check = stats.BandCheck(stats.BandStatus.UNDECIDED, check.seeds_inside)
        return CheckedPrediction(name, arm, prediction, effect, check)

    @cached_property
    def confirmations(self) -> dict[Candidate, stats.Confirmation | None]:
        """None while fewer than two fresh seeds are in."""
        return {candidate: self._confirm(candidate) for candidate in self.folder.candidates}

    def _confirm(self, candidate: Candidate) -> stats.Confirmation | None:
        assert self.plan.confirmation
        names, fresh = self.plan.confirmation_arms(candidate), self.plan.confirmation.seeds
        seeds, arms = self.paired(names, candidate.endpoint, fresh)
        if len(seeds) < 2:
            return None
        # Trying one candidate after another must not raise the chance of a false "confirmed".
        alpha = ALPHA / len(self.folder.tried)
        return stats.confirm(
            *arms, claimed=candidate.claimed, options=candidate.options, alpha=alpha
        )

    @property
    def sentences(self) -> list[str]:
        """The verdict on each candidate, that on the primary family, and what qualifies them."""
        sentences = [
            f"{one.arm} on {one.endpoint}. "
            + (found.sentence if found else "No verdict yet: fewer than two fresh seeds are in.")
            for one, found in self.confirmations.items()
        ]
        sentences.append(self._family_sentence())
        for state, wording in (("failed", "failed"), ("waiting", "have not finished")):
            if count := sum(one == state for one in self.states.values()):
                sentences.append(
                    f"{count} of {len(self.states)} cells {wording}; each comparison uses the "
                    "seeds that both of its arms have."
                )
        known = {name for cell in self._values.values() for name in cell if cell[name] is not None}
        if self._values and (empty := [name for name in self.plan.endpoints if name not in known]):
            sentences.append(f"No finished cell has a value for: {', '.join(empty)}.")
        if self.plan.warmup_seed is not None:
            sentences.append("All seeds share one warm-up, so the intervals hold for it alone.")
        if changed := len(self.folder.deviations):
            sentences.append(f"Deviations from the frozen plan: {changed}.")
        return sentences

    def _family_sentence(self) -> str:
        family = [one for one in self.comparisons if one.holm_p is not None]
        if not any(one.effect for one in family):
            return "No primary comparison has two seeds in both of its arms yet."
        parts = []
        if found := [one for one in family if one.significant]:
            listed = "; ".join(f"{one.arm} on {one.endpoint}, {one.effect}" for one in found)
            parts.append(f" ({listed})")
        nulls = [one for one in family if one.detectable and not one.significant]
        limits = []
        for endpoint in dict.fromkeys(one.endpoint for one in nulls):
            sizes = sorted(one.detectable or 0 for one in nulls if one.endpoint == endpoint)
            ends = dict.fromkeys(f"{size:.2g}" for size in (sizes[0], sizes[-1]))
            limits.append(f"{' to '.join(ends)} in {endpoint}")
        if limits:
            who = "the others" if found else "they"
            parts.append(f"; with {POWER:.0%} power {who} could have found {', '.join(limits)}")
        if blind := sum(not one.detectable and not one.significant for one in family):
            parts.append(f"; for {blind} the power is unknown, as seeds are missing or all alike")
        return (
            f"Primary comparisons that survive Holm's correction: {len(found)} of {len(family)}"
            f"{''.join(parts)}."
        )
