//! Any text is a board or an error, and the solver agrees with a plain search on every small board.
#![no_main]

use std::sync::atomic::AtomicBool;

use sokoban_core::{Board, Format, Limits, Outcome, Solver};

#[path = "../../sokoban_core/tests/plain/mod.rs"]
#[allow(dead_code)]
mod plain;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let format = Format {
        height: 5,
        width: 5,
        boxes: 1,
    };
    let boards = [format.read(text).ok(), Board::parse(text).ok()];
    for board in boards.into_iter().flatten() {
        let drawn = board.to_string();
        assert_eq!(Board::parse(&drawn).unwrap().to_string(), drawn);
        let limits = Limits {
            max_states: 2_000,
            stop: &AtomicBool::new(false),
        };
        let pushes = match Solver::default().solve(&board, limits) {
            Outcome::Solved((pushes, _)) => Some(pushes),
            Outcome::Unsolvable => None,
            Outcome::Undecided => continue,
        };
        if drawn.len() <= 56 {
            assert_eq!(pushes, plain::fewest_pushes(&walled(&drawn)));
        }
    }
});

/// Squares out of the player's reach may lie on the edge, where the plain search needs a wall.
fn walled(board: &str) -> String {
    let width = board.lines().map(str::len).max().unwrap_or(0);
    let rows = [""].into_iter().chain(board.lines()).chain([""]);
    rows.map(|row| format!("#{row:#<width$}#\n")).collect()
}
