//! Values and types in the JSON that state files and the plugin protocol use.

use std::collections::BTreeMap;

use serde::ser::{Error as _, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{Kind, Path, Step, Text, Type, Value};

/// serde_json's own limit, which it does not apply to the raw values that keep numbers exact.
const MAX_DEPTH: usize = 128;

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
        decode(parse(text)?, Some(ty), 0)
    }

    /// Reads any JSON, arrays as tuples and objects as objects. Numbers stay exact.
    pub fn from_untyped_json(text: &str) -> Result<Self, JsonError> {
        decode(parse(text)?, None, 0)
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

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, JsonError> {
    serde_json::from_str(text).map_err(JsonError::new)
}

fn decode(raw: &RawValue, ty: Option<&Type>, depth: usize) -> Result<Value, JsonError> {
    if depth > MAX_DEPTH {
        return Err(JsonError::new(format_args!("the value is nested past the limit of {MAX_DEPTH} levels")));
    }
    let text = raw.get();
    let required = || JsonError::new(format_args!("{} is required", ty.unwrap_or(&Type::Number)));
    let scalar = || if text.starts_with('"') { parse::<String>(text) } else { Ok(text.to_owned()) };
    match (text.as_bytes().first(), ty) {
        (Some(b'n'), _) => Ok(Value::null(ty.cloned().unwrap_or(Type::Dynamic))),
        (Some(b'{'), Some(Type::Dynamic)) => {
            #[derive(Deserialize)]
            struct Wrapped<'a> {
                r#type: Type,
                #[serde(borrow)]
                value: &'a RawValue,
            }
            let wrapped: Wrapped = parse(text)?;
            decode(wrapped.value, Some(&wrapped.r#type), depth + 1)
        }
        (Some(b'{'), None | Some(Type::Map(_) | Type::Object(_))) => decode_members(parse(text)?, ty, depth + 1),
        (Some(b'['), None | Some(Type::List(_) | Type::Set(_) | Type::Tuple(_))) => {
            decode_elements(parse(text)?, ty, depth + 1)
        }
        (Some(b'{' | b'['), _) => Err(required()),
        (Some(b'"'), None) | (_, Some(Type::String)) => scalar().map(Value::from),
        (Some(b't' | b'f'), None) | (_, Some(Type::Bool)) => {
            scalar()?.parse::<bool>().map(Value::from).map_err(|_| required())
        }
        (_, None | Some(Type::Number)) => scalar()?.parse::<crate::Number>().map(Value::from).map_err(JsonError::new),
        _ => Err(required()),
    }
}

fn decode_elements(raw: Vec<&RawValue>, ty: Option<&Type>, depth: usize) -> Result<Value, JsonError> {
    if let Some(Type::Tuple(types)) = ty
        && types.len() != raw.len()
    {
        return Err(JsonError::new(format_args!("a tuple of {} elements is required", types.len())));
    }
    let item = |(at, raw): (usize, &RawValue)| {
        let element = if let Some(Type::Tuple(types)) = ty { types.get(at) } else { ty.and_then(Type::element) };
        decode(raw, element, depth).map_err(|error| error.under(at.into()))
    };
    let items = raw.into_iter().enumerate().map(item).collect::<Result<Vec<_>, _>>()?;
    Ok(match ty {
        Some(Type::List(element)) => Value::list(Type::clone(element), items),
        Some(Type::Set(element)) => Value::set(Type::clone(element), items),
        _ => Value::tuple(items),
    })
}

fn decode_members(mut raw: BTreeMap<String, &RawValue>, ty: Option<&Type>, depth: usize) -> Result<Value, JsonError> {
    if let Some(ty @ Type::Object(object)) = ty {
        let attribute = |(name, ty): &(Text, Type)| match raw.remove(name.as_str()) {
            Some(raw) => decode(raw, Some(ty), depth).map_err(|error| error.under(Step::Attr(name.clone()))),
            None => Ok(Value::null(ty.clone())),
        };
        let values = object.attributes().iter().map(attribute).collect::<Result<Vec<_>, _>>()?;
        return match raw.keys().next() {
            Some(name) => Err(JsonError::new(format_args!("unsupported attribute {name:?}"))),
            None => Ok(Value::object_of(ty, values)),
        };
    }
    let element = ty.and_then(Type::element);
    let entry = |(key, raw): (String, &RawValue)| match decode(raw, element, depth) {
        Ok(value) => Ok((key, value)),
        Err(error) => Err(error.under(Step::Index(key.into()))),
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
                let attributes: BTreeMap<_, _> = object.attributes().iter().map(|(k, ty)| (k.as_str(), ty)).collect();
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
        let json = serde_json::Value::deserialize(input)?;
        type_from(&json).ok_or_else(|| serde::de::Error::custom(format_args!("{json} is not a type")))
    }
}

fn type_from(json: &serde_json::Value) -> Option<Type> {
    Some(match json.as_str().or_else(|| json[0].as_str())? {
        "dynamic" => Type::Dynamic,
        "bool" => Type::Bool,
        "number" => Type::Number,
        "string" => Type::String,
        "list" => Type::list(type_from(&json[1])?),
        "set" => Type::set(type_from(&json[1])?),
        "map" => Type::map(type_from(&json[1])?),
        "tuple" => Type::tuple(json[1].as_array()?.iter().map(type_from).collect::<Option<Vec<_>>>()?),
        "object" => {
            let attributes = json[1].as_object()?.iter().map(|(name, ty)| Some((name, type_from(ty)?)));
            let optional = json[2].as_array().into_iter().flatten().filter_map(|name| name.as_str().map(Text::from));
            Type::object_with_optional(attributes.collect::<Option<Vec<_>>>()?, optional.collect())
        }
        _ => return None,
    })
}
