//! Whether two answers say the same.

use std::cmp::Ordering;

use dashu_base::Abs;
use dashu_ratio::RBig;

use super::model::{Answer, Form};
use super::read::{Read, Reader};
use super::region::Region;
use super::units::Unit;
use crate::exact::{Condition, Exact, Test, Value, sign};
use crate::logic::{Ask, Claim, Reply, SAMPLE_POINTS};
use crate::syntax::Bracket;

/// Ordered so that "all of" is the least, and "any of" the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Wrong,
    Undecided,
    Right,
}

impl From<bool> for Status {
    fn from(is_same: bool) -> Status {
        if is_same {
            Status::Right
        } else {
            Status::Wrong
        }
    }
}

impl Status {
    pub(super) fn or(self, other: impl FnOnce() -> Status) -> Status {
        if self == Status::Right {
            self
        } else {
            self.max(other())
        }
    }

    fn and(self, other: impl FnOnce() -> Status) -> Status {
        if self == Status::Wrong {
            self
        } else {
            self.min(other())
        }
    }
}

impl Reader<'_, '_, '_> {
    fn holds(&mut self, value: Exact, test: Test) -> Status {
        let Ok(value) = value else {
            return Status::Undecided;
        };
        let claim = Claim {
            condition: Condition { value, test },
            domain: self.domain.clone(),
        };
        match self.judge.decide(Ask::Follows, &[], claim) {
            Reply::Yes => Status::Right,
            Reply::Unknown => Status::Undecided,
            Reply::No | Reply::Picks | Reply::Undefined => Status::Wrong,
        }
    }

    fn equal(&mut self, left: &Value, right: &Value) -> Status {
        let difference = self.judge.folder.arithmetic.subtract(left, right);
        self.holds(difference, Test::Zero)
    }

    pub(super) fn order(&mut self, left: &Value, right: &Value) -> Option<Ordering> {
        let difference = self.judge.folder.arithmetic.subtract(left, right).ok()?;
        sign(&difference).unwrap_or_else(|| {
            (self.equal(left, right) == Status::Right).then_some(Ordering::Equal)
        })
    }

    pub(super) fn same_region(&mut self, left: &Region, right: &Region) -> Status {
        left.equals(right, |a, b| self.order(a, b))
            .map_or(Status::Undecided, Status::from)
    }

    fn pairwise<T>(
        &mut self,
        left: &[T],
        right: &[T],
        same: fn(&mut Self, &T, &T) -> Status,
    ) -> Status {
        let pairs = left.iter().zip(right);
        pairs.fold(
            (left.len() == right.len()).into(),
            |status: Status, (a, b)| status.and(|| same(self, a, b)),
        )
    }

    fn in_any_order(&mut self, given: &[Answer], gold: &[Answer]) -> Status {
        let mut unmatched: Vec<_> = gold.iter().collect();
        given.iter().fold(
            (given.len() == gold.len()).into(),
            |status: Status, item| {
                status.and(|| {
                    let mut best = Status::Wrong;
                    let found = unmatched.iter().position(|gold| {
                        best = best.max(self.same(item, gold));
                        best == Status::Right
                    });
                    found.map(|at| unmatched.remove(at));
                    best
                })
            },
        )
    }

    pub(super) fn same(&mut self, given: &Answer, gold: &Answer) -> Status {
        if self
            .judge
            .folder
            .arithmetic
            .spend(4 + self.domain.len())
            .is_err()
        {
            return Status::Undecided;
        }
        let is_renamed = given
            .label
            .as_ref()
            .zip(gold.label.as_ref())
            .is_some_and(|(a, b)| !names_agree(a, b));
        let by_form = if is_renamed {
            Status::Wrong
        } else {
            self.same_form(given, gold)
        };
        by_form.or(|| match (&given.statement, &gold.statement) {
            (Some(given), Some(gold)) => self
                .same_statement(given, gold)
                .unwrap_or(Status::Undecided),
            _ => Status::Wrong,
        })
    }

    fn same_form(&mut self, given: &Answer, gold: &Answer) -> Status {
        use Form::*;
        match (&given.form, &gold.form) {
            (Choice(a, first), Choice(b, second)) => {
                Status::from(a == b).and(|| self.same(first, second))
            }
            (Choice(letter, option), _) => {
                Status::from(is_letter(*letter, gold)).or(|| self.same(option, gold))
            }
            (_, Choice(letter, option)) => {
                Status::from(is_letter(*letter, given)).or(|| self.same(given, option))
            }
            (Text, Text | Quantity { .. } | Ratio(_) | List(_))
            | (Quantity { .. } | Ratio(_) | List(_), Text) => {
                (given.spelling == gold.spelling).into()
            }
            (
                Quantity {
                    value: a,
                    unit: given_unit,
                },
                Quantity {
                    value: b,
                    unit: gold_unit,
                },
            ) => {
                // `5 m` reads as a product, but is spelled as `5\text{ m}` is.
                let is_spelled_alike = given_unit.is_none() != gold_unit.is_none()
                    && given.spelling == gold.spelling
                    && !given_unit.is_percent;
                Status::from(is_spelled_alike && a.is_constant() != b.is_constant())
                    .or(|| self.same_quantity([a, b], [given_unit, gold_unit]))
            }
            (Infinity { negative: a }, Infinity { negative: b }) => (a == b).into(),
            (
                Numeral {
                    digits: a,
                    base: first,
                },
                Numeral {
                    digits: b,
                    base: second,
                },
            ) => (first == second && a.trim_start_matches('0') == b.trim_start_matches('0')).into(),
            // The problem names the base, so the digits alone answer it.
            (Quantity { .. } | Text, Numeral { digits, .. }) => (given.spelling == *digits).into(),
            (Numeral { digits, base: 10 }, Quantity { .. }) => (gold.spelling == *digits).into(),
            (Ratio(a), Ratio(b)) => self.pairwise(a, b, Self::equal),
            (Ratio(terms), Quantity { value, unit }) | (Quantity { value, unit }, Ratio(terms)) => {
                match &terms[..] {
                    [above, below] if unit.is_none() && !below.is_zero() => self
                        .judge
                        .folder
                        .arithmetic
                        .divide(above, below)
                        .map_or(Status::Undecided, |ratio| self.equal(&ratio, value)),
                    _ => Status::Wrong,
                }
            }
            (
                Matrix {
                    columns: m,
                    entries: a,
                },
                Matrix {
                    columns: n,
                    entries: b,
                },
            ) => Status::from(m == n).and(|| self.pairwise(a, b, Self::equal)),
            (
                Bracketed {
                    open: a,
                    close: b,
                    items: first,
                },
                Bracketed {
                    open: c,
                    close: d,
                    items: second,
                },
            ) if (a, b) == (c, d) => self.pairwise(first, second, Self::same),
            (List(a), List(b)) => match (coordinates(given), coordinates(gold)) {
                (Some(_), None) | (None, Some(_)) => self.pairwise(
                    &coordinates(given).unwrap_or(a.clone()),
                    &coordinates(gold).unwrap_or(b.clone()),
                    Self::same,
                ),
                _ => self.in_any_order(a, b),
            },
            (Region(_), _) | (_, Region(_)) => {
                match self.region_of(given).zip(self.region_of(gold)) {
                    Some((given, gold)) => self.same_region(&given, &gold),
                    None => Status::Wrong,
                }
            }
            (List(items), _) if items.len() == 1 => self.same(&items[0], gold),
            (_, List(items)) if items.len() == 1 => self.same(given, &items[0]),
            _ => match coordinates(given).zip(coordinates(gold)) {
                Some((given, gold)) => self.pairwise(&given, &gold, Self::same),
                None => Status::Wrong,
            },
        }
    }

    /// `25\%` is 0.25, and also the 25 that a question about a percentage asks for.
    fn same_quantity(
        &mut self,
        [given, gold]: [&Value; 2],
        [given_unit, gold_unit]: [&Unit; 2],
    ) -> Status {
        let hundredfold = |reader: &mut Self, share: &Value, percent: &Value| {
            let scaled = reader
                .judge
                .folder
                .arithmetic
                .scale(share, &RBig::from(100u8));
            scaled.map_or(Status::Undecided, |scaled| reader.equal(&scaled, percent))
        };
        Status::from(given_unit.agrees_with(gold_unit)).and(|| {
            match (given_unit.is_percent, gold_unit.is_percent) {
                (true, false) => {
                    let may_be_percent = gold
                        .as_rational()
                        .is_some_and(|gold| gold.clone().abs() >= RBig::ONE);
                    hundredfold(self, gold, given)
                        .or(|| Status::from(may_be_percent).and(|| self.equal(given, gold)))
                }
                (false, true) => self
                    .equal(given, gold)
                    .or(|| hundredfold(self, given, gold)),
                _ => self.equal(given, gold),
            }
        })
    }

    /// Two relations are the same if one is a constant multiple of the other.
    fn same_statement(&mut self, given: &Condition, gold: &Condition) -> Read<Status> {
        let mut names = Vec::new();
        [given, gold]
            .iter()
            .for_each(|condition| condition.value.collect_names(&mut names));
        if given.test != gold.test || names.is_empty() {
            return Ok(Status::Wrong);
        }
        if self.equal(&given.value, &gold.value) == Status::Right {
            return Ok(Status::Right);
        }
        for round in 0..SAMPLE_POINTS {
            let [Ok(a), Ok(b)] =
                [given, gold].map(|condition| self.judge.sample(&condition.value, &names, round))
            else {
                continue;
            };
            let (Some(first), Some(second)) = (sign(&a), sign(&b)) else {
                continue;
            };
            let is_signed = matches!(gold.test, Test::Positive | Test::NonNegative);
            match (a.is_zero(), b.is_zero()) {
                (true, true) => continue,
                (false, false) if !is_signed || first == second => {}
                _ => return Ok(Status::Wrong),
            }
            let arithmetic = &mut self.judge.folder.arithmetic;
            let (left, right) = (
                arithmetic.multiply(&given.value, &b)?,
                arithmetic.multiply(&gold.value, &a)?,
            );
            return Ok(self.equal(&left, &right));
        }
        Ok(if given.value.is_zero() {
            Status::Wrong
        } else {
            Status::Undecided
        })
    }
}

