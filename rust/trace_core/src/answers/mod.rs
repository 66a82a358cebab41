//! Checking a completion's final answer against a gold answer.

mod compare;
mod extract;
mod grade;
mod hedge;
mod model;
mod read;
mod region;
mod relations;
mod units;
mod wording;

use crate::logic::{Judge, Oracle};

use grade::grade;

pub use compare::Status;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    pub reason: &'static str,
    /// The completion's final answer, as it is written.
    pub answer: Option<String>,
}

pub fn check(completion: &str, gold: &str, oracle: &mut dyn Oracle) -> Outcome {
    let gold = extract::gold(gold);
    let mut judge = Judge::new(oracle);
    let found = final_answer(completion, &mut judge);
    let (status, reason) = grade(&mut judge, found, gold);
    Outcome {
        status,
        reason,
        answer: found.ok().map(str::to_owned),
    }
}

/// As for `check`, and a last line `A: 18` counts too.
pub(crate) fn final_answer_of_prose<'a>(
    text: &'a str,
    judge: &mut Judge<'a, '_>,
) -> Option<&'a str> {
    let last_line = || {
        Some(
            text.trim_end()
                .rsplit('\n')
                .next()?
                .strip_prefix("A:")?
                .trim(),
        )
    };
    final_answer(text, judge).ok().or_else(last_line)
}

/// The final answer, or why there is none.
fn final_answer<'a>(
    completion: &'a str,
    judge: &mut Judge<'a, '_>,
) -> Result<&'a str, &'static str> {
    let text = extract::visible(completion).ok_or("the <think> block is never closed")?;
    let marks = extract::marks(text);
    let (last, earlier) = marks.split_last().ok_or("no final answer is marked")?;
    let answer = last.answer.ok_or("the final answer is cut off")?;
    let differs =
        |rival: &&'a str| *rival != answer && grade(judge, Ok(rival), answer).0 != Status::Right;
    if hedge::rivals(text, earlier, last).iter().any(differs) {
        return Err("it hedges between several answers");
    }
    Ok(answer)
}
