import json
import math
from collections import Counter
from itertools import combinations, islice
from statistics import mean
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verirl.cli import main
from verirl.diversity import (
    board_squares,
    knee,
    measure,
    measure_grades,
    measure_text,
    pareto_front,
)
from verirl.sokoban import iter_levels


def text_of(grid):
    return "\n".join(map("".join, grid))


def random_boards(rng, count, shape=(10, 10), templates=6, edits=14):
    """Families of near-copies, so that pairs fall on both sides of every threshold."""
    tiles, odds = list("# $.*"), [0.25, 0.55, 0.08, 0.08, 0.04]
    grids = rng.choice(tiles, (templates, *shape), p=odds)[rng.integers(templates, size=count)]
    for grid in grids:
        changed = rng.integers(edits)
        grid.flat[rng.integers(grid.size, size=changed)] = rng.choice(tiles, changed, p=odds)
        grid[2, 1:4] = list("$@.")
    return list(map(text_of, grids))


def graded(boards):
    return [SimpleNamespace(status="hit" if b else "unsolvable", board=b) for b in boards]


def walled(board):
    squares = {(y, x): c for y, row in enumerate(board.split("\n")) for x, c in enumerate(row)}
    reached = [square for square, tile in squares.items() if tile in "@+"]
    for y, x in reached:
        steps = [(y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)]
        reached += [s for s in steps if squares.get(s, "#") != "#" and s not in reached]
    return "".join(tile if square in reached else "#" for square, tile in squares.items())


def by_definition(boards):
    hits = [walled(board) for board in boards if board]
    first, area = hits[:128], len(hits[0])

    def differing(a, b):
        return sum(map(str.__ne__, a, b, strict=True))

    def spread(tiles):
        counts = Counter(at for hit in first for at, tile in enumerate(hit) if tile in tiles)
        return math.prod((counts.total() / n) ** (n / counts.total()) for n in counts.values())

    kept = []
    for hit in hits:
        kept += [hit] * all(100 * differing(hit, other) >= 15 * area for other in kept)
    apart = {
        pair: differing(*(first[i] for i in pair)) for pair in combinations(range(len(first)), 2)
    }
    nearest = [min(d for pair, d in apart.items() if i in pair) for i in range(len(first))]
    return {
        "hit_rate": len(hits) / len(boards),
        "usable": len(kept) / len(boards),
        "distinct": len(set(first)) / len(first),
        "hamming": mean(apart.values()) / area,
        "nearest": mean(nearest) / area,
        "spread_box": spread("$*"),
        "spread_goal": spread(".*+"),
    }


@pytest.mark.parametrize(("count", "shape"), [(200, (10, 10)), (40, (6, 7)), (40, (13, 12))])
def test_measures_equal_their_definitions(count, shape):
    boards = random_boards(np.random.default_rng(count), count, shape, edits=24)
    boards[::5] = [None] * len(boards[::5])
    boards[2] = boards[1]
    assert measure_grades(graded(boards)).as_dict() == pytest.approx(by_definition(boards))


def test_unreachable_squares_become_wall_but_boxes_block_nothing():
    squares = board_squares(["#####\n@$.# \n####*", " #@\n#.$"])
    assert [bytes(row).decode() for row in squares] == ["#####@$.#######", "##@###.$#######"]
    assert board_squares([]).shape == (0, 0)
    with pytest.raises(ValueError, match="board 1 holds 'é'"):
        board_squares(["@", "é"])


@settings(max_examples=20)
@given(seed=st.integers(0, 999), shape=st.sampled_from([(10, 10), (7, 9)]))
def test_symmetric_measures_ignore_turning_and_mirroring(seed, shape):
    rng = np.random.default_rng(seed)
    boards = random_boards(rng, 24, shape)
    grids = [np.array([list(row) for row in board.split("\n")]) for board in boards]
    quarters = rng.integers(4, size=24) * (1 if shape[0] == shape[1] else 2)
    turned = [
        text_of(np.rot90(g, q)[:: rng.choice([1, -1])])
        for g, q in zip(grids, quarters, strict=True)
    ]
    before, after = (measure_grades(graded(b), symmetric=True) for b in (boards, turned))
    assert after.as_dict() == pytest.approx(before.as_dict())
    assert after.hamming < measure_grades(graded(turned)).hamming


