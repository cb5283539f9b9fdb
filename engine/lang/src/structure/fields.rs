//! Takes apart a body whose layout the language fixes.

use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Diagnostics, Dialect, Text, Type, Value, sorted};

use super::{Expected, Report, check_labels, duplicate_argument, is_json, json_blocks, missing_argument};
use crate::syntax::{Attribute, Block, Body, Traversal};
use crate::{Expr, evaluate_constant};

/// A body from which the reader takes what it knows by name. What is left is then refused, or handed on.
pub(crate) struct Fields<'a> {
    /// The type of its block, by which the dialects list their own words.
    kind: Text,
    body: Body,
    attributes: Vec<&'static str>,
    blocks: Vec<&'static str>,
    pub diagnostics: &'a mut Diagnostics,
}

impl<'a> Fields<'a> {
    pub fn new(body: Body, diagnostics: &'a mut Diagnostics) -> Self {
        Self::of_file("", body, diagnostics)
    }

    pub fn of_file(kind: impl Into<Text>, body: Body, diagnostics: &'a mut Diagnostics) -> Self {
        Self { kind: kind.into(), body, attributes: Vec::new(), blocks: Vec::new(), diagnostics }
    }

    /// The block's body, in which whatever is missing is blamed on the header.
    pub fn of(mut block: Block, diagnostics: &'a mut Diagnostics) -> Self {
        block.body.span = block.span;
        Self::of_file(block.type_name, block.body, diagnostics)
    }

    /// The other dialect, if only that one has such an argument or block here. A reader is not given it.
    fn owner(&self, name: &str) -> Option<Dialect> {
        self.body.span.dialect().other_with(|rules| rules.own_words.contains(&(&self.kind, name)))
    }

    /// Adds to an error about an argument or block that the other dialect has it.
    fn advised(&self, name: &str, mut error: Diagnostic) -> Diagnostic {
        error.help.extend(self.owner(name).map(Dialect::advice));
        error
    }

    pub fn refuse(&mut self, name: &str, error: Diagnostic) {
        let error = self.advised(name, error);
        self.diagnostics.push(error);
    }

    fn is_foreign(&self, name: &str) -> bool {
        let Body { attributes, blocks, .. } = &self.body;
        let is_there = attributes.iter().any(|it| it.name == name) || blocks.iter().any(|it| it.type_name == name);
        is_there && self.owner(name).is_some()
    }

    pub fn attribute(&mut self, name: &'static str) -> Option<Attribute> {
        if self.is_foreign(name) { None } else { self.attribute_of_any_dialect(name) }
    }

    pub fn attribute_of_any_dialect(&mut self, name: &'static str) -> Option<Attribute> {
        self.attributes.push(name);
        let mut found = self.body.attributes.extract_if(.., |attribute| attribute.name == name);
        let first = found.next()?;
        self.diagnostics.extend(found.last().map(|again| duplicate_argument(&first, &again)));
        Some(first)
    }

    pub fn expr(&mut self, name: &'static str) -> Option<Expr> {
        self.attribute(name).map(|attribute| attribute.expr)
    }

    pub fn required(&mut self, name: &'static str) -> Option<Expr> {
        let expr = self.expr(name);
        if expr.is_none() || self.body.is_set_by_override_alone(name) {
            self.diagnostics.push(missing_argument(name, &self.body.span));
        }
        expr
    }

