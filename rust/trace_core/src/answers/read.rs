//! Reading the structure of an answer. Every token is accounted for, or the answer is unread.

use dashu_ratio::RBig;

use super::model::{Answer, Form, Unread};
use super::region::Region;
use super::{units, wording};
use crate::exact::{Condition, Trouble, Value};
use crate::logic::Judge;
use crate::syntax::{Bracket, Expr, Kind, ParseError, Token, parse_expr, split_outside_brackets};

const MAX_DEPTH: usize = 12;
const MAX_ITEMS: usize = 400;
const MAX_PLUS_MINUS: usize = 3;

pub type Read<T = Answer> = Result<T, Unread>;

impl From<Trouble> for Unread {
    fn from(trouble: Trouble) -> Unread {
        if trouble == Trouble::Undefined {
            Unread::Undefined
        } else {
            Unread::TooLarge
        }
    }
}

pub struct Reader<'r, 'a, 'o> {
    pub judge: &'r mut Judge<'a, 'o>,
    /// What must hold for all that was read to be defined.
    pub domain: Vec<Condition>,
    depth: usize,
    items: usize,
}

/// The brackets around all of `tokens`, and what they hold.
pub fn enclosed<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Kind, &'t [Token<'a>], Kind)> {
    let [open, inner @ .., close] = tokens else {
        return None;
    };
    let mut depth = 1;
    let stays_inside = |token: &Token| {
        depth += token.kind.nesting();
        depth > 0
    };
    (open.kind.nesting() > 0 && close.kind.nesting() < 0 && inner.iter().all(stays_inside))
        .then_some((open.kind, inner, close.kind))
}

fn is_separator(token: &Token) -> bool {
    matches!(token.kind, Kind::Comma | Kind::Semicolon | Kind::RowEnd)
        || token.is_word(&["or", "and"])
}

impl<'r, 'a, 'o> Reader<'r, 'a, 'o> {
    pub fn new(judge: &'r mut Judge<'a, 'o>) -> Self {
        Reader {
            judge,
            domain: Vec::new(),
            depth: 0,
            items: 0,
        }
    }

