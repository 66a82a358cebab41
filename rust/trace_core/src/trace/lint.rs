//! Judging a trace, line by line.

use super::ledger::Ledger;
use super::statement::{self, Reading, Statement};
use crate::credit::{Needs, Seen, Step, is_instance};
use crate::exact::{Condition, NameId, Test};
use crate::logic::{Ask, Claim, Finding, Judge, Oracle, Reply, Side};
use crate::report::{Line, MAX_LINE_LENGTH, Report, Verdict};
use crate::syntax::{
    Chain, Commas, Dialect, Expr, Kind, Node, Relation, Span, Token, lex, parse_chain,
};
use crate::words;

/// A CHECK is compared with each of these, so there must not be many.
const MAX_GIVEN_SIDES: usize = 32;

pub fn lint(text: &str, oracle: &mut dyn Oracle) -> Report {
    let Reading {
        mut lines,
        statements,
        complete,
    } = statement::read(text);
    let mut linter = Linter {
        judge: Judge::new(oracle),
        ledger: Ledger::default(),
        seen: Seen::default(),
        needs: Needs::default(),
        steps: Vec::new(),
        given_sides: Vec::new(),
        has_substance: false,
    };
    linter.judge.folder.scope = statement::scope(&statements);
    let (mut goal, mut answer) = (None, None);
    for (index, (line, statement)) in lines.iter_mut().zip(&statements).enumerate() {
        linter.judge.folder.arithmetic.start_line();
        match statement {
            Statement::Nothing => {}
            Statement::Given(chains) => linter.given(chains, line),
            Statement::Goal(expr) => goal = Some(expr),
            Statement::Eq {
                chain,
                assumed: true,
            } => linter.step(Role::Assume, chain, index, line),
            Statement::Eq {
                chain,
                assumed: false,
            } => linter.step(Role::Derive, chain, index, line),
            Statement::Check(chain) => linter.step(Role::Check, chain, index, line),
            Statement::Answer(span) => {
                linter.answer(text, *span, goal, line);
                answer =
                    Some(text[span.start..span.end].to_owned()).filter(|answer| !answer.is_empty());
            }
        }
    }
    let complete = complete && !linter.judge.is_exhausted();
    if answer.is_some() {
        linter.needs.credit(linter.steps, &mut lines);
    }
    Report::new(
        lines,
        linter.has_substance && answer.is_some(),
        complete,
        answer,
    )
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Derive,
    Assume,
    Check,
}

struct Linter<'a, 'o> {
    judge: Judge<'a, 'o>,
    ledger: Ledger,
    seen: Seen,
    needs: Needs,
    steps: Vec<Step>,
    /// The sides of the givens that calculate with names.
    given_sides: Vec<Expr<'a>>,
    /// Some line passed that is neither trivial nor a repeat.
    has_substance: bool,
}

