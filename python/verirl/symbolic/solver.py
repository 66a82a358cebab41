"""Questions about the real solutions of a few equations and inequalities.

Equations are solved one at a time, which splits the solutions into cases. Where no method at hand
is exhaustive, the question is left undecided.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple

import sympy as sp

from verirl.symbolic.expressions import Expr, build, holds, plainly_holds, proves_zero
from verirl.symbolic.question import (
    Question,
    Reply,
    Test,
    UndecidedError,
    reply_from_solutions,
)

_SAMPLES = [sp.Rational(n, d) for n, d in [(2, 1), (-3, 1), (0, 1), (1, 3), (-1, 2), (50, 1)]]
_MAX_POINTS = 40
_RELATIONS = {"=": sp.Eq, "!=": sp.Ne, ">": sp.Gt, ">=": sp.Ge}


class Constraint(NamedTuple):
    expr: Expr
    test: Test

    def at(self, values: dict[Expr, Expr]) -> Constraint:
        return Constraint(self.expr.xreplace(values), self.test)

    def negated(self) -> Constraint:
        opposite: dict[Test, Test] = {"=": "!=", "!=": "=", ">": ">=", ">=": ">"}
        return Constraint(-self.expr, opposite[self.test])


class Case(NamedTuple):
    """Values for some names, in terms of free ones that must meet `bounds`."""

    values: dict[Expr, Expr]
    bounds: list[Constraint]


def _names(*constraints: Constraint) -> list[Expr]:
    return sorted(set().union(*(c.expr.free_symbols for c in constraints)), key=str)


def _cases(constraints: list[Constraint]) -> Iterator[Case]:
    """Cases that cover every solution. The bounds of one may still have none."""
    if not all(holds(*c) for c in constraints if not c.expr.free_symbols):
        return
    bounds = [c for c in constraints if c.expr.free_symbols and c.test != "="]
    equations = [c.expr for c in constraints if c.expr.free_symbols and c.test == "="]
    if not equations:
        yield Case({}, bounds)
        return
    equations = [sp.together(equation).as_numer_denom()[0] for equation in equations]
    solved, splits = _split(equations, bounds)
    others = [Constraint(e, "=") for index, e in enumerate(equations) if index != solved]
    for values, extra in splits:
        for case in _cases([c.at(values) for c in (*others, *bounds)] + extra):
            known = {name: value.xreplace(case.values) for name, value in values.items()}
            yield Case(known | case.values, case.bounds)


def _split(equations: list[Expr], bounds: list[Constraint]) -> tuple[int | None, list[Case]]:
    """The index of an equation, and cases that together stand for it."""
    for method in (_constant, _linear, _one_name, _factors, _leading_term):
        for index, equation in enumerate(equations):
            if (cases := method(equation, bounds)) is not None:
                return index, cases
    names = _names(*(Constraint(equation, "=") for equation in equations))
    if len(equations) > 1 and all(equation.is_polynomial(*names) for equation in equations):
        last = sp.groebner(equations, *names, order="lex").exprs[-1]
        if len(last.free_symbols) <= 1:
            return None, _constant(last, bounds) or _one_name(last, bounds) or []
    for index, equation in enumerate(equations):
        if (cases := _quadratic(equation)) is not None:
            return index, cases
    raise UndecidedError


def _coefficients(equation: Expr, degree: int) -> Iterator[tuple[Expr, list[Expr]]]:
    """Each name in which the equation is a polynomial of this degree, with the coefficients."""
    for name in sorted(equation.free_symbols, key=str, reverse=True):
        polynomial = None if name.is_integer else equation.as_poly(name)
        if polynomial is not None and polynomial.degree() == degree:
            yield name, polynomial.all_coeffs()


def _constant(equation: Expr, _: list[Constraint]) -> list[Case] | None:
    expanded = sp.expand(equation)
    return None if expanded.free_symbols else [Case({}, [Constraint(expanded, "=")])]


def _linear(equation: Expr, _: list[Constraint]) -> list[Case] | None:
    for name, (slope, rest) in _coefficients(equation, 1):
        if not slope.free_symbols and holds(slope, "!="):
            return [Case({name: -rest / slope}, [])]
    return None


def _one_name(equation: Expr, bounds: list[Constraint]) -> list[Case] | None:
    if len(equation.free_symbols) != 1:
        return None
    (name,) = equation.free_symbols
    polynomial = equation.as_poly(name)
    if name.is_integer:
        return None
    if polynomial is not None and polynomial.domain in (sp.ZZ, sp.QQ):
        return [Case({name: root}, []) for root in dict.fromkeys(polynomial.real_roots())]
    if proves_zero(equation):
        return [Case({}, [])]
    simple = [c for c in bounds if _names(c) == [name] and c.expr.is_polynomial(name)]
    within = _solution_set(simple, name) if equation.has(sp.sin, sp.cos) else sp.S.Reals
    return _cases_of(sp.solveset(sp.trigsimp(equation), name, within), name)


def _cases_of(solutions: Any, name: Expr) -> list[Case]:
    if solutions is sp.S.EmptySet or isinstance(solutions, sp.FiniteSet):
        if not all(root.is_real for root in solutions):
            raise UndecidedError
        return [Case({name: root}, []) for root in solutions]
    if isinstance(solutions, sp.Union):
        return [case for part in solutions.args for case in _cases_of(part, name)]
    if isinstance(solutions, sp.Interval):
        ends = [
            (name - solutions.inf, solutions.left_open),
            (solutions.sup - name, solutions.right_open),
        ]
        return [
            Case(
                {}, [Constraint(e, ">" if is_open else ">=") for e, is_open in ends if e.is_finite]
            )
        ]
    if isinstance(solutions, sp.ImageSet) and solutions.base_sets == (sp.S.Integers,):
        return [Case({name: solutions.lamda(sp.Symbol(f"{name}_turns", integer=True))}, [])]
    raise UndecidedError


def _factors(equation: Expr, _: list[Constraint]) -> list[Case] | None:
    if not equation.is_polynomial():
        return None
    factors = sp.factor_list(equation)[1]
    if sum(count for _, count in factors) < 2:
        return None
    return [Case({}, [Constraint(factor, "=")]) for factor, _ in factors]


def _leading_term(equation: Expr, _: list[Constraint]) -> list[Case] | None:
    for name, (slope, rest) in _coefficients(equation, 1):
        return [
            Case({name: -rest / slope}, [Constraint(slope, "!=")]),
            Case({}, [Constraint(slope, "="), Constraint(rest, "=")]),
        ]
    return None


def _quadratic(equation: Expr) -> list[Case] | None:
    for name, (a, b, c) in _coefficients(equation, 2):
        if not a.free_symbols and holds(a, "!="):
            square = sp.expand(b**2 - 4 * a * c)
            roots = [(-b + sign * sp.sqrt(square)) / (2 * a) for sign in (1, -1)]
            return [Case({name: root}, [Constraint(square, ">=")]) for root in roots]
    return None


def _solution_set(bounds: list[Constraint], name: Expr) -> Any:
    solutions = (sp.solveset(_RELATIONS[test](expr, 0), name, sp.S.Reals) for expr, test in bounds)
    return sp.Intersection(sp.S.Reals, *solutions)


def _meets_at_a_sample(bounds: list[Constraint]) -> bool:
    names = _names(*bounds)
    axes = ([s for s in _SAMPLES if s.is_Integer or not name.is_integer] for name in names)
    for point in islice(product(*axes), _MAX_POINTS):
        values = dict(zip(names, point, strict=True))
        with suppress(ZeroDivisionError):
            if all(plainly_holds(*bound.at(values)) for bound in bounds):
                return True
    return False


def _with_known_signs(bounds: list[Constraint]) -> list[Constraint]:
    """Tell SymPy which names are positive or negative, so that `sqrt(x^2)` becomes `x`."""
    signed = {}
    for expr, test in sorted(bounds, key=lambda bound: bound.test == ">"):
        rest, term = expr.as_coeff_Add()
        slope, name = term.as_coeff_Mul()
        if name.is_Symbol and not name.is_integer and test != "!=" and rest <= 0:
            sign = {"positive" if test == ">" or rest < 0 else "nonnegative": True}
            signed[name] = sp.sign(slope) * sp.Symbol(name.name, **sign)
    return [bound.at(signed) for bound in bounds]


def _is_impossible(expr: Expr, test: Test) -> bool:
    if test == "!=":
        return proves_zero(expr)
    waves = {
        wave: sp.AccumBounds(-1, 1) for wave in expr.atoms(sp.sin, sp.cos) if wave.free_symbols
    }
    if isinstance(reach := expr.xreplace(waves), sp.AccumBounds):
        expr = reach.max
    forms = (rewrite(expr) for rewrite in (sp.expand, sp.factor))
    return any(form.is_nonpositive if test == ">" else form.is_negative for form in forms)


def _without_a_corner(constraints: list[Constraint]) -> list[list[Constraint]] | None:
    """Split at the corner of one `|u|`, `sign(u)`, minimum or maximum, into smooth problems."""
    constraints = [
        Constraint(expr.rewrite(sp.Abs) if expr.has(sp.Min, sp.Max) else expr, test)
        for expr, test in constraints
    ]
    corners = set().union(*(expr.atoms(sp.Abs, sp.sign) for expr, _ in constraints))
    insides = [c.args[0] for c in corners if c.free_symbols and not c.has(sp.I)]
    if not insides:
        return None
    inside = min(insides, key=lambda expr: (sp.count_ops(expr), str(expr)))
    return [
        [
            c.at({sp.Abs(inside): sign * inside, sp.sign(inside): sp.Integer(sign)})
            for c in constraints
        ]
        + [Constraint(sign * inside, ">") if sign else Constraint(inside, "=")]
        for sign in (1, -1, 0)
    ]


def _has_solution(bounds: list[Constraint]) -> bool:
    """Whether inequalities can all be met."""
    if not bounds:
        return True
    names = _names(*bounds)
    is_real = not any(name.is_integer for name in names)
    if is_real and all(_is_linear(bound.expr) for bound in bounds):
        return _has_linear_solution(bounds)
    signed = _with_known_signs(bounds)
    if any(sp.expand(expr) == 0 for expr, test in signed if test == "!="):
        return False
    if _meets_at_a_sample(bounds):
        return True
    if (halves := _without_a_corner(bounds)) is not None:
        return any(map(_is_satisfiable, halves))
    for index, (expr, test) in enumerate(bounds):
        if test == ">=" and expr.is_nonpositive:
            return _is_satisfiable([Constraint(expr, "="), *bounds[:index], *bounds[index + 1 :]])
    if any(_is_impossible(*bound) for bound in signed):
        return False
    # For a periodic function, SymPy gives only the solutions in one period.
    periodic = (sp.sin, sp.cos, sp.floor, sp.ceiling, sp.Mod)
    if is_real and len(names) == 1 and not any(bound.expr.has(*periodic) for bound in bounds):
        is_empty = _solution_set(bounds, names[0]).is_empty
        if is_empty is not None:
            return not is_empty
    raise UndecidedError


def _is_linear(expr: Expr) -> bool:
    return all(part.is_Symbol or part == 1 for part in expr.as_coefficients_dict())


def _has_linear_solution(bounds: list[Constraint]) -> bool:
    """Fourier-Motzkin elimination."""
    unequal = [expr for expr, test in bounds if test == "!="]
    bounds = [bound for bound in bounds if bound.test != "!="]
    if unequal:
        # A convex set is not covered by finitely many planes unless it lies in one.
        return all(
            any(_has_linear_solution([*bounds, Constraint(sign * expr, ">")]) for sign in (1, -1))
            for expr in unequal
        )
    for name in _names(*bounds):
        slopes = [(bound.expr.coeff(name), bound) for bound in bounds]
        bounds = [bound for slope, bound in slopes if slope == 0] + [
            Constraint(
                low.expr / up - high.expr / down, ">" if ">" in (low.test, high.test) else ">="
            )
            for (up, low), (down, high) in product(slopes, repeat=2)
            if up > 0 > down
        ]
    return all(holds(*bound) for bound in bounds)


def _is_satisfiable(constraints: list[Constraint]) -> bool:
    return any(_has_solution(case.bounds) for case in _cases(constraints))


def _is_fixed(value: Expr, cases: list[Case]) -> bool:
    """Whether no solution gives another value than a solution of the first case does."""
    first = Constraint(value.xreplace(cases[0].values), "!=")
    twins = {n: sp.Symbol(f"{n}_twin", **n.assumptions0) for n in _names(first, *cases[0].bounds)}
    limits = [bound.at(twins) for bound in cases[0].bounds]
    differs = Constraint(value - first.at(twins).expr, "!=")
    return not any(_is_satisfiable([*limits, *c.bounds, differs.at(c.values)]) for c in cases)


def decide(question: Question) -> Reply:
    """Raises UndecidedError where no method applies."""
    context = [Constraint(build(value), test) for value, test in question.facts + question.domain]
    claim = Constraint(build(question.claim[0]), question.claim[1])
    if question.ask == "admits":
        return "yes" if _is_satisfiable([*context, claim]) else "no"
    cases = [case for case in _cases(context) if _has_solution(case.bounds)]
    if not cases:
        return "undefined"
    if question.ask == "fixes":
        return "yes" if _is_fixed(claim.expr, cases) else "no"
    outcomes = [not _is_satisfiable([*c.bounds, claim.negated().at(c.values)]) for c in cases]
    reply = reply_from_solutions(outcomes)
    is_finite = not any(
        name.xreplace(c.values).free_symbols for c in cases for name in _names(claim)
    )
    return "no" if reply == "picks" and not is_finite else reply


def warm_up() -> None:
    """Make SymPy import what it imports late, so that no question pays for that."""
    x = sp.Symbol("x", real=True)
    sp.simplify(x + 1)
    sp.solveset(x > 1, x, sp.S.Reals)