fn is_letter(letter: char, answer: &Answer) -> bool {
    answer.spelling.parse() == Ok(letter.to_ascii_lowercase())
}

/// `y` and `f(x)` name the same curve, and `x_1` is one `x`. `x` and `y` are different lines.
fn names_agree(a: &str, b: &str) -> bool {
    let stem = |name| str::split(name, '_').next().unwrap_or(name);
    let is_numbered = |name: &str| name.contains('_');
    a == b
        || (is_numbered(a) != is_numbered(b) && stem(a) == stem(b))
        || [(a, b), (b, a)]
            .iter()
            .any(|pair| matches!(pair, ("y", "fx") | ("g", "gx") | ("f", "fx")))
}

/// The entries of a point or vector: `(1, 2)`, a column, or `y = 2, x = 1`.
fn coordinates(answer: &Answer) -> Option<Vec<Answer>> {
    match &answer.form {
        Form::Bracketed {
            open: Bracket::Round,
            close: Bracket::Round,
            items,
        }
        | Form::Bracketed {
            open: Bracket::Angle,
            close: Bracket::Angle,
            items,
        } => Some(items.clone()),
        Form::Matrix {
            columns: 1,
            entries,
        } => Some(entries.iter().cloned().map(Answer::from).collect()),
        Form::List(items)
            if items.len() > 1
                && items
                    .iter()
                    .all(|item| item.label.as_ref().is_some_and(|name| !name.contains('_'))) =>
        {
            let mut items = items.clone();
            // Latin names go in alphabetical order; others, as in `r = 3, \theta = 0`, as written.
            if items
                .iter()
                .all(|item| item.label.as_ref().is_some_and(|name| name.len() == 1))
            {
                items.sort_by(|a, b| a.label.cmp(&b.label));
            }
            items
                .windows(2)
                .all(|pair| pair[0].label != pair[1].label)
                .then_some(items)
        }
        _ => None,
    }
}
