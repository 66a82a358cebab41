//! The push-optimal search: A* by pushes from the start and by pulls from the goal, in turns.
//!
//! Either end alone would settle the level, but one is often far cheaper than the other. They
//! share one table, so a solution shows as soon as they touch. Each end takes moves in order of
//! `pushes so far + bound on the rest`, so no solution still unseen is shorter than the higher of
//! the two ends' lowest bounds.
//!
//! Moves with equal bounds go through each stage in groups, and the stages hardly branch on their
//! data, so that the work of a group overlaps in the processor. The stages are kept out of line:
//! fused into one loop they ran out of registers and were slower.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::bits::{Bits, Square};
use crate::bound::{Bound, NEVER};
use crate::level::{End, Level};
use crate::pile::Pile;
use crate::queue::{Move, Queue};
use crate::solver::Outcome;
use crate::tracks::Tracks;
use crate::visited::{NO_NODE, Node, NodeId, Visited};

/// About as many positions as one dive through an easy level visits.
const DIVE: usize = 24;
/// Looking for deadlocks pays only in a search that has passed this many positions.
const CAREFUL_AFTER: usize = 3000;

/// When a search gives up.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// The most positions held at once, visited or waiting. A visited position counts once for
    /// every 128 bytes, so that this bounds memory on boards of any size.
    pub max_states: u32,
    /// Raised from another thread to cancel.
    pub stop: &'a AtomicBool,
}

/// A move to a position that is new, with that position's boxes and depth.
#[derive(Clone, Copy, Default)]
struct Fresh<B> {
    next: Move,
    boxes: B,
    depth: u32,
}

/// Allocations that pass from one search to the next.
pub struct Memory<B> {
    visited: Visited<B>,
    queues: [Queue; 2],
    /// For each position of a group: its parent, its boxes and where the player can walk.
    parents: Vec<NodeId>,
    boxes: Vec<B>,
    regions: Vec<B>,
    /// The moves from a group's positions.
    moves: Pile<Move>,
    fresh: Pile<Fresh<B>>,
}

impl<B: Bits> Default for Memory<B> {
    fn default() -> Self {
        Self {
            visited: Visited::default(),
            queues: Default::default(),
            parents: vec![NO_NODE; B::GROUP],
            boxes: vec![B::empty(); B::GROUP],
            regions: vec![B::empty(); B::GROUP],
            moves: Pile::default(),
            fresh: Pile::default(),
        }
    }
}

/// The shortest solution seen: two nodes, one push apart, by the index of their end.
struct Meeting {
    pushes: u32,
    nodes: [NodeId; 2],
}

impl Meeting {
    /// Take in a move of `end` to a position that the other end has seen, in or before `latest`.
    #[cold]
    fn consider<B: Bits>(&mut self, visited: &Visited<B>, end: End, last: Move, latest: NodeId) {
        let met = visited.first_to_see(latest, end.other(), last.player(end));
        let pushes = visited.node(last.parent).depth + 1 + visited.node(met).depth;
        if pushes < self.pushes {
            *self = Self {
                pushes,
                nodes: [met; 2],
            };
            self.nodes[end as usize] = last.parent;
        }
    }
}

pub struct Search<'a, B, H> {
    level: &'a Level<B>,
    tracks: Tracks<B>,
    box_count: usize,
    /// Per end, the bound on what it has still to do.
    bounds: [H; 2],
    best: Meeting,
    memory: &'a mut Memory<B>,
}

impl<'a, B: Bits, H: Bound> Search<'a, B, H> {
    const NODE_WEIGHT: usize = size_of::<Node<B>>().div_ceil(128);

