//! `[for …]` and `{for …}`.

use planproof_model::convert::convert;
use planproof_model::sorted::SortedMap;
use planproof_model::{Kind, Marks, Span, Text, Type, Value};

use super::constructors::shown_key;
use super::{ANYTHING, Evaluator};
use crate::syntax::Expr;
use crate::syntax::form::For;

const INVALID_CONDITION: &str = "Invalid 'for' condition";
const NULL_CONDITION: &str = "The value of the 'if' clause must not be null.";

/// What the rounds of a loop have given so far.
#[derive(Default)]
struct Gathered {
    values: Vec<Value>,
    by_key: SortedMap<Text, Vec<Value>>,
    marks: Marks,
    weight: u64,
    /// A key or a condition was unknown or wrong, so that the shape of the result cannot be told.
    is_shapeless: bool,
}

impl Evaluator<'_> {
    pub(super) fn for_loop(&mut self, for_: &For, span: &Span) -> Value {
        let collection = self.value(&for_.collection);
        if !self.can_iterate(&collection, for_.collection.span()) {
            return ANYTHING;
        }
        let outer = self.bound.len();
        self.bound.extend(for_.key_name.iter().chain([&for_.value_name]).map(|name| (name.clone(), ANYTHING)));
        let result = match for_.condition.as_ref().map_or(Some(Marks::NONE), |condition| self.try_condition(condition))
        {
            None => ANYTHING,
            Some(marks) if collection.is_unknown() => ANYTHING.marked(marks | collection.marks()),
            Some(_) => self.rounds(for_, &collection, span),
        };
        self.bound.truncate(outer);
        result
    }

    fn can_iterate(&mut self, collection: &Value, span: &Span) -> bool {
        let (summary, what) = match collection.kind() {
            Kind::Null => ("Iteration over null value", "A null value".to_owned()),
            Kind::Unknown if *collection.ty() == Type::Dynamic => return false,
            Kind::Unknown | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) if collection.ty().is_primitive() => {
                ("Iteration over non-iterable value", format!("A value of type {}", collection.ty()))
            }
            _ => return true,
        };
        self.fail(span, summary, format!("{what} cannot be used as the collection in a 'for' expression."));
        false
    }

    /// Evaluates the condition while the names are unknown, to find mistakes even if there are no elements.
    fn try_condition(&mut self, condition: &Expr) -> Option<Marks> {
        let errors = self.errors.len();
        let value = self.value(condition);
        if value.is_null() {
            self.fail(condition.span(), "Condition is null", NULL_CONDITION);
        } else if let Err(error) = convert(&value, &Type::Bool) {
            self.fail(condition.span(), INVALID_CONDITION, format!("The 'if' clause value is invalid: {error}."));
        }
        (self.errors.len() == errors).then(|| value.marks())
    }

    fn rounds(&mut self, for_: &For, collection: &Value, span: &Span) -> Value {
        let (items, entries) = (collection.elements().unwrap_or_default(), collection.entries().unwrap_or_default());
        let count = items.len() + entries.len();
        self.spend_steps(count, span);
        let (errors, value_slot) = (self.errors.len(), self.bound.len() - 1);
        let mut gathered = Gathered { marks: collection.marks(), ..Gathered::default() };
        for (position, item) in items.iter().chain(entries.iter().map(|entry| &entry.1)).enumerate() {
            if self.budget.is_exhausted() {
                return ANYTHING;
            }
            if for_.key_name.is_some() {
                self.bound[value_slot - 1].1 = match collection.kind() {
                    Kind::Set(_) => item.clone(),
                    Kind::Map(_) | Kind::Object(_) => entries[position].0.clone().into(),
                    _ => position.into(),
                };
            }
            self.bound[value_slot].1 = item.clone();
            self.round(for_, &mut gathered);
            self.cap_errors(errors);
        }
        if !collection.marks().is_empty() {
            crate::secrecy::hide_values(&mut self.errors[errors..]);
        }
        gathered.finish(for_)
    }

    fn round(&mut self, for_: &For, gathered: &mut Gathered) {
        if let Some(condition) = &for_.condition {
            let wrong = [INVALID_CONDITION, NULL_CONDITION, "The 'if' clause value is invalid"];
            if self.shaping_value(condition, &Type::Bool, wrong, gathered).as_bool() != Some(true) {
                return;
            }
        }
        let Some(key_expr) = &for_.key else {
            gathered.values.push(self.weighed_value(&for_.value, &mut gathered.weight));
            return;
        };
        let wrong = [
            "Invalid object key",
            "Key expression in 'for' expression must not produce a null value.",
            "The key expression produced an invalid result",
        ];
        let key = self.shaping_value(key_expr, &Type::String, wrong, gathered);
        let Kind::String(name) = key.kind() else { return };
        gathered.weight += name.len() as u64;
        let group = gathered.by_key.entry(name.clone()).or_default();
        group.push(self.weighed_value(&for_.value, &mut gathered.weight));
        if group.len() > 1 && !for_.grouped {
            let detail = format!(
                "Two different items produced the key {} in this 'for' expression. If duplicates are expected, use the \
                 ellipsis (...) after the value expression to enable grouping by key.",
                shown_key(name, gathered.marks)
            );
            self.fail(key_expr.span(), "Duplicate object key", detail);
        }
    }

    /// The value of a condition or a key, which the result's shape depends on.
    fn shaping_value(&mut self, expr: &Expr, ty: &Type, wrong: [&str; 3], gathered: &mut Gathered) -> Value {
        let [summary, if_null, if_invalid] = wrong;
        let value = self.value(expr);
        gathered.marks |= value.marks();
        let problem = match convert(&value, ty) {
            _ if value.is_unknown() => None,
            _ if value.is_null() => Some(if_null.to_owned()),
            Ok(converted) => return converted,
            Err(error) => Some(format!("{if_invalid}: {error}.")),
        };
        if let (Some(detail), false) = (problem, std::mem::replace(&mut gathered.is_shapeless, true)) {
            self.fail(expr.span(), summary, detail);
        }
        ANYTHING
    }
}

impl Gathered {
    fn finish(self, for_: &For) -> Value {
        let attribute = |(name, mut group): (Text, Vec<Value>)| {
            (name, if for_.grouped { Value::tuple(group) } else { group.swap_remove(0) })
        };
        let result = match for_.key {
            _ if self.is_shapeless => ANYTHING,
            Some(_) => Value::object(self.by_key.into_iter().map(attribute)),
            None => Value::tuple(self.values),
        };
        result.marked(self.marks)
    }
}
