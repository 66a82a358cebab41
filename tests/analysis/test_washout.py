import json
from math import nan

import numpy as np
import pytest

from verirl.washout import diagnose

OUTCOME = [[0, 0], [0, 0], [1, 0], [1, 1]]
PROCESS = [[1, 0], [1, 1], [0.5, 0], [1, 1]]


def test_figures_of_a_batch_worked_by_hand():
    assert diagnose(OUTCOME, PROCESS, 0.4, "none") == pytest.approx(
        {
            "all_wrong_share": 0.5,
            "mixed_share": 0.25,
            "all_right_share": 0.25,
            "process_differs_share": 0.5,
            "zero_advantage_share": 0.5,
            "zero_advantage_differing_share": 0,
            "all_wrong_shift": 0.1,
            "mixed_shift": 0.1,
            "all_right_shift": 0,
            "mixed_relative_shift": 0.2,
            "mixed_differing_relative_shift": 0.2,
            "process_share": 0.6 / 1.6,
        }
    )


def test_the_differing_median_ignores_groups_with_equal_process_scores():
    figures = diagnose([[1, 0]] * 3, [[1, 0], [1, 1], [0, 0]], 0.5, "none")
    assert (figures["mixed_relative_shift"], figures["mixed_differing_relative_shift"]) == (0, 0.5)


def test_gamma_is_a_switch_under_group_scaling():
    off, low, high = (diagnose(OUTCOME, PROCESS, gamma, "group") for gamma in (0, 0.1, 1))
    assert [figures["zero_advantage_share"] for figures in (off, low, high)] == [0.75, 0.5, 0.5]
    assert off["zero_advantage_differing_share"] == pytest.approx(1 / 3)
    assert off["process_share"] == 0
    assert low["all_wrong_shift"] == pytest.approx(high["all_wrong_shift"], rel=0.01)


@pytest.mark.parametrize("scale", ["group", "batch", "none", "apart"])
def test_rows_and_groups_without_outcomes_change_nothing(scale):
    padded = np.pad(np.array(OUTCOME, float), 1, constant_values=nan), np.pad(PROCESS, 1)
    assert diagnose(*padded, 0.5, scale) == pytest.approx(diagnose(OUTCOME, PROCESS, 0.5, scale))


def test_a_figure_without_groups_is_none_and_all_are_json():
    figures = diagnose([[0, 0]], [[1, 1]], 1, "group")
    assert figures["mixed_shift"] is figures["process_share"] is None
    assert json.loads(json.dumps(figures, allow_nan=False)) == figures
    assert set(diagnose([[nan, nan]], [[nan, nan]], 1, "batch").values()) == {None}


def test_unequal_shapes_are_refused():
    with pytest.raises(ValueError, match=r"\(groups, size\)"):
        diagnose([[0, 1]], [[0, 1, 1]], 1, "group")
