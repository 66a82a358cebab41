//! Sets of squares as bitboards, in several sizes behind one trait.

use std::array;
use std::ops::{BitAnd, BitOr, Not};

use num_traits::PrimInt;

/// A square inside the border: `row * SIDE + column`.
pub type Square = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Up,
    Right,
    Down,
}

use Direction::{Down, Left, Right, Up};

impl Direction {
    pub const ALL: [Self; 4] = [Left, Up, Right, Down];

    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 2]
    }
}

/// A set of squares of a `SIDE` x `SIDE` area. Everything outside the area is wall.
pub trait Bits:
    Copy + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    const SIDE: usize;

    fn empty() -> Self;
    fn has(&self, square: Square) -> bool;
    fn toggled(self, square: Square) -> Self;
    /// Every square moved one step; those that leave the area are lost.
    fn shift(self, direction: Direction) -> Self;
    /// The squares in reading order.
    fn squares(self) -> impl Iterator<Item = Square>;
    fn count(self) -> usize;
    fn hash(&self) -> u64;

    fn only(square: Square) -> Self {
        Self::empty().toggled(square)
    }

    fn is_empty(&self) -> bool {
        *self == Self::empty()
    }

    /// The next square, which must lie in the area.
    fn step(square: Square, direction: Direction) -> Square {
        let side = Self::SIDE as isize;
        square.wrapping_add_signed([-1, -side, 1, side][direction as usize])
    }

    /// These squares and their neighbours.
    fn grown(self) -> Self {
        self | self.shift(Left) | self.shift(Right) | self.shift(Up) | self.shift(Down)
    }

    /// All of `free` that can be walked to from these squares.
    fn flood(mut self, free: Self) -> Self {
        loop {
            let once = self.grown() & free;
            self = once.grown() & free;
            if self == once {
                return self;
            }
        }
    }
}

/// Evaluate `$body` with `$bits` as the smallest bitboard for a board this size, border included.
macro_rules! with_bits {
    ($height:expr, $width:expr, $bits:ident => $body:expr) => {
        match $height.max($width) - 2 {
            ..=8 => {
                type $bits = u64;
                $body
            }
            ..=16 => {
                type $bits = $crate::bits::Rows<u16, 16>;
                $body
            }
            ..=32 => {
                type $bits = $crate::bits::Rows<u32, 32>;
                $body
            }
            ..=64 => {
                type $bits = $crate::bits::Rows<u64, 64>;
                $body
            }
            _ => {
                type $bits = $crate::bits::Rows<u128, 128>;
                $body
            }
        }
    };
}
pub(crate) use with_bits;

/// The 8x8 interior of a 10x10 board, a byte per row.
impl Bits for u64 {
    const SIDE: usize = 8;

    fn empty() -> Self {
        0
    }

    fn has(&self, square: Square) -> bool {
        self >> square & 1 != 0
    }

    fn toggled(self, square: Square) -> Self {
        self ^ 1 << square
    }

    fn shift(self, direction: Direction) -> Self {
        match direction {
            Left => self >> 1 & 0x7f7f_7f7f_7f7f_7f7f,
            Right => self << 1 & 0xfefe_fefe_fefe_fefe,
            Up => self >> 8,
            Down => self << 8,
        }
    }

    fn squares(self) -> impl Iterator<Item = Square> {
        ones(self)
    }

    fn count(self) -> usize {
        self.count_ones() as usize
    }

    fn hash(&self) -> u64 {
        mix(*self)
    }
}

/// An `N` x `N` area, one `N`-bit word per row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rows<Word, const N: usize>([Word; N]);

impl<Word: PrimInt, const N: usize> Bits for Rows<Word, N> {
    const SIDE: usize = N;

    fn empty() -> Self {
        Self([Word::zero(); N])
    }

    fn has(&self, square: Square) -> bool {
        self.0[square / N] >> (square % N) & Word::one() != Word::zero()
    }

    fn toggled(mut self, square: Square) -> Self {
        self.0[square / N] = self.0[square / N] ^ Word::one() << (square % N);
        self
    }

    fn shift(self, direction: Direction) -> Self {
        let row = |index: usize| self.0.get(index).copied().unwrap_or(Word::zero());
        Self(match direction {
            Left => self.0.map(|word| word >> 1),
            Right => self.0.map(|word| word << 1),
            Up => array::from_fn(|index| row(index + 1)),
            Down => array::from_fn(|index| row(index.wrapping_sub(1))),
        })
    }

    fn squares(self) -> impl Iterator<Item = Square> {
        (0..N).flat_map(move |row| ones(self.0[row]).map(move |column| row * N + column))
    }

    fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn hash(&self) -> u64 {
        self.squares()
            .fold(0, |hash, square| mix(hash ^ (square as u64 + 1)))
    }
}

impl<Word: PrimInt, const N: usize> BitAnd for Rows<Word, N> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|row| self.0[row] & other.0[row]))
    }
}

impl<Word: PrimInt, const N: usize> BitOr for Rows<Word, N> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(array::from_fn(|row| self.0[row] | other.0[row]))
    }
}

impl<Word: PrimInt, const N: usize> Not for Rows<Word, N> {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

fn ones<Word: PrimInt>(mut word: Word) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (!word.is_zero()).then(|| {
            let lowest = word.trailing_zeros() as usize;
            word = word & (word - Word::one());
            lowest
        })
    })
}

/// A folded multiplication: every input bit reaches both ends of the hash.
fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
