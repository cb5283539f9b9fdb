//! Version constraints.

use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Diagnostics, Dialect, Span, Text, Type, Value, Version};

use crate::{Expr, evaluate_constant};

/// The version of Terraform that planproof agrees with, and holds `required_version` against.
pub const TERRAFORM_VERSION: &str = Dialect::Terraform.version();

pub(super) const INVALID_CONSTRAINT: &str = "Invalid version constraint";

/// Comparisons that must all hold, as in `">= 1.2, != 1.3.0"`.
#[derive(Clone)]
pub(super) struct Constraints {
    all: Vec<(&'static str, Version)>,
    pub text: Option<Text>,
    pub span: Span,
}

impl Constraints {
    pub fn read(expr: &Expr) -> Result<Self, Diagnostics> {
        Ok(Self::from_value(&evaluate_constant(expr)?, expr.span())?)
    }

    /// Null allows any version.
    pub fn from_value(value: &Value, span: &Span) -> Result<Self, Diagnostic> {
        let refuse = |detail: &str| Diagnostic::error(INVALID_CONSTRAINT, detail).at(span);
        let text = convert(value, &Type::String).map_err(|_| refuse("Version must be specified as a string."))?;
        let comparison = |text: &str| {
            let text = text.trim();
            let operator = ["~>", ">=", "<=", "!=", ">", "<", "=", ""].into_iter().find(|it| text.starts_with(it))?;
            Some((operator, Version::parse(text[operator.len()..].trim_start())?))
        };
        let all = text.as_str().into_iter().flat_map(|text| text.split(',')).map(comparison).collect::<Option<_>>();
        let all = all.ok_or_else(|| refuse("This string does not use correct version constraint syntax."))?;
        Ok(Self { all, text: text.as_str().map(Text::from), span: span.clone() })
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn names_prerelease(&self) -> bool {
        self.all.iter().any(|(_, version)| !version.prerelease.is_empty())
    }

    pub fn name_exactly(&self, version: &Version) -> bool {
        self.all.iter().any(|(operator, bound)| matches!(*operator, "" | "=") && bound.cmp_precedence(version).is_eq())
    }

    pub fn allow(&self, version: &str) -> bool {
        let Some(version) = Version::parse(version) else { return self.is_empty() };
        self.all.iter().all(|(operator, bound)| {
            let order = version.cmp_precedence(bound);
            // A range takes in a prerelease only if its bound is a prerelease of the same version.
            let may_be_in_range =
                version.prerelease.is_empty() || (!bound.prerelease.is_empty() && version.cmp_numbers(bound).is_eq());
            match *operator {
                "~>" | ">=" | "<=" | ">" | "<" if !may_be_in_range => false,
                "~>" if version.prerelease.is_empty() && !bound.prerelease.is_empty() => false,
                "~>" => order.is_ge() && version.starts_as(bound, bound.numbers.len() - 1),
                ">=" => order.is_ge(),
                "<=" => order.is_le(),
                "!=" => order.is_ne(),
                ">" => order.is_gt(),
                "<" => order.is_lt(),
                _ => order.is_eq(),
            }
        })
    }
}
