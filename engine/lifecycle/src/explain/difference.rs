//! Where two values differ.

use std::collections::HashSet;
use std::fmt;

use planproof_model::contract::{check_value_compatible, nearest};
use planproof_model::schema::{Block, Member};
use planproof_model::{Kind, Marks, Path, Step, Value};

use super::Cause;

/// One place where two values differ. It displays as `.word: "value" became "VALUE"`, secrets hidden.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The place. In a set, it goes through the expected element.
    pub path: Path,
    /// The expected value there.
    pub expected: Value,
    /// The actual value there.
    pub actual: Value,
    /// The likely reason.
    pub cause: Option<Cause>,
}

/// The innermost places where `actual` is not as `expected`. An unknown expects anything, and an
/// element of a set is compared with the nearest one that has no counterpart either.
pub fn differences(expected: &Value, actual: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(&Path::root(), expected, actual, Marks::NONE, &mut found);
    found
}

fn compare(path: &Path, expected: &Value, actual: &Value, above: Marks, found: &mut Vec<Difference>) {
    let (bare_expected, bare_actual) = (expected.unmarked_deep(), actual.unmarked_deep());
    if expected.is_unknown() || bare_expected == bare_actual || (expected.is_null() && actual.is_null()) {
        return;
    }
    let cause = Cause::of(&bare_expected, &bare_actual);
    let everywhere = above | expected.deep_marks() | actual.deep_marks();
    // Elements can change places, so one secret among them hides them all.
    let marks = if expected.elements().is_some() { everywhere } else { above | expected.marks() | actual.marks() };
    let mut descend = |step: Step, expected: &Value, actual: &Value| {
        compare(&path.iter().cloned().chain([step]).collect(), expected, actual, marks, found);
    };
    match (expected.kind(), actual.kind()) {
        _ if cause.is_some() => {}
        (Kind::Map(_), _) if !marks.is_empty() => {}
        (Kind::Object(_) | Kind::Map(_), Kind::Object(_) | Kind::Map(_)) => {
            let absent = Value::default();
            for (step, part) in expected.children() {
                descend(step.clone(), part, actual.at(&[step]).unwrap_or(&absent));
            }
            let added = actual.children().filter(|(step, _)| expected.at(std::slice::from_ref(step)).is_none());
            return added.for_each(|(step, part)| descend(step, &absent, part));
        }
        (Kind::List(left) | Kind::Tuple(left), Kind::List(right) | Kind::Tuple(right)) if left.len() == right.len() => {
            return expected.children().zip(right).for_each(|((step, left), right)| descend(step, left, right));
        }
        (Kind::Set(_), Kind::Set(_)) if check_value_compatible(&bare_expected, &bare_actual).is_empty() => return,
        (Kind::Set(left), Kind::Set(right)) if left.len() == right.len() => {
            let strays = only_in(right, left);
            for (rank, element) in only_in(left, right).into_iter().enumerate() {
                if let Some(other) = nearest(element, rank, &strays) {
                    let key = element.clone().marked(marks);
                    descend(Step::Index(if key.ty().is_primitive() { Value::default() } else { key }), element, other);
                }
            }
            return;
        }
        _ => {}
    }
    let [expected, actual] = [expected, actual].map(|value| value.clone().marked(everywhere));
    found.push(Difference { path: path.clone(), expected, actual, cause });
}

fn only_in<'a>(here: &'a [Value], there: &[Value]) -> Vec<&'a Value> {
    let there: HashSet<_> = there.iter().collect();
    here.iter().filter(|element| !there.contains(element)).collect()
}

impl Difference {
    /// The same difference seen from further out, in an object of the given schema.
    pub(crate) fn within(mut self, outer: &[Step], schema: &Block) -> Self {
        self.path = outer.iter().chain(self.path.iter()).cloned().collect();
        let attribute = schema.members_along(&self.path).last().and_then(Member::as_attribute);
        if self.cause == Some(Cause::ServerDefault) && attribute.is_none_or(|attribute| attribute.computed) {
            self.cause = None;
        }
        self
    }

    /// The cause as the end of a sentence.
    pub(crate) fn because(&self) -> String {
        self.cause.map(|cause| format!("; {cause}")).unwrap_or_default()
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.path.is_empty() { "" } else { ": " };
        write!(out, "{}{colon}{} became {}", self.path, self.expected, self.actual)
    }
}
