//! What a trace has established so far.
//!
//! An equation that is linear in a name gives that name its value at once, so most traces never
//! reach the oracle. What is left over is kept as constraints.

use std::collections::{BTreeMap, BTreeSet};

use dashu_ratio::RBig;

use super::judge::settle;
use super::{Ask, Claim, Judge, Reply};
use crate::exact::{Arithmetic, Atom, Condition, Exact, NameId, Test, Trouble, Value};

/// The facts never contradict each other: `assume` refuses one that would.
#[derive(Default)]
pub struct Facts {
    /// Values in terms of names that have none.
    solved: BTreeMap<NameId, Value>,
    /// The solved names whose values still hold names.
    open: Vec<NameId>,
    constraints: Vec<Condition>,
    /// Names of facts that were too large to keep. Nothing about them can be refuted.
    lost: BTreeSet<NameId>,
}

/// A name that stands in `value` only as a term of its own, and its value if `value` is zero.
fn isolate(arithmetic: &mut Arithmetic, value: &Value) -> Exact<Option<(NameId, Value)>> {
    // The newest name is the one being defined, so values stay in terms of the oldest.
    for (index, (atom, coefficient)) in value.terms.iter().enumerate().rev() {
        let Atom::Name(name) = *atom else { continue };
        arithmetic.spend(value.size())?;
        let mut rest = value.clone();
        rest.terms.remove(index);
        if !rest.any_name(&mut |other| other == name) {
            return Ok(Some((
                name,
                arithmetic.scale(&rest, &(RBig::NEG_ONE / coefficient))?,
            )));
        }
    }
    Ok(None)
}

impl Facts {
    /// The value with all that is known put in.
    pub fn reduce(&self, judge: &mut Judge, value: &Value) -> Exact {
        judge
            .folder
            .arithmetic
            .substitute(value, &|name| self.solved.get(&name))
    }

    fn reduce_claim(&self, judge: &mut Judge, claim: &Claim) -> Exact<Claim> {
        let mut reduce = |condition: &Condition| {
            Ok(Condition {
                value: self.reduce(judge, &condition.value)?,
                test: condition.test,
            })
        };
        Ok(Claim {
            domain: claim.domain.iter().map(&mut reduce).collect::<Exact<_>>()?,
            condition: reduce(&claim.condition)?,
        })
    }

    pub fn decide(&self, judge: &mut Judge, ask: Ask, claim: &Claim) -> Reply {
        let reduced = match self.reduce_claim(judge, claim) {
            Ok(reduced) => reduced,
            Err(trouble) => return trouble.into(),
        };
        if !self.lost.is_empty() && reduced.names().iter().any(|name| self.lost.contains(name)) {
            return Reply::Unknown;
        }
        judge.decide(ask, &self.constraints, reduced)
    }

    pub fn is_constrained(&self) -> bool {
        !self.constraints.is_empty()
    }

    pub fn lose(&mut self, names: &[NameId]) {
        self.lost.extend(names);
    }

    /// Add a fact, unless it provably contradicts the others. Says whether it was added.
    pub fn assume(&mut self, judge: &mut Judge, claim: &Claim) -> bool {
        match self.try_assume(judge, claim) {
            Ok(added) => added,
            Err(Trouble::Undefined) => false,
            Err(Trouble::OutOfReach) => {
                self.lose(&claim.names());
                true
            }
        }
    }

    fn try_assume(&mut self, judge: &mut Judge, claim: &Claim) -> Exact<bool> {
        let Claim {
            condition,
            domain: mut changed,
        } = self.reduce_claim(judge, claim)?;
        changed.push(condition);
        let arithmetic = &mut judge.folder.arithmetic;
        arithmetic.spend(
            self.constraints
                .iter()
                .map(|c| c.value.size())
                .sum::<usize>()
                + self.open.len(),
        )?;
        // Nothing is written until the fact is known to fit.
        let mut kept = self.constraints.clone();
        let mut bound: Vec<(NameId, Value)> = Vec::new();
        while let Some((name, value)) = next_binding(arithmetic, &mut changed)? {
            let mentions = |known: &Value| known.any_name(&mut |other| other == name);
            changed.extend(kept.extract_if(.., |constraint| mentions(&constraint.value)));
            for open in &self.open {
                if mentions(&self.solved[open]) && bound.iter().all(|(known, _)| known != open) {
                    arithmetic.spend(bound.len() / 16)?;
                    bound.push((*open, self.solved[open].clone()));
                }
            }
            let stale = changed
                .iter_mut()
                .map(|c| &mut c.value)
                .chain(bound.iter_mut().map(|(_, v)| v));
            for known in stale {
                *known =
                    arithmetic.substitute(known, &|other| (other == name).then_some(&value))?;
            }
            bound.push((name, value));
        }
        if changed
            .iter()
            .any(|condition| settle(condition) == Some(false))
        {
            return Ok(false);
        }
        changed.retain(|condition| settle(condition).is_none() && !kept.contains(condition));
        if let Some((last, others)) = changed.split_last() {
            let remaining = Claim {
                condition: last.clone(),
                domain: others.to_vec(),
            };
            if matches!(
                judge.decide(Ask::Admits, &kept, remaining),
                Reply::No | Reply::Undefined
            ) {
                return Ok(false);
            }
        }
        kept.extend(
            changed
                .into_iter()
                .filter(|condition| !condition.value.is_constant()),
        );
        self.constraints = kept;
        for (name, value) in bound {
            self.open.retain(|open| *open != name);
            self.open.extend((!value.is_constant()).then_some(name));
            self.solved.insert(name, value);
        }
        Ok(true)
    }
}

/// Take out an equation that gives a name its value.
fn next_binding(
    arithmetic: &mut Arithmetic,
    conditions: &mut Vec<Condition>,
) -> Exact<Option<(NameId, Value)>> {
    for index in 0..conditions.len() {
        if conditions[index].test == Test::Zero
            && let Some(binding) = isolate(arithmetic, &conditions[index].value)?
        {
            conditions.remove(index);
            return Ok(Some(binding));
        }
    }
    Ok(None)
}
