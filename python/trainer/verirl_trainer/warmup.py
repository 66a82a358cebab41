"""Supervised warm-up on a task's examples."""

from collections.abc import Sequence

from datasets import Dataset
from trl import SFTConfig

from verirl_trainer.log_probs import IGNORED
from verirl_trainer.phase import PhaseCallback, training_arguments
from verirl_trainer.policy import Policy
from verirl_trainer.recipe import Warmup
from verirl_trainer.record import Record
from verirl_trainer.seeds import shuffled_indices
from verirl_trainer.trl_overrides import WarmupTrainer

# Checkpoints fall only on logged steps, since they hold no sums over unlogged ones.
LOGGED_EVERY = 10


def warm_up(
    policy: Policy, settings: Warmup, examples: Sequence[tuple[str, str]], record: Record
) -> None:
    prompts = policy.encode([policy.render(prompt) for prompt, _ in examples])
    completions = policy.encode([completion for _, completion in examples])
    end = policy.end_ids[:1]
    pairs = [(prompt, text + end) for prompt, text in zip(prompts, completions, strict=True)]
    policy.require_room(max(len(a) + len(b) for a, b in pairs), "A warm-up example")
    # The whole schedule as one epoch, so that every batch is full however few the examples.
    count = settings.steps * settings.batch_size
    order = shuffled_indices(len(pairs), 0, count, record.recipe.seed, "warmup")
    dataset = Dataset.from_dict(
        {
            "input_ids": [prompt + text for prompt, text in pairs],
            "labels": [[IGNORED] * len(prompt) + text for prompt, text in pairs],
        }
    ).select(order)
    config = SFTConfig(
        **training_arguments("warmup", settings, settings.batch_size, policy, record),
        logging_steps=LOGGED_EVERY,
        max_length=None,
        dataset_kwargs={"skip_prepare_dataset": True},
    )
    trainer = WarmupTrainer(
        policy.to_train(), args=config, train_dataset=dataset, processing_class=policy.tokenizer
    )
    PhaseCallback("warmup", settings, record, LOGGED_EVERY).run(trainer, policy)
