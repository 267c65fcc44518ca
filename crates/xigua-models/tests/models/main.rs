//! The learners of this crate, through their public interface.

mod cases;
mod clustering;
mod conformance;
mod cross_validation;
mod network;
mod network_accuracy;
mod nist;
mod nist_problems;
mod optimality;
mod reference;
mod support;
