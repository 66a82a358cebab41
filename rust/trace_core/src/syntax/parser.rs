//! Tokens to trees. It reads all of its input or none: there is no recovery and no guessing.

mod calls;

use super::{
    Bracket, Chain, Dialect, Expr, Function, Infix, Kind, Node, Span, Token, number, span_of,
};

const MAX_DEPTH: usize = 100;
const DIGITS: [&str; 9] = ["0", "1", "2", "3", "4", "5", "6", "7", "8"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseError {
    Unexpected(Span),
    /// The text ended after this token, where more had to come.
    Unfinished(Span),
    TooDeep,
}

type Parsed<T> = Result<T, ParseError>;

pub fn parse_expr<'a>(tokens: &[Token<'a>]) -> Parsed<Expr<'a>> {
    Parser::all(tokens, Parser::stacked)
}

/// One expression, or several joined by relations.
pub fn parse_chain<'a>(tokens: &[Token<'a>]) -> Parsed<Chain<'a>> {
    Parser::all(tokens, Parser::chain)
}

struct Parser<'t, 'a> {
    tokens: &'t [Token<'a>],
    at: usize,
    depth: usize,
    /// Between bars, a bar after an operand closes; elsewhere it opens a factor.
    in_bars: bool,
}

fn wrap<'a>(node: fn(Box<Expr<'a>>) -> Node<'a>, inner: Expr<'a>) -> Expr<'a> {
    Expr {
        span: inner.span,
        node: node(Box::new(inner)),
    }
}

fn fraction<'a>(above: Expr<'a>, below: Expr<'a>) -> Node<'a> {
    Node::Product(vec![above, wrap(Node::Reciprocal, below)])
}

fn whole_number<'a>(expr: &Expr<'a>) -> Option<&'a str> {
    match expr.node {
        Node::Number(text) if number::is_integer(text) => Some(text),
        _ => None,
    }
}

fn is_proper_fraction(expr: &Expr) -> bool {
    if let Node::Product(parts) = &expr.node
        && let [
            above,
            Expr {
                node: Node::Reciprocal(below),
                ..
            },
        ] = &parts[..]
        && let (Some(above), Some(below)) = (whole_number(above), whole_number(below))
    {
        return (above.len(), above) < (below.len(), below);
    }
    false
}

