//! Syntax trees to values, noting where each is defined.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;

use dashu_base::{BitTest, Sign};
use dashu_ratio::RBig;

use super::{Arithmetic, Atom, Condition, Exact, NameId, Operator, Test, Trouble, Value, sign};
use crate::syntax::{Expr, Function, Node, number};

/// What the letters with two meanings stand for in one text.
#[derive(Default)]
pub struct Scope {
    pub e_is_euler: bool,
    /// `i` is the imaginary unit, and a negative constant has a square root.
    pub is_complex: bool,
    /// Which of `f`, `g` and `h` are numbers, so that `h(a + b)` is a product.
    numbers: Vec<u8>,
}

impl Scope {
    /// Note the letters that `expr` uses as numbers.
    pub fn observe(&mut self, expr: &Expr) {
        expr.visit(&mut |part| {
            if let Some(&[letter @ (b'f' | b'g' | b'h')]) = part.as_name().map(str::as_bytes)
                && !self.numbers.contains(&letter)
            {
                self.numbers.push(letter);
            }
        });
    }
}

#[derive(Default)]
pub struct Folder<'a> {
    pub arithmetic: Arithmetic,
    pub scope: Scope,
    names: BTreeMap<Cow<'a, str>, NameId>,
    /// What must hold for all that was folded to be defined. It is kept apart because folding
    /// forgets: `0/x` is `0`.
    domain: Vec<Condition>,
    in_angle: bool,
}

impl<'a> Folder<'a> {
    pub fn name(&mut self, text: &'a str) -> NameId {
        let spelling = if text.ends_with('}') {
            text.replace(['{', '}', ' '], "").into()
        } else {
            text.into()
        };
        let next = NameId(self.names.len() as u32);
        *self.names.entry(spelling).or_insert(next)
    }

    /// The name, unless it stands for a constant.
    pub fn variable(&mut self, text: &'a str) -> Option<NameId> {
        (text != "e" || !self.scope.e_is_euler).then(|| self.name(text))
    }

    pub fn spelling(&self, name: NameId) -> &str {
        self.names
            .iter()
            .find(|(_, id)| **id == name)
            .map_or("", |(spelling, _)| spelling)
    }

    /// The value of `expr`. What must hold for it to be defined is added to `domain`.
    pub fn fold(&mut self, expr: &Expr<'a>, domain: &mut Vec<Condition>) -> Exact {
        let value = self.value(expr);
        domain.append(&mut self.domain);
        value
    }

    fn require(&mut self, value: &Value, test: Test) {
        if value.as_rational().is_none() {
            self.domain.push(Condition {
                value: value.clone(),
                test,
            });
        }
    }

    fn value(&mut self, expr: &Expr<'a>) -> Exact {
        match &expr.node {
            Node::Number(text) => {
                self.arithmetic.spend_on_bits(text.len() * 4)?;
                let number = number::value(text).ok_or(Trouble::OutOfReach)?;
                self.arithmetic
                    .spend_on_bits(super::arithmetic::bits(&number))?;
                Ok(number.into())
            }
            Node::Name("e") if self.scope.e_is_euler => Ok(Atom::E.into()),
            Node::Name("i") if self.scope.is_complex => Ok(Atom::I.into()),
            Node::Name(text) => Ok(Atom::Name(self.name(text)).into()),
            Node::Pi => Ok(Atom::Pi.into()),
            Node::Negate(inner) => self.times(inner, &Value::ratio(-1, 1)),
            Node::Percent(inner) => self.times(inner, &Value::ratio(1, 100)),
            Node::Degrees(inner) if self.in_angle => {
                let degree = self
                    .arithmetic
                    .divide(&Atom::Pi.into(), &Value::ratio(180, 1))?;
                self.times(inner, &degree)
            }
            Node::Degrees(inner) => self.value(inner),
            Node::Reciprocal(inner) => {
                let below = self.value(inner)?;
                self.power(&below, &Value::ratio(-1, 1))
            }
            Node::Sum(terms) => {
                let first = self.value(&terms[0])?;
                terms[1..].iter().try_fold(first, |sum, term| {
                    let term = self.value(term)?;
                    self.arithmetic.add_scaled(sum, &term, &RBig::ONE)
                })
            }
            Node::Product(factors) => {
                let first = self.value(&factors[0])?;
                factors[1..]
                    .iter()
                    .try_fold(first, |product, factor| self.times(factor, &product))
            }
            Node::Power(pair) => {
                let exponent = self.value(&pair[1])?;
                // As a product, `h(x)^2` raises only the bracket.
                if let Node::Apply(name, inner) = &pair[0].node
                    && self.is_number(name)
                {
                    let (factor, base) = (Atom::Name(self.name(name)).into(), self.value(inner)?);
                    let power = self.power(&base, &exponent)?;
                    return self.arithmetic.multiply(&factor, &power);
                }
                let base = self.value(&pair[0])?;
                self.power(&base, &exponent)
            }
            Node::Call(function, arguments) => {
                let outer = std::mem::replace(&mut self.in_angle, function.takes_an_angle());
                let values: Exact<Vec<_>> = arguments
                    .iter()
                    .map(|argument| self.value(argument))
                    .collect();
                self.in_angle = outer;
                self.call(*function, values?)
            }
            Node::Apply(text, inner) => {
                let name = self.name(text);
                if self.is_number(text) {
                    return self.times(inner, &Atom::Name(name).into());
                }
                let argument = self.value(inner)?;
                self.arithmetic
                    .compound(Operator::Unknown(name), vec![argument])
            }
        }
    }

