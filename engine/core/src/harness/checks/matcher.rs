//! What a value is expected to be.

use std::fmt;
use std::sync::Arc;

use planproof_model::{Kind, Number, Value};

type Test = dyn Fn(&Value) -> bool + Send + Sync;

/// What a value is expected to be. Strings, numbers, bools, values, and arrays of any of them
/// convert to one that requires just that. Marks play no part, nor does the order of a set.
///
/// ```
/// use planproof::{Harness, Match};
///
/// Harness::new()
///     .apply(r#"resource "terraform_data" "a" { input = { name = "db-1", ports = [80, 443] } }"#)
///     .expect_value("terraform_data.a.output.ports", [80, 443])
///     .expect_value("terraform_data.a.output", Match::having([("name", Match::regex("^db-"))]));
/// ```
#[derive(Clone)]
pub struct Match {
    description: String,
    test: Arc<Test>,
}

impl Match {
    /// A value for which a function holds. The description completes "expected …".
    pub fn satisfies(description: impl Into<String>, test: impl Fn(&Value) -> bool + Send + Sync + 'static) -> Self {
        Self { description: description.into(), test: Arc::new(test) }
    }

    /// Null.
    pub fn null() -> Self {
        Self::satisfies("null", Value::is_null)
    }

    /// Anything known but null.
    pub fn not_null() -> Self {
        Self::satisfies("a value", |value| !value.is_null())
    }

    /// A string in which a regular expression matches. One that is not valid matches nothing, and says why.
    pub fn regex(pattern: &str) -> Self {
        match regex::Regex::new(pattern) {
            Ok(regex) => Self::satisfies(format!("a match for /{pattern}/"), move |it| {
                it.as_str().is_some_and(|it| regex.is_match(it))
            }),
            Err(why) => Self::satisfies(format!("a match for an invalid pattern ({why})"), |_| false),
        }
    }

    /// Anything known that does not match: `Match::not(earlier.value("cloud_queue.q.id"))`.
    pub fn not(other: impl Into<Self>) -> Self {
        let other = other.into();
        Self::satisfies(format!("anything but {other}"), move |value| value.is_wholly_known() && !other.matches(value))
    }

    /// A collection or an object with so many elements.
    pub fn size(size: usize) -> Self {
        Self::satisfies(format!("{size} elements"), move |value| value.depth() > 0 && value.children().count() == size)
    }

    /// A collection that has an element of its own for each of these, in any order, and maybe others.
    pub fn contains<M: Into<Self>>(elements: impl IntoIterator<Item = M>) -> Self {
        let wanted: Vec<Self> = elements.into_iter().map(Into::into).collect();
        Self::satisfies(format!("[{}, ...]", joined(&wanted)), move |value| {
            value.depth() > 0 && all_find_a_place(&wanted, value)
        })
    }

    /// A list whose element at a position matches.
    pub fn at(position: usize, element: impl Into<Self>) -> Self {
        let element = element.into();
        Self::satisfies(format!("{element} at position {position}"), move |value| {
            value.elements().and_then(|all| all.get(position)).is_some_and(|it| element.matches(it))
        })
    }

    /// An object or a map with these entries, and maybe others.
    pub fn having<K: Into<String>, M: Into<Self>>(entries: impl IntoIterator<Item = (K, M)>) -> Self {
        Self::entries(entries, false)
    }

    /// An object or a map with just these entries.
    pub fn object<K: Into<String>, M: Into<Self>>(entries: impl IntoIterator<Item = (K, M)>) -> Self {
        Self::entries(entries, true)
    }

    /// Whether a value is as expected. An unknown one never is.
    pub fn matches(&self, value: &Value) -> bool {
        !value.is_unknown() && (self.test)(&value.unmarked_deep())
    }

    fn entries<K: Into<String>, M: Into<Self>>(entries: impl IntoIterator<Item = (K, M)>, exact: bool) -> Self {
        let wanted: Vec<(String, Self)> = entries.into_iter().map(|(key, it)| (key.into(), it.into())).collect();
        let shown: Vec<_> =
            wanted.iter().map(|(key, it)| format!("{key} = {it}")).chain((!exact).then(|| "...".into())).collect();
        Self::satisfies(format!("{{ {} }}", joined(&shown)), move |value| {
            value.entries().is_some_and(|all| !exact || all.len() == wanted.len())
                && wanted.iter().all(|(key, it)| value.get(key).is_some_and(|part| it.matches(part)))
        })
    }

    fn described(self, value: &Value) -> Self {
        Self { description: value.to_string(), ..self }
    }
}

fn joined(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// Bipartite matching: a matcher that took an element gives way if it can move to another.
fn all_find_a_place(wanted: &[Match], collection: &Value) -> bool {
    fn place(
        which: usize,
        wanted: &[Match],
        elements: &[&Value],
        owners: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        let fits = |at: &usize| wanted[which].matches(elements[*at]);
        let free = (0..elements.len()).filter(|at| owners[*at].is_none()).find(fits);
        let found = free.or_else(|| {
            (0..elements.len()).filter(fits).find(|&at| {
                !std::mem::replace(&mut tried[at], true)
                    && owners[at].is_some_and(|owner| place(owner, wanted, elements, owners, tried))
            })
        });
        found.inspect(|&at| owners[at] = Some(which)).is_some()
    }
    let elements: Vec<_> = collection.children().map(|(_, element)| element).collect();
    let mut owners = vec![None; elements.len()];
    (0..wanted.len()).all(|which| place(which, wanted, &elements, &mut owners, &mut vec![false; elements.len()]))
}

impl<M: Into<Match>> From<Vec<M>> for Match {
    fn from(elements: Vec<M>) -> Self {
        let wanted: Vec<Self> = elements.into_iter().map(Into::into).collect();
        Self::satisfies(format!("[{}]", joined(&wanted)), move |value| match value.kind() {
            Kind::Set(all) => all.len() == wanted.len() && all_find_a_place(&wanted, value),
            Kind::List(all) | Kind::Tuple(all) => {
                all.len() == wanted.len() && wanted.iter().zip(all).all(|(it, part)| it.matches(part))
            }
            _ => false,
        })
    }
}

impl<M: Into<Match>, const N: usize> From<[M; N]> for Match {
    fn from(elements: [M; N]) -> Self {
        Vec::from(elements).into()
    }
}

impl From<&Value> for Match {
    fn from(value: &Value) -> Self {
        let bare = value.unmarked_deep();
        let exact = match (bare.elements(), bare.entries()) {
            (Some(elements), _) => Self::from(elements.to_vec()),
            (_, Some(entries)) => Self::object(entries.iter().cloned()),
            _ if bare.is_null() => Self::null(),
            _ => Self::satisfies("", move |other| *other == bare),
        };
        exact.described(value)
    }
}

impl From<f64> for Match {
    fn from(number: f64) -> Self {
        Self::satisfies(number.to_string(), move |value| value.as_number().map(Number::to_f64) == Some(number))
    }
}

macro_rules! exactly {
    ($($plain:ty),*) => {$(
        impl From<$plain> for Match {
            fn from(plain: $plain) -> Self {
                Self::from(&Value::from(plain))
            }
        }
    )*};
}
exactly!(&str, String, &String, bool, i32, i64, u32, u64, usize, Number);

impl From<Value> for Match {
    fn from(value: Value) -> Self {
        Self::from(&value)
    }
}

impl fmt::Display for Match {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.description)
    }
}

impl fmt::Debug for Match {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.description)
    }
}
