//! Reading the lines of a trace, without judging them.

use crate::exact::Scope;
use crate::report::{Line, LineKind, MAX_LINE_LENGTH, MAX_LINES, MAX_TEXT_LENGTH, Verdict};
use crate::syntax::{
    Chain, Commas, Dialect, Expr, Kind, Node, ParseError, Relation, Span, lex, parse_chain,
    parse_expr, split_outside_brackets,
};

pub enum Statement<'a> {
    /// Prose, or a line whose verdict was clear from its form.
    Nothing,
    Given(Vec<Chain<'a>>),
    Goal(Expr<'a>),
    Eq {
        chain: Chain<'a>,
        assumed: bool,
    },
    Check(Chain<'a>),
    Answer(Span),
}

pub struct Reading<'a> {
    pub lines: Vec<Line>,
    pub statements: Vec<Statement<'a>>,
    /// Whether every line was read.
    pub complete: bool,
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// The non-blank lines, trimmed, with their numbers.
fn lines_of(text: &str) -> impl Iterator<Item = (usize, Span)> {
    let (mut start, mut number) = (0, 1);
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    ends.filter_map(move |end| {
        let (line, line_number) = (text[start..end].trim_start_matches(is_blank), number);
        start = end + 1;
        number += usize::from(!text[end..].starts_with("\r\n"));
        let (from, length) = (end - line.len(), line.trim_end_matches(is_blank).len());
        (length > 0).then_some((
            line_number,
            Span {
                start: from,
                end: from + length,
            },
        ))
    })
}

/// The keyword of a line, its tag, and the text after the colon.
fn keyword(line: &str) -> Option<(LineKind, &str, &str)> {
    use LineKind::*;
    const KEYWORDS: [(&str, LineKind); 6] = [
        ("eq", Eq),
        ("given", Given),
        ("goal", Goal),
        ("check", Check),
        ("note", Note),
        ("ans", Ans),
    ];
    let starts = |word: &str| {
        line.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let (word, kind) = KEYWORDS.into_iter().find(|(word, _)| starts(word))?;
    let rest = line[word.len()..].trim_start();
    let (tag, rest) = match rest.strip_prefix('[') {
        Some(tagged) if kind == Eq => tagged.split_once(']')?,
        _ => ("", rest),
    };
    Some((
        kind,
        tag.trim(),
        rest.trim_start().strip_prefix(':')?.trim_start(),
    ))
}

/// Whether a text is meant as a trace. Prose may well have a line that starts "Check:".
pub fn is_trace(text: &str) -> bool {
    let (mut has_answer, mut has_other) = (false, false);
    lines_of(text)
        .filter_map(|(_, span)| keyword(&text[span.start..span.end]))
        .any(|(kind, ..)| {
            has_answer |= kind == LineKind::Ans;
            has_other |= !matches!(kind, LineKind::Ans | LineKind::Note);
            kind == LineKind::Eq || (has_answer && has_other)
        })
}

/// Which lines may still come.
#[derive(Default)]
struct Progress {
    has_goal: bool,
    has_steps: bool,
    has_answer: bool,
}

impl Progress {
    /// Why a line of this kind is out of place, if it is.
    fn advance(&mut self, kind: LineKind) -> Option<&'static str> {
        match kind {
            _ if self.has_answer => return Some("nothing may follow the ANS line"),
            LineKind::Given | LineKind::Goal if self.has_steps => {
                return Some("GIVEN and GOAL must come before the first EQ or CHECK");
            }
            LineKind::Goal if self.has_goal => return Some("there may be only one GOAL"),
            LineKind::Goal => self.has_goal = true,
            LineKind::Eq | LineKind::Check => self.has_steps = true,
            LineKind::Ans => self.has_answer = true,
            LineKind::Given | LineKind::Note => {}
        }
        None
    }
}

pub fn read(text: &str) -> Reading<'_> {
    let mut reading = Reading {
        lines: Vec::new(),
        statements: Vec::new(),
        complete: true,
    };
    let (mut progress, mut length) = (Progress::default(), 0);
    for (number, span) in lines_of(text) {
        let found = keyword(&text[span.start..span.end]);
        let mut line = Line::new(number, found.map(|(kind, ..)| kind), span);
        let mut statement = Statement::Nothing;
        if reading.lines.len() == MAX_LINES || length > MAX_TEXT_LENGTH {
            line = Line::new(
                number,
                None,
                Span {
                    end: text.len(),
                    ..span
                },
            );
            line.record(
                Verdict::Uncheckable,
                "the trace is too long; the rest was not read",
                span,
            );
            reading.complete = false;
        } else if let Some((kind, tag, body)) = found {
            let body = Span {
                start: span.end - body.len(),
                end: span.end,
            };
            if let Some(reason) = progress.advance(kind) {
                line.record(Verdict::Malformed, reason, span);
            } else if kind == LineKind::Ans {
                statement = Statement::Answer(body);
            } else if body.end - body.start <= MAX_LINE_LENGTH {
                length += body.end - body.start;
                statement = parse(text, body, tag, &mut line);
            } else if matches!(kind, LineKind::Eq | LineKind::Check) {
                line.record(Verdict::Uncheckable, "the line is too long to check", span);
            }
        } else {
            line.record(
                Verdict::Malformed,
                "a line must start with GIVEN:, GOAL:, EQ:, CHECK:, NOTE: or ANS:",
                span,
            );
        }
        reading.lines.push(line);
        reading.statements.push(statement);
        if !reading.complete {
            break;
        }
    }
    reading
}

fn parse<'a>(text: &'a str, body: Span, tag: &str, line: &mut Line) -> Statement<'a> {
    if line.kind == Some(LineKind::Note) {
        return Statement::Nothing;
    }
    let tokens = lex(text, body, Dialect::Trace, Commas::Group);
    match line.kind {
        Some(LineKind::Goal) => {
            return parse_expr(&tokens).map_or(Statement::Nothing, Statement::Goal);
        }
        Some(LineKind::Given) => {
            let parts = split_outside_brackets(&tokens, |token| {
                matches!(token.kind, Kind::Comma | Kind::Semicolon)
            });
            let relation = |part| {
                parse_chain(part)
                    .ok()
                    .filter(|chain| !chain.relations.is_empty())
            };
            return parts
                .into_iter()
                .map(relation)
                .collect::<Option<_>>()
                .map_or(Statement::Nothing, Statement::Given);
        }
        _ => {}
    }
    let (verdict, reason, part) = match parse_chain(&tokens) {
        Ok(chain) if chain.relations.is_empty() => {
            (Verdict::Malformed, "it needs two sides, as in a = b", body)
        }
        Ok(chain) if line.kind == Some(LineKind::Check) => return Statement::Check(chain),
        Ok(chain)
            if chain
                .relations
                .iter()
                .all(|relation| relation.is_equation()) =>
        {
            return Statement::Eq {
                chain,
                assumed: tag.eq_ignore_ascii_case("assume"),
            };
        }
        Ok(_) => (
            Verdict::Malformed,
            "EQ takes only = and ≈; an inequality goes in a CHECK",
            body,
        ),
        Err(ParseError::TooDeep) => (
            Verdict::Uncheckable,
            "it is nested too deeply to check",
            body,
        ),
        Err(ParseError::Unexpected(part)) => {
            (Verdict::Malformed, "this cannot be read as math here", part)
        }
        Err(ParseError::Unfinished(_)) if tokens.is_empty() => {
            (Verdict::Malformed, "it is empty", line.span)
        }
        Err(ParseError::Unfinished(part)) => {
            (Verdict::Malformed, "the expression is unfinished", part)
        }
    };
    line.record(verdict, reason, part);
    Statement::Nothing
}

