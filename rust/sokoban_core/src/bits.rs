//! Sets of squares as bitboards, in several sizes behind one trait, and the smallest of them.

use std::ops::{BitAnd, BitOr, Not};

use multiversion::multiversion;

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

    #[inline(always)]
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 2]
    }
}

/// A set of squares of a `SIDE` x `SIDE` area. Everything outside the area is wall.
pub trait Bits:
    Copy + Default + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    const SIDE: usize;
    /// How many positions the search handles together.
    const GROUP: usize = 1;
    const STEPS: [isize; 4] = [-1, -(Self::SIDE as isize), 1, Self::SIDE as isize];

    fn has(&self, square: Square) -> bool;
    fn toggled(self, square: Square) -> Self;
    /// Every square moved one step; those that leave the area are lost.
    fn shift(self, direction: Direction) -> Self;
    /// The squares in reading order.
    fn squares(self) -> impl Iterator<Item = Square>;
    /// The first square and the others. An empty set gives a square past the last.
    fn split_first(self) -> (Square, Self);
    fn count(self) -> usize;
    fn hash(&self) -> u64;

    fn empty() -> Self {
        Self::default()
    }

    fn only(square: Square) -> Self {
        Self::empty().toggled(square)
    }

    fn is_empty(&self) -> bool {
        *self == Self::empty()
    }

    /// The next square, which must lie in the area.
    fn step(square: Square, direction: Direction) -> Square {
        square.wrapping_add_signed(Self::STEPS[direction as usize])
    }

    /// These squares and their neighbours.
    fn grown(self) -> Self {
        self | self.shift(Left) | self.shift(Right) | self.shift(Up) | self.shift(Down)
    }

    /// One step sideways within `free`, then one up or down.
    fn spread(self, free: Self) -> Self {
        let wide = (self | self.shift(Left) | self.shift(Right)) & free;
        (wide | wide.shift(Up) | wide.shift(Down)) & free
    }

    /// All of `free` that can be walked to from these squares.
    fn flood(mut self, free: Self) -> Self {
        loop {
            let once = self.spread(free);
            self = once.spread(free);
            if self == once {
                return self;
            }
        }
    }

    /// Flood the first `count` of `GROUP` regions, each around its own boxes.
    fn flood_group(regions: &mut [Self], boxes: &[Self], count: usize, floor: Self) {
        if const { Self::GROUP >= LANES } && count > 2 {
            return flood_in_lanes(regions, boxes, count, floor);
        }
        for (region, &boxes) in regions[..count].iter_mut().zip(boxes) {
            *region = region.flood(floor & !boxes);
        }
    }
}

pub fn union<B: Bits>([a, b, c, d]: [B; 4]) -> B {
    a | b | c | d
}

/// Evaluate `$body` with `$bits` as the smallest bitboard for a board this size, border included.
macro_rules! with_bits {
    ($height:expr, $width:expr, $bits:ident => $body:expr) => {
        match $height.max($width) - 2 {
            side if side <= 8 => {
                type $bits = u64;
                $body
            }
            side if side <= 16 => {
                type $bits = $crate::words::Words<16, 4>;
                $body
            }
            side if side <= 32 => {
                type $bits = $crate::words::Words<32, 16>;
                $body
            }
            side if side <= 64 => {
                type $bits = $crate::words::Words<64, 64>;
                $body
            }
            _ => {
                type $bits = $crate::words::Words<128, 256>;
                $body
            }
        }
    };
}
pub(crate) use with_bits;

const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

/// The 8x8 interior of a 10x10 board, a byte per row.
impl Bits for u64 {
    const SIDE: usize = 8;
    const GROUP: usize = 32;

    fn has(&self, square: Square) -> bool {
        self >> square & 1 != 0
    }

    fn toggled(self, square: Square) -> Self {
        self ^ 1 << square
    }

    fn shift(self, direction: Direction) -> Self {
        match direction {
            Left => self >> 1 & !LAST_COLUMN,
            Right => self << 1 & !FIRST_COLUMN,
            Up => self >> 8,
            Down => self << 8,
        }
    }

    fn squares(self) -> impl Iterator<Item = Square> {
        let mut rest = self;
        std::iter::from_fn(move || {
            (rest != 0).then(|| {
                let first;
                (first, rest) = rest.split_first();
                first
            })
        })
    }

    fn count(self) -> usize {
        self.count_ones() as usize
    }

    fn split_first(self) -> (Square, Self) {
        (self.trailing_zeros() as usize, self & self.wrapping_sub(1))
    }

    fn hash(&self) -> u64 {
        // A folded multiplication: every input bit reaches both ends of the hash.
        let product = u128::from(*self) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    }
}

const LANES: usize = 8;

/// Flood several regions at a time, in the widest vector registers that this processor has.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn flood_in_lanes<B: Bits>(regions: &mut [B], boxes: &[B], count: usize, floor: B) {
    let chunks = regions
        .as_chunks_mut::<LANES>()
        .0
        .iter_mut()
        .zip(boxes.as_chunks::<LANES>().0);
    for (regions, boxes) in chunks.take(count.div_ceil(LANES)) {
        // Most rooms take about this many rounds, so they go without a test.
        let mut rounds = 8;
        loop {
            let mut before = *regions;
            for _ in 0..rounds {
                before = *regions;
                for (region, &boxes) in regions.iter_mut().zip(boxes) {
                    *region = region.spread(floor & !boxes);
                }
            }
            let pairs = before.iter().zip(&*regions);
            if pairs
                .fold(B::empty(), |grown, (&old, &new)| grown | new & !old)
                .is_empty()
            {
                break;
            }
            rounds = 3;
        }
    }
}
