"""The variety of any text, for tasks that have no distance of their own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from verirl.diversity.sampling import (
    WINDOW,
    Indices,
    Intervals,
    Measures,
    bootstrap,
    mean_and_nearest,
)
from verirl.rewards.base import Completion, completion_text

_WORD_OR_SIGN = re.compile(r"\w+|\S")


@dataclass(frozen=True)
class TextVariety:
    """Measures of the first 128 texts; None where there are fewer than two."""

    distinct: float | None = None
    ngram_distance: float | None = None
    ngram_nearest: float | None = None
    intervals: Intervals = field(default_factory=dict)

    def as_dict(self) -> Measures:
        return {name: value for name, value in vars(self).items() if name != "intervals"}


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD_OR_SIGN.findall(text))


def ngram_distances(texts: Sequence[str], n: int = 3) -> NDArray[np.float64]:
    """The Jaccard distance between each two texts' sets of n-grams: (texts, texts)."""
    words = map(_words, texts)
    grams = [{text[at : at + n] for at in range(max(len(text) - n, 0) + 1)} for text in words]
    distances = np.zeros((len(texts), len(texts)))
    for a, b in combinations(range(len(texts)), 2):
        common = len(grams[a] & grams[b])
        distances[a, b] = distances[b, a] = 1 - common / (len(grams[a]) + len(grams[b]) - common)
    return distances


def measure_text(
    texts: Iterable[Completion], *, n: int = 3, intervals: bool = False, seed: int = 0
) -> TextVariety:
    """Compare texts by the Jaccard distance between their sets of `n` words or signs in a row.

    Spacing does not count as variety.
    """
    if isinstance(texts, str):
        raise ValueError("texts is one string. Give a list of texts.")
    if n < 1:
        raise ValueError(f"n={n} makes no n-grams. Give 1 or more.")
    window = list(map(completion_text, islice(texts, WINDOW)))
    if len(window) < 2:
        return TextVariety()
    words, distances = list(map(_words, window)), ngram_distances(window, n)

    def measures(chosen: Indices) -> Measures:
        mean, nearest = mean_and_nearest(distances[np.ix_(chosen, chosen)])
        distinct = len({words[index] for index in chosen}) / len(chosen)
        return {"distinct": distinct, "ngram_distance": mean, "ngram_nearest": nearest}

    return TextVariety(
        **measures(np.arange(len(words))),
        intervals=bootstrap(measures, len(words), seed) if intervals else {},
    )
