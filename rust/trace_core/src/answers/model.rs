//! What an answer can be.

use super::region::Region;
use super::units::Unit;
use crate::exact::{Condition, Value};
use crate::syntax::Bracket;

#[derive(Clone, Debug)]
pub struct Answer {
    pub form: Form,
    /// What it is called: the "x" of `x = 5` or `x > 5`, or the "x,y" of `(x, y) = (1, 2)`.
    pub label: Option<String>,
    /// How it reads as words: in lower case, without spaces, brackets or points.
    pub spelling: String,
    /// The relation that it states, if it states one.
    pub statement: Option<Condition>,
}

#[derive(Clone, Debug)]
pub enum Form {
    Quantity {
        value: Value,
        unit: Unit,
    },
    Infinity {
        negative: bool,
    },
    /// Words, which only their spelling can match.
    Text,
    /// A letter of a multiple choice, with the option that it stands for.
    Choice(char, Box<Answer>),
    /// Digits in a stated base.
    Numeral {
        digits: String,
        base: u32,
    },
    Ratio(Vec<Value>),
    /// A point, or an interval: `(1, 2)` may be either.
    Bracketed {
        open: Bracket,
        close: Bracket,
        items: Vec<Answer>,
    },
    /// Several answers in any order.
    List(Vec<Answer>),
    Matrix {
        columns: usize,
        entries: Vec<Value>,
    },
    Region(Region),
    /// An equation or inequality that gives no name its value.
    Statement,
}

impl From<Form> for Answer {
    fn from(form: Form) -> Answer {
        Answer {
            form,
            label: None,
            spelling: String::new(),
            statement: None,
        }
    }
}

impl From<Value> for Answer {
    fn from(value: Value) -> Answer {
        Form::Quantity {
            value,
            unit: Unit::default(),
        }
        .into()
    }
}

/// Why a text gives no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    Malformed,
    Undefined,
    TooLarge,
}
