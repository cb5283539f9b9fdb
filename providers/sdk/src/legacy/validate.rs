//! Checks a configuration, in the words of SDKv2's `helper/validation`.

use std::fmt::Display;

use planproof_model::pattern::Pattern;
use planproof_model::schema::Constraint;
use planproof_model::{Diagnostic, Diagnostics, Kind, Path, Value};

use super::Field;
use super::flatmap::child;
use super::schema::Shape;
use crate::validate::addressable;

pub(super) fn is_supported(constraint: &Constraint) -> bool {
    match constraint {
        Constraint::Pattern(pattern) => Pattern::compile(pattern).is_ok(),
        _ => matches!(
            constraint,
            Constraint::OneOf(_) | Constraint::Length(..) | Constraint::Range(..) | Constraint::Integer
        ),
    }
}

pub(super) fn validate(root: &Field, config: &Value) -> Diagnostics {
    let mut validation = Validation { path: Path::root(), diagnostics: Diagnostics::new() };
    validation.parts(root, config, "", false);
    validation.diagnostics
}

struct Validation {
    path: Path,
    diagnostics: Diagnostics,
}

impl Validation {
    /// A field with any unknown in it is not checked at all.
    fn field(&mut self, field: &Field, value: &Value, key: &str, is_secret: bool) {
        if value.is_null() || !value.is_wholly_known() {
            return;
        }
        let count = value.elements().map_or(0, <[Value]>::len);
        if field.max_items > 0 && count > field.max_items {
            let detail =
                format!("Attribute {key} supports {} item maximum, but config has {count} declared.", field.max_items);
            return self.refuse("Too many list items".into(), detail);
        }
        let is_secret = is_secret || field.flags.sensitive;
        if let Some(expected) = field.flags.constraints.iter().find_map(|constraint| violation(constraint, key, value))
        {
            let got = match value.as_str() {
                _ if is_secret => "(sensitive value)".into(),
                Some(text) => text.into(),
                None => value.to_string(),
            };
            self.refuse(format!("{expected}, got {got}"), String::new());
        }
        // SDKv2 does not look at the schema of a map's elements.
        if !matches!(field.shape, Shape::Map(_)) {
            self.parts(field, value, key, is_secret);
        }
    }

    fn parts(&mut self, field: &Field, value: &Value, key: &str, is_secret: bool) {
        let (depth, earlier) = (self.path.len(), self.diagnostics.len());
        for (position, (step, part)) in value.children().enumerate() {
            let name = if field.is_object() { step.name().unwrap_or_default().into() } else { position.to_string() };
            if let Some((inner, _)) = field.step(&name) {
                self.path.push(step);
                self.field(inner, part, &child(key, name), is_secret);
                self.path.pop();
            }
        }
        if let Shape::Set(_) = field.shape {
            let paths = self.diagnostics[earlier..].iter_mut().filter_map(|diagnostic| diagnostic.path.as_mut());
            paths.for_each(|path| *path = path[..depth].into());
        }
    }

    fn refuse(&mut self, summary: String, detail: String) {
        self.diagnostics.push(Diagnostic::error(summary, detail).with_path(self.path.clone()));
    }
}

/// What was expected, if the value is not that.
fn violation(constraint: &Constraint, key: &str, value: &Value) -> Option<String> {
    match (constraint, value.kind()) {
        (Constraint::Integer, Kind::Number(number)) if number.as_i64().is_none() => {
            Some("Attribute must be a whole number".into())
        }
        (Constraint::OneOf(allowed), _) if !allowed.contains(value) => {
            let allowed: Vec<String> = allowed.iter().map(Value::to_string).collect();
            Some(format!("expected {key} to be one of [{}]", allowed.join(" ")))
        }
        (Constraint::Length(least, most), Kind::String(text)) => {
            Some(format!("expected length of {key} to be {}", outside(&text.len(), least, most)?))
        }
        (Constraint::Range(least, most), Kind::Number(number)) => {
            Some(format!("expected {key} to be {}", outside(number, least, most)?))
        }
        (Constraint::Pattern(pattern), Kind::String(text)) if !Pattern::compile(pattern).ok()?.is_match(text) => {
            Some(format!("expected value of {key} to match regular expression {:?}", pattern.as_str()))
        }
        _ => None,
    }
}

/// The range in words, if `value` is outside it.
fn outside<T: PartialOrd + Display>(value: &T, least: &Option<T>, most: &Option<T>) -> Option<String> {
    match (least, most) {
        (Some(least), Some(most)) => {
            (!(least..=most).contains(&value)).then(|| format!("in the range ({least} - {most})"))
        }
        (Some(least), None) => (value < least).then(|| format!("at least ({least})")),
        (None, Some(most)) => (value > most).then(|| format!("at most ({most})")),
        (None, None) => None,
    }
}

/// SDKv2 has no way to hold a null in a list or set, and refuses to plan one.
pub(super) fn null_elements(proposed: &Value) -> Diagnostics {
    let mut diagnostics = Diagnostics::new();
    proposed.walk(&mut |path, value| {
        for (step, _) in value.children().filter(|(_, item)| item.is_null() && value.elements().is_some()) {
            let error =
                Diagnostic::error("Null value found in list", "Null values are not allowed for this attribute value.");
            diagnostics.push(error.with_path(addressable(&path.iter().cloned().chain([step]).collect())));
        }
        true
    });
    diagnostics
}
