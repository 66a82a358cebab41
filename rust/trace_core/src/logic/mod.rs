//! Deciding claims. Arithmetic settles what it can, sample points refute what they can, and the
//! rest is put to the oracle.

mod facts;
mod judge;
mod link;
mod oracle;

pub use facts::Facts;
pub use judge::{Claim, Judge, SAMPLE_POINTS};
pub use link::{Finding, Side, shown_place};
pub use oracle::{Ask, Oracle, Question, Reply};
