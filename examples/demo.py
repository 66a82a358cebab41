"""`make demo`: a tiny model learns to write Sokoban puzzles, and then to keep them varied."""

import sys
from pathlib import Path

from verirl import diversity, sokoban
from verirl.cli.output import print_table
from verirl.cli.report import report
from verirl_trainer.recipe_file import load_recipe
from verirl_trainer.trained import TrainedRun
from verirl_trainer.training import train

RECIPES = Path(__file__).resolve().parent.parent / "recipes" / "sokoban"
STAGES = {
    "warmup": "A model from scratch imitates generated levels.",
    "plain": "GRPO pays for solvable boards of 12 to 30 pushes, and for nothing else.",
    "diverse": "GRPO again from the same warm-up, now also paying for variety.",
}
SAMPLES, SHOWN = 1024, 6


def show_boards(name: str, completions: list[str]) -> None:
    """The first samples as they came, each under its verdict."""
    grades = sokoban.grade_many(completions[:SHOWN])
    titles = [f"hit, {g.pushes} pushes" if g.status == "hit" else g.status for g in grades]
    boards = [(text.split("\n") + [""] * 10)[:10] for text in completions[:SHOWN]]
    print(f"\n{name}")
    print_table(titles, ([row[:12] for row in rows] for rows in zip(*boards, strict=True)))


def main(out: Path) -> None:
    samples, measures = {}, {}
    for name, story in STAGES.items():
        print(f"\n== {story}", flush=True)
        start = [] if name == "warmup" else ["warmup=false", f"model.name={out / 'warmup'}"]
        run = train(load_recipe(RECIPES / f"{name}.toml", start), out / name)
        samples[name] = [row["completion"] for row in TrainedRun(run).sample(SAMPLES)]
        measures[name] = diversity.measure(samples[name]).as_dict()
        show_boards(name, samples[name])
        print(f"{measures[name]['hit_rate']:.0%} of {SAMPLES} fresh samples are hits.", flush=True)

    print("\n== Side by side")
    for name in STAGES:
        show_boards(name, samples[name])
    print()
    rows = ([name, *(x and f"{x:.3g}" for x in got.values())] for name, got in measures.items())
    print_table(["policy", *measures["warmup"]], rows)
    report([out / name for name in STAGES], out=out / "report.html")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
