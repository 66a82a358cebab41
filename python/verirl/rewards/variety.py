"""Bonuses for variety. Each is a pure function of one round's hits, from all ranks.

All but the count bonus are centred on the hits: they rank hits among themselves, and leave the gap
between the average hit and a miss as it is.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from verirl.advantages import Floats

# A shortfall of 1% in distance raises its weight by 12%, up to three times its setting.
STEERING_GAIN = 12.0
STEERING_LIMIT = 3.0


def count_bonus(identities: Sequence[Hashable]) -> Floats:
    """The paper's bonus: 1 for an answer that is new in the round, 1/k for its k-th copy."""
    seen: Counter[Hashable] = Counter()
    bonus = np.empty(len(identities))
    for row, identity in enumerate(identities):
        seen[identity] += 1
        bonus[row] = 1 / seen[identity]
    return bonus


def mean_distances(distances: Floats) -> Floats:
    """Each hit's mean distance to the others: (hits, hits) -> (hits,)."""
    means: Floats = distances.sum(axis=1) / (len(distances) - 1)
    return means


def distance_bonus(distances: Floats, target: float) -> Floats:
    """Pays for lying far from the other hits, the more the further their mean is below `target`.

    A fixed weight is either too weak to matter or drives the policy to a few opposite extremes.
    """
    relative = mean_distances(distances) / target
    pressure = min(np.exp(STEERING_GAIN * (1 - relative.mean())), STEERING_LIMIT)
    bonus: Floats = pressure * (relative - relative.mean())
    return bonus


def nearest_bonus(distances: Floats, enough: float) -> Floats:
    """Charges for a neighbour closer than `enough`, which a mean distance hardly notices."""
    nearest = (distances + np.diag(np.full(len(distances), np.inf))).min(axis=1)
    clear = np.minimum(nearest / enough, 1)
    bonus: Floats = clear - clear.mean()
    return bonus


def rarity_bonus(features: NDArray[np.bool_]) -> Floats:
    """Pays for features that few other hits have: (hits, features) -> (hits,).

    It is the mean surprisal of a hit's features, so its gradient raises their entropy.
    """
    others = features.sum(axis=0) - features + 0.5
    surprisal = np.log(len(features) / others)
    rarity = (surprisal * features).sum(axis=1) / np.maximum(features.sum(axis=1), 1)
    bonus: Floats = rarity - rarity.mean()
    return bonus


def entropy_bonus(surprise: Floats) -> Floats:
    """Pays for hits that the policy finds unlikely. `surprise` is minus each one's log-probability.

    It is relative to the round's mean, so one weight suits short and long completions, and the
    push grows as entropy falls. The added nat bounds it where the policy has become certain.
    """
    bonus: Floats = (surprise - surprise.mean()) / (surprise.mean() + 1)
    return bonus
