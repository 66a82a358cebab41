//! The answer checker and the linters. Results cross as tuples, with enums as small integers.

mod oracle;

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use trace_core::syntax::{Span, with_plain_spaces};
use trace_core::{Oracle, Report, answers, prose, trace};

/// The text with plain spaces, and `?` for a lone surrogate: one for one, so that indices hold.
fn text_of<'t>(text: &'t Bound<'_, PyString>) -> PyResult<Cow<'t, str>> {
    let text = text.to_str().map(Cow::from).or_else(|_| {
        let bytes = text
            .call_method1("encode", ("utf-8", "replace"))?
            .cast_into::<PyBytes>()?;
        PyResult::Ok(
            String::from_utf8_lossy(bytes.as_bytes())
                .into_owned()
                .into(),
        )
    })?;
    Ok(with_plain_spaces(text))
}

type Indices = (usize, usize);
type LineRow = (
    usize,
    Option<u8>,
    Option<u8>,
    Cow<'static, str>,
    Indices,
    Option<Indices>,
    bool,
);
type ReportRow = (bool, bool, Option<String>, Vec<LineRow>);
type OutcomeRow = (u8, &'static str, Option<String>);

/// Turns byte offsets into Python's indices, quickly if they come in about rising order.
struct Indexer<'t> {
    text: &'t str,
    offset: usize,
    index: usize,
}

impl Indexer<'_> {
    fn index(&mut self, offset: usize) -> usize {
        if offset >= self.offset {
            self.index += self.text[self.offset..offset].chars().count();
        } else {
            self.index -= self.text[offset..self.offset].chars().count();
        }
        self.offset = offset;
        self.index
    }

    fn indices(&mut self, span: Span) -> Indices {
        (self.index(span.start), self.index(span.end))
    }
}

fn lint_row(text: &str, as_prose: bool, oracle: &mut dyn Oracle) -> ReportRow {
    let Report {
        lines,
        valid,
        complete,
        answer,
    } = if as_prose {
        prose::lint(text, oracle)
    } else {
        trace::lint(text, oracle)
    };
    let mut indexer = Indexer {
        text,
        offset: 0,
        index: 0,
    };
    let rows = lines.into_iter().map(|line| {
        let (kind, verdict) = (
            line.kind.map(|kind| kind as u8),
            line.verdict.map(|verdict| verdict as u8),
        );
        let (span, bad_span) = (
            indexer.indices(line.span),
            line.bad_span.map(|span| indexer.indices(span)),
        );
        (
            line.number,
            kind,
            verdict,
            line.reason,
            span,
            bad_span,
            line.credited,
        )
    });
    (valid, complete, answer, rows.collect())
}

fn check_row(completion: &str, gold: &str, oracle: &mut dyn Oracle) -> OutcomeRow {
    let outcome = answers::check(completion, gold, oracle);
    (outcome.status as u8, outcome.reason, outcome.answer)
}

#[pymodule(submodule)]
pub mod math {
    use pyo3::prelude::*;
    use pyo3::types::PyString;

    use super::oracle::with_oracle;
    use super::{OutcomeRow, ReportRow, check_row, lint_row, text_of};
    use crate::batch;

    #[pyfunction]
    fn lint(
        py: Python<'_>,
        text: Bound<'_, PyString>,
        prose: bool,
        session: Py<PyAny>,
    ) -> PyResult<ReportRow> {
        let text = text_of(&text)?;
        py.detach(|| with_oracle(&session, |oracle| lint_row(&text, prose, oracle)))
    }

    #[pyfunction]
    fn lint_many(
        py: Python<'_>,
        texts: Vec<(Bound<'_, PyString>, bool)>,
        session: Py<PyAny>,
        threads: Option<i64>,
    ) -> PyResult<Vec<ReportRow>> {
        let texts = texts
            .iter()
            .map(|(text, prose)| Ok((text_of(text)?, *prose)))
            .collect::<PyResult<Vec<_>>>()?;
        let rows = batch::map_brief(py, &texts, threads, |(text, prose)| {
            with_oracle(&session, |oracle| lint_row(text, *prose, oracle))
        })?;
        rows.into_iter().collect()
    }

    #[pyfunction]
    fn is_trace(text: Bound<'_, PyString>) -> PyResult<bool> {
        Ok(trace_core::trace::is_trace(&text_of(&text)?))
    }

    #[pyfunction]
    fn check(
        py: Python<'_>,
        completion: Bound<'_, PyString>,
        gold: Bound<'_, PyString>,
        session: Py<PyAny>,
    ) -> PyResult<OutcomeRow> {
        let (completion, gold) = (text_of(&completion)?, text_of(&gold)?);
        py.detach(|| with_oracle(&session, |oracle| check_row(&completion, &gold, oracle)))
    }

    #[pyfunction]
    fn check_many(
        py: Python<'_>,
        pairs: Vec<(Bound<'_, PyString>, Bound<'_, PyString>)>,
        session: Py<PyAny>,
        threads: Option<i64>,
    ) -> PyResult<Vec<OutcomeRow>> {
        let pairs = pairs
            .iter()
            .map(|(completion, gold)| Ok((text_of(completion)?, text_of(gold)?)))
            .collect::<PyResult<Vec<_>>>()?;
        let rows = batch::map_brief(py, &pairs, threads, |(completion, gold)| {
            with_oracle(&session, |oracle| check_row(completion, gold, oracle))
        })?;
        rows.into_iter().collect()
    }
}
