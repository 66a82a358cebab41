import pickle

import pytest

from verirl import sokoban

STEPS = {"l": (0, -1), "u": (-1, 0), "r": (0, 1), "d": (1, 0)}
# One box can never get round the wall to its goal, while the other three roam.
STALLS_BOTH_ENDS = """\
##########
#.  ##.  #
#     #$##
#.@     ##
#     $  #
#  # $   #
#        #
#     $  #
#    .## #
##########"""


def assert_replays(board, solution):
    tiles = {(y, x): c for y, row in enumerate(board.split("\n")) for x, c in enumerate(row)}
    boxes = {at for at, c in tiles.items() if c in "$*"}
    ((y, x),) = (at for at, c in tiles.items() if c in "@+")
    for move in solution.moves:
        dy, dx = STEPS[move.lower()]
        y, x = y + dy, x + dx
        assert tiles[y, x] != "#"
        assert ((y, x) in boxes) == move.isupper()
        if move.isupper():
            assert tiles[y + dy, x + dx] != "#"
            assert (y + dy, x + dx) not in boxes
            boxes ^= {(y, x), (y + dy, x + dx)}
    assert boxes == {at for at, c in tiles.items() if c in ".*+"}
    assert sum(map(str.isupper, solution.moves)) == solution.pushes


@pytest.mark.parametrize(
    "name",
    ["boxoban_unfiltered", "boxoban_medium", "boxoban_hard", "stress", "microban", "edge_cases"],
)
def test_reference_answers_are_met_and_replay(shared_rows, name):
    rows = shared_rows(f"data/sokoban/{name}.jsonl")
    levels = [row for row in rows if not row.get("error")]
    for row, found in zip(levels, sokoban.solve_many(r["board"] for r in levels), strict=True):
        assert found.pushes == row["pushes"], row
        if row["pushes"] is None:
            assert found.status == "unsolvable"
        else:
            assert_replays(row["board"], found)


@pytest.mark.parametrize(("side", "boxes"), [(6, 1), (10, 4), (10, 7), (14, 5), (30, 2), (64, 1)])
def test_generated_levels_are_solved_by_moves_that_replay(side, boxes):
    rules = sokoban.Rules(height=side, width=side, boxes=boxes)
    boards = sokoban.generate(10, rules=rules)
    for board, found in zip(boards, sokoban.solve_many(boards), strict=True):
        assert_replays(board, found)


@pytest.mark.parametrize(("side", "boxes"), [(64, 4), (64, 20), (64, 60), (128, 4)])
def test_a_wide_hall_takes_one_straight_run_per_box(side, boxes):
    lane, empty = f"# ${' ' * (side - 6)}. #", f"#{' ' * (side - 2)}#"
    rows = [empty.replace(" ", "@", 1)] + [lane] * boxes + [empty] * (side - 3 - boxes)
    board = "\n".join(["#" * side, *rows, "#" * side])
    found = sokoban.solve(board)
    assert found.pushes == boxes * (side - 5)
    assert_replays(board, found)


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ("#####\n#@$.#\n#####", ("solved", 1, "R")),
        ("\r\n#####  \r\n#@$.#\r\n#####\r\n", ("solved", 1, "R")),
        (" ###\n#@$.#\n ###", ("solved", 1, "R")),
        ("####\n#@*#\n####", ("solved", 0, "")),
        ("#####\n#@$.#*\n#####", ("solved", 1, "R")),
        ("#####.\n#@$.#$\n#####", ("unsolvable", None, None)),
        ("########\n#@$.#$.#\n########", ("unsolvable", None, None)),
        ("#####\n#####\n# @ ### $.#\n#####", ("unsolvable", None, None)),
        ("#####\n#@.$#\n#####", ("unsolvable", None, None)),
    ],
)
def test_small_cases(board, expected):
    assert sokoban.solve(board) == expected


def test_running_out_of_budget_is_not_unsolvable():
    (board,) = sokoban.generate(1, in_range=True)
    assert sokoban.solve(board, max_states=3) == ("undecided", None, None)


def test_a_room_that_stalls_both_ends_is_refuted_within_a_small_budget():
    assert sokoban.solve(STALLS_BOTH_ENDS, max_states=40_000).status == "unsolvable"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "0 players"),
        ("#######\n#@$. @#\n#######", "2 players"),
        ("#######\n#@$$ .#\n#######", "2 boxes and 1 goals"),
        ("#####\n#@$.\n#####", "walk off the board at row 2, column 5"),
        ("#####\n#@$x#\n#####", "row 2 has the character 'x'"),
        ("#####\n#@$\ud800#\n#####", "row 2 has the character"),
        ("#" * 129, "the most is 128x128"),
    ],
)
def test_a_text_that_is_no_level_is_named(text, cause):
    with pytest.raises(ValueError, match=rf"boards\[1\] is no level: .*{cause}"):
        sokoban.solve_many(["#####\n#@$.#\n#####", text])


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="threads=0"):
        sokoban.solve_many([STALLS_BOTH_ENDS], threads=0)
    with pytest.raises(ValueError, match="max_states=-1"):
        sokoban.solve(STALLS_BOTH_ENDS, max_states=-1)
    with pytest.raises(ValueError, match="one string"):
        sokoban.solve_many(STALLS_BOTH_ENDS)


def test_results_do_not_depend_on_threads_or_batching_and_pickle():
    boards = sokoban.generate(300, seed=5)
    alone = [sokoban.solve(board) for board in boards]
    assert alone == sokoban.solve_many(boards, threads=1) == sokoban.solve_many(boards, threads=3)
    assert pickle.loads(pickle.dumps(alone)) == alone
    assert sokoban.solve_many([]) == []
