//! Refutes a level by taking boxes away.
//!
//! Leave one box out of a solution, and the rest of its pushes still work. So each box has a goal
//! without which pair the level stays solvable, and each goal has such a box. The smaller levels
//! are many times cheaper, and settle the boards that stall both ends: those where a few boxes
//! fail somewhere in the middle while the others roam.

use crate::bits::Bits;
use crate::level::Level;

/// Whether some box or goal has no partner. `is_unsolvable` judges the smaller levels.
pub fn refute<B: Bits>(level: &Level<B>, mut is_unsolvable: impl FnMut(&Level<B>) -> bool) -> bool {
    let boxes: Vec<_> = level.boxes.squares().collect();
    let goals: Vec<_> = level.goals.squares().collect();
    let count = boxes.len();
    let mut judged: Vec<Option<bool>> = vec![None; count * count];
    let mut fails = |box_index: usize, goal_index: usize| {
        *judged[box_index * count + goal_index].get_or_insert_with(|| {
            let boxes = level.boxes.toggled(boxes[box_index]);
            is_unsolvable(&Level {
                boxes,
                goals: level.goals.toggled(goals[goal_index]),
                ..*level
            })
        })
    };
    // Starting on the diagonal lets one solvable level clear both a box and a goal.
    (0..count).any(|own| {
        let partners = (own..count).chain(0..own);
        partners.clone().all(|goal| fails(own, goal))
            || partners.into_iter().all(|box_index| fails(box_index, own))
    })
}
