"""Checking a result against the band that was predicted for it."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from verirl.stats.effects import Effect

BandRule = Literal["interval", "seeds"]


class BandStatus(StrEnum):
    HELD = "held"
    FAILED = "failed"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class BandCheck:
    status: BandStatus
    seeds_inside: int


def check_band(
    effect: Effect, low: float | None, high: float | None, *, by: BandRule = "interval"
) -> BandCheck:
    """Held if all of the interval, or every seed, is in the band; failed if all lies to one side.

    The band includes its ends, and None leaves a side open.
    """
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    if not low <= high:
        raise ValueError(f"the band from {low} to {high} is empty. Give the lower end first.")
    points = effect.by_seed if by == "seeds" else (effect.low, effect.high)
    if low <= min(points) and max(points) <= high:
        status = BandStatus.HELD
    elif max(points) < low or high < min(points):
        status = BandStatus.FAILED
    else:
        status = BandStatus.UNDECIDED
    return BandCheck(status, sum(low <= value <= high for value in effect.by_seed))
