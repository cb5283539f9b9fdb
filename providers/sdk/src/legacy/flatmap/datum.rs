//! Values as provider code sees them: no nulls and no unknowns.

use std::hash::{DefaultHasher, Hash, Hasher};

use planproof_model::sorted::SortedMap;
use planproof_model::{Kind, Number, Value};

use crate::legacy::schema::{Field, Shape};

#[derive(Clone, Debug, PartialEq, Hash)]
pub(in crate::legacy) enum Datum {
    /// A block with nothing set in it.
    Nil,
    /// A primitive, in the one spelling that its type has for it.
    Text(String),
    /// The parts of a list by index, a set by hash, a map by key or an object by name.
    Parts(SortedMap<String, Datum>),
}

impl Datum {
    pub fn zero(field: &Field) -> Self {
        match field.shape {
            Shape::Bool | Shape::Int | Shape::Float | Shape::String => Self::primitive(field, ""),
            _ => Self::Parts(SortedMap::new()),
        }
    }

    /// Text that is not of the field's type reads as zero.
    pub fn primitive(field: &Field, text: &str) -> Self {
        Self::Text(match field.shape {
            Shape::Bool => (text == "true").to_string(),
            Shape::Int => text.parse::<i64>().unwrap_or_default().to_string(),
            Shape::Float => text.parse::<f64>().unwrap_or_default().to_string(),
            _ => text.to_owned(),
        })
    }

    /// A map's element, unless it is an integer that the text does not spell.
    pub fn entry(element: &Field, text: &str) -> Option<Self> {
        let is_misfit = matches!(element.shape, Shape::Int) && !text.is_empty() && text.parse::<i64>().is_err();
        (!is_misfit).then(|| Self::primitive(element, text))
    }

    pub fn set(element: &Field, items: impl IntoIterator<Item = Datum>) -> Self {
        let mut parts = SortedMap::new();
        for item in items {
            parts.entry(item.code(element)).or_insert(item);
        }
        Self::Parts(parts)
    }

    /// `None` if the value is not of the field's type. Nulls and missing attributes become zero.
    pub fn from_value(field: &Field, value: &Value) -> Option<Self> {
        let items =
            |element| value.elements()?.iter().map(|item| Self::from_value(element, item)).collect::<Option<Vec<_>>>();
        let entry = |key: &str, field, item| Some((key.to_owned(), Self::from_value(field, item)?));
        let null = Value::default();
        Some(match (&field.shape, value.kind()) {
            (_, Kind::Null) => Self::zero(field),
            (Shape::Bool, Kind::Bool(flag)) => Self::Text(flag.to_string()),
            (Shape::Int, Kind::Number(number)) => Self::Text(number.as_i64()?.to_string()),
            (Shape::Float, Kind::Number(number)) => Self::Text(number.to_f64().to_string()),
            (Shape::String, Kind::String(text)) => Self::Text(text.to_string()),
            (Shape::List(element), _) => {
                Self::Parts((0..).map(|index: usize| index.to_string()).zip(items(element)?).collect())
            }
            (Shape::Set(element), _) => Self::set(element, items(element)?),
            (Shape::Map(element), _) => Self::Parts(
                value.entries()?.iter().map(|(key, item)| entry(key, element, item)).collect::<Option<_>>()?,
            ),
            (Shape::Object(fields), _) if value.entries()?.iter().all(|(name, _)| fields.contains_key(name)) => {
                let attributes =
                    fields.iter().map(|(name, field)| entry(name, field, value.get(name).unwrap_or(&null)));
                Self::Parts(attributes.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    pub fn to_value(&self, field: &Field) -> Value {
        let part = |key: &str, field| {
            self.part(key).map_or_else(|| Self::zero(field).to_value(field), |part| part.to_value(field))
        };
        match &field.shape {
            _ if *self == Self::Nil => Value::null(field.ty()),
            Shape::Bool => (self.text() == "true").into(),
            Shape::Int | Shape::Float => self.text().parse::<Number>().map_or(0.into(), Value::from),
            Shape::String => self.text().into(),
            Shape::List(element) => {
                Value::list(element.ty(), (0..self.len()).map(|index| part(&index.to_string(), element)))
            }
            Shape::Set(element) => Value::set(element.ty(), self.parts().map(|(_, item)| item.to_value(element))),
            Shape::Map(element) => {
                Value::map(element.ty(), self.parts().map(|(key, item)| (key, item.to_value(element))))
            }
            Shape::Object(fields) => {
                Value::object(fields.iter().map(|(name, field)| (name.clone(), part(name, field))))
            }
        }
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn parts(&self) -> impl Iterator<Item = (&String, &Datum)> {
        self.as_parts().into_iter().flatten()
    }

    pub fn part(&self, key: &str) -> Option<&Datum> {
        self.as_parts()?.get(key)
    }

    pub fn len(&self) -> usize {
        self.as_parts().map_or(0, SortedMap::len)
    }

    fn as_parts(&self) -> Option<&SortedMap<String, Datum>> {
        if let Self::Parts(parts) = self { Some(parts) } else { None }
    }

    /// Its key as a set's element. Fields that are only computed do not count, unless all are.
    pub fn code(&self, element: &Field) -> String {
        let mut hasher = DefaultHasher::new();
        self.hash_identity(element, &mut hasher);
        hasher.finish().to_string()
    }

    fn hash_identity(&self, field: &Field, hasher: &mut DefaultHasher) {
        let Self::Parts(parts) = self else {
            return self.hash(hasher);
        };
        let counts_all = !field.fields().values().any(Field::is_configurable);
        parts.len().hash(hasher);
        for (key, part) in parts {
            let inner = field.element().or_else(|| field.fields().get(key.as_str()));
            if let Some(inner) = inner.filter(|inner| counts_all || inner.is_configurable()) {
                key.hash(hasher);
                part.hash_identity(inner, hasher);
            }
        }
    }
}
