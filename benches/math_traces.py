"""Seeded traces that are right, and copies with one error put in.

Whether an error changes the meaning is decided here, by evaluating the two sides with Python's own
parser, so that the linter has no say in what it is tested on.
"""

import ast
import math
import operator
import random
import re
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
}
FUNCTIONS = {"sqrt": math.sqrt, "sin": math.sin, "cos": math.cos}
ANY_VALUES = [
    {"x": Fraction(x, 13), "y": Fraction(y, 17)} for x, y in [(29, 40), (-8, 3), (90, -61)]
]


class Trace(NamedTuple):
    head: list[str]
    steps: list[list[str]]
    """The sides of each EQ line."""
    answer: str
    values: list[dict]
    """Values of the names at which a true line holds: the solutions, or any at all."""

    @property
    def text(self):
        steps = [f"EQ: {' = '.join(sides)}" for sides in self.steps]
        return "\n".join([*self.head, *steps, f"ANS: {self.answer}"])


def evaluate(side, values):
    def walk(node):
        match node:
            case ast.Constant(number):
                return Fraction(str(number))
            case ast.Name(name):
                return values[name]
            case ast.UnaryOp(op, operand):
                return OPERATORS[type(op)](walk(operand))
            case ast.BinOp(left, op, right):
                return OPERATORS[type(op)](walk(left), walk(right))
            case ast.Call(ast.Name(name), [argument]):
                return FUNCTIONS[name](walk(argument))
        raise ValueError(side)

    return walk(ast.parse(side.replace("^", "**"), mode="eval").body)


def holds(sides, values):
    first, *others = (evaluate(side, values) for side in sides)
    return all(
        first == other if isinstance(first - other, Fraction) else abs(first - other) < 1e-9
        for other in others
    )


def arithmetic(rng):
    a, b, c, d = (rng.randint(2, 60) for _ in range(4))
    values = {"pens": a * b * c, "left": a * b * c + d, "share": Fraction(a * b * c + d, c)}
    values |= {"price": d, "cost": values["share"] * d}
    steps = [
        ["pens", f"{a}*{b * c}", str(values["pens"])],
        ["left", f"pens + {d}", f"{values['pens']} + {d}", str(values["left"])],
        ["share", f"left/{c}", str(values["share"])],
        ["cost", "share*price", str(values["cost"])],
    ]
    exact = {name: Fraction(value) for name, value in values.items()}
    return Trace([f"GIVEN: price = {d}", "GOAL: cost"], steps, str(values["cost"]), [exact])


def linear(rng):
    x, a, b, c = (rng.randint(2, 30) for _ in range(4))
    total = a * (x + b) - c
    steps = [
        [f"{a}*x + {a * b} - {c}", str(total)],
        [f"{a}*x", f"{total} - {a * b} + {c}", str(a * x)],
        ["x", f"{a * x}/{a}", str(x)],
    ]
    head = [f"GIVEN: {a}*(x + {b}) - {c} = {total}", "GOAL: x"]
    return Trace(head, steps, str(x), [{"x": Fraction(x)}])


def system(rng):
    x, y, a = (rng.randint(2, 30) for _ in range(3))
    head = [f"GIVEN: x + y = {x + y}", f"GIVEN: {a}*x - y = {a * x - y}", "GOAL: x*y"]
    steps = [
        [f"{a + 1}*x", str((a + 1) * x)],
        ["y", f"{x + y} - x", f"{x + y} - {x}", str(y)],
        ["x*y", f"{x}*{y}", str(x * y)],
    ]
    return Trace(head, steps, str(x * y), [{"x": Fraction(x), "y": Fraction(y)}])


def expansion(rng):
    a, b, c = (rng.randint(2, 12) for _ in range(3))
    steps = [
        [f"({a}*x + {b})^2", f"{a * a}*x^2 + {2 * a * b}*x + {b * b}"],
        [f"(x + {b}*y)*(x - {c}*y)", f"x^2 + {b}*x*y - {c}*x*y - {b * c}*y^2"],
    ]
    return Trace([], steps, steps[-1][-1], ANY_VALUES)


