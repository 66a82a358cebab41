//! The push-optimal search: pushes from the start and pulls from the goal, until they meet.
//!
//! This is BAE* (Sadhukhan 2013). An end takes positions in order of
//! `2 * pushes so far + bound ahead - bound behind`. The bounds are consistent, so this key never
//! falls along a path, and at any position of a solution the two ends' keys add up to twice its
//! length. Hence no solution still unseen is shorter than half the sum of the two lowest keys.
//! An end that runs out of positions settles the level, and the smaller end is given the turns.

use std::iter::successors;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hashbrown::HashTable;

use crate::bits::{Bits, Direction, Square};
use crate::bound::{Bound, Estimate};
use crate::level::{End, Level};
use crate::queue::{Move, Queue};
use crate::solver::Outcome;

/// When a search gives up.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// The most positions held at once, visited or waiting. A visited position counts once for
    /// every 256 squares of its bitboard, so that this bounds memory on boards of any size.
    pub max_states: u32,
    /// Raised from another thread to cancel.
    pub stop: &'a AtomicBool,
}

/// A visited position. It keeps all that the player can walk to, so a repeat is known by its
/// boxes and one bit, without a flood fill.
struct Node<B> {
    boxes: B,
    region: B,
    /// A root is its own parent.
    parent: u32,
    /// Twice the pushes from its end, plus the end's index. Packed to keep 10x10 nodes at 24 bytes.
    depth_and_end: u32,
}

impl<B> Node<B> {
    fn depth(&self) -> u32 {
        self.depth_and_end >> 1
    }

    fn is_from(&self, end: End) -> bool {
        self.depth_and_end & 1 == end as u32
    }
}

/// Allocations that pass from one search to the next.
pub struct Memory<B> {
    nodes: Vec<Node<B>>,
    /// Indices into `nodes`, hashed by their boxes alone.
    visited: HashTable<u32>,
    queues: [Queue; 2],
}

impl<B> Default for Memory<B> {
    fn default() -> Self {
        Self {
            nodes: Vec::with_capacity(64),
            visited: HashTable::with_capacity(800),
            queues: Default::default(),
        }
    }
}

impl<B> Memory<B> {
    /// Beyond this, wiping the table for each small search would cost more than growing it again.
    const MOST_KEPT: usize = 1 << 13;

    fn clear(&mut self) {
        if self.nodes.len() > Self::MOST_KEPT {
            *self = Self::default();
        }
        self.nodes.clear();
        self.visited.clear();
        self.queues.iter_mut().for_each(Queue::clear);
    }
}

/// The shortest solution seen: two nodes, one push apart, by the index of their end.
struct Meeting {
    pushes: u32,
    nodes: [u32; 2],
}

struct Search<'a, B, H> {
    level: &'a Level<B>,
    live: B,
    bound: H,
    /// Each end's first key. The queues count from it.
    root_keys: [u32; 2],
    best: Meeting,
    memory: &'a mut Memory<B>,
}

/// The boxes at every step of a shortest solution, the start and the goal included.
pub fn search<B: Bits, H: Bound>(
    level: &Level<B>,
    memory: &mut Memory<B>,
    limits: Limits<'_>,
) -> Outcome<Vec<B>> {
    if level.boxes == level.goals {
        return Outcome::Solved(vec![level.boxes]);
    }
    let live = level.live();
    if !((level.boxes | level.goals) & !live).is_empty() {
        return Outcome::Unsolvable;
    }
    memory.clear();
    let best = Meeting {
        pushes: u32::MAX,
        nodes: [0; 2],
    };
    Search {
        level,
        live,
        bound: H::new(level),
        root_keys: [0; 2],
        best,
        memory,
    }
    .run(limits)
}