    /// One answer, or a list of them.
    pub fn answer(&mut self, tokens: &[Token<'a>]) -> Read {
        let tokens = wording::trim(tokens);
        let mut items = self.items(tokens)?;
        if items.len() == 1 {
            return Ok(items.remove(0));
        }
        // `x = 3 or y = 2` is neither a point nor the solutions of one equation.
        let stem = |item: &Answer| item.label.as_ref().and_then(|label| label.chars().next());
        let is_mixed = items.windows(2).any(|pair| {
            stem(&pair[0])
                .zip(stem(&pair[1]))
                .is_some_and(|(a, b)| a != b)
        });
        if is_mixed && tokens.iter().any(|token| token.is_word(&["or"])) {
            return Err(Unread::Malformed);
        }
        let mut answer = self
            .joined_inequalities(&items, tokens)
            .unwrap_or_else(|| Form::List(items).into());
        answer.spelling = wording::spelling(tokens);
        Ok(answer)
    }

    fn items(&mut self, tokens: &[Token<'a>]) -> Read<Vec<Answer>> {
        let mut items = Vec::new();
        let parts = split_outside_brackets(tokens, is_separator);
        let mut offset = 0;
        for part in parts {
            // The only separators that may meet are those of "1, 2, and 3".
            let is_serial = offset > 0
                && tokens[offset - 1].kind == Kind::Comma
                && tokens
                    .get(offset)
                    .is_some_and(|next| next.kind == Kind::Word);
            offset += part.len() + 1;
            if !part.is_empty() || !is_serial {
                self.each_sign(part, &mut items)?;
            }
        }
        Ok(items)
    }

    /// An item for each choice of its `±` signs. Beside a `∓`, they all change together.
    fn each_sign(&mut self, tokens: &[Token<'a>], items: &mut Vec<Answer>) -> Read<()> {
        let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
        let choices = match (count(Kind::PlusMinus), count(Kind::MinusPlus)) {
            _ if count(Kind::Open(Bracket::Set)) > 0 => 0,
            (free, 0) => free,
            _ => 1,
        };
        if choices == 0 {
            items.push(self.item(tokens)?);
            return Ok(());
        }
        if choices > MAX_PLUS_MINUS {
            return Err(Unread::TooLarge);
        }
        for signs in 0..1 << choices {
            let mut seen = 0;
            let choose = |token: &Token<'a>| {
                if !matches!(token.kind, Kind::PlusMinus | Kind::MinusPlus) {
                    return *token;
                }
                let is_upper = (signs >> (seen % choices)) & 1 == 0;
                seen += 1;
                let (kind, text) = if is_upper == (token.kind == Kind::PlusMinus) {
                    (Kind::Plus, "+")
                } else {
                    (Kind::Minus, "-")
                };
                Token {
                    kind,
                    text,
                    ..*token
                }
            };
            items.push(self.item(&tokens.iter().map(choose).collect::<Vec<_>>())?);
        }
        Ok(())
    }

    pub(super) fn item(&mut self, tokens: &[Token<'a>]) -> Read {
        self.items += 1;
        self.judge.folder.arithmetic.spend(tokens.len())?;
        if self.depth == MAX_DEPTH || self.items > MAX_ITEMS {
            return Err(Unread::TooLarge);
        }
        let tokens = wording::without_lead_in(wording::trim(tokens));
        self.depth += 1;
        let read = self.form(tokens);
        self.depth -= 1;
        let mut answer = match read {
            Err(Unread::Malformed) if wording::is_text(tokens) => Form::Text.into(),
            read => read?,
        };
        if answer.spelling.is_empty() {
            answer.spelling = wording::spelling(tokens);
        }
        Ok(answer)
    }

    fn form(&mut self, tokens: &[Token<'a>]) -> Read {
        if let Some(form) = wording::fixed_form(tokens) {
            return Ok(form.into());
        }
        if let Some((letter, option)) = wording::choice(tokens) {
            return Ok(Form::Choice(letter, Box::new(self.item(option)?)).into());
        }
        let sides = split_outside_brackets(tokens, |token| {
            matches!(token.kind, Kind::Relation(_) | Kind::In)
        });
        if sides.len() > 1 {
            return self.relation(tokens, &sides);
        }
        if let Some(region) = self.set_operation(tokens)? {
            return Ok(Form::Region(region).into());
        }
        if let Some(at) = tokens.iter().position(|token| token.kind == Kind::Begin) {
            return self.matrix(&tokens[..at], &tokens[at..]);
        }
        match enclosed(tokens) {
            Some((Kind::Open(Bracket::Set), inner, Kind::Close(Bracket::Set))) => {
                return self.set(inner);
            }
            Some((Kind::Open(open), inner, Kind::Close(close)))
                if split_outside_brackets(inner, |token| {
                    matches!(token.kind, Kind::Comma | Kind::Semicolon)
                })
                .len()
                    > 1 =>
            {
                let items = self.items(inner)?;
                return Ok(if open == Bracket::Brace {
                    Form::List(items)
                } else {
                    Form::Bracketed { open, close, items }
                }
                .into());
            }
            _ => {}
        }
        let terms = split_outside_brackets(tokens, |token| token.kind == Kind::Colon);
        if terms.len() > 1 && !wording::is_clock_time(tokens) {
            return Ok(Form::Ratio(
                terms
                    .into_iter()
                    .map(|term| self.value(term))
                    .collect::<Read<_>>()?,
            )
            .into());
        }
        self.quantity(tokens)
    }

    pub(super) fn expr(&mut self, tokens: &[Token<'a>]) -> Read<Expr<'a>> {
        let expr = parse_expr(tokens).map_err(|error| {
            if error == ParseError::TooDeep {
                Unread::TooLarge
            } else {
                Unread::Malformed
            }
        })?;
        self.judge.folder.scope.observe(&expr);
        Ok(expr)
    }

    pub(super) fn value(&mut self, tokens: &[Token<'a>]) -> Read<Value> {
        let expr = self.expr(tokens)?;
        Ok(self.judge.folder.fold(&expr, &mut self.domain)?)
    }

    fn quantity(&mut self, tokens: &[Token<'a>]) -> Read {
        let (currency, bare): (Vec<Token>, Vec<Token>) = tokens
            .iter()
            .partition(|token| token.kind == Kind::Currency);
        if currency.len() > 1 {
            return Err(Unread::Malformed);
        }
        let measured =
            units::split(&bare, currency.first().map(|sign| sign.text)).ok_or(Unread::Malformed)?;
        let value = self.value(measured.body)?;
        let value = self
            .judge
            .folder
            .arithmetic
            .scale(&value, &RBig::from(measured.scale))?;
        Ok(Form::Quantity {
            value,
            unit: measured.unit,
        }
        .into())
    }

    /// `\frac{1}{3} \begin{pmatrix} 1 \\ 2 \end{pmatrix}`
    fn matrix(&mut self, factor: &[Token<'a>], environment: &[Token<'a>]) -> Read {
        let (mut factor, mut environment) = (factor, environment);
        if let ([rest @ .., open], [inner @ .., close]) = (factor, environment)
            && matches!((open.kind, close.kind), (Kind::Open(_), Kind::Close(_)))
        {
            (factor, environment) = (rest, inner);
        }
        let Some((Kind::Begin, body, Kind::End)) = enclosed(environment) else {
            return Err(Unread::Malformed);
        };
        // A `vmatrix` is a determinant.
        if !matches!(
            environment[0].text,
            "pmatrix" | "bmatrix" | "matrix" | "smallmatrix" | "array"
        ) {
            return Err(Unread::Malformed);
        }
        let factor = match factor {
            [] => Value::ratio(1, 1),
            [sign] if sign.kind == Kind::Minus => Value::ratio(-1, 1),
            _ => {
                let factor = &factor
                    [..factor.len() - usize::from(factor[factor.len() - 1].kind == Kind::Times)];
                if split_outside_brackets(&factor[factor.len().min(1)..], |t| {
                    matches!(t.kind, Kind::Plus | Kind::Minus)
                })
                .len()
                    > 1
                    && enclosed(factor).is_none()
                {
                    return Err(Unread::Malformed);
                }
                self.value(factor)?
            }
        };
        let (mut columns, mut entries) = (None, Vec::new());
        for row in split_outside_brackets(body, |token| token.kind == Kind::RowEnd)
            .into_iter()
            .filter(|row| !row.is_empty())
        {
            let cells = split_outside_brackets(row, |token| token.kind == Kind::Ampersand);
            if *columns.get_or_insert(cells.len()) != cells.len() {
                return Err(Unread::Malformed);
            }
            for cell in cells {
                let entry = self.value(cell)?;
                entries.push(self.judge.folder.arithmetic.multiply(&factor, &entry)?);
            }
        }
        Ok(Form::Matrix {
            columns: columns.ok_or(Unread::Malformed)?,
            entries,
        }
        .into())
    }

    /// `\{1, 2\}` or `\{x \mid x > 2\}`
    fn set(&mut self, inner: &[Token<'a>]) -> Read {
        if inner.is_empty() {
            return Ok(Form::List(Vec::new()).into());
        }
        if let [name, rest @ ..] = inner
            && name.kind == Kind::Name
        {
            let rest = match rest {
                [within, reals, rest @ ..]
                    if (within.kind, reals.kind) == (Kind::In, Kind::Reals) =>
                {
                    rest
                }
                _ => rest,
            };
            if let [bar, condition @ ..] = rest
                && matches!(bar.kind, Kind::Bar | Kind::Colon)
            {
                let answer = self.answer(condition)?;
                return if answer.label.as_deref() == Some(name.text) {
                    Ok(Answer {
                        label: None,
                        ..answer
                    })
                } else {
                    Err(Unread::Malformed)
                };
            }
        }
        Ok(Form::List(self.items(inner)?).into())
    }

    /// Unions, intersections and differences, from left to right.
    fn set_operation(&mut self, tokens: &[Token<'a>]) -> Read<Option<Region>> {
        let is_operator = |token: &Token| {
            matches!(
                token.kind,
                Kind::Union | Kind::Intersection | Kind::SetMinus
            )
        };
        let parts = split_outside_brackets(tokens, |token| {
            is_operator(token) || (token.kind == Kind::Minus && tokens[0].kind == Kind::Reals)
        });
        if parts.len() == 1 {
            return Ok(None);
        }
        let (mut region, mut offset) = (Region::Union(Vec::new()), 0);
        for part in parts {
            let answer = self.item(part)?;
            let next = self.region_of(&answer).ok_or(Unread::Malformed)?;
            region = match offset {
                0 => next,
                _ if tokens[offset - 1].kind == Kind::Union => Region::Union(vec![region, next]),
                _ if tokens[offset - 1].kind == Kind::Intersection => {
                    Region::Intersection(vec![region, next])
                }
                _ => Region::Intersection(vec![region, Region::Complement(Box::new(next))]),
            };
            offset += part.len() + 1;
        }
        Ok(Some(region))
    }
}