/// `e` is Euler's number unless the trace asks for it, defines it or states a fact about it.
pub fn scope(statements: &[Statement]) -> Scope {
    fn uses_e(expr: &Expr) -> bool {
        match &expr.node {
            Node::Name(name) => *name == "e",
            Node::Call(..) => false,
            Node::Power(pair) if pair[0].as_name() == Some("e") => {
                matches!(pair[1].node, Node::Number("2"))
            }
            _ => expr.children().iter().any(uses_e),
        }
    }
    let is_about_e = |chain: &Chain| {
        chain.sides[0]
            .as_name()
            .map_or_else(|| chain.sides.iter().any(uses_e), |name| name == "e")
    };
    let (mut scope, mut e_is_a_name) = (Scope::default(), false);
    for statement in statements {
        let (chains, states_facts) = match statement {
            Statement::Given(chains) => (&chains[..], true),
            Statement::Eq { chain, assumed } => {
                e_is_a_name |=
                    chain.sides[0].as_name() == Some("e") && chain.relations[0] == Relation::Equal;
                (std::slice::from_ref(chain), *assumed)
            }
            Statement::Check(chain) => (std::slice::from_ref(chain), false),
            Statement::Goal(goal) => {
                e_is_a_name |= goal.as_name() == Some("e");
                continue;
            }
            Statement::Nothing | Statement::Answer(_) => continue,
        };
        e_is_a_name |= states_facts && chains.iter().any(is_about_e);
        chains
            .iter()
            .flat_map(|chain| &chain.sides)
            .for_each(|side| scope.observe(side));
    }
    scope.e_is_euler = !e_is_a_name;
    scope
}
