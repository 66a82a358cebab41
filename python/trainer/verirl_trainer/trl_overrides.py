"""Every use of TRL's private methods. The version is pinned, and a contract test guards them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import torch
from accelerate.utils import gather_object
from datasets import Dataset
from torch import Tensor
from trl import GRPOConfig, GRPOTrainer, SFTTrainer
from trl.trainer.utils import use_adapter

from verirl_trainer import objectives, packing, rounds, seeds, vllm_sampling
from verirl_trainer.batches import Pass, split_round
from verirl_trainer.console import say
from verirl_trainer.log_probs import completion_log_probs
from verirl_trainer.policy import Policy
from verirl_trainer.rounds import Group, Rollout
from verirl_trainer.stopping import saving
from verirl_trainer.tasks.base import reward_columns
from verirl_trainer.tensors import pad
from verirl_trainer.variety import Memory

os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")  # `rollout_func` is marked experimental.


class StockRound(NamedTuple):
    prompts: list[Any]
    completions: list[Any]
    advantages: list[float]
    rewards: list[list[float]]
    """For each reward function, unweighted."""


class _Private:
    def _send_telemetry(self) -> None:
        """A run reports to nobody."""

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """TRL would write a card with every checkpoint."""

    def _save_checkpoint(self: Any, *args: Any, **kwargs: Any) -> None:
        with saving(self.args.output_dir):
            super()._save_checkpoint(*args, **kwargs)  # type: ignore[misc]


class WarmupTrainer(_Private, SFTTrainer):  # type: ignore[misc]
    pass


class RoundTrainer(_Private, GRPOTrainer):  # type: ignore[misc]
    """TRL's loop, generation and reward calls, with our advantages and objectives.

    Every process sees the whole round, so batch-level rewards and the update are the same however
    many processes there are.
    """

    def __init__(
        self,
        policy: Policy,
        config: GRPOConfig,
        memory: Memory,
        on_round: Callable[[list[Group], int], None],
    ) -> None:
        self.policy, self.recipe, self.on_round = policy, policy.recipe, on_round
        self.settings, self.memory = self.recipe.decoding, memory
        self.parts = self.recipe.task.rewards()
        self.passes: list[Pass] = []
        self.sums: defaultdict[str, float] = defaultdict(float)
        self.sampling_seed = 0
        super().__init__(
            policy.to_train(),
            reward_funcs=[part.function for part in self.parts.values()],
            args=config,
            train_dataset=Dataset.from_dict({"prompt": [""]}),
            processing_class=policy.tokenizer,
            rollout_func=self._sample,
        )
        obstacle = packing.why_shortcuts_do_not_fit(policy.model)
        self.packs = self.settings.shortcuts and not obstacle
        if self.packs:
            for model in filter(None, [self.model, self.ref_model]):
                model.set_attn_implementation(packing.ATTENTION)
        elif self.settings.shortcuts and self.accelerator.is_main_process:
            say(f"Training takes the plain path, with padded rows, because {obstacle}.")

    def get_train_dataloader(self) -> Any:
        """Only counts the passes. `_draw` picks the problems, since DAPO needs more on demand."""
        passes: Any = range(self.args.max_steps * self.args.gradient_accumulation_steps)
        return torch.utils.data.DataLoader(passes, collate_fn=lambda _: {})

    def _sample(self, prompts: list[str], _: Any) -> dict[str, Any]:
        prompt_ids = self.policy.encode(prompts)
        if self.settings.vllm:
            samples = vllm_sampling.sample(self.vllm_generation, prompt_ids, self.sampling_seed)
        else:
            samples = self.policy.sample(
                prompt_ids,
                seed=self.sampling_seed,
                max_tokens=self.settings.max_tokens,
                temperature=self.settings.temperature,
            )
        return {
            "prompt_ids": prompt_ids,
            "completion_ids": [one.token_ids for one in samples],
            "logprobs": [one.log_probs for one in samples],
        }

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.sums[f"seconds/{name}"] += perf_counter() - start

    def _draw(self, attempt: int) -> list[Group]:
        """Sample and score this process's share of a batch of groups, and gather all shares."""
        settings, seed, step = self.settings, self.recipe.seed, self.state.global_step
        rank, size = self.accelerator.process_index, settings.group_size
        pool = self.recipe.task.training_problems
        start = step // settings.steps_per_round * settings.groups
        chosen = seeds.shuffled_indices(len(pool), start, settings.groups, seed, f"draw {attempt}")
        rows = np.repeat(chosen, size).reshape(self.accelerator.num_processes, -1)[rank]
        problems = [pool[index] for index in rows]
        with self._timed("generation"):
            self.sampling_seed = seeds.derive(seed, "rollouts", step, attempt, rank)
            rendered = {index: self.policy.render(pool[index]["prompt"]) for index in set(rows)}
            prompts = [rendered[index] for index in rows]
            prompt_ids, token_ids, _, texts, log_probs, *_ = self._generate(prompts)
        with self._timed("reward"):
            columns = reward_columns(problems)
            questions = columns.pop("prompts")
            inputs = [
                dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
            ]
            scores = self._calculate_rewards(inputs, questions, texts, token_ids).tolist()
            mine = [
                Rollout(
                    problem, prompt, tokens, chances, text, tokens[-1] not in self.policy.end_ids
                )
                for problem, prompt, tokens, chances, text in zip(
                    problems, prompt_ids, token_ids, log_probs, texts, strict=True
                )
            ]
            rollouts: list[Rollout] = gather_object(mine)
            for rollout, score in zip(rollouts, scores, strict=True):
                rollout.rewards = dict(zip(self.parts, score, strict=True))
        return [rollouts[start : start + size] for start in range(0, len(rollouts), size)]

    def _next_round(self) -> list[Pass]:
        step, processes = self.state.global_step, self.accelerator.num_processes
        groups, reward = rounds.draw_groups(self._draw, self.settings)
        with self._timed("reward"):
            figures = rounds.assign_advantages(
                groups, self.recipe, step, self.memory, self.policy.token_offsets
            )
        logged: defaultdict[str, list[float]] = defaultdict(list)
        for name, values in gather_object(list(self._pending_metrics.items())):
            logged[name] += values
        self._pending_metrics.clear()
        self._pending_extra_logs.clear()
        figures |= {"reward": reward} | {name: float(np.mean(got)) for name, got in logged.items()}
        self._log_figures(figures)
        self.on_round(groups, step + 1)
        steps = split_round(
            groups, self.settings, self.args.gradient_accumulation_steps * processes
        )
        return [
            one for passes in steps for one in passes[self.accelerator.process_index :: processes]
        ]

    def _log_figures(self, figures: dict[str, Any]) -> None:
        for name, value in figures.items():
            if value is not None:
                self._metrics["train"][name].append(value)

    def _prepare_inputs(self, _: Any) -> Pass:
        passes = self.args.gradient_accumulation_steps
        if not self.passes:
            self.passes = self._next_round() * self.settings.epochs
        self.update_started = perf_counter()
        self.ends_step = (len(self.passes) - 1) % passes == 0
        return self.passes.pop(0)

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any) -> Any:
        loss = super().training_step(model, inputs, num_items_in_batch)
        self.sums["seconds/update"] += perf_counter() - self.update_started
        if self.ends_step:
            totals: defaultdict[str, float] = defaultdict(float)
            for name, value in gather_object(list(self.sums.items())):
                totals[name] += value / self.accelerator.num_processes
            self._log_figures(totals)
            self.sums.clear()
        return loss

    def _log_probs(self, model: Any, prompts: list[list[int]], rows: list[list[int]]) -> Tensor:
        with self.accelerator.autocast():
            return completion_log_probs(
                model,
                prompts,
                rows,
                temperature=self.settings.temperature,
                pack=self.packs,
                fused_head=self.accelerator.device.type == "cuda",
            )

    @torch.no_grad()
    def _reference_log_probs(self, prompts: list[list[int]], rows: list[list[int]]) -> Tensor:
        model, frozen = self.ref_model, nullcontext()
        if model is None:
            model = self.policy.model
            frozen = use_adapter(model, "ref" if "ref" in model.peft_config else None)
        with frozen:
            return self._log_probs(model, prompts, rows)

    def _compute_loss(self, model: Any, batch: Pass) -> Tensor:
        # Gradients are averaged over processes, and the weights are meant to be summed.
        processes, device = self.accelerator.num_processes, self.accelerator.device
        self.sums["clipped_share"] += 0.0
        if not batch.rollouts:
            if processes == 1 and not self.ends_step:
                return torch.zeros((), device=device, requires_grad=True)
            # Other processes wait for our gradients, and Adam must see zeros, not None.
            token = self.policy.end_ids[:1]
            if self.settings.beta:  # A sharded reference waits for every process too.
                self._reference_log_probs([token], [token])
            return 0 * self._log_probs(model, [token], [token]).sum()
        prompts = [rollout.prompt_ids for rollout in batch.rollouts]
        rows = [rollout.token_ids for rollout in batch.rollouts]
        sampled, mask = pad([r.log_probs for r in batch.rollouts], device, dtype=np.float32)
        advantages, _ = pad([r.token_advantages for r in batch.rollouts], device, dtype=np.float32)
        reference = self._reference_log_probs(prompts, rows) if self.settings.beta else None
        log_probs = self._log_probs(model, prompts, rows)
        sampled = torch.where(sampled.isnan(), log_probs.detach(), sampled)
        loss, blocked = objectives.policy_loss(
            self.settings.objective, log_probs, sampled, advantages
        )
        share = processes / batch.step_tokens
        self.sums["clipped_share"] += share * float((blocked * mask).sum())
        if reference is not None:
            kl = objectives.reference_kl(log_probs, sampled, reference)
            self.sums["kl"] += share * float((kl.detach() * mask).sum())
            loss = loss + self.settings.beta * kl
        weights = torch.tensor(batch.weights, device=device)[:, None]
        total: Tensor = (loss * mask * weights).sum() * processes
        return total


def watch_rounds(trainer: Any, on_round: Callable[[StockRound], None]) -> None:
    """Have a stock trainer hand over each round that it trains on, with the rows of all ranks."""
    generate_and_score = trainer._generate_and_score_completions

    def watched(*args: Any, **kwargs: Any) -> Any:
        batch, logs = generate_and_score(*args, **kwargs), trainer._logs
        if trainer.model.training:
            prompts, texts, advantages = (logs[x] for x in ("prompt", "completion", "advantages"))
            rewards = [list(logs["rewards"][name]) for name in trainer.reward_func_names]
            on_round(StockRound(list(prompts), list(texts), list(advantages), rewards))
        return batch

    trainer._generate_and_score_completions = watched
