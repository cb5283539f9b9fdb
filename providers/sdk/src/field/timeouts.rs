//! The customary `timeouts` block.

use std::time::Duration;

use planproof_model::schema::Constraint;
use planproof_model::{Type, Value, duration_nanoseconds};

use crate::{Attr, Error, Field, Meaning, Model, Result, Semantic, Shape};

/// How long each operation may take, as the user configured it. The resource applies the limit itself.
///
/// ```
/// # use planproof_sdk::{Model, Timeouts};
/// # use std::time::Duration;
/// #[derive(Model)]
/// struct Cluster {
///     #[attr(block)]
///     timeouts: Timeouts,
/// }
///
/// let cluster = Cluster { timeouts: Timeouts::default() };
/// assert_eq!(cluster.timeouts.create().unwrap_or(Duration::from_secs(60)).as_secs(), 60);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeouts(Option<Limits>);

#[derive(Clone, Debug, PartialEq, Model)]
struct Limits {
    /// How long creating may take, such as "30s" or "2h45m".
    create: Attr<Semantic<Limit>>,
    /// How long reading may take.
    read: Attr<Semantic<Limit>>,
    /// How long updating may take.
    update: Attr<Semantic<Limit>>,
    /// How long deleting may take.
    delete: Attr<Semantic<Limit>>,
}

/// A negative limit has run out already, and so is zero.
fn limit(text: &str) -> Option<Duration> {
    duration_nanoseconds(text).map(|length| Duration::from_nanos(length.try_into().unwrap_or(0)))
}

struct Limit;

impl Meaning for Limit {
    fn equivalent(prior: &str, new: &str) -> bool {
        limit(prior) == limit(new)
    }

    fn check(text: &str) -> Result<()> {
        let detail = || format!("{text:?} must be a duration such as \"30s\" or \"2h45m\".");
        limit(text).map(drop).ok_or_else(|| Error::new("Invalid Attribute Value Time Duration", detail()))
    }

    fn constraint() -> Option<Constraint> {
        Some(Constraint::Duration)
    }
}

macro_rules! limits {
    ($($operation:ident),*) => {$(
        #[doc = concat!("The limit for `", stringify!($operation), "`, if one is configured and known.")]
        pub fn $operation(&self) -> Option<Duration> {
            limit(self.0.as_ref()?.$operation.known()?)
        }
    )*};
}

impl Timeouts {
    limits!(create, read, update, delete);
}

impl Field for Timeouts {
    fn ty() -> Type {
        Limits::ty()
    }

    fn from_value(value: &Value) -> Result<Self> {
        Field::from_value(value).map(Self)
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn shape() -> Shape {
        Option::<Limits>::shape()
    }
}
