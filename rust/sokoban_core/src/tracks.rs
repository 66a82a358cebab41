//! The pushes that can be part of a solution, judged by one box alone on the floor.
//!
//! The other boxes only get in its way, so whatever a lone box cannot do, none does in a solution.

use std::array;

use crate::bits::{Bits, Direction, Square, union};
use crate::level::{End, Level};

/// Per direction, the squares from which a box may move on its way from a start to a goal.
pub struct Tracks<B> {
    /// Per end: pushes, and the same moves as pulls.
    movable: [[B; 4]; 2],
}

/// Per direction, the squares of a box on whose that side the player can stand.
type Sides<B> = [B; 4];

fn each<T>(mut value: impl FnMut(Direction) -> T) -> [T; 4] {
    let [a, b, c, d] = Direction::ALL;
    [value(a), value(b), value(c), value(d)]
}

impl<B: Bits> Tracks<B> {
    pub fn new(level: &Level<B>) -> Self {
        let floor = level.floor;
        let open = each(|side| floor & floor.shift(side.opposite()));
        let ways_round = ways_round(floor, open);
        let mut at_start = open.map(|open| open & level.boxes);
        for square in (level.boxes & ways_round.cuts).squares() {
            let region = B::only(level.player).flood(floor.toggled(square));
            at_start = each(|side| {
                at_start[side as usize] & (!B::only(square) | region.shift(side.opposite()))
            });
        }
        // A pushed box keeps the player behind it, and a pulled one ahead.
        let pushed =
            ways_round.closure(at_start, |side, boxes| boxes.shift(side.opposite()) & floor);
        let pulled = ways_round.closure(open.map(|open| open & level.goals), |side, boxes| {
            boxes.shift(side) & open[side as usize]
        });
        let pushes = each(|way| {
            let behind = way.opposite();
            pushed[behind as usize] & pulled[behind as usize].shift(behind)
        });
        let pulls = each(|way| pushes[way.opposite() as usize].shift(way.opposite()));
        Self {
            movable: [pushes, pulls],
        }
    }

    /// Per direction, the squares from which a box can move, given where the player can stand and
    /// which squares have no box.
    #[inline(always)]
    pub fn movable(&self, end: End, standing: B, landing: B) -> [B; 4] {
        let movable = end.movable(standing, landing);
        each(|way| movable[way as usize] & self.movable[end as usize][way as usize])
    }

    /// The squares that a lone box first reaches after 0, 1, 2... moves away from `sources`.
    ///
    /// The player may stand anywhere, so no real solution moves a box there in fewer.
    pub fn rings(&self, end: End, sources: B) -> impl Iterator<Item = B> {
        let movable = self.movable[end as usize];
        let mut seen = sources;
        std::iter::successors(Some(sources), move |&ring| {
            let next = union(each(|way| (ring & movable[way as usize]).shift(way))) & !seen;
            seen = seen | next;
            (!next.is_empty()).then_some(next)
        })
    }

    /// Call `record(square, distance)` for all that a lone box reaches from `sources`.
    pub fn for_distances(&self, end: End, sources: B, mut record: impl FnMut(Square, usize)) {
        for (distance, ring) in self.rings(end, sources).enumerate() {
            ring.squares().for_each(|square| record(square, distance));
        }
    }
}

struct WaysRound<B> {
    /// The squares on which a box may cut the floor in two.
    cuts: B,
    /// For two sides, the squares of a box round which the player can walk from one to the other.
    joined: [Sides<B>; 4],
}

/// A larger floor would need too many flood fills, and is taken to be joined everywhere.
const LARGEST_SIDE: usize = 32;

fn ways_round<B: Bits>(floor: B, open: Sides<B>) -> WaysRound<B> {
    // A side starts an arc of floor round the square unless a corner joins it to the side before.
    let [a, b, c, d] = each(|side| {
        let before = Direction::ALL[(side as usize + 3) % 4];
        let corner = open[before as usize] & open[side as usize].shift(before.opposite());
        open[side as usize] & !corner
    });
    let has_two_arcs = a & b | c & d | (a | b) & (c | d);
    let cuts = if B::SIDE <= LARGEST_SIDE {
        has_two_arcs
    } else {
        B::empty()
    };
    let mut joined = open.map(|from| open.map(|to| from & to & !cuts));
    for square in cuts.squares() {
        let (here, free) = (B::only(square), floor.toggled(square));
        let mut beside = here.grown() & free;
        while !beside.is_empty() {
            let region = B::only(beside.split_first().0).flood(free);
            beside = beside & !region;
            let sides = each(|side| here & region.shift(side.opposite()));
            joined = array::from_fn(|from| {
                array::from_fn(|to| joined[from][to] | sides[from] & sides[to])
            });
        }
    }
    WaysRound { cuts, joined }
}

impl<B: Bits> WaysRound<B> {
    /// All that a lone box reaches from `sides`, by walking round it and by `moved`.
    fn closure(&self, mut sides: Sides<B>, moved: impl Fn(Direction, B) -> B) -> Sides<B> {
        loop {
            let stepped = each(|side| sides[side as usize] | moved(side, sides[side as usize]));
            let walked = each(|to| {
                union(each(|from| {
                    stepped[from as usize] & self.joined[from as usize][to as usize]
                }))
            });
            if union(each(|side| walked[side as usize] & !sides[side as usize])).is_empty() {
                return sides;
            }
            sides = walked;
        }
    }
}
