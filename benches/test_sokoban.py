"""Gates on the Sokoban solver, grader and generator. With `-s` it prints every figure of the docs.

Budgets are about five times the usual figure. Ratios compare CPU time with a plain search in the
same run, and are tight enough to fail a solver that is twice as slow.
"""

import ctypes
import random
import runpy
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import pytest

from verirl import rewards, sokoban

PLAIN_SEARCH = Path(__file__).parents[1] / "rust/sokoban_core/tests/plain/mod.rs"
LEVELS = sokoban.generate(4000, seed=1, in_range=True)
PLAIN_WORK = sokoban.generate(60, rules=sokoban.Rules(height=8, width=8, boxes=3))
solve_on_one_thread = partial(sokoban.solve_many, threads=1)


def room(rng, side, walls, boxes):
    """An open room with scattered walls, and boxes clear of its border: what a model may write."""
    inside = [(y, x) for y in range(1, side - 1) for x in range(1, side - 1)]
    middle = [(y, x) for y, x in inside if 1 < y < side - 2 and 1 < x < side - 2]
    tiles = dict.fromkeys(inside, " ") | dict.fromkeys(rng.sample(middle, boxes), "$")
    pieces = "@" + "." * boxes + "#" * walls
    free = [at for at in inside if tiles[at] == " "]
    tiles |= zip(rng.sample(free, len(pieces)), pieces, strict=True)
    return "\n".join("".join(tiles.get((y, x), "#") for x in range(side)) for y in range(side))


def rooms(count, side=10, walls=range(15), boxes=4):
    rng = random.Random(side * boxes)
    return [room(rng, side, rng.choice(walls), boxes) for _ in range(count)]


def seconds(job, *arguments, clock=time.process_time):
    start = clock()
    job(*arguments)
    return clock() - start


