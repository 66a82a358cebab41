"""A stock TRL script with our rewards and our run folder. Afterwards: verirl report runs/trl"""

import sys

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from verirl.rewards import AnswerReward, ProcessReward
from verirl_trainer.callback import RunCallback

model = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
data = Dataset.from_list(
    [{"prompt": f"{a} * 7 = ? End with 'The answer is'.", "answer": a * 7} for a in range(2, 10)]
)
config = GRPOConfig(
    "runs/trl-checkpoints",
    max_steps=2,
    max_completion_length=16,
    reward_weights=[1, 0.1],
    bf16=False,
)
trainer = GRPOTrainer(model, [AnswerReward(), ProcessReward()], config, data)
trainer.add_callback(RunCallback(trainer, "runs/trl"))
trainer.train()
