//! Which passing lines earn credit: those that do new work on which the answer depends.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use dashu_base::Abs;
use rustc_hash::FxHasher;

use crate::exact::{NameId, Value};
use crate::report::{Line, Verdict};
use crate::syntax::{Expr, Node, Relation, number};

fn hash_of(item: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    item.hash(&mut hasher);
    hasher.finish()
}

/// The same for `1200`, `1,200` and `01200.0`.
fn digits_hash(text: &str) -> u64 {
    let is_decimal = text.bytes().any(|byte| byte == b'.') && !text.contains(['e', 'E']);
    let text = if is_decimal {
        text.trim_end_matches('0').trim_end_matches('.')
    } else {
        text
    };
    let digits = text.bytes().skip_while(|byte| *byte == b'0');
    hash_of_all(digits.filter(|byte| !matches!(byte, b',' | b'{' | b'}' | b'\\' | b'!')))
}

fn hash_of_all(bytes: impl IntoIterator<Item = u8>) -> u64 {
    let add = |hash, byte| hash_of((hash, byte));
    bytes.into_iter().fold(1, add)
}

/// A hash that ignores order, how numbers are spelled, and `+ 0`, `* 1`, `^ 1` and `--`.
fn essence(expr: &Expr) -> u64 {
    let combine = |parts: &[Expr], neutral: u64, salt: u8| {
        let (mut count, mut only, mut sum) = (0, neutral, 0u64);
        for part in parts.iter().map(essence).filter(|part| *part != neutral) {
            (count, only, sum) = (count + 1, part, sum.wrapping_add(hash_of((salt, part))));
        }
        if count < 2 { only } else { sum }
    };
    let (zero, one) = (hash_of_all([]), hash_of_all(*b"1"));
    // Applied twice, this cancels.
    let invert = |inner: &Expr, fixed: u64, mask: u64| {
        Some(essence(inner))
            .filter(|e| *e != fixed)
            .map_or(fixed, |e| e ^ mask)
    };
    match &expr.node {
        Node::Number(text) => digits_hash(text),
        Node::Sum(parts) => combine(parts, zero, 1),
        Node::Product(parts) => combine(parts, one, 2),
        Node::Negate(inner) => invert(inner, zero, hash_of(3)),
        Node::Reciprocal(inner) => invert(inner, one, hash_of(4)),
        Node::Power(pair) => match (essence(&pair[0]), essence(&pair[1])) {
            (base, exponent) if exponent == one => base,
            pair => hash_of(pair),
        },
        _ => hash_of(expr),
    }
}

/// Remembers the relations stated so far.
#[derive(Default)]
pub struct Seen {
    written: BTreeSet<u64>,
    meant: BTreeSet<u64>,
}

/// Whether a link is neither trivial nor a repeat.
pub struct Novelty {
    /// Its sides are written alike.
    pub is_trivial: bool,
    pub as_written: bool,
    /// Also when disguised by order, spelling or `+ 0`.
    pub in_essence: bool,
}

impl Seen {
    pub fn add(&mut self, left: &Expr, relation: Relation, right: &Expr) -> Novelty {
        let is_new = |seen: &mut BTreeSet<u64>, left: u64, right: u64| {
            let link = if left < right {
                (left, relation, right)
            } else {
                (right, relation.flipped(), left)
            };
            seen.insert(hash_of(link)) && left != right
        };
        let written = (hash_of(left), hash_of(right));
        Novelty {
            is_trivial: written.0 == written.1,
            as_written: is_new(&mut self.written, written.0, written.1),
            in_essence: is_new(&mut self.meant, essence(left), essence(right)),
        }
    }
}

/// The sizes of the numbers written in `expr`. Huge ones are left out: reading them costs work.
pub fn numbers_in(expr: &Expr, numbers: &mut Vec<Value>) {
    expr.visit(&mut |part| {
        if let Node::Number(text) = part.node
            && text.len() < 200
            && !text.contains(['e', 'E'])
        {
            numbers.extend(number::value(text).map(|number| number.abs().into()));
        }
    });
}

