//! Text to tokens, in one pass. It never fails: what it does not know becomes `Kind::Other`.

use super::symbols::{self, Command};
use super::{Bracket, Dialect, Kind, Span, Token, number};
use crate::words;

/// Whether `1,200` may be one number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commas {
    /// Yes, except directly inside brackets that hold a list.
    Group,
    Separate,
}

/// The tokens of `text[span]`, with spans that count from the start of `text`.
pub fn lex(text: &str, span: Span, dialect: Dialect, commas: Commas) -> Vec<Token<'_>> {
    let mut lexer = Lexer {
        text: &text[..span.end],
        at: span.start,
        dialect,
        commas,
        spaced: true,
        open: Vec::new(),
        tokens: Vec::with_capacity((span.end - span.start).min(4096)),
    };
    while let Some(first) = lexer.rest().chars().next() {
        lexer.step(first);
    }
    lexer.tokens
}

/// Ways to write a degree sign. A trace has the first two.
const DEGREES: [&str; 7] = [
    "^\\circ",
    "^{\\circ}",
    "^ \\circ",
    "^{ \\circ }",
    "^{\\circ }",
    "^{o}",
    "^o",
];

enum Opened {
    Bracket {
        holds_list: bool,
    },
    /// The brace of a command such as `\text`, which leaves no token.
    Hidden {
        outer: Dialect,
    },
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
    commas: Commas,
    spaced: bool,
    open: Vec<Opened>,
    tokens: Vec<Token<'a>>,
}

fn prefix(text: &str, keep: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(keep).len()]
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !matches!(c, 'π' | 'ℝ' | 'º')
}

fn is_name_part(c: char) -> bool {
    is_letter(c) || c.is_ascii_digit()
}

