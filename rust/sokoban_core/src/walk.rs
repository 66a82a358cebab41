//! Turns a sequence of box positions into the player's steps.

use crate::bits::{Bits, Direction, Square};
use crate::level::Level;

/// LURD for `path`, with a shortest walk before each push. Capitals push.
pub fn moves<B: Bits>(level: &Level<B>, path: &[B]) -> String {
    let mut letters = String::with_capacity(path.len() * 6);
    let mut within = Vec::with_capacity(32);
    let mut player = level.player;
    for (&before, &after) in path.iter().zip(&path[1..]) {
        let [from, to] = [before & !after, after & !before]
            .map(|changed| changed.squares().next().expect("a push moves one box"));
        let push = direction::<B>(from, to);
        // `within[n]` holds the squares at most `n` steps from where the push begins.
        let mut near = B::only(B::step(from, push.opposite()));
        while !near.has(player) {
            within.push(near);
            near = near.grown() & level.floor & !before;
        }
        while let Some(nearer) = within.pop() {
            let next = (B::only(player).grown() & nearer).squares().next();
            let next = next.expect("a square is one step from a nearer one");
            letters.push(b"lurd"[direction::<B>(player, next) as usize].into());
            player = next;
        }
        letters.push(b"LURD"[push as usize].into());
        player = from;
    }
    letters
}

fn direction<B: Bits>(from: Square, to: Square) -> Direction {
    Direction::ALL[usize::from(to > from) * 2 + usize::from(from.abs_diff(to) == B::SIDE)]
}
