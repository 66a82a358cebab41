"""`make bench-train`: a GRPO step beside stock TRL's, each contender in a process of its own.

Both get the same model, adapters, precision, prompts, batch and rewards. No completion ends early
and no group is flat, so that dropping finished rows and skipping flat groups gain us nothing here.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import asdict, dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Literal

import torch
import transformers as tf
import tyro

from verirl.cli.output import print_table
from verirl_trainer import scratch
from verirl_trainer.recipe_file import check_recipe
from verirl_trainer.tasks import RewardPart
from verirl_trainer.tasks.math import MathTask
from verirl_trainer.tasks.sokoban import SokobanTask

ON_GPU = torch.cuda.is_available()
TARGET = 3 if ON_GPU else 2
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
QWEN_1_5B = {
    "vocab_size": 151936,
    "hidden_size": 1536,
    "intermediate_size": 8960,
    "num_hidden_layers": 28,
    "num_attention_heads": 12,
    "num_key_value_heads": 2,
    "tie_word_embeddings": True,
}
GROUP_SIZES = {"sokoban": 8, "math": 4}
STOCK = {
    "checkpointing": {"activation_checkpointing": True},
    "plain": {},
    "static": {"cache_implementation": "static"},
    "continuous": {"use_transformers_continuous_batching": True},
    "graphs": {
        "use_transformers_continuous_batching": True,
        "transformers_continuous_batching_config": {"use_cuda_graph": True},
    },
}


@dataclass
class Shape:
    rollouts: int = 64 if ON_GPU else 16
    tokens: int = 256 if ON_GPU else 64
    steps: int = 5 if ON_GPU else 2
    """Timed steps, after one that is not."""
    precision: Literal["mixed", "fp32"] = "mixed"
    model: Literal["smollm2", "qwen-shape"] = "qwen-shape" if ON_GPU else "smollm2"


def build_task(workload):
    kind = {"sokoban": SokobanTask, "math": MathTask}[workload]

    class EveryOtherRowIsRight(kind):
        """The real verifiers run, but an untrained model would earn nothing from them."""

        def rewards(self):
            parts = super().rewards()
            verify = parts["outcome"].function

            def outcome(**inputs):
                return [row % 2 + score for row, score in enumerate(verify(**inputs))]

            return parts | {"outcome": RewardPart(outcome)}

    return EveryOtherRowIsRight(name=workload)


def save_model(name, folder):
    """With an end token that is as good as never drawn."""
    if name == "smollm2":
        model = tf.AutoModelForCausalLM.from_pretrained(SMOLLM)
        tokenizer = tf.AutoTokenizer.from_pretrained(SMOLLM, eos_token="<jupyter_script>")
    else:
        with torch.device("cuda" if ON_GPU else "cpu"):
            config = tf.Qwen2Config(**QWEN_1_5B)
            model = tf.AutoModelForCausalLM.from_config(config, dtype="bfloat16")
        words = [build_task(workload).instructions() for workload in GROUP_SIZES]
        tokenizer = scratch.build_tokenizer(words, r" ?[A-Za-z]+|[\s\S]")
        tokenizer.init_kwargs["reads_instructions"] = True
    model.config.eos_token_id = model.generation_config.eos_token_id = tokenizer.eos_token_id
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def build_trainer(contender, workload, shape, folder):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    from verirl_trainer.grpo import grpo_config
    from verirl_trainer.libraries import load_libraries
    from verirl_trainer.policy import Policy, load_model
    from verirl_trainer.record import Record
    from verirl_trainer.trl_overrides import RoundTrainer

    size, task = GROUP_SIZES[workload], build_task(workload)
    grpo = {"steps": shape.steps + 1, "learning_rate": 1e-5, "max_tokens": shape.tokens}
    grpo |= {"groups": shape.rollouts // size, "group_size": size, "updates": 1}
    model = {"name": str(folder), "lora": {}, "precision": shape.precision}
    table = {"task": task, "model": model, "grpo": grpo, "variety": "none"}
    recipe = check_recipe(table, "the benchmark")
    load_libraries()  # Stock TRL gets our settings of the allocator too.
    policy = Policy.start(recipe, [])
    config = grpo_config(policy, recipe.grpo, Record(folder / "run", recipe))
    if contender == "verirl":
        return RoundTrainer(policy, config, {}, lambda *_: None)

    problems = islice(cycle(task.training_problems), 256)
    rows = [problem | {"prompt": policy.render(problem["prompt"])} for problem in problems]
    tokenizer = policy.tokenizer
    del policy  # Its layers have our faster products.
    torch.backends.cuda.enable_cudnn_sdp(True)  # torch's default, which TRL pads its batches for.
    same = ["output_dir", "max_steps", "learning_rate", "bf16", "use_cpu", "num_generations"]
    same += ["per_device_train_batch_size", "gradient_accumulation_steps", "max_completion_length"]
    same += [
        "logging_steps",
        "disable_dropout",
        "save_strategy",
        "disable_tqdm",
        "activation_checkpointing",
    ]
    options = {name: getattr(config, name) for name in same} | STOCK[contender]
    parts = task.rewards().values()
    return GRPOTrainer(
        load_model(str(folder), recipe.model),
        [part.function for part in parts],
        GRPOConfig(loss_type="grpo", reward_weights=[part.weight for part in parts], **options),
        Dataset.from_list(rows),
        processing_class=tokenizer,
    )


def time_steps(trainer):
    """Each step's seconds in all, in generation and in rewards, and its sampled tokens."""
    steps = []

    def now():
        if ON_GPU:
            torch.cuda.synchronize()
        return perf_counter()

    def timed(name, method):
        def call(*arguments):
            start, result = now(), method(*arguments)
            steps[-1][name] += now() - start
            steps[-1]["tokens"] += sum(map(len, result[1])) if name == "generation" else 0
            return result

        return call

    class Clock(tf.TrainerCallback):
        def on_step_begin(self, *_, **__):
            steps.append(Counter(step=-now()))

        def on_step_end(self, *_, **__):
            steps[-1]["step"] += now()

    trainer._generate = timed("generation", trainer._generate)
    trainer._calculate_rewards = timed("reward", trainer._calculate_rewards)
    trainer.add_callback(Clock())
    trainer.train()
    assert all(row.get("grad_norm", 1) > 0 for row in trainer.state.log_history), "a step was idle"
    return steps[1:]


