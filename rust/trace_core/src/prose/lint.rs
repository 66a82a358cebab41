//! Judging the chains of equations found in prose.

use super::excuses::Suspect;
use super::runs::{Run, runs};
use super::tokens::tokens;
use crate::answers::final_answer_of_prose;
use crate::credit::{Needs, Seen, Step, numbers_in};
use crate::logic::{Ask, Facts, Finding, Judge, Oracle, Reply, Side};
use crate::report::{Line, LineKind, MAX_LINE_LENGTH, MAX_LINES, MAX_TEXT_LENGTH, Report, Verdict};
use crate::syntax::{
    Commas, Dialect, Expr, Kind, Node, Relation, Span, Token, lex, parse_expr, span_of,
    split_outside_brackets,
};

pub fn lint(text: &str, oracle: &mut dyn Oracle) -> Report {
    let head = &text[..text.floor_char_boundary(MAX_TEXT_LENGTH)];
    let stream = tokens(head);
    let runs = runs(&stream);
    let mut chains: Vec<_> = runs
        .chunk_by(|_, next| next.joined_by.is_some())
        .filter(|chain| chain.len() > 1)
        .collect();
    chains.sort_by_key(|chain| chain[0].math[0].span.start);

    let mut linter = Linter {
        judge: Judge::new(oracle),
        stream: &stream,
        seen: Seen::default(),
        has_substance: false,
    };
    let (mut lines, mut steps, mut number, mut counted) = (Vec::new(), Vec::new(), 1, 0);
    for chain in chains.iter().take(MAX_LINES) {
        let span = span_of(&chain[0].math).to(span_of(&chain[chain.len() - 1].math));
        number += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..span.start]).count();
        counted = span.start;
        let mut line = Line::new(number, Some(LineKind::Eq), span);
        steps.push(Step {
            line: lines.len(),
            ..linter.chain(chain, &mut line)
        });
        lines.push(line);
    }
    let complete =
        head.len() == text.len() && chains.len() <= MAX_LINES && !linter.judge.is_exhausted();
    let answer = final_answer_of_prose(text, &mut linter.judge);
    if let Some(answer) = answer.filter(|answer| answer.len() <= MAX_LINE_LENGTH) {
        linter.needs_of(answer).credit(steps, &mut lines);
    }
    Report::new(
        lines,
        linter.has_substance,
        complete,
        answer.map(str::to_owned),
    )
}

struct Linter<'s, 'a, 'o> {
    judge: Judge<'a, 'o>,
    stream: &'s [Token<'a>],
    seen: Seen,
    has_substance: bool,
}

impl<'a> Linter<'_, 'a, '_> {
    /// The values in the final answer.
    fn needs_of(&mut self, answer: &'a str) -> Needs {
        let mut tokens = lex(
            answer,
            Span {
                start: 0,
                end: answer.len(),
            },
            Dialect::Latex,
            Commas::Group,
        );
        tokens.retain(|token| {
            !matches!(
                token.kind,
                Kind::Word | Kind::Currency | Kind::Edge | Kind::Period
            )
        });
        let mut needs = Needs::default();
        self.judge.folder.arithmetic.start_line();
        for part in split_outside_brackets(&tokens, |token| {
            matches!(token.kind, Kind::Comma | Kind::Relation(_))
        }) {
            let mut values = Vec::new();
            match parse_expr(part) {
                Ok(expr) => {
                    values.extend(self.judge.side(&expr).value);
                    // `25%` may come from a line that ends in 25.
                    if expr.is_literal() {
                        numbers_in(&expr, &mut values);
                    }
                }
                Err(_) => part
                    .chunks(1)
                    .flat_map(parse_expr)
                    .for_each(|expr| numbers_in(&expr, &mut values)),
            }
            values.into_iter().for_each(|value| needs.add_value(value));
        }
        needs
    }

    fn chain(&mut self, runs: &[Run<'a>], line: &mut Line) -> Step {
        self.judge.folder.arithmetic.start_line();
        let exprs: Vec<Option<Expr>> = runs
            .iter()
            .map(|run| parse_expr(&run.math).ok().filter(|_| !run.broken))
            .collect();
        let sides: Vec<_> = exprs
            .iter()
            .map(|expr| expr.as_ref().map(|expr| self.judge.side(expr)))
            .collect();
        let (mut step, mut is_new) = (Step::default(), false);
        for (runs, pair) in runs.windows(2).zip(sides.windows(2)) {
            let ([Some(left), Some(right)], Some(relation)) = (pair, runs[1].joined_by) else {
                continue;
            };
            let novelty = self.seen.add(left.expr, relation, right.expr);
            if self.link([&runs[0], &runs[1]], [left, right], relation, line) {
                is_new |= novelty.as_written;
                step.works |= novelty.in_essence;
            }
        }
        for side in sides.into_iter().flatten() {
            step.add_side(side.expr, side.value.ok());
        }
        match line.verdict {
            None => line.record(
                Verdict::Uncheckable,
                "it is no calculation that stands on its own",
                line.span,
            ),
            verdict => self.has_substance |= is_new && verdict == Some(Verdict::Pass),
        }
        step
    }

    /// Put a link's verdict on the line, if it is a claim. Says whether it passed.
    fn link(
        &mut self,
        runs: [&Run<'a>; 2],
        sides: [&Side<'_, 'a>; 2],
        relation: Relation,
        line: &mut Line,
    ) -> bool {
        let (facts, part) = (
            Facts::default(),
            span_of(&runs[0].math).to(span_of(&runs[1].math)),
        );
        let (Ok(left), Ok(right)) = (&sides[0].value, &sides[1].value) else {
            return false;
        };
        let Ok(claim) = self.judge.claim(sides[0], relation, sides[1]) else {
            return false;
        };
        let has_names = |side: &&Side| {
            side.expr
                .any(&|node| matches!(node, Node::Name(_) | Node::Apply(..)))
        };
        let (verdict, reason) = if sides.iter().any(has_names) {
            // An equation with names may be one to solve, so only an identity gets a verdict.
            if facts.decide(&mut self.judge, Ask::Follows, &claim) != Reply::Yes {
                return false;
            }
            (Verdict::Pass, "".into())
        } else {
            match self.judge.link(&facts, sides, relation, &Ok(claim.clone())) {
                Finding::Holds => (Verdict::Pass, "".into()),
                Finding::Rounded if relation == Relation::About => (Verdict::Pass, "".into()),
                Finding::Rounded => (Verdict::Uncheckable, "it is rounded or estimated".into()),
                Finding::Refuted => match (Suspect {
                    stream: self.stream,
                    runs,
                    sides,
                    values: [left, right],
                    relation,
                })
                .excuse(&mut self.judge)
                {
                    Some(excuse) => (Verdict::Uncheckable, excuse.into()),
                    None => (
                        Verdict::Fail,
                        self.judge.explain(&facts, sides, &claim).into(),
                    ),
                },
                _ => (
                    Verdict::Uncheckable,
                    std::borrow::Cow::from("it could not be decided within the budget"),
                ),
            }
        };
        line.record(verdict, reason, part);
        verdict == Verdict::Pass
    }
}
