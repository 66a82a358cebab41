"""A task of your own: reach a target from given numbers. See examples/countdown.toml."""

import re
from random import Random

from verirl import answers
from verirl_trainer.tasks import Problem, Task


def puzzle(rng: Random, largest: int) -> tuple[Problem, str]:
    numbers = [rng.randint(1, largest) for _ in range(3)]
    signs = rng.choices([1, -1], k=2)
    target = numbers[0] + signs[0] * numbers[1] + signs[1] * numbers[2]
    solution = f"{numbers[0]}{signs[0] * numbers[1]:+}{signs[1] * numbers[2]:+}"
    numbers.sort()
    prompt = f"Make {target} from {' '.join(map(str, numbers))}: "
    return {"prompt": prompt, "numbers": numbers, "target": target}, solution


class Countdown(Task):
    largest: int = 9  # A field is a setting of the recipe's [task] table.

    def instructions(self) -> str:
        return "Use each number once, with + - * / and brackets. Write only the expression."

    def problems(self) -> list[Problem]:
        rng = Random(0)
        return [puzzle(rng, self.largest)[0] for _ in range(2000)]

    def warmup_examples(self, count: int, seed: int) -> list[tuple[str, str]]:
        rng = Random(seed)
        made = (puzzle(rng, self.largest) for _ in range(count))
        return [(problem["prompt"], solution) for problem, solution in made]

    def verify(self, problem: Problem, completion: str) -> float:
        if not re.fullmatch(r"[0-9+\-*/() ]{1,100}", completion.strip()):
            return 0.0
        used = sorted(map(int, re.findall(r"\d+", completion)))
        reached = answers.check(f"\\boxed{{{completion}}}", problem["target"])
        return float(used == problem["numbers"] and bool(reached))
