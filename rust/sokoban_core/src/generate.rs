//! Solvable levels in the manner of Boxoban: a random walk carves a room, then the game is played
//! backwards from the goals.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::bits::{Bits, Direction, Square, union, with_bits};
use crate::board::Board;
use crate::grade::Format;
use crate::level::{End, Level};

/// The shapes that the walk carves around itself, as (down, right) offsets.
const BRUSHES: [&[(isize, isize)]; 5] = [
    &[(0, -1), (0, 0), (0, 1)],
    &[(-1, 0), (0, 0), (1, 0)],
    &[(0, -1), (0, 0), (1, 0)],
    &[(0, -1), (0, 0), (1, -1), (1, 0)],
    &[(0, 0), (0, 1), (1, 0)],
];

// Fitted so that 10x10 levels match Boxoban's in walls, pushes and variety.
const WALK_STEPS_PER_100_SQUARES: usize = 65;
const TURN_PERCENT: usize = 35;
const PLAYS_PER_ROOM: usize = 8;
const PULLS_PER_BOX: usize = 14;
const PULL_ON_PERCENT: usize = 85;

/// Endless tries at level `index` of `seed`; a try fails if its room is too cramped.
///
/// Every board is solvable, and has no box or player on a goal.
pub fn generate(format: Format, seed: u64, index: u64) -> impl Iterator<Item = Option<Board>> {
    let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
    dice.0.set_stream(index);
    let Format { height, width, .. } = format;
    std::iter::repeat_with(move || {
        with_bits!(height, width, B => {
            let floor = carve::<B>(format, &mut dice);
            Some(play_backwards(floor, format, &mut dice)?.to_board(height, width))
        })
    })
}

struct Dice(ChaCha8Rng);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }

    fn square<B: Bits>(&mut self, squares: B) -> Option<Square> {
        squares.squares().nth(self.below(squares.count()))
    }
}

fn carve<B: Bits>(format: Format, dice: &mut Dice) -> B {
    let (rows, columns) = (format.height - 2, format.width - 2);
    let (mut row, mut column) = (dice.below(rows), dice.below(columns));
    // The brushes lean down and left, so each room mirrors them at random.
    let [down, right] = [(); 2].map(|()| [1, -1][dice.below(2)]);
    let (mut floor, mut heading) = (B::empty(), dice.below(4));
    for _ in 0..rows * columns * WALK_STEPS_PER_100_SQUARES / 100 + 1 {
        if dice.below(100) < TURN_PERCENT {
            heading = dice.below(4);
        }
        row = row
            .saturating_add_signed([0, -1, 0, 1][heading])
            .min(rows - 1);
        column = column
            .saturating_add_signed([-1, 0, 1, 0][heading])
            .min(columns - 1);
        for &(dy, dx) in BRUSHES[dice.below(BRUSHES.len())] {
            let (y, x) = (
                row.wrapping_add_signed(dy * down),
                column.wrapping_add_signed(dx * right),
            );
            if y < rows && x < columns {
                floor = floor | B::only(y * B::SIDE + x);
            }
        }
    }
    floor
}

/// Pull boxes off random goals, and keep the position in which they have strayed furthest.
fn play_backwards<B: Bits>(floor: B, format: Format, dice: &mut Dice) -> Option<Level<B>> {
    let count = format.boxes;
    let pullable = union(End::Goal.movable(floor, floor));
    let mut goals = B::empty();
    for _ in 0..count {
        goals = goals.toggled(dice.square(pullable & floor & !goals)?);
    }
    let mut best = None;
    // A position must beat this, which keeps out trivial levels where there is room for better.
    let mut best_score = (count * 3 / 2).min((format.height - 2) * (format.width - 2) / 10);
    for _ in 0..PLAYS_PER_ROOM {
        let mut places: Vec<(Square, Square)> = goals.squares().map(|goal| (goal, goal)).collect();
        let mut boxes = goals;
        let mut region = B::only(dice.square(floor & !goals)?).flood(floor & !goals);
        for _ in 0..PULLS_PER_BOX * count {
            let movable = End::Goal.movable(region, region);
            let Some((mut at, way)) = choose_pull(movable, boxes, goals, dice) else {
                break;
            };
            let place = places.iter_mut().find(|place| place.1 == at)?;
            let runway = movable[way as usize];
            boxes = boxes.toggled(at);
            at = B::step(at, way);
            while runway.has(at) && dice.below(100) < PULL_ON_PERCENT {
                at = B::step(at, way);
            }
            (place.1, boxes) = (at, boxes.toggled(at));
            region = B::only(B::step(at, way)).flood(floor & !boxes);
            if (boxes & goals).is_empty() && !(region & !goals).is_empty() {
                let score = places
                    .iter()
                    .map(|&(goal, at)| steps_apart::<B>(goal, at))
                    .sum();
                if score > best_score {
                    (best_score, best) = (score, Some((boxes, region)));
                }
            }
        }
    }
    let (boxes, region) = best?;
    Some(Level {
        floor,
        boxes,
        goals,
        player: dice.square(region & !goals)?,
    })
}

/// A random pull, of a box that stands on a goal if one of those can move.
fn choose_pull<B: Bits>(
    movable: [B; 4],
    boxes: B,
    goals: B,
    dice: &mut Dice,
) -> Option<(Square, Direction)> {
    let any = union(movable) & boxes;
    let at = dice.square(if (any & goals).is_empty() {
        any
    } else {
        any & goals
    })?;
    let ways = (0..4).fold(0_u64, |ways, way| {
        ways | u64::from(movable[way].has(at)) << way
    });
    Some((at, Direction::ALL[dice.square(ways)?]))
}

fn steps_apart<B: Bits>(a: Square, b: Square) -> usize {
    (a / B::SIDE).abs_diff(b / B::SIDE) + (a % B::SIDE).abs_diff(b % B::SIDE)
}
