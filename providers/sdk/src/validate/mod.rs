//! Checks a configuration against a schema's validators.

mod misfit;
mod rule;

use misfit::Misfits;
use planproof_model::{Diagnostic, Kind, Path, Step, Text, Type, Value};

use crate::schema::{Inside, Slot};
use crate::{Attribute, Context, Error, Object, Result, Schema, Shape};

/// Adds everything that is wrong with `config`, and its deprecation warnings, to the context.
pub(crate) fn validate(schema: &Schema, config: &Value, write_only_allowed: bool, cx: &mut Context) {
    let mut validation = Validation { write_only_allowed, is_block: true, ..Validation::new(cx) };
    validation.object(schema, config);
    if let Some(message) = &schema.deprecated {
        validation.cx.warn("Deprecated", message.as_str());
    }
    validation.blame_sets();
}

/// Adds everything that is wrong with a function's arguments to the context.
pub(crate) fn validate_arguments(schema: &Schema, arguments: &Value, cx: &mut Context) {
    Validation::new(cx).object(schema, arguments);
}

/// The part of a path that the protocol can carry, which has no way to name an object in a set.
pub(crate) fn addressable(path: &Path) -> Path {
    path.iter().take_while(|step| step.name().is_some() || step.position().is_some()).cloned().collect()
}

struct Validation<'a> {
    cx: &'a mut Context,
    path: Path,
    write_only_allowed: bool,
    is_block: bool,
    /// Whether the value at `path` must stay out of messages.
    is_secret: bool,
    misfits: Misfits,
}

impl<'a> Validation<'a> {
    fn new(cx: &'a mut Context) -> Self {
        Self {
            cx,
            path: Path::root(),
            write_only_allowed: false,
            is_block: false,
            is_secret: false,
            misfits: Misfits::default(),
        }
    }

    fn object(&mut self, schema: &Schema, object: &Value) {
        if object.entries().is_none() {
            return;
        }
        for check in &schema.validators {
            let result = check(&Object(object.clone()), self.cx);
            self.report(result);
        }
        let (was_secret, mut unreadable, mut has_rules) = (self.is_secret, Vec::new(), false);
        for (position, (name, attribute)) in schema.attributes.iter().enumerate() {
            has_rules |= !attribute.rules.is_empty();
            let Some(value) = (Slot { position, name }).of(object) else { continue };
            self.is_secret = was_secret || attribute.sensitive || attribute.write_only;
            self.path.push(Step::Attr(name.clone()));
            let earlier = self.cx.diagnostics.len();
            let is_readable = self.attribute(attribute, value);
            if !is_readable || self.misfits.pending.is_some() {
                unreadable.push(name);
                self.blame_attribute(earlier);
            }
            self.path.pop();
        }
        self.is_secret = was_secret;
        if has_rules {
            self.combinations(schema, object, &unreadable);
        }
    }

    /// Says whether the field's Rust type can hold the value.
    fn attribute(&mut self, attribute: &Attribute, value: &Value) -> bool {
        if attribute.is_unset(value) {
            if attribute.is_required() && !attribute.variadic {
                let detail = format!(
                    "Must set a configuration value for the {} attribute as the provider has marked it as required.",
                    self.name()
                );
                self.refuse("Missing Configuration for Required Attribute", detail);
            }
            return true;
        }
        if attribute.computed && !attribute.optional {
            let detail = "Cannot set value for this attribute as the provider has marked it as read-only.";
            self.refuse("Invalid Configuration for Read-Only Attribute", detail);
        }
        if attribute.write_only && !self.write_only_allowed {
            let detail = format!("The write-only attribute {} needs Terraform 1.11 or later.", self.name());
            self.refuse("WriteOnly Attribute Not Allowed", detail);
        }
        if value.is_unknown() {
            return true;
        }
        let nested = attribute.nested();
        if !self.readable(&attribute.shape, value, nested.is_some()) {
            return false;
        }
        for rule in &attribute.rules {
            self.constraint(&rule.constraint, rule.pattern.as_deref(), value);
        }
        for check in &attribute.validators {
            if value.is_wholly_known() {
                self.report(check(value));
            }
        }
        match nested {
            Some((_, schema)) if attribute.shape.element().is_none() => self.object(schema, value),
            Some((_, schema)) => self.each(value, |this, object| this.object(schema, object)),
            None => {}
        }
        if let Some(message) = &attribute.deprecated {
            let summary = if attribute.block { "Block Deprecated" } else { "Attribute Deprecated" };
            self.cx.report(Diagnostic::warning(summary, message.as_str()).with_path(addressable(&self.path)));
        }
        true
    }

