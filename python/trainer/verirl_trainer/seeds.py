"""Every random choice of a run comes from its seed, a purpose and a position.

No generator state has to be saved, and one use of randomness cannot disturb another.
"""

from zlib import crc32

import numpy as np


def generator(seed: int, purpose: str, *position: int) -> np.random.Generator:
    key = (crc32(purpose.encode()), *position)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def derive(seed: int, purpose: str, *position: int) -> int:
    return int(generator(seed, purpose, *position).integers(2**31))


def shuffled_indices(size: int, start: int, count: int, seed: int, purpose: str) -> list[int]:
    """A slice of an endless walk over `range(size)`, shuffled anew for each pass."""
    first, last = start // size, (start + count - 1) // size
    passes = [generator(seed, purpose, n).permutation(size) for n in range(first, last + 1)]
    indices: list[int] = np.concatenate(passes)[start - first * size :][:count].tolist()
    return indices
