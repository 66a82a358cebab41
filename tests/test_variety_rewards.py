import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verirl import sokoban
from verirl.diversity.squares import board_distances
from verirl.rewards import variety

BOARDS = sokoban.generate(40, seed=1)


def test_the_count_bonus_shrinks_with_each_copy():
    assert variety.count_bonus(list("abaac")).tolist() == [1, 1, 1 / 2, 1 / 3, 1]


@given(st.lists(st.sampled_from(BOARDS), min_size=2, max_size=30))
def test_the_other_bonuses_only_rank_hits_among_themselves(boards):
    distances = board_distances(boards)
    boxes = np.array([[square == "$" for square in board] for board in boards])
    for bonus in (
        variety.distance_bonus(distances, 0.37),
        variety.nearest_bonus(distances, 0.22),
        variety.rarity_bonus(boxes),
        variety.entropy_bonus(boxes.argmax(axis=1).astype(float)),
    ):
        assert bonus.sum() == pytest.approx(0, abs=1e-9)


def test_a_one_square_tweak_fools_the_count_bonus_and_not_ours():
    tweaked = BOARDS[0].replace(" ", "#", 1)
    boards = [tweaked, *BOARDS]
    assert variety.count_bonus(boards)[0] == 1
    bonus = variety.nearest_bonus(board_distances(boards), 0.22)
    assert bonus[:2].max() < bonus[2:].min()


def test_distance_weighs_more_below_its_target():
    distances = board_distances(BOARDS)
    mean = variety.mean_distances(distances).mean()
    above, at, below = (variety.distance_bonus(distances, mean * x).std() for x in (0.9, 1, 1.1))
    assert above < at / 2 < below / 4


def test_rarity_pays_for_the_square_that_others_leave_empty():
    features = np.array([[1, 0], [1, 0], [1, 0], [0, 1]], bool)
    assert variety.rarity_bonus(features).argmax() == 3