    /// Whether the field's Rust type can hold the value. Nested attributes are checked in their own turn.
    fn readable(&mut self, shape: &Shape, value: &Value, is_nested: bool) -> bool {
        let errors = self.cx.diagnostics.len();
        match &shape.inside {
            _ if value.is_unknown() || (value.is_null() && shape.holds_null) => {}
            _ if value.is_null() => self.refuse("Null Value Not Allowed", format!("{} cannot be null.", self.name())),
            Inside::Plain(Some(read)) if value.is_wholly_known() => {
                if let Err(error) = read(value) {
                    self.unreadable(error, &shape.ty);
                }
            }
            Inside::Elements(element) if matches!(element.inside, Inside::Plain(None)) && !holds_null(value) => {}
            Inside::Elements(element) => self.each(value, |this, inner| _ = this.readable(element, inner, is_nested)),
            Inside::Attributes(schema) if !is_nested => self.each(value, |this, inner| {
                if let Some(attribute) = this.path.last().and_then(Step::name).and_then(|name| schema.get(name)) {
                    this.readable(&attribute.shape, inner, false);
                }
            }),
            _ => {}
        }
        self.cx.diagnostics.len() == errors
    }

    fn unreadable(&mut self, error: Error, ty: &Type) {
        let error = if self.is_secret { error.with_detail("The sensitive value is not shown.") } else { error };
        if self.is_block && *ty == Type::Number && self.misfits.pending.is_none() {
            self.misfits.pending = Some(format!("{}: {error}", self.name()));
        }
        self.report(Err(error));
    }

    /// Visits the parts of a collection, each at its own path. A set's primitives have only the set's.
    fn each(&mut self, value: &Value, mut visit: impl FnMut(&mut Self, &Value)) {
        for (step, part) in value.children() {
            let is_in_set = matches!(value.kind(), Kind::Set(_));
            let has_path = !(is_in_set && part.ty().is_primitive());
            if has_path {
                self.path.push(step);
            }
            if is_in_set {
                self.in_set_element(|this| visit(this, part))
            } else {
                visit(self, part)
            }
            if has_path {
                self.path.pop();
            }
        }
    }

    /// The path as the Framework writes it.
    fn name(&self) -> String {
        self.path.to_string().trim_start_matches('.').to_owned()
    }

    fn sibling_name(&self, sibling: &Text) -> String {
        let mut path = self.path.clone();
        path.pop();
        path.attr(sibling.clone()).to_string().trim_start_matches('.').to_owned()
    }

    fn refuse(&mut self, summary: &str, detail: impl Into<String>) {
        self.report(Err(Error::new(summary, detail)));
    }

    fn report(&mut self, result: Result<()>) {
        let Err(error) = result else { return };
        let summary = if self.path.is_empty() { "Invalid Configuration" } else { "Invalid Attribute Value" };
        for mut diagnostic in error.into_diagnostics(summary) {
            let path: Path =
                self.path.iter().chain(diagnostic.path.iter().flat_map(|path| path.iter())).cloned().collect();
            diagnostic.path = Some(addressable(&path)).filter(|path| !path.is_empty());
            self.cx.report(diagnostic);
        }
    }
}

fn holds_null(collection: &Value) -> bool {
    collection.elements().unwrap_or_default().iter().any(Value::is_null)
        || collection.entries().unwrap_or_default().iter().any(|(_, element)| element.is_null())
}