def test_boxoban_has_its_reference_figures(shared):
    levels = islice(iter_levels(shared("data/sokoban/boxoban_train.txt")), 1024)
    variety = measure(level.board for level in levels)
    shares = variety.hit_rate, variety.distinct, variety.hamming, variety.nearest, variety.usable
    assert shares == pytest.approx((0.53, 1.0, 0.39, 0.22, 0.50), abs=0.005)
    assert variety.spread == pytest.approx((40, 60), abs=0.5)


def test_too_few_hits_leave_the_comparing_measures_undefined():
    variety = measure(
        ["no board", "\ud800\x00", [{"role": "assistant", "content": ""}]] * 2, intervals=True
    )
    assert (variety.hit_rate, variety.usable, variety.hamming, variety.spread) == (0, 0, None, None)
    assert variety.statuses == {"off_format": 6}
    assert set(variety.intervals) == {"hit_rate", "usable"}
    with pytest.raises(ValueError, match="no completions"):
        measure([])


def test_intervals_are_as_wide_as_fresh_samples_vary():
    rng = np.random.default_rng(1)
    population = graded(random_boards(rng, 3000, templates=150) + [None] * 1000)
    samples = [[population[i] for i in rng.integers(4000, size=200)] for _ in range(60)]
    fresh = [measure_grades(sample).as_dict() for sample in samples]
    intervals = [measure_grades(sample, intervals=True).intervals for sample in samples[:4]]
    for name in fresh[0]:
        margin = mean(
            value[name] - bounds[name][0] for value, bounds in zip(fresh, intervals, strict=False)
        )
        assert 0.75 < margin / (1.96 * np.std([value[name] for value in fresh])) < 2, name


def test_text_measures_see_through_spacing_and_small_edits():
    assert measure_text(["a b c d", "a  b c d\n", "a b c e"]).as_dict() == pytest.approx(
        {"distinct": 2 / 3, "ngram_distance": 4 / 9, "ngram_nearest": 2 / 9}
    )
    assert measure_text(["", "x"]).ngram_distance == 1
    assert measure_text(["alone"]).distinct is None
    variety = measure_text([f"a b c {i % 7} d {i}" for i in range(40)], intervals=True)
    assert variety.intervals["distinct"] == (1, 1)
    low, high = variety.intervals["ngram_distance"]
    assert low < variety.ngram_distance < high


POINTS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=12)


@given(points=POINTS)
def test_the_front_is_exactly_the_unbeaten_points(points):
    unbeaten = {
        p for p in points if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in points)
    }
    front = pareto_front([x for x, _ in points], [y for _, y in points])
    assert front == [points.index(point) for point in sorted(unbeaten)]


def test_the_knee_is_the_outward_bend_in_any_units():
    reward, variety = [0.1, 0.5, 0.4, 0.8, 1.0, 0.9], [0.4, 0.38, 0.2, 0.33, 0.05, None]
    assert knee(reward, variety) == knee([100 * r - 7 for r in reward], variety) == 3
    assert knee([0, 0.5, 1], [1, 0.5, 0]) is knee([0, 0.2, 1], [1, 0.2, 0]) is knee([], []) is None
    assert knee([0.1, 0.8, 0.9], [0.39, 0.38, 0.36]) is None


def test_the_command_reads_tables_and_level_files_alike(tmp_path, capsys, generated):
    files = {
        "a.jsonl": "".join(json.dumps({"completion": board}) + "\n" for board in generated),
        "a.csv": "id;Board\n" + "".join(f'1;"{board}"\n' for board in generated),
        "a.sok": "".join(f"; level\n{board}\n\n" for board in generated),
    }
    expected = measure(generated)
    assert expected.hamming > 0.1
    for name, content in files.items():
        (tmp_path / name).write_text(content)
        assert main(["diversity", str(tmp_path / name), "--json"]) == 0
        counts = {"samples": len(generated), **expected.statuses}
        assert json.loads(capsys.readouterr().out) == {**expected.as_dict(), "counts": counts}
    assert main(["diversity", str(tmp_path / "a.csv"), "--text", "--intervals"]) == 0
    assert ["distinct", "1.000", "1.000", "1.000"] in map(
        str.split, capsys.readouterr().out.split("\n")
    )
    assert main(["diversity", str(tmp_path / "a.csv"), "--column", "text"]) == 2
    assert "no column 'text'" in capsys.readouterr().err
