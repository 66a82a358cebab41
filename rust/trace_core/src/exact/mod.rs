//! Exact values: rational arithmetic is carried out and like terms are collected. Nothing is
//! expanded or simplified here.

mod arithmetic;
mod enclosure;
mod fold;
mod functions;
mod value;

pub use arithmetic::{Arithmetic, Exact, Trouble};
pub use enclosure::{approximate, is_tractable, sign};
pub use fold::{Folder, Scope};
pub use value::{Atom, Compound, Condition, NameId, Operator, Test, Value};
