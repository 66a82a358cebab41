//! One lexer, parser and AST for plain and LaTeX math.

mod ast;
mod lexer;
pub mod number;
mod parser;
mod spaces;
mod symbols;
mod token;

pub use ast::{Chain, Expr, Function, Node, Relation, Span};
pub use lexer::{Commas, lex};
pub use parser::{ParseError, parse_chain, parse_expr};
pub use spaces::with_plain_spaces;
pub use token::{Bracket, Dialect, Infix, Kind, Token, span_of, split_outside_brackets};
