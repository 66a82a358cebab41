//! Everyday readings under which an equation that is false to the letter is no mistake.

use dashu_base::Abs;
use dashu_ratio::RBig;

use super::runs::{Measure, Run};
use crate::exact::{Value, approximate};
use crate::logic::{Judge, Side, shown_place};
use crate::syntax::{Bracket, Dialect, Expr, Kind, Node, Relation, Token, parse_expr};
use crate::words::{self, Dimension};

/// How far an estimate may be off, as a share of the true value.
const ESTIMATE_TOLERANCE: f64 = 0.05;
/// How many tokens on each side of an equation are searched for cues.
const CONTEXT: usize = 40;

/// A link between constants that is false as it is written.
pub struct Suspect<'s, 'a> {
    pub stream: &'s [Token<'a>],
    pub runs: [&'s Run<'a>; 2],
    pub sides: [&'s Side<'s, 'a>; 2],
    pub values: [&'s Value; 2],
    pub relation: Relation,
}

/// A number, which may be written `1.2 \times 10^3`.
fn is_plain(expr: &Expr) -> bool {
    expr.is_literal() || shown_place(expr).is_some()
}

/// Whether `written` is `exact`, rounded or cut off at `place`.
fn is_near(exact: &Value, written: &Value, place: &RBig) -> bool {
    match (exact.as_rational(), written.as_rational()) {
        (Some(exact), Some(written)) => (exact - written).abs() < *place,
        _ => approximate(exact)
            .zip(approximate(written))
            .is_some_and(|(a, b)| (a - b).abs() < place.to_f64().value()),
    }
}

impl<'a> Suspect<'_, 'a> {
    /// Why the link should not fail, if there is a reason.
    pub fn excuse(&self, judge: &mut Judge<'a, '_>) -> Option<&'static str> {
        Some(match () {
            () if self.runs.iter().any(|run| run.doubtful) => {
                "the words around it may be part of the calculation"
            }
            () if self.sides.iter().all(|side| side.expr.is_literal()) => {
                "it equates two numbers and calculates nothing"
            }
            () if self.is_label() => "its first number is a label or a count of things",
            () if self.defines_operator() => "it may define an operator",
            () if self.converts_units() => "its sides are in different units",
            () if self.is_rounded() => "it is rounded or estimated",
            () if self.is_percentage() => "it reads a percentage or cents loosely",
            () if self.mixes_angles() => "its angles may be in degrees or radians",
            () if self.is_not_asserted() => "it is modular, in another base, or not asserted",
            () if self.holds_as_spoken(judge) => "it holds if read as it is spoken",
            () => return None,
        })
    }

    fn any(&self, test: impl Fn(&Node) -> bool) -> bool {
        self.sides.iter().any(|side| side.expr.any(&test))
    }

    /// The tokens of the sentence before the link, and after it.
    fn sentence(&self) -> [&[Token<'a>]; 2] {
        let (start, end) = (self.runs[0].place.start, self.runs[1].place.end);
        let before = &self.stream[start.saturating_sub(CONTEXT)..start];
        let after = &self.stream[end..self.stream.len().min(end + CONTEXT)];
        let is_end = |token: &Token| token.kind == Kind::Period;
        [
            before.rsplit(is_end).next().unwrap_or(before),
            after
                .split(|t| is_end(t) || t.text == "\n")
                .next()
                .unwrap_or(after),
        ]
    }

    /// "4 bedrooms = 121 * 4", "Week 2 = 35 + 35"
    fn is_label(&self) -> bool {
        let run = self.runs[0];
        self.sides[0].expr.is_literal() && (run.has_words || run.has_lead)
    }

    /// `$3 * 2 = 3^2 + 3 \cdot 2$`
    fn defines_operator(&self) -> bool {
        let is_star =
            |token: &Token| matches!(token.text, "*" | "ast") && token.dialect == Dialect::Latex;
        self.runs[0].math.iter().any(is_star)
            && self.runs[1].math.len() > self.runs[0].math.len() + 2
    }

    fn converts_units(&self) -> bool {
        let [left, right] = self
            .runs
            .map(|run| &run.units[..run.units.len().min(CONTEXT)]);
        let differs = |a: &Measure| {
            left.iter()
                .chain(right)
                .any(|b| a.dimension == b.dimension && a.name != b.name && a.is_rate == b.is_rate)
        };
        // In "2 hours * 60 minutes/hour" the conversion is written out, so it can be checked.
        let is_converted = |a: &Measure| {
            left.iter()
                .any(|b| a.name == b.name && a.is_rate != b.is_rate)
        };
        let is_factor = self.runs[0].has_words
            && *self.values[1] == Value::ratio(1, 1)
            && self.runs[0].math[0].kind == Kind::Frac;
        is_factor
            || left.iter().any(|unit| {
                differs(unit)
                    && !left
                        .iter()
                        .any(|other| other.dimension == unit.dimension && is_converted(other))
            })
    }

    fn is_rounded(&self) -> bool {
        const CUES: [&str; 22] = [
            "round",
            "rounded",
            "rounding",
            "rounds",
            "approximately",
            "approx",
            "about",
            "roughly",
            "nearest",
            "remainder",
            "r",
            "whole",
            "full",
            "complete",
            "leftover",
            "left",
            "remaining",
            "least",
            "most",
            "floor",
            "integer",
            "quotient",
        ];
        let has_cue = self
            .sentence()
            .iter()
            .flat_map(|part| part.iter())
            .any(|token| words::is_among(token.text, &CUES));
        let has_decimals = |expr: &Expr| {
            expr.any(&|node| matches!(node, Node::Number(text) if text.contains('.')))
        };
        let [left, right] = self.values.map(approximate);
        let error = left
            .zip(right)
            .map_or(f64::INFINITY, |(a, b)| (a - b).abs() / a.abs().max(b.abs()));
        let drops_irrational =
            self.values[0].as_rational().is_some() != self.values[1].as_rational().is_some();
        let is_estimate = self.relation == Relation::About
            || (drops_irrational
                && (self.any(|node| matches!(node, Node::Pi))
                    || self.sides.iter().any(|side| has_decimals(side.expr))));
        let is_cut = |exact: usize| {
            let (written, inputs) = (self.sides[1 - exact].expr, self.sides[exact].expr);
            let may_be_cut = has_cue
                || has_decimals(written)
                || has_decimals(inputs)
                || self.relation == Relation::About;
            may_be_cut
                && shown_place(written).is_some_and(|place| {
                    is_near(self.values[exact], self.values[1 - exact], &place)
                })
        };
        // A calculator's noise, and a rounded number in a longer expression: `3 + 1/3 = 3 + 0.33`.
        let has_rounded_part = !self.values[0].as_rational().is_some_and(RBig::is_int)
            && !is_plain(self.sides[1].expr)
            && has_decimals(self.sides[1].expr);
        let is_noise = error < 1e-12 && self.sides.iter().any(|side| has_decimals(side.expr));
        (is_estimate && error < ESTIMATE_TOLERANCE)
            || is_noise
            || (has_rounded_part && error < 0.005)
            || is_cut(0)
            || is_cut(1)
    }

    /// `20/80 * 100 = 25%`, `4 * 25 = $1`, and `50 + 10% = 55`.
    fn is_percentage(&self) -> bool {
        let is_percent = |expr: &Expr| {
            matches!(&expr.node, Node::Percent(_))
                || matches!(&expr.node, Node::Negate(inner) if matches!(inner.node, Node::Percent(_)))
        };
        let adds_percent = self.any(|node| {
            matches!(node, Node::Sum(terms) if terms.iter().any(is_percent) && !terms.iter().all(is_percent) && !matches!(terms[0].node, Node::Number("1")))
        });
        let says_so = self
            .sentence()
            .iter()
            .flat_map(|part| part.iter())
            .any(|t| t.kind == Kind::Percent || t.is_word(&["percentage", "cents", "cent"]));
        let has_money = self
            .runs
            .iter()
            .flat_map(|run| &run.units)
            .any(|unit| unit.name == "cent");
        let is_hundredfold = |from: usize| {
            let (Some(exact), Some(place)) = (
                self.values[from].as_rational(),
                shown_place(self.sides[1 - from].expr),
            ) else {
                return false;
            };
            let hundred = RBig::from(100u8);
            [exact * &hundred, exact / hundred]
                .into_iter()
                .any(|scaled| is_near(&scaled.into(), self.values[1 - from], &place))
        };
        let is_exactly_hundredfold = || {
            self.values[0]
                .as_rational()
                .zip(self.values[1].as_rational())
                .is_some_and(|(a, b)| a * RBig::from(100u8) == *b || b * RBig::from(100u8) == *a)
        };
        let has_percent = says_so || has_money || self.any(|node| matches!(node, Node::Percent(_)));
        adds_percent || (has_percent && (is_hundredfold(0) || is_exactly_hundredfold()))
    }

    fn mixes_angles(&self) -> bool {
        use crate::syntax::Function::{Acos, Asin, Atan, Log};
        let has_degrees = self.any(|node| matches!(node, Node::Degrees(_)))
            || self
                .runs
                .iter()
                .flat_map(|run| &run.units)
                .any(|unit| unit.dimension == Dimension::Angle);
        let is_bare =
            |angle: &Expr| !angle.any(&|node| matches!(node, Node::Pi | Node::Degrees(_)));
        (has_degrees
            && self.any(|node| matches!(node, Node::Pi | Node::Call(Asin | Acos | Atan, _))))
            || self.any(|node| match node {
                Node::Call(function, arguments) => {
                    (function.takes_an_angle() && is_bare(&arguments[0]))
                        || (*function == Log && arguments.len() == 1)
                }
                _ => false,
            })
    }

    fn is_not_asserted(&self) -> bool {
        const OTHER_ARITHMETIC: [&str; 13] = [
            "mod",
            "pmod",
            "bmod",
            "modulo",
            "modular",
            "congruent",
            "equiv",
            "≡",
            "binary",
            "octal",
            "hexadecimal",
            "hex",
            "clock",
        ];
        const DENIALS: [&str; 11] = [
            "contradiction",
            "false",
            "impossible",
            "absurd",
            "incorrect",
            "wrong",
            "untrue",
            "invalid",
            "mistake",
            "mistakenly",
            "incorrectly",
        ];
        let [before, after] = self.sentence();
        let has_cue = |part: &[Token]| {
            part.iter().any(|token| {
                words::is_among(token.text, &OTHER_ARITHMETIC) || token.is_word(&DENIALS)
            }) || part
                .windows(2)
                .any(|pair| pair[0].is_word(&["in"]) && pair[1].is_word(&["base"]))
                || part
                    .windows(2)
                    .any(|pair| pair[0].is_word(&["base"]) && pair[1].kind == Kind::Number)
                || part.windows(2).any(|pair| {
                    pair[0].is_word(&["not", "t"])
                        && pair[1].is_word(&[
                            "true",
                            "right",
                            "correct",
                            "hold",
                            "possible",
                            "work",
                            "satisfied",
                        ])
                })
        };
        has_cue(before) || has_cue(after) || after.iter().take(3).any(|token| token.text == "?")
    }

    /// `- 3 + 4 = 1` with its dash, `6 / 1/2 = 12`, and the running total of `3 + 4 = 7 * 2 = 14`.
    fn holds_as_spoken(&self, judge: &mut Judge<'a, '_>) -> bool {
        let [left, right] = self.runs.map(|run| &run.math[..]);
        let mut value = |tokens: &[Token<'a>]| judge.side(&parse_expr(tokens).ok()?).value.ok();
        let dashed = self.runs[0]
            .bullet
            .and_then(|dash| value(&[&[dash], left].concat()));
        let regrouped = [left, right].map(|tokens| value(&group_fractions(tokens)));
        let first_operator = right
            .iter()
            .skip(1)
            .position(|token| token.kind.is_operator());
        let carried = first_operator.and_then(|at| value(&right[..=at]));
        let goes_on = self.stream[self.runs[1].place.end..]
            .iter()
            .take(8)
            .find(|token| !matches!(token.kind, Kind::Word | Kind::Currency));
        // "= 1/3 of $150"
        let spelled = right.iter().position(|token| {
            token.kind.is_operator()
                && token.dialect == Dialect::Text
                && token.text.starts_with(char::is_alphabetic)
        });
        dashed.as_ref() == Some(self.values[1])
            || spelled.and_then(|at| value(&right[..at])).as_ref() == Some(self.values[0])
            || (regrouped[0].is_some() && regrouped[0] == regrouped[1])
            || (carried.as_ref() == Some(self.values[0])
                && goes_on.is_some_and(|token| matches!(token.kind, Kind::Relation(_))))
    }
}

/// Put brackets around each tightly written fraction, such as the `1/2` of `6 / 1/2`.
fn group_fractions<'a>(mut tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut grouped = Vec::new();
    while let [first, rest @ ..] = tokens {
        if let [slash, below, after @ ..] = rest
            && (first.kind, slash.text, below.kind) == (Kind::Number, "/", Kind::Number)
            && !slash.spaced
            && !below.spaced
        {
            let [open, close] = [Kind::Open(Bracket::Round), Kind::Close(Bracket::Round)]
                .map(|kind| first.with_kind(kind));
            grouped.extend([open, *first, *slash, *below, close]);
            tokens = after;
        } else {
            grouped.push(*first);
            tokens = rest;
        }
    }
    grouped
}
