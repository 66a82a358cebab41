"""Questions that SymPy's polynomial rings settle, with each step paid for before it is taken."""

from collections.abc import Iterable
from functools import cache
from math import isqrt, prod
from typing import Any

from sympy import QQ, ZZ, factorint
from sympy.polys.rings import PolyRing

from verirl.symbolic.question import (
    Atom,
    Condition,
    Question,
    Reply,
    UndecidedError,
    Value,
    reply_from_solutions,
)

MAX_GENERATORS = 24
# Below these, factoring and counting roots take a few milliseconds at most.
MAX_SOLVED_DEGREE = 8
MAX_SOLVED_COEFFICIENT = 10**18
MAX_ANGLE_MULTIPLE = 12
MAX_RADICAND = 10**9
MAX_DIVIDED_MONOMIALS = 300
# What one step costs before its size counts, in products of two terms.
STEP = 8

type Polynomial = Any
type Fraction = tuple[Polynomial, Polynomial]


class _TooLargeError(Exception):
    pass


@cache
def _ring(generators: int) -> Any:
    return PolyRing(f"g:{generators}", ZZ)


def _root(atom: Atom) -> tuple[int, int] | None:
    """The exponent of a power, if it is a fraction or a whole number."""
    match atom:
        case ("power", _, (_, ((above, below, None),))):
            return above, below
    return None


def _radicand(base: Value) -> tuple[int, int] | None:
    match base:
        case ((above, below, None),) if 0 < above * below <= MAX_RADICAND:
            return above, below
    return None


