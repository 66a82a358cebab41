//! The facts of a trace as they were stated, so that a slip can replace those it contradicts.

use std::collections::BTreeSet;

use crate::exact::{Condition, Exact, NameId, Trouble};
use crate::logic::{Claim, Facts, Judge};

struct Entry {
    claim: Exact<Claim>,
    names: Vec<NameId>,
}

#[derive(Default)]
pub struct Ledger {
    pub facts: Facts,
    entries: Vec<Entry>,
    mentioned: BTreeSet<NameId>,
}

/// A point in the ledger to go back to.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Ledger {
    pub fn mentions(&self, name: NameId) -> bool {
        self.mentioned.contains(&name)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.entries.len())
    }

    fn enter(&mut self, claim: Exact<Claim>, names: Vec<NameId>) {
        // A fact about no name can be of no use later.
        if !names.is_empty()
            || claim
                .as_ref()
                .is_ok_and(|claim| !claim.condition.value.is_constant())
        {
            self.mentioned.extend(&names);
            self.entries.push(Entry { claim, names });
        }
    }

    /// Add a fact unless it contradicts the others. Says whether it was added.
    pub fn assume(&mut self, judge: &mut Judge, claim: Exact<Claim>, names: Vec<NameId>) -> bool {
        let fits = match &claim {
            Ok(claim) => self.facts.assume(judge, claim),
            Err(Trouble::Undefined) => false,
            Err(Trouble::OutOfReach) => {
                self.facts.lose(&names);
                true
            }
        };
        if fits {
            self.enter(claim, names);
        }
        fits
    }

    /// Note a fact that follows from the others. It may outlive them.
    pub fn restate(&mut self, condition: Condition, names: Vec<NameId>) {
        self.enter(
            Ok(Claim {
                condition,
                domain: Vec::new(),
            }),
            names,
        );
    }

    /// Forget what was stated since `mark`.
    pub fn retract(&mut self, judge: &mut Judge, mark: Mark) {
        self.overrule(judge, mark, Err(Trouble::Undefined), Vec::new());
    }

    /// Forget what was stated since `mark`, and make `claim` a fact in place of any it contradicts.
    pub fn overrule(
        &mut self,
        judge: &mut Judge,
        mark: Mark,
        claim: Exact<Claim>,
        names: Vec<NameId>,
    ) {
        if self.entries.len() == mark.0
            && (self.assume(judge, claim.clone(), names.clone()) || names.is_empty() || mark.0 == 0)
        {
            return;
        }
        let mut entries = std::mem::take(self).entries;
        entries.truncate(mark.0);
        // Where either of two facts could give way, keep the one with fewer names, then the older.
        entries.sort_by_key(|entry| entry.names.len());
        self.assume(judge, claim, names);
        for entry in entries {
            if judge
                .folder
                .arithmetic
                .spend(8 + entry.names.len())
                .is_err()
            {
                return judge.folder.arithmetic.give_up();
            }
            self.assume(judge, entry.claim, entry.names);
        }
    }
}