impl<B: Bits, H: Bound> Search<'_, B, H> {
    const NODE_WEIGHT: usize = (B::SIDE * B::SIDE).div_ceil(256);

    fn run(&mut self, limits: Limits<'_>) -> Outcome<Vec<B>> {
        if self.plant_roots().is_none() {
            return Outcome::Unsolvable;
        }
        let root_keys = (self.root_keys[0] + self.root_keys[1]) as usize;
        loop {
            let [pushes, pulls] = &mut self.memory.queues;
            let (Some(push_key), Some(pull_key)) = (pushes.lowest_key(), pulls.lowest_key()) else {
                break;
            };
            // A push changes one box's colour on a checkerboard, so all solutions have the same
            // parity, and a better one would be at least 2 shorter.
            if (root_keys + push_key + pull_key).div_ceil(2) + 2 > self.best.pushes as usize {
                break;
            }
            let held = self.memory.nodes.len() * Self::NODE_WEIGHT + pushes.len() + pulls.len();
            if held > limits.max_states as usize || limits.stop.load(Relaxed) {
                return Outcome::Undecided;
            }
            if pushes.len() <= pulls.len() {
                self.advance::<true>();
            } else {
                self.advance::<false>();
            }
        }
        match self.best.pushes {
            u32::MAX => Outcome::Unsolvable,
            _ => Outcome::Solved(self.path()),
        }
    }

    /// Visit the start, and the goal with the player in each part of the floor that it leaves.
    /// `None` if the bound already refutes the level.
    fn plant_roots(&mut self) -> Option<()> {
        let Level {
            floor,
            boxes,
            goals,
            player,
        } = *self.level;
        for end in [End::Start, End::Goal] {
            let boxes = self.level.boxes_at(end);
            let any = boxes.squares().next()?;
            self.bound.focus(boxes);
            self.root_keys[end as usize] = key(end, 0, self.bound.after(any, any)?);
        }
        let start = self.visit(End::Start, None, boxes, player);
        self.expand::<true>(start);
        let mut unvisited = floor & !goals;
        while let Some(player) = unvisited.squares().next() {
            let goal = self.visit(End::Goal, None, goals, player);
            unvisited = unvisited & !self.node(goal).region;
            self.expand::<false>(goal);
        }
        Some(())
    }

    /// Make the best waiting move of one end.
    fn advance<const PUSH: bool>(&mut self) {
        let end = if PUSH { End::Start } else { End::Goal };
        let Some(Move {
            parent,
            from,
            direction,
        }) = self.memory.queues[end as usize].pop()
        else {
            return;
        };
        let from = Square::from(from);
        let boxes = self
            .node(parent)
            .boxes
            .toggled(from)
            .toggled(B::step(from, direction));
        let player = end.player_after::<B>(from, direction);
        // If the other end has been here since, it met `parent` then.
        if self.find(boxes, player).is_none() && !self.level.is_frozen(end, self.live, boxes) {
            let index = self.visit(end, Some(parent), boxes, player);
            self.expand::<PUSH>(index);
        }
    }

    /// Queue the moves from a node that lead somewhere new, and note those that meet the other end.
    fn expand<const PUSH: bool>(&mut self, parent: u32) {
        let end = if PUSH { End::Start } else { End::Goal };
        let node = self.node(parent);
        let (boxes, region, depth) = (node.boxes, node.region, node.depth() + 1);
        self.bound.focus(boxes);
        for direction in Direction::ALL {
            for from in (boxes & end.movable(direction, region, self.live & !boxes)).squares() {
                let to = B::step(from, direction);
                let moved = boxes.toggled(from).toggled(to);
                if let Some(index) = self.find(moved, end.player_after::<B>(from, direction)) {
                    let met = self.node(index);
                    if !met.is_from(end) && depth + met.depth() < self.best.pushes {
                        let nodes = if PUSH {
                            [parent, index]
                        } else {
                            [index, parent]
                        };
                        self.best = Meeting {
                            pushes: depth + met.depth(),
                            nodes,
                        };
                    }
                } else if let Some(estimate) = self.bound.after(from, to)
                    && depth + estimate[end.other() as usize] < self.best.pushes
                {
                    let key = key(end, depth, estimate) - self.root_keys[end as usize];
                    let waiting = Move {
                        parent,
                        from: from as u16,
                        direction,
                    };
                    self.memory.queues[end as usize].push(key as usize, waiting);
                }
            }
        }
    }

    fn node(&self, index: u32) -> &Node<B> {
        &self.memory.nodes[index as usize]
    }

    fn find(&self, boxes: B, player: Square) -> Option<u32> {
        let is_same = |&index: &u32| {
            let node = self.node(index);
            node.boxes == boxes && node.region.has(player)
        };
        self.memory.visited.find(boxes.hash(), is_same).copied()
    }

    fn visit(&mut self, end: End, parent: Option<u32>, boxes: B, player: Square) -> u32 {
        let depth = parent.map_or(0, |parent| self.node(parent).depth() + 1);
        let Memory { nodes, visited, .. } = self.memory;
        let index = nodes.len() as u32;
        nodes.push(Node {
            boxes,
            region: B::only(player).flood(self.level.floor & !boxes),
            parent: parent.unwrap_or(index),
            depth_and_end: depth << 1 | end as u32,
        });
        visited.insert_unique(boxes.hash(), index, |&other| {
            nodes[other as usize].boxes.hash()
        });
        index
    }

    fn path(&self) -> Vec<B> {
        let to_root = |index| {
            let parent = |node: &&Node<B>| (node.depth() > 0).then(|| self.node(node.parent));
            successors(Some(self.node(index)), parent).map(|node| node.boxes)
        };
        let mut path = Vec::with_capacity(self.best.pushes as usize + 1);
        path.extend(to_root(self.best.nodes[0]));
        path.reverse();
        path.extend(to_root(self.best.nodes[1]));
        path
    }
}

fn key(end: End, depth: u32, estimate: Estimate) -> u32 {
    2 * depth + estimate[end.other() as usize] - estimate[end as usize]
}
