//! The questions that take algebra.

use crate::exact::Condition;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ask {
    /// Does the claim hold for all real values that meet the facts and the domain?
    Follows,
    /// Do any real values meet the facts, the domain and the claim?
    Admits,
    /// Has the claim's value just one value under the facts and the domain?
    Fixes,
}

pub struct Question<'q> {
    pub ask: Ask,
    pub facts: &'q [&'q Condition],
    pub domain: &'q [Condition],
    /// Some values are known to meet the facts and the domain together.
    pub is_defined: bool,
    pub claim: &'q Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Yes,
    No,
    /// The facts leave finitely many solutions, and the claim holds for some but not all.
    Picks,
    /// Nothing meets both the facts and the domain.
    Undefined,
    Unknown,
}

/// Computer algebra, for the questions about one text.
pub trait Oracle {
    fn ask(&mut self, question: &Question) -> Reply;

    /// Whether a question went unanswered because earlier ones had used up the text's budget.
    fn is_exhausted(&self) -> bool;
}