    /// Visit the start, and the goal with the player in each part of the floor that it leaves.
    ///
    /// The level must not start solved. `None` if the bound already refutes it.
    pub fn new(level: &'a Level<B>, memory: &'a mut Memory<B>) -> Option<Self> {
        let tracks = Tracks::new(level);
        let mut bounds = [
            H::new(level, &tracks, End::Goal),
            H::new(level, &tracks, End::Start),
        ];
        let fewest = [
            bounds[0].estimate(level.boxes),
            bounds[1].estimate(level.goals),
        ];
        if fewest[0].max(fewest[1]) >= NEVER {
            return None;
        }
        memory.visited.clear();
        memory
            .queues
            .iter_mut()
            .zip(fewest)
            .for_each(|(queue, bound)| queue.reset(bound));
        let best = Meeting {
            pushes: NEVER,
            nodes: [NO_NODE; 2],
        };
        let mut search = Self {
            level,
            tracks,
            box_count: level.boxes.count(),
            bounds,
            best,
            memory,
        };
        search.plant::<true>(level.boxes, level.player);
        let mut unvisited = level.floor & !level.goals;
        while let Some(player) = unvisited.squares().next() {
            unvisited = unvisited & !search.plant::<false>(level.goals, player);
        }
        Some(search)
    }

    /// The boxes at every step of a shortest solution, the start and the goal included.
    ///
    /// After `Undecided` it can be called again with wider limits, and goes on where it was.
    pub fn run(&mut self, limits: Limits<'_>) -> Outcome<Vec<B>> {
        loop {
            let Memory {
                visited,
                queues: [pushes, pulls],
                ..
            } = &mut *self.memory;
            // A push changes one box's colour on a checkerboard, so all solutions have the same
            // parity, and a better one would be at least 2 shorter.
            if !pushes.refill()
                || !pulls.refill()
                || pushes.bound.max(pulls.bound) + 2 > self.best.pushes
            {
                break;
            }
            let held = visited.len() * Self::NODE_WEIGHT + pushes.len() + pulls.len();
            if held > limits.max_states as usize || limits.stop.load(Relaxed) {
                return Outcome::Undecided;
            }
            // The end with fewer waiting moves goes on, and a lead in the bound counts for much.
            let effort = |own: &Queue, other: &Queue| {
                own.len() << other.bound.saturating_sub(own.bound).min(4)
            };
            let dives = visited.len() < DIVE && pushes.bound <= pulls.bound;
            if dives || effort(pushes, pulls) <= effort(pulls, pushes) {
                self.advance::<true>();
            } else {
                self.advance::<false>();
            }
        }
        if self.best.pushes == NEVER {
            return Outcome::Unsolvable;
        }
        let mut path = Vec::with_capacity(self.best.pushes as usize + 1);
        path.extend(self.memory.visited.lineage(self.best.nodes[0]));
        path.reverse();
        path.extend(self.memory.visited.lineage(self.best.nodes[1]));
        Outcome::Solved(path)
    }

    /// Visit a root, and give the squares that its player can walk to.
    fn plant<const PUSH: bool>(&mut self, boxes: B, player: Square) -> B {
        let region = B::only(player).flood(self.level.floor & !boxes);
        let memory = &mut *self.memory;
        (memory.parents[0], memory.boxes[0], memory.regions[0]) = (NO_NODE, boxes, region);
        self.visit::<PUSH>(1);
        self.enqueue::<PUSH>();
        region
    }

    /// Make a group of one end's best waiting moves.
    fn advance<const PUSH: bool>(&mut self) {
        let end = end::<PUSH>();
        let Memory {
            visited,
            queues,
            parents,
            boxes,
            regions,
            ..
        } = &mut *self.memory;
        // Groups start small: an easy level is solved by one dive, which a wide group multiplies.
        let most = (1 + visited.len() / DIVE).min(B::GROUP);
        let group = queues[end as usize].now.take(most);
        for (index, waiting) in group.iter().enumerate() {
            parents[index] = waiting.parent;
            boxes[index] = waiting.applied_to(visited.node(waiting.parent).boxes);
            regions[index] = B::only(waiting.player(end));
        }
        let count = group.len();
        B::flood_group(regions, boxes, count, self.level.floor);
        self.visit::<PUSH>(count);
        self.enqueue::<PUSH>();
    }

