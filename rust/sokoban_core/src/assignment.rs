//! The cheapest matching of boxes to targets, by the Hungarian method.
//!
//! Successive positions differ in few boxes, so only those are matched anew: O(n²) each, where a
//! library's solver would start over at O(n³).

use crate::bits::{Bits, Square};
use crate::bound::{Bound, Estimate, for_distances};
use crate::level::{End, Level};

const MOST: usize = 32;
/// More than any sum of real distances.
const UNREACHABLE: i64 = 1 << 24;

pub struct Assignment {
    boxes: usize,
    /// Per end: a row of distances to its targets for each square, and the focus's matching.
    ends: [(Vec<i32>, Matching); 2],
}

impl Assignment {
    pub const MOST: usize = MOST;
}

impl Bound for Assignment {
    fn new<B: Bits>(level: &Level<B>) -> Self {
        let boxes = level.boxes.count();
        let ends = [End::Start, End::Goal].map(|end| {
            let mut distances = vec![UNREACHABLE as i32; B::SIDE * B::SIDE * boxes];
            // Each box starts on a target of its own, which costs nothing and so is optimal.
            let mut matching = Matching {
                holders: [0; MOST],
                prices: [0; MOST],
            };
            for (target, source) in level.boxes_at(end).squares().enumerate() {
                matching.holders[target] = source as u16;
                for_distances(level, end, B::only(source), |square, distance| {
                    distances[square * boxes + target] = distance as i32;
                });
            }
            (distances, matching)
        });
        Self { boxes, ends }
    }

    fn focus<B: Bits>(&mut self, boxes: B) {
        for (distances, matching) in &mut self.ends {
            let holders = matching.holders[..self.boxes].iter();
            let old = holders.fold(B::empty(), |old, &square| old.toggled(square.into()));
            for (from, to) in (old & !boxes).squares().zip((boxes & !old).squares()) {
                matching.move_box(distances, self.boxes, from, to);
            }
        }
    }

    fn after(&mut self, from: Square, to: Square) -> Option<Estimate> {
        let cost = |(distances, matching): &(Vec<i32>, Matching)| {
            let cost = matching.clone().move_box(distances, self.boxes, from, to);
            (cost < UNREACHABLE).then_some(cost as u32)
        };
        Some([cost(&self.ends[0])?, cost(&self.ends[1])?])
    }
}

/// Every box holds a target for which its distance plus the price is least, which makes the
/// matching optimal.
#[derive(Clone)]
struct Matching {
    holders: [u16; MOST],
    prices: [i64; MOST],
}

impl Matching {
    /// Move one box, mend the matching along a shortest augmenting path, and give its cost.
    fn move_box(&mut self, distances: &[i32], count: usize, from: Square, to: Square) -> i64 {
        let row = |square: Square| &distances[square * count..][..count];
        let vacant = self.holders[..count]
            .iter()
            .position(|&holder| from == holder.into());
        let vacant = vacant.expect("the box that moves is in the matching");
        let (mut reach, mut came_from) = ([i64::MAX; MOST], [vacant as u8; MOST]);
        let mut unsettled = u32::MAX >> (MOST - count);
        let (mut square, mut last, mut offset) = (to, vacant, 0);
        self.holders[vacant] = to as u16;
        loop {
            let mut nearest = (i64::MAX, 0);
            for target in u64::from(unsettled).squares() {
                let through = offset + i64::from(row(square)[target]) + self.prices[target];
                if through < reach[target] {
                    (reach[target], came_from[target]) = (through, last as u8);
                }
                // The vacant target wins ties, since it ends the search.
                if reach[target] < nearest.0 || (reach[target] == nearest.0 && target == vacant) {
                    nearest = (reach[target], target);
                }
            }
            last = nearest.1;
            if last == vacant {
                break;
            }
            unsettled ^= 1 << last;
            square = self.holders[last].into();
            offset = reach[last] - i64::from(row(square)[last]) - self.prices[last];
        }
        for target in (0..count).filter(|target| unsettled >> target & 1 == 0) {
            self.prices[target] += reach[vacant] - reach[target];
        }
        while usize::from(came_from[last]) != vacant {
            self.holders.swap(last, came_from[last].into());
            last = came_from[last].into();
        }
        (0..count)
            .map(|target| i64::from(row(self.holders[target].into())[target]))
            .sum()
    }
}
