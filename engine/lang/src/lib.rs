//! The Terraform language for planproof: modules, expressions and functions.
//!
//! This is a part of `planproof`, which is the crate to depend on. Any release may change what is here.
//!
//! Imports go one way: `config`, `decode`, `structure`, `eval`, `scope`, `syntax`, `functions`, `host`, `files`.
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
mod host;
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
pub mod terraform_provider;
mod traversal;
mod type_constraint;

pub use eval::{evaluate, evaluate_constant, evaluate_with, traverse, type_constraint};
pub use host::Host;
pub use ledger::Ledger;
pub use memo::Memo;
pub use reference::{Reference, Target};
pub use scope::{BranchObserver, Scope, unknown_provider};
pub use syntax::Expr;
pub use traversal::Traversal;
pub use type_constraint::TypeConstraint;
