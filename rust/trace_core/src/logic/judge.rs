//! Whether a claim follows from some constraints.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::{Ask, Oracle, Question, Reply};
use crate::exact::{Condition, Exact, Folder, NameId, Test, Trouble, Value, is_tractable, sign};
use crate::syntax::Relation;

pub const SAMPLE_POINTS: usize = 8;

/// A condition, claimed wherever its domain holds.
#[derive(Clone, Debug)]
pub struct Claim {
    pub condition: Condition,
    pub domain: Vec<Condition>,
}

impl Claim {
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.domain.iter().chain([&self.condition])
    }

    pub fn names(&self) -> Vec<NameId> {
        let mut names = Vec::new();
        self.conditions()
            .for_each(|condition| condition.value.collect_names(&mut names));
        names
    }
}

impl From<Trouble> for Reply {
    fn from(trouble: Trouble) -> Reply {
        match trouble {
            Trouble::Undefined => Reply::Undefined,
            Trouble::OutOfReach => Reply::Unknown,
        }
    }
}

/// Whether a condition on a constant holds, if its size alone shows that.
pub(super) fn settle(condition: &Condition) -> Option<bool> {
    let sign = sign(&condition.value)?;
    Some(match condition.test {
        Test::Zero => sign == Some(Ordering::Equal),
        Test::NonZero => sign != Some(Ordering::Equal),
        Test::Positive => sign? == Ordering::Greater,
        Test::NonNegative => sign? != Ordering::Less,
    })
}

/// Values for `count` names, all different: fractions, both signs, whole, small and large.
fn sample_point(round: usize, count: usize) -> Vec<Value> {
    let coordinate = |index: i64| {
        let (spread, alternate) = (
            17 + 6 * index + index * index,
            if index % 2 == 0 { -1 } else { 1 },
        );
        match round {
            0 => Value::ratio(spread, 7),
            1 => Value::ratio(-spread, 11),
            2 => Value::ratio(5 + 3 * index, 1),
            3 => Value::ratio(alternate * spread, 3),
            4 => Value::ratio(5, spread as u64),
            5 => Value::ratio(count as i64 * 2 + 2 - 2 * index, 1),
            6 => Value::ratio(-alternate * 7, spread as u64),
            _ => Value::ratio(1_009 * spread, 13),
        }
    };
    (0..count as i64).map(coordinate).collect()
}

/// Decides the claims of one text.
pub struct Judge<'a, 'o> {
    pub folder: Folder<'a>,
    oracle: &'o mut dyn Oracle,
}

impl<'a, 'o> Judge<'a, 'o> {
    pub fn new(oracle: &'o mut dyn Oracle) -> Self {
        Judge {
            folder: Folder::default(),
            oracle,
        }
    }

    /// Whether the budget of the whole text ran out.
    pub fn is_exhausted(&self) -> bool {
        self.folder.arithmetic.is_exhausted() || self.oracle.is_exhausted()
    }

    pub fn condition(
        &mut self,
        left: &Value,
        relation: Relation,
        right: &Value,
    ) -> Exact<Condition> {
        let (test, high, low) = match relation {
            Relation::Equal | Relation::About => (Test::Zero, left, right),
            Relation::Unequal => (Test::NonZero, left, right),
            Relation::Greater => (Test::Positive, left, right),
            Relation::AtLeast => (Test::NonNegative, left, right),
            Relation::Less => (Test::Positive, right, left),
            Relation::AtMost => (Test::NonNegative, right, left),
        };
        Ok(Condition {
            value: self.folder.arithmetic.subtract(high, low)?,
            test,
        })
    }

    /// The value at the sample point of this round.
    pub fn sample(&mut self, value: &Value, names: &[NameId], round: usize) -> Exact {
        self.folder.arithmetic.spend(names.len())?;
        let point = sample_point(round, names.len());
        let known = |name| Some(&point[names.iter().position(|known| *known == name)?]);
        self.folder.arithmetic.substitute(value, &known)
    }

    fn holds_at(&mut self, condition: &Condition, names: &[NameId], round: usize) -> Option<bool> {
        settle(&Condition {
            value: self.sample(&condition.value, names, round).ok()?,
            test: condition.test,
        })
    }

    /// The first sample point at which the context holds and the claim comes out as `outcome`.
    fn witness(
        &mut self,
        context: &[&Condition],
        claim: &Claim,
        names: &[NameId],
        outcome: bool,
    ) -> Option<usize> {
        if context.iter().any(|condition| condition.test == Test::Zero) {
            return None;
        }
        let rounds = if names.is_empty() { 1 } else { SAMPLE_POINTS };
        (0..rounds).find(|&round| {
            self.holds_at(&claim.condition, names, round) == Some(outcome)
                && context
                    .iter()
                    .copied()
                    .chain(&claim.domain)
                    .all(|c| self.holds_at(c, names, round) == Some(true))
        })
    }

