//! The forms in which a plan file holds the model's types, for `#[serde(with = "stored")]`.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use planproof_model::address::{AbsInstance, Key, Mode, ProviderConfig, ProviderSource, Resource};
use planproof_model::provider::Deferred;
use planproof_model::sorted::{SortedMap, SortedSet};
use planproof_model::{Bound, Kind, Marks, Number, Path, Step, Text, Type, Value};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A type with a plain form. `restore` gives `None` for a form that no value has.
pub(super) trait Stored: Sized {
    type Form: Serialize + DeserializeOwned;

    fn store(&self) -> Self::Form;

    fn restore(form: Self::Form) -> Option<Self>;
}

pub(super) fn serialize<T: Stored, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    value.store().serialize(serializer)
}

pub(super) fn deserialize<'de, T: Stored, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::restore(T::Form::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("a malformed value"))
}

macro_rules! forms {
    ($($(<$($generic:ident $(: $bound:path)?),*>)? for $ty:ty => $form:ty, |$this:ident| $store:expr, |$stored:pat_param| $restore:expr;)*) => {$(
        impl $(<$($generic: Stored $(+ $bound)?),*>)? Stored for $ty {
            type Form = $form;

            fn store(&self) -> Self::Form {
                let $this = self;
                $store
            }

            fn restore($stored: Self::Form) -> Option<Self> {
                $restore
            }
        }
    )*};
}

const MODES: [(Mode, &str); 5] = [
    (Mode::Managed, "managed"),
    (Mode::Data, "data"),
    (Mode::Ephemeral, "ephemeral"),
    (Mode::List, "list"),
    (Mode::Action, "action"),
];

/// By the names of `terraform show -json`.
pub(super) const DEFERRALS: [(Deferred, &str); 5] = [
    (Deferred::InstanceCountUnknown, "instance_count_unknown"),
    (Deferred::ResourceConfigUnknown, "resource_config_unknown"),
    (Deferred::ProviderConfigUnknown, "provider_config_unknown"),
    (Deferred::DeferredPrerequisite, "deferred_prereq"),
    (Deferred::AbsentPrerequisite, "absent_prereq"),
];

const EVENTS: [&str; 4] = ["before_create", "after_create", "before_update", "after_update"];

