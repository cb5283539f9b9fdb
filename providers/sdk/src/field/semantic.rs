//! Strings that can be spelt in more than one way.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use planproof_model::schema::Constraint;
use planproof_model::{Type, Value};

use crate::schema::Inside;
use crate::{Field, Result, Shape};

/// Says which spellings of a [`Semantic`] string mean the same.
pub trait Meaning: 'static {
    /// Whether two valid strings mean the same.
    fn equivalent(prior: &str, new: &str) -> bool;

    /// Refuses a configured string that means nothing.
    fn check(_text: &str) -> Result<()> {
        Ok(())
    }

    /// What `check` requires, for the fuzzer.
    fn constraint() -> Option<Constraint> {
        None
    }
}

/// A string with semantic equality: when `create`, `update` or `read` returns one that means the same as
/// the planned or prior one, the earlier spelling is kept. Planning compares spellings, unless the
/// attribute has [`keep_prior_if_equivalent`](crate::Attribute::keep_prior_if_equivalent).
///
/// ```
/// use planproof_sdk::{Meaning, Semantic};
///
/// struct DomainName;
///
/// impl Meaning for DomainName {
///     fn equivalent(prior: &str, new: &str) -> bool {
///         prior.trim_end_matches('.') == new.trim_end_matches('.')
///     }
/// }
///
/// assert_eq!(Semantic::<DomainName>::from("example.com."), "example.com".into());
/// ```
pub struct Semantic<M>(String, PhantomData<fn() -> M>);

impl<M: Meaning> Field for Semantic<M> {
    fn ty() -> Type {
        Type::String
    }

    /// Only configurations are checked: an object must stay readable whatever its API has answered.
    fn from_value(value: &Value) -> Result<Self> {
        String::from_value(value).map(Self::from)
    }

    fn to_value(&self) -> Value {
        self.0.as_str().into()
    }

    fn shape() -> Shape {
        let mut shape = Shape::plain::<Self>().equality(|prior: Self, new: Self| prior == new);
        shape.inside = Inside::Plain(Some(|value| M::check(value.as_str().unwrap_or_default())));
        M::constraint().into_iter().fold(shape, Shape::constraint)
    }

    fn absent() -> Result<Self> {
        Ok(Self::default())
    }
}

/// Compares meanings.
impl<M: Meaning> PartialEq for Semantic<M> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || (M::check(self).is_ok() && M::check(other).is_ok() && M::equivalent(self, other))
    }
}

impl<M> From<String> for Semantic<M> {
    fn from(text: String) -> Self {
        Self(text, PhantomData)
    }
}

impl<M> From<&str> for Semantic<M> {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<M> From<Semantic<M>> for String {
    fn from(text: Semantic<M>) -> Self {
        text.0
    }
}

impl<M> Default for Semantic<M> {
    fn default() -> Self {
        String::new().into()
    }
}

impl<M> Clone for Semantic<M> {
    fn clone(&self) -> Self {
        self.0.clone().into()
    }
}

impl<M> Deref for Semantic<M> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<M> fmt::Display for Semantic<M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl<M> fmt::Debug for Semantic<M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
