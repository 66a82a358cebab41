//! Sums, products and powers of values, within a budget of work.

use std::rc::Rc;

use dashu_base::{BitTest, NthRoot, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Atom, Compound, NameId, Operator, Value};

/// About 39,000 decimal digits. A larger power or factorial stays as it is written.
pub(super) const MAX_BITS: usize = 1 << 17;
const MAX_SIZE: usize = 4_000;
const MAX_DEPTH: usize = 120;
/// A step is about one operation on small numbers.
const LINE_STEPS: usize = 500_000;
const TEXT_STEPS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    /// It has no real value, as `1/0` has none.
    Undefined,
    /// It is past a limit, or is no calculation that can be made here.
    OutOfReach,
}

pub type Exact<T = Value> = Result<T, Trouble>;

/// Does the arithmetic for one text, and counts the work.
#[derive(Default)]
pub struct Arithmetic {
    spent: usize,
    line_start: usize,
}

#[inline]
pub(super) fn bits(number: &RBig) -> usize {
    number.numerator().bit_len() + number.denominator().bit_len()
}

/// Whole numbers, which most are, skip the search for a common divisor.
fn add_to(sum: &mut RBig, addend: RBig) {
    if sum.is_zero() {
        *sum = addend;
    } else if sum.is_int() && addend.is_int() {
        *sum = (sum.numerator() + addend.numerator()).into();
    } else {
        *sum += addend;
    }
}

fn exact_root(number: &UBig, degree: usize) -> Option<UBig> {
    let root = NthRoot::nth_root(number, degree);
    (root.pow(degree) == *number).then_some(root)
}

impl Arithmetic {
    /// Renew the budget of one line. The budget of the text runs on.
    pub fn start_line(&mut self) {
        self.line_start = self.spent;
    }

    /// Count the budget of the whole text as spent.
    pub fn give_up(&mut self) {
        self.spent += TEXT_STEPS;
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent > TEXT_STEPS
    }

    pub fn spend(&mut self, steps: usize) -> Exact<()> {
        self.spent += steps;
        if self.spent - self.line_start > LINE_STEPS || self.is_exhausted() {
            return Err(Trouble::OutOfReach);
        }
        Ok(())
    }

    /// Pay for an operation on numbers of this many bits in all. Reducing a fraction is quadratic.
    pub(super) fn spend_on_bits(&mut self, bits: usize) -> Exact<()> {
        if bits > 3 * MAX_BITS {
            return Err(Trouble::OutOfReach);
        }
        let words = bits / 64;
        self.spend(1 + 2 * words + words * words / 64)
    }

    fn times(&mut self, a: &RBig, b: &RBig) -> Exact<RBig> {
        self.spend_on_bits(bits(a) + bits(b))?;
        Ok(match (a.is_int(), b.is_int()) {
            _ if b.is_one() => a.clone(),
            (_, true) if *b.numerator() == IBig::NEG_ONE => -a,
            (true, true) => (a.numerator() * b.numerator()).into(),
            _ => a * b,
        })
    }

    /// `sum + factor * addend`
    pub fn add_scaled(&mut self, mut sum: Value, addend: &Value, factor: &RBig) -> Exact {
        if !addend.constant.is_zero() {
            self.spend_on_bits(bits(&sum.constant))?;
            add_to(&mut sum.constant, self.times(&addend.constant, factor)?);
        }
        for (atom, coefficient) in addend.terms.iter().filter(|_| !factor.is_zero()) {
            let coefficient = self.times(coefficient, factor)?;
            match sum.terms.binary_search_by(|(known, _)| known.cmp(atom)) {
                Ok(index) => {
                    self.spend_on_bits(bits(&sum.terms[index].1))?;
                    add_to(&mut sum.terms[index].1, coefficient);
                    if sum.terms[index].1.is_zero() {
                        sum.terms.remove(index);
                    }
                }
                Err(index) => sum.terms.insert(index, (atom.clone(), coefficient)),
            }
        }
        if !addend.terms.is_empty() {
            let size = sum.size();
            self.spend(size / 8)?;
            if size > MAX_SIZE {
                return Err(Trouble::OutOfReach);
            }
        }
        Ok(sum)
    }

    pub fn subtract(&mut self, left: &Value, right: &Value) -> Exact {
        self.add_scaled(left.clone(), right, &RBig::NEG_ONE)
    }

    pub fn scale(&mut self, value: &Value, factor: &RBig) -> Exact {
        self.add_scaled(Value::default(), value, factor)
    }

    pub fn multiply(&mut self, left: &Value, right: &Value) -> Exact {
        match (left.as_rational(), right.as_rational()) {
            (Some(factor), _) => return self.scale(right, factor),
            (_, Some(factor)) => return self.scale(left, factor),
            _ => {}
        }
        let (mut coefficient, mut factors) = (RBig::ONE, Vec::new());
        for value in [left, right] {
            let Some((atom, multiple)) = value.as_term() else {
                factors.push(value.clone());
                continue;
            };
            coefficient = self.times(&coefficient, multiple)?;
            match atom {
                Atom::Compound(product) if product.operator == Operator::Product => {
                    factors.extend_from_slice(&product.arguments);
                }
                _ => factors.push(atom.clone().into()),
            }
        }
        factors.sort();
        let product = self.compound(Operator::Product, factors)?;
        self.scale(&product, &coefficient)
    }

