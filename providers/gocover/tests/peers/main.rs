//! Builds Go programs with coverage, and runs them.

mod depot;
mod small;
