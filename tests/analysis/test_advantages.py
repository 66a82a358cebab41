import statistics
from math import isnan, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from verirl.advantages import (
    combined_advantages,
    group_advantages,
    shuffle_within_groups,
    token_credit,
    token_verdicts,
)

SCORES = st.integers(-8, 8).map(lambda eighths: eighths / 8)
GROUPS = arrays(np.float64, (3, 4), elements=SCORES)
GAPPED_GROUPS = arrays(np.float64, (3, 4), elements=SCORES | st.just(nan))


def by_the_book(rewards, scale):
    """TRL's formula, one number at a time."""
    batch = [reward for group in rewards for reward in group if not isnan(reward)]

    def advantage(reward, group):
        scored = [other for other in group if not isnan(other)]
        if isnan(reward) or len(scored) < 2:
            return 0.0
        centred = reward - statistics.mean(scored)
        if scale == "none":
            return centred
        return centred / (statistics.stdev(scored if scale == "group" else batch) + 1e-4)

    return [[advantage(reward, group) for reward in group] for group in rewards]


def with_process(outcome, process, gamma, scale):
    return combined_advantages(np.stack([outcome, process], axis=2), [1, gamma], scale)


@pytest.mark.parametrize("scale", ["group", "batch", "none"])
@given(rewards=GAPPED_GROUPS)
def test_advantages_follow_trls_formula(rewards, scale):
    assert_allclose(
        group_advantages(rewards, scale), by_the_book(rewards.tolist(), scale), atol=1e-9
    )


def test_a_flat_group_gets_exactly_zero():
    assert not group_advantages([[0.1, 0.1, 0.1], [0.7, nan, 0.7], [nan, nan, nan]]).any()


@given(first=GAPPED_GROUPS, second=GAPPED_GROUPS)
def test_batches_replayed_together_equal_each_alone(first, second):
    together = group_advantages(np.vstack([first, second]), "batch", batches=[0, 0, 0, 1, 1, 1])
    alone = np.vstack([group_advantages(first, "batch"), group_advantages(second, "batch")])
    assert_allclose(together, alone)


@given(process=GROUPS)
def test_gamma_cancels_in_all_wrong_groups_up_to_epsilon(process):
    low, high = (with_process(0 * process, process, gamma, "group") for gamma in (0.1, 1))
    assert_allclose(low, high, rtol=0.02, atol=1e-9)


@pytest.mark.parametrize("scale", ["none", "apart"])
@given(outcome=GROUPS, process=GROUPS)
def test_the_process_term_grows_with_gamma_without_a_shared_divisor(outcome, process, scale):
    base, low, high = (with_process(outcome, process, gamma, scale) for gamma in (0, 0.1, 1))
    assert_allclose(high - base, 10 * (low - base), atol=1e-9)
    assert_allclose(
        high - base, group_advantages(process, "group" if scale == "apart" else "none"), atol=1e-9
    )


def test_a_missing_part_adds_nothing_and_a_row_without_parts_is_left_out():
    parts = [[[1, nan], [nan, 1], [nan, nan], [0, 0]]]
    assert_allclose(combined_advantages(parts, [1, 0.5], "none"), [[0.5, 0, 0, -0.5]])


@given(values=GAPPED_GROUPS, seed=st.integers(0, 99))
def test_a_shuffle_keeps_each_groups_values_and_its_gaps(values, seed):
    shuffled = shuffle_within_groups(values, np.random.default_rng(seed))
    assert_array_equal(np.sort(shuffled), np.sort(values))
    assert_array_equal(np.isnan(shuffled), np.isnan(values))
    assert_array_equal(shuffled, shuffle_within_groups(values, np.random.default_rng(seed)))


def test_a_shuffle_draws_every_order_alike():
    shuffled = shuffle_within_groups(np.tile([0, 1, 2], (6000, 1)), np.random.default_rng(0))
    _, counts = np.unique(shuffled, axis=0, return_counts=True)
    assert_allclose(counts, [1000] * 6, rtol=0.12)


def test_tokens_take_the_verdict_of_the_judged_line_that_they_touch():
    # "EQ: 2×3=6\nNOTE: x\nEQ: 1=2", with × in two tokens and one token across a line end.
    offsets = [(0, 5), (5, 5), (5, 6), (6, 9), (9, 10), (10, 16), (16, 20), (20, 25), (25, 25)]
    lines = [((18, 25), -1), ((0, 9), 1), ((10, 17), 0)]
    assert token_verdicts(offsets, lines).tolist() == [1, 1, 1, 1, 0, 0, -1, -1, 0]
    assert not token_verdicts(offsets, []).any()
    assert token_verdicts([], lines).shape == (0,)


@given(
    verdicts=arrays(np.float64, (2, 3, 5), elements=st.sampled_from([-1, 0, 1])),
    outcome=arrays(np.float64, (2, 3), elements=st.sampled_from([0, 1, nan])),
)
def test_centred_credit_sums_to_zero_and_stays_on_judged_tokens(verdicts, outcome):
    credit = token_credit(verdicts, outcome)
    assert_allclose(credit.sum(axis=(1, 2)), 0, atol=1e-9)
    assert not credit[verdicts == 0].any()


@pytest.mark.parametrize("outcome", [[[0, 0]], [[1, 1]]])
def test_only_uncentred_credit_pays_for_more_true_lines(outcome):
    verdicts = [[[1, 0, 0, 0], [1, 1, 1, 1]]]
    assert token_credit(verdicts, outcome, "uncentred").sum(axis=2).tolist() == [[1, 4]]
    assert not token_credit(verdicts, outcome, "centred").any()


def test_centred_credit_ranks_a_pass_by_its_outcome_and_a_failure_last():
    credit = token_credit([[[1, -1], [1, -1]]], [[1, 0]])
    assert_allclose(credit, [[[1.25, -0.75], [0.25, -0.75]]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: group_advantages([1, 0]), r"shape \(2,\).*\(groups, size\)"),
        (lambda: group_advantages([[1, 0]], "apart"), "'apart' is unknown.*group, batch, none"),
        (lambda: group_advantages([[1, np.inf]]), "infinite"),
        (lambda: combined_advantages([[[1, 0]]], [1], "none"), "does not fit 2 reward parts"),
        (lambda: token_credit([[[1]]], [[1, 0]]), "one outcome a completion"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
