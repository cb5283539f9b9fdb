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
    /// If an override file was merged into it, the arguments that it had before. Terraform then passes over what the
    /// schema does not name, and still wants each required argument among those.
    pub(crate) before_override: Option<Vec<Text>>,
}

impl Body {
    /// A body with nothing in it.
    pub fn empty(span: Span) -> Self {
        Self { attributes: Vec::new(), blocks: Vec::new(), span, before_override: None }
    }

    /// Whether every evaluation of every expression in it gives the same value.
    pub fn is_constant(&self) -> bool {
        self.attributes.iter().all(|attribute| attribute.expr.constant().is_some())
            && self.blocks.iter().all(|block| block.body.is_constant())
    }

    /// What its expressions refer to, as far as that can be told without a schema.
    pub fn references(&self) -> Vec<crate::Reference> {
        let own = self.attributes.iter().flat_map(|attribute| attribute.expr.references().into_iter().flatten());
        own.chain(self.blocks.iter().flat_map(|block| block.body.references())).collect()
    }

    /// How many blocks, labels, arguments and expressions it holds.
    pub(crate) fn parts(&self) -> usize {
        let attributes = self.attributes.iter().map(|attribute| 1 + attribute.expr.parts());
        attributes.chain(self.blocks.iter().map(|block| 1 + block.labels.len() + block.body.parts())).sum()
    }

    pub(crate) fn is_set_by_override_alone(&self, name: &str) -> bool {
        self.before_override.as_ref().is_some_and(|names| names.iter().all(|other| other != name))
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
