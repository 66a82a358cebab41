//! The cheapest matching of boxes to targets, by the Hungarian method.
//!
//! Successive positions differ in few boxes, so only those are matched anew: O(n²) each, where a
//! library's solver would start over at O(n³).

use crate::bits::{Bits, Square};
use crate::bound::{Bound, NEVER};
use crate::level::{End, Level};
use crate::tracks::Tracks;

const MOST: usize = 32;

/// The matching of the latest position. Every box holds a target for which its distance plus the
/// price is least, which makes the matching optimal.
pub struct Assignment {
    /// For each square, a row of distances to the targets.
    distances: Vec<u32>,
    /// For each target, the square of its box.
    holders: Vec<Square>,
    prices: [i64; MOST],
}

impl Bound for Assignment {
    fn new<B: Bits>(level: &Level<B>, tracks: &Tracks<B>, towards: End) -> Self {
        // Each box starts on a target of its own, which costs nothing and so is optimal.
        let holders: Vec<Square> = level.boxes_at(towards).squares().collect();
        let mut distances = vec![NEVER; B::SIDE * B::SIDE * holders.len()];
        for (target, &source) in holders.iter().enumerate() {
            tracks.for_distances(towards, B::only(source), |square, distance| {
                distances[square * holders.len() + target] = distance as u32;
            });
        }
        Self {
            distances,
            holders,
            prices: [0; MOST],
        }
    }

    fn estimate<B: Bits>(&mut self, boxes: B) -> u32 {
        let old = self
            .holders
            .iter()
            .fold(B::empty(), |old, &square| old.toggled(square));
        for (from, to) in (old & !boxes).squares().zip((boxes & !old).squares()) {
            self.move_box(from, to);
        }
        let held = self.holders.iter().enumerate();
        held.map(|(target, &square)| self.row(square)[target]).sum()
    }
}

impl Assignment {
    pub const MOST: usize = MOST;

    fn row(&self, square: Square) -> &[u32] {
        &self.distances[square * self.holders.len()..][..self.holders.len()]
    }

    /// Move one box, and mend the matching along a shortest augmenting path.
    fn move_box(&mut self, from: Square, to: Square) {
        let vacant = self.holders.iter().position(|&holder| holder == from);
        let vacant = vacant.expect("the box that moves is in the matching");
        self.holders[vacant] = to;
        let targets: u64 = (1 << self.holders.len()) - 1;
        let (mut reach, mut came_from) = ([i64::MAX; MOST], [0_u8; MOST]);
        let (mut unsettled, mut last, mut offset) = (targets, vacant, 0);
        loop {
            let row = self.row(self.holders[last]);
            let mut nearest = vacant; // It wins ties, since it ends the search.
            for target in unsettled.squares() {
                let through = offset + i64::from(row[target]) + self.prices[target];
                if through < reach[target] {
                    (reach[target], came_from[target]) = (through, last as u8);
                }
            }
            for target in unsettled.squares() {
                if reach[target] < reach[nearest] {
                    nearest = target;
                }
            }
            last = nearest;
            if last == vacant {
                break;
            }
            unsettled = unsettled.toggled(last);
            offset =
                reach[last] - i64::from(self.row(self.holders[last])[last]) - self.prices[last];
        }
        for target in (targets & !unsettled).squares() {
            self.prices[target] += reach[vacant] - reach[target];
        }
        while usize::from(came_from[last]) != vacant {
            self.holders.swap(last, came_from[last].into());
            last = came_from[last].into();
        }
    }
}
