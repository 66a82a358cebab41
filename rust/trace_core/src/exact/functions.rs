//! Functions of values, worked out where the result is rational.

use dashu_base::{Abs, BitTest, Gcd, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::arithmetic::{MAX_BITS, bits};
use super::{Arithmetic, Exact, Operator, Trouble, Value, enclosure};
use crate::syntax::Function;

fn whole(number: &RBig) -> Exact<&IBig> {
    if number.is_int() {
        Ok(number.numerator())
    } else {
        Err(Trouble::OutOfReach)
    }
}

impl Arithmetic {
    pub fn call(&mut self, function: Function, arguments: Vec<Value>) -> Exact {
        let numbers: Option<Vec<_>> = arguments.iter().map(Value::as_rational).collect();
        if let Some(numbers) = numbers {
            self.spend_on_bits(numbers.iter().map(|number| bits(number)).sum())?;
            if let Some(result) = self.rational_call(function, &numbers)? {
                return Ok(result.into());
            }
        }
        if matches!(function, Function::Floor | Function::Ceil)
            && let Some(floor) = enclosure::floor(&arguments[0])
        {
            return Ok(Value::ratio(
                floor + i64::from(function == Function::Ceil),
                1,
            ));
        }
        self.compound(Operator::Call(function), arguments)
    }

    fn rational_call(&mut self, function: Function, numbers: &[&RBig]) -> Exact<Option<RBig>> {
        use Function::*;
        let first = numbers[0];
        Ok(Some(match function {
            Abs => first.clone().abs(),
            Floor => first.floor().into(),
            Ceil => first.ceil().into(),
            Min => numbers
                .iter()
                .fold(first, |least, number| least.min(number))
                .clone(),
            Max => numbers
                .iter()
                .fold(first, |most, number| most.max(number))
                .clone(),
            Gcd | Lcm => {
                let mut result = whole(first)?.unsigned_abs();
                for number in &numbers[1..] {
                    let number = whole(number)?.unsigned_abs();
                    let divisor = if number.is_zero() {
                        result.clone()
                    } else {
                        (&result).gcd(&number)
                    };
                    result = if function == Gcd || divisor.is_zero() {
                        divisor
                    } else {
                        result / divisor * number
                    };
                }
                result.into()
            }
            Mod if numbers[1].is_zero() => return Err(Trouble::Undefined),
            Mod => first - numbers[1] * (first / numbers[1]).floor(),
            Factorial if whole(first)?.sign() == Sign::Negative => return Err(Trouble::Undefined),
            Factorial => return self.falling(first, whole(first)?),
            Binomial => return self.binomial(first, numbers[1]),
            Ln if first.sign() == Sign::Negative || first.is_zero() => {
                return Err(Trouble::Undefined);
            }
            Ln | Acos if first.is_one() => RBig::ZERO,
            Sin | Asin | Atan | Sinh | Tanh if first.is_zero() => RBig::ZERO,
            Cos | Cosh if first.is_zero() => RBig::ONE,
            _ => return Ok(None),
        }))
    }

    /// `top (top - 1) ...` with `count` factors, or `None` if that is too large to write out.
    fn falling(&mut self, top: &RBig, count: &IBig) -> Exact<Option<RBig>> {
        let Ok(count) = u32::try_from(count) else {
            return Ok(None);
        };
        let result_bits = count as usize
            * bits(top)
                .saturating_sub(2)
                .max(count.bit_len().saturating_sub(2));
        if result_bits > MAX_BITS {
            return Ok(None);
        }
        self.spend(count as usize)?;
        self.spend_on_bits(result_bits)?;
        let (above, below) = (top.numerator(), top.denominator());
        let product: IBig = (0..count)
            .map(|step| above - below * UBig::from(step))
            .product();
        Ok(Some(RBig::from_parts(product, below.pow(count as usize))))
    }

    fn binomial(&mut self, top: &RBig, chosen: &RBig) -> Exact<Option<RBig>> {
        let rest = top - chosen;
        let chosen = if top.is_int() && top.sign() == Sign::Positive {
            chosen.min(&rest)
        } else {
            chosen
        };
        if whole(chosen)?.sign() == Sign::Negative {
            return Ok(Some(RBig::ZERO));
        }
        let count = whole(chosen)?;
        Ok(self
            .falling(top, count)?
            .zip(self.falling(chosen, count)?)
            .map(|(above, below)| above / below))
    }

    /// The logarithm, if it is a whole number.
    pub(super) fn whole_logarithm(&mut self, value: &Value, base: &Value) -> Option<Value> {
        let ln = |value: &Value| Some(value.as_rational()?.to_f64_fast().ln());
        let guess = (ln(value)? / ln(base)?).round();
        let exponent = Value::ratio(guess as i64, 1);
        (guess.is_finite() && self.power(base, &exponent).ok()? == *value).then_some(exponent)
    }
}
