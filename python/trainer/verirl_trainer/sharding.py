"""Under FSDP, keeps each process's whole copy of the policy up to date."""

from typing import Any

import torch
from torch.distributed.tensor import DTensor
from transformers import TrainerCallback


class GatherWeights(TrainerCallback):  # type: ignore[misc]
    """Sampling from shards would cost a gather for every token, in step with all processes."""

    def __init__(self, whole: Any) -> None:
        self.weights = dict(whole.named_parameters())

    @torch.no_grad()
    def on_step_end(self, *_: Any, model: Any, **__: Any) -> None:
        for name, shard in model.named_parameters():
            if not isinstance(shard, DTensor):
                raise ValueError("model.fsdp shards nothing without GPUs. Remove it.")
            self.weights[name].copy_(shard.full_tensor())

    on_train_begin = on_step_end  # A checkpoint may have been loaded.