    /// An argument as `read` understands it.
    pub fn read<T, E: Into<Diagnostics>>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&Expr) -> Result<T, E>,
    ) -> Option<T> {
        let expr = self.expr(name)?;
        self.diagnostics.keep(read(&expr))
    }

    /// The elements of an argument that is written as a list, as `read` understands them.
    pub fn list<T>(
        &mut self,
        name: &'static str,
        mut read: impl FnMut(&Expr, &mut Diagnostics) -> Option<T>,
    ) -> Vec<T> {
        let Some(expr) = self.expr(name) else { return Vec::new() };
        let items = self.diagnostics.keep(items(&expr)).unwrap_or_default();
        items.iter().filter_map(|item| read(item, self.diagnostics)).collect()
    }

    pub fn flag(&mut self, name: &'static str) -> Option<bool> {
        self.read(name, |expr| constant(expr, &Type::Bool))?.as_bool()
    }

    pub fn text(&mut self, name: &'static str) -> Option<Text> {
        self.read(name, |expr| constant(expr, &Type::String))?.as_str().map(Text::from)
    }

    /// The blocks of a type that have the named labels.
    pub fn blocks(&mut self, name: &'static str, labels: &[&str]) -> Vec<Block> {
        if self.is_foreign(name) { Vec::new() } else { self.blocks_of_any_dialect(name, labels) }
    }

    pub fn blocks_of_any_dialect(&mut self, name: &'static str, labels: &[&str]) -> Vec<Block> {
        self.blocks.push(name);
        let mut blocks = Vec::new();
        for property in self.body.attributes.extract_if(.., |attribute| attribute.name == name && is_json(attribute)) {
            blocks.extend(json_blocks(&property, labels, self.diagnostics));
        }
        let native = self.body.blocks.extract_if(.., |block| block.type_name == name);
        blocks.extend(native.filter(|block| check_labels(block, labels, self.diagnostics)));
        blocks
    }

    /// A block without labels, of which a second is refused under `summary`.
    pub fn single(&mut self, name: &'static str, summary: &str) -> Option<Block> {
        self.single_as(name, summary, |first| format!("There is already a {name} block at {first}."))
    }

    /// As [`single`](Self::single). `detail` is given the place of the first.
    pub fn single_as(&mut self, name: &'static str, summary: &str, detail: impl Fn(String) -> String) -> Option<Block> {
        let mut blocks = self.blocks(name, &[]).into_iter();
        let first = blocks.next()?;
        if let Some(again) = blocks.next() {
            self.diagnostics.error(&again.span, summary, detail(first.span.extent()));
        }
        Some(first)
    }

    /// Refuses what has not been taken.
    pub fn finish(self) {
        let expected = Expected { attributes: &self.attributes, blocks: &self.blocks };
        let attributes = self.body.attributes.iter().map(|it| (&it.name, expected.refuse_attribute(it)));
        let blocks =
            self.body.blocks.iter().map(|it| (&it.type_name, expected.refuse_block(&it.type_name, &it.type_span)));
        let errors: Diagnostics = attributes.chain(blocks).map(|(name, error)| self.advised(name, error)).collect();
        self.diagnostics.extend(errors);
    }

    /// What has not been taken, together with the content of the escaping block `_` in a block of this `kind`.
    pub fn rest(mut self, kind: &str) -> Body {
        let meaning = match kind {
            "module" => "module input variables",
            "provider" => "provider-specific",
            "provisioner" => "provisioner-type-specific",
            _ => "resource-type-specific",
        };
        let detail = |first| {
            format!(
                "The special block type \"_\" can be used to force particular arguments to be interpreted as {meaning} \
                 rather than as meta-arguments, but each {kind} block can have only one such block. The first \
                 escaping block was at {first}."
            )
        };
        if let Some(escaped) = self.single_as("_", "Duplicate escaping block", detail) {
            self.body.attributes.extend(escaped.body.attributes);
            self.body.blocks.extend(escaped.body.blocks);
        }
        self.body
    }

    /// The content of a body that holds arguments of any name, and no blocks.
    pub fn just_attributes(self) -> Vec<Attribute> {
        if let Some(block) = self.body.blocks.first() {
            let summary = format!("Unexpected {:?} block", block.type_name);
            self.diagnostics.error(&block.type_span, summary, "Blocks are not allowed here.");
        }
        let mut attributes = self.body.attributes;
        sorted::sort_by(&mut attributes, |a, b| a.name.cmp(&b.name));
        attributes.dedup_by(|again, first| {
            let repeated = again.name == first.name;
            if repeated && !self.diagnostics.is_full() {
                let mut error = duplicate_argument(first, again);
                error.summary = "Duplicate attribute definition".into();
                self.diagnostics.push(error);
            }
            repeated
        });
        attributes
    }
}

/// The value of an expression without references or calls, converted and not null.
pub(crate) fn constant(expr: &Expr, ty: &Type) -> Result<Value, Diagnostics> {
    let mut errors = Diagnostics::new();
    let why = match errors.keep(evaluate_constant(expr)).map(|value| convert(&value, ty)) {
        Some(Ok(value)) if !value.is_null() => return Ok(value),
        Some(Ok(_)) => "null value is not allowed".to_owned(),
        Some(Err(error)) => error.to_string(),
        None if expr.span().dialect().rules().echoes_bad_constants => "value must be known".to_owned(),
        None => return Err(errors),
    };
    errors.error(expr.span(), "Unsuitable value type", format!("Unsuitable value: {why}"));
    Err(errors)
}

pub(crate) fn items(expr: &Expr) -> Result<&[Expr], Diagnostic> {
    expr.as_tuple()
        .ok_or_else(|| Diagnostic::error("Invalid expression", "A static list expression is required.").at(expr.span()))
}

pub(crate) fn traversal(expr: &Expr) -> Result<&Traversal, Diagnostic> {
    let detail = "A single static variable reference is required: only attribute access and indexing with constant \
                  keys. No calculations, function calls, template expressions, etc are allowed here.";
    expr.as_traversal().ok_or_else(|| Diagnostic::error("Invalid expression", detail).at(expr.span()))
}
