//! The parts of an answer that are words, labels or dressing, not arithmetic.

use super::model::Form;
use super::read::enclosed;
use super::region::Region;
use crate::exact::Value;
use crate::syntax::{Bracket, Commas, Dialect, Kind, Span, Token, lex};
use crate::words;

/// The tokens of an answer, without math delimiters and spacing.
pub fn tokens(text: &str, commas: Commas) -> Vec<Token<'_>> {
    let mut tokens = lex(
        text,
        Span {
            start: 0,
            end: text.len(),
        },
        Dialect::Latex,
        commas,
    );
    let is_delimited = tokens.iter().filter(|token| token.text == "$").count() % 2 == 0;
    tokens.retain(|token| {
        let is_spacing = token.kind == Kind::Newline || matches!(token.text, "quad" | "qquad");
        !(is_spacing || token.kind == Kind::Edge || (is_delimited && token.text == "$"))
    });
    for at in 1..tokens.len() {
        let is_before_ten = matches!(tokens[at + 1..], [ten, caret, ..] if ten.text == "10" && caret.kind == Kind::Caret);
        let opens = tokens
            .get(at + 1)
            .is_some_and(|next| next.kind.nesting() > 0);
        let (before, token) = (tokens[at - 1], &mut tokens[at]);
        if token.text == "U" && before.kind.nesting() < 0 && opens {
            token.kind = Kind::Union;
        }
        if token.text == "x" && token.spaced && before.kind == Kind::Number && is_before_ten {
            token.kind = Kind::Times;
        }
        // `\text{5x}` is a product, not five of a unit.
        if token.kind == Kind::Word
            && token.text.len() == 1
            && !token.spaced
            && before.kind == Kind::Number
            && words::unit(token.text).is_none()
        {
            token.kind = Kind::Name;
        }
    }
    tokens
}

/// Without closing punctuation, emphasis, quotes and braces around it all.
pub fn trim<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let is_emphasis = |token: &Token| matches!(token.text, "**" | "\"" | "`" | "“" | "”");
    for _ in 0..8 {
        tokens = match tokens {
            // "0.3..." goes on, so its points stay.
            [.., before, last] if last.kind == Kind::Period && before.kind == Kind::Period => break,
            [rest @ .., last]
                if matches!(last.kind, Kind::Period | Kind::Comma) || is_emphasis(last) =>
            {
                rest
            }
            [first, rest @ ..] if is_emphasis(first) => rest,
            _ if let Some((Kind::Open(Bracket::Brace), inner, Kind::Close(Bracket::Brace))) =
                enclosed(tokens) =>
            {
                inner
            }
            _ => break,
        };
    }
    tokens
}

/// Without "Answer:", "the total is" or "about".
pub fn without_lead_in<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let is_plain = |token: &&Token| {
        let is_word = token.kind == Kind::Word
            || matches!(token.text, "'" | "’" | "s" | "a")
            || token.text == "**";
        is_word && !words::is_qualifier(token.text) && !words::is_quantity(token.text)
    };
    let count = tokens.iter().take_while(is_plain).count();
    let is_link = |token: &Token| {
        token.is_word(&[
            "is",
            "are",
            "about",
            "approximately",
            "exactly",
            "option",
            "choice",
        ])
    };
    let start = match tokens.get(count) {
        Some(colon)
            if colon.kind == Kind::Colon && count > 0 && tokens[count - 1].text.len() > 1 =>
        {
            count + 1
        }
        // "She has 15 apples", but not "the square of 15".
        Some(next)
            if count > 1
                && matches!(next.kind, Kind::Number | Kind::Currency)
                && tokens[0].is_word(&["he", "she", "they", "it", "we", "there"])
                && !tokens[count - 1]
                    .is_word(&["of", "by", "from", "to", "with", "near", "almost", "nearly"]) =>
        {
            count
        }
        _ => tokens[..count]
            .iter()
            .rposition(is_link)
            .map_or(0, |at| at + 1),
    };
    if start < tokens.len() {
        trim(&tokens[start..])
    } else {
        tokens
    }
}

pub fn spelling(tokens: &[Token]) -> String {
    let mut spelling = String::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Period
            | Kind::Open(Bracket::Round | Bracket::Brace)
            | Kind::Close(Bracket::Round | Bracket::Brace) => continue,
            Kind::Word if at == 0 && tokens.len() > 1 && token.is_word(&["the", "an"]) => continue,
            Kind::Word
                if token.is_word(&["st", "nd", "rd", "th"])
                    && spelling.ends_with(|c: char| c.is_ascii_digit()) =>
            {
                continue;
            }
            Kind::Number if spelling.ends_with(|c: char| c.is_ascii_digit()) => spelling.push(' '),
            _ => {}
        }
        let is_hour = token.kind == Kind::Number
            && tokens
                .get(at + 1)
                .is_some_and(|next| next.kind == Kind::Colon);
        let text = token
            .text
            .strip_prefix('0')
            .filter(|rest| is_hour && rest.len() == 1)
            .unwrap_or(token.text);
        spelling.extend(text.chars().flat_map(char::to_lowercase));
    }
    spelling
}

/// Whether these tokens read as words, a date or a time, with no arithmetic in them.
pub fn is_text(tokens: &[Token]) -> bool {
    let is_plain = |token: &Token| {
        matches!(
            token.kind,
            Kind::Word
                | Kind::Name
                | Kind::Number
                | Kind::Period
                | Kind::Colon
                | Kind::Open(Bracket::Round)
                | Kind::Close(Bracket::Round)
        ) || matches!(token.text, "'" | "’" | "-")
    };
    tokens.iter().all(is_plain)
        && (tokens.iter().any(|token| token.kind == Kind::Word) || is_clock_time(tokens))
}

