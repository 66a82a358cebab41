//! Judging one link `a = b` of a chain, and saying why it fails.

use dashu_base::{Abs, BitTest};
use dashu_ratio::RBig;

use super::{Ask, Claim, Facts, Judge, Reply};
use crate::exact::{Atom, Condition, Exact, Test, Value, approximate};
use crate::syntax::{Expr, Function, Node, Relation, number};

/// One side of a link, folded without the facts.
pub struct Side<'e, 'a> {
    pub expr: &'e Expr<'a>,
    pub value: Exact,
    pub domain: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Holds,
    /// One side is the other, rounded to the digits shown.
    Rounded,
    /// It holds for some of the finitely many solutions that the facts leave.
    Picks,
    /// It is one of those solutions, rounded.
    RoundedPick,
    Undecided,
    Undefined,
    Refuted,
}

/// What the last digit of a written number is worth: of `3.14`, `-12.5%` or `1.2*10^3`.
pub fn shown_place(expr: &Expr) -> Option<RBig> {
    match &expr.node {
        Node::Number(text) => number::last_place(text),
        Node::Negate(inner) | Node::Degrees(inner) => shown_place(inner),
        Node::Percent(inner) => Some(shown_place(inner)? / RBig::from(100u8)),
        Node::Product(parts) => {
            let [
                digits,
                Expr {
                    node: Node::Power(power),
                    ..
                },
            ] = &parts[..]
            else {
                return None;
            };
            let exponent = match (&power[0].node, &power[1].node) {
                (Node::Number("10"), Node::Number(text)) => number::value(text)?,
                (Node::Number("10"), Node::Negate(inner))
                    if let Node::Number(text) = inner.node =>
                {
                    -number::value(text)?
                }
                _ => return None,
            };
            let exponent = i16::try_from(exponent.numerator())
                .ok()
                .filter(|_| exponent.is_int())?;
            Some(shown_place(digits)? * RBig::from(10u8).pow(exponent.into()))
        }
        _ => None,
    }
}

fn show(value: &Value) -> Option<String> {
    match value.as_rational() {
        Some(number)
            if number
                .numerator()
                .bit_len()
                .max(number.denominator().bit_len())
                > 200 =>
        {
            None
        }
        Some(number) if number.is_int() => Some(number.to_string()),
        Some(number)
            if (number * RBig::from(1_000_000u32)).is_int()
                && number.clone().abs() < RBig::from(1_000_000_000u32) =>
        {
            Some(number.to_f64().value().to_string())
        }
        Some(number) => Some(number.to_string()),
        None => approximate(value).map(|size| format!("about {}", size as f32)),
    }
}

impl<'a> Judge<'a, '_> {
    pub fn side<'e>(&mut self, expr: &'e Expr<'a>) -> Side<'e, 'a> {
        let mut domain = Vec::new();
        Side {
            expr,
            value: self.folder.fold(expr, &mut domain),
            domain,
        }
    }

    pub fn claim(&mut self, left: &Side, relation: Relation, right: &Side) -> Exact<Claim> {
        let condition = match (&left.value, &right.value) {
            (Ok(left), Ok(right)) => self.condition(left, relation, right)?,
            (Err(trouble), Ok(_)) | (Ok(_), Err(trouble)) => return Err(*trouble),
            (Err(left), Err(right)) => return Err(*left.min(right)),
        };
        Ok(Claim {
            condition,
            domain: [&left.domain[..], &right.domain[..]].concat(),
        })
    }

    /// Whether the two sides of an equation are no further apart than `distance`.
    pub fn within(&mut self, facts: &Facts, equation: &Claim, distance: RBig) -> Reply {
        let arithmetic = &mut self.folder.arithmetic;
        let room = arithmetic
            .call(Function::Abs, vec![equation.condition.value.clone()])
            .and_then(|gap| arithmetic.subtract(&distance.into(), &gap));
        room.map_or_else(Reply::from, |value| {
            let condition = Condition {
                value,
                test: Test::NonNegative,
            };
            facts.decide(
                self,
                Ask::Follows,
                &Claim {
                    condition,
                    domain: equation.domain.clone(),
                },
            )
        })
    }

    pub fn link(
        &mut self,
        facts: &Facts,
        sides: [&Side; 2],
        relation: Relation,
        claim: &Exact<Claim>,
    ) -> Finding {
        let reply = claim.as_ref().map_or_else(
            |trouble| (*trouble).into(),
            |claim| facts.decide(self, Ask::Follows, claim),
        );
        match (reply, claim) {
            (Reply::Yes, _) => Finding::Holds,
            (Reply::Picks, _) => Finding::Picks,
            (Reply::Undefined, _) => Finding::Undefined,
            (Reply::No, Ok(claim)) if relation.is_equation() => {
                self.rounding(facts, sides, relation, claim)
            }
            (Reply::No, _) => Finding::Refuted,
            (Reply::Unknown, _) => Finding::Undecided,
        }
    }

    fn rounding(
        &mut self,
        facts: &Facts,
        sides: [&Side; 2],
        relation: Relation,
        claim: &Claim,
    ) -> Finding {
        let is_decimal = |side: &&Side| {
            side.expr
                .any(&|node| matches!(node, Node::Number(text) if text.contains('.')))
        };
        let places = sides
            .into_iter()
            .filter(|side| relation == Relation::About || is_decimal(side));
        // After `≈` the number on the right is the rounded one; `3 ≈ 3.4` claims a tenth.
        let mut places = places.filter_map(|side| shown_place(side.expr));
        let place = if relation == Relation::About {
            places.next_back()
        } else {
            places.max()
        };
        let Some(place) = place else {
            return Finding::Refuted;
        };
        match self.within(facts, claim, place / RBig::from(2u8)) {
            Reply::Yes => Finding::Rounded,
            Reply::Picks => Finding::RoundedPick,
            Reply::Unknown => Finding::Undecided,
            Reply::No | Reply::Undefined => Finding::Refuted,
        }
    }

    /// What the sides of a refuted link come to.
    pub fn explain(&mut self, facts: &Facts, sides: [&Side; 2], claim: &Claim) -> String {
        self.try_explain(facts, sides, claim)
            .unwrap_or_else(|| "it does not follow from the facts".into())
    }

    fn try_explain(&mut self, facts: &Facts, sides: [&Side; 2], claim: &Claim) -> Option<String> {
        let [left, right] = sides.map(|side| facts.reduce(self, side.value.as_ref().ok()?).ok());
        let (mut left, mut right, mut names, mut place) =
            (left?, right?, Vec::new(), String::new());
        [&left, &right]
            .iter()
            .for_each(|side| side.collect_names(&mut names));
        if !names.is_empty() {
            if names.len() > 4 || facts.is_constrained() {
                return None;
            }
            let condition = Condition {
                value: facts.reduce(self, &claim.condition.value).ok()?,
                test: claim.condition.test,
            };
            let round = self.counterexample(
                &Claim {
                    condition,
                    domain: Vec::new(),
                },
                &names,
            )?;
            (left, right) = (
                self.sample(&left, &names, round).ok()?,
                self.sample(&right, &names, round).ok()?,
            );
            for &name in &names {
                let value = show(&self.sample(&Atom::Name(name).into(), &names, round).ok()?)?;
                place += &format!(
                    "{}{} = {value}, ",
                    if place.is_empty() { "at " } else { "" },
                    self.folder.spelling(name)
                );
            }
        }
        Some(format!(
            "{place}the left side comes to {} and the right side to {}",
            show(&left)?,
            show(&right)?
        ))
    }
}
