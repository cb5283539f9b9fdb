//! The structure of a file: attributes and blocks.

use planproof_model::{Span, Text};

use super::Expr;

/// The content of a file or block.
#[derive(Clone, Debug)]
pub struct Body {
    /// In source order. In JSON syntax, these are all the properties, including those that stand for blocks.
    pub attributes: Vec<Attribute>,
    /// In source order.
    pub blocks: Vec<Block>,
    /// The header of the block that this is the body of, or the start of the file.
    pub span: Span,
    /// Whether an override file was merged into it. Terraform then passes over what the schema does not name.
    pub(crate) overridden: bool,
}

impl Body {
    /// A body with nothing in it.
    pub fn empty(span: Span) -> Self {
        Self { attributes: Vec::new(), blocks: Vec::new(), span, overridden: false }
    }
}

/// `name = expr`.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// What is left of the equals sign.
    pub name: Text,
    /// What is right of it.
    pub expr: Expr,
    /// The name.
    pub name_span: Span,
    /// The name and the expression.
    pub span: Span,
}

/// `type "label" { body }`.
#[derive(Clone, Debug)]
pub struct Block {
    /// The first word.
    pub type_name: Text,
    /// The words or strings after it.
    pub labels: Vec<Label>,
    /// What is between the braces.
    pub body: Body,
    /// The first word.
    pub type_span: Span,
    /// The first word and the labels.
    pub span: Span,
}

/// One of a block's labels.
#[derive(Clone, Debug)]
pub struct Label {
    /// Its text, without quotes.
    pub text: Text,
    /// Where it is written.
    pub span: Span,
}