pub fn is_clock_time(tokens: &[Token]) -> bool {
    matches!(tokens, [hour, colon, minute, rest @ ..] if colon.kind == Kind::Colon
        && hour.text.parse().is_ok_and(|hour: u8| hour <= 24)
        && minute.text.len() == 2
        && minute.text.parse().is_ok_and(|minute: u8| minute < 60)
        && (minute.text.starts_with('0') || matches!(spelling(rest).as_str(), "am" | "pm")))
}

/// The letter and the option in `(C) 12` or `C. 12`.
pub fn choice<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(char, &'t [Token<'a>])> {
    let (letter, option) = match tokens {
        [open, letter, close, option @ ..] if (open.text, close.text) == ("(", ")") => {
            (letter, option)
        }
        [letter, close, option @ ..] if matches!(close.text, ")" | "." | ":") => (letter, option),
        _ => return None,
    };
    let as_letter = |token: &Token| {
        token
            .text
            .parse()
            .ok()
            .filter(|letter| ('A'..='H').contains(letter))
    };
    let is_option = option.first().is_some_and(|first| first.spaced)
        && option
            .iter()
            .all(|token| as_letter(token).is_none() && !words::is_qualifier(token.text));
    Some((as_letter(letter).filter(|_| is_option)?, option))
}

/// The forms that need no arithmetic: infinities, named sets, numerals and numbers in words.
pub fn fixed_form(tokens: &[Token]) -> Option<Form> {
    let kinds: Vec<_> = tokens.iter().take(3).map(|token| token.kind).collect();
    match kinds[..] {
        [Kind::Infinity] | [Kind::Plus, Kind::Infinity] => {
            return Some(Form::Infinity { negative: false });
        }
        [Kind::Minus, Kind::Infinity] => return Some(Form::Infinity { negative: true }),
        [Kind::Reals] => return Some(Form::Region(Region::ALL)),
        [Kind::EmptySet] => return Some(Form::List(Vec::new())),
        [Kind::Word, ..] if let Some(number) = spelled_number(tokens) => {
            return Some(Form::Quantity {
                value: Value::ratio(number, 1),
                unit: Default::default(),
            });
        }
        _ => {}
    }
    let is_wordy = tokens.iter().any(|token| token.kind == Kind::Word);
    match if is_wordy {
        spelling(tokens)
    } else {
        String::new()
    }
    .as_str()
    {
        "allrealnumbers" | "allreals" | "allrealx" => Some(Form::Region(Region::ALL)),
        "nosolution" | "nosolutions" | "norealsolution" | "norealsolutions" | "empty"
        | "emptyset" => Some(Form::List(Vec::new())),
        "infinity" | "inf" | "+inf" | "+infinity" => Some(Form::Infinity { negative: false }),
        "-infinity" | "-inf" => Some(Form::Infinity { negative: true }),
        _ => numeral(tokens),
    }
}

/// "five", "negative twenty-one" or "two million".
fn spelled_number(tokens: &[Token]) -> Option<i64> {
    let is_negative = tokens[0].is_word(&["negative", "minus"]);
    let tokens = &tokens[usize::from(is_negative)..];
    let scale = words::scale(tokens.last()?.text);
    let size = match &tokens[..tokens.len() - usize::from(scale.is_some())] {
        [word] => words::cardinal(word.text)?,
        [tens, ones]
        | [
            tens,
            Token {
                kind: Kind::Minus, ..
            },
            ones,
        ] => {
            words::cardinal(tens.text).filter(|tens| *tens >= 20)?
                + words::cardinal(ones.text).filter(|ones| (1..10).contains(ones))?
        }
        _ => return None,
    };
    Some(size as i64 * scale.unwrap_or(1) as i64 * if is_negative { -1 } else { 1 })
}

/// `1A3_{16}`, `52_8` or "52 base 8".
fn numeral(tokens: &[Token]) -> Option<Form> {
    let is_marked = |token: &Token| token.text.contains('_') || token.is_word(&["base"]);
    let is_part = |token: &Token| {
        matches!(
            token.kind,
            Kind::Number | Kind::Name | Kind::Word | Kind::Underscore | Kind::Minus
        ) || token.kind.nesting() != 0
    };
    if !tokens.iter().any(is_marked) || !tokens.iter().all(is_part) {
        return None;
    }
    let written: String = tokens
        .iter()
        .flat_map(|token| token.text.chars())
        .filter(|c| !"{}()".contains(*c))
        .collect();
    let (digits, base) = ["_base", "_", "inbase", "base"]
        .iter()
        .find_map(|mark| written.split_once(mark))?;
    let radix = base
        .parse()
        .ok()
        .or_else(|| words::cardinal(base).map(|base| base as u32))
        .filter(|radix| (2..=36).contains(radix))?;
    let size = digits.strip_prefix('-').unwrap_or(digits);
    let is_numeral = size.chars().all(|c| c == '.' || c.is_digit(radix))
        && (size.len() > 1 || size.starts_with(|c: char| c.is_ascii_digit()));
    is_numeral.then(|| Form::Numeral {
        digits: digits.to_ascii_lowercase(),
        base: radix,
    })
}
