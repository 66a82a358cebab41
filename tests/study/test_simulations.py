"""Error rates at 3 seeds x 500 problems, by seeded simulation. `pytest -s` prints each figure."""

import gc
from collections import Counter

import numpy as np
import pytest
from scipy import special

from verirl import stats

SEEDS, PROBLEMS, TRIALS = 3, 500, 2000
DIFFICULTY_SD = 2.0
# Standard deviations of (arm x seed, arm x problem) on a scale where one answer's noise is 1.
# A seed_sd of 0.1 moves an arm's accuracy by about 1.8 points from seed to seed.
WORLDS = [(0, 0), (0.05, 0), (0.1, 0.3), (0.3, 0.3), (0.05, 1), (0.1, 2), (0.3, 2), (0, 4)]


class World:
    """Right or wrong answers of several arms, on one draw of problems."""

    def __init__(self, rng, shifts, seed_sd, problem_sd):
        self.rng, self.seed_sd = rng, seed_sd
        self.skill = np.array(shifts)[:, None] + rng.normal(0, DIFFICULTY_SD, PROBLEMS)
        self.skill += rng.normal(0, problem_sd, self.skill.shape)

    def train(self, arms=slice(None)):
        skill = self.skill[arms][:, None]
        luck = self.rng.normal(0, self.seed_sd, (len(skill), SEEDS, 1))
        return skill + luck + self.rng.standard_normal((len(skill), SEEDS, PROBLEMS)) > 0


def true_gain(shift, seed_sd, problem_sd):
    return special.ndtr(shift / np.linalg.norm([1, DIFFICULTY_SD, seed_sd, problem_sd])) - 0.5


def error(share, trials=TRIALS):
    """Three standard errors of a simulated share."""
    return 3 * np.sqrt(share * (1 - share) / trials)


@pytest.fixture(autouse=True)
def _cheap_collections():
    stats.holm([1])  # This imports statsmodels, which then collects garbage in each call.
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.mark.parametrize("world", WORLDS)
def test_intervals_cover_93_to_98_percent(world):
    rng, truth, covered = np.random.default_rng(0), true_gain(0.2, *world), []
    for _ in range(TRIALS):
        arms = World(rng, [0.2, 0], *world).train()
        both = (stats.paired_difference(*arms, problems_only=only) for only in (False, True))
        covered.append([effect.low <= truth <= effect.high for effect in both])
    ours, problems_only = np.mean(covered, axis=0)
    print(f"{world}: coverage {ours:.1%}; over problems only {problems_only:.1%}")
    assert 0.93 <= ours <= 0.98
    assert problems_only < 0.6 or world != (0.3, 0.3)


@pytest.mark.parametrize("seeds", [3, 5, 10])
def test_coverage_holds_at_every_ratio_of_the_variances(seeds):
    """By quadrature over the seeds' variance, with normal data and the problems' part known."""
    draws = special.chdtri(seeds - 1, (np.arange(300) + 0.5) / 300) / (seeds - 1)
    coverages = []
    for between_seeds in (1, 1.5, 3, 10, 100):
        for between_problems in (0, 0.3, 1, 3, 10, 30, 1000):
            margins = [
                stats.Variance(between_seeds * draw, between_problems, 1, seeds - 1, 499).margin()
                for draw in draws
            ]
            deviation = np.sqrt(between_seeds + between_problems)
            coverages.append(2 * special.ndtr(np.array(margins) / deviation).mean() - 1)
    print(f"{seeds} seeds: coverage {min(coverages):.1%} to {max(coverages):.1%}")
    assert min(coverages) > 0.948
    assert max(coverages) < 0.975


@pytest.mark.parametrize("world", [(0.1, 0.3), (0.05, 2), (0, 4)])
def test_without_an_effect_little_is_significant_or_confirmed(world):
    """The best of six arms always goes to confirmation, on the problems that it was picked on."""
    rng, significant, verdicts = np.random.default_rng(1), 0, Counter()
    for _ in range(TRIALS):
        arms = World(rng, [0] * 8, *world)  # The control, six candidates and the shuffle.
        control, *treated = arms.train(slice(7))
        effects = [stats.paired_difference(one, control) for one in treated]
        p_values = [effect.p for effect in effects]
        significant += min(stats.holm(p_values)) < 0.05
        best = int(np.argmin(p_values))
        fresh = arms.train([best + 1, 0, 7])
        verdicts[stats.confirm(*fresh, claimed=effects[best].estimate, options=6).verdict] += 1
    confirmed = verdicts["confirmed"] / TRIALS
    print(f"{world}: family-wise error {significant / TRIALS:.1%}, confirmed {confirmed:.1%}")
    assert significant / TRIALS <= 0.05 + error(0.05)
    assert confirmed <= 0.05


def verdict_shares(shifts, claimed, trials=1000):
    rng = np.random.default_rng(2)
    results = (World(rng, shifts, 0.05, 0.3).train() for _ in range(trials))
    counts = Counter(str(stats.confirm(*one, claimed=claimed).verdict) for one in results)
    print(f"{shifts}, claimed {claimed:.3f}: {dict(counts)} of {trials}")
    return Counter({verdict: count / trials for verdict, count in counts.items()})


@pytest.mark.parametrize("shift", [0.2, 0.8, -0.8])
def test_reward_mass_alone_is_not_confirmed(shift):
    shares = verdict_shares([shift, 0, shift], true_gain(shift, 0.05, 0.3))
    assert shares["confirmed"] <= 0.05
    assert shares["reproduced by the shuffle"] > 0.8 or shift == 0.2


def test_a_real_effect_is_confirmed_if_large_and_seldom_dismissed_if_small():
    assert verdict_shares([0.8, 0, 0], true_gain(0.8, 0.05, 0.3))["confirmed"] > 0.9
    small = verdict_shares([0.1, 0, 0], true_gain(0.1, 0.05, 0.3))
    assert small["not replicated"] <= 0.05
    assert small["too little power to say"] > 0.8


def test_a_large_claim_without_an_effect_is_not_replicated():
    assert verdict_shares([0, 0, 0], 0.12)["not replicated"] > 0.9


@pytest.mark.parametrize(("seed_sd", "alpha"), [(0.01, 0.05), (0.03, 0.05), (0.01, 0.05 / 6)])
def test_a_planted_effect_is_found_at_the_stated_power(seed_sd, alpha):
    disagreement, rng, found = 0.3, np.random.default_rng(3), 0
    design = stats.Variance.planned(SEEDS, PROBLEMS, seed_sd=seed_sd, noise_sd=disagreement**0.5)
    planted = design.detectable(0.8, alpha)
    for _ in range(TRIALS):
        # Its variance is `disagreement`, since a mean takes its square from that of 1, 0 and -1.
        differing, gain = disagreement + planted**2, rng.normal(planted, seed_sd, (SEEDS, 1))
        draw = rng.random((SEEDS, PROBLEMS))
        treated = draw < (differing + gain) / 2
        found += (
            stats.paired_difference(treated, ~treated & (draw < differing), alpha=alpha).low > 0
        )
    print(f"seed_sd {seed_sd}, alpha {alpha:.3f}: {planted:.3f} found in {found / TRIALS:.1%}")
    assert found / TRIALS == pytest.approx(0.8, abs=error(0.8))
