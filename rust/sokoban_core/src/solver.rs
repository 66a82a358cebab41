//! Picks the bitboard and the bound that suit a board, and runs the search.

use std::any::Any;

use crate::assignment::Assignment;
use crate::bits::{Bits, with_bits};
use crate::board::Board;
use crate::bound::{Bound, FewBoxes, Nearest};
use crate::level::Level;
use crate::search::{Limits, Memory, Search};
use crate::{subsets, walk};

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
    /// A budget that keeps a board of up to 10x10 under 64 MB, and is enough for larger levels of
    /// about six boxes.
    pub fn default_max_states(board: &Board) -> u32 {
        if board.height.max(board.width) <= 10 {
            1_000_000
        } else {
            2_000_000
        }
    }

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
        let outcome = solve(&level, &mut memory, limits);
        self.memory = Some(memory);
        outcome.map(|path| describe(&level, &path))
    }
}

fn solve<B: Bits>(level: &Level<B>, memory: &mut Memory<B>, limits: Limits<'_>) -> Outcome<Vec<B>> {
    match level.boxes.count() {
        _ if level.boxes == level.goals => Outcome::Solved(vec![level.boxes]),
        count if count <= FewBoxes::MOST => solve_with::<B, FewBoxes>(level, memory, limits),
        count if count <= Assignment::MOST => solve_with::<B, Assignment>(level, memory, limits),
        _ => solve_with::<B, Nearest>(level, memory, limits),
    }
}

fn solve_with<B: Bits, H: Bound>(
    level: &Level<B>,
    memory: &mut Memory<B>,
    limits: Limits<'_>,
) -> Outcome<Vec<B>> {
    let Some(mut search) = Search::<B, H>::new(level, memory) else {
        return Outcome::Unsolvable;
    };
    // The states after which a search is slow enough to try it with a box less.
    let patience = match level.boxes.count() {
        2 => 100,
        3 => 1000,
        4 => 15_000,
        _ => u32::MAX,
    };
    if patience < limits.max_states / 2 {
        match search.run(Limits {
            max_states: patience,
            ..limits
        }) {
            Outcome::Undecided => {}
            settled => return settled,
        }
        let mut memory = Memory::default();
        let limits = Limits {
            max_states: (4 * patience).min(limits.max_states / 2),
            ..limits
        };
        if subsets::refute(level, |smaller| {
            solve(smaller, &mut memory, limits) == Outcome::Unsolvable
        }) {
            return Outcome::Unsolvable;
        }
    }
    search.run(limits)
}
