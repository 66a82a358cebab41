"""What warm-up and GRPO share: the optimiser's settings, the progress bar, metrics, checkpoints."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import torch
from accelerate import PartialState
from rich.progress import MofNCompleteColumn, Progress, TextColumn
from transformers import PrinterCallback, TrainerCallback

from verirl_trainer.console import console
from verirl_trainer.journal import finite
from verirl_trainer.policy import Policy
from verirl_trainer.recipe import Phase
from verirl_trainer.record import Record
from verirl_trainer.sharding import GatherWeights
from verirl_trainer.stopping import StopRequest

PhaseName = Literal["warmup", "grpo"]
# TRL's figures that ours replace, or that describe the trainer and not the run.
UNRECORDED = ("completions/", "epoch", "num_tokens", "step_time")


def split_batch(rows: int, micro_batch_size: int) -> tuple[int, int]:
    """Rows per forward pass, and passes per step, for each process."""
    processes = PartialState().num_processes
    if rows % processes:
        raise ValueError(
            f"A step's {rows} rows cannot be split among {processes} processes. "
            f"Make the batch a multiple of {processes}."
        )
    share = rows // processes
    size = max(size for size in range(1, micro_batch_size + 1) if share % size == 0)
    return size, share // size


def training_arguments(
    name: PhaseName, phase: Phase, rows_per_step: int, policy: Policy, record: Record
) -> dict[str, Any]:
    recipe = record.recipe
    size, passes = split_batch(rows_per_step, phase.micro_batch_size)
    ramp = min(phase.ramp_steps, phase.steps // 2)
    decay = min(round(phase.decay_share * phase.steps), phase.steps - ramp)
    return {
        "output_dir": str(record.checkpoints / name),
        "run_name": f"{record.folder.name}-{name}",
        "seed": recipe.seed,
        "max_steps": phase.steps,
        "per_device_train_batch_size": size,
        "gradient_accumulation_steps": passes,
        "learning_rate": phase.learning_rate,
        "adam_beta2": 0.99,
        "lr_scheduler_type": "warmup_stable_decay",
        "warmup_steps": ramp,
        "lr_scheduler_kwargs": {"num_decay_steps": decay, "decay_type": "linear"},
        "bf16": policy.bf16,
        "activation_checkpointing": recipe.model.activation_checkpointing,
        "fsdp": recipe.model.fsdp or None,
        "use_cpu": PartialState().device.type == "cpu",
        "dataloader_pin_memory": False,
        "ddp_find_unused_parameters": False,
        "logging_nan_inf_filter": False,
        "save_strategy": "no",  # PhaseCallback chooses the steps.
        "disable_tqdm": True,
        "report_to": recipe.report_to,
    }


class PhaseCallback(TrainerCallback):  # type: ignore[misc]
    """Shows and records a phase. Checkpoints fall only on multiples of `stride` steps."""

    def __init__(self, name: PhaseName, phase: Phase, record: Record, stride: int) -> None:
        self.name, self.stride, self.record = name, stride, record
        self.checkpoint_every = -(-phase.checkpoint_every // stride) * stride
        self.stop, self.stopping = StopRequest(), False
        figure = TextColumn("{task.fields[figure]}")
        columns = (*Progress.get_default_columns(), MofNCompleteColumn(), figure)
        self.bar = Progress(*columns, console=console, disable=not record.writer)
        self.row = self.bar.add_task(name, total=phase.steps, figure="")
        self.shown = "loss" if name == "warmup" else "reward"
        self.after_commit: Callable[[], None] = lambda: None

    def run(self, trainer: Any, policy: Policy, *callbacks: Any) -> None:
        """Train to the end of the phase, from its last checkpoint if it has one."""
        trainer.remove_callback(PrinterCallback)
        gathering = [GatherWeights(policy.model)] if self.record.recipe.model.fsdp else []
        for callback in (*gathering, *callbacks, self):
            trainer.add_callback(callback)
        for weight in policy.model.parameters():
            if weight.requires_grad and weight.dtype != torch.float32:
                # TRL casts a quantized model's adapters to bf16, where small updates round away.
                weight.data = weight.data.float()
        checkpoint = self.record.progress.checkpoint
        with self.bar, self.stop.listening():
            trainer.train(checkpoint and str(self.record.folder / checkpoint))

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.update(self.row, completed=state.global_step)
        due, last = state.global_step % self.checkpoint_every == 0, control.should_training_stop
        self.stopping = state.global_step % self.stride == 0 and self.stop.is_made()
        control.should_save = (due or self.stopping) and not last
        control.should_log |= last

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        state.log_history.clear()  # It would grow without bound, and so would each checkpoint.
        if "loss" not in logs:
            return
        kept = {name: value for name, value in logs.items() if not name.startswith(UNRECORDED)}
        self.record.append(
            "metrics", [{"phase": self.name, "step": state.global_step, **finite(kept)}]
        )
        if logs.get(self.shown) is not None:
            self.bar.update(self.row, figure=f"{self.shown} {logs[self.shown]:.3f}")

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        PartialState().wait_for_everyone()
        self.record.commit(self.name, Path(args.output_dir, f"checkpoint-{state.global_step}"))
        self.after_commit()
        if self.stopping:
            self.stop.leave(f"{self.name} step {state.global_step}")
