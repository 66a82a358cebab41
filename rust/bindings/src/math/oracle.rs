//! Puts the core's questions to `verirl.symbolic`, as nested tuples of integers and fixed names.

use dashu_int::IBig;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use trace_core::Oracle;
use trace_core::exact::{Atom, Condition, Operator, Test, Value};
use trace_core::logic::{Ask, Question, Reply};

/// Run `job` with an oracle that calls `new_session()` at its first question, if there is one.
pub fn with_oracle<T>(
    new_session: &Py<PyAny>,
    job: impl FnOnce(&mut dyn Oracle) -> T,
) -> PyResult<T> {
    let mut oracle = Symbolic {
        new_session,
        session: None,
        exhausted: false,
        error: None,
    };
    let result = job(&mut oracle);
    if let Some(session) = oracle.session {
        Python::attach(|py| session.drop_ref(py));
    }
    oracle.error.map_or(Ok(result), Err)
}

struct Symbolic<'s> {
    new_session: &'s Py<PyAny>,
    session: Option<Py<PyAny>>,
    exhausted: bool,
    /// Ctrl-C or a broken installation: raised to the caller, never made a verdict.
    error: Option<PyErr>,
}

impl Oracle for Symbolic<'_> {
    fn ask(&mut self, question: &Question) -> Reply {
        if self.is_exhausted() {
            return Reply::Unknown;
        }
        Python::attach(|py| self.call(py, question)).unwrap_or_else(|error| {
            self.error = Some(error);
            Reply::Unknown
        })
    }

    fn is_exhausted(&self) -> bool {
        self.exhausted || self.error.is_some()
    }
}

impl Symbolic<'_> {
    fn call(&mut self, py: Python<'_>, question: &Question) -> PyResult<Reply> {
        let session = match &self.session {
            Some(session) => session,
            None => self.session.insert(self.new_session.call0(py)?),
        };
        let ask = match question.ask {
            Ask::Follows => "follows",
            Ask::Admits => "admits",
            Ask::Fixes => "fixes",
        };
        let facts = question
            .facts
            .iter()
            .map(|fact| condition(py, fact))
            .collect::<PyResult<Vec<_>>>()?;
        let domain = question
            .domain
            .iter()
            .map(|part| condition(py, part))
            .collect::<PyResult<Vec<_>>>()?;
        let reply = session.call_method1(
            py,
            "ask",
            (
                ask,
                facts,
                domain,
                question.is_defined,
                condition(py, question.claim)?,
            ),
        )?;
        Ok(match reply.extract::<&str>(py)? {
            "yes" => Reply::Yes,
            "no" => Reply::No,
            "picks" => Reply::Picks,
            "undefined" => Reply::Undefined,
            "unknown" => Reply::Unknown,
            "exhausted" => {
                self.exhausted = true;
                Reply::Unknown
            }
            other => return Err(PyRuntimeError::new_err(format!("unknown reply {other:?}"))),
        })
    }
}

type Object<'py> = PyResult<Bound<'py, PyAny>>;

fn condition<'py>(py: Python<'py>, condition: &Condition) -> Object<'py> {
    let test = match condition.test {
        Test::Zero => "=",
        Test::NonZero => "!=",
        Test::Positive => ">",
        Test::NonNegative => ">=",
    };
    (value(py, &condition.value)?, test).into_bound_py_any(py)
}

fn integer<'py>(py: Python<'py>, number: IBig) -> Object<'py> {
    match i64::try_from(&number) {
        Ok(small) => small.into_bound_py_any(py),
        // Python limits the length of decimal text, but not of hexadecimal.
        Err(_) => py.get_type::<PyInt>().call1((format!("{number:x}"), 16)),
    }
}

/// A tuple of `(numerator, denominator, atom)` terms, where the constant's atom is `None`.
fn value<'py>(py: Python<'py>, value: &Value) -> Object<'py> {
    let constant = (!value.constant.is_zero()).then_some((None, &value.constant));
    let terms = constant
        .into_iter()
        .chain(
            value
                .terms
                .iter()
                .map(|(atom, multiple)| (Some(atom), multiple)),
        )
        .map(|(part, multiple)| {
            let (above, below) = multiple.clone().into_parts();
            Ok((
                integer(py, above)?,
                integer(py, below.into())?,
                part.map(|part| atom(py, part)).transpose()?,
            ))
        });
    Ok(pyo3::types::PyTuple::new(py, terms.collect::<PyResult<Vec<_>>>()?)?.into_any())
}

/// `(operator, name, arguments)`
fn atom<'py>(py: Python<'py>, atom: &Atom) -> Object<'py> {
    let (operator, name, arguments) = match atom {
        Atom::Name(name) => ("name".to_owned(), name.0, &[][..]),
        Atom::Pi => ("pi".to_owned(), 0, &[][..]),
        Atom::E => ("e".to_owned(), 0, &[][..]),
        Atom::I => ("i".to_owned(), 0, &[][..]),
        Atom::Compound(compound) => match compound.operator {
            Operator::Product => ("product".to_owned(), 0, &compound.arguments[..]),
            Operator::Power => ("power".to_owned(), 0, &compound.arguments[..]),
            Operator::Call(function) => (
                format!("{function:?}").to_lowercase(),
                0,
                &compound.arguments[..],
            ),
            Operator::Unknown(name) => ("unknown".to_owned(), name.0, &compound.arguments[..]),
        },
    };
    let arguments = arguments
        .iter()
        .map(|argument| value(py, argument))
        .collect::<PyResult<Vec<_>>>()?;
    (operator, name, pyo3::types::PyTuple::new(py, arguments)?).into_bound_py_any(py)
}
