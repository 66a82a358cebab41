//! Bitboards of several words, for boards larger than 10x10.

use std::array;
use std::ops::{BitAnd, BitOr, Not};

use crate::bits::{Bits, Direction, Square};

/// A `SIDE` x `SIDE` area in reading order, in `N` words with no bit to spare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Words<const SIDE: usize, const N: usize>([u64; N]);

impl<const SIDE: usize, const N: usize> Words<SIDE, N> {
    const FIRST_COLUMN: Self = Self::column(0);
    const LAST_COLUMN: Self = Self::column(SIDE - 1);

    const fn column(mut square: Square) -> Self {
        assert!(SIDE * SIDE == 64 * N);
        let mut words = [0; N];
        while square < SIDE * SIDE {
            words[square / 64] |= 1 << (square % 64);
            square += SIDE;
        }
        Self(words)
    }

    /// Every square moved on by `STEP` in reading order, or back by it.
    fn moved<const STEP: usize>(self, onwards: bool) -> Self {
        let word = |index: usize| self.0.get(index).copied().unwrap_or(0);
        let (whole, part) = (STEP / 64, (STEP % 64) as u32);
        Self(array::from_fn(|index| {
            if onwards {
                let source = index.wrapping_sub(whole);
                word(source) << part | word(source.wrapping_sub(1)).unbounded_shr(64 - part)
            } else {
                word(index + whole) >> part | word(index + whole + 1).unbounded_shl(64 - part)
            }
        }))
    }
}

impl<const SIDE: usize, const N: usize> Bits for Words<SIDE, N> {
    const SIDE: usize = SIDE;

    fn has(&self, square: Square) -> bool {
        self.0[square / 64].has(square % 64)
    }

    fn toggled(mut self, square: Square) -> Self {
        self.0[square / 64] ^= 1 << (square % 64);
        self
    }

    fn shift(self, direction: Direction) -> Self {
        match direction {
            // Where no row spans two words, nothing carries over.
            Direction::Left if SIDE <= 64 => {
                Self(self.0.map(|word| word >> 1)) & !Self::LAST_COLUMN
            }
            Direction::Right if SIDE <= 64 => {
                Self(self.0.map(|word| word << 1)) & !Self::FIRST_COLUMN
            }
            Direction::Left => self.moved::<1>(false) & !Self::LAST_COLUMN,
            Direction::Right => self.moved::<1>(true) & !Self::FIRST_COLUMN,
            Direction::Up => self.moved::<SIDE>(false),
            Direction::Down => self.moved::<SIDE>(true),
        }
    }

    fn squares(self) -> impl Iterator<Item = Square> {
        (0..N).flat_map(move |index| self.0[index].squares().map(move |bit| index * 64 + bit))
    }

    fn split_first(self) -> (Square, Self) {
        match self.0.iter().position(|&word| word != 0) {
            Some(index) => {
                let first = index * 64 + self.0[index].split_first().0;
                (first, self.toggled(first))
            }
            None => (SIDE * SIDE, self),
        }
    }

    fn count(self) -> usize {
        self.0.iter().map(|word| word.count()).sum()
    }

    fn hash(&self) -> u64 {
        // Not from 0, which hashes to itself: leading empty words would then not count.
        self.0.iter().fold(1, |hash, word| (hash ^ word).hash())
    }
}

impl<const SIDE: usize, const N: usize> Default for Words<SIDE, N> {
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const SIDE: usize, const N: usize> BitAnd for Words<SIDE, N> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl<const SIDE: usize, const N: usize> BitOr for Words<SIDE, N> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl<const SIDE: usize, const N: usize> Not for Words<SIDE, N> {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
