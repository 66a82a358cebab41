//! Answers that state a relation: `x = 5`, `3x - y = 2`, `1 < x \le 4`, `x \in [0, 1]`.

use std::cmp::Ordering;

use super::compare::Status;
use super::model::{Answer, Form, Unread};
use super::read::{Read, Reader, enclosed};
use super::region::{End, Region};
use super::wording;
use crate::exact::{Atom, Condition, Operator, Value};
use crate::logic::{Facts, Finding};
use crate::syntax::{Bracket, Kind, Relation, Token};
use crate::words;

/// Whether a side only names something: `x`, `AB`, `f(2)`, `(x, y)`, `\angle A`, "Area".
fn is_label(tokens: &[Token]) -> bool {
    let is_names = |tokens: &[Token]| {
        !tokens.is_empty()
            && tokens
                .iter()
                .all(|token| matches!(token.kind, Kind::Name | Kind::Comma))
    };
    let is_called = |rest: &[Token]| {
        matches!(
            enclosed(rest),
            Some((Kind::Open(Bracket::Round), [_] | [_, _], _))
        )
    };
    let is_plain_word = |token: &Token| {
        token.kind == Kind::Word
            && !words::is_qualifier(token.text)
            && !words::is_quantity(token.text)
    };
    match tokens {
        [name] if name.kind == Kind::Name => !matches!(name.text, "i"),
        [name, rest @ ..] if name.kind == Kind::Name && is_called(rest) => {
            matches!(name.text, "f" | "g" | "h" | "p" | "q" | "r")
                || name.text.starts_with(char::is_uppercase)
                || rest.len() == 3
        }
        [name, caret, .., open, _, _]
            if (name.text, caret.kind, open.kind)
                == ("f", Kind::Caret, Kind::Open(Bracket::Round)) =>
        {
            true
        }
        [.., sign, _] if sign.text == "angle" => true,
        [sign, rest @ ..] if sign.text == "angle" => is_names(rest),
        _ if is_names(tokens) => tokens
            .iter()
            .all(|token| token.text.starts_with(char::is_uppercase)),
        _ if let Some((_, inner, _)) = enclosed(tokens) => is_names(inner),
        _ => !tokens.is_empty() && tokens.iter().all(is_plain_word),
    }
}

fn label(tokens: &[Token]) -> String {
    tokens
        .iter()
        .filter(|token| token.kind.nesting() == 0)
        .map(|token| token.text)
        .collect()
}