impl<'t, 'a> Parser<'t, 'a> {
    fn all<T>(tokens: &'t [Token<'a>], rule: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut parser = Parser {
            tokens,
            at: 0,
            depth: 0,
            in_bars: false,
        };
        let parsed = rule(&mut parser)?;
        if parser.at < tokens.len() {
            Err(parser.error())
        } else {
            Ok(parsed)
        }
    }

    fn peek(&self) -> Option<Kind> {
        self.tokens.get(self.at).map(|token| token.kind)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == Some(kind);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, kind: Kind) -> Parsed<()> {
        if self.eat(kind) {
            Ok(())
        } else {
            Err(self.error())
        }
    }

    fn error(&self) -> ParseError {
        match self.tokens.get(self.at) {
            Some(token) => ParseError::Unexpected(token.span),
            None => {
                ParseError::Unfinished(self.tokens.last().map(|last| last.span).unwrap_or_default())
            }
        }
    }

    fn since(&self, start: usize, node: Node<'a>) -> Expr<'a> {
        Expr {
            node,
            span: span_of(&self.tokens[start..self.at]),
        }
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(ParseError::TooDeep)
        } else {
            Ok(())
        }
    }

    /// chain: sum (RELATION sum)*
    fn chain(&mut self) -> Parsed<Chain<'a>> {
        let mut chain = Chain {
            sides: vec![self.sum()?],
            relations: Vec::new(),
        };
        while let Some(Kind::Relation(relation)) = self.peek() {
            self.at += 1;
            chain.relations.push(relation);
            chain.sides.push(self.sum()?);
        }
        Ok(chain)
    }

    /// A flat node of the parts that `next` yields after `first`, or `first` if there are none.
    fn series(
        &mut self,
        first: fn(&mut Self) -> Parsed<Expr<'a>>,
        next: fn(&mut Self) -> Parsed<Option<Expr<'a>>>,
        node: fn(Vec<Expr<'a>>) -> Node<'a>,
    ) -> Parsed<Expr<'a>> {
        let (start, first) = (self.at, first(self)?);
        let Some(second) = next(self)? else {
            return Ok(first);
        };
        let mut parts = vec![first, second];
        while let Some(part) = next(self)? {
            parts.push(part);
        }
        Ok(self.since(start, node(parts)))
    }

    /// stacked: sum (("\over" | "\choose") sum)?
    fn stacked(&mut self) -> Parsed<Expr<'a>> {
        let (start, above) = (self.at, self.sum()?);
        let Some(Kind::Infix(infix)) = self.peek() else {
            return Ok(above);
        };
        self.at += 1;
        let node = match (infix, self.sum()?) {
            (Infix::Over, below) => fraction(above, below),
            (Infix::Choose, below) => Node::Call(Function::Binomial, vec![above, below]),
        };
        Ok(self.since(start, node))
    }

    /// sum: product (("+" | "-") product)*
    fn sum(&mut self) -> Parsed<Expr<'a>> {
        let term = |parser: &mut Self| {
            Ok(if parser.eat(Kind::Plus) {
                Some(parser.product()?)
            } else if parser.eat(Kind::Minus) {
                Some(wrap(Node::Negate, parser.product()?))
            } else {
                None
            })
        };
        self.series(Self::product, term, Node::Sum)
    }

    /// product: signed (("*" | "/") signed | follower)*
    fn product(&mut self) -> Parsed<Expr<'a>> {
        let factor = |parser: &mut Self| {
            Ok(match parser.peek() {
                _ if parser.eat(Kind::Times) => Some(parser.signed()?),
                _ if parser.eat(Kind::Divide) => Some(wrap(Node::Reciprocal, parser.signed()?)),
                // `3!7!`
                Some(Kind::Number)
                    if matches!(
                        parser.tokens[parser.at - 1],
                        Token {
                            kind: Kind::Bang,
                            dialect: Dialect::Latex,
                            ..
                        }
                    ) =>
                {
                    Some(parser.signed()?)
                }
                None | Some(Kind::Number | Kind::Open(Bracket::Brace)) => None,
                Some(Kind::Bar) if !parser.in_bars => Some(parser.signed()?),
                Some(kind) if kind.starts_operand() => Some(parser.signed()?),
                Some(_) => None,
            })
        };
        self.series(Self::signed, factor, Node::Product)
    }

    /// signed: ("+" | "-") signed | postfix ("^" signed)?
    fn signed(&mut self) -> Parsed<Expr<'a>> {
        let (start, depth) = (self.at, self.depth);
        self.descend()?;
        let expr = if self.eat(Kind::Plus) {
            self.signed()?
        } else if self.eat(Kind::Minus) {
            let inner = self.signed()?;
            self.since(start, Node::Negate(Box::new(inner)))
        } else {
            let base = self.postfix()?;
            if self.eat(Kind::Caret) {
                let exponent = self.exponent()?;
                self.since(start, Node::Power(Box::new([base, exponent])))
            } else {
                base
            }
        };
        self.depth = depth;
        Ok(expr)
    }

    /// In `x^2\frac12` the fraction is a factor, so the exponent is no mixed number.
    fn exponent(&mut self) -> Parsed<Expr<'a>> {
        match self.tokens[self.at..] {
            [
                Token {
                    kind: Kind::Number, ..
                },
                Token {
                    kind: Kind::Frac, ..
                },
                ..,
            ] => self.argument(),
            _ => self.signed(),
        }
    }

    /// postfix: atom ("!" | "%" | "°" | SUPERSCRIPT)*
    fn postfix(&mut self) -> Parsed<Expr<'a>> {
        let (start, mut expr) = (self.at, self.atom()?);
        while let Some(&token) = self.tokens.get(self.at) {
            let node = match token.kind {
                // `5!!` is a double factorial, which is not the factorial of `5!`.
                Kind::Bang if self.tokens[self.at - 1].kind == Kind::Bang => {
                    return Err(self.error());
                }
                Kind::Bang => Node::Call(Function::Factorial, vec![expr]),
                Kind::Percent => Node::Percent(Box::new(expr)),
                Kind::Degree => Node::Degrees(Box::new(expr)),
                Kind::Superscript => Node::Power(Box::new([
                    expr,
                    Expr {
                        node: Node::Number(token.text),
                        span: token.span,
                    },
                ])),
                _ => break,
            };
            self.at += 1;
            self.descend()?;
            expr = self.since(start, node);
        }
        Ok(expr)
    }

    fn atom(&mut self) -> Parsed<Expr<'a>> {
        let start = self.at;
        let token = *self.tokens.get(start).ok_or_else(|| self.error())?;
        let leaf = |text| Expr {
            node: Node::Number(text),
            span: token.span,
        };
        self.at += 1;
        let node = match token.kind {
            Kind::Number => self.number(leaf(token.text))?,
            Kind::Name => self.name(token)?,
            Kind::Pi => Node::Pi,
            Kind::Vulgar(above, below) => fraction(
                leaf(DIGITS[usize::from(above)]),
                leaf(DIGITS[usize::from(below)]),
            ),
            Kind::Frac => fraction(self.argument()?, self.argument()?),
            Kind::Binom => Node::Call(Function::Binomial, vec![self.argument()?, self.argument()?]),
            Kind::Function(function) => self.call(function)?,
            Kind::Open(bracket @ (Bracket::Round | Bracket::Square | Bracket::Brace)) => {
                self.enclosed(Kind::Close(bracket))?.node
            }
            Kind::Open(Bracket::Floor) => Node::Call(
                Function::Floor,
                vec![self.enclosed(Kind::Close(Bracket::Floor))?],
            ),
            Kind::Open(Bracket::Ceil) => Node::Call(
                Function::Ceil,
                vec![self.enclosed(Kind::Close(Bracket::Ceil))?],
            ),
            Kind::Bar => Node::Call(Function::Abs, vec![self.enclosed(Kind::Bar)?]),
            _ => return Err(ParseError::Unexpected(token.span)),
        };
        Ok(self.since(start, node))
    }

    /// A whole number followed by a proper fraction is their sum: `3\frac{2}{5}`.
    fn number(&mut self, whole: Expr<'a>) -> Parsed<Node<'a>> {
        let is_plain = |token: &Token| token.kind.nesting() != 0 || token.kind == Kind::Number;
        let rest = &self.tokens[self.at..];
        let length = match self.peek() {
            Some(Kind::Vulgar(..)) => 1,
            Some(Kind::Frac) => {
                1 + rest[1..]
                    .iter()
                    .take(6)
                    .take_while(|token| is_plain(token))
                    .count()
            }
            _ => return Ok(whole.node),
        };
        let mut ahead = Parser {
            tokens: &rest[..length],
            at: 0,
            ..*self
        };
        Ok(match ahead.atom() {
            Ok(part)
                if matches!(whole.node, Node::Number(text) if !text.contains(['.', '/', 'e']))
                    && is_proper_fraction(&part) =>
            {
                self.at += ahead.at;
                Node::Sum(vec![whole, part])
            }
            _ => whole.node,
        })
    }

    fn name(&mut self, token: Token<'a>) -> Parsed<Node<'a>> {
        if matches!(token.text, "f" | "g" | "h") && self.eat(Kind::Open(Bracket::Round)) {
            let argument = self.enclosed(Kind::Close(Bracket::Round))?;
            return Ok(Node::Apply(token.text, Box::new(argument)));
        }
        // Two words in a row are prose, not a product.
        let is_long = token
            .text
            .chars()
            .take(2)
            .filter(|c| c.is_ascii_alphabetic())
            .count()
            == 2
            && token.text.len() == token.span.end - token.span.start;
        let is_bare_word = |next: &Token| {
            next.text.len() == next.span.end - next.span.start
                && next.text.starts_with(|c: char| c.is_ascii_alphabetic())
        };
        match self.tokens.get(self.at) {
            Some(next) if is_long && is_bare_word(next) => Err(self.error()),
            _ => Ok(Node::Name(token.text)),
        }
    }

    fn enclosed(&mut self, close: Kind) -> Parsed<Expr<'a>> {
        let outer = std::mem::replace(&mut self.in_bars, close == Kind::Bar);
        let inner = self.stacked()?;
        self.in_bars = outer;
        self.expect(close)?;
        Ok(inner)
    }

    /// argument: "{" sum "}" | NUMBER | NAME | PI
    fn argument(&mut self) -> Parsed<Expr<'a>> {
        if self.eat(Kind::Open(Bracket::Brace)) {
            return self.enclosed(Kind::Close(Bracket::Brace));
        }
        let node = match self.tokens.get(self.at) {
            Some(&Token {
                kind: Kind::Number,
                text,
                ..
            }) => Node::Number(text),
            Some(&Token {
                kind: Kind::Name,
                text,
                ..
            }) => Node::Name(text),
            Some(Token { kind: Kind::Pi, .. }) => Node::Pi,
            _ => return Err(self.error()),
        };
        self.at += 1;
        Ok(self.since(self.at - 1, node))
    }
}
