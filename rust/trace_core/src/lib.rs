//! Verifiers for mathematical text: derivations, ordinary reasoning and final answers.
//!
//! Text goes through one lexer and parser ([`syntax`]), is folded to exact values ([`exact`]) and
//! is judged ([`logic`]). What takes algebra is put to an [`Oracle`], which never sees the text.

pub mod answers;
mod credit;
pub mod exact;
pub mod logic;
pub mod prose;
mod report;
pub mod syntax;
pub mod trace;
mod words;

pub use logic::Oracle;
pub use report::{Line, LineKind, Report, Verdict};
