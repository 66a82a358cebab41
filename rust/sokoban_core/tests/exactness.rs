//! Laws of the solver and the grader on seeded random boards.
//!
//! `SOKOBAN_ROUNDS=100` makes each law try a hundred times as many.

mod plain;

use std::sync::atomic::AtomicBool;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sokoban_core::{Board, Format, Limits, Outcome, Solver, generate};

static GO_ON: AtomicBool = AtomicBool::new(false);
const AMPLE: Limits<'_> = Limits {
    max_states: 5_000_000,
    stop: &GO_ON,
};

fn rounds(usual: usize) -> usize {
    usual * std::env::var("SOKOBAN_ROUNDS").map_or(1, |times| times.parse().unwrap())
}

fn below(rng: &mut ChaCha8Rng, count: usize) -> usize {
    rng.next_u32() as usize % count
}

/// A generated level with up to three pairs of inner tiles exchanged, so that many are unsolvable.
fn shaken(rng: &mut ChaCha8Rng, format: Format) -> String {
    let board = generate(format, rng.next_u64(), 0)
        .flatten()
        .next()
        .unwrap();
    let mut text = board.to_string().into_bytes();
    for _ in 0..below(rng, 4) {
        let [a, b] = [(); 2].map(|()| {
            (1 + below(rng, format.height - 2)) * (format.width + 1)
                + 1
                + below(rng, format.width - 2)
        });
        text.swap(a, b);
        (text[a], text[b]) = match (text[a], text[b]) {
            (b'$', b'.') => (b'*', b' '),
            (b'@', b'.') => (b'+', b' '),
            pair => pair,
        };
    }
    String::from_utf8(text).unwrap()
}

fn assert_exact(solver: &mut Solver, text: &str, expected: Option<usize>) {
    let found = solver.pushes(&Board::parse(text).unwrap(), AMPLE);
    assert_eq!(
        found,
        expected.map_or(Outcome::Unsolvable, Outcome::Solved),
        "\n{text}"
    );
}

#[test]
fn the_solver_agrees_with_a_plain_search() {
    let (mut rng, mut solver) = (ChaCha8Rng::seed_from_u64(1), Solver::default());
    let shapes = [
        (6, 6, 1, 300),
        (7, 8, 2, 600),
        (8, 8, 3, 400),
        (9, 9, 4, 100),
        (8, 9, 6, 40),
        (7, 13, 3, 60),
    ];
    for (height, width, boxes, count) in shapes {
        let mut solvable = 0;
        for _ in 0..rounds(count) {
            let text = shaken(
                &mut rng,
                Format {
                    height,
                    width,
                    boxes,
                },
            );
            let expected = plain::fewest_pushes(&text);
            assert_exact(&mut solver, &text, expected);
            solvable += usize::from(expected.is_some());
        }
        assert!(
            0 < solvable && solvable < rounds(count),
            "both outcomes must be tried"
        );
    }
}

#[test]
fn walls_around_a_board_change_nothing_in_any_bitboard() {
    let (mut rng, mut solver) = (ChaCha8Rng::seed_from_u64(2), Solver::default());
    for side in [12, 18, 34, 66, 70, 128] {
        for round in 0..rounds(15) {
            let text = shaken(
                &mut rng,
                Format {
                    height: 8,
                    width: 8,
                    boxes: 2 + round % 4,
                },
            );
            // The far corner, where a bitboard ends; at 70 a row spans two words.
            let wall = "#".repeat(side - 8);
            let above = format!("{wall}########\n").repeat(side - 8);
            let rows = text
                .lines()
                .fold(above, |rows, row| rows + &wall + row + "\n");
            assert_exact(&mut solver, &rows, plain::fewest_pushes(&text));
        }
    }
}

#[test]
fn boxes_at_rest_change_nothing_under_any_bound() {
    let (mut rng, mut solver) = (ChaCha8Rng::seed_from_u64(3), Solver::default());
    for resting in [3, 29, 33] {
        for _ in 0..rounds(20) {
            let text = shaken(
                &mut rng,
                Format {
                    height: 7,
                    width: 7,
                    boxes: 2,
                },
            );
            // A door to a corridor lined with boxes that stand on goals in niches.
            let (room, _) = text.rsplit_once('\n').unwrap();
            let wall = "#".repeat(2 * resting);
            let room = room
                .lines()
                .fold(String::new(), |rows, row| rows + row + &wall + "\n");
            let (corridor, niches) = (" ".repeat(2 * resting), "*#".repeat(resting));
            let level =
                format!("{room}### ###{wall}\n###   {corridor}#\n#######{niches}\n#######{wall}");
            assert_exact(&mut solver, &level, plain::fewest_pushes(&level));
        }
    }
}

#[test]
fn a_small_budget_is_undecided_or_right() {
    let (mut rng, mut solver) = (ChaCha8Rng::seed_from_u64(4), Solver::default());
    let mut undecided = 0;
    for _ in 0..rounds(500) {
        let board = Board::parse(&shaken(
            &mut rng,
            Format {
                height: 10,
                width: 10,
                boxes: 4,
            },
        ))
        .unwrap();
        let limits = Limits {
            max_states: 1 + below(&mut rng, 300) as u32,
            ..AMPLE
        };
        match solver.pushes(&board, limits) {
            Outcome::Undecided => undecided += 1,
            settled => assert_eq!(settled, solver.pushes(&board, AMPLE)),
        }
    }
    assert!(undecided > 0);
}

#[test]
fn mutated_text_is_refused_or_reads_back_the_same() {
    const SPLINTERS: [&str; 14] = [
        "",
        "#",
        " ",
        "$",
        ".",
        "*",
        "@",
        "+",
        "\n",
        "\r\n",
        "\0",
        "é",
        "```",
        "\n##########\n",
    ];
    let (mut rng, mut solver) = (ChaCha8Rng::seed_from_u64(5), Solver::default());
    let format = Format {
        height: 7,
        width: 10,
        boxes: 2,
    };
    for _ in 0..rounds(10_000) {
        let mut text = shaken(&mut rng, format);
        for _ in 0..=below(&mut rng, 3) {
            let from = text.floor_char_boundary(below(&mut rng, text.len() + 1));
            let to = text.floor_char_boundary(from + [0, 1, 1, 40][below(&mut rng, 4)]);
            text.replace_range(from..to, SPLINTERS[below(&mut rng, SPLINTERS.len())]);
        }
        if let Ok(board) = Board::parse(&text) {
            let again = Board::parse(&board.to_string()).unwrap();
            assert_eq!(
                solver.solve(&board, AMPLE),
                solver.solve(&again, AMPLE),
                "\n{text}"
            );
        }
        if let Ok(board) = format.read(&text) {
            assert!(
                board.to_string().lines().all(|row| text.contains(row)),
                "\n{text}"
            );
            assert_eq!(format.read(&board.to_string()), Ok(board));
        }
    }
}