    fn is_number(&self, letter: &str) -> bool {
        self.scope.numbers.contains(&letter.as_bytes()[0])
    }

    fn times(&mut self, expr: &Expr<'a>, factor: &Value) -> Exact {
        let value = self.value(expr)?;
        self.arithmetic.multiply(factor, &value)
    }

    fn divide(&mut self, above: &Value, below: &Value) -> Exact {
        self.require(below, Test::NonZero);
        self.arithmetic.divide(above, below)
    }

    fn power(&mut self, base: &Value, exponent: &Value) -> Exact {
        if let Some(rational) = exponent.as_rational() {
            if self.scope.is_complex
                && *rational.denominator() == 2u8.into()
                && sign(base) == Some(Some(Ordering::Less))
            {
                let size = self.arithmetic.scale(base, &RBig::NEG_ONE)?;
                let root = self.arithmetic.power(&size, &Value::ratio(1, 2))?;
                let root = self.arithmetic.multiply(&root, &Atom::I.into())?;
                return self
                    .arithmetic
                    .power(&root, &RBig::from(rational.numerator().clone()).into());
            }
            if rational.sign() == Sign::Negative {
                self.require(base, Test::NonZero);
            }
            if !rational.denominator().bit(0) {
                self.require(base, Test::NonNegative);
            }
        }
        self.arithmetic.power(base, exponent)
    }

    fn logarithm(&mut self, value: &Value, base: &Value) -> Exact {
        if let Some(whole) = self.arithmetic.whole_logarithm(value, base) {
            return Ok(whole);
        }
        let above = self.call(Function::Ln, vec![value.clone()])?;
        let below = self.call(Function::Ln, vec![base.clone()])?;
        self.divide(&above, &below)
    }

    /// Rewrites a function in the few that the rest of the crate knows.
    fn call(&mut self, function: Function, arguments: Vec<Value>) -> Exact {
        use Function::*;
        let is_power_of_e = |value: &Value| match value.as_term() {
            Some((Atom::Compound(power), _)) if power.operator == Operator::Power => {
                power.arguments[0] == Atom::E.into()
            }
            term => matches!(term, Some((Atom::E, _))),
        };
        match (function, &arguments[..]) {
            (Tan | Cot | Sec | Csc, [_]) => {
                let sine = self.arithmetic.call(Sin, arguments.clone())?;
                let (cosine, one) = (self.arithmetic.call(Cos, arguments)?, RBig::ONE.into());
                match function {
                    Tan => self.divide(&sine, &cosine),
                    Cot => self.divide(&cosine, &sine),
                    Sec => self.divide(&one, &cosine),
                    _ => self.divide(&one, &sine),
                }
            }
            (Exp, [x]) => self.power(&Atom::E.into(), x),
            (Root, [x]) => self.power(x, &Value::ratio(1, 2)),
            (Cbrt, [x]) => self.power(x, &Value::ratio(1, 3)),
            (Root, [x, degree]) => {
                let exponent = self.divide(&RBig::ONE.into(), degree)?;
                self.power(x, &exponent)
            }
            (Log, [x]) if is_power_of_e(x) => self.call(Ln, arguments),
            (Log | Log10, [x]) => self.logarithm(x, &Value::ratio(10, 1)),
            (Log2, [x]) => self.logarithm(x, &Value::ratio(2, 1)),
            (Log, [x, base]) => self.logarithm(x, base),
            (Ln, [x]) => {
                self.require(x, Test::Positive);
                self.arithmetic.call(Ln, arguments)
            }
            (Asin | Acos, [x]) => {
                for direction in [RBig::ONE, RBig::NEG_ONE] {
                    let room = self
                        .arithmetic
                        .add_scaled(RBig::ONE.into(), x, &direction)?;
                    if sign(&room) == Some(Some(Ordering::Less)) {
                        return Err(Trouble::Undefined);
                    }
                    self.require(&room, Test::NonNegative);
                }
                self.arithmetic.call(function, arguments)
            }
            (Mod | Binomial, [_, _])
            | (Min | Max | Gcd | Lcm, _)
            | (Sin | Cos | Atan | Sinh | Cosh | Tanh | Abs | Floor | Ceil | Factorial, [_]) => {
                self.arithmetic.call(function, arguments)
            }
            _ => Err(Trouble::OutOfReach),
        }
    }
}
