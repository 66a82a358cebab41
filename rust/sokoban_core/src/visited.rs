//! The positions that a search has been to, from either end.
//!
//! Positions with the same boxes share one slot, which leads to all the squares where the player
//! has stood with them. So a repeat is known without a flood fill, and without a branch on the
//! answer: with hashbrown, every lookup was a branch that could not be predicted.

use std::iter::successors;

use crate::bits::{Bits, Square};
use crate::level::End;

pub type NodeId = u32;

/// The node behind every empty slot, and the parent of a root. It has seen nothing.
pub const NO_NODE: NodeId = 0;

#[derive(Clone, Copy)]
pub struct Node<B> {
    pub boxes: B,
    /// Per end: where the player could walk, in this node and the earlier ones with its boxes.
    pub seen: [B; 2],
    pub parent: NodeId,
    /// Pushes from its end.
    pub depth: u32,
    /// The node before it with the same boxes.
    earlier: NodeId,
}

pub struct Visited<B> {
    nodes: Vec<Node<B>>,
    /// Open addressing: the latest node for each set of boxes. The length is a power of two.
    slots: Vec<NodeId>,
}

const FIRST_SLOTS: usize = 1 << 12;
/// A table stays an eighth full until it is this long, so that the first probe nearly always
/// decides. Then it fills to half, to save memory.
const SPARSE_SLOTS: usize = 1 << 18;

impl<B: Bits> Default for Visited<B> {
    fn default() -> Self {
        let (boxes, seen) = (B::empty(), [B::empty(); 2]);
        let mut nodes = Vec::with_capacity(64);
        nodes.push(Node {
            boxes,
            seen,
            parent: NO_NODE,
            depth: 0,
            earlier: NO_NODE,
        });
        Self {
            nodes,
            slots: vec![NO_NODE; FIRST_SLOTS],
        }
    }
}

impl<B: Bits> Visited<B> {
    pub fn clear(&mut self) {
        self.nodes.truncate(1);
        self.slots.truncate(FIRST_SLOTS);
        self.slots.fill(NO_NODE);
    }

    pub fn len(&self) -> usize {
        self.nodes.len() - 1
    }

    pub fn node(&self, id: NodeId) -> &Node<B> {
        &self.nodes[id as usize]
    }

    /// The latest node with these boxes.
    pub fn latest(&self, boxes: B) -> NodeId {
        self.slots[self.slot(boxes)]
    }

    /// Among `latest` and its earlier nodes, the one in which `end` could walk to `player`.
    pub fn first_to_see(&self, latest: NodeId, end: End, player: Square) -> NodeId {
        successors(Some(latest), |&id| Some(self.node(id).earlier))
            .take_while(|&id| self.node(id).seen[end as usize].has(player))
            .last()
            .unwrap_or(NO_NODE)
    }

    /// Add a position, unless either end has been there.
    #[inline(always)]
    pub fn insert(&mut self, end: End, parent: NodeId, boxes: B, region: B) -> Option<NodeId> {
        let slot = self.slot(boxes);
        let earlier = self.slots[slot];
        let mut seen = self.node(earlier).seen;
        if !((seen[0] | seen[1]) & region).is_empty() {
            return None;
        }
        seen[end as usize] = seen[end as usize] | region;
        let depth = self.node(parent).depth + u32::from(parent != NO_NODE);
        let id = self.nodes.len() as NodeId;
        self.nodes.push(Node {
            boxes,
            seen,
            parent,
            depth,
            earlier,
        });
        self.slots[slot] = id;
        Some(id)
    }

    /// Grow the table if it is getting full. Call it between small groups of insertions.
    pub fn make_room(&mut self) {
        let (most, growth) = match self.slots.len() {
            slots @ ..SPARSE_SLOTS => (slots / 8, 4),
            slots => (slots / 2, 2),
        };
        if self.len() > most {
            let slots = self.slots.len() * growth;
            self.slots.clear();
            self.slots.resize(slots, NO_NODE);
            for id in 1..self.nodes.len() {
                let slot = self.slot(self.nodes[id].boxes);
                self.slots[slot] = id as NodeId;
            }
        }
    }

    /// The boxes of a node and of its ancestors, back to its root.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = B> {
        successors(Some(id), |&id| Some(self.node(id).parent))
            .take_while(|&id| id != NO_NODE)
            .map(|id| self.node(id).boxes)
    }

    fn slot(&self, boxes: B) -> usize {
        let mut slot = boxes.hash() as usize;
        loop {
            slot &= self.slots.len() - 1;
            let id = self.slots[slot];
            // One test for "empty or equal", since which of the two it is cannot be predicted.
            let wanted = std::hint::select_unpredictable(id == NO_NODE, B::empty(), boxes);
            if self.node(id).boxes == wanted {
                return slot;
            }
            slot += 1;
        }
    }
}
