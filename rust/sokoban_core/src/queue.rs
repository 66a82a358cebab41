//! The moves that one end of a search has still to make.

use crate::bits::{Bits, Square};
use crate::level::End;
use crate::pile::Pile;
use crate::visited::NodeId;

/// A move still to be made: 8 bytes, however large the board.
#[derive(Clone, Copy, Default)]
pub struct Move {
    pub parent: NodeId,
    from: u16,
    to: u16,
}

impl Move {
    pub fn new(parent: NodeId, from: Square, to: Square) -> Self {
        Self {
            parent,
            from: from as u16,
            to: to as u16,
        }
    }

    pub fn applied_to<B: Bits>(self, boxes: B) -> B {
        boxes.toggled(self.from.into()).toggled(self.to.into())
    }

    /// Where the player stands afterwards: behind a pushed box, or ahead of a pulled one.
    pub fn player(self, end: End) -> Square {
        match end {
            End::Start => self.from.into(),
            End::Goal => (2 * self.to - self.from).into(),
        }
    }
}

/// Moves by their bound: the fewest pushes of a solution that makes them.
#[derive(Default)]
pub struct Queue {
    /// The lowest bound. It only rises.
    pub bound: u32,
    /// The moves with that bound. The newest leave first, so the search dives through ties.
    pub now: Pile<Move>,
    pub later: Pile<(Move, u32)>,
}

impl Queue {
    pub fn reset(&mut self, bound: u32) {
        self.bound = bound;
        self.now.truncate(0);
        self.later.truncate(0);
    }

    pub fn len(&self) -> usize {
        self.now.len() + self.later.len()
    }

    /// Raise the bound if no move is left at it. False if no move is left at all.
    pub fn refill(&mut self) -> bool {
        if self.now.len() > 0 {
            return true;
        }
        let later = self.later.items_mut();
        let Some(lowest) = later.iter().map(|&(_, bound)| bound).min() else {
            return false;
        };
        let (mut now, mut kept) = (self.now.writer(later.len()), 0);
        for index in 0..later.len() {
            let (next, bound) = later[index];
            now.push_if(bound == lowest, next);
            later[kept] = (next, bound);
            kept += usize::from(bound != lowest);
        }
        self.later.truncate(kept);
        self.bound = lowest;
        true
    }
}
