//! Sokoban boards, push-optimal search, a grader for written boards and a level generator.

mod assignment;
mod bits;
mod board;
mod bound;
mod generate;
mod grade;
mod level;
mod pile;
mod queue;
mod search;
mod solver;
mod subsets;
mod tracks;
mod visited;
mod walk;
mod words;

pub use board::{Board, BoardError, MAX_SIDE};
pub use generate::generate;
pub use grade::{Format, FormatError, MAX_COMPLETION_BYTES};
pub use search::Limits;
pub use solver::{Outcome, Solver};
