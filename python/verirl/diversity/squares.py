"""Boards as arrays of squares, and the number of squares in which they differ."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Squares = NDArray[np.uint8]

TILES = "# $.*@+"
BOXES, GOALS, PLAYERS = "$*", ".*+", "@+"
_WALL = ord("#")
_TILE_NUMBER = np.zeros(256, np.uint8)
_TILE_NUMBER[list(TILES.encode())] = range(len(TILES))


def holds(squares: Squares, tiles: str) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = np.logical_or.reduce([squares == ord(tile) for tile in tiles])
    return found


def board_squares(boards: Sequence[str]) -> Squares:
    """The boards' characters, (boards, height * width), with unreachable squares made wall."""
    grids = board_grids(boards)
    return grids.reshape(len(grids), grids.shape[1] * grids.shape[2])


def board_distances(boards: Sequence[str]) -> NDArray[np.float64]:
    """The share of squares in which each two boards differ: (boards, boards)."""
    squares = board_squares(boards)
    as_written = np.arange(squares.shape[1])[None]
    area: int = squares.shape[1]
    return PackedBoards(squares, as_written).differences(len(boards)) / area


def board_grids(boards: Sequence[str]) -> Squares:
    """As `board_squares`, but (boards, height, width). Smaller boards are filled up with wall."""
    rows = [board.splitlines() for board in boards]
    height = max(map(len, rows), default=0)
    width = max((len(row) for board in rows for row in board), default=0)
    # One more column and row of wall keep a flood from running into the next row or board.
    stride, area = width + 1, (height + 1) * (width + 1)
    text = "".join(
        "".join(row.ljust(stride, "#") for row in board).ljust(area, "#") for board in rows
    )
    squares = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
    strange = ~holds(squares, TILES)
    if strange.any():
        at = int(strange.argmax())
        raise ValueError(
            f"board {at // area} holds {text[at]!r}, which is none of {TILES!r}. "
            "Give the `board` of a grade, not a raw completion."
        )
    reached = _flood(holds(squares, PLAYERS), squares != _WALL, stride)
    walled = np.where(reached, squares, np.uint8(_WALL)).reshape(len(rows), height + 1, stride)
    return walled[:, :height, :width]


def _flood(start: NDArray[np.bool_], passable: NDArray[np.bool_], stride: int) -> NDArray[np.uint8]:
    """Flood every board at once, as the bits of one integer."""
    reached, allowed = (
        int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
        for mask in (start, passable)
    )
    before = 0
    while reached != before:
        before = reached
        reached |= (reached << 1 | reached >> 1 | reached << stride | reached >> stride) & allowed
    bits = np.frombuffer(reached.to_bytes(len(start) // 8 + 1, "little"), np.uint8)
    return np.unpackbits(bits, count=len(start), bitorder="little")


def orientations(height: int, width: int, symmetric: bool) -> NDArray[np.intp]:
    """Orders of a board's squares, (views, squares): as written, then turned and mirrored."""
    grid = np.arange(height * width).reshape(height, width)
    views = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]] if symmetric else [grid]
    if symmetric and height == width:
        views += [view.T for view in views]
    return np.array([view.ravel() for view in views])


class PackedBoards:
    """Boards as three bit planes, so that one XOR compares 64 squares."""

    def __init__(self, squares: Squares, views: NDArray[np.intp]) -> None:
        tiles = _TILE_NUMBER[squares][:, views]
        # Squares that never differ, such as the border, need no bits: 10x10 then fits one word.
        tiles = tiles[:, :, (tiles != tiles[:1, :1]).any(axis=(0, 1))]
        tiles = np.pad(tiles, ((0, 0), (0, 0), (0, -tiles.shape[2] % 64)))
        planes = np.packbits([tiles & bit for bit in (1, 2, 4)], axis=3)
        words = np.ascontiguousarray(planes).view(np.uint64)
        self._words = words.transpose(1, 0, 3, 2)  # (boards, planes, words, views)

    def differences(self, count: int) -> NDArray[np.int64]:
        """In how many squares each two of the first `count` boards differ, at their closest."""
        boards = self._words[:count]
        written = np.moveaxis(boards[..., 0], 0, 2)
        return np.array([_differing(board, written).min(axis=0) for board in boards], np.int64)

    def count_apart(self, chosen: NDArray[np.intp], least: int) -> int:
        """Walk the chosen boards, keeping each that is `least` squares from all kept so far."""
        kept = np.empty((*self._words.shape[1:3], len(chosen)), np.uint64)
        count = 0
        for board in self._words[chosen]:
            if not count or _differing(board, kept[:, :, :count]).min() >= least:
                kept[:, :, count] = board[..., 0]
                count += 1
        return count


def _differing(
    board: NDArray[np.uint64], others: NDArray[np.uint64]
) -> NDArray[np.unsignedinteger]:
    """(planes, words, views), (planes, words, others) -> (views, others)."""
    differs = board[0, :, :, None] ^ others[0, :, None]
    for plane in (1, 2):
        differs |= board[plane, :, :, None] ^ others[plane, :, None]
    counts: NDArray[np.unsignedinteger] = np.bitwise_count(differs)
    return counts.squeeze(0) if len(counts) == 1 else counts.sum(axis=0, dtype=np.uint32)
