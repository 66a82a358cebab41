//! Lower bounds on the pushes between a position and one end of a solution.
//!
//! Every bound adds up lone-box distances, and a move brings one box at most one step closer.
//! So the bounds are consistent, which the search relies on.

use wide::f32x4;

use crate::bits::Bits;
use crate::level::{End, Level};
use crate::tracks::Tracks;

/// The estimate for boxes that can never reach the end. Every real one is smaller.
pub const NEVER: u32 = 1 << 24;

pub trait Bound {
    fn new<B: Bits>(level: &Level<B>, tracks: &Tracks<B>, towards: End) -> Self;
    /// At least `NEVER` if these boxes cannot reach the end.
    fn estimate<B: Bits>(&mut self, boxes: B) -> u32;
}

/// The cheapest matching of up to four boxes to their targets, without branches.
pub struct FewBoxes {
    /// To each target, from every square and then from the square past the last, which stands in
    /// for a missing box. Floats are exact below `NEVER`, and have a minimum in SSE2.
    distances: Vec<f32x4>,
}

impl FewBoxes {
    pub const MOST: usize = 4;
}

impl Bound for FewBoxes {
    fn new<B: Bits>(level: &Level<B>, tracks: &Tracks<B>, towards: End) -> Self {
        let mut distances = vec![f32x4::splat(NEVER as f32); B::SIDE * B::SIDE + 1];
        let mut missing = [0.0; 4];
        for (target, source) in level.boxes_at(towards).squares().enumerate() {
            missing[target] = NEVER as f32;
            tracks.for_distances(towards, B::only(source), |square, distance| {
                distances[square].as_mut_array()[target] = f32::from(distance as u16);
            });
        }
        distances[B::SIDE * B::SIDE] = missing.into();
        Self { distances }
    }

    #[inline(always)]
    fn estimate<B: Bits>(&mut self, mut boxes: B) -> u32 {
        let distances = &self.distances[..=B::SIDE * B::SIDE];
        let mut next = || {
            let square;
            (square, boxes) = boxes.split_first();
            distances[square]
        };
        let costs = [next(), next(), next(), next()];
        let totals = split::<1, 2>(costs)
            .fast_min(split::<2, 1>(costs))
            .fast_min(split::<3, 1>(costs));
        let halved = totals.fast_min(swap::<1>(totals));
        halved
            .fast_min(swap::<2>(halved))
            .fast_trunc_int()
            .to_array()[0] as u32
    }
}

/// For target `t`: the cheapest matching with the first two boxes on `t` and `t ^ X`, and so the
/// other two on `t ^ Y` and `t ^ Y ^ X`.
fn split<const X: usize, const Y: usize>([a, b, c, d]: [f32x4; 4]) -> f32x4 {
    // The first two need only one order: target `t ^ X` has the other.
    let others = c + swap::<X>(d);
    a + swap::<X>(b) + swap::<Y>(others.fast_min(swap::<X>(others)))
}

/// Exchange each target `t` with `t ^ X`.
fn swap<const X: usize>(costs: f32x4) -> f32x4 {
    let costs = costs.to_array();
    f32x4::from_array([costs[X], costs[1 ^ X], costs[2 ^ X], costs[3 ^ X]])
}

/// Each box goes to its nearest target, taken or not. Weak, but cheap for any number of boxes.
pub struct Nearest {
    distances: Vec<u32>,
}

impl Bound for Nearest {
    fn new<B: Bits>(level: &Level<B>, tracks: &Tracks<B>, towards: End) -> Self {
        let mut distances = vec![NEVER; B::SIDE * B::SIDE];
        tracks.for_distances(towards, level.boxes_at(towards), |square, distance| {
            distances[square] = distance as u32;
        });
        Self { distances }
    }

    fn estimate<B: Bits>(&mut self, boxes: B) -> u32 {
        boxes.squares().fold(0, |total, square| {
            (total + self.distances[square]).min(NEVER)
        })
    }
}
