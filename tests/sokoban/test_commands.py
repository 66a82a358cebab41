import json

import pytest

from verirl import sokoban
from verirl.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, code=0):
        assert main(command.split()) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_generated_levels_can_be_read_and_solved(run, tmp_path):
    (tmp_path / "set.txt").write_text(run("generate --count 9000 --seed 3"))
    boards = sokoban.generate(9000, seed=3)
    rows = json_lines(run("solve set.txt --json"))
    assert [row["moves"] for row in rows] == [found.moves for found in sokoban.solve_many(boards)]
    assert rows[-1]["title"] == "9000"


def test_grade_follows_the_rules_given(run, tmp_path):
    rules = "--height 8 --boxes 2 --min-pushes 5"
    (tmp_path / "set.jsonl").write_text(run(f"generate --count 4 --in-range --json {rules}"))
    assert run(f"grade set.jsonl {rules}").endswith("\n4 hit\n")
    assert run("grade set.jsonl").endswith("\n4 off_format\n")
    assert run("solve set.jsonl --max-states 1").endswith("\n4 undecided\n")


def test_grade_reads_chats_and_whole_files(run, tmp_path):
    (board,) = sokoban.generate(1, in_range=True)
    (tmp_path / "one.md").write_text(f"Here:\n{board}\n")
    chat = [{"role": "assistant", "content": board}]
    (tmp_path / "chat.jsonl").write_text(json.dumps({"reply": chat}))
    expected = [{"line": 1, **sokoban.grade(board)._asdict()}]
    assert json_lines(run("grade one.md --json")) == expected
    assert json_lines(run("grade chat.jsonl --column reply --json")) == expected


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve missing.txt", "missing.txt"),
        ("solve rows.jsonl", "no column 'board'"),
        ("grade rows.jsonl", "line 1: completion is 7"),
        ("generate --count -1", "count=-1"),
    ],
)
def test_a_mistake_gets_a_message(run, tmp_path, command, message):
    (tmp_path / "rows.jsonl").write_text('{"completion": 7}')
    assert message in run(command, code=2)
