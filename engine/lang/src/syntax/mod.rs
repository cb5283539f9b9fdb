//! Source text to bodies and expressions.
//!
//! ```
//! use planproof_lang::syntax::parse_body;
//! use planproof_model::SourceFile;
//!
//! let body = parse_body(&SourceFile::new("main.tf", "locals {\n  name = var.prefix\n}\n")).unwrap();
//! let name = &body.blocks[0].body.attributes[0].expr;
//! assert_eq!(name.references().unwrap()[0].to_string(), "var.prefix");
//! ```

mod body;
pub(crate) mod form;
mod json_string;
mod parse;
mod shape;
mod source;
mod walk;

use std::sync::Arc;

pub use body::{Attribute, Block, Body, Label};
pub use form::Expr;
use parse::Origin;
pub use parse::is_identifier;
use planproof_model::{Diagnostics, SourceFile};
pub use source::read_source;
pub(crate) use source::read_source_in;

pub use crate::traversal::Traversal;

/// Parses a file in native syntax. It stops at the first mistake.
pub fn parse_body(file: &Arc<SourceFile>) -> Result<Body, Diagnostics> {
    parse::body(file.text(), Origin::File(file))
}

/// Parses a text that is one expression.
pub fn parse_expression(file: &Arc<SourceFile>) -> Result<Expr, Diagnostics> {
    parse::expression(file.text(), Origin::File(file))
}

/// Parses a text that is a template, without quotes around it.
pub fn parse_template(file: &Arc<SourceFile>) -> Result<Expr, Diagnostics> {
    parse::template(file.text(), Origin::File(file))
}
