//! Checks a configuration against a schema's validators.

mod rule;

use planproof_model::{Diagnostic, Kind, Path, Step, Text, Value};

use crate::schema::Inside;
use crate::{Attribute, Context, Error, Object, Result, Schema, Shape};

/// Adds everything that is wrong with `config`, and its deprecation warnings, to the context.
pub(crate) fn validate(schema: &Schema, config: &Value, write_only_allowed: bool, cx: &mut Context) {
    Validation { cx, path: Path::root(), write_only_allowed, is_secret: false }.object(schema, config);
    if let Some(message) = &schema.deprecated {
        cx.warn("Deprecated", message.as_str());
    }
}

/// The part of a path that the protocol can carry, which has no way to name an object in a set.
pub(crate) fn addressable(path: &Path) -> Path {
    path.iter().take_while(|step| step.name().is_some() || step.position().is_some()).cloned().collect()
}

struct Validation<'a> {
    cx: &'a mut Context,
    path: Path,
    write_only_allowed: bool,
    /// Whether the value at `path` must stay out of messages.
    is_secret: bool,
}

impl Validation<'_> {
    fn object(&mut self, schema: &Schema, object: &Value) {
        if object.entries().is_none() {
            return;
        }
        for check in &schema.validators {
            let result = check(&Object(object.clone()), self.cx);
            self.report(result);
        }
        for (name, attribute) in &schema.attributes {
            let Some(value) = object.get(name) else { continue };
            let was_secret = self.is_secret;
            self.is_secret |= attribute.sensitive || attribute.write_only;
            self.path.push(Step::Attr(name.clone()));
            self.attribute(attribute, value);
            for rule in &attribute.rules {
                self.combination(&rule.constraint, name, schema, object);
            }
            self.path.pop();
            self.is_secret = was_secret;
        }
    }

    fn attribute(&mut self, attribute: &Attribute, value: &Value) {
        if attribute.is_unset(value) {
            if attribute.is_required() && !attribute.variadic {
                let detail = format!(
                    "Must set a configuration value for the {} attribute as the provider has marked it as required.",
                    self.name()
                );
                self.refuse("Missing Configuration for Required Attribute", detail);
            }
            return;
        }
        if attribute.computed && !attribute.optional {
            let detail = "Cannot set value for this attribute as the provider has marked it as read-only.";
            self.refuse("Invalid Configuration for Read-Only Attribute", detail);
        }
        if attribute.write_only && !self.write_only_allowed {
            let detail = format!("The write-only attribute {} needs Terraform 1.11 or later.", self.name());
            self.refuse("WriteOnly Attribute Not Allowed", detail);
        }
        if value.is_unknown() || !self.readable(&attribute.shape, value, attribute.nested().is_some()) {
            return;
        }
        for rule in &attribute.rules {
            self.constraint(&rule.constraint, rule.pattern.as_ref(), value);
        }
        for check in attribute.validators.iter().filter(|_| value.is_wholly_known()) {
            self.report(check(value));
        }
        match attribute.nested() {
            Some((_, schema)) if attribute.shape.element().is_none() => self.object(schema, value),
            Some((_, schema)) => self.each(value, |this, object| this.object(schema, object)),
            None => {}
        }
        if let Some(message) = &attribute.deprecated {
            let summary = if attribute.block { "Block Deprecated" } else { "Attribute Deprecated" };
            self.cx.report(Diagnostic::warning(summary, message.as_str()).with_path(addressable(&self.path)));
        }
    }

    /// Whether the field's Rust type can hold the value. Nested attributes are checked in their own turn.
    fn readable(&mut self, shape: &Shape, value: &Value, is_nested: bool) -> bool {
        let errors = self.cx.diagnostics.len();
        match &shape.inside {
            _ if value.is_unknown() || (value.is_null() && shape.holds_null) => {}
            _ if value.is_null() => self.refuse("Null Value Not Allowed", format!("{} cannot be null.", self.name())),
            Inside::Plain(read) if value.is_wholly_known() => {
                let mut result = read(value);
                if self.is_secret {
                    result = result.map_err(|error| error.with_detail("The sensitive value is not shown."));
                }
                self.report(result);
            }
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

    /// Visits the parts of a collection, each at its own path. A set's primitives have only the set's.
    fn each(&mut self, value: &Value, mut visit: impl FnMut(&mut Self, &Value)) {
        for (step, part) in value.children() {
            if matches!(value.kind(), Kind::Set(_)) && part.ty().is_primitive() {
                visit(self, part);
            } else {
                self.path.push(step);
                visit(self, part);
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
