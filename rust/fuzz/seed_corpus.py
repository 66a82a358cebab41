"""Starts the fuzzers' corpora from generated levels and the tests' own cases."""

import re
from pathlib import Path

from verirl import sokoban

HERE = Path(__file__).resolve().parent
small = sokoban.Rules(height=5, width=5, boxes=1, min_pushes=1, max_pushes=8)
boards = sokoban.generate(20) + sokoban.generate(20, rules=small)
cases = (path.read_text("utf-8") for path in (HERE.parents[1] / "tests/math/cases").iterdir())
corpora = {
    "levels": boards + [f"Here:\r\n```\r\n{board}\r\n```" for board in boards],
    "math": [
        re.sub(r" [-PFUM] \| |⏎", "\n", part)
        for text in cases
        for line in text.splitlines()
        for part in re.split(" [=!]= ", line)
    ],
}
for name, texts in corpora.items():
    (HERE / "corpus" / name).mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (HERE / "corpus" / name / str(number)).write_text(text, "utf-8")
