//! Intervals that are sure to hold a constant. They can show that it is not zero, never that it is.

use std::cmp::Ordering;

use dashu_base::BitTest;
use dashu_ratio::RBig;

use super::{Atom, Compound, Operator, Value};
use crate::syntax::Function;

/// Relative widening after each operation: hundreds of times what it can have lost to rounding.
const SLACK: f64 = 1e-13;
/// SymPy writes out powers and factorials, so it is never handed one of a larger argument.
const MAX_TRACTABLE: f64 = 2_000.0;
/// The same for the power of a sum of names.
const MAX_EXPANDED: f64 = 200.0;

#[derive(Clone, Copy)]
struct Interval {
    low: f64,
    high: f64,
}

impl Interval {
    const ZERO: Interval = Interval {
        low: 0.0,
        high: 0.0,
    };

    fn around(points: &[f64]) -> Option<Interval> {
        let low = points.iter().copied().fold(f64::INFINITY, f64::min);
        let high = points.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let margin = |end: f64| end.abs() * SLACK + 1e-300;
        let is_finite = points.iter().all(|point| point.abs() < 1e300);
        is_finite.then(|| Interval {
            low: low - margin(low),
            high: high + margin(high),
        })
    }

    fn of(number: &RBig) -> Option<Interval> {
        if number.is_zero() {
            Some(Self::ZERO)
        } else {
            Self::around(&[number.to_f64().value()])
        }
    }

    fn is_zero(self) -> bool {
        self.low == 0.0 && self.high == 0.0
    }

    fn excludes_zero(self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }

    fn negated(self) -> Interval {
        Interval {
            low: -self.high,
            high: -self.low,
        }
    }

    fn plus(self, other: Interval) -> Option<Interval> {
        if other.is_zero() {
            Some(self)
        } else {
            Self::around(&[self.low + other.low, self.high + other.high])
        }
    }

    /// The range of `f`, which must be monotone in each argument.
    fn corners(self, other: Interval, f: fn(f64, f64) -> f64) -> Option<Interval> {
        let (a, b) = (self, other);
        Self::around(&[
            f(a.low, b.low),
            f(a.low, b.high),
            f(a.high, b.low),
            f(a.high, b.high),
        ])
    }

    fn times(self, other: Interval) -> Option<Interval> {
        if self.is_zero() || other.is_zero() {
            Some(Self::ZERO)
        } else {
            self.corners(other, |a, b| a * b)
        }
    }

    fn monotone(self, f: fn(f64) -> f64) -> Option<Interval> {
        Self::around(&[f(self.low), f(self.high)])
    }

    /// The range of `f`, whose slope must be at most one.
    fn gentle(self, f: fn(f64) -> f64) -> Option<Interval> {
        let reach = self.high - self.low + SLACK;
        Self::around(&[f(self.low) - reach, f(self.low) + reach])
    }

    fn abs(self) -> Interval {
        let low = if self.excludes_zero() {
            self.low.abs().min(self.high.abs())
        } else {
            0.0
        };
        Interval {
            low,
            high: self.low.abs().max(self.high.abs()),
        }
    }
}

#[derive(Clone, Copy)]
struct Complex {
    real: Interval,
    imaginary: Interval,
}

impl From<Interval> for Complex {
    fn from(real: Interval) -> Complex {
        Complex {
            real,
            imaginary: Interval::ZERO,
        }
    }
}

impl Complex {
    fn as_real(self) -> Option<Interval> {
        self.imaginary.is_zero().then_some(self.real)
    }

    fn times(self, other: Complex) -> Option<Complex> {
        let (a, b, c, d) = (self.real, self.imaginary, other.real, other.imaginary);
        Some(Complex {
            real: a.times(c)?.plus(b.times(d)?.negated())?,
            imaginary: a.times(d)?.plus(b.times(c)?)?,
        })
    }

    fn reciprocal(self) -> Option<Complex> {
        let conjugate = Complex {
            imaginary: self.imaginary.negated(),
            ..self
        };
        let norm = Some(self.times(conjugate)?.real).filter(|norm| norm.excludes_zero())?;
        conjugate.times(norm.monotone(f64::recip)?.into())
    }

    fn whole_power(self, exponent: i32) -> Option<Complex> {
        let base = if exponent < 0 {
            self.reciprocal()?
        } else {
            self
        };
        let (count, mut power) = (
            exponent.unsigned_abs(),
            Complex::from(Interval::of(&RBig::ONE)?),
        );
        for bit in (0..count.bit_len()).rev() {
            power = power.times(power)?;
            power = if count.bit(bit) {
                power.times(base)?
            } else {
                power
            };
        }
        Some(power)
    }
}

