//! Values and types in the JSON that state files and the plugin protocol use.

mod tree;

use std::borrow::Cow;

use serde::ser::{Error as _, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use tree::MAX_DEPTH;
pub use tree::{Malformed, Tree};

use crate::sorted::SortedMap;
use crate::{Kind, Path, Step, Text, Type, Value};

const NOT_A_TYPE: &str = "the member `type` does not spell a type";

/// Why JSON does not hold a value of some type, or a value has no JSON form.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{path}{}{message}", if path.is_empty() { "" } else { ": " })]
#[non_exhaustive]
pub struct JsonError {
    /// The part at fault.
    pub path: Path,
    /// What is wrong with it.
    pub message: String,
}

impl JsonError {
    fn new(message: impl ToString) -> Self {
        Self { path: Path::root(), message: message.to_string() }
    }

    fn under(self, step: Step) -> Self {
        Self { path: self.path.under(step), ..self }
    }
}

impl Value {
    /// Reads JSON as a value of type `ty`. Absent attributes are null, and strange ones an error.
    /// Where `ty` is dynamic, the JSON is `{"type": …, "value": …}`.
    pub fn from_json(text: &str, ty: &Type) -> Result<Self, JsonError> {
        decode(parse(text)?, Some(ty))
    }

    /// Reads any JSON, arrays as tuples and objects as objects. Numbers stay exact.
    pub fn from_untyped_json(text: &str) -> Result<Self, JsonError> {
        decode(parse(text)?, None)
    }

    /// The JSON that [`from_json`](Self::from_json) reads back with the same `ty`. Marks are ignored.
    pub fn to_json(&self, ty: &Type) -> Result<String, JsonError> {
        serde_json::to_string(&self.json(ty)).map_err(JsonError::new)
    }

    /// As [`to_json`](Self::to_json), for use inside a larger `serde_json` document.
    pub fn json<'a>(&'a self, ty: &'a Type) -> TypedJson<'a> {
        TypedJson { value: self, ty }
    }
}

fn parse(text: &str) -> Result<Tree<'_>, JsonError> {
    Tree::parse(text, MAX_DEPTH).map_err(JsonError::new)
}

fn decode(json: Tree, ty: Option<&Type>) -> Result<Value, JsonError> {
    let required = || JsonError::new(format_args!("{} is required", ty.unwrap_or(&Type::Number)));
    let number = |text: &str| text.parse::<crate::Number>().map(Value::from).map_err(JsonError::new);
    match (json, ty) {
        (Tree::Null, _) => Ok(Value::null(ty.cloned().unwrap_or(Type::Dynamic))),
        (Tree::Object(members), Some(Type::Dynamic)) => {
            let mut members: SortedMap<_, _> = members.into_iter().collect();
            let mut take =
                |name: &str| members.remove(name).ok_or_else(|| JsonError::new(format_args!("missing field `{name}`")));
            let ty = type_from(&take("type")?).ok_or_else(|| JsonError::new(NOT_A_TYPE))?;
            decode(take("value")?, Some(&ty))
        }
        (Tree::Object(members), None | Some(Type::Map(_) | Type::Object(_))) => {
            decode_members(members.into_iter().collect(), ty)
        }
        (Tree::Array(items), None | Some(Type::List(_) | Type::Set(_) | Type::Tuple(_))) => decode_elements(items, ty),
        (Tree::String(text), None | Some(Type::String)) => Ok(Value::string(text)),
        (Tree::String(text), Some(Type::Number)) => number(&text),
        (Tree::String(text), Some(Type::Bool)) => text.parse::<bool>().map(Value::from).map_err(|_| required()),
        (Tree::Number(digits), None | Some(Type::Number)) => number(digits),
        (Tree::Number(digits), Some(Type::String)) => Ok(digits.into()),
        (Tree::Bool(flag), None | Some(Type::Bool)) => Ok(flag.into()),
        (Tree::Bool(flag), Some(Type::String)) => Ok(flag.to_string().into()),
        _ => Err(required()),
    }
}

fn decode_elements(raw: Vec<Tree>, ty: Option<&Type>) -> Result<Value, JsonError> {
    if let Some(Type::Tuple(types)) = ty
        && types.len() != raw.len()
    {
        return Err(JsonError::new(format_args!("a tuple of {} elements is required", types.len())));
    }
    let item = |(at, raw): (usize, Tree)| {
        let element = if let Some(Type::Tuple(types)) = ty { types.get(at) } else { ty.and_then(Type::element) };
        decode(raw, element).map_err(|error| error.under(at.into()))
    };
    let items = raw.into_iter().enumerate().map(item).collect::<Result<Vec<_>, _>>()?;
    Ok(match ty {
        Some(Type::List(element)) => Value::list(Type::clone(element), items),
        Some(Type::Set(element)) => Value::set(Type::clone(element), items),
        _ => Value::tuple(items),
    })
}

