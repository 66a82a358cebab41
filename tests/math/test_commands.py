import json

import pytest

from verirl.cli import main


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, name, content, *options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        status = main([command, name, *options])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


def test_lint_points_at_the_bad_part_and_says_what_the_sides_come_to(run):
    assert run("lint", "t.txt", "GOAL: t\nEQ: t = 3×4 = 13\nANS: 13\n") == (
        0,
        "t.txt:2: fail: the left side comes to 12 and the right side to 13\n"
        "    EQ: t = 3×4 = 13\n"
        "            ^^^^^^^^\n"
        "t.txt: not valid (1 pass, 1 fail)\n",
    )


def test_lint_reads_a_table_of_traces_and_prose(run):
    rows = [{"completion": "EQ: 1 + 1 = 2\nANS: 2"}, {"completion": "So 2 + 2 = 5."}]
    _, printed = run("lint", "t.jsonl", "\n".join(map(json.dumps, rows)), "--json")
    reports = list(map(json.loads, printed.splitlines()))
    assert [report["valid"] for report in reports] == [True, False]
    assert reports[1]["lines"][0]["span"] == [3, 12]


def test_lint_keeps_control_characters_from_the_terminal(run):
    assert "\x1b" not in run("lint", "t.txt", "EQ: \x1b[2J = 1")[1]


def test_strict_exits_with_one_unless_all_is_well(run):
    assert run("lint", "t.txt", "1 + 1 = 2", "--strict")[0] == 0
    with pytest.raises(SystemExit, match="1"):
        run("check", "t.txt", "#### 3", "--gold", "2", "--strict")


def test_check_counts_the_three_outcomes(run):
    table = "completion,answer\n\\boxed{1/2},0.5\n#### 3,4\n#### 3,\n"
    assert run("check", "t.csv", table)[1].endswith("1 right, 1 undecided, 1 wrong\n")


def test_check_takes_one_completion_with_a_gold(run):
    _, printed = run("check", "t.txt", "So\n\\boxed{0.5}\n", "--gold", "1/2", "--json")
    assert json.loads(printed).items() >= {"status": "right", "answer": "0.5"}.items()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"completion": "#### 1"}, "has no column 'gold'"),
        ({"completion": 5, "gold": "1"}, "completion is 5"),
        ({"completion": "#### 1", "gold": None}, "gold answer None"),
    ],
)
def test_a_bad_row_is_named(run, row, message):
    status, printed = run("check", "t.jsonl", json.dumps(row))
    assert status == 2
    assert "t.jsonl, line 1" in printed
    assert message in printed