fn enclose(value: &Value) -> Option<Complex> {
    value.terms.iter().try_fold(
        Complex::from(Interval::of(&value.constant)?),
        |sum, (atom, multiple)| {
            let atom = match atom {
                Atom::Name(_) => return None,
                Atom::Pi => Interval::around(&[std::f64::consts::PI])?.into(),
                Atom::E => Interval::around(&[std::f64::consts::E])?.into(),
                Atom::I => Complex {
                    real: Interval::ZERO,
                    imaginary: Interval::of(&RBig::ONE)?,
                },
                Atom::Compound(compound) => enclose_compound(compound)?,
            };
            let term = atom.times(Interval::of(multiple)?.into())?;
            Some(Complex {
                real: sum.real.plus(term.real)?,
                imaginary: sum.imaginary.plus(term.imaginary)?,
            })
        },
    )
}

fn enclose_compound(compound: &Compound) -> Option<Complex> {
    let (first, others) = (enclose(&compound.arguments[0])?, &compound.arguments[1..]);
    match compound.operator {
        Operator::Product => others
            .iter()
            .try_fold(first, |product, factor| product.times(enclose(factor)?)),
        Operator::Power => enclose_power(first, &others[0]),
        Operator::Call(function) => Some(enclose_call(function, first.as_real()?)?.into()),
        Operator::Unknown(_) => None,
    }
}

fn enclose_power(base: Complex, exponent: &Value) -> Option<Complex> {
    let rational = exponent.as_rational();
    if let Some(whole) = rational.filter(|exponent| exponent.is_int()) {
        return base.whole_power(whole.numerator().try_into().ok()?);
    }
    let base = base.as_real().filter(|base| base.excludes_zero())?;
    let size = base
        .abs()
        .corners(enclose(exponent)?.as_real()?, f64::powf)?;
    if base.low > 0.0 {
        return Some(size.into());
    }
    let odd_root = rational.filter(|exponent| exponent.denominator().bit(0))?;
    Some(
        if odd_root.numerator().bit(0) {
            size.negated()
        } else {
            size
        }
        .into(),
    )
}

fn enclose_call(function: Function, x: Interval) -> Option<Interval> {
    match function {
        Function::Sin => x.gentle(f64::sin),
        Function::Cos => x.gentle(f64::cos),
        Function::Asin => x.monotone(f64::asin),
        Function::Acos => x.monotone(f64::acos),
        Function::Atan => x.monotone(f64::atan),
        Function::Sinh => x.monotone(f64::sinh),
        Function::Cosh => x.abs().monotone(f64::cosh),
        Function::Tanh => x.monotone(f64::tanh),
        Function::Ln => x.monotone(f64::ln),
        Function::Abs => Some(x.abs()),
        _ => None,
    }
}

/// The sign of a constant, where it is certain. The inner `None` is a number that is not real.
pub fn sign(value: &Value) -> Option<Option<Ordering>> {
    if let Some(number) = value.as_rational() {
        return Some(Some(number.cmp(&RBig::ZERO)));
    }
    let number = enclose(value)?;
    match number.as_real() {
        Some(real) => real.excludes_zero().then(|| real.low.partial_cmp(&0.0)),
        None => (number.real.excludes_zero() || number.imaginary.excludes_zero()).then_some(None),
    }
}

/// A real constant to about twelve digits, for messages and for order of size.
pub fn approximate(value: &Value) -> Option<f64> {
    enclose(value)?
        .as_real()
        .map(|real| real.low.midpoint(real.high))
}

/// The floor of a constant that is sure to lie strictly between two whole numbers.
pub(super) fn floor(value: &Value) -> Option<i64> {
    let real = enclose(value)?.as_real()?;
    (real.low.floor() == real.high.floor() && real.low.floor() < real.low)
        .then_some(real.low.floor() as i64)
}

/// Whether the value is free of powers and factorials that are too large to write out.
pub fn is_tractable(value: &Value) -> bool {
    let is_modest = |value: &Value| {
        let is_small =
            |size: Complex| size.real.abs().high.max(size.imaginary.abs().high) <= MAX_TRACTABLE;
        !value.is_constant() || enclose(value).is_some_and(is_small)
    };
    value.terms.iter().all(|(atom, _)| {
        let Atom::Compound(compound) = atom else {
            return true;
        };
        let arguments = &compound.arguments;
        arguments.iter().all(is_tractable)
            && match compound.operator {
                Operator::Power
                    if arguments[0].as_term().is_none() && !arguments[0].is_constant() =>
                {
                    approximate(&arguments[1]).map_or_else(
                        || is_modest(&arguments[1]),
                        |degree| degree.abs() <= MAX_EXPANDED,
                    )
                }
                Operator::Power => is_modest(&arguments[1]),
                Operator::Call(Function::Factorial | Function::Binomial) => {
                    arguments.iter().all(is_modest)
                }
                _ => true,
            }
    })
}
