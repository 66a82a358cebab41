//! A level as bitboards, and the rules of moving boxes in both directions of time.

use crate::bits::Direction::{self, Down, Left, Right, Up};
use crate::bits::{Bits, Square, union};
use crate::board::{BOX, Board, GOAL, PLAYER, WALL};
use crate::tracks::Tracks;

/// The end of a solution that a search starts from. It pushes from one and pulls from the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Start,
    Goal,
}

impl End {
    pub fn other(self) -> Self {
        match self {
            Self::Start => Self::Goal,
            Self::Goal => Self::Start,
        }
    }

    /// Per direction, the squares from which a box can move, given where the player can stand and
    /// where a box can land.
    pub fn movable<B: Bits>(self, standing: B, landing: B) -> [B; 4] {
        let towards = |direction: Direction| {
            let back = direction.opposite();
            match self {
                Self::Start => standing.shift(direction) & landing.shift(back),
                Self::Goal => (landing & standing & standing.shift(back)).shift(back),
            }
        };
        [towards(Left), towards(Up), towards(Right), towards(Down)]
    }
}

pub struct Level<B> {
    pub floor: B,
    pub boxes: B,
    pub goals: B,
    pub player: Square,
}

impl<B: Bits> Level<B> {
    /// The part of the board that the player can walk, or `None` if the rest is not yet solved.
    pub fn playable(board: &Board) -> Option<Self> {
        let (mut floor, mut boxes, mut goals, mut player) = (B::empty(), B::empty(), B::empty(), 0);
        for (row, tiles) in board.tiles.chunks(board.width).enumerate() {
            for (column, &tile) in tiles.iter().enumerate() {
                if tile == WALL {
                    continue;
                }
                if row == 0 || column == 0 || row == board.height - 1 || column == board.width - 1 {
                    if matches!(tile, BOX | GOAL) {
                        return None;
                    }
                    continue;
                }
                let square = (row - 1) * B::SIDE + column - 1;
                floor = floor.toggled(square);
                if tile & BOX != 0 {
                    boxes = boxes.toggled(square);
                }
                if tile & GOAL != 0 {
                    goals = goals.toggled(square);
                }
                if tile & PLAYER != 0 {
                    player = square;
                }
            }
        }
        let floor = B::only(player).flood(floor);
        (boxes & !floor == goals & !floor).then(|| Self {
            floor,
            boxes: boxes & floor,
            goals: goals & floor,
            player,
        })
    }

    pub fn to_board(&self, height: usize, width: usize) -> Board {
        let mut tiles = vec![WALL; height * width];
        let pieces = [
            (self.boxes, BOX),
            (self.goals, GOAL),
            (B::only(self.player), PLAYER),
        ];
        for (squares, piece) in [(self.floor, WALL)].into_iter().chain(pieces) {
            for square in squares.squares() {
                tiles[(square / B::SIDE + 1) * width + square % B::SIDE + 1] ^= piece;
            }
        }
        Board {
            height,
            width,
            tiles,
        }
    }

    pub fn boxes_at(&self, end: End) -> B {
        match end {
            End::Start => self.boxes,
            End::Goal => self.goals,
        }
    }

    /// Whether some boxes stay for good away from where the other end needs them.
    ///
    /// It takes away every box that can move and lets the player walk on, until none can. None of
    /// those left can be the first of them to move, so none ever does.
    pub fn is_deadlock(&self, end: End, tracks: &Tracks<B>, mut boxes: B, mut region: B) -> bool {
        let misplaced = !self.boxes_at(end.other());
        loop {
            let stuck = boxes & !union(tracks.movable(end, region, !boxes));
            if (stuck & misplaced).is_empty() {
                return false;
            }
            if stuck == boxes {
                return true;
            }
            boxes = stuck;
            region = region.flood(self.floor & !boxes);
        }
    }
}
