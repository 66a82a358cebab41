//! A priority queue for small keys that never fall below the last one taken.

use crate::bits::Direction;

/// A move still to be made: 8 bytes, however large the board.
#[derive(Clone, Copy)]
pub struct Move {
    pub parent: u32,
    pub from: u16,
    pub direction: Direction,
}

/// Equal keys leave last in, first out, so the search dives through ties.
#[derive(Default)]
pub struct Queue {
    buckets: Vec<Vec<Move>>,
    lowest: usize,
    len: usize,
}

impl Queue {
    pub fn clear(&mut self) {
        self.buckets.iter_mut().for_each(Vec::clear);
        (self.lowest, self.len) = (0, 0);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, key: usize, item: Move) {
        debug_assert!(key >= self.lowest, "the bound is not consistent");
        if key >= self.buckets.len() {
            self.buckets.resize_with(key + 1, Vec::new);
        }
        self.buckets[key].push(item);
        self.len += 1;
    }

    pub fn lowest_key(&mut self) -> Option<usize> {
        if self.len == 0 {
            return None;
        }
        while self.buckets[self.lowest].is_empty() {
            // A passed bucket is never used again, so a large one gives its memory back.
            self.buckets[self.lowest].shrink_to(1024);
            self.lowest += 1;
        }
        Some(self.lowest)
    }

    pub fn pop(&mut self) -> Option<Move> {
        let key = self.lowest_key()?;
        self.len -= 1;
        self.buckets[key].pop()
    }
}
