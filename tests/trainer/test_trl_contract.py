"""Our rewards, advantages and losses beside the real, stock `GRPOTrainer`."""

import numpy as np
import pytest
import torch

from verirl import advantages, sokoban
from verirl.rewards import AnswerReward, ProcessReward, SokobanReward
from verirl_trainer import rounds
from verirl_trainer.batches import split_round
from verirl_trainer.grpo import grpo_config
from verirl_trainer.policy import Policy
from verirl_trainer.recipe_file import load_recipe
from verirl_trainer.record import Record
from verirl_trainer.trl_overrides import RoundTrainer

RULES = sokoban.Rules(height=6, width=6, boxes=1, min_pushes=2, max_pushes=8)
ROWS = 32


@pytest.mark.parametrize("prompt", ["<s>", [{"role": "user", "content": ""}]])
def test_our_rewards_go_straight_into_a_stock_trainer(stock, prompt):
    trainer = stock([SokobanReward(RULES), AnswerReward(), ProcessReward()], prompt)
    trainer.train()
    logged = trainer.state.log_history[0]
    assert 0 < logged["rewards/sokoban/mean"] == logged["sokoban/hit"] < 1
    assert (logged["answer/wrong"], logged["rewards/process/mean"]) == (1, 0)
    assert logged["grad_norm"] > 0


@pytest.mark.parametrize("scale", ["group", "batch", "none", "apart"])
def test_advantages_match_trls(stock, scale):
    parts = np.random.default_rng(0).integers(0, 3, (4, 8, 2)).astype(float)
    parts[0], parts[1, 0] = 1, np.nan
    functions = [
        lambda column=column, **_: parts[:, :, column].ravel().tolist() for column in (0, 1)
    ]
    mode = (
        {"multi_objective_aggregation": "normalize_then_sum"}
        if scale == "apart"
        else {"scale_rewards": scale}
    )
    trainer = stock(functions, reward_weights=[1, 0.3], **mode)
    trainer.model.train()
    theirs = trainer._generate_and_score_completions([{"prompt": "<s>"} for _ in range(ROWS)])
    ours = advantages.combined_advantages(parts, [1, 0.3], scale)
    if scale == "apart":  # TRL goes on to standardise the sum over the batch.
        ours[1, 0] = np.nan
        ours = advantages.group_advantages(ours, "batch")
    assert ours.ravel() == pytest.approx(theirs["advantages"].tolist(), abs=1e-5)


@pytest.mark.parametrize(
    ("objective", "theirs"),
    [("ppo", {"loss_type": "grpo"}), ("dapo", {"loss_type": "dapo", "epsilon_high": 0.28})],
)
def test_loss_and_gradients_match_trls_off_policy(
    stock, root, warm_start, tmp_path, objective, theirs
):
    trainer = stock(SokobanReward(RULES), beta=0.05, num_iterations=2, **theirs)
    trainer.model.train()
    trainer.current_gradient_accumulation_steps = 1
    batch = trainer._generate_and_score_completions([{"prompt": "<s>"} for _ in range(ROWS)])
    with torch.no_grad():
        for weight in trainer.model.parameters():
            weight += 0.01 * torch.randn_like(weight)
    expected = trainer.compute_loss(trainer.model, batch)
    expected.backward()

    overrides = ["grpo.groups=4", "grpo.updates=1", "grpo.beta=0.05", f"grpo.objective={objective}"]
    recipe = load_recipe(root / "recipes/smoke.toml", [*warm_start, *overrides])
    policy = Policy.start(recipe, [])
    ours = RoundTrainer(
        policy, grpo_config(policy, recipe.grpo, Record(tmp_path, recipe)), {}, print
    )
    policy.model.load_state_dict(trainer.model.state_dict())
    rollouts = []
    for row, length in enumerate(batch["completion_mask"].sum(1).tolist()):
        tokens, old = (
            batch[key][row, :length].tolist() for key in ("completion_ids", "old_per_token_logps")
        )
        rollouts.append(
            rounds.Rollout({}, batch["prompt_ids"][row].tolist(), tokens, old, "", False)
        )
        rollouts[-1].token_advantages = np.full(length, batch["advantages"][row].item())
    [passes] = split_round([rollouts[at : at + 8] for at in range(0, ROWS, 8)], recipe.grpo, 2)
    loss = sum(ours.compute_loss(policy.model, one) for one in passes)
    loss.backward()

    torch.testing.assert_close(loss, expected)
    for got, wanted in zip(policy.model.parameters(), trainer.model.parameters(), strict=True):
        torch.testing.assert_close(got.grad, wanted.grad, rtol=1e-3, atol=1e-5)
    [clipped] = trainer._metrics["train"]["clip_ratio/region_mean"]
    assert ours.sums["clipped_share"] == pytest.approx(clipped)
    assert clipped > 0
