//! The parts of the project's own commands that have tests.

pub mod calibrate;
mod manual;
pub mod python;