    pub fn divide(&mut self, above: &Value, below: &Value) -> Exact {
        let reciprocal = self.power(below, &Value::ratio(-1, 1))?;
        self.multiply(above, &reciprocal)
    }

    pub fn power(&mut self, base: &Value, exponent: &Value) -> Exact {
        if let Some(exponent) = exponent.as_rational() {
            if exponent.is_zero() {
                return Ok(RBig::ONE.into());
            }
            if exponent.is_one() {
                return Ok(base.clone());
            }
            if let Some(base) = base.as_rational()
                && let Some(power) = self.rational_power(base, exponent)?
            {
                return Ok(power.into());
            }
        }
        self.compound(Operator::Power, vec![base.clone(), exponent.clone()])
    }

    /// `None` if the power is irrational, or too large to write out.
    fn rational_power(&mut self, base: &RBig, exponent: &RBig) -> Exact<Option<RBig>> {
        let is_negative = base.sign() == Sign::Negative;
        if (base.is_zero() && exponent.sign() == Sign::Negative)
            || (is_negative && !exponent.denominator().bit(0))
        {
            return Err(Trouble::Undefined);
        }
        let sign = if is_negative && exponent.numerator().bit(0) {
            RBig::NEG_ONE
        } else {
            RBig::ONE
        };
        if base.is_zero() || base.is_one() || *base == RBig::NEG_ONE {
            return Ok(Some(if base.is_zero() { RBig::ZERO } else { sign }));
        }
        let (Ok(power), Ok(degree @ ..=64)) = (
            i32::try_from(exponent.numerator()),
            usize::try_from(exponent.denominator()),
        ) else {
            return Ok(None);
        };
        let (mut above, mut below) = (base.numerator().unsigned_abs(), base.denominator().clone());
        let result_bits =
            (above.bit_len() + below.bit_len() - 2) * power.unsigned_abs() as usize / degree;
        if result_bits > MAX_BITS {
            return Ok(None);
        }
        self.spend_on_bits(result_bits)?;
        if degree > 1 {
            (0..degree).try_for_each(|_| self.spend_on_bits(bits(base)))?;
            let Some(roots) = exact_root(&above, degree).zip(exact_root(&below, degree)) else {
                return Ok(None);
            };
            (above, below) = roots;
        }
        Ok(Some(
            RBig::from_parts(above.into(), below).pow(power as isize) * sign,
        ))
    }

    pub(super) fn compound(&mut self, operator: Operator, arguments: Vec<Value>) -> Exact {
        let size = arguments.iter().map(Value::size).sum();
        let depth = 1 + arguments.iter().map(Value::depth).max().unwrap_or(0);
        self.spend(4 + size)?;
        if size > MAX_SIZE || depth > MAX_DEPTH {
            return Err(Trouble::OutOfReach);
        }
        Ok(Atom::Compound(Rc::new(Compound {
            size,
            depth,
            operator,
            arguments,
        }))
        .into())
    }

    /// Put values in place of names, and fold again.
    pub fn substitute<'v>(
        &mut self,
        value: &Value,
        known: &impl Fn(NameId) -> Option<&'v Value>,
    ) -> Exact {
        if value.terms.is_empty() {
            self.spend(1 + bits(&value.constant) / 1024)?;
            return Ok(value.clone());
        }
        let mut sum = Value::from(value.constant.clone());
        for (atom, coefficient) in &value.terms {
            let made;
            let addend = match atom {
                Atom::Name(name) if let Some(value) = known(*name) => value,
                Atom::Compound(compound) => {
                    made = self.substitute_inside(compound, known)?;
                    &made
                }
                _ => {
                    made = atom.clone().into();
                    &made
                }
            };
            sum = self.add_scaled(sum, addend, coefficient)?;
        }
        Ok(sum)
    }

    fn substitute_inside<'v>(
        &mut self,
        compound: &Compound,
        known: &impl Fn(NameId) -> Option<&'v Value>,
    ) -> Exact {
        let arguments = compound
            .arguments
            .iter()
            .map(|argument| self.substitute(argument, known));
        let arguments = arguments.collect::<Exact<Vec<_>>>()?;
        match compound.operator {
            Operator::Product => arguments
                .iter()
                .try_fold(RBig::ONE.into(), |product, factor| {
                    self.multiply(&product, factor)
                }),
            Operator::Power => self.power(&arguments[0], &arguments[1]),
            Operator::Call(function) => self.call(function, arguments),
            unknown @ Operator::Unknown(_) => self.compound(unknown, arguments),
        }
    }
}
