//! From the text of an answer and of its gold to a status and a reason.

use super::compare::Status;
use super::model::{Answer, Form, Unread};
use super::read::Reader;
use super::wording;
use crate::logic::Judge;
use crate::report::MAX_LINE_LENGTH;
use crate::syntax::{Commas, Kind, Token};

/// Compare an answer, or the reason why there is none, with a gold answer.
pub fn grade<'a>(
    judge: &mut Judge<'a, '_>,
    answer: Result<&'a str, &'static str>,
    gold: &'a str,
) -> (Status, &'static str) {
    const UNREADABLE_GOLD: (Status, &str) = (Status::Undecided, "the gold answer cannot be read");
    const TOO_LARGE: (Status, &str) = (
        Status::Undecided,
        "it could not be decided within the budget",
    );
    const SAME: (Status, &str) = (Status::Right, "it equals the gold answer");
    if gold.len() > MAX_LINE_LENGTH || answer.is_ok_and(|answer| answer.len() > MAX_LINE_LENGTH) {
        return TOO_LARGE;
    }
    (judge.folder.scope.e_is_euler, judge.folder.scope.is_complex) = (true, true);
    judge.folder.arithmetic.start_line();
    let mut reader = Reader::new(judge);
    let gold_tokens = wording::tokens(gold, Commas::Group);
    let expected = reader.answer(&gold_tokens);
    let answer = match (answer, &expected) {
        (Ok(answer), _) => answer,
        (Err(reason), Ok(_)) => return (Status::Wrong, reason),
        (Err(_), Err(_)) => return UNREADABLE_GOLD,
    };
    let tokens = wording::tokens(answer, Commas::Group);
    let expected = match expected {
        Ok(expected) => expected,
        Err(Unread::Malformed | Unread::TooLarge) if is_copy(&tokens, &gold_tokens) => {
            return (Status::Right, "it is written just as the gold answer is");
        }
        Err(_) => return UNREADABLE_GOLD,
    };
    let given = reader.answer(&tokens);
    let status = given
        .as_ref()
        .map_or(Status::Wrong, |given| reader.same(given, &expected))
        .or(|| {
            // `30,150` is two answers if the other side lists several.
            let is_list = |answer: &Answer| matches!(answer.form, Form::List(_));
            if !(is_list(&expected) || given.as_ref().is_ok_and(is_list)) {
                return Status::Wrong;
            }
            let [given, expected] =
                [answer, gold].map(|text| reader.answer(&wording::tokens(text, Commas::Separate)));
            given
                .ok()
                .zip(expected.ok())
                .map_or(Status::Wrong, |(given, expected)| {
                    reader.same(&given, &expected)
                })
        });
    match (status, given) {
        (Status::Right, _) => SAME,
        (Status::Undecided, _) | (_, Err(Unread::TooLarge)) => TOO_LARGE,
        (_, Err(Unread::Undefined)) => (Status::Wrong, "the answer is undefined"),
        (_, Err(Unread::Malformed)) => (Status::Wrong, "the answer cannot be read in full"),
        (_, Ok(_)) => (Status::Wrong, "it differs from the gold answer"),
    }
}

fn is_copy(tokens: &[Token], gold: &[Token]) -> bool {
    let (tokens, gold) = (wording::trim(tokens), wording::trim(gold));
    gold.iter()
        .any(|token| matches!(token.kind, Kind::Number | Kind::Name | Kind::Word))
        && tokens
            .iter()
            .map(|token| token.text)
            .eq(gold.iter().map(|token| token.text))
}
