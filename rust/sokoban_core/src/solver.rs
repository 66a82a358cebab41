//! Picks the bitboard and the bound that suit a board, and runs the search.

use std::any::Any;

use crate::assignment::Assignment;
use crate::bits::{Bits, with_bits};
use crate::board::Board;
use crate::bound::{FewBoxes, Nearest};
use crate::level::Level;
use crate::search::{Limits, Memory, search};
use crate::walk;

/// What a search proved about a level.
///
/// A larger budget may resolve `Undecided`; it never changes the other two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<Solution> {
    /// No solution has fewer pushes than this one.
    Solved(Solution),
    Unsolvable,
    /// The search reached its [`Limits`].
    Undecided,
}

impl<Solution> Outcome<Solution> {
    pub fn map<Other>(self, convert: impl FnOnce(Solution) -> Other) -> Outcome<Other> {
        match self {
            Self::Solved(solution) => Outcome::Solved(convert(solution)),
            Self::Unsolvable => Outcome::Unsolvable,
            Self::Undecided => Outcome::Undecided,
        }
    }
}

/// Solves boards one after another. It keeps allocations between them, and no answers.
#[derive(Default)]
pub struct Solver {
    /// The `Memory<B>` of the bitboard that was used last.
    memory: Option<Box<dyn Any>>,
}

impl Solver {
    /// The fewest pushes, and a solution with that many in LURD, where capitals push.
    pub fn solve(&mut self, board: &Board, limits: Limits<'_>) -> Outcome<(usize, String)> {
        with_bits!(board.height, board.width, B => self.run::<B, _>(board, limits, |level, path| {
            (path.len() - 1, walk::moves(level, path))
        }))
    }

    /// The fewest pushes, without working out the walks between them.
    pub fn pushes(&mut self, board: &Board, limits: Limits<'_>) -> Outcome<usize> {
        with_bits!(board.height, board.width, B => {
            self.run::<B, _>(board, limits, |_, path| path.len() - 1)
        })
    }

    fn run<B: Bits + 'static, Solution>(
        &mut self,
        board: &Board,
        limits: Limits<'_>,
        describe: impl FnOnce(&Level<B>, &[B]) -> Solution,
    ) -> Outcome<Solution> {
        let Some(level) = Level::<B>::playable(board) else {
            return Outcome::Unsolvable;
        };
        let kept = self.memory.take().and_then(|memory| memory.downcast().ok());
        let mut memory: Box<Memory<B>> = kept.unwrap_or_default();
        let outcome = match level.boxes.count() {
            ..=FewBoxes::MOST => search::<B, FewBoxes>(&level, &mut memory, limits),
            ..=Assignment::MOST => search::<B, Assignment>(&level, &mut memory, limits),
            _ => search::<B, Nearest>(&level, &mut memory, limits),
        };
        self.memory = Some(memory);
        outcome.map(|path| describe(&level, &path))
    }
}