/// Whether `expr` is `pattern` with numbers in place of its names, as in a check of a solution.
pub fn is_instance(pattern: &Expr, expr: &Expr) -> bool {
    let (parts, others) = (pattern.children(), expr.children());
    match pattern.node {
        Node::Name(_) => !expr.any(&|node| matches!(node, Node::Name(_))),
        _ if parts.is_empty() => hash_of(pattern) == hash_of(expr),
        _ => {
            discriminant(&pattern.node) == discriminant(&expr.node)
                && parts.len() == others.len()
                && parts
                    .iter()
                    .zip(others)
                    .all(|(part, other)| is_instance(part, other))
        }
    }
}

/// Values are matched without their sign, since `-5` is written with the number 5.
fn unsigned(value: Value) -> Value {
    if value.terms.is_empty() {
        value.constant.abs().into()
    } else {
        value
    }
}

/// How one line ties in with the others.
#[derive(Default)]
pub struct Step {
    pub line: usize,
    /// The name that the line defines.
    pub defines: Option<NameId>,
    pub names: Vec<NameId>,
    /// The numbers that it calculates with.
    pub inputs: Vec<Value>,
    /// What its sides come to.
    pub results: Vec<Value>,
    /// A passing equation of it is new.
    pub works: bool,
    /// It says something about its names, which an identity does not.
    pub constrains: bool,
}

impl Step {
    pub fn add_side(&mut self, expr: &Expr, value: Option<Value>) {
        // Later sides hold results on the way, not inputs.
        if !expr.is_literal() && self.inputs.is_empty() {
            numbers_in(expr, &mut self.inputs);
        }
        if let Some(value) = value
            .map(unsigned)
            .filter(|value| self.results.last() != Some(value))
        {
            self.results.push(value);
        }
    }

    /// `42 + 5 - 5 = 42` needs its result to get its result.
    fn is_circular(&self) -> bool {
        let count = |value: &Value| self.inputs.iter().filter(|input| *input == value).count();
        let cancels = || {
            self.inputs
                .iter()
                .take(16)
                .any(|input| input.is_zero() || count(input) > 1)
        };
        !self.constrains && self.results.last().is_some_and(|result| count(result) > 0) && cancels()
    }
}

/// What the answer is known to depend on, found by walking back from it.
#[derive(Default)]
pub struct Needs {
    names: BTreeSet<NameId>,
    /// Each use of a value is met by one line, so more ways to reach it earn nothing more.
    values: BTreeMap<Value, usize>,
    /// Names that a given ties to each name.
    ties: BTreeMap<NameId, Vec<NameId>>,
}

impl Needs {
    pub fn tie(&mut self, names: &[NameId]) {
        for pair in names.windows(2) {
            self.ties.entry(pair[0]).or_default().push(pair[1]);
            self.ties.entry(pair[1]).or_default().push(pair[0]);
        }
    }

    pub fn add_names(&mut self, names: &[NameId]) {
        let mut pending = names.to_vec();
        while let Some(name) = pending.pop() {
            if self.names.insert(name) {
                pending.extend(self.ties.remove(&name).unwrap_or_default());
            }
        }
    }

    pub fn add_value(&mut self, value: Value) {
        *self.values.entry(unsigned(value)).or_default() += 1;
    }

    fn take(&mut self, value: &Value) -> bool {
        self.values
            .get_mut(value)
            .filter(|uses| **uses > 0)
            .map(|uses| *uses -= 1)
            .is_some()
    }

    /// Mark the lines that earn credit.
    pub fn credit(mut self, steps: Vec<Step>, lines: &mut [Line]) {
        let mut is_anchored = false;
        for mut step in steps.into_iter().rev() {
            let line = &mut lines[step.line];
            let passes = line.verdict == Some(Verdict::Pass);
            if passes && (!step.works || step.is_circular()) {
                continue;
            }
            let is_named = match step.defines {
                Some(name) => self.names.contains(&name),
                None => step.constrains && step.names.iter().any(|name| self.names.contains(name)),
            };
            let is_calculation = !step.inputs.is_empty() || !step.names.is_empty();
            let is_used =
                is_calculation && step.results.iter().rev().any(|result| self.take(result));
            if is_named || is_used {
                line.credited = passes;
                self.add_names(&step.names);
                // Small numbers meet by chance, so a number alone never earns the first credit:
                // `2 + 2 = 4` does not vouch for an unchecked `total = 3 * 4`.
                is_anchored |= passes;
                if is_anchored {
                    step.inputs
                        .drain(..)
                        .for_each(|input| self.add_value(input));
                }
            }
        }
    }
}
