//! The units around a number: set aside, but never ignored.

use crate::syntax::{Bracket, Kind, Token};
use crate::words;

/// More words than this after a number are a statement, which may say anything.
const MAX_WORDS: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unit {
    /// Known units in their one spelling, with their powers: "cm^2", "mi / h".
    measures: String,
    /// Other words, such as "apples".
    nouns: Vec<String>,
    pub is_percent: bool,
}

impl Unit {
    pub fn is_none(&self) -> bool {
        *self == Unit::default()
    }

    /// A unit that one side leaves out is taken to be the other's.
    pub fn agrees_with(&self, other: &Unit) -> bool {
        let within = |a: &Unit, b: &Unit| {
            a.nouns.iter().all(|noun| b.nouns.contains(noun))
                && (a.measures.is_empty() || a.measures == b.measures)
        };
        let percent_fits = |a: &Unit, b: &Unit| !a.is_percent || b.measures.is_empty();
        let power = |unit: &Unit| {
            unit.measures
                .find('^')
                .map(|at| unit.measures[at..].to_owned())
        };
        let is_generic = [self, other]
            .iter()
            .any(|unit| unit.measures.starts_with("unit"));
        let same_measures = !self.measures.is_empty()
            && (self.measures == other.measures || (is_generic && power(self) == power(other)));
        (same_measures || within(self, other) || within(other, self))
            && percent_fits(self, other)
            && percent_fits(other, self)
    }

    fn add_measure(&mut self, name: &str, power: &str) {
        self.measures
            .extend([if self.measures.is_empty() { "" } else { " " }, name, power]);
    }
}

/// A number's tokens, what its scale words multiply it by, and its unit.
pub struct Measured<'t, 'a> {
    pub body: &'t [Token<'a>],
    pub scale: u64,
    pub unit: Unit,
}

/// Split off the unit. `None` if what follows the number is more than a unit.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>], currency: Option<&str>) -> Option<Measured<'t, 'a>> {
    let is_angle_call = tokens
        .iter()
        .any(|token| matches!(token.kind, Kind::Function(f) if f.takes_an_angle()));
    let mut depth = 0;
    let start = (0..tokens.len()).find(|&at| {
        let (token, rest) = (&tokens[at], &tokens[at + 1..]);
        depth += token.kind.nesting();
        let is_aside = depth == 1
            && token.text == "("
            && rest.first().is_some_and(|next| next.kind == Kind::Word);
        is_aside
            || depth == 0
                && match token.kind {
                    Kind::Word => true,
                    // `\frac{\text{km}}{\text{h}}`
                    Kind::Frac => rest.get(1).is_some_and(|above| above.kind == Kind::Word),
                    Kind::Degree => {
                        !is_angle_call
                            && rest
                                .first()
                                .is_none_or(|next| matches!(next.kind, Kind::Word | Kind::Name))
                    }
                    // `12^{\text{th}}`, and the slash of "$5/hour"
                    Kind::Caret => rest
                        .iter()
                        .find(|t| t.kind != Kind::Open(Bracket::Brace))
                        .is_some_and(is_ordinal),
                    Kind::Divide => rest.first().is_some_and(|next| {
                        next.kind == Kind::Word && words::unit(next.text).is_some()
                    }),
                    _ => false,
                }
    });
    let (body, suffix) = tokens.split_at(start.unwrap_or(tokens.len()));
    let mut measured = Measured {
        body,
        scale: 1,
        unit: Unit::default(),
    };
    if let Some((name, _)) = currency.and_then(words::unit) {
        measured.unit.add_measure(name, "");
    }
    read_suffix(suffix, &mut measured)?;
    let is_one_term = !body
        .iter()
        .skip(1)
        .any(|token| matches!(token.kind, Kind::Plus | Kind::Minus));
    if let [rest @ .., last] = body
        && last.kind == Kind::Percent
        && is_one_term
    {
        (measured.body, measured.unit.is_percent) = (rest, true);
    }
    (is_one_term || measured.scale == 1).then_some(measured)
}

fn is_ordinal(token: &Token) -> bool {
    token.is_word(&["st", "nd", "rd", "th"])
}

fn read_suffix(suffix: &[Token], measured: &mut Measured) -> Option<()> {
    let is_part = |token: &&Token| {
        !matches!(
            token.kind,
            Kind::Period
                | Kind::Open(Bracket::Brace | Bracket::Round)
                | Kind::Close(Bracket::Brace | Bracket::Round)
        )
    };
    let (unit, mut power, mut count) = (&mut measured.unit, "", 0);
    let mut parts = suffix.iter().filter(is_part).peekable();
    while let Some(token) = parts.next() {
        count += usize::from(token.kind == Kind::Word);
        let (text, has_measure) = (token.text, !unit.measures.is_empty());
        match token.kind {
            _ if count > MAX_WORDS => return None,
            Kind::Caret if parts.next_if(|next| is_ordinal(next)).is_some() => {}
            Kind::Caret if has_measure => {
                unit.measures += ["^2", "^3"]
                    .iter()
                    .find(|power| parts.peek().is_some_and(|next| next.text == &power[1..]))
                    .filter(|_| parts.next().is_some())?
            }
            Kind::Superscript if has_measure => {
                unit.measures += [("²", "^2"), ("³", "^3")]
                    .iter()
                    .find(|(raised, _)| *raised == text)?
                    .1
            }
            Kind::Frac => {
                let [above, below] =
                    [parts.next()?, parts.next()?].map(|word| words::unit(word.text));
                [above?.0, "/", below?.0]
                    .into_iter()
                    .for_each(|name| unit.add_measure(name, ""));
            }
            Kind::Divide if parts.peek().is_some() => unit.add_measure("/", ""),
            Kind::Minus
                if parts
                    .peek()
                    .is_some_and(|next| next.kind == Kind::Word && !next.spaced) => {}
            Kind::Word | Kind::Name | Kind::Degree => {
                let is = |list: &[&str]| words::is_among(text, list);
                if let Some(scale) = words::scale(text).filter(|_| count == 1) {
                    measured.scale = scale;
                } else if is(&["percent", "percentage"]) {
                    unit.is_percent = true;
                } else if is(&["square", "sq", "cubic", "cu"]) && parts.peek().is_some() {
                    power = if is(&["square", "sq"]) { "^2" } else { "^3" };
                } else if is(&["squared", "cubed"]) && has_measure {
                    unit.measures += if is(&["squared"]) { "^2" } else { "^3" };
                } else if is(&["per"])
                    || (is(&["a", "an"])
                        && count > 1
                        && parts
                            .peek()
                            .is_some_and(|next| words::unit(next.text).is_some()))
                {
                    unit.add_measure("/", "");
                } else if is(&["unit", "units"]) {
                    unit.add_measure("unit", std::mem::take(&mut power));
                } else if is(&["c", "f"]) && unit.measures == "degree" {
                    unit.add_measure(&text.to_ascii_lowercase(), "");
                } else if let Some((name, _)) = words::unit(text).filter(|_| {
                    !is(&["in"]) || parts.peek().is_none_or(|next| next.kind != Kind::Word)
                }) {
                    // "$5 dollars" says one thing twice.
                    if unit.measures != name {
                        unit.add_measure(name, std::mem::take(&mut power));
                    }
                } else if words::is_quantity(text)
                    || words::is_qualifier(text)
                    || (text.len() == 1 && !is(&["J", "N", "V", "W"]))
                {
                    return None;
                } else if !is_ordinal(token) {
                    unit.nouns.push(text.trim_end_matches('s').to_lowercase());
                }
            }
            _ => return None,
        }
    }
    Some(())
}