def python(code, *arguments):
    command = [sys.executable, "-c", f"import sys; from verirl import sokoban\n{code}", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """The fewest pushes of each board by the independent search; None where unsolvable."""
    library = tmp_path_factory.mktemp("plain") / "plain.so"
    flags = ["--edition=2024", "-O", "--crate-type=cdylib", "--crate-name=plain"]
    subprocess.run(["rustc", *flags, PLAIN_SEARCH, "-o", library], check=True)
    search = ctypes.CDLL(str(library)).plain_pushes
    return lambda boards: [n if (n := search(board.encode())) >= 0 else None for board in boards]


def test_120_generated_boards_agree_with_a_plain_search(plain):
    boards = sokoban.generate(120, seed=120)
    found = [solution.pushes for solution in sokoban.solve_many(boards)]
    with ThreadPoolExecutor(2) as pool:
        expected = [pushes for (pushes,) in pool.map(plain, zip(boards))]
    right = sum(ours == theirs for ours, theirs in zip(found, expected, strict=True))
    print(f"\n{right}/120 agree with the plain search")
    assert right == 120


@pytest.mark.parametrize(
    ("name", "boards", "least"), [("generated", LEVELS, 28), ("open rooms", rooms(4000), 34)]
)
def test_boards_solved_while_the_plain_search_does_its_fixed_work(plain, name, boards, least):
    ratios = [seconds(plain, PLAIN_WORK) / seconds(solve_on_one_thread, boards) for _ in range(15)]
    solved = median(ratios) * len(boards) / len(PLAIN_WORK)
    print(f"\n{name}: {solved:.1f} boards per small board of the plain search (gate: {least})")
    assert solved >= least


@pytest.mark.parametrize(
    ("name", "job", "items", "budget_us"),
    [
        ("solve_many, generated", partial(solve_on_one_thread, LEVELS), 4000, 60),
        ("solve_many, open rooms", partial(solve_on_one_thread, rooms(1000)), 1000, 60),
        ("solve, a call each", lambda: list(map(sokoban.solve, LEVELS)), 4000, 80),
        ("grade_many", partial(sokoban.grade_many, LEVELS, threads=1), 4000, 60),
        ("grade, a call each", lambda: list(map(sokoban.grade, LEVELS)), 4000, 100),
        ("reward", partial(rewards.SokobanReward(threads=1), completions=LEVELS[:64]), 64, 100),
        ("generate", partial(sokoban.generate, 4000, threads=1), 4000, 60),
        ("grade, 1 MB of rows", partial(sokoban.grade, "#\n" * 500_000), 1, 60_000),
        ("grade, 100,000 surrogates", partial(sokoban.grade, "\ud800" * 100_000), 1, 15_000),
        ("solve, 64x64 with 4 boxes", partial(sokoban.solve, *rooms(1, 64, [40])), 1, 15_000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.benchmark(group="sokoban", timer=time.process_time)
def test_latency(benchmark, name, job, items, budget_us):
    benchmark.pedantic(job, rounds=5)
    each = benchmark.stats["min"] / items * 1e6
    print(f"\n{name}: {each:.1f} us each")
    assert each < budget_us


def test_no_open_room_stalls():
    boards = rooms(5000)
    found = sokoban.solve_many(boards)
    slowest = max(seconds(sokoban.solve, board) for board in boards)
    unsolvable = sum(solution.status == "unsolvable" for solution in found)
    print(f"\nslowest of 5,000 open rooms ({unsolvable} unsolvable): {slowest * 1e3:.1f} ms")
    assert all(solution.status != "undecided" for solution in found)
    assert slowest < 0.02


def test_the_yardstick_is_beaten(shared, shared_rows):
    tool = runpy.run_path(str(shared("yardstick/ratio.py")))
    tool["yardstick"]([])  # Builds it, outside the timings.

    def timed(name, batch, rounds):
        """Our and the yardstick's seconds for each batch of a file."""
        boards = [row["board"] for row in shared_rows(f"data/sokoban/{name}.jsonl")]
        parts = [boards[start : start + batch] for start in range(0, len(boards), batch)]
        ours, theirs = (
            [min(seconds(tool[who], part) for _ in range(rounds)) for part in parts]
            for who in ("ours", "yardstick")
        )
        print(f"\n{name}: {sum(ours) / len(boards) * 1e6:.1f} us, {sum(theirs) / sum(ours):.1f}x")
        return ours, theirs

    files = [timed(f"boxoban_{name}", 1000, 3) for name in ("unfiltered", "medium", "hard")]
    boxoban = geometric_mean(sum(theirs) / sum(ours) for ours, theirs in files)
    ours, theirs = timed("stress", 1, 1)
    slowest = max(theirs) / max(ours)
    print(
        f"Boxoban: {boxoban:.1f}x; slowest stress board: {max(ours) * 1e3:.2f} ms, {slowest:.0f}x"
    )
    assert boxoban >= 3
    assert sum(theirs) / sum(ours) >= 20
    assert slowest >= 10


def test_two_threads_are_nearly_twice_as_fast(plain):
    wall = partial(seconds, clock=time.perf_counter)
    boards = LEVELS * 3
    ours, free_cores = {1: [], 2: []}, []
    with ThreadPoolExecutor(2) as pool:
        for attempt in range(12):
            for threads, timings in ours.items():
                timings.append(wall(partial(sokoban.solve_many, boards, threads=threads)))
            speedup = min(ours[1]) / min(ours[2])
            if attempt >= 4 and speedup >= 1.8:
                break
            # Two plain searches share nothing, so they show what the machine has to give.
            cpu, took = time.process_time(), wall(list, pool.map(plain, [PLAIN_WORK] * 2))
            free_cores.append((time.process_time() - cpu) / took)
    print(f"\ntwo threads: {speedup:.2f}x")
    if speedup < 1.8 and median(free_cores) < 1.9:
        pytest.skip(f"needs two idle cores, and found {median(free_cores):.1f}")
    assert speedup >= 1.8


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize(("side", "boxes", "most_mb"), [(10, 12, 64), (64, 300, 300)])
def test_the_budget_bounds_memory(side, boxes, most_mb):
    code = """
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
before = peak()
if any(sokoban.solve(board).status == "undecided" for board in sys.argv[1:]):
    print(peak() - before)
"""
    boards = rooms(30, side, [2], boxes)
    start = time.perf_counter()
    grown = float(python(code, *boards).communicate()[0])
    took = time.perf_counter() - start
    print(f"\nundecided {side}x{side} with {boxes} boxes: {grown:.0f} MB, {took:.1f} s")
    assert grown < most_mb


def test_ctrl_c_stops_a_batch():
    code = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
print(flush=True)
sokoban.solve_many(sys.argv[1:] * 99, max_states=10**7)
"""
    with python(code, *rooms(10, 64, [40], 20)) as child:
        child.stdout.readline()
        time.sleep(0.3)
        child.send_signal(signal.SIGINT)
        took = seconds(child.wait, clock=time.perf_counter)
        assert "KeyboardInterrupt" in child.stderr.read()
    print(f"\nCtrl-C: {took * 1e3:.0f} ms")
    assert took < 2


def test_the_commands_keep_up(tmp_path):
    levels, command = tmp_path / "levels.txt", [sys.executable, "-m", "verirl"]
    for arguments, out in (["generate", "--count=50000"], levels), (["solve", levels], None):
        start = time.perf_counter()
        printed = subprocess.check_output([*command, *arguments, "--threads=1"])
        took = time.perf_counter() - start
        (out or tmp_path / "solved.txt").write_bytes(printed)
        print(f"\nverirl {arguments[0]}, 50,000 levels: {took:.2f} s")
        assert took < 20
    assert printed.endswith(b"50000 solved\n")
