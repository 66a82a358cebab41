//! `verirl._core`: converts arguments, calls the core crates and maps their errors.

mod batch;
mod math;
mod sokoban;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{math::math, sokoban::sokoban};
}
