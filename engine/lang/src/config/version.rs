//! Version constraints.

use std::cmp::Ordering;

use planproof_model::convert::convert;
use planproof_model::{Diagnostic, Diagnostics, Span, Text, Type, Value};

use crate::{Expr, evaluate_constant};

/// The version of Terraform that planproof agrees with, and holds `required_version` against.
pub const TERRAFORM_VERSION: &str = "1.15.5";

pub(super) const INVALID_CONSTRAINT: &str = "Invalid version constraint";

/// Comparisons that must all hold, as in `">= 1.2, != 1.3.0"`.
#[derive(Clone)]
pub(super) struct Constraints {
    all: Vec<(&'static str, Version)>,
    pub text: Option<Text>,
    pub span: Span,
}

#[derive(Clone)]
struct Version {
    numbers: Vec<u64>,
    prerelease: String,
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

    pub fn allow(&self, version: &str) -> bool {
        let Some(version) = Version::parse(version) else { return self.is_empty() };
        self.all.iter().all(|(operator, bound)| {
            let order = version.compare(bound);
            // A range takes in a prerelease only if its bound is a prerelease of the same version.
            let may_be_in_range =
                version.prerelease.is_empty() || (!bound.prerelease.is_empty() && version.by_numbers(bound).is_eq());
            match *operator {
                "~>" | ">=" | "<=" | ">" | "<" if !may_be_in_range => false,
                "~>" if version.prerelease.is_empty() && !bound.prerelease.is_empty() => false,
                "~>" => order.is_ge() && (0..bound.numbers.len() - 1).all(|at| version.number(at) == bound.number(at)),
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

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
        let (numbers, prerelease) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
        let numbers = numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let is_valid = prerelease.chars().all(|c| c.is_ascii_alphanumeric() || "-.~".contains(c));
        is_valid.then(|| Self { numbers, prerelease: prerelease.trim_start_matches('-').to_owned() })
    }

    fn number(&self, at: usize) -> u64 {
        self.numbers.get(at).copied().unwrap_or(0)
    }

    fn by_numbers(&self, other: &Self) -> Ordering {
        let places = 0..self.numbers.len().max(other.numbers.len());
        places.clone().map(|at| self.number(at)).cmp(places.map(|at| other.number(at)))
    }

    fn compare(&self, other: &Self) -> Ordering {
        let by_release = self.prerelease.is_empty().cmp(&other.prerelease.is_empty());
        self.by_numbers(other).then(by_release).then_with(|| self.prerelease_parts().cmp(other.prerelease_parts()))
    }

    /// Numbers go by their value, and before words.
    fn prerelease_parts(&self) -> impl Iterator<Item = Result<u64, &str>> {
        self.prerelease.split('.').map(|part| part.parse().map_err(|_| part))
    }
}