impl<'a> Linter<'a, '_> {
    fn names<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr<'a>>) -> Vec<NameId>
    where
        'a: 'e,
    {
        let mut names = Vec::new();
        for expr in exprs {
            expr.visit(&mut |part| {
                names.extend(
                    part.as_name()
                        .and_then(|name| self.judge.folder.variable(name)),
                )
            });
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Make a link a fact. Says whether it fits with the others.
    fn state(&mut self, [left, right]: [&Side<'_, 'a>; 2], relation: Relation) -> bool {
        let (claim, names) = (
            self.judge.claim(left, relation, right),
            self.names([left.expr, right.expr]),
        );
        self.ledger.assume(&mut self.judge, claim, names)
    }

    /// Take a link on trust. False if it contradicts the facts, which a rounded one does not.
    fn trust(&mut self, sides: [&Side<'_, 'a>; 2], relation: Relation) -> bool {
        if relation != Relation::About && self.state(sides, relation) {
            return true;
        }
        let claim = self.judge.claim(sides[0], relation, sides[1]);
        match self.judge.link(&self.ledger.facts, sides, relation, &claim) {
            Finding::Rounded | Finding::RoundedPick => true,
            _ if relation != Relation::About => false,
            _ => claim.is_ok_and(|claim| {
                self.ledger
                    .facts
                    .decide(&mut self.judge, Ask::Admits, &claim)
                    != Reply::No
            }),
        }
    }

    fn given(&mut self, chains: &[Chain<'a>], line: &mut Line) {
        let mark = self.ledger.mark();
        for chain in chains {
            let sides: Vec<_> = chain
                .sides
                .iter()
                .map(|expr| self.judge.side(expr))
                .collect();
            for (pair, &relation) in sides.windows(2).zip(&chain.relations) {
                self.seen.add(pair[0].expr, relation, pair[1].expr);
                if !self.trust([&pair[0], &pair[1]], relation) {
                    let part = pair[0].expr.span.to(pair[1].expr.span);
                    line.record(
                        Verdict::Fail,
                        "it is false or contradicts earlier facts",
                        part,
                    );
                    return self.ledger.retract(&mut self.judge, mark);
                }
            }
            let names = self.names(&chain.sides);
            self.needs.tie(&names);
            let calculates = |side: &&Expr| {
                !side.children().is_empty() && side.any(&|node| matches!(node, Node::Name(_)))
            };
            let room = MAX_GIVEN_SIDES.saturating_sub(self.given_sides.len());
            self.given_sides
                .extend(chain.sides.iter().filter(calculates).take(room).cloned());
        }
    }

    /// Judge a link and put its verdict on the line.
    fn judge_link(
        &mut self,
        sides: [&Side; 2],
        relation: Relation,
        line: &mut Line,
    ) -> (Finding, Option<Claim>) {
        let claim = self.judge.claim(sides[0], relation, sides[1]);
        let finding = self.judge.link(&self.ledger.facts, sides, relation, &claim);
        let (verdict, reason) = match (finding, &claim) {
            (Finding::Holds, _) => (Verdict::Pass, "".into()),
            (Finding::Rounded, _) if relation == Relation::About => (Verdict::Pass, "".into()),
            (Finding::Rounded, _) => (
                Verdict::Uncheckable,
                "one side is the other, rounded; write ≈ for that".into(),
            ),
            (Finding::Picks | Finding::RoundedPick, _) => (
                Verdict::Uncheckable,
                "it picks some of the solutions that the facts leave".into(),
            ),
            (Finding::Undecided, _) => (
                Verdict::Uncheckable,
                "it could not be decided within the budget".into(),
            ),
            (Finding::Refuted, Ok(claim)) => (
                Verdict::Fail,
                self.judge.explain(&self.ledger.facts, sides, claim).into(),
            ),
            _ => (
                Verdict::Fail,
                std::borrow::Cow::from("it divides by zero or has no real value"),
            ),
        };
        line.record(verdict, reason, sides[0].expr.span.to(sides[1].expr.span));
        (finding, claim.ok())
    }

    /// Whether an equation is true only for some values of its names.
    fn is_conditional(&mut self, claim: &Claim) -> bool {
        let value = &claim.condition.value;
        !value.is_constant()
            && (value.is_linear() || self.judge.counterexample(claim, &claim.names()).is_some())
    }

    fn step(&mut self, role: Role, chain: &Chain<'a>, index: usize, line: &mut Line) {
        let sides: Vec<_> = chain
            .sides
            .iter()
            .map(|expr| self.judge.side(expr))
            .collect();
        let head = chain.sides[0]
            .as_name()
            .and_then(|name| self.judge.folder.variable(name));
        let defines = head.filter(|name| role != Role::Check && !self.ledger.mentions(*name));
        let mut step = Step {
            line: index,
            defines,
            names: self.names(&chain.sides),
            ..Step::default()
        };
        let (mark, mut is_new, mut is_trivial) = (self.ledger.mark(), false, true);
        for (place, (pair, &relation)) in sides.windows(2).zip(&chain.relations).enumerate() {
            let (pair, novelty) = (
                [&pair[0], &pair[1]],
                self.seen.add(pair[0].expr, relation, pair[1].expr),
            );
            is_new |= novelty.as_written;
            if place == 0 && defines.is_some() {
                if relation == Relation::Equal {
                    self.state(pair, relation);
                }
            } else if role == Role::Assume {
                step.constrains = true;
                if !self.trust(pair, relation) {
                    line.record(
                        Verdict::Fail,
                        "it contradicts the facts",
                        pair[0].expr.span.to(pair[1].expr.span),
                    );
                }
            } else {
                let (finding, claim) = self.judge_link(pair, relation, line);
                is_trivial &= novelty.is_trivial;
                if relation.is_equation() && novelty.in_essence {
                    step.works = true;
                    step.constrains |= claim
                        .as_ref()
                        .is_some_and(|claim| self.is_conditional(claim));
                }
                match (role, finding, claim) {
                    (Role::Derive, Finding::Holds, Some(claim)) => {
                        let names = self.names(pair.map(|side| side.expr));
                        self.ledger.restate(claim.condition, names);
                    }
                    (Role::Derive, Finding::Picks | Finding::Undecided, _)
                        if relation == Relation::Equal =>
                    {
                        self.state(pair, relation);
                    }
                    _ => {}
                }
            }
        }
        let (first, last) = (&sides[0], &sides[sides.len() - 1]);
        if sides.len() > 2
            && chain
                .relations
                .iter()
                .all(|relation| *relation == Relation::Equal)
        {
            self.seen.add(first.expr, Relation::Equal, last.expr);
        }
        match line.verdict {
            None if role == Role::Assume => {
                line.record(Verdict::Uncheckable, "it is assumed", line.span)
            }
            None => line.record(Verdict::Uncheckable, "it only defines a name", line.span),
            Some(Verdict::Pass) => self.has_substance |= is_new && !is_trivial,
            Some(Verdict::Fail) if role != Role::Check => {
                let (claim, names) = (
                    self.judge.claim(first, Relation::Equal, last),
                    self.names([first.expr, last.expr]),
                );
                self.ledger.overrule(&mut self.judge, mark, claim, names);
            }
            Some(_) => {}
        }
        for side in &sides {
            let value = side
                .value
                .as_ref()
                .ok()
                .and_then(|value| self.ledger.facts.reduce(&mut self.judge, value).ok());
            step.add_side(side.expr, value);
        }
        if role == Role::Check
            && let Some(given) = self
                .given_sides
                .iter()
                .find(|given| is_instance(given, first.expr))
                .cloned()
        {
            (step.names, step.constrains) = (self.names([&given]), true);
        }
        self.steps.push(step);
    }

    /// The values that an `ANS` line gives: the `4` of `4`, `x = 4`, `\boxed{4}` or `4 pens.`
    fn answer_exprs(&mut self, text: &'a str, span: Span) -> Option<Vec<Expr<'a>>> {
        let mut tokens = lex(text, span, Dialect::Trace, Commas::Group);
        if tokens.iter().any(|token| token.kind == Kind::Other) {
            tokens = lex(text, span, Dialect::Latex, Commas::Group);
            tokens.retain(|token| !matches!(token.kind, Kind::Currency | Kind::Edge));
        }
        let mut is_unit = |token: &Token<'a>| {
            let is_new_word = token.kind == Kind::Name
                && token.spaced
                && (token.text.len() > 1 || words::unit(token.text).is_some())
                && !self.ledger.mentions(self.judge.folder.name(token.text));
            token.kind == Kind::Period
                || ((is_new_word || token.kind == Kind::Word)
                    && !words::is_quantity(token.text)
                    && !words::is_qualifier(token.text))
        };
        while tokens.len() > 1 && tokens.last().is_some_and(&mut is_unit) {
            tokens.pop();
        }
        let mut chain = parse_chain(&tokens).ok()?;
        let is_named = chain.sides.len() > 1 && chain.sides[0].as_name().is_some();
        let is_equation = chain
            .relations
            .iter()
            .all(|relation| relation.is_equation());
        is_equation.then(|| chain.sides.split_off(usize::from(is_named)))
    }

    fn answer(&mut self, text: &'a str, span: Span, goal: Option<&Expr<'a>>, line: &mut Line) {
        if span.end - span.start > MAX_LINE_LENGTH {
            return line.record(Verdict::Uncheckable, "the line is too long to check", span);
        }
        let exprs = self.answer_exprs(text, span).unwrap_or_default();
        let names = self.names(goal.into_iter().chain(&exprs));
        self.needs.add_names(&names);
        let answers: Vec<_> = exprs.iter().map(|expr| self.judge.side(expr)).collect();
        if let Some(Side {
            value: Ok(value), ..
        }) = answers.last()
        {
            self.needs.add_value(
                self.ledger
                    .facts
                    .reduce(&mut self.judge, value)
                    .unwrap_or_default(),
            );
        }
        let goal = goal.map(|goal| self.judge.side(goal)).filter(|goal| {
            let Ok(value) = goal.value.clone() else {
                return false;
            };
            let claim = Claim {
                condition: Condition {
                    value,
                    test: Test::Zero,
                },
                domain: goal.domain.clone(),
            };
            self.ledger
                .facts
                .decide(&mut self.judge, Ask::Fixes, &claim)
                == Reply::Yes
        });
        match (goal, answers.first()) {
            (None, _) => line.record(
                Verdict::Uncheckable,
                "the facts do not fix the value of a goal",
                span,
            ),
            (Some(_), None) => line.record(
                Verdict::Fail,
                "the facts fix the goal's value, and this is no value",
                span,
            ),
            (Some(goal), Some(answer)) => {
                self.judge_link([&goal, answer], Relation::Equal, line);
                // What follows may be rounded, as in `1/3 ≈ 0.33`.
                for later in &answers[1..] {
                    self.judge_link([&goal, later], Relation::About, line);
                }
                line.bad_span = line.bad_span.and(Some(span));
            }
        }
    }
}
