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
    let steps = [-1, 1, -down, down];
    let is_floor = |at: usize| tiles[at] != b'#';
    let goals = find(b".*+");
    // The only pruning: squares from which a lone box can reach no goal.
    let live = spread(&goals, tiles.len(), steps, |to, step| {
        is_floor(to) && is_floor(to.wrapping_add_signed(step))
    });
    let mut seen = HashSet::new();
    let mut layer = HashSet::from([(find(b"$*"), find(b"@+")[0])]);
    let mut pushes = 0;
    while !layer.is_empty() {
        for (boxes, player) in std::mem::take(&mut layer) {
            if boxes == goals {
                return Some(pushes);
            }
            if seen.contains(&(boxes.clone(), player)) {
                continue;
            }
            let is_free = |at| is_floor(at) && !boxes.contains(&at);
            let walked = spread(&[player], tiles.len(), steps, |to, _| is_free(to));
            for (index, &at) in boxes.iter().enumerate() {
                for step in steps {
                    let (behind, to) =
                        (at.wrapping_add_signed(-step), at.wrapping_add_signed(step));
                    if !walked[behind] {
                        continue;
                    }
                    // A push leaves the player beside a box, so only such places can recur.
                    if live[behind] {
                        seen.insert((boxes.clone(), behind));
                    }
                    if live[to] && is_free(to) {
                        let mut moved = boxes.clone();
                        moved[index] = to;
                        moved.sort_unstable();
                        layer.insert((moved, at));
                    }
                }
            }
        }
        pushes += 1;
    }
    None
}

/// Marks all that steps from `sources` reach, where `allows(square entered, step)`.
fn spread(
    sources: &[usize],
    size: usize,
    steps: [isize; 4],
    allows: impl Fn(usize, isize) -> bool,
) -> Vec<bool> {
    let (mut reached, mut open) = (vec![false; size], sources.to_vec());
    sources.iter().for_each(|&at| reached[at] = true);
    while let Some(at) = open.pop() {
        for step in steps {
            let to = at.wrapping_add_signed(step);
            if !reached[to] && allows(to, step) {
                reached[to] = true;
                open.push(to);
            }
        }
    }
    reached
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