pub(super) fn name_of<T: PartialEq>(names: &[(T, &'static str)], item: &T) -> &'static str {
    names.iter().find(|(it, _)| it == item).map_or("unknown", |(_, name)| name)
}

fn named<T: Copy>(names: &[(T, &str)], name: &str) -> Option<T> {
    names.iter().find(|(_, it)| *it == name).map(|(item, _)| *item)
}

fn all<T: Stored, C: FromIterator<T>>(forms: Vec<T::Form>) -> Option<C> {
    forms.into_iter().map(T::restore).collect()
}

/// A provider's private data.
pub(super) mod bytes {
    use super::*;

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        BASE64_STANDARD.encode(bytes).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

type KeyForm = serde_json::Value;

forms! {
    <T> for Option<T> => Option<T::Form>, |it| it.as_ref().map(T::store), |form| form.map_or(Some(None), |it| T::restore(it).map(Some));
    <T> for Arc<T> => T::Form, |it| T::store(it), |form| T::restore(form).map(Arc::new);
    <T> for Vec<T> => Vec<T::Form>, |it| it.iter().map(T::store).collect(), |forms| all(forms);
    <T: Ord> for SortedSet<T> => Vec<T::Form>, |it| it.iter().map(T::store).collect(), |forms| all(forms);
    <A, B> for (A, B) => (A::Form, B::Form), |it| (it.0.store(), it.1.store()), |(a, b)| A::restore(a).zip(B::restore(b));
    <K: Ord, V> for SortedMap<K, V> => Vec<(K::Form, V::Form)>,
        |it| it.iter().map(|(key, value)| (key.store(), value.store())).collect(), |forms| all::<(K, V), _>(forms);

    for Text => String, |it| it.to_string(), |text| Some(text.into());
    for [u8; 32] => String, |it| BASE64_STANDARD.encode(it), |text| BASE64_STANDARD.decode(text).ok()?.try_into().ok();
    for &'static str => String, |it| it.to_string(), |text| EVENTS.into_iter().find(|event| *event == text);
    for Mode => String, |it| name_of(&MODES, it).into(), |name| named(&MODES, &name);
    for Deferred => String, |it| name_of(&DEFERRALS, it).into(), |name| named(&DEFERRALS, &name);
    for ProviderSource => String, |it| it.to_string(), |text| Self::parse(&text);
    for ProviderConfig => (Vec<String>, String, Option<String>),
        |it| (it.module.to_vec().store(), it.source.store(), it.alias.store()),
        |(module, source, alias)| Some(Self { module: all::<Text, _>(module)?, source: Stored::restore(source)?, alias: Stored::restore(alias)? });
    for Key => KeyForm,
        |it| match it { Self::None => KeyForm::Null, Self::Index(index) => (*index).into(), Self::Name(name) => name.as_str().into() },
        |form| match form {
            KeyForm::Null => Some(Self::None),
            KeyForm::String(name) => Some(Self::Name(name.into())),
            index => Some(Self::Index(index.as_u64()?.try_into().ok()?)),
        };
    for AbsInstance => (Vec<(String, KeyForm)>, String, String, String, KeyForm),
        |it| (it.module.to_vec().store(), it.resource.mode.store(), it.resource.type_name.store(), it.resource.name.store(), it.key.store()),
        |(module, mode, type_name, name, key)| Some(Self {
            module: all::<(Text, Key), _>(module)?,
            resource: Resource { mode: Mode::restore(mode)?, type_name: type_name.into(), name: name.into() },
            key: Key::restore(key)?,
        });
    for Path => Vec<Result<String, Vec<Token>>>,
        |it| it.iter().map(|step| match step { Step::Attr(name) => Ok(name.store()), Step::Index(key) => Err(key.store()) }).collect(),
        |steps| steps.into_iter().map(|step| step.map_or_else(|key| Value::restore(key).map(Step::Index), |name| Some(Step::Attr(name.into())))).collect();
    // As text of its own, since JSON is read only to a certain depth.
    for Type => String, |it| serde_json::to_string(it).unwrap_or_default(), |text| serde_json::from_str(&text).ok();
    for Bound => (Token, bool), |it| (number(&it.number), it.inclusive),
        |(token, inclusive)| Some(Self { number: Value::restore(vec![token])?.as_number()?.clone(), inclusive });
    for Value => Vec<Token>, |it| flattened(it), |tokens| {
        let mut tokens = tokens.into_iter();
        assembled(&mut tokens, 0).filter(|_| tokens.next().is_none())
    };
}

/// A value is a list of these, each collection before its parts.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Token {
    /// Sensitive, and ephemeral: of the value that follows.
    Marks(bool, bool),
    Null(String),
    Unknown(String, Option<Box<Promise>>),
    Bool(bool),
    Decimal(String),
    /// The bits of a fraction that a double holds exactly.
    Double(u64),
    String(String),
    List(String, usize),
    Set(String, usize),
    Tuple(usize),
    Map(String, Vec<String>),
    Object(Vec<String>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Promise {
    not_null: bool,
    prefix: String,
    #[serde(with = "super::stored")]
    lower: Option<Bound>,
    #[serde(with = "super::stored")]
    upper: Option<Bound>,
    min_length: usize,
    max_length: Option<usize>,
}

fn number(number: &Number) -> Token {
    match number.as_exact_f64().is_some() && !number.is_integer() || number.is_infinite() {
        true => Token::Double(number.to_f64().to_bits()),
        false => Token::Decimal(number.to_string()),
    }
}

fn flattened(value: &Value) -> Vec<Token> {
    let (mut tokens, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        let (marks, ty) = (value.marks(), || value.ty().element().unwrap_or(&Type::Dynamic).store());
        let keys = |entries: &[(Text, Value)]| entries.iter().map(|(key, _)| key.store()).collect();
        tokens.extend((!marks.is_empty()).then(|| Token::Marks(marks.is_sensitive(), marks.is_ephemeral())));
        tokens.push(match value.kind() {
            Kind::Null => Token::Null(value.ty().store()),
            Kind::Unknown => {
                let promise = value.refinement().map(|it| Promise {
                    not_null: it.not_null,
                    prefix: it.prefix.store(),
                    lower: it.lower.clone(),
                    upper: it.upper.clone(),
                    min_length: it.min_length,
                    max_length: it.max_length,
                });
                Token::Unknown(value.ty().store(), promise.map(Box::new))
            }
            Kind::Bool(flag) => Token::Bool(flag),
            Kind::Number(it) => number(it),
            Kind::String(text) => Token::String(text.store()),
            Kind::List(items) => Token::List(ty(), items.len()),
            Kind::Set(items) => Token::Set(ty(), items.len()),
            Kind::Tuple(items) => Token::Tuple(items.len()),
            Kind::Map(entries) => Token::Map(ty(), keys(entries)),
            Kind::Object(entries) => Token::Object(keys(entries)),
        });
        pending.extend(value.elements().unwrap_or_default().iter().rev());
        pending.extend(value.entries().unwrap_or_default().iter().rev().map(|(_, part)| part));
    }
    tokens
}

fn assembled(tokens: &mut std::vec::IntoIter<Token>, depth: usize) -> Option<Value> {
    /// Twice what a provider may send, since each level may be marked.
    const DEEPEST: usize = 256;
    let token = tokens.next().filter(|_| depth <= DEEPEST)?;
    let mut parts = |count: usize| (0..count).map(|_| assembled(tokens, depth + 1)).collect::<Option<Vec<_>>>();
    let mut of_type = |ty: String, count: usize| {
        let (ty, parts) = (Type::restore(ty)?, parts(count)?);
        parts.iter().all(|part| part.conforms_to(&ty)).then_some((ty, parts))
    };
    Some(match token {
        Token::Marks(sensitive, ephemeral) => parts(1)?.pop()?.marked(Marks::of(sensitive, ephemeral)),
        Token::Null(ty) => Value::null(Type::restore(ty)?),
        Token::Unknown(ty, None) => Value::unknown(Type::restore(ty)?),
        Token::Unknown(ty, Some(promise)) => Value::unknown(Type::restore(ty)?).refined(|it| {
            (it.not_null, it.prefix) = (promise.not_null, promise.prefix.into());
            (it.lower, it.upper) = (promise.lower, promise.upper);
            (it.min_length, it.max_length) = (promise.min_length, promise.max_length);
        }),
        Token::Bool(flag) => flag.into(),
        Token::Decimal(text) => text.parse::<Number>().ok()?.into(),
        Token::Double(bits) => Number::from_binary_f64(f64::from_bits(bits))?.into(),
        Token::String(text) => text.into(),
        Token::List(ty, count) => of_type(ty, count).map(|(ty, items)| Value::list(ty, items))?,
        Token::Set(ty, count) => of_type(ty, count).map(|(ty, items)| Value::set(ty, items))?,
        Token::Map(ty, keys) => {
            of_type(ty, keys.len()).map(|(ty, parts)| Value::map(ty, keys.into_iter().zip(parts)))?
        }
        Token::Tuple(count) => Value::tuple(parts(count)?),
        Token::Object(names) => parts(names.len()).map(|parts| Value::object(names.into_iter().zip(parts)))?,
    })
}
