"""SymPy expressions from the core's trees, and proofs that one is zero."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.core.evalf import PrecisionExhausted

from verirl.symbolic.question import Atom, Test, UndecidedError, Value

type Expr = Any

_OPERATORS: dict[str, Callable[..., Expr]] = {
    "pi": lambda: sp.pi,
    "e": lambda: sp.E,
    "i": lambda: sp.I,
    "product": sp.Mul,
    "sin": sp.sin,
    "cos": sp.cos,
    "asin": sp.asin,
    "acos": sp.acos,
    "atan": sp.atan,
    "sinh": sp.sinh,
    "cosh": sp.cosh,
    "tanh": sp.tanh,
    "ln": sp.log,
    "abs": sp.Abs,
    "floor": sp.floor,
    "ceil": sp.ceiling,
    "min": sp.Min,
    "max": sp.Max,
    "mod": sp.Mod,
    "factorial": sp.factorial,
    "binomial": sp.binomial,
}


def build(value: Value) -> Expr:
    terms = (sp.Rational(p, q) * (1 if atom is None else _atom(atom)) for p, q, atom in value)
    return sp.Add(*terms)


def _atom(atom: Atom) -> Expr:
    operator, number, arguments = atom
    if operator == "name":
        return sp.Symbol(f"x{number}", real=True)
    if operator == "power":
        return _real_power(*map(build, arguments))
    if operator not in _OPERATORS:
        raise UndecidedError
    return _OPERATORS[operator](*map(build, arguments))


def _real_power(base: Expr, exponent: Expr) -> Expr:
    """SymPy's cube root of -8 is complex; ours is -2."""
    if exponent.is_Rational and exponent.q > 1 and exponent.q % 2 and not base.is_nonnegative:
        return sp.sign(base) ** (exponent.p % 2) * sp.Abs(base) ** exponent
    # The root of a square is an absolute value, which SymPy sees only once it is factored.
    is_root = exponent.is_Rational and not exponent.is_Integer
    return (sp.factor(base) if is_root and base.is_Add and base.free_symbols else base) ** exponent


def _nonzero_value(constant: Expr) -> Expr | None:
    """The constant's size, if two evaluations agree that it is not zero."""
    try:
        rough, fine = (constant.evalf(digits, strict=True, maxn=400) for digits in (20, 40))
    except PrecisionExhausted:
        return None
    if not all(part.is_Number for number in (rough, fine) for part in number.as_real_imag()):
        return None
    return fine if fine != 0 and abs(rough - fine) < abs(fine) / 10**15 else None


def _numerator(expr: Expr) -> Expr:
    return sp.expand(sp.together(expr).as_numer_denom()[0])


def _minimal_polynomial_at_zero(expr: Expr) -> Expr:
    """Zero just if an algebraic number is."""
    is_radical = not (expr.free_symbols or expr.atoms(sp.Function, sp.NumberSymbol))
    return sp.minimal_polynomial(expr, polys=True).eval(0) if is_radical else expr


# Cheapest first. Combining logarithms is sound since the domain keeps their arguments positive.
_REWRITES: tuple[Callable[[Expr], Expr], ...] = (
    _numerator,
    lambda e: _numerator(e.rewrite([sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh], sp.exp)),
    lambda e: _numerator(sp.expand_log(e, factor=True)) if e.has(sp.log) else e,
    lambda e: sp.logcombine(_numerator(e), force=True).replace(sp.log, _cancelled_log),
    lambda e: sp.combsimp(e) if e.has(sp.factorial, sp.binomial) else e,
    lambda e: _numerator(e.replace(lambda part: part.is_Pow, _factored_power)),
    lambda e: _numerator(sp.expand_complex(e)) if e.has(sp.I) else e,
    _minimal_polynomial_at_zero,
    sp.simplify,
)


def _cancelled_log(argument: Expr) -> Expr:
    return sp.log(sp.cancel(argument))


def _factored_power(power: Expr) -> Expr:
    """`4^x` as `2^(2x)`, and `sqrt(3 + 2 sqrt(2))` as `1 + sqrt(2)`."""
    base, exponent = power.args
    if base.is_Rational and base > 0 and not exponent.is_Rational:
        return sp.Mul(*(p ** sp.expand(k * exponent) for p, k in sp.factorrat(base).items()))
    return power if exponent.is_Integer else sp.sqrtdenest(power)


def proves_zero(expr: Expr) -> bool:
    """Whether some rewriting shows that `expr` is zero wherever it is defined."""
    return expr == 0 or any(rewrite(expr) == 0 for rewrite in _REWRITES)


def holds(constant: Expr, test: Test) -> bool:
    """Whether a constant passes the test. An undefined one passes none."""
    if constant.has(sp.nan, sp.zoo, sp.oo, -sp.oo):
        return False
    size = constant if constant.is_Rational else _nonzero_value(constant)
    if size is None and not proves_zero(constant):
        raise UndecidedError
    if size is None or size == 0:
        return test in ("=", ">=")
    return test == "!=" or (test != "=" and bool(size.is_positive))


def plainly_holds(constant: Expr, test: Test) -> bool:
    """As `holds`, but false for what is not real, and where it would take a proof."""
    if constant.is_Rational:
        return holds(constant, test)
    rough = constant.evalf(15, maxn=30)
    is_clear = rough.is_Float and abs(rough) > 1e-9 and (test == "!=" or rough > 0)
    return bool(is_clear) and holds(constant, test)
