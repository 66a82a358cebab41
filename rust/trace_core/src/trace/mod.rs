//! The trace language: `GIVEN`, `GOAL`, `EQ`, `CHECK`, `NOTE` and `ANS` lines.

mod ledger;
mod lint;
mod statement;

pub use lint::lint;
pub use statement::is_trace;