/// What stands in the braces that `text` starts with, if it is short and all passes `keep`.
fn braced(text: &str, keep: impl Fn(char) -> bool) -> Option<&str> {
    let inner = prefix(text.strip_prefix('{')?, keep);
    (!inner.is_empty() && text[1 + inner.len()..].starts_with('}')).then_some(inner)
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip(&mut self, length: usize) {
        self.at += length;
        self.spaced = true;
    }

    fn push(&mut self, kind: Kind, length: usize) {
        self.push_as(kind, length, &self.rest()[..length]);
    }

    fn push_as(&mut self, kind: Kind, length: usize, text: &'a str) {
        let span = Span {
            start: self.at,
            end: self.at + length,
        };
        self.at += length;
        match kind {
            Kind::Currency if self.dialect == Dialect::Trace => return,
            Kind::Open(bracket) => {
                let holds_list = matches!(self.previous(1), Some(Kind::Function(f)) if f.takes_a_list())
                    || (self.dialect == Dialect::Latex && bracket != Bracket::Brace);
                self.open.push(Opened::Bracket { holds_list });
            }
            Kind::Close(bracket) => match self.open.last() {
                Some(&Opened::Hidden { outer }) if bracket == Bracket::Brace => {
                    self.open.pop();
                    self.dialect = outer;
                    return;
                }
                Some(Opened::Bracket { .. }) => drop(self.open.pop()),
                _ => {}
            },
            _ => {}
        }
        self.tokens.push(Token {
            kind,
            text,
            span,
            spaced: self.spaced,
            dialect: self.dialect,
        });
        self.spaced = false;
    }

    fn is_in_latex(&self) -> bool {
        self.dialect == Dialect::Latex || matches!(self.open.last(), Some(Opened::Hidden { .. }))
    }

    fn previous(&self, back: usize) -> Option<Kind> {
        Some(self.tokens[self.tokens.len().checked_sub(back)?].kind)
    }

    fn step(&mut self, first: char) {
        let rest = self.rest();
        match first {
            '\n' | '\r' if self.dialect == Dialect::Text => self.push(Kind::Newline, 1),
            '0'..='9' | '.' => self.number(),
            '\\' => self.command(),
            '~' if !rest.starts_with("~=") && self.is_in_latex() => self.skip(1),
            '\u{feff}' | '\u{200b}' => self.skip(first.len_utf8()),
            _ if first.is_whitespace() => self.skip(first.len_utf8()),
            _ if is_letter(first) => self.letters(),
            '^' if let Some(degree) = DEGREES
                .iter()
                .take(if self.is_in_latex() { DEGREES.len() } else { 2 })
                .find(|degree| rest.starts_with(*degree)) =>
            {
                self.push_as(Kind::Degree, degree.len(), "°");
            }
            _ if !first.is_ascii() && number::scan_superscript(rest) > 0 => {
                self.push(Kind::Superscript, number::scan_superscript(rest));
            }
            // Outside a trace, `5!=120` is a factorial.
            '!' if !self.spaced
                && self.dialect != Dialect::Trace
                && self.previous(1) != Some(Kind::Name) =>
            {
                self.push(Kind::Bang, 1);
            }
            _ => {
                let (kind, length) = symbols::sign(rest, first);
                self.push(kind, length);
            }
        }
    }

    fn number(&mut self) {
        let rest = self.rest();
        let is_fraction = |kind| matches!(kind, Some(Kind::Frac | Kind::Binom));
        let is_argument = is_fraction(self.previous(1))
            || (is_fraction(self.previous(2)) && self.previous(1) == Some(Kind::Number));
        let length = if rest.starts_with('.') {
            let ends_sentence = self.dialect == Dialect::Text
                && !self.spaced
                && matches!(self.previous(1), Some(Kind::Word | Kind::Period));
            if ends_sentence {
                0
            } else {
                number::scan(rest, self.dialect, false)
            }
        } else if is_argument {
            1 // `\frac12`
        } else {
            let in_list = matches!(self.open.last(), Some(Opened::Bracket { holds_list: true }));
            number::scan(rest, self.dialect, self.commas == Commas::Group && !in_list)
        };
        self.push(
            if length == 0 {
                Kind::Period
            } else {
                Kind::Number
            },
            length.max(1),
        );
    }

    fn letters(&mut self) {
        let rest = self.rest();
        let run = prefix(rest, is_letter);
        let numbered = ["log2", "log10"]
            .into_iter()
            .find(|name| rest.starts_with(name));
        for name in numbered.into_iter().chain([run]) {
            if let Some(function) = symbols::function(name)
                && (rest[name.len()..].trim_start_matches(' ').starts_with('(')
                    || (self.dialect != Dialect::Text && symbols::needs_no_brackets(function)))
            {
                return self.push(Kind::Function(function), name.len());
            }
        }
        match self.dialect {
            Dialect::Trace => self.trace_name(),
            _ if run == "pi" => self.push(Kind::Pi, 2),
            Dialect::Text => self.push(Kind::Word, run.len()),
            Dialect::Latex if words::is_word_in_math(run, self.spaced) => {
                self.push(Kind::Word, run.len());
            }
            Dialect::Latex => {
                for (index, letter) in run.char_indices() {
                    let is_last = index + letter.len_utf8() == run.len();
                    self.name(letter.len_utf8(), is_last);
                }
            }
        }
    }

    fn trace_name(&mut self) {
        match prefix(self.rest(), is_name_part) {
            "pi" => self.push(Kind::Pi, 2),
            name => self.name(name.len(), true),
        }
    }

    /// A name, with its subscripts: `x_1`, `a_{n+1}`, `total_cost`.
    fn name(&mut self, mut length: usize, may_have_subscript: bool) {
        let rest = self.rest();
        while may_have_subscript && let Some(below) = rest[length..].strip_prefix('_') {
            let plain = prefix(below, is_name_part);
            length += 1 + match braced(below, |c| is_name_part(c) || "+-, ".contains(c)) {
                Some(inner) => inner.len() + 2,
                None if plain.is_empty() => break,
                None if self.dialect == Dialect::Trace => plain.len(),
                None => prefix(plain, |c| c.is_ascii_digit())
                    .len()
                    .max(plain.ceil_char_boundary(1)),
            };
        }
        let text = rest[..length].trim_start_matches('\\');
        let greek = text.parse().ok().and_then(symbols::greek_name);
        self.push_as(Kind::Name, length, greek.unwrap_or(text));
    }

    fn command(&mut self) {
        let after = &self.rest()[1..];
        let name = match prefix(after, |c| c.is_ascii_alphabetic()) {
            "" => &after[..after.ceil_char_boundary(1)],
            letters => letters,
        };
        let (length, argument) = (1 + name.len(), &after[name.len()..]);
        if matches!(name, "begin" | "end")
            && let Some(environment) = braced(argument, |c| c.is_ascii_alphabetic() || c == '*')
        {
            let mut used = environment.len() + 2;
            if (name, environment) == ("begin", "array") {
                used +=
                    braced(&argument[used..], |c| "lcr|@ ".contains(c)).map_or(0, |c| c.len() + 2);
            }
            let kind = if name == "end" {
                Kind::End
            } else {
                Kind::Begin
            };
            return self.push_as(kind, length + used, environment);
        }
        if name == "mathbb"
            && let Some(reals) = ["{R}", " R"]
                .iter()
                .find(|reals| argument.starts_with(*reals))
        {
            return self.push_as(Kind::Reals, length + reals.len(), "ℝ");
        }
        if name == "color"
            && self.dialect == Dialect::Latex
            && let Some(color) = braced(argument, is_letter)
        {
            return self.skip(length + color.len() + 2);
        }
        // The extra height in `\\[4pt]`.
        if name == "\\"
            && let Some(height) = argument
                .strip_prefix('[')
                .map(|rest| prefix(rest, |c| is_name_part(c) || c == '.'))
            && height.ends_with(char::is_alphabetic)
            && height.len() > 2
            && argument[1 + height.len()..].starts_with(']')
        {
            return self.push_as(Kind::RowEnd, length + height.len() + 2, name);
        }
        let inner_dialect = match symbols::command(name) {
            Command::Token(Kind::Name) => return self.name(length, true),
            Command::Token(Kind::Currency) if name == "$" => return self.push(Kind::Currency, 2),
            Command::Token(kind) => return self.push_as(kind, length, name),
            Command::Word(word) => return self.push_as(Kind::Word, length, word),
            Command::Ignored => return self.skip(length),
            Command::Text => Dialect::Text,
            Command::Style => self.dialect,
        };
        let upright =
            braced(argument, |c| is_name_part(c) || c == '_').filter(|inner| match self.dialect {
                Dialect::Trace => inner_dialect == Dialect::Text,
                _ => name == "mathrm" && matches!(*inner, "e" | "i"),
            });
        let padded = argument.trim_start_matches(' ');
        if let Some(inner) = upright {
            self.push_as(Kind::Name, length + inner.len() + 2, inner);
        } else if self.dialect != Dialect::Trace && padded.starts_with('{') {
            self.open.push(Opened::Hidden {
                outer: self.dialect,
            });
            self.dialect = inner_dialect;
            self.skip(length + argument.len() - padded.len() + 1);
        } else {
            self.push(Kind::Other, length);
        }
    }
}
