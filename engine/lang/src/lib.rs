//! The Terraform language for planproof: modules, expressions and functions.

pub mod config;
pub mod decode;
mod eval;
pub mod files;
pub mod functions;
pub mod limits;
pub mod print;
mod reference;
mod scope;
mod structure;
pub mod suggest;
pub mod syntax;
mod type_constraint;

pub use eval::{evaluate, evaluate_constant, evaluate_with, traverse};
pub use reference::{Reference, Target};
pub use scope::{Host, Scope};
pub use syntax::{Expr, Traversal};
pub use type_constraint::{TypeConstraint, type_constraint};
