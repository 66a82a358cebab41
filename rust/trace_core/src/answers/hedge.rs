//! Telling a hedge between answers from a correction of one.

use super::extract::{Mark, Marker};
use crate::syntax::{Commas, Dialect, Kind, Span, Token, lex, span_of};
use crate::words;

/// How many bytes next to an answer are read for cues.
const REACH: usize = 400;
/// A hedging word further than this many words from an answer is about something else.
const HEDGE_REACH: usize = 12;
/// Two answers with no more words than this between them stand side by side.
const ADJACENT: usize = 4;

/// Words that say that what came before was a mistake.
const RETRACTING: [&str; 10] = [
    "mistake",
    "error",
    "wrong",
    "incorrect",
    "forgot",
    "missed",
    "oops",
    "miscounted",
    "misread",
    "rather",
];
/// Words that draw a conclusion.
const CONCLUDING: [&str; 6] = ["so", "thus", "therefore", "hence", "final", "finally"];
/// Words that move on from what came before.
const REVISING: [&str; 22] = [
    "wait",
    "actually",
    "no",
    "sorry",
    "but",
    "correct",
    "corrected",
    "correction",
    "correcting",
    "instead",
    "recount",
    "recounting",
    "recheck",
    "rechecking",
    "fix",
    "fixed",
    "meant",
    "mean",
    "should",
    "gives",
    "total",
    "revised",
];
/// Words that open a sentence which gives another case.
const BRANCHING: [&str; 4] = ["if", "else", "assuming", "depending"];

fn tokens(text: &str, start: usize, end: usize) -> Vec<Token<'_>> {
    let span = Span {
        start: text.ceil_char_boundary(start),
        end: text.floor_char_boundary(end),
    };
    let mut tokens = lex(text, span, Dialect::Text, Commas::Group);
    tokens.retain(|token| !matches!(token.kind, Kind::Currency | Kind::Edge) && token.text != "**");
    tokens
}

/// Whether the text between two answers offers the second beside the first.
fn offers_both(text: &str, first: &Mark, second: &Mark) -> bool {
    let (start, end) = (first.span.end.min(second.span.start), second.span.start);
    let gap = tokens(text, start.max(end.saturating_sub(REACH)), end);
    let words_of = |tokens: &'_ [Token]| -> Vec<String> {
        tokens
            .iter()
            .filter(|token| token.kind == Kind::Word && token.text.len() > 1)
            .map(|token| token.text.to_owned())
            .collect()
    };
    let has = |said: &[String], list: &[&str]| said.iter().any(|word| words::is_among(word, list));
    let all = words_of(&gap);
    let is_stop = |token: &Token| {
        matches!(token.kind, Kind::Period | Kind::Newline) || matches!(token.text, "?" | "!")
    };
    let sentence = gap
        .rsplit(is_stop)
        .map(words_of)
        .find(|said| !said.is_empty())
        .unwrap_or_default();
    let last_hedge = sentence.iter().rposition(|word| words::is_hedge(word));
    // A retraction settles it, unless the answer itself is then offered as one of two.
    let since_hedge = &sentence[last_hedge.unwrap_or(0)..];
    if has(since_hedge, &RETRACTING)
        || (has(&all, &RETRACTING) && (last_hedge.is_none() || since_hedge.len() > ADJACENT))
    {
        return false;
    }
    let is_near = last_hedge.is_some() && since_hedge.len() <= HEDGE_REACH;
    let opens_case = sentence
        .first()
        .is_some_and(|word| words::is_hedge(word) || words::is_among(word, &BRANCHING));
    if opens_case || is_near {
        return !has(since_hedge, &CONCLUDING) || since_hedge.len() <= 2;
    }
    if first.marker != second.marker
        || end - start > REACH
        || has(&all, &CONCLUDING)
        || has(&all, &REVISING)
    {
        return false;
    }
    let calculates = gap
        .iter()
        .filter(|token| token.kind == Kind::Number)
        .count()
        > 1;
    !calculates && (all.len() <= ADJACENT || !gap.iter().any(is_stop))
}

fn is_numeric(token: &Token) -> bool {
    token.kind != Kind::Name
        && (token.kind.starts_operand() || token.kind.ends_operand() || token.kind.is_operator())
}

/// The number in "... or maybe 15" straight after an answer.
fn offered_after<'a>(text: &'a str, mark: &Mark) -> Option<&'a str> {
    let near = &text.as_bytes()[mark.span.end..text.len().min(mark.span.end + 16)];
    near.iter().find(|byte| byte.is_ascii_alphabetic())?;
    let after = tokens(text, mark.span.end, text.len().min(mark.span.end + 80));
    let is_filler = |token: &&Token| {
        matches!(
            token.kind,
            Kind::Comma | Kind::Period | Kind::Newline | Kind::Open(_) | Kind::Break
        )
    };
    let after = &after[after.iter().take_while(is_filler).count()..];
    let is_lead = |token: &&Token| {
        token.kind == Kind::Comma
            || (token.kind == Kind::Word
                && (words::is_hedge(token.text)
                    || token.is_word(&["it", "is", "be", "but", "else", "even", "the", "answer"])))
    };
    let (lead, rest) = after.split_at(after.iter().take_while(is_lead).count());
    let mut number = &rest[..rest.iter().take_while(|token| is_numeric(token)).count()];
    let goes_on = rest.get(number.len()).is_some_and(|next| {
        matches!(next.kind, Kind::Relation(_))
            || (next.kind == Kind::Word && !next.is_word(&["or", "if", "depending", "instead"]))
    });
    if number
        .iter()
        .map(|token| token.kind.nesting())
        .sum::<isize>()
        < 0
    {
        number = &number[..number.len() - 1];
    }
    let is_offer =
        lead.iter().any(|token| words::is_hedge(token.text)) && !goes_on && !number.is_empty();
    is_offer.then(|| slice(text, number))
}

/// The number in "12 or ..." straight before an answer.
fn offered_before<'a>(text: &'a str, mark: &Mark) -> Option<&'a str> {
    let lead = text[..mark.span.start].trim_end_matches([' ', '$', '\\', '(', '*']);
    let lead = ["maybe", "perhaps", "possibly"]
        .iter()
        .find_map(|word| lead.strip_suffix(word))
        .unwrap_or(lead);
    let end = lead.trim_end().strip_suffix(" or")?.len();
    match tokens(text, end.saturating_sub(80), end)[..] {
        [.., before, number]
            if number.kind == Kind::Number && matches!(before.kind, Kind::Word | Kind::Colon) =>
        {
            Some(number.text)
        }
        [number] if number.kind == Kind::Number => Some(number.text),
        _ => None,
    }
}

fn slice<'a>(text: &'a str, tokens: &[Token]) -> &'a str {
    let span = span_of(tokens);
    &text[span.start..span.end]
}

/// The other answers that the text offers beside its last.
pub fn rivals<'a>(text: &'a str, earlier: &[Mark<'a>], last: &Mark<'a>) -> Vec<&'a str> {
    let mut rivals = Vec::new();
    if last.marker == Marker::Boxed {
        rivals.extend(offered_before(text, last));
    }
    rivals.extend(offered_after(text, last));
    let mut later = last;
    for mark in earlier.iter().rev() {
        if !offers_both(text, mark, later) {
            break;
        }
        rivals.extend(mark.answer);
        later = mark;
    }
    rivals
}
