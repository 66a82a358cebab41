//! Tokens.

use super::{Function, Relation, Span};

/// What a run of letters means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// One name: `total`.
    Trace,
    /// A product of one-letter names, `xy`, unless it is plainly a word.
    Latex,
    /// A word, as in prose and in `\text{}`.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Brace,
    Set,
    Angle,
    Floor,
    Ceil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Name,
    Word,
    Pi,
    /// A fraction in one character, as in `½`: its numerator and denominator.
    Vulgar(u8, u8),
    Superscript,
    Function(Function),
    Frac,
    Binom,
    Infix(Infix),
    Plus,
    Minus,
    PlusMinus,
    MinusPlus,
    Times,
    Divide,
    Caret,
    Underscore,
    Bang,
    Percent,
    Degree,
    Currency,
    Relation(Relation),
    Open(Bracket),
    Close(Bracket),
    Bar,
    Comma,
    Semicolon,
    Colon,
    Period,
    Ampersand,
    RowEnd,
    Newline,
    /// The text of these two is the environment's name.
    Begin,
    End,
    /// A math delimiter, such as `\(`.
    Edge,
    /// Something that stands between statements, such as `\quad` or `\implies`.
    Break,
    Infinity,
    Union,
    Intersection,
    SetMinus,
    In,
    EmptySet,
    Reals,
    /// Anything else. No rule accepts it, so it is never dropped in silence.
    Other,
}

impl Kind {
    pub fn starts_operand(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Number | Name | Pi | Vulgar(..) | Function(_) | Frac | Binom | Open(_)
        )
    }

    pub fn ends_operand(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Number
                | Name
                | Pi
                | Vulgar(..)
                | Superscript
                | Bang
                | Percent
                | Degree
                | Close(_)
                | Bar
        )
    }

    pub fn is_operator(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Plus | Minus | PlusMinus | MinusPlus | Times | Divide | Caret
        )
    }

    /// How this token changes the depth of brackets.
    pub fn nesting(self) -> isize {
        match self {
            Kind::Open(_) | Kind::Begin => 1,
            Kind::Close(_) | Kind::End => -1,
            _ => 0,
        }
    }
}

/// TeX's `{1 \over 2}` and `{5 \choose 2}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Over,
    Choose,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// The source text, or its usual spelling: `θ` and `\theta` are both "theta".
    pub text: &'a str,
    pub span: Span,
    /// Whether space comes before it.
    pub spaced: bool,
    pub dialect: Dialect,
}

impl Token<'_> {
    pub fn is_word(&self, words: &[&str]) -> bool {
        self.kind == Kind::Word
            && words
                .iter()
                .any(|word| word.eq_ignore_ascii_case(self.text))
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Token { kind, ..self }
    }
}

pub fn span_of(tokens: &[Token]) -> Span {
    tokens
        .first()
        .zip(tokens.last())
        .map_or_else(Span::default, |(a, b)| a.span.to(b.span))
}

/// Split at the separators that stand outside all brackets.
pub fn split_outside_brackets<'t, 'a>(
    tokens: &'t [Token<'a>],
    is_separator: impl Fn(&Token) -> bool,
) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let split = |token: &Token| {
        depth += token.kind.nesting();
        depth == 0 && is_separator(token)
    };
    tokens.split(split).collect()
}
