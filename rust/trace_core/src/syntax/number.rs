//! Written numbers: where one ends, and what it is worth.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::Dialect;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const OVERLINE: char = '\u{305}';
/// The most digits that a number may have, counting those that its exponent stands for.
const MAX_DIGITS: usize = 39_000;

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

pub fn is_integer(text: &str) -> bool {
    digits(text) == text.len()
}

/// The length of the raised integer that `text` starts with, or zero.
pub fn scan_superscript(text: &str) -> usize {
    let unsigned = text.strip_prefix('⁻').unwrap_or(text);
    let rest = unsigned.trim_start_matches(|c| SUPERSCRIPTS.contains(c));
    if rest.len() == unsigned.len() {
        0
    } else {
        text.len() - rest.len()
    }
}

/// The length of the number that `text` starts with, or zero.
pub fn scan(text: &str, dialect: Dialect, commas_group: bool) -> usize {
    let mut end = digits(text);
    if (1..=3).contains(&end) && !text.starts_with('0') {
        while let Some(rest) = after_separator(&text[end..], dialect, commas_group)
            && digits(rest) == 3
        {
            end = text.len() - rest.len() + 3;
        }
    }
    if let Some(rest) = text[end..].strip_prefix('.') {
        let places = digits(rest);
        let length = places + scan_repetition(rest, places, dialect);
        if length > places {
            return end + 1 + length;
        }
        end += if places > 0 { 1 + places } else { 0 };
    } else if let Some(rest) = text[end..]
        .strip_prefix(' ')
        .or_else(|| after_space_command(&text[end..]).filter(|_| dialect == Dialect::Latex))
        && let Some(below) = rest[digits(rest)..].strip_prefix('/')
        && digits(rest) > 0
        && digits(below) > 0
    {
        return text.len() - below.len() + digits(below);
    }
    if let Some(rest) = text[end..].strip_prefix(['e', 'E']).filter(|_| end > 0) {
        let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        if digits(unsigned) > 0 {
            end = text.len() - unsigned.len() + digits(unsigned);
        }
    }
    end
}

fn after_space_command(text: &str) -> Option<&str> {
    text.strip_prefix('\\')?.strip_prefix([',', ';', ' '])
}

fn after_separator(text: &str, dialect: Dialect, commas_group: bool) -> Option<&str> {
    match text.as_bytes().first()? {
        b',' => match text.strip_prefix(",\\!") {
            Some(rest) => Some(rest.trim_start_matches(' ')),
            None => commas_group.then(|| &text[1..]),
        },
        b'{' => text.strip_prefix("{,}"),
        b'\\' if dialect == Dialect::Latex => after_space_command(text),
        b'\\' => text.strip_prefix("\\,"),
        _ if dialect == Dialect::Latex => text.strip_prefix(' '),
        _ => None,
    }
}

/// The length of what marks the decimals as repeating, after `places` plain digits.
fn scan_repetition(decimals: &str, places: usize, dialect: Dialect) -> usize {
    let text = &decimals[places..];
    let enclosed = |text: &str, open: &str, close: &str| {
        let inner = text.strip_prefix(open)?;
        let count = digits(inner);
        (count > 0 && inner[count..].starts_with(close)).then_some(open.len() + count + close.len())
    };
    let overline = enclosed(text, "\\overline{", "}");
    if overline.is_some() || dialect != Dialect::Latex {
        return overline.unwrap_or(0);
    }
    if let Some(first) = enclosed(text, "\\dot{", "}") {
        let between = first + digits(&text[first..]);
        return enclosed(&text[between..], "\\dot{", "}").map_or(first, |last| between + last);
    }
    if places > 0 && text.starts_with(OVERLINE) {
        let rest = text.trim_start_matches(|c: char| c == OVERLINE || c.is_ascii_digit());
        return text.len() - rest.len();
    }
    let dots = ["...", "…", "\\ldots", "\\dots", "\\cdots"]
        .into_iter()
        .find(|d| text.starts_with(d));
    [
        ("\\bar{", "}"),
        ("(", ")"),
        ("\\overline ", ""),
        ("\\overline", ""),
        ("\\bar", ""),
    ]
    .into_iter()
    .find_map(|(open, close)| enclosed(text, open, close))
    .or_else(|| {
        dots.filter(|_| evident_period(&decimals[..places]).is_some())
            .map(str::len)
    })
    .unwrap_or(0)
}

