"""The verdict on a selected candidate, from fresh seeds and the within-group shuffle."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

from numpy.typing import ArrayLike

from verirl.stats.effects import Effect, paired_difference
from verirl.stats.variance import ALPHA, POWER

# A shuffle that gains less than this share of the candidate's effect has not reproduced it.
REPRODUCED_SHARE = 0.5


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    NOT_REPLICATED = "not replicated"
    REPRODUCED_BY_SHUFFLE = "reproduced by the shuffle"
    TOO_LITTLE_POWER = "too little power to say"


@dataclass(frozen=True)
class Confirmation:
    claimed: float
    replication: Effect
    """Candidate minus control."""
    content: Effect | None = None
    """Candidate minus shuffle: what the reward gains by being tied to the right completion."""
    mass: Effect | None = None
    """Shuffle minus control: what the reward's sizes gain alone."""

    @property
    def contrasts(self) -> dict[str, Effect]:
        named = {
            "candidate − control": self.replication,
            "shuffle − control": self.mass,
            "candidate − shuffle": self.content,
        }
        return {name: effect for name, effect in named.items() if effect}

    def _toward_claim(self, value: float) -> float:
        return value * math.copysign(1, self.claimed)

    def _ends(self, effect: Effect) -> list[float]:
        return sorted(map(self._toward_claim, (effect.low, effect.high)))

    def _shown(self, effect: Effect) -> bool:
        return self._ends(effect)[0] > 0

    @property
    def verdict(self) -> Verdict:
        """Each verdict but the last rests on an interval that excludes its opposite."""
        if self._shown(self.replication):
            if self.content is None or self._shown(self.content):
                return Verdict.CONFIRMED
        elif self.detectable and self._ends(self.replication)[1] < abs(self.claimed):
            return Verdict.NOT_REPLICATED
        if self.mass and self._shown(self.mass):
            beyond = self.mass.estimate - REPRODUCED_SHARE * self.replication.estimate
            if self._toward_claim(beyond) >= 0:
                return Verdict.REPRODUCED_BY_SHUFFLE
        return Verdict.TOO_LITTLE_POWER

    @property
    def detectable(self) -> float:
        """The smallest effect that the test which fell short finds four times in five."""
        stopped_at_shuffle = self._shown(self.replication) and self.content
        return (stopped_at_shuffle or self.replication).detectable

    @property
    def sentence(self) -> str:
        text = (
            f"{self.verdict.capitalize()}: against a claimed {self.claimed:+.3g}, "
            f"fresh seeds give {self.replication}"
        )
        if self.content and self.mass:
            text += f", the shuffle gives {self.mass}, and the candidate leads it by {self.content}"
        else:
            text += ", with no shuffle control"
        if self.verdict != Verdict.CONFIRMED and not self.detectable:
            text += "; the differences did not vary at all, so the power is unknown"
        elif self.verdict != Verdict.CONFIRMED:
            text += f"; an effect of {self.detectable:.3g} would be found with {POWER:.0%} power"
        return f"{text}."


def confirm(
    candidate: ArrayLike,
    control: ArrayLike,
    shuffled: ArrayLike | None = None,
    *,
    claimed: float,
    options: int = 1,
    alpha: float = ALPHA,
) -> Confirmation:
    """Judge a candidate by (seeds, problems) results of seeds that had no part in selecting it.

    `claimed` is the effect to replicate, with its sign. `options` is the number of comparisons
    that the candidate was picked from on these same problems; on fresh problems it is 1.
    """
    if not math.isfinite(claimed) or options < 1:
        raise ValueError(
            f"claimed={claimed}, options={options}: give the effect that was selected, and the "
            "number of comparisons, 1 or more, that it was selected from."
        )

    def compare(first: ArrayLike, second: ArrayLike) -> Effect:
        effect = paired_difference(first, second, alpha=alpha)
        return replace(effect, variance=effect.variance.after_selection(options, alpha))

    replication = compare(candidate, control)
    if shuffled is None:
        return Confirmation(claimed, replication)
    return Confirmation(
        claimed, replication, compare(candidate, shuffled), compare(shuffled, control)
    )
