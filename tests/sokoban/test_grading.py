import pickle
from types import SimpleNamespace

import pytest

from verirl import rewards, sokoban

HIT = """\
##########
#@       #
# $  .   #
# $  .   #
# $  .   #
# $  .   #
#        #
#        #
#        #
##########"""
ROWS = HIT.split("\n")
EASY = HIT.replace("$  .", "$.  ")
SOLVED = HIT.replace("$  .", "*   ")
STUCK = HIT.replace("# $  .", "#$   .")
SMALL = "#####\n#@$.#\n#####"


def with_row(index, row):
    return "\n".join([*ROWS[:index], row, *ROWS[index + 1 :]])


@pytest.mark.parametrize(
    "completion",
    [
        HIT,
        f" {HIT}\n\n",
        f"```text\n{HIT}\n```",
        HIT.replace("\n", "  \r\n"),
        f"Here is one, with # for walls:\n{HIT}\nEnjoy!",
        f"### Puzzle 1\n{HIT}\n---\n\n...\n",
        "\n".join(f"    {row}" for row in ROWS),
        f"\ud800 \0\n{HIT}",
    ],
)
def test_text_around_one_board_is_fine(completion):
    verdict = sokoban.grade(completion)
    assert (verdict.status, verdict.pushes, verdict.board) == ("hit", 12, HIT)


CHEATS = {
    "nothing": ("", "no board"),
    "a smaller board": (SMALL, "3 rows, not 10"),
    "a narrower board": (HIT.replace("  #", " #").replace("#" * 10, "#" * 9), "9 squares"),
    "a small board padded": ("\n".join(f"{r:10}" for r in (SMALL + "\n" * 7).split("\n")), "rows"),
    "a second board": (f"{HIT}\n\n{HIT}", "second board or a stray row starts at line 12"),
    "a small second board": (f"{SMALL}\nor\n{HIT}", "second board"),
    "two boards joined": (f"{HIT}\n{HIT}", "20 rows"),
    "two boards side by side": ("\n".join(f"{row} {row}" for row in ROWS), "21 squares"),
    "an extra wall": (f"{HIT}\n{ROWS[0]}", "11 rows"),
    "an extra row after a gap": (f"{HIT}\n\n{ROWS[0]}", "stray row"),
    "an extra row with a letter": (f"{HIT}\n{ROWS[0]}x", "11 rows"),
    "an extra row of letters": (f"#xxxxxxxx#\n{HIT}", "11 rows"),
    "an extra row without walls": (f"{HIT}\n  $ .", "11 rows"),
    "a gap inside": (with_row(5, f"\n{ROWS[5]}"), "second board"),
    "words after a row": (with_row(3, f"{ROWS[3]} ok"), "character 'o'"),
    "a letter": (with_row(7, "#   x    #"), "row 8 has the character 'x'"),
    "a dash for floor": (with_row(7, "#---     #"), "character '-'"),
    "a tab": (with_row(7, "#\t       #"), "character '\\t'"),
    "a NUL": (with_row(7, "#\0       #"), "character '\\0'"),
    "two bytes for two squares": (with_row(7, "#\xa0      #"), "character"),
    "a look-alike wall": (with_row(7, "#＃       #"), "character"),
    "a lone surrogate": (with_row(7, "#\ud800       #"), "character"),
    "another line separator": (HIT.replace("\n", "\u2028"), "1 rows"),
    "a shifted row": (with_row(7, f" {ROWS[7]}"), "row 8 is indented"),
    "a hole in the border": (with_row(0, "#### #####"), "no wall at row 1, column 5"),
    "a box as a corner": (with_row(9, "*#########"), "no wall at row 10, column 1"),
    "a fifth box at rest": (with_row(8, "#*       #"), "5 boxes"),
    "three boxes": (with_row(2, ROWS[7]), "3 boxes"),
    "a spare goal": (with_row(8, "#.       #"), "5 goals"),
    "two players": (with_row(8, "#@       #"), "2 players"),
    "no player": (with_row(1, ROWS[7]), "0 players"),
    "megabytes": (HIT + "\n" * 5_000_000, "longer than"),
    "many rows": ("#\n" * 400_000, "400000 rows"),
}


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_is_off_format_with_its_reason(name):
    completion, reason = CHEATS[name]
    verdict = sokoban.grade(completion)
    assert (verdict.status, verdict.pushes, verdict.board) == ("off_format", None, None)
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("board", "rules", "status", "pushes"),
    [
        (HIT, {"min_pushes": 13}, "out_of_range", 12),
        (HIT, {"min_pushes": 0, "max_pushes": 12}, "hit", 12),
        (HIT, {"min_pushes": 0, "max_pushes": 11}, "out_of_range", 12),
        (HIT, {"max_states": 2}, "undecided", None),
        (SOLVED, {}, "out_of_range", 0),
        (STUCK, {}, "unsolvable", None),
        (SMALL, {"height": 3, "width": 5, "boxes": 1, "min_pushes": 1}, "hit", 1),
    ],
)
def test_the_rules_decide(board, rules, status, pushes):
    verdict = sokoban.grade(board, sokoban.Rules(**rules))
    assert (verdict.status, verdict.pushes, verdict.board) == (status, pushes, board)
    assert pickle.loads(pickle.dumps(verdict)) == verdict


@pytest.mark.parametrize(
    "bad", [{"height": 2}, {"width": 129}, {"boxes": 64}, {"min_pushes": 31}, {"boxes": 2.0}]
)
def test_impossible_rules_are_refused(bad):
    ((name, value),) = bad.items()
    with pytest.raises(ValueError, match=f"{name}={value}"):
        sokoban.Rules(**bad)


def test_the_reward_takes_trls_call_and_logs_every_share():
    reward, logged = pickle.loads(pickle.dumps(rewards.SokobanReward())), {}
    chats = [[{"role": "assistant", "content": text}] for text in (HIT, EASY, STUCK, "no")]
    scores = reward(
        prompts=[HIT] * 4, completions=chats, completion_ids=[[]] * 4, log_metric=logged.__setitem__
    )
    assert scores == [1, 0, 0, 0]
    shares = {f"sokoban/{status}": 0.25 for status in sokoban.GradeStatus}
    assert logged == shares | {"sokoban/undecided": 0}
    assert reward.__name__ == "sokoban"


@pytest.mark.parametrize(("step", "credit"), [(0, 0.2), (5, 0.1), (10, 0), (99, 0)])
def test_credit_for_a_solvable_board_fades_and_skips_a_solved_one(step, credit):
    reward = rewards.SokobanReward(solvable_credit=0.2, fade_steps=10)
    state = SimpleNamespace(global_step=step)
    scores = reward(completions=[HIT, EASY, SOLVED, STUCK, SMALL], trainer_state=state)
    assert scores == pytest.approx([1, credit, 0, 0, 0])


def test_undecided_earns_nothing():
    reward = rewards.SokobanReward(sokoban.Rules(max_states=2), solvable_credit=0.5)
    assert reward(completions=[HIT]) == [0]
