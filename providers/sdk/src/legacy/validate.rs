//! Checks a configuration, in the words of SDKv2's `helper/validation`.

use std::fmt::Display;

use planproof_model::schema::Constraint;
use planproof_model::{Diagnostic, Diagnostics, Kind, Path, Value};
use regex::Regex;

use super::Field;
use super::schema::Shape;
use crate::validate::addressable;

pub(super) fn is_supported(constraint: &Constraint) -> bool {
    match constraint {
        Constraint::Pattern(pattern) => Regex::new(pattern).is_ok(),
        _ => matches!(
            constraint,
            Constraint::OneOf(_) | Constraint::Length(..) | Constraint::Range(..) | Constraint::Integer
        ),
    }
}

pub(super) fn validate(root: &Field, config: &Value) -> Diagnostics {
    let mut diagnostics = Diagnostics::new();
    check(root, config, "", &Path::root(), &mut diagnostics);
    diagnostics
}

/// A field with any unknown in it is not checked at all.
fn check(field: &Field, value: &Value, key: &str, path: &Path, diagnostics: &mut Diagnostics) {
    if value.is_null() || (!value.is_wholly_known() && !path.is_empty()) {
        return;
    }
    let mut report = |summary: String, detail: String| {
        diagnostics.push(Diagnostic::error(summary, detail).with_path(addressable(path)))
    };
    let count = value.elements().map_or(0, <[Value]>::len);
    if field.max_items > 0 && count > field.max_items {
        let detail =
            format!("Attribute {key} supports {} item maximum, but config has {count} declared.", field.max_items);
        return report("Too many list items".into(), detail);
    }
    let got = if field.flags.sensitive {
        "(sensitive value)".into()
    } else {
        value.as_str().map_or_else(|| value.to_string(), Into::into)
    };
    if let Some(summary) = field.flags.constraints.iter().find_map(|constraint| violation(constraint, key, value, &got))
    {
        report(summary, String::new());
    }
    for (position, (step, part)) in value.children().enumerate() {
        let name = if let Shape::List(_) | Shape::Set(_) = field.shape {
            position.to_string()
        } else {
            step.name().unwrap_or_default().into()
        };
        if let Some((inner, _)) = field.step(&name) {
            let path = path.iter().cloned().chain([step]).collect();
            check(inner, part, &super::flatmap::child(key, name), &path, diagnostics);
        }
    }
}

fn violation(constraint: &Constraint, key: &str, value: &Value, got: &str) -> Option<String> {
    match (constraint, value.kind()) {
        (Constraint::Integer, Kind::Number(number)) if number.as_i64().is_none() => {
            Some(format!("Attribute must be a whole number, got {got}"))
        }
        (Constraint::OneOf(allowed), _) if !allowed.contains(value) => {
            let allowed: Vec<String> = allowed.iter().map(Value::to_string).collect();
            Some(format!("expected {key} to be one of [{}], got {got}", allowed.join(" ")))
        }
        (Constraint::Length(least, most), Kind::String(text)) => {
            Some(format!("expected length of {key} to be {}, got {got}", outside(&text.len(), least, most)?))
        }
        (Constraint::Range(least, most), Kind::Number(number)) => {
            Some(format!("expected {key} to be {}, got {got}", outside(number, least, most)?))
        }
        (Constraint::Pattern(pattern), Kind::String(text)) if !Regex::new(pattern).ok()?.is_match(text) => {
            Some(format!("expected value of {key} to match regular expression {:?}, got {got}", pattern.as_str()))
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
        let nulls = value.elements().unwrap_or_default().iter().filter(|item| item.is_null());
        let error =
            || Diagnostic::error("Null value found in list", "Null values are not allowed for this attribute value.");
        diagnostics.extend(nulls.map(|_| error().with_path(addressable(path))));
        true
    });
    diagnostics
}
