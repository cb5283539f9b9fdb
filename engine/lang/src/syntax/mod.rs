//! Source text to bodies and expressions.
//!
//! `hcl_edit` does the parsing. A pass before it (`mask`) hides what it would misread, and a pass after it (`lower`)
//! builds our own tree. If any of the three refuses a text, `diagnose` finds Terraform's words for it.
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
mod diagnose;
mod error;
pub(crate) mod form;
mod json_string;
mod lower;
mod mask;
mod shape;
mod source;
mod walk;

use std::sync::Arc;

pub use body::{Attribute, Block, Body, Label};
pub use form::Expr;
use lower::Origin;
use planproof_model::{Diagnostics, SourceFile};
pub use source::read_source;
pub(crate) use source::read_source_in;

pub use crate::traversal::Traversal;

/// Parses a file in native syntax. It stops at the first mistake.
pub fn parse_body(file: &Arc<SourceFile>) -> Result<Body, Diagnostics> {
    lower::body(file.text(), Origin::File(file))
}

/// Parses a text that is one expression.
pub fn parse_expression(file: &Arc<SourceFile>) -> Result<Expr, Diagnostics> {
    lower::expression(file.text(), Origin::File(file))
}

/// Parses a text that is a template, without quotes around it.
pub fn parse_template(file: &Arc<SourceFile>) -> Result<Expr, Diagnostics> {
    lower::template(file.text(), Origin::File(file))
}

/// Whether `text` can stand in source as a name, without quotes.
pub fn is_identifier(text: &str) -> bool {
    hcl_edit::Ident::try_new(text).is_ok()
}
