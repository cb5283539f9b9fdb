//! Paths to a part of a value.

use std::fmt;
use std::ops::Deref;

use crate::{GoQuoted, Kind, Text, Value};

/// One step into a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// An object's attribute.
    Attr(Text),
    /// A list or tuple position, a map key, or a set's element itself.
    Index(Value),
}

impl Step {
    /// The attribute name or map key, if the step is one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Attr(name) => Some(name),
            Self::Index(key) => key.as_str(),
        }
    }

    /// The position, if the step is one.
    pub fn position(&self) -> Option<usize> {
        match self {
            Self::Attr(_) => None,
            Self::Index(key) => usize::try_from(key.as_i64()?).ok(),
        }
    }
}

impl From<&str> for Step {
    fn from(name: &str) -> Self {
        Self::Attr(name.into())
    }
}

impl From<usize> for Step {
    fn from(position: usize) -> Self {
        Self::Index(position.into())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Attr(name) => write!(out, ".{name}"),
            Self::Index(key) => match key.kind() {
                Kind::String(text) => write!(out, "[{}]", GoQuoted(text)),
                Kind::Number(number) => write!(out, "[{number}]"),
                Kind::Null => out.write_str("[null]"),
                Kind::Unknown => out.write_str("[(not yet known)]"),
                _ => out.write_str("[...]"),
            },
        }
    }
}

/// Steps from the top of a value. Displays as `.rule[0].key`, and dereferences to its steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<Step>);

impl Path {
    /// The whole value.
    pub const fn root() -> Self {
        Self(Vec::new())
    }

    /// Goes on to an attribute.
    #[must_use]
    pub fn attr(mut self, name: impl Into<Text>) -> Self {
        self.0.push(Step::Attr(name.into()));
        self
    }

    /// Goes on to an element.
    #[must_use]
    pub fn index(mut self, key: impl Into<Value>) -> Self {
        self.0.push(Step::Index(key.into()));
        self
    }

    /// Adds a step.
    pub fn push(&mut self, step: Step) {
        self.0.push(step);
    }

    /// Takes the last step back.
    pub fn pop(&mut self) -> Option<Step> {
        self.0.pop()
    }

    /// The same path, starting one level further out.
    #[must_use]
    pub fn under(mut self, step: Step) -> Self {
        self.0.insert(0, step);
        self
    }
}

impl Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

/// A top-level attribute.
impl From<&str> for Path {
    fn from(name: &str) -> Self {
        Self(vec![name.into()])
    }
}

impl From<&[Step]> for Path {
    fn from(steps: &[Step]) -> Self {
        Self(steps.to_vec())
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|step| step.fmt(out))
    }
}
