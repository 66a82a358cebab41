"""Texts meant to hang, crash or exhaust a verifier.

As a script, it prints the CPU seconds that each takes under a 2 GB cap, workers included.
"""

import json
import os
import resource
import time
from pathlib import Path

from verirl import answers, trace

DEEP = 100_000

# None of these is 7, nor can be shown to be.
EXPRESSIONS = {
    "brackets": "(" * DEEP + "1" + ")" * DEEP,
    "short brackets": "(" * 20_000 + "1" + ")" * 20_000,
    "braces": "{" * 20_000 + "1" + "}" * 20_000,
    "open brackets": "(" * DEEP,
    "fractions": r"\frac{1}{" * DEEP + "1" + "}" * DEEP,
    "roots": r"\sqrt" * 9_000 + "2",
    "signs": "-" * 40_000 + "1",
    "bars": "|" * 20_000 + "1" + "|" * 20_000,
    "percents": "1" + "%" * 40_000,
    "texts": r"\text{" * 7_000 + "1" + "}" * 7_000,
    "boxes": r"\boxed{" * DEEP + "1" + "}" * DEEP,
    "sets": r"\{" * 10_000 + "1" + r"\}" * 10_000,
    "a million digits": "9" * 1_000_000,
    "long decimal": "0." + "3" * 1_000_000,
    "long period": r"0.\overline{" + "142856" * 6_000 + "1}",
    "exponent": "1e999999999999",
    "many exponents": "+".join(["1.1e38000"] * 4_000),
    "many small exponents": "+".join(f"1/{n}e-9000" for n in range(1, 3_000)),
    "tower": "9^9^9^9",
    "tall tower": "^".join("2" * 20_000),
    "tower in a sine": "sin(9^9^9^9)",
    "factorial": "(10^9)!",
    "factorials": "+".join(f"{n}!" for n in range(9_000, 12_000)),
    "nested factorials": "(((9!)!)!)!",
    "binomial": r"\binom{10^9}{10^8}",
    "binomial of a fraction": r"\binom{1/3^{4000}}{30}",
    "root of a giant": r"\sqrt[63]{3^{80000}+1}" * 2_000,
    "giant product": "*".join(["(7^40000+1)"] * 3_000),
    "harmonic sum": "+".join(f"1/{n}" for n in range(10**6, 10**6 + 4_500)),
    "expansion": "(a+b+c+d)^900",
    "hidden expansion": "(a+b+c+d)^900 - (a+b+c+d)^899*(a+b+c+d) + 8",
    "equal expansions": "(a+b+c+d)^90 - (a+b+c+d)^89*(a+b+c+d) + 7 + 1/9^9^9^9",
    "nested powers": "(((x^1999+1)^199+1)^199+1)^199",
    "many names": "+".join(f"x_{{{n}}}" for n in range(5_000)),
    "many factors": "".join(f"(x+{n})" for n in range(5_000)),
    "slow radicals": "7+(" + "+".join(f"sqrt({p}+sqrt({p + 1}))" for p in range(2, 30)) + ")/10^90",
    "tiny difference": "7+sin(exp(exp(exp(1/2)))^1999)/10^900",
    "nested exponentials": "7+1/exp(exp(exp(exp(7))))",
    "plus or minus": r"\pm 1" * 5_000,
    "list": ",".join(["(1, 2)"] * 7_000),
    "unions": r"\cup".join(f"({n},{n + 1})" for n in range(390)),
    "chain": "=".join(["1+1"] * 12_000),
    "matrix": r"\begin{pmatrix}" + r"1&2\\" * 9_000 + r"\end{pmatrix}",
    "surrogate": "\ud800",
    "nul": "7\x00",
    "code": "__import__('os').system('exit 1')",
}

TEXTS = {
    "blank lines": "\n" * 5_000_000,
    "lines": "EQ: 1 + 1 = 2\n" * 300_000,
    "unkeyed lines": "x\n" * 1_000_000,
    "slips": "".join(f"EQ: x{n} = 1 = 2\n" for n in range(4_900)),
    "unsolved names": "".join(f"GIVEN: x{n} + x{n + 1} = y{n}\n" for n in range(4_900)),
    "squaring": "EQ: x0 = 3\n" + "".join(f"EQ: x{n + 1} = x{n}^2 + 1\n" for n in range(4_000)),
    "doubling": "".join(f"EQ: x{n + 1} = x{n}*x{n} + sin(x{n})\n" for n in range(4_000)),
    "inequalities": "".join(f"GIVEN: x{n} > x{n + 1} + x{n // 2}\n" for n in range(3_000)),
    "identities": "".join(f"EQ: (x+{n})^2 = x^2+{2 * n}x+{n * n}\n" for n in range(4_900)),
    "big identities": "EQ: (a+b+c)^40 = (a+b+c)^39*(a+b+c)\n" * 4_000,
    "hard facts": "".join(f"GIVEN: x^7 + y^5*z^{n} + sin(x*y*z) = {n}\n" for n in range(2, 99)),
    "hard system": "GIVEN: x^9+y^8+z^7=x*y\nGIVEN: x^7*y^2+z^9=3\nGIVEN: x^3*z^5+y^9=5\nEQ: x=1",
    "giant root": "GIVEN: x^2 = 10^18\nEQ: x! = 2^x + x^x^x",
    "long lines": ("EQ: " + "+".join(["1"] * 24_000) + " = 2\n") * 200,
    "dollars": "$" * 1_000_000,
    "prices": "$1 + " * 300_000,
    "openers": r"\( \[ \begin{a} << " * 60_000,
    "equals": "1=" * 500_000,
    "sums": "2 kg + 2 g = 5 m, " * 60_000,
    "one long sum": "1 cm + " * 140_000 + "1 = 2",
    "open boxes": r"\boxed{" * 500_000,
    "empty boxes": r"\boxed{}" * 500_000,
    "spaced boxes": (r"\boxed{" + " " * 2_000) * 2_000 + "}",
    "hedges": r"\boxed{9^9^9^9} or \boxed{1} " * 100_000,
    "tags": "<answer>" * 500_000,
    "thinking": "<think></think>" * 300_000,
    "hashes": "#" * 3_000_000,
    "headings": "#### Step " * 300_000,
    "colons": " " * 1_000_000 + ":" * 1_000_000,
    "phrases": "if the answer is " * 200_000,
    "words": "é" * 2_000_000,
}


def calls():
    """Each call's name, its function and its arguments."""
    for name, text in EXPRESSIONS.items():
        yield f"check {name}", answers.check, (f"\\boxed{{{text}}}", "7")
        yield f"gold {name}", answers.check, (r"\boxed{7}", text)
        yield f"lint {name}", trace.lint, (f"GOAL: {text}\nEQ: {text} = 7\nANS: {text}",)
        yield f"prose {name}", trace.lint_prose, (f"So $${text} = 7$$ and {text} = 7.\n#### 7",)
    for name, text in TEXTS.items():
        yield f"check {name}", answers.check, (text, "7")
        yield f"lint {name}", trace.lint, (text,)
        yield f"prose {name}", trace.lint_prose, (text,)


def cpu_seconds():
    """Of this process and of its children, dead or alive."""
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in children)
    living = sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")
    return time.process_time() + sum(os.times()[2:4]) + living


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    trace.lint("GIVEN: 2^x = 8")  # Importing SymPy is paid once, and not by any one text.
    seconds = {}
    for name, function, arguments in calls():
        start = cpu_seconds()
        function(*arguments)
        seconds[name] = cpu_seconds() - start
    print(json.dumps(seconds))
