import json
from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from verirl import stats
from verirl.cli import main


@st.composite
def pairs(draw):
    """Two arms, with any mix of variation between seeds and between problems."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    seeds, problems = draw(st.integers(2, 6)), draw(st.sampled_from([1, 2, 40]))
    by_seed, by_problem = (draw(st.sampled_from([0, 0.3, 3])) for _ in range(2))
    arms = rng.normal(size=(2, seeds, problems)) + by_seed * rng.normal(size=(2, seeds, 1))
    return arms + by_problem * rng.normal(size=(2, 1, problems))


@given(pairs())
def test_the_interval_touches_zero_at_its_own_p_value(arms):
    effect = stats.paired_difference(*arms, alpha=stats.paired_difference(*arms).p)
    assert min(abs(effect.low), abs(effect.high)) < 1e-5 * abs(effect.estimate)


@given(pairs(), st.sampled_from([-100, -1, 1e-6]))
def test_an_effect_follows_the_units_and_ignores_what_the_arms_share(arms, unit):
    shared = np.arange(arms[0].size).reshape(arms[0].shape)
    plain, moved = stats.paired_difference(*arms), stats.paired_difference(*(arms + shared) * unit)
    assert sorted([moved.low / unit, moved.high / unit]) == pytest.approx([plain.low, plain.high])
    assert moved.detectable == pytest.approx(abs(unit) * plain.detectable)


@given(pairs())
def test_one_random_factor_gives_students_paired_test(arms):
    cases = [(stats.paired_difference(*arms.mean(axis=2)), arms.mean(axis=2), "seeds")]
    if arms.shape[2] > 1:
        narrow = stats.paired_difference(*arms, problems_only=True)
        cases.append((narrow, arms.mean(axis=1), "problems only"))
    for effect, means, label in cases:
        expected = ttest_rel(*means)
        assert (effect.low, effect.high) == pytest.approx(tuple(expected.confidence_interval()))
        assert (effect.p, effect.over) == (pytest.approx(expected.pvalue), label)


def test_equal_arms_have_no_effect_and_unknown_power():
    same = np.eye(3, 8)
    effect = stats.paired_difference(same, same)
    assert (effect.low, effect.high, effect.p) == (0, 0, 1)
    found = stats.confirm(same, same, claimed=0.1)
    assert found.verdict == "too little power to say"
    assert "power is unknown" in found.sentence


def test_seeds_that_agree_by_luck_leave_a_margin():
    assert stats.paired_difference(np.eye(3, 50), np.zeros((3, 50))).low < 0.005


@pytest.mark.parametrize(
    ("treated", "control", "message"),
    [
        (np.ones((3, 4)), np.ones((3, 5)), "do not pair"),
        (np.ones((1, 4)), np.ones((1, 4)), "One seed"),
        ([1, nan], [1, 2], "missing"),
        ([], [], "shape"),
    ],
)
def test_unusable_arrays_are_refused(treated, control, message):
    with pytest.raises(ValueError, match=message):
        stats.paired_difference(treated, control)


def test_holm_steps_down():
    assert stats.holm([0.04, 0.01, 0.03, 1]) == pytest.approx([0.09, 0.04, 0.09, 1])


@pytest.mark.parametrize(
    ("low", "high", "by_seeds", "by_interval", "inside"),
    [
        (-1, 5, "held", "held", 3),
        (1, 3, "held", "undecided", 3),
        (1.5, None, "undecided", "undecided", 2),
        (None, 0, "failed", "undecided", 0),
        (5, 6, "failed", "failed", 0),
    ],
)
def test_bands(low, high, by_seeds, by_interval, inside):
    effect = stats.mean_interval([1, 2, 3])  # From -0.48 to 4.48.
    assert stats.check_band(effect, low, high, by="seeds") == stats.BandCheck(by_seeds, inside)
    assert stats.check_band(effect, low, high).status == by_interval


@pytest.mark.parametrize(
    ("reward", "variety"), [(0.1, None), (0.2, 1), (0.5, 0.7), (0.7, 0.2), (0.9, None)]
)
def test_variety_is_read_where_the_reward_is_first_reached(reward, variety):
    found = stats.variety_at_reward([0.2, 0.3, 0.6, 0.4, 0.8], [1, None, 0.6, 0.8, 0], reward)
    assert found == pytest.approx(variety)


def test_a_null_says_what_it_could_have_detected():
    found = stats.confirm([0.01, -0.01, 0], [0, 0, 0], [0, 0.01, 0], claimed=0.2)
    assert found.verdict == "not replicated"
    assert f"an effect of {found.replication.detectable:.3g} would be found" in found.sentence


ROWS = "Method,seed,problem,correct\n" + "".join(
    f"{arm},{seed},q{problem},{(problem + seed < limit)!s}\n"
    for arm, limit, step in (("old", 4, 1), ("new", 7, -1))
    for seed in (0, 1, 2)[::step]
    for problem in range(10)[::step]
)


def test_another_trainers_rows_pair_by_seed_and_problem(tmp_path, capsys):
    (file := tmp_path / "results.csv").write_text(ROWS)
    assert main(["compare", str(file), "--control", "old", "--arm", "method", "--json"]) == 0
    solved = np.add.outer(range(3), range(10))
    expected = stats.paired_difference(solved < 7, solved < 4)
    row = json.loads(capsys.readouterr().out)
    assert (row["arm"], row["estimate"], row["low"]) == ("new", 0.3, pytest.approx(expected.low))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS + "old,0,q0,1\n", "line 62 repeats arm 'old', seed '0', problem 'q0'"),
        (ROWS + "old,3,q0,1\n", "no row for arm 'old', seed '3', problem 'q1'"),
        (ROWS + "old,3,q0,maybe\n", "line 62 has 'maybe'"),
        (ROWS + "old,,q0,1\n", "nothing under 'seed'"),
    ],
    ids=["twice", "missing", "no number", "no seed"],
)
def test_rows_that_do_not_pair_are_refused(tmp_path, text, message):
    (file := tmp_path / "results.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        stats.read_results(file, arm="method")
