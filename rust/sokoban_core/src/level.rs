//! A level as bitboards, and the rules of moving boxes in both directions of time.

use crate::bits::{Bits, Direction, Square};
use crate::board::{BOX, Board, GOAL, PLAYER, WALL};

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

    /// The squares from which a box can move in `direction`, given where the player can stand
    /// and where a box can land.
    pub fn movable<B: Bits>(self, direction: Direction, standing: B, landing: B) -> B {
        let back = direction.opposite();
        match self {
            Self::Start => standing.shift(direction) & landing.shift(back),
            Self::Goal => (landing & standing & standing.shift(back)).shift(back),
        }
    }

    /// Where the player stands after moving the box at `from`.
    pub fn player_after<B: Bits>(self, from: Square, direction: Direction) -> Square {
        match self {
            Self::Start => from,
            Self::Goal => B::step(B::step(from, direction), direction),
        }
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

    /// The squares that a lone box first reaches after 0, 1, 2... moves away from `sources`.
    ///
    /// The player may stand anywhere, so no real solution moves a box there in fewer.
    pub fn rings(&self, end: End, sources: B) -> impl Iterator<Item = B> {
        let movable = Direction::ALL.map(|way| end.movable(way, self.floor, self.floor));
        let mut seen = sources;
        std::iter::successors(Some(sources), move |&ring| {
            let moved = |way: Direction| (ring & movable[way as usize]).shift(way);
            let next = Direction::ALL
                .into_iter()
                .fold(B::empty(), |all, way| all | moved(way));
            let next = next & !seen;
            seen = seen | next;
            (!next.is_empty()).then_some(next)
        })
    }

    /// The squares that can lie on a box's way from a start to a goal.
    pub fn live(&self) -> B {
        let reached = |end| {
            self.rings(end, self.boxes_at(end))
                .fold(B::empty(), B::bitor)
        };
        reached(End::Start) & reached(End::Goal)
    }

    /// Whether some boxes block each other for good, away from where the other end needs them.
    ///
    /// It takes away every box that could move, until none can. None of those left can be the
    /// first of them to move, so none ever does.
    pub fn is_frozen(&self, end: End, live: B, mut boxes: B) -> bool {
        let misplaced = !self.boxes_at(end.other());
        loop {
            let free = self.floor & !boxes;
            let stuck = Direction::ALL.into_iter().fold(boxes, |stuck, way| {
                stuck & !end.movable(way, free, free & live)
            });
            if (stuck & misplaced).is_empty() {
                return false;
            }
            if stuck == boxes {
                return true;
            }
            boxes = stuck;
        }
    }
}
