//! The folded form of an expression.

use std::rc::Rc;

use dashu_ratio::RBig;

use crate::syntax::Function;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameId(pub u32);

/// A rational constant plus rational multiples of atoms.
///
/// The terms are sorted by atom, and no coefficient is zero, so equal values are the same number.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value {
    pub constant: RBig,
    pub terms: Vec<(Atom, RBig)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Atom {
    Name(NameId),
    Pi,
    E,
    I,
    Compound(Rc<Compound>),
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Compound {
    /// Nodes in the whole tree, shared ones counted each time, which bounds any walk over it.
    pub size: usize,
    pub depth: usize,
    pub operator: Operator,
    pub arguments: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    Product,
    /// Real: an odd root of a negative number is negative.
    Power,
    Call(Function),
    /// A function that nothing is known about.
    Unknown(NameId),
}

impl From<RBig> for Value {
    fn from(constant: RBig) -> Value {
        Value {
            constant,
            terms: Vec::new(),
        }
    }
}

impl From<Atom> for Value {
    fn from(atom: Atom) -> Value {
        Value {
            constant: RBig::ZERO,
            terms: vec![(atom, RBig::ONE)],
        }
    }
}

impl Value {
    pub fn ratio(above: i64, below: u64) -> Value {
        RBig::from_parts(above.into(), below.into()).into()
    }

    pub fn as_rational(&self) -> Option<&RBig> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_rational().is_some_and(RBig::is_zero)
    }

    /// The atom and its coefficient, if there is nothing else.
    pub fn as_term(&self) -> Option<&(Atom, RBig)> {
        match &self.terms[..] {
            [term] if self.constant.is_zero() => Some(term),
            _ => None,
        }
    }

    fn compounds(&self) -> impl Iterator<Item = &Compound> {
        self.terms.iter().filter_map(|(atom, _)| match atom {
            Atom::Compound(compound) => Some(&**compound),
            _ => None,
        })
    }

    pub fn size(&self) -> usize {
        1 + self.terms.len()
            + self
                .compounds()
                .map(|compound| compound.size)
                .sum::<usize>()
    }

    pub fn depth(&self) -> usize {
        self.compounds()
            .map(|compound| compound.depth)
            .max()
            .unwrap_or(0)
    }

    pub fn is_linear(&self) -> bool {
        self.compounds().next().is_none()
    }

    /// Whether it is built from sums, products, whole powers, sines and cosines alone.
    pub fn is_continuous(&self) -> bool {
        self.compounds().all(
            |Compound {
                 operator,
                 arguments,
                 ..
             }| {
                let is_whole = |exponent: &RBig| exponent.is_int() && *exponent > RBig::ZERO;
                arguments.iter().all(Value::is_continuous)
                    && match operator {
                        Operator::Power => arguments[1].as_rational().is_some_and(is_whole),
                        _ => matches!(
                            operator,
                            Operator::Product | Operator::Call(Function::Sin | Function::Cos)
                        ),
                    }
            },
        )
    }

    /// Whether `test` holds for any name, the names of unknown functions included.
    pub fn any_name(&self, test: &mut impl FnMut(NameId) -> bool) -> bool {
        self.terms.iter().any(|(atom, _)| atom.any_name(test))
    }

    pub fn is_constant(&self) -> bool {
        !self.any_name(&mut |_| true)
    }

    /// Add the names that `names` lacks.
    pub fn collect_names(&self, names: &mut Vec<NameId>) {
        self.any_name(&mut |name| {
            if !names.contains(&name) {
                names.push(name);
            }
            false
        });
    }
}

impl Atom {
    pub fn any_name(&self, test: &mut impl FnMut(NameId) -> bool) -> bool {
        match self {
            Atom::Name(name) => test(*name),
            Atom::Compound(compound) => {
                matches!(compound.operator, Operator::Unknown(name) if test(name))
                    || compound
                        .arguments
                        .iter()
                        .any(|argument| argument.any_name(test))
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Zero,
    NonZero,
    Positive,
    NonNegative,
}

/// A statement about one value, such as `x - 3 > 0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub value: Value,
    pub test: Test,
}