def measure(contender, workload, shape, folder):
    steps = time_steps(build_trainer(contender, workload, Shape(**shape), Path(folder)))
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    peak = torch.cuda.max_memory_allocated() if ON_GPU else resident
    print(json.dumps({name: median(s[name] for s in steps) for name in steps[0]} | {"peak": peak}))


def run_apart(*job):
    # CI keeps a stock trainer from sending telemetry.
    environment = os.environ | {"CI": "true", "BENCH_JOB": json.dumps(job)}
    done = subprocess.run([sys.executable, __file__], env=environment, capture_output=True)
    if done.returncode:
        cause = (done.stderr.decode().strip().splitlines() or [f"status {done.returncode}"])[-1]
        print(f"{job[0]} does not run here: {cause[:200]}", flush=True)
        return None
    return json.loads(done.stdout.splitlines()[-1])


def compare(workload, contenders, shape, folder):
    found = {name: run_apart(name, workload, asdict(shape), folder) for name in contenders}
    ran = {name: got for name, got in found.items() if got}
    header = [workload, "s a step", "generation", "reward", "update", "rollouts/s", "tokens", "GB"]
    rows = []
    for name, got in ran.items():
        step, generation, reward = got["step"], got["generation"], got["reward"]
        seconds = (f"{x:.3f}" for x in (step, generation, reward, step - generation - reward))
        rate, peak = f"{shape.rollouts / step:.2f}", f"{got['peak'] / 1e9:.2f}"
        rows.append([name, *seconds, rate, int(got["tokens"]), peak])
    print_table(header, rows)
    ours = ran.pop("verirl")
    name, best = min(ran.items(), key=lambda pair: pair[1]["step"])
    speed, memory = best["step"] / ours["step"], ours["peak"] / best["peak"]
    print(f"{speed:.2f}x the fastest stock setting ({name}), in {memory:.0%} of its memory\n")
    return speed >= TARGET and memory <= 1


def main(
    shape: tyro.conf.OmitArgPrefixes[Shape],
    workloads: tuple[str, ...] = tuple(GROUP_SIZES),
    stock: tuple[str, ...] = tuple(name for name in STOCK if ON_GPU or name != "graphs"),
):
    """Exits with 1 if a workload misses the target, 2x on a CPU and 3x on a GPU."""
    device = torch.cuda.get_device_name() if ON_GPU else f"{torch.get_num_threads()} CPU threads"
    print(f"{shape} on {device}\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        tf.logging.disable_progress_bar()
        save_model(shape.model, folder)
        met = [compare(workload, ["verirl", *stock], shape, folder) for workload in workloads]
    sys.exit(not all(met))


if __name__ == "__main__":
    if "BENCH_JOB" in os.environ:
        measure(*json.loads(os.environ["BENCH_JOB"]))
    else:
        tyro.cli(main)