/// The block that `0.1666...` goes on with: one digit seen three times, or more seen twice.
fn evident_period(decimals: &str) -> Option<&str> {
    (1..=(decimals.len() / 2).min(20))
        .map(|length| &decimals[decimals.len() - length..])
        .find(|block| decimals.ends_with(&block.repeat(if block.len() == 1 { 3 } else { 2 })))
}

fn integer(text: &str) -> UBig {
    let digits = text.bytes().filter(u8::is_ascii_digit);
    if text.len() < 20 {
        return digits
            .fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'))
            .into();
    }
    digits
        .map(char::from)
        .collect::<String>()
        .parse()
        .unwrap_or(UBig::ZERO)
}

fn power_of_ten(exponent: isize) -> RBig {
    RBig::from(10u8).pow(exponent)
}

/// The digits before the exponent, and the exponent.
fn split_exponent(text: &str) -> Option<(&str, isize)> {
    match text
        .split_once(['e', 'E'])
        .filter(|_| !text.contains("\\overline"))
    {
        None => Some((text, 0)),
        Some((mantissa, exponent)) => {
            let exponent = exponent.parse::<isize>().ok()?;
            (exponent.unsigned_abs() <= MAX_DIGITS).then_some((mantissa, exponent))
        }
    }
}

/// The exact value of a number token, or `None` if it is too long or its fraction is improper.
pub fn value(text: &str) -> Option<RBig> {
    if text.len() > MAX_DIGITS {
        return None;
    }
    if is_integer(text) {
        return Some(integer(text).into());
    }
    if scan_superscript(text) > 0 {
        let places = text
            .chars()
            .filter_map(|c| SUPERSCRIPTS.chars().position(|digit| digit == c));
        let size = places.fold(IBig::ZERO, |sum, digit| sum * 10 + digit);
        return Some(RBig::from(if text.starts_with('⁻') {
            -size
        } else {
            size
        }));
    }
    if let Some((mixed, below)) = text.split_once('/') {
        let (whole, above) = mixed.rsplit_once([' ', ',', ';'])?;
        let (above, below) = (integer(above), integer(below));
        return (above < below).then(|| RBig::from_parts(above.into(), below) + integer(whole));
    }
    let (mantissa, exponent) = split_exponent(text)?;
    let decimals = mantissa
        .split_once('.')
        .map_or("", |(_, decimals)| decimals);
    let mut places = digits(decimals);
    places -= usize::from(decimals[places..].starts_with(OVERLINE));
    let (plain, repeating) = decimals.split_at(places);
    let mut number = RBig::from(integer(&mantissa[..mantissa.len() - repeating.len()]));
    if !repeating.is_empty() {
        let marked = repeating.bytes().any(|byte| byte.is_ascii_digit());
        let block = if marked {
            repeating
        } else {
            evident_period(plain)?
        };
        let length = block.bytes().filter(u8::is_ascii_digit).count();
        number += RBig::from(integer(block)) / (power_of_ten(length as isize) - RBig::ONE);
    }
    Some(number * power_of_ten(exponent - places as isize))
}

/// What the last digit shown is worth: 0.01 for `3.14`. Fractions and repeating decimals have none.
pub fn last_place(text: &str) -> Option<RBig> {
    let (mantissa, exponent) = split_exponent(text)?;
    let decimals = mantissa
        .split_once('.')
        .map_or("", |(_, decimals)| decimals);
    (is_integer(decimals) && !text.contains('/'))
        .then(|| power_of_ten(exponent - decimals.len() as isize))
}
