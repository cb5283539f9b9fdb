//! The stock validators, which are data in the schema so that the fuzzer can meet them.

use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use planproof_model::pattern::Pattern;
use planproof_model::schema::Constraint;
use planproof_model::{Number, Text};

use crate::{Attribute, Field, IntoValue};

/// A constraint, with its pattern compiled if it has one.
#[derive(Clone)]
pub(crate) struct Rule {
    pub constraint: Constraint,
    pub pattern: Option<Arc<Pattern>>,
}

macro_rules! about_siblings {
    ($($(#[$doc:meta])* $method:ident: $constraint:ident,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $method<'a>(self, siblings: impl IntoIterator<Item = &'a str>) -> Self {
            self.rule(Constraint::$constraint(siblings.into_iter().map(Text::from).collect()))
        }
    )*};
}

/// Validators. A null or unknown value passes those that are about the value itself.
impl Attribute {
    /// The value is one of these.
    #[must_use]
    pub fn one_of(self, values: impl IntoIterator<Item: IntoValue>) -> Self {
        self.rule(Constraint::OneOf(values.into_iter().map(IntoValue::into_value).collect()))
    }

    /// The string's length in bytes is in this range.
    #[must_use]
    pub fn length(self, range: impl RangeBounds<usize>) -> Self {
        let (least, most) = inclusive(&range);
        self.rule(Constraint::Length(least, most))
    }

    /// The collection's size is in this range. Writing no block at all passes, unless it is `required`.
    #[must_use]
    pub fn size(self, range: impl RangeBounds<usize>) -> Self {
        let (least, most) = inclusive(&range);
        self.rule(Constraint::Size(least, most))
    }

    /// The number is in this range, which includes its ends: `1..=10`, `0.5..` or `..=3`.
    #[must_use]
    pub fn range<N: Field>(mut self, range: impl RangeBounds<N>) -> Self {
        let mut number = |bound: Bound<&N>| match bound {
            Bound::Included(limit) => Number::from_value(&limit.to_value()).ok(),
            Bound::Excluded(_) => {
                self.mistakes.push("must have a range that includes its end: write `..=`".into());
                None
            }
            Bound::Unbounded => None,
        };
        let constraint = Constraint::Range(number(range.start_bound()), number(range.end_bound()));
        self.rule(constraint)
    }

    /// The string matches this regular expression somewhere. The syntax is Go's, where `\d`, `\w` and `\s` are ASCII.
    #[must_use]
    pub fn pattern(mut self, pattern: &str) -> Self {
        match Pattern::compile(pattern) {
            Ok(regex) => {
                self.rules.push(Rule { constraint: Constraint::Pattern(pattern.into()), pattern: Some(regex) })
            }
            Err(error) => self.mistakes.push(format!("has an invalid pattern: {error}")),
        }
        self
    }

    /// Each element of the collection passes the stock validators that `element` adds.
    #[must_use]
    pub fn each(mut self, element: impl FnOnce(Self) -> Self) -> Self {
        let element = element(Self::shaped(self.shape.element().unwrap_or(&self.shape).clone()));
        let each = |rule: Rule| Rule { constraint: Constraint::Each(rule.constraint.into()), ..rule };
        self.rules.extend(element.rules.into_iter().map(each));
        self.mistakes.extend(element.mistakes);
        self
    }

    about_siblings! {
        /// If this is set, none of these is.
        conflicts_with: ConflictsWith,
        /// Exactly one of this and these is set.
        exactly_one_of: ExactlyOneOf,
        /// At least one of this and these is set.
        at_least_one_of: AtLeastOneOf,
        /// If this is set, all of these are.
        also_requires: AlsoRequires,
    }

    fn rule(mut self, constraint: Constraint) -> Self {
        self.rules.push(Rule { constraint, pattern: None });
        self
    }
}

fn inclusive(range: &impl RangeBounds<usize>) -> (Option<usize>, Option<usize>) {
    let limit = |bound: Bound<&usize>, inward: isize| match bound {
        Bound::Included(limit) => Some(*limit),
        Bound::Excluded(limit) => Some(limit.saturating_add_signed(inward)),
        Bound::Unbounded => None,
    };
    (limit(range.start_bound(), 1), limit(range.end_bound(), -1))
}

/// The siblings that a constraint names, if it is about siblings.
pub(crate) fn siblings(constraint: &Constraint) -> Option<&[Text]> {
    match constraint {
        Constraint::ConflictsWith(names)
        | Constraint::ExactlyOneOf(names)
        | Constraint::AtLeastOneOf(names)
        | Constraint::AlsoRequires(names) => Some(names),
        _ => None,
    }
}