fn decode_members(mut raw: SortedMap<Cow<str>, Tree>, ty: Option<&Type>) -> Result<Value, JsonError> {
    if let Some(ty @ Type::Object(object)) = ty {
        let attribute = |(name, ty): &(Text, Type)| match raw.remove(name.as_str()) {
            Some(raw) => decode(raw, Some(ty)).map_err(|error| error.under(Step::Attr(name.clone()))),
            None => Ok(Value::null(ty.clone())),
        };
        let values = object.attributes().iter().map(attribute).collect::<Result<Vec<_>, _>>()?;
        return match raw.keys().next() {
            Some(name) => Err(JsonError::new(format_args!("unsupported attribute {name:?}"))),
            None => Ok(Value::object_of(ty, values)),
        };
    }
    let element = ty.and_then(Type::element);
    let entry = |(key, raw): (Cow<str>, Tree)| match decode(raw, element) {
        Ok(value) => Ok((Text::from(key), value)),
        Err(error) => Err(error.under(Step::Index(Value::string(key)))),
    };
    let entries = raw.into_iter().map(entry).collect::<Result<Vec<_>, _>>()?;
    Ok(match element {
        Some(element) => Value::map(element.clone(), entries),
        None => Value::object(entries),
    })
}

/// A value with the type that it is written as. Unknowns and infinities fail to serialise.
#[derive(Clone, Copy, Debug)]
pub struct TypedJson<'a> {
    value: &'a Value,
    ty: &'a Type,
}

impl Serialize for TypedJson<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { value, ty } = *self;
        if *ty == Type::Dynamic && *value.ty() != Type::Dynamic {
            let mut wrapped = out.serialize_map(Some(2))?;
            wrapped.serialize_entry("value", &value.json(value.ty()))?;
            wrapped.serialize_entry("type", value.ty())?;
            return wrapped.end();
        }
        match value.kind() {
            Kind::Null => out.serialize_none(),
            Kind::Unknown => Err(S::Error::custom("value is not known")),
            Kind::Bool(flag) => out.serialize_bool(flag),
            Kind::String(text) => out.serialize_str(text),
            Kind::Number(number) => match number.as_i64().filter(|small| *small != 0 || !number.is_sign_negative()) {
                Some(small) => out.serialize_i64(small),
                None if number.is_infinite() => Err(S::Error::custom("cannot serialize infinity as JSON")),
                None => RawValue::from_string(number.to_string()).map_err(S::Error::custom)?.serialize(out),
            },
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
                let declared = |at| if let Type::Tuple(types) = ty { types.get(at) } else { ty.element() };
                out.collect_seq(items.iter().enumerate().map(|(at, item)| item.json(declared(at).unwrap_or(item.ty()))))
            }
            Kind::Map(entries) | Kind::Object(entries) => out.collect_map(entries.iter().map(|(key, item)| {
                let declared = ty.as_object().map_or(ty.element(), |object| object.get(key));
                (key.as_str(), item.json(declared.unwrap_or(item.ty())))
            })),
        }
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::List(element) => ("list", &**element).serialize(out),
            Self::Set(element) => ("set", &**element).serialize(out),
            Self::Map(element) => ("map", &**element).serialize(out),
            Self::Tuple(elements) => ("tuple", &**elements).serialize(out),
            Self::Object(object) => {
                let attributes: SortedMap<_, _> = object.attributes().iter().map(|(k, ty)| (k.as_str(), ty)).collect();
                match object.optional().iter().map(Text::as_str).collect::<Vec<_>>() {
                    optional if optional.is_empty() => ("object", attributes).serialize(out),
                    optional => ("object", attributes, optional).serialize(out),
                }
            }
            _ => out.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let json = serde_json::Value::deserialize(input)?.to_string();
        let ty = parse(&json).ok().as_ref().and_then(type_from);
        ty.ok_or_else(|| serde::de::Error::custom(format_args!("{json} is not a type")))
    }
}

fn type_from(json: &Tree) -> Option<Type> {
    let (name, details) = match json {
        Tree::Array(items) => items.split_first()?,
        name => (name, &[][..]),
    };
    let Tree::String(name) = name else { return None };
    Some(match (&**name, details) {
        ("dynamic", _) => Type::Dynamic,
        ("bool", _) => Type::Bool,
        ("number", _) => Type::Number,
        ("string", _) => Type::String,
        ("list", [element, ..]) => Type::list(type_from(element)?),
        ("set", [element, ..]) => Type::set(type_from(element)?),
        ("map", [element, ..]) => Type::map(type_from(element)?),
        ("tuple", [Tree::Array(items), ..]) => Type::tuple(items.iter().map(type_from).collect::<Option<Vec<_>>>()?),
        ("object", [Tree::Object(attributes), rest @ ..]) => {
            let attributes = attributes.iter().map(|(name, ty)| Some((&**name, type_from(ty)?)));
            let optional = if let [Tree::Array(names), ..] = rest { &names[..] } else { &[] };
            let name = |name: &Tree| if let Tree::String(name) = name { Some(Text::from(&**name)) } else { None };
            let optional = optional.iter().filter_map(name).collect();
            Type::object_with_optional(attributes.collect::<Option<Vec<_>>>()?, optional)
        }
        _ => return None,
    })
}
