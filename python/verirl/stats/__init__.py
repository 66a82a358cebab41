"""Statistics for comparing training runs. docs/statistics.md gives the methods and their checks."""

from verirl.stats.bands import BandCheck, BandStatus, check_band
from verirl.stats.confirmation import Confirmation, Verdict, confirm
from verirl.stats.effects import Effect, holm, mean_interval, paired_difference
from verirl.stats.matched import variety_at_reward
from verirl.stats.results import read_results
from verirl.stats.variance import Variance

__all__ = [
    "BandCheck",
    "BandStatus",
    "Confirmation",
    "Effect",
    "Variance",
    "Verdict",
    "check_band",
    "confirm",
    "holm",
    "mean_interval",
    "paired_difference",
    "read_results",
    "variety_at_reward",
]
