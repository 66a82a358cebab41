"""What a recipe may say. Nothing here imports torch, so a bad recipe is refused at once."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    model_validator,
)

from verirl.advantages import CreditForm, PartScale
from verirl_trainer.settings import Settings, Share
from verirl_trainer.tasks import Task, build_task
from verirl_trainer.variety import Diverse, NoBonus, VarietyMethod


def _named(value: Any) -> Any:
    """Let `objective = "dapo"` stand for `objective = { name = "dapo" }`."""
    return {"name": value} if isinstance(value, str) else value


class Scratch(Settings):
    """A small GPT-2 with random weights, whose vocabulary comes from the task."""

    width: PositiveInt = 64
    layers: PositiveInt = 2
    heads: PositiveInt = 2

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width={self.width} must be a multiple of heads={self.heads}.")
        return self


class Lora(Settings):
    rank: PositiveInt = 16
    alpha: PositiveFloat = 32.0
    targets: Literal["all-linear"] | list[str] = "all-linear"


class Model(Settings):
    name: str | None = None
    """A Hugging Face model, a model's folder or a finished run. Without it, `scratch` is built."""
    scratch: Scratch = Scratch()
    lora: Lora | None = None
    quantize: bool = False
    precision: Literal["mixed", "fp32"] = "mixed"
    activation_checkpointing: bool = False
    fsdp: bool = False
    """Shard the trained weights, their gradients and the optimiser's state among the processes."""

    @model_validator(mode="after")
    def _adapters_need_a_base(self) -> Self:
        if self.lora and not self.name:
            raise ValueError("lora would adapt frozen random weights. Set model.name too.")
        if self.fsdp and self.lora:
            raise ValueError("fsdp saves nothing when only adapters are trained. Remove one.")
        if self.quantize and not self.lora:
            raise ValueError("quantized weights cannot be trained. Add a [model.lora] table.")
        return self


class Phase(Settings):
    """What warm-up and GRPO share. A step is one update of the weights."""

    steps: PositiveInt
    learning_rate: PositiveFloat
    ramp_steps: NonNegativeInt = 10
    decay_share: Share = 0.0
    """The last share of the steps, over which the learning rate falls to zero."""
    micro_batch_size: PositiveInt = 16
    """The most rows in one forward pass. It bounds memory and does not change the update."""
    checkpoint_every: PositiveInt = 100


class Warmup(Phase):
    batch_size: PositiveInt = 16


class Ppo(Settings):
    """PPO's clip, averaged over each completion and then over completions."""

    name: Literal["ppo"] = "ppo"
    clip_low: Share = 0.2
    clip_high: PositiveFloat = 0.2


class Dapo(Settings):
    name: Literal["dapo"] = "dapo"
    clip_low: Share = 0.2
    clip_high: PositiveFloat = 0.28
    max_draws: PositiveInt = 3
    """Dynamic sampling draws up to this many batches to replace groups of equal outcomes."""
    overlong_share: Share = 0.2
    """The last share of `max_tokens`, over which a penalty grows from 0 to 1."""
    mask_truncated: bool = False


class Dppo(Settings):
    name: Literal["dppo"] = "dppo"
    divergence: Literal["tv", "kl"] = "tv"
    threshold: PositiveFloat | None = None
    ratio_cap: PositiveFloat = 10_000.0

    @property
    def limit(self) -> float:
        return self.threshold or {"tv": 0.15, "kl": 0.05}[self.divergence]


Objective = Ppo | Dapo | Dppo


class TokenCredit(Settings):
    weight: NonNegativeFloat = 0.1
    form: CreditForm = "centred"


class Vllm(Settings):
    server: str | None = None
    """A running server's URL. Without it, each process has an engine of its own."""
    memory_share: Share = 0.3
    """Of a GPU, for such an engine."""
    context: PositiveInt | None = None
    """Its longest prompt with completion, in tokens; by default the model's."""


class Grpo(Phase):
    groups: PositiveInt = 16
    group_size: int = 8
    updates: PositiveInt = 2
    """A round's groups are split among this many steps. All but the first are off-policy."""
    epochs: PositiveInt = 1
    max_tokens: PositiveInt = 256
    temperature: PositiveFloat = 1.0
    sampling_batch_size: PositiveInt = 256
    objective: Annotated[Objective, Field(discriminator="name"), BeforeValidator(_named)] = Ppo()
    beta: NonNegativeFloat = 0.0
    """The weight of the KL divergence from the policy that GRPO started with."""
    scale: PartScale = "apart"
    shuffle_process: bool = False
    token_credit: TokenCredit | None = None
    keep_rollouts_every: PositiveInt = 1
    shortcuts: bool = True
    vllm: Vllm | None = None

    @property
    def steps_per_round(self) -> int:
        return self.updates * self.epochs

    @property
    def rows_per_step(self) -> int:
        return self.groups // self.updates * self.group_size

    @model_validator(mode="after")
    def _groups_fit(self) -> Self:
        if self.group_size < 2:
            raise ValueError(
                f"group_size={self.group_size} leaves no samples to compare, so nothing would be "
                "learned. Set group_size to 2 or more."
            )
        if self.groups % self.updates:
            raise ValueError(
                f"groups={self.groups} cannot be split among updates={self.updates}. "
                "Make groups a multiple of updates."
            )
        return self


class Snapshots(Settings):
    every: PositiveInt = 20
    samples: NonNegativeInt = 1024
    """0 turns snapshots off."""
    floor: Share = 0.5
    """Variety under this share of the first snapshot's is a collapse."""
    stop: Literal["never", "knee", "floor"] = "never"
    """On a collapse, end with the knee's policy or with the best one above the floor."""
    keep_knee: bool = True


# Each is also the name of the package that it needs.
Service = Literal["tensorboard", "wandb", "mlflow", "trackio", "comet_ml", "clearml", "swanlab"]


class Recipe(Settings):
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    task: Annotated[SerializeAsAny[Task], BeforeValidator(build_task), BeforeValidator(_named)]
    model: Model = Model()
    warmup: Warmup | None = None
    grpo: Grpo | None = None
    variety: Annotated[VarietyMethod, Field(discriminator="name"), BeforeValidator(_named)] = Field(
        default_factory=lambda got: Diverse() if got["task"].wants_variety else NoBonus()
    )
    snapshots: Snapshots = Snapshots()
    report_to: list[Service] = Field(default_factory=list)

    @property
    def decoding(self) -> Grpo:
        """The settings that sampling follows, also in a run of warm-up alone."""
        return self.grpo or Grpo(steps=1, learning_rate=1.0)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if not self.warmup and not self.grpo:
            raise ValueError(
                "there is nothing to do. Add a [warmup] table, a [grpo] table or both."
            )
        if not self.warmup and not self.model.name:
            raise ValueError(
                "a model from scratch earns no reward, so GRPO has nothing to learn from. "
                "Add a [warmup] table, or set model.name."
            )
        wants_process = self.grpo and (self.grpo.shuffle_process or self.grpo.token_credit)
        if wants_process and "process" not in self.task.rewards():
            raise ValueError(
                f"shuffle_process and token_credit need a process reward, and the task "
                f"{self.task.name!r} has none. Remove them."
            )
        if self.snapshots.stop != "never" and not (
            self.snapshots.samples and self.task.wants_variety
        ):
            raise ValueError(
                f"snapshots.stop={self.snapshots.stop!r} needs snapshots that measure variety. "
                'Set it to "never", or take samples of a generation task.'
            )
        return self