class _Expansion:
    """Values as quotients of polynomials, with a generator for each atom that is not one.

    Such an atom is an unknown about which only a few identities are used. So a result of zero is
    a proof, and any other result is not, unless all generators are names.
    """

    def __init__(self, values: Iterable[Value], budget: int) -> None:
        self.left = budget
        self.generators: dict[object, int] = {}
        for value in values:
            self._find_generators(value)
        if len(self.generators) > MAX_GENERATORS:
            raise UndecidedError
        self.ring = _ring(max(1, len(self.generators)))
        self.one = self.ring.one
        # generator: (power, the polynomial that it equals)
        self.identities: dict[int, tuple[int, Polynomial]] = {}

    def _find_generators(self, value: Value) -> None:
        for _, _, atom in value:
            if atom is None:
                continue
            keys: Iterable[object] = [atom]
            if atom[0] == "product":
                keys = []
                for factor in atom[2]:
                    self._find_generators(factor)
            elif atom[0] in ("sin", "cos"):
                keys = [(wave, *unit) for _, *unit in atom[2][0] for wave in ("cos", "sin")]
            elif exponent := _root(atom):
                base, degree = atom[2][0], exponent[1]
                self._find_generators(base)
                if degree > 1 and (radicand := _radicand(base)):
                    self.spend(20 * STEP)
                    keys = [(prime, degree) for prime in factorint(prod(radicand))]
                else:
                    keys = [(base, degree)] * (degree > 1)
            for key in keys:
                self.generators.setdefault(key, len(self.generators))

    def spend(self, products: int) -> None:
        self.left -= products
        if self.left < 0:
            raise _TooLargeError

    def times(self, a: Polynomial, b: Polynomial) -> Polynomial:
        if a is self.one or b is self.one:
            return b if a is self.one else a
        size = STEP + len(a) * len(b)
        if a and b:
            words = [1 + max(map(abs, p.values())).bit_length() // 512 for p in (a, b)]
            size *= words[0] * words[1]
        self.spend(size)
        return a * b

    def power(self, base: Polynomial, exponent: int) -> Polynomial:
        result = self.one
        for bit in bin(exponent)[2:]:
            result = self.times(result, result)
            if bit == "1":
                result = self.times(result, base)
        return result

    def constant(self, number: int) -> Polynomial:
        return self.one if number == 1 else self.ring.dtype({self.ring.zero_monom: ZZ(number)})

    def fraction(self, value: Value) -> Fraction:
        top, bottom = self.ring.zero, self.one
        for above, below, atom in value:
            term, divisor = (self.one, self.one) if atom is None else self._atom(atom)
            self.spend(STEP + len(top) + len(term) * (1 + above.bit_length() // 512))
            if above != 1:
                term = term.mul_ground(ZZ(above))
            divisor = self.times(divisor, self.constant(below))
            if divisor is not bottom and divisor != bottom:
                top, term = self.times(top, divisor), self.times(term, bottom)
                bottom = self.times(bottom, divisor)
            top = top + term if top else term
        return top, bottom

    def _generator(self, key: object, identity: tuple[int, Polynomial] | None = None) -> Polynomial:
        index = self.generators[key]
        if identity is not None:
            self.identities[index] = identity
        return self.ring.gens[index]

    def _atom(self, atom: Atom) -> Fraction:
        operator, _, arguments = atom
        if operator == "product":
            top = bottom = self.one
            for above, below in map(self.fraction, arguments):
                top, bottom = self.times(top, above), self.times(bottom, below)
            return top, bottom
        if exponent := _root(atom):
            top, bottom = self._root_of(arguments[0], exponent[1])
            top, bottom = self.power(top, abs(exponent[0])), self.power(bottom, abs(exponent[0]))
            return (top, bottom) if exponent[0] > 0 else (bottom, top)
        if operator in ("sin", "cos"):
            return self._cosine_and_sine(arguments[0])[operator == "sin"], self.one
        return self._generator(atom, (2, -self.one) if operator == "i" else None), self.one

    def _cosine_and_sine(self, angle: Value) -> tuple[Polynomial, Polynomial]:
        """By the addition formulas, in terms of those of the angle's parts."""
        cosine, sine = self.one, self.ring.zero
        for multiple, *unit in angle:
            if abs(multiple) > MAX_ANGLE_MULTIPLE:
                raise UndecidedError
            c = self._generator(("cos", *unit))
            s = self._generator(("sin", *unit), (2, self.one - c * c))
            s = s if multiple > 0 else -s
            for _ in range(abs(multiple)):
                cosine, sine = (
                    self.times(cosine, c) - self.times(sine, s),
                    self.times(sine, c) + self.times(cosine, s),
                )
        return cosine, sine

    def _root_of(self, base: Value, degree: int) -> Fraction:
        if degree == 1:
            return self.fraction(base)
        if radicand := _radicand(base):
            parts = [self.one, self.one]
            for side, number in enumerate(radicand):
                for prime, count in factorint(number).items():
                    root = self._generator((prime, degree), (degree, self.constant(prime)))
                    parts[side] = self.times(parts[side], root**count)
            return parts[0], parts[1]
        top, bottom = self.fraction(base)
        identity = (degree, top) if bottom is self.one else None
        return self._generator((base, degree), identity), self.one

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        """Apply the identities, such as `sqrt(2)^2 = 2`, outer roots first."""
        for index, (degree, equal) in sorted(self.identities.items(), reverse=True):
            self.spend(STEP + len(polynomial))
            groups: dict[int, dict[tuple[int, ...], int]] = {}
            for monomial, coefficient in polynomial.items():
                whole, rest = divmod(monomial[index], degree)
                lowered = (*monomial[:index], rest, *monomial[index + 1 :])
                groups.setdefault(whole, {})[lowered] = coefficient
            polynomial = self.ring.zero
            for whole, terms in groups.items():
                self.spend(len(polynomial))
                polynomial += self.times(self.ring.dtype(terms), self.power(equal, whole))
        return polynomial

    def divides(self, divisor: Polynomial, multiple: Polynomial) -> bool:
        monomials = prod(degree + 1 for degree in multiple.degrees())
        if not divisor or monomials > MAX_DIVIDED_MONOMIALS:
            return False
        largest = max(map(abs, [*divisor.values(), *multiple.values()]))
        self.spend(monomials * (STEP + len(divisor)))
        return largest <= MAX_SOLVED_COEFFICIENT and not multiple.rem(divisor.primitive()[1])


def _holds(number: Any, test: str) -> bool:
    return bool({"=": number == 0, "!=": number != 0, ">": number > 0, ">=": number >= 0}[test])


def _real_factors(polynomial: Polynomial) -> list[Polynomial]:
    """The irreducible factors that have real roots."""
    ring = polynomial.ring
    if polynomial.degree() == 2:  # The usual case, for which factoring is ten times slower.
        a, b, c = polynomial.to_dense()
        if (square := b * b - 4 * a * c) < 0:
            return []
        if (root := isqrt(square)) ** 2 != square:
            return [polynomial.primitive()[1]]
        return [ring.from_list([2 * a, b + shift]) for shift in {root, -root}]
    factors = (factor for factor, _ in polynomial.factor_list()[1])
    return [f for f in factors if f.degree() == 1 or ring.dup_count_real_roots(f)]


def _at_roots(expansion: _Expansion, question: Question) -> Reply:
    """Try the claim at each real root of an equation in one name."""
    context = [*question.facts, *question.domain, *[question.claim] * (question.ask == "admits")]
    equation = next((value for value, test in context if test == "="), None)
    kinds = [key[0] for key in expansion.generators if isinstance(key, tuple)]
    if equation is None or kinds != ["name"] or question.ask == "fixes":
        raise UndecidedError

    def signed(condition: Condition) -> tuple[Polynomial, str]:
        polynomial = expansion.times(*expansion.fraction(condition[0]))
        largest = max(map(abs, polynomial.values()), default=0)
        if polynomial.degree() > MAX_SOLVED_DEGREE or largest > MAX_SOLVED_COEFFICIENT:
            raise UndecidedError
        return polynomial, condition[1]

    # The product of numerator and denominator has the sign of the quotient. The roots that the
    # denominator adds are ruled out by the domain.
    solved, _ = signed((equation, "="))
    if not solved:
        raise UndecidedError
    others = [signed(condition) for condition in context if condition != (equation, "=")]
    claim = signed(question.claim)
    expansion.spend(25 * STEP * solved.degree() ** 2)

    def holds(factor: Polynomial, polynomial: Polynomial, test: str) -> bool:
        if factor.degree() == 1:
            root = QQ(-factor.const(), factor.LC)
            return _holds(sum(c * root**power for (power,), c in polynomial.items()), test)
        if test not in ("=", "!="):
            raise UndecidedError
        return _holds(len(polynomial.rem(factor)), test)

    outcomes = [
        holds(factor, *claim)
        for factor in _real_factors(solved)
        if all(holds(factor, *condition) for condition in others)
    ]
    if question.ask == "admits":
        return "yes" if outcomes else "no"
    return reply_from_solutions(outcomes)


def _decide(expansion: _Expansion, question: Question) -> Reply:
    value, test = question.claim
    if question.is_defined and question.ask != "fixes":
        top = expansion.reduced(expansion.fraction(value)[0])
        if top.is_ground and top and test in ("=", "!="):
            return "yes" if test == "!=" else "no"
        equations = (expansion.fraction(fact)[0] for fact, kind in question.facts if kind == "=")
        if not top or any(expansion.divides(equation, top) for equation in equations):
            return "yes" if _holds(0, test) else "no"
    return _at_roots(expansion, question)


def decide(question: Question, budget: int) -> tuple[Reply | None, int]:
    """The reply, or `None` if it takes more than polynomials, and the work done."""
    values = [value for value, _ in (*question.facts, *question.domain, question.claim)]
    expansion = None
    reply: Reply | None
    try:
        expansion = _Expansion(values, budget)
        reply = _decide(expansion, question)
    except UndecidedError:
        reply = None
    except _TooLargeError, RecursionError:
        reply = "unknown"
    return reply, STEP * STEP if expansion is None else min(budget, budget - expansion.left)
