//! The Terraform language for planproof: modules, expressions and functions.
//!
//! This is a part of `planproof`, which is the crate to depend on. Any release may change what is here.
//!
//! ```
//! use planproof_lang::{evaluate_constant, syntax::parse_expression};
//! use planproof_model::{SourceFile, Value};
//!
//! let doubled = parse_expression(&SourceFile::new("example", "[for n in [1, 2] : n * 2]"))?;
//! assert_eq!(evaluate_constant(&doubled)?, Value::tuple([2.into(), 4.into()]));
//! # Ok::<(), planproof_model::Diagnostics>(())
//! ```

pub mod config;
pub mod decode;
mod eval;
pub mod files;
pub mod functions;
mod ledger;
pub mod limits;
mod memo;
pub mod print;
mod reference;
mod scope;
mod secrecy;
mod structure;
pub mod suggest;
pub mod syntax;
mod type_constraint;

pub use eval::{evaluate, evaluate_constant, evaluate_with, traverse};
pub use ledger::Ledger;
pub use memo::Memo;
pub use reference::{Reference, Target};
pub use scope::{Host, Scope, unknown_provider};
pub use syntax::{Expr, Traversal};
pub use type_constraint::{TypeConstraint, type_constraint};