impl<'a> Reader<'_, 'a, '_> {
    pub(super) fn relation(&mut self, tokens: &[Token<'a>], sides: &[&[Token<'a>]]) -> Read {
        let mut offset = 0;
        let mut signs = sides[..sides.len() - 1].iter().map(|side| {
            offset += side.len() + 1;
            tokens[offset - 1].kind
        });
        let relations: Option<Vec<_>> = signs.try_fold(Vec::new(), |mut all, kind| {
            let Kind::Relation(relation) = kind else {
                return None;
            };
            all.push(relation);
            Some(all)
        });
        match (relations, sides) {
            (None, [name, set]) if is_label(name) => Ok(Answer {
                label: Some(label(name)),
                ..self.item(set)?
            }),
            (None, _) => Err(Unread::Malformed),
            (Some(relations), [[], value]) if relations[0].is_equation() => self.item(value),
            (Some(relations), _) if relations.iter().all(|relation| relation.is_equation()) => {
                self.equation(sides, &relations)
            }
            (Some(relations), _) => self.inequality(sides, &relations),
        }
    }

    fn equation(&mut self, sides: &[&[Token<'a>]], relations: &[Relation]) -> Read {
        let named = usize::from(is_label(sides[0]));
        let mut answer = self.item(sides[named])?;
        let is_constant =
            matches!(&answer.form, Form::Quantity { value, .. } if value.is_constant());
        if named == 0 && sides.len() == 2 && is_label(sides[1]) && is_constant {
            return self.equation(&[sides[1], sides[0]], relations);
        }
        // In `x = 1/3 ≈ 0.33` the later sides must say the same as the first.
        for (side, &relation) in sides[named + 1..].iter().zip(&relations[named..]) {
            let again = self.item(side)?;
            if self.same(&again, &answer) != Status::Right
                && !self.is_rounding(sides[named], relation, side)
            {
                let statement = self
                    .statement(sides[0], Relation::Equal, side)
                    .ok()
                    .filter(|c| sides.len() == 2 && !c.value.is_constant());
                return Ok(Answer {
                    statement: Some(statement.ok_or(Unread::Malformed)?),
                    ..Form::Statement.into()
                });
            }
        }
        if named == 1 {
            answer.label = Some(label(sides[0]));
            // `(y, x) = (1, 2)` is the point `(2, 1)`.
            if let (Some((_, names, _)), Form::Bracketed { items, .. }) =
                (enclosed(sides[0]), &mut answer.form)
                && let [second, _, first] = names
                && (first.text, second.text) == ("x", "y")
            {
                items.reverse();
                answer.label = None;
            }
            answer.statement = self.statement(sides[0], Relation::Equal, sides[1]).ok();
            // `x = 2x - 5` gives `x` no value.
            let (name, folder) = (sides[0][0].text, &mut self.judge.folder);
            if let ([_], Form::Quantity { value, .. }) = (sides[0], &answer.form)
                && value.any_name(&mut |other| other == folder.name(name))
            {
                answer.form = Form::Statement;
            }
        }
        Ok(answer)
    }

    fn statement(
        &mut self,
        left: &[Token<'a>],
        relation: Relation,
        right: &[Token<'a>],
    ) -> Read<Condition> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        Ok(self.judge.condition(&left, relation, &right)?)
    }

    fn is_rounding(
        &mut self,
        exact: &[Token<'a>],
        relation: Relation,
        rounded: &[Token<'a>],
    ) -> bool {
        let number = |tokens: &[Token]| {
            tokens
                .iter()
                .take_while(|token| token.kind != Kind::Word)
                .count()
        };
        let (Ok(exact), Ok(rounded)) = (
            self.expr(&exact[..number(exact)]),
            self.expr(&rounded[..number(rounded)]),
        ) else {
            return false;
        };
        let sides = [&self.judge.side(&exact), &self.judge.side(&rounded)];
        let claim = self.judge.claim(sides[0], relation, sides[1]);
        self.judge.link(&Facts::default(), sides, relation, &claim) == Finding::Rounded
    }

    fn inequality(&mut self, sides: &[&[Token<'a>]], relations: &[Relation]) -> Read {
        let (mut parts, mut subjects, mut statement) = (Vec::new(), Vec::new(), None);
        for (pair, &relation) in sides.windows(2).zip(relations) {
            let is_infinite = |side: &[Token], sign| matches!(wording::fixed_form(side), Some(Form::Infinity { negative }) if negative == sign);
            if (relation == Relation::Less
                && (is_infinite(pair[0], true) || is_infinite(pair[1], false)))
                || (relation == Relation::Greater
                    && (is_infinite(pair[0], false) || is_infinite(pair[1], true)))
            {
                continue;
            }
            let (left, right) = (self.value(pair[0])?, self.value(pair[1])?);
            statement = Some(self.judge.condition(&left, relation, &right)?);
            let difference = self.judge.folder.arithmetic.subtract(&left, &right)?;
            match self.solution(&difference, relation) {
                Some((subject, region)) => {
                    subjects.push(subject);
                    parts.push(region);
                }
                None if sides.len() == 2 => {
                    return Ok(Answer {
                        statement,
                        ..Form::Statement.into()
                    });
                }
                None => return Err(Unread::Malformed),
            }
        }
        subjects.dedup();
        if subjects.len() > 1 {
            return Err(Unread::Malformed);
        }
        Ok(Answer {
            label: subjects.pop(),
            statement: statement.filter(|_| sides.len() == 2),
            ..Form::Region(Region::Intersection(parts)).into()
        })
    }

    /// The name in `difference`, and where it makes `difference RELATION 0` true, if that is linear.
    fn solution(&mut self, difference: &Value, relation: Relation) -> Option<(String, Region)> {
        let (unknown, known): (Vec<_>, Vec<_>) = difference
            .terms
            .iter()
            .cloned()
            .partition(|(atom, _)| atom.any_name(&mut |_| true));
        let [(atom, slope)] = &unknown[..] else {
            return None;
        };
        let name = match atom {
            Atom::Name(name) => *name,
            Atom::Compound(call) if let Operator::Unknown(name) = call.operator => name,
            _ => return None,
        };
        let rest = Value {
            constant: difference.constant.clone(),
            terms: known,
        };
        let at = self
            .judge
            .folder
            .arithmetic
            .divide(&rest, &(-slope).into())
            .ok()?;
        let end = |closed| {
            Some(End {
                at: at.clone(),
                closed,
            })
        };
        let region = match if *slope < dashu_ratio::RBig::ZERO {
            relation.flipped()
        } else {
            relation
        } {
            Relation::Less => Region::Interval(None, end(false)),
            Relation::AtMost => Region::Interval(None, end(true)),
            Relation::Greater => Region::Interval(end(false), None),
            Relation::AtLeast => Region::Interval(end(true), None),
            Relation::Unequal => Region::Complement(Box::new(Region::point(at))),
            Relation::Equal | Relation::About => Region::point(at),
        };
        Some((self.judge.folder.spelling(name).to_owned(), region))
    }

    /// `x < 1 or x > 3` is a union and `x > 1 and x < 3` an intersection. A comma may be either.
    pub(super) fn joined_inequalities(
        &mut self,
        items: &[Answer],
        tokens: &[Token],
    ) -> Option<Answer> {
        let label = &items.first()?.label;
        let is_region = |item: &Answer| matches!(item.form, Form::Region(_));
        let is_or = tokens.iter().any(|token| token.is_word(&["or"]));
        let is_unbounded = |item: &Answer| matches!(&item.form, Form::Bracketed { items, .. } if items.iter().any(|end| matches!(end.form, Form::Infinity { .. })));
        if !items
            .iter()
            .any(|item| is_region(item) || is_unbounded(item))
            || items
                .iter()
                .any(|item| item.label.is_some() && item.label != *label)
        {
            return None;
        }
        let parts = items
            .iter()
            .map(|item| self.region_of(item))
            .collect::<Option<Vec<_>>>()?;
        let meet = Region::Intersection(parts.clone());
        let is_and = tokens.iter().any(|token| token.is_word(&["and"])) && label.is_some();
        let is_union = is_or
            || (!is_and && self.same_region(&meet, &Region::Union(Vec::new())) == Status::Right);
        Some(Answer {
            label: label.clone(),
            ..Form::Region(if is_union { Region::Union(parts) } else { meet }).into()
        })
    }

    /// The answer as a set of real numbers, if it can be one.
    pub(super) fn region_of(&mut self, answer: &Answer) -> Option<Region> {
        let number = |answer: &Answer| match &answer.form {
            Form::Quantity { value, unit } if !unit.is_percent => Some(value.clone()),
            _ => None,
        };
        match &answer.form {
            Form::Region(region) => Some(region.clone()),
            Form::Quantity { .. } if answer.label.is_some() => number(answer).map(Region::point),
            Form::List(items) => Some(Region::Union(
                items
                    .iter()
                    .map(|item| number(item).map(Region::point))
                    .collect::<Option<_>>()?,
            )),
            Form::Bracketed { open, close, items } => {
                let end =
                    |item: &Answer, bracket: Bracket, is_low: bool| match (&item.form, bracket) {
                        (Form::Infinity { negative }, Bracket::Round) if *negative == is_low => {
                            Some(None)
                        }
                        (_, Bracket::Round | Bracket::Square) => Some(Some(End {
                            at: number(item)?,
                            closed: bracket == Bracket::Square,
                        })),
                        _ => None,
                    };
                let [low, high] = &items[..] else { return None };
                let (low, high) = (end(low, *open, true)?, end(high, *close, false)?);
                let is_backward = low.as_ref().zip(high.as_ref()).is_some_and(|(low, high)| {
                    self.order(&low.at, &high.at) != Some(Ordering::Less)
                });
                (!is_backward).then_some(Region::Interval(low, high))
            }
            _ => None,
        }
    }
}
