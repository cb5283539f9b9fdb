//! The stock validators, with the summaries and wording of terraform-plugin-framework-validators.

use std::fmt::Display;

use planproof_model::pattern::Pattern;
use planproof_model::schema::Constraint;
use planproof_model::{Kind, Step, Text, Value};

use super::Validation;
use crate::Schema;
use crate::schema::siblings;

impl Validation<'_> {
    /// Checks a constraint that is about the value itself.
    pub(super) fn constraint(&mut self, constraint: &Constraint, pattern: Option<&Pattern>, value: &Value) {
        let shown = |is_secret| if is_secret { "(sensitive value)".to_owned() } else { value.to_string() };
        let (summary, expected, got) = match (constraint, value.kind()) {
            (_, Kind::Null | Kind::Unknown) => return,
            (Constraint::Each(each), _) => {
                return self.each(value, |this, inner| this.constraint(each, pattern, inner));
            }
            (Constraint::OneOf(values), _) if value.is_wholly_known() && !values.contains(value) => {
                let values: Vec<_> = values.iter().map(Value::to_string).collect();
                (
                    "Invalid Attribute Value Match",
                    format!("value must be one of: [{}]", values.join(" ")),
                    shown(self.is_secret),
                )
            }
            (Constraint::Pattern(source), Kind::String(text)) if pattern.is_some_and(|it| !it.is_match(text)) => {
                let got = if self.is_secret { shown(true) } else { text.to_string() };
                ("Invalid Attribute Value Match", format!("value must match regular expression '{source}'"), got)
            }
            (Constraint::Length(least, most), Kind::String(text))
                if let Some(range) = outside(&text.len(), least, most) =>
            {
                ("Invalid Attribute Value Length", format!("string length must be {range}"), text.len().to_string())
            }
            (Constraint::Range(least, most), Kind::Number(number))
                if let Some(range) = outside(number, least, most) =>
            {
                ("Invalid Attribute Value", format!("value must be {range}"), shown(self.is_secret))
            }
            (Constraint::Size(least, most), kind) => {
                let (name, size) = match kind {
                    Kind::List(elements) => ("list", elements.len()),
                    Kind::Set(elements) => ("set", elements.len()),
                    Kind::Map(entries) => ("map", entries.len()),
                    _ => return,
                };
                if outside(&size, least, most).is_none() {
                    return;
                }
                let limits = [("least", least), ("most", most)];
                let limits =
                    limits.iter().filter_map(|(word, limit)| Some(format!("at {word} {} elements", (**limit)?)));
                let expected = format!("{name} must contain {}", limits.collect::<Vec<_>>().join(" and "));
                ("Invalid Attribute Value", expected, size.to_string())
            }
            _ => return,
        };
        self.refuse(summary, format!("Attribute {} {expected}, got: {got}", self.name()));
    }

    /// Checks the constraints on which attributes of `object` are set together, leaving out the `unreadable` ones.
    pub(super) fn combinations(&mut self, schema: &Schema, object: &Value, unreadable: &[&Text]) {
        for (name, attribute) in schema.attributes.iter().filter(|(name, _)| !unreadable.contains(&name)) {
            for rule in &attribute.rules {
                self.path.push(Step::Attr(name.clone()));
                self.combination(&rule.constraint, name, schema, object, unreadable);
                self.path.pop();
            }
        }
    }

    /// An unknown attribute puts the check off.
    fn combination(
        &mut self,
        constraint: &Constraint,
        name: &Text,
        schema: &Schema,
        object: &Value,
        unreadable: &[&Text],
    ) {
        let Some(others) = siblings(constraint) else { return };
        let is_set = |name: &Text| {
            let value = object.get(name).filter(|value| !value.is_unknown())?;
            Some(!schema.get(name)?.is_unset(value))
        };
        let Some(this_is_set) = is_set(name) else { return };
        let others: Vec<_> = others.iter().filter(|other| *other != name && !unreadable.contains(other)).collect();
        let known: Vec<_> = others.iter().map_while(|other| Some((*other, is_set(other)?))).collect();
        let count = usize::from(this_is_set) + known.iter().filter(|(_, is_set)| *is_set).count();
        let each = |offends: bool, verb: &str| {
            let offenders = known.iter().filter(|(_, is_set)| this_is_set && *is_set == offends);
            let detail = |other| format!("Attribute {other:?} {verb} be specified when {:?} is specified", self.name());
            offenders.map(|(other, _)| detail(self.sibling_name(other))).collect()
        };
        let all = || [name].iter().chain(&others).map(|name| self.sibling_name(name)).collect::<Vec<_>>().join(",");
        let details: Vec<String> = match constraint {
            Constraint::ConflictsWith(_) => each(true, "cannot"),
            Constraint::AlsoRequires(_) => each(false, "must"),
            _ if known.len() < others.len() => return,
            Constraint::AtLeastOneOf(_) if count == 0 => {
                vec![format!("At least one attribute out of [{}] must be specified", all())]
            }
            Constraint::ExactlyOneOf(_) if count != 1 => {
                let found = if count == 0 { "No attribute".into() } else { format!("{count} attributes") };
                vec![format!("{found} specified when one (and only one) of [{}] is required", all())]
            }
            _ => return,
        };
        for detail in details {
            self.refuse("Invalid Attribute Combination", detail);
        }
    }
}

/// The range in words, if `value` is outside it.
fn outside<T: PartialOrd + Display>(value: &T, least: &Option<T>, most: &Option<T>) -> Option<String> {
    match (least, most) {
        (Some(least), Some(most)) if value < least || value > most => Some(format!("between {least} and {most}")),
        (Some(least), None) if value < least => Some(format!("at least {least}")),
        (None, Some(most)) if value > most => Some(format!("at most {most}")),
        _ => None,
    }
}
