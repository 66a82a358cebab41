//! What a linter says about a text.

use std::borrow::Cow;

use crate::syntax::Span;

/// Lines or equations past this many are reported as one, unjudged.
pub(crate) const MAX_LINES: usize = 5_000;
/// A longer line of a trace is not read, in bytes.
pub(crate) const MAX_LINE_LENGTH: usize = 50_000;
/// Text past this many bytes is not read.
pub(crate) const MAX_TEXT_LENGTH: usize = 1_000_000;

/// Ordered so that a line's verdict is the greatest of its links'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Uncheckable,
    Fail,
    Malformed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Given,
    Goal,
    Eq,
    Check,
    Note,
    Ans,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// The line of the text on which it starts, from 1.
    pub number: usize,
    pub kind: Option<LineKind>,
    pub verdict: Option<Verdict>,
    pub reason: Cow<'static, str>,
    pub span: Span,
    /// The part that fails or does not parse.
    pub bad_span: Option<Span>,
    /// It passes, does new work, and the answer depends on it.
    pub credited: bool,
}

impl Line {
    pub(crate) fn new(number: usize, kind: Option<LineKind>, span: Span) -> Line {
        Line {
            number,
            kind,
            verdict: None,
            reason: "".into(),
            span,
            bad_span: None,
            credited: false,
        }
    }

    /// Take on a verdict if it is worse than the one so far.
    pub(crate) fn record(
        &mut self,
        verdict: Verdict,
        reason: impl Into<Cow<'static, str>>,
        part: Span,
    ) {
        if self.verdict < Some(verdict) {
            (self.verdict, self.reason) = (Some(verdict), reason.into());
            self.bad_span = self.is_fault().then_some(part);
        }
    }

    pub fn is_fault(&self) -> bool {
        self.verdict >= Some(Verdict::Fail)
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    pub lines: Vec<Line>,
    pub valid: bool,
    /// False if the budget of the whole text ran out. Then it is not valid and nothing is credited,
    /// or a policy could hide its mistakes behind expensive lines.
    pub complete: bool,
    pub answer: Option<String>,
}

impl Report {
    pub(crate) fn new(
        mut lines: Vec<Line>,
        has_substance: bool,
        complete: bool,
        answer: Option<String>,
    ) -> Report {
        lines.iter_mut().for_each(|line| line.credited &= complete);
        let valid = complete && has_substance && !lines.iter().any(Line::is_fault);
        Report {
            lines,
            valid,
            complete,
            answer,
        }
    }
}