    /// Store the new ones of the group's first `count` positions, and list their moves.
    #[inline(never)]
    fn visit<const PUSH: bool>(&mut self, count: usize) {
        let end = end::<PUSH>();
        let Memory {
            visited,
            parents,
            boxes,
            regions,
            moves,
            ..
        } = &mut *self.memory;
        visited.make_room();
        let seeks_deadlocks = visited.len() > CAREFUL_AFTER;
        let mut moves = moves.writer(4 * self.box_count * count);
        for ((&parent, &boxes), &region) in parents[..count].iter().zip(&*boxes).zip(&*regions) {
            // If the other end has been here since the move was queued, it met `parent` then.
            let Some(id) = visited.insert(end, parent, boxes, region) else {
                continue;
            };
            if seeks_deadlocks && self.level.is_deadlock(end, &self.tracks, boxes, region) {
                continue;
            }
            let mut list = |mut movers: B, step: isize| {
                // Two are written whether they exist or not; a third is rare.
                loop {
                    for _ in 0..2 {
                        let (from, rest) = movers.split_first();
                        moves.push_if(
                            !movers.is_empty(),
                            Move::new(id, from, from.wrapping_add_signed(step)),
                        );
                        movers = rest;
                    }
                    if movers.is_empty() {
                        break;
                    }
                }
            };
            let movable = self.tracks.movable(end, region, !boxes);
            list(movable[0] & boxes, B::STEPS[0]);
            list(movable[1] & boxes, B::STEPS[1]);
            list(movable[2] & boxes, B::STEPS[2]);
            list(movable[3] & boxes, B::STEPS[3]);
        }
    }

    /// Queue those of the listed moves that are worth making.
    fn enqueue<const PUSH: bool>(&mut self) {
        let end = end::<PUSH>() as usize;
        let Memory {
            visited,
            queues,
            moves,
            fresh,
            ..
        } = &mut *self.memory;
        sift::<B, PUSH>(visited, moves.take(usize::MAX), fresh, &mut self.best);
        rate(
            fresh.take(usize::MAX),
            &mut self.bounds[end],
            self.best.pushes,
            &mut queues[end],
        );
    }
}

/// Keep in `fresh` the moves that lead somewhere new. Note in `best` those that meet the other end.
#[inline(never)]
fn sift<B: Bits, const PUSH: bool>(
    visited: &Visited<B>,
    moves: &[Move],
    fresh: &mut Pile<Fresh<B>>,
    best: &mut Meeting,
) {
    let end = end::<PUSH>();
    let mut fresh = fresh.writer(moves.len());
    for &next in moves {
        let (parent, player) = (visited.node(next.parent), next.player(end));
        let boxes = next.applied_to(parent.boxes);
        let latest = visited.latest(boxes);
        let seen = &visited.node(latest).seen;
        if seen[end.other() as usize].has(player) {
            best.consider(visited, end, next, latest);
        } else {
            fresh.push_if(
                !seen[end as usize].has(player),
                Fresh {
                    next,
                    boxes,
                    depth: parent.depth + 1,
                },
            );
        }
    }
}

/// Queue the moves that could lead to a solution with fewer pushes than `best`.
#[inline(never)]
fn rate<B: Bits>(moves: &[Fresh<B>], bound: &mut impl Bound, best: u32, queue: &mut Queue) {
    let (mut now, mut later) = (
        queue.now.writer(moves.len()),
        queue.later.writer(moves.len()),
    );
    for &Fresh { next, boxes, depth } in moves {
        let total = depth + bound.estimate(boxes);
        now.push_if(total == queue.bound, next);
        later.push_if((total != queue.bound) & (total < best), (next, total));
    }
}

/// The end is a constant parameter so that each gets its own code.
const fn end<const PUSH: bool>() -> End {
    if PUSH { End::Start } else { End::Goal }
}
