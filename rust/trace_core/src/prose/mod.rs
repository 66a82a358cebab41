//! Finding and judging the calculations in ordinary reasoning.
//!
//! It is conservative: a link fails only if both its sides are plainly whole, constant
//! expressions and no everyday reading (rounding, units, percentages) makes it true.

mod excuses;
mod lint;
mod runs;
mod tokens;

pub use lint::lint;