def quotient(rng):
    a, b = rng.sample(range(2, 20), 2)
    steps = [
        [f"(x^2 - {a * a})/(x - {a})", f"x + {a}"],
        [f"{a}/x + {b}/y", f"({a}*y + {b}*x)/(x*y)"],
    ]
    return Trace([], steps, steps[-1][-1], ANY_VALUES)


def quadratic(rng):
    p, q = rng.sample(range(2, 20), 2)
    steps = [[f"(x - {p})*(x - {q})", "0"], [f"x^2 - {p + q}*x", str(-p * q)]]
    roots = [{"x": Fraction(p)}, {"x": Fraction(q)}]
    return Trace([f"GIVEN: x^2 - {p + q}*x + {p * q} = 0"], steps, str(p), roots)


def radical(rng):
    a, b, p = rng.randint(2, 12), rng.randint(2, 12), rng.choice([2, 3, 5, 7])
    steps = [
        [f"sqrt({a * a * p}) + {b}*sqrt({p})", f"{a + b}*sqrt({p})"],
        [f"({a} + sqrt({p}))^2", f"{a * a + p} + {2 * a}*sqrt({p})"],
    ]
    return Trace([], steps, steps[-1][-1], [{}])


def trigonometry(rng):
    a, b = rng.randint(2, 9), rng.randint(2, 9)
    steps = [
        [f"{a}*sin(x)^2 + {a}*cos(x)^2 + {b}", str(a + b)],
        [f"{b}*sin(2*x)", f"{2 * b}*sin(x)*cos(x)"],
    ]
    return Trace([], steps, steps[-1][-1], ANY_VALUES)


NUMERIC = [arithmetic, linear, system]
SYMBOLIC = [expansion, quotient, quadratic, radical] * 2 + [trigonometry]

# name: (what it replaces, by what)
ERRORS = {
    "digit": (r"\d(?!\d)", lambda found, rng: str((int(found[0]) + rng.randint(1, 9)) % 10)),
    "sign": (r" [+-] |^(?=\w)", lambda found, _: {" + ": " - ", " - ": " + ", "": "-"}[found[0]]),
    "operator": (r"[*/]| \+ ", lambda found, rng: rng.choice(["*", "/", " + "])),
    "dropped term": (r" [+-] [\w*^/]+(?![\w*^/(])", lambda *_: ""),
    "wrong substitution": (
        r"\b(x|y|pens|left|share|price)\b",
        lambda _, rng: f"({rng.randint(2, 40)})",
    ),
    "wrong expansion": (
        r"\(([^()]+) \+ ([^()]+)\)\^2|(\d+)\*\((\w+) \+ (\d+)\)| \+ \d+\*x(?= )|\(x - (\d+)\)\*",
        lambda found, _: f"({found[1]})^2 + ({found[2]})^2" if found[1] else "x*" * bool(found[6]),
    ),
}


def inject(trace, error, rng):
    """The trace with one error, and the index of its line; `None` if the meaning is unchanged."""
    pattern, replace = ERRORS[error]
    defines = trace.steps[0][0] == "pens"
    # A changed definition only defines something else, so the name being defined is left alone.
    places = [
        (step, side, found)
        for step, sides in enumerate(trace.steps)
        for side in range(defines, len(sides))
        for found in re.finditer(pattern, sides[side])
    ]
    if not places:
        return None
    step, side, found = rng.choice(places)
    sides = list(trace.steps[step])
    sides[side] = sides[side][: found.start()] + replace(found, rng) + sides[side][found.end() :]
    true_at = []
    for values in trace.values:
        with suppress(ZeroDivisionError, ValueError):  # A line speaks only of where it is defined.
            true_at.append(holds(sides, values))
    # Holding for one of several solutions picks a root, which is no error.
    if any(true_at) and (all(true_at) or trace.values is not ANY_VALUES):
        return None
    steps = [*trace.steps[:step], sides, *trace.steps[step + 1 :]]
    return trace._replace(steps=steps), len(trace.head) + step


def traces(families, count, seed=0):
    rng = random.Random(seed)
    return [families[index % len(families)](rng) for index in range(count)]
