//! The syntax tree.

use std::hash::{Hash, Hasher};

/// Byte offsets into the text, the end excluded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span {
            start: self.start,
            end: last.end,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Function {
    Sin,
    Cos,
    Tan,
    Cot,
    Sec,
    Csc,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Ln,
    /// Base ten, or the base given as a second argument.
    Log,
    Log2,
    Log10,
    /// The square root, or the root given as a second argument.
    Root,
    Cbrt,
    Abs,
    Floor,
    Ceil,
    Min,
    Max,
    Gcd,
    Lcm,
    Mod,
    Factorial,
    Binomial,
}

impl Function {
    pub fn takes_an_angle(self) -> bool {
        use Function::*;
        matches!(self, Sin | Cos | Tan | Cot | Sec | Csc)
    }

    pub fn takes_a_list(self) -> bool {
        use Function::*;
        matches!(self, Min | Max | Gcd | Lcm | Mod | Binomial)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    About,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    pub fn is_equation(self) -> bool {
        matches!(self, Relation::Equal | Relation::About)
    }

    /// The relation that holds with the sides swapped.
    pub fn flipped(self) -> Relation {
        match self {
            Relation::Less => Relation::Greater,
            Relation::AtMost => Relation::AtLeast,
            Relation::Greater => Relation::Less,
            Relation::AtLeast => Relation::AtMost,
            symmetric => symmetric,
        }
    }
}

/// Sums and products are flat, so that only nesting adds depth.
#[derive(Clone, Debug, Hash)]
pub enum Node<'a> {
    Number(&'a str),
    Name(&'a str),
    Pi,
    Negate(Box<Expr<'a>>),
    Reciprocal(Box<Expr<'a>>),
    Percent(Box<Expr<'a>>),
    Degrees(Box<Expr<'a>>),
    Sum(Vec<Expr<'a>>),
    Product(Vec<Expr<'a>>),
    Power(Box<[Expr<'a>; 2]>),
    Call(Function, Vec<Expr<'a>>),
    /// `f(x)`: an unknown function, or a product where `f` is also used as a number.
    Apply(&'a str, Box<Expr<'a>>),
}

#[derive(Clone, Debug)]
pub struct Expr<'a> {
    pub node: Node<'a>,
    pub span: Span,
}

/// Expressions written alike hash alike, wherever they stand.
impl Hash for Expr<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.node.hash(state);
    }
}

impl<'a> Expr<'a> {
    pub fn children(&self) -> &[Expr<'a>] {
        match &self.node {
            Node::Number(_) | Node::Name(_) | Node::Pi => &[],
            Node::Negate(inner)
            | Node::Reciprocal(inner)
            | Node::Percent(inner)
            | Node::Degrees(inner)
            | Node::Apply(_, inner) => std::slice::from_ref(inner),
            Node::Sum(parts) | Node::Product(parts) | Node::Call(_, parts) => parts,
            Node::Power(pair) => &pair[..],
        }
    }

    pub fn visit(&self, see: &mut impl FnMut(&Expr<'a>)) {
        see(self);
        self.children().iter().for_each(|child| child.visit(see));
    }

    pub fn any(&self, test: &impl Fn(&Node<'a>) -> bool) -> bool {
        test(&self.node) || self.children().iter().any(|child| child.any(test))
    }

    pub fn as_name(&self) -> Option<&'a str> {
        match self.node {
            Node::Name(name) => Some(name),
            _ => None,
        }
    }

    /// A number with no calculation in it.
    pub fn is_literal(&self) -> bool {
        match &self.node {
            Node::Number(_) | Node::Pi => true,
            Node::Negate(inner) | Node::Percent(inner) | Node::Degrees(inner) => inner.is_literal(),
            _ => false,
        }
    }
}

/// `a = b < c`: there is one more side than there are relations.
#[derive(Clone, Debug)]
pub struct Chain<'a> {
    pub sides: Vec<Expr<'a>>,
    pub relations: Vec<Relation>,
}