    /// A sample point at which the claim is false, with no constraints.
    pub fn counterexample(&mut self, claim: &Claim, names: &[NameId]) -> Option<usize> {
        self.witness(&[], claim, names, false)
    }

    /// The constraints that share names with `names`, directly or through others; adds theirs.
    fn related<'c>(
        &mut self,
        constraints: &'c [Condition],
        names: &mut Vec<NameId>,
    ) -> Exact<Vec<&'c Condition>> {
        let (mut related, mut apart): (Vec<_>, Vec<_>) = (Vec::new(), constraints.iter().collect());
        loop {
            let size: usize = apart.iter().map(|constraint| constraint.value.size()).sum();
            self.folder
                .arithmetic
                .spend(size * (1 + names.len() / 16))?;
            let before = related.len();
            related.extend(
                apart.extract_if(.., |c| c.value.any_name(&mut |name| names.contains(&name))),
            );
            if related.len() == before {
                return Ok(related);
            }
            related[before..]
                .iter()
                .for_each(|constraint| constraint.value.collect_names(names));
        }
    }

    pub fn decide(&mut self, ask: Ask, constraints: &[Condition], mut claim: Claim) -> Reply {
        if claim
            .domain
            .iter()
            .any(|condition| settle(condition) == Some(false))
        {
            return Reply::Undefined;
        }
        claim
            .domain
            .retain(|condition| settle(condition).is_none() && !constraints.contains(condition));
        let settled = match ask {
            Ask::Fixes => claim.condition.value.is_constant().then_some(true),
            _ => settle(&claim.condition),
        };
        match settled {
            Some(false) => return Reply::No,
            Some(true) if claim.domain.is_empty() => return Reply::Yes,
            _ => {}
        }
        let mut names = claim.names();
        let facts = match self.related(constraints, &mut names) {
            Ok(facts) => facts,
            Err(trouble) => return trouble.into(),
        };
        let found = match ask {
            Ask::Fixes => (facts.is_empty() && self.varies(&claim.condition.value, &names))
                .then_some(Reply::No),
            Ask::Admits if facts.is_empty() && self.crosses_zero(&claim, &names) => {
                Some(Reply::Yes)
            }
            Ask::Follows if settled.is_none() => self
                .witness(&facts, &claim, &names, false)
                .map(|_| Reply::No),
            _ => self
                .witness(&facts, &claim, &names, true)
                .map(|_| Reply::Yes),
        };
        found.unwrap_or_else(|| {
            let all = || facts.iter().copied().chain(claim.conditions());
            let size: usize = all().map(|condition| condition.value.size()).sum();
            if self.folder.arithmetic.spend(8 * size).is_err()
                || !all().all(|c| is_tractable(&c.value))
            {
                return Reply::Unknown;
            }
            let anywhere = Claim {
                condition: Condition {
                    value: Value::default(),
                    test: Test::Zero,
                },
                domain: claim.domain.clone(),
            };
            let is_defined =
                claim.domain.is_empty() || self.witness(&facts, &anywhere, &names, true).is_some();
            self.oracle.ask(&Question {
                ask,
                facts: &facts,
                domain: &claim.domain,
                is_defined,
                claim: &claim.condition,
            })
        })
    }

    /// Whether an equation has a root because it is continuous and takes both signs.
    fn crosses_zero(&mut self, claim: &Claim, names: &[NameId]) -> bool {
        let value = &claim.condition.value;
        let mut takes = |wanted| {
            (0..SAMPLE_POINTS).any(|round| {
                self.sample(value, names, round)
                    .is_ok_and(|at| sign(&at) == Some(Some(wanted)))
            })
        };
        claim.condition.test == Test::Zero
            && claim.domain.is_empty()
            && value.is_continuous()
            && takes(Ordering::Less)
            && takes(Ordering::Greater)
    }

    fn varies(&mut self, value: &Value, names: &[NameId]) -> bool {
        let mut change = || {
            let (here, there) = (self.sample(value, names, 0)?, self.sample(value, names, 2)?);
            self.folder
                .arithmetic
                .add_scaled(here, &there, &RBig::NEG_ONE)
        };
        change().is_ok_and(|value| {
            settle(&Condition {
                value,
                test: Test::NonZero,
            }) == Some(true)
        })
    }
}
