import numpy as np
import pytest

from verirl_trainer import rounds
from verirl_trainer.batches import split_round
from verirl_trainer.recipe_file import check_recipe
from verirl_trainer.rounds import Rollout
from verirl_trainer.seeds import shuffled_indices


def recipe(task="math", **grpo):
    settings = {"steps": 1, "learning_rate": 1, "groups": 2, "group_size": 4, "updates": 1} | grpo
    return check_recipe({"task": task, "model": {"name": "any"}, "grpo": settings}, "test")


def group(outcomes, process=(0, 0, 0, 0), texts=("ab",) * 4):
    return [
        Rollout(
            {"prompt": ""},
            [0],
            list(map(ord, text)),
            [-1.0] * len(text),
            text,
            False,
            {"outcome": x, "process": y},
        )
        for x, y, text in zip(outcomes, process, texts, strict=True)
    ]


def assign(groups, recipe, step=0):
    def one_token_a_character(ids):
        return [(at, at + 1) for at in range(len(ids))]

    figures = rounds.assign_advantages(groups, recipe, step, {}, one_token_a_character)
    return np.array([[one.advantage for one in rows] for rows in groups]), figures


def test_dynamic_sampling_replaces_flat_groups_and_reports_the_unfiltered_reward():
    draws = [[group([0] * 4), group([1, 0, 0, 0])], [group([1] * 4), group([1, 1, 0, 0])], None]
    groups, reward = rounds.draw_groups(lambda n: list(draws[n]), recipe(objective="dapo").grpo)
    assert groups == [draws[0][1], draws[1][1]]
    assert reward == 7 / 16


def test_dynamic_sampling_gives_up_with_a_full_round():
    attempts = []

    def draw(attempt):
        attempts.append(attempt)
        return [group([0] * 4), group([1] * 4)]

    assert len(rounds.draw_groups(draw, recipe(objective="dapo").grpo)[0]) == 2
    assert attempts == [0, 1, 2]


def test_the_overlong_penalty_grows_over_the_buffer():
    penalty = rounds.overlong_penalty(np.array([1, 80, 90, 100.0]), 100, 0.2)
    assert penalty.tolist() == [0, 0, -0.5, -1]


@pytest.mark.parametrize(("scale", "growth"), [("group", 1), ("apart", 10), ("none", 10)])
def test_gamma_is_a_dial_in_all_wrong_groups_unless_the_group_is_standardised(scale, growth):
    low, high = (
        assign(
            [group([0] * 4, [0, 1.5, 0.5, 0])],
            recipe({"name": "math", "gamma": gamma}, scale=scale),
        )[0]
        for gamma in (0.1, 1.0)
    )
    assert high == pytest.approx(growth * low, rel=2e-3)


def test_the_shuffle_keeps_each_groups_values_and_follows_seed_and_step():
    def shuffled(step):
        groups = [group([0] * 4, range(start, start + 4)) for start in range(0, 40, 4)]
        assign(groups, recipe(shuffle_process=True), step)
        return np.array([[one.rewards["process"] for one in rows] for rows in groups])

    assert np.sort(shuffled(0)).ravel().tolist() == list(range(40))
    assert shuffled(0).tolist() == shuffled(0).tolist() != shuffled(1).tolist()


def test_a_row_without_an_outcome_is_left_out_despite_its_other_rewards():
    advantages, _ = assign([group([np.nan, 1, 0, 0], [9, 0, 0, 0])], recipe(scale="none"))
    assert advantages[0] == pytest.approx([0, 2 / 3, -1 / 3, -1 / 3])


@pytest.mark.parametrize("form", ["centred", "uncentred"])
def test_token_credit_falls_on_the_judged_lines(form):
    texts = ["EQ: 1+1 = 2\nANS: 2", "EQ: 1+1 = 3\nANS: 3"] * 2
    rows = group([1, 0, 1, 0], texts=texts)
    assign([rows], recipe(token_credit={"weight": 0.5, "form": form}))
    credit = np.array([one.token_advantages - one.advantage for one in rows])
    assert credit[0] == pytest.approx([0.5] * 11 + [0] * 7)
    assert credit[1] == pytest.approx([-0.5] * 11 + [0] * 7)


@pytest.mark.parametrize(
    ("objective", "weights"), [("ppo", [1 / 8, 1 / 24] * 2), ("dapo", [1 / 16] * 4)]
)
def test_skipping_flat_groups_keeps_the_losss_normalisation(objective, weights):
    texts = ["a", "abc"] * 2
    groups = [group([0] * 4, texts=texts), group([1, 0, 0, 0], texts=texts)]
    settings = recipe(objective=objective)
    assign(groups, settings)
    [[full, empty]] = split_round(groups, settings.grpo, 2)
    assert [id(one) for one in full.rollouts] == list(map(id, groups[1]))
    assert (full.weights, empty.rollouts) == (weights, [])


def test_dapo_can_leave_truncated_rows_out_of_the_loss():
    rows = group([1, 0, 0, 0])
    rows[3].truncated = True
    settings = recipe(objective={"name": "dapo", "mask_truncated": True}, groups=1)
    assign([rows], settings)
    [[only]] = split_round([rows], settings.grpo, 1)
    assert only.weights == [1 / 6] * 3


def test_the_walk_over_problems_meets_each_once_a_pass_from_any_start():
    walk = shuffled_indices(7, 0, 21, 0, "draw")
    assert all(sorted(walk[start : start + 7]) == list(range(7)) for start in (0, 7, 14))
    assert shuffled_indices(7, 5, 11, 0, "draw") == walk[5:16]
    assert walk[:7] != walk[7:14]
