//! A plain breadth-first search over pushes, which shares nothing with the solver.
//!
//! It is the tests' oracle, and `benches/` builds it as a library to time the solver against.

use std::collections::HashSet;
use std::ffi::{CStr, c_char};

/// The fewest pushes for a walled rectangular board, or `None` if it is unsolvable.
pub fn fewest_pushes(board: &str) -> Option<usize> {
    let tiles = board.as_bytes();
    let down = board.find('\n').unwrap() as isize + 1;
    let find = |symbols: &[u8]| -> Vec<usize> {
        (0..tiles.len())
            .filter(|&at| symbols.contains(&tiles[at]))
            .collect()
    };
    let is_wall = |at: usize, step: isize| tiles[at.wrapping_add_signed(step)] == b'#';
    let in_corner =
        |at| (is_wall(at, -1) || is_wall(at, 1)) && (is_wall(at, -down) || is_wall(at, down));
    let goals = find(b".*+");
    let mut seen = HashSet::new();
    let mut layer = vec![(find(b"$*"), find(b"@+")[0])];
    let mut pushes = 0;
    while !layer.is_empty() {
        for (boxes, player) in std::mem::take(&mut layer) {
            if boxes == goals {
                return Some(pushes);
            }
            if !seen.insert((boxes.clone(), player)) {
                continue;
            }
            let (mut walked, mut open) = (vec![false; tiles.len()], vec![player]);
            while let Some(at) = open.pop() {
                for step in [-1, 1, -down, down]
                    .into_iter()
                    .filter(|&step| !is_wall(at, step))
                {
                    let next = at.wrapping_add_signed(step);
                    let beyond = next.wrapping_add_signed(step);
                    let Ok(index) = boxes.binary_search(&next) else {
                        if !std::mem::replace(&mut walked[next], true) {
                            open.push(next);
                        }
                        continue;
                    };
                    let is_free = !is_wall(next, step) && !boxes.contains(&beyond);
                    if is_free && (goals.contains(&beyond) || !in_corner(beyond)) {
                        let mut moved = boxes.clone();
                        moved[index] = beyond;
                        moved.sort_unstable();
                        layer.push((moved, next));
                    }
                }
            }
        }
        pushes += 1;
    }
    None
}

/// The same for ctypes, with -1 for unsolvable.
///
/// # Safety
/// `board` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plain_pushes(board: *const c_char) -> i32 {
    let board = unsafe { CStr::from_ptr(board) }.to_string_lossy();
    fewest_pushes(&board).map_or(-1, |pushes| pushes as i32)
}
