//! The rules for calls of named functions.

use super::{Parsed, Parser, whole_number};
use crate::syntax::{Bracket, Expr, Function, Kind, Node};

impl<'a> Parser<'_, 'a> {
    /// call: FUNCTION index? ("^" argument)? operands
    pub(super) fn call(&mut self, mut function: Function) -> Parsed<Node<'a>> {
        let start = self.at - 1;
        let index = match function {
            Function::Log if self.eat(Kind::Underscore) => Some(self.argument()?),
            Function::Root if self.eat(Kind::Open(Bracket::Square)) => {
                Some(self.enclosed(Kind::Close(Bracket::Square))?)
            }
            _ => None,
        };
        let mut power = if self.eat(Kind::Caret) {
            Some(self.argument()?)
        } else {
            None
        };
        if let Some(Expr {
            node: Node::Negate(one),
            ..
        }) = &power
            && whole_number(one) == Some("1")
        {
            (function, power) = match function {
                Function::Sin => (Function::Asin, None),
                Function::Cos => (Function::Acos, None),
                Function::Tan => (Function::Atan, None),
                _ => (function, power),
            };
        }
        let mut arguments = self.operands(function)?;
        arguments.extend(index);
        let call = Node::Call(function, arguments);
        Ok(match power {
            Some(exponent) => Node::Power(Box::new([self.since(start, call), exponent])),
            None => call,
        })
    }

    /// operands: "(" sum ("," sum)* ")" | signed, where `\sin 2x` takes the `x` and `\sqrt 2x` does not
    fn operands(&mut self, function: Function) -> Parsed<Vec<Expr<'a>>> {
        if self.eat(Kind::Open(Bracket::Round)) {
            let outer = std::mem::replace(&mut self.in_bars, false);
            let mut arguments = vec![self.sum()?];
            while self.eat(Kind::Comma) {
                arguments.push(self.sum()?);
            }
            self.in_bars = outer;
            self.expect(Kind::Close(Bracket::Round))?;
            return Ok(arguments);
        }
        let is_root = matches!(function, Function::Root | Function::Cbrt);
        let letter = |parser: &mut Self| match parser.peek() {
            Some(Kind::Name | Kind::Pi) => parser.signed().map(Some),
            _ => Ok(None),
        };
        Ok(vec![match self.peek() {
            Some(Kind::Open(Bracket::Brace)) => self.argument()?,
            Some(Kind::Number | Kind::Pi) if is_root => self.argument()?,
            _ if is_root => self.signed()?,
            _ => self.series(Self::signed, letter, Node::Product)?,
        }])
    }
}
