//! Input variables, and what they make of the values they are given.

use planproof_model::{Diagnostic, Diagnostics, SourceFile, Span, Text, Value};

use super::Condition;
use crate::syntax::parse_expression;
use crate::{TypeConstraint, evaluate_constant};

/// A `variable` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// The label.
    pub name: Text,
    /// `type`.
    pub ty: Option<TypeConstraint>,
    /// `default`, already converted. A variable without one is required.
    pub default: Option<Value>,
    /// `description`.
    pub description: Option<Text>,
    /// `nullable`.
    pub nullable: bool,
    /// `sensitive`.
    pub sensitive: bool,
    /// `ephemeral`.
    pub ephemeral: bool,
    /// Whether the block has that argument at all.
    pub has_ephemeral: bool,
    /// `const`: a module's `source` may use it.
    pub constant: bool,
    /// `deprecated`.
    pub deprecated: Option<Text>,
    /// `validation` blocks.
    pub validations: Vec<Condition>,
    /// The header.
    pub span: Span,
}

/// Where a variable's value comes from.
#[derive(Clone, Debug, Default)]
pub enum Provenance {
    /// `-var`.
    Flag,
    /// `TF_VAR_name`.
    Environment,
    /// A `.tfvars` file, or the argument of a module call.
    Written(Span),
    /// Anywhere else.
    #[default]
    Outside,
}

impl Variable {
    /// The marks that its value gets.
    pub fn marks(&self) -> planproof_model::Marks {
        planproof_model::Marks::of(self.sensitive, self.ephemeral)
    }

    /// The variable's value when it is given this one, or none: with defaults filled in, and converted.
    /// Marks and `validation` blocks are left to the caller.
    pub fn prepare(&self, given: Option<Value>) -> Result<Value, Diagnostics> {
        self.prepare_from(given, &Provenance::Outside, &|| format!("var.{}", self.name))
    }

    /// As [`prepare`](Self::prepare), with what an error needs to say where the value came from, and whose it is.
    pub fn prepare_from(
        &self,
        given: Option<Value>,
        provenance: &Provenance,
        address: &dyn Fn() -> String,
    ) -> Result<Value, Diagnostics> {
        let name = &self.name;
        let Some(given) = given else {
            let unset = || Diagnostic::error(NOT_SET, format!("The variable {name:?} is required, but is not set."));
            return self.default.clone().ok_or_else(|| unset().at(&self.span).into());
        };
        let refuse = |summary: &str, verb: &str, why: &dyn std::fmt::Display| {
            let address = address();
            let unsuitable = |how: String| (format!("Unsuitable value for {address} set {how}: {why}."), &self.span);
            let lead = format!("The given value is not suitable for {address}");
            let (detail, span) = match provenance {
                Provenance::Flag => unsuitable(format!("using -var=\"{name}=...\"")),
                Provenance::Environment => unsuitable(format!("using the TF_VAR_{name} environment variable")),
                Provenance::Outside => unsuitable("from outside of the configuration".into()),
                Provenance::Written(at) if self.sensitive && summary != NOT_SET => (
                    format!("{lead}, which is sensitive: {why}. Invalid value defined at {}.", at.extent()),
                    &self.span,
                ),
                // The text may be the secret itself.
                Provenance::Written(at) => {
                    let span = if self.marks().is_empty() { at } else { &self.span };
                    (format!("{lead} {verb} at {}: {why}.", self.span.extent()), span)
                }
            };
            Diagnostics::from(Diagnostic::error(summary, detail).at(span))
        };
        let value = match &self.ty {
            Some(ty) => {
                ty.convert(&given).map_err(|why| refuse("Invalid value for input variable", "declared", &why))?
            }
            None => given,
        };
        if self.nullable || !value.is_null() {
            return Ok(value);
        }
        self.default.clone().ok_or_else(|| refuse(NOT_SET, "defined", &"required variable may not be set to null"))
    }

    /// An unknown value of the variable's type.
    pub fn unknown(&self) -> Value {
        Value::unknown(self.ty.as_ref().map(|constraint| constraint.ty.without_optional()).unwrap_or_default())
    }

    /// Reads text as `-var` does: as it stands for a primitive or untyped variable, and otherwise as an expression.
    pub fn parse(&self, text: &str) -> Result<Value, Diagnostics> {
        if self.ty.as_ref().is_none_or(|constraint| constraint.ty.is_primitive()) {
            return Ok(text.into());
        }
        parse_value(&self.name, text).map_err(|errors| self.conceal(errors))
    }

    /// Keeps errors from quoting the text that holds a secret's value.
    pub(super) fn conceal(&self, mut errors: Diagnostics) -> Diagnostics {
        if self.sensitive || self.ephemeral {
            errors.iter_mut().for_each(|error| error.span = Some(self.span.clone()));
        }
        errors
    }
}

const NOT_SET: &str = "Required variable not set";

pub(super) fn parse_value(name: &str, text: &str) -> Result<Value, Diagnostics> {
    evaluate_constant(&parse_expression(&SourceFile::new(format!("<value for var.{name}>"), text))?)
}
