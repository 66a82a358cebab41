//! Lower bounds on the pushes between a position and each end of a solution.
//!
//! Every bound adds up lone-box distances, of which one push changes one by at most 1 in the
//! direction that counts. So the bounds are consistent, which the search relies on.

use std::array;

use crate::bits::{Bits, Square};
use crate::level::{End, Level};

/// The fewest pushes to each [`End`], by its index.
pub type Estimate = [u32; 2];

pub trait Bound {
    fn new<B: Bits>(level: &Level<B>) -> Self;
    /// Prepare for questions about moves from this position.
    fn focus<B: Bits>(&mut self, boxes: B);
    /// The bounds once a box of the focus has moved; `None` if no solution passes there.
    fn after(&mut self, from: Square, to: Square) -> Option<Estimate>;
}

/// Call `record(square, distance)` for all that a lone box reaches from `sources`.
pub fn for_distances<B: Bits>(
    level: &Level<B>,
    end: End,
    sources: B,
    mut record: impl FnMut(Square, usize),
) {
    for (distance, ring) in level.rings(end, sources).enumerate() {
        ring.squares().for_each(|square| record(square, distance));
    }
}

/// Costs for four starts, then four goals: one 128-bit vector.
type Lanes = [i16; 8];

/// The cheapest matching of up to four boxes, to both ends at once and without branches.
pub struct FewBoxes {
    distances: Vec<Lanes>,
    /// For a box of the focus, the cost of matching the other three if it takes each lane.
    others: Vec<Lanes>,
    /// Stand-ins for missing boxes, each of which fits only a lane of its own.
    absent: [Lanes; 4],
}

impl FewBoxes {
    pub const MOST: usize = 4;
    /// Four of these still fit a lane.
    const UNREACHABLE: i16 = i16::MAX / 4;
    /// Four real distances stay under `UNREACHABLE`. Capping a distance keeps it consistent.
    const LONGEST: usize = Self::UNREACHABLE as usize / 4;
}

impl Bound for FewBoxes {
    fn new<B: Bits>(level: &Level<B>) -> Self {
        let mut distances = vec![[Self::UNREACHABLE; 8]; B::SIDE * B::SIDE];
        for end in [End::Start, End::Goal] {
            for (lane, source) in (end as usize * 4..).zip(level.boxes_at(end).squares()) {
                for_distances(level, end, B::only(source), |square, distance| {
                    distances[square][lane] = distance.min(Self::LONGEST) as i16;
                });
            }
        }
        let absent = array::from_fn(|slot| {
            array::from_fn(|lane| {
                if lane % 4 == slot {
                    0
                } else {
                    Self::UNREACHABLE
                }
            })
        });
        Self {
            others: vec![[0; 8]; distances.len()],
            distances,
            absent,
        }
    }

    fn focus<B: Bits>(&mut self, boxes: B) {
        let mut costs = self.absent;
        for (cost, square) in costs.iter_mut().zip(boxes.squares()) {
            *cost = self.distances[square];
        }
        let [a, b, c, d] = costs;
        let (ab, cd) = (pairs(a, b), pairs(c, d));
        let others = [triple(b, cd), triple(a, cd), triple(d, ab), triple(c, ab)];
        for (cost, square) in others.into_iter().zip(boxes.squares()) {
            self.others[square] = cost;
        }
    }

    fn after(&mut self, from: Square, to: Square) -> Option<Estimate> {
        let totals = add(self.others[from], self.distances[to]);
        let halved = min(totals, swap::<1>(totals));
        let [start, _, _, _, goal, ..] = min(halved, swap::<2>(halved));
        (start.max(goal) < Self::UNREACHABLE).then_some([start as u32, goal as u32])
    }
}

/// Entry `x - 1`, lane `j`: the cheapest way to put two boxes on targets `j` and `j ^ x`.
fn pairs(a: Lanes, b: Lanes) -> [Lanes; 3] {
    let (one, two, three) = (
        add(a, swap::<1>(b)),
        add(a, swap::<2>(b)),
        add(a, swap::<3>(b)),
    );
    [
        min(one, swap::<1>(one)),
        min(two, swap::<2>(two)),
        min(three, swap::<3>(three)),
    ]
}

/// Lane `j`: the cheapest way to put a box and a pair on the three targets other than `j`.
fn triple(single: Lanes, [one, two, three]: [Lanes; 3]) -> Lanes {
    let first = add(swap::<1>(single), swap::<2>(one));
    let second = add(swap::<2>(single), swap::<1>(two));
    min(min(first, second), add(swap::<3>(single), swap::<1>(three)))
}

fn swap<const X: usize>(lanes: Lanes) -> Lanes {
    array::from_fn(|lane| lanes[lane ^ X])
}

fn add(a: Lanes, b: Lanes) -> Lanes {
    array::from_fn(|lane| a[lane] + b[lane])
}

fn min(a: Lanes, b: Lanes) -> Lanes {
    array::from_fn(|lane| a[lane].min(b[lane]))
}

/// Each box goes to its nearest target, taken or not. Weak, but cheap for any number of boxes.
pub struct Nearest {
    distances: Vec<Estimate>,
    total: Estimate,
}

impl Bound for Nearest {
    fn new<B: Bits>(level: &Level<B>) -> Self {
        // The search keeps boxes on live squares, and those all get a distance.
        let mut distances = vec![[0; 2]; B::SIDE * B::SIDE];
        for end in [End::Start, End::Goal] {
            for_distances(level, end, level.boxes_at(end), |square, distance| {
                distances[square][end as usize] = distance as u32;
            });
        }
        Self {
            distances,
            total: [0; 2],
        }
    }

    fn focus<B: Bits>(&mut self, boxes: B) {
        self.total = [0, 1].map(|end| boxes.squares().map(|at| self.distances[at][end]).sum());
    }

    fn after(&mut self, from: Square, to: Square) -> Option<Estimate> {
        let (from, to) = (self.distances[from], self.distances[to]);
        Some([0, 1].map(|end| self.total[end] - from[end] + to[end]))
    }
}
