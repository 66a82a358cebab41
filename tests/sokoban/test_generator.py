import pytest

from verirl import diversity, sokoban


def test_an_item_depends_only_on_seed_and_index():
    boards = sokoban.generate(50, seed=1, threads=1)
    assert sokoban.generate(20, seed=1, start=30, threads=3) == boards[30:]
    assert not set(boards) & set(sokoban.generate(50, seed=2))


def test_levels_are_solvable_and_as_varied_as_boxobans():
    boards = sokoban.generate(1024)
    assert {grade.status for grade in sokoban.grade_many(boards)} == {"hit", "out_of_range"}
    measures = diversity.measure(boards)
    assert 0.4 < measures.hit_rate < 0.6
    assert measures.hamming == pytest.approx(0.39, abs=0.02)
    assert measures.nearest == pytest.approx(0.22, abs=0.02)
    top, bottom = (sum(b[half].count("#") for b in boards) for half in (slice(55), slice(55, None)))
    assert top == pytest.approx(bottom, rel=0.03)


def test_in_range_gives_only_hits():
    rules = sokoban.Rules(height=8, width=12, boxes=3, min_pushes=9, max_pushes=10)
    boards = sokoban.generate(50, rules=rules, in_range=True)
    assert {grade.status for grade in sokoban.grade_many(boards, rules)} == {"hit"}


def test_rules_that_allow_no_level_are_refused():
    with pytest.raises(ValueError, match="no 4x4 level with 2 boxes"):
        sokoban.generate(1000, rules=sokoban.Rules(height=4, width=4, boxes=2))
