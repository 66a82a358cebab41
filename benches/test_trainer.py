"""Gates on the trainer that need no peer. `make bench-train` times it beside stock TRL."""

import subprocess
import sys
from pathlib import Path

from verirl.runs import Run

RECIPES = Path(__file__).parents[1] / "recipes"
WATCHED = """
import sys
import psutil
from verirl.cli import main
from verirl_trainer.record import Record

commit = Record.commit

def watched(*arguments):
    print(psutil.Process().memory_info().rss / 2**20)
    commit(*arguments)

Record.commit = watched
sys.exit(main(sys.argv[1:]))
"""


def test_memory_stays_flat_over_two_thousand_steps(tmp_path):
    steps = ["grpo.steps=2000", "grpo.checkpoint_every=200", "snapshots.every=200"]
    train = ["train", RECIPES / "smoke.toml", "--out", tmp_path, "grpo.learning_rate=2e-4", *steps]
    printed = subprocess.check_output([sys.executable, "-c", WATCHED, *train])
    megabytes = [float(line) for line in printed.split()][-10:]
    print(f"\nMB at steps 200 to 2,000: {' '.join(f'{x:.0f}' for x in megabytes)}")
    assert max(row["step"] for row in Run(tmp_path).rows("metrics")) == 2000
    assert megabytes[-1] - megabytes[1] < 20
