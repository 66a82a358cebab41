//! One lexer, parser and AST for plain and LaTeX math, with exact rational evaluation.
