//! Narrows down which elements of a set can match a pattern, so that matching sets is not quadratic.
//!
//! The index is a tree that grows on demand: a group of elements is split by one probe only when a
//! pattern asks about it, and only while the group is large. It never rules a match out wrongly.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{Kind, Path, Value, sorted};

/// Groups of this size are searched one by one.
const SMALL: usize = 4;

/// What to compare at a path. An element that lacks the path passes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aspect {
    Whole,
    /// As `Whole`, and a null or an unknown passes.
    WholeIfPresent,
    /// So many bytes at the start of a string. Anything but a known string passes.
    Prefix(usize),
}

/// Something that every match of a pattern has.
pub(super) struct Probe {
    question: (Path, Aspect),
    answer: u64,
}

impl Probe {
    pub(super) fn new(path: &Path, aspect: Aspect, wanted: &Value) -> Option<Self> {
        Some(Self { answer: aspect.digest(wanted)?, question: (path.clone(), aspect) })
    }
}

impl Aspect {
    fn digest(self, value: &Value) -> Option<u64> {
        match self {
            Self::WholeIfPresent if value.is_null() || value.is_unknown() => None,
            Self::Whole | Self::WholeIfPresent => Some(digest(value)),
            Self::Prefix(length) => Some(hash(value.as_str()?.as_bytes().get(..length))),
        }
    }
}

fn hash(item: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish()
}

fn digest(value: &Value) -> u64 {
    match value.kind() {
        Kind::Set(items) => items.iter().map(digest).fold(0, u64::wrapping_add),
        Kind::List(items) | Kind::Tuple(items) => items.iter().fold(1, |sum, item| hash((sum, digest(item)))),
        Kind::Map(entries) | Kind::Object(entries) => {
            entries.iter().fold(2, |sum, (key, item)| hash((sum, key, digest(item))))
        }
        _ => hash(value),
    }
}

#[derive(Default)]
struct Group {
    members: VecDeque<usize>,
    splits: HashMap<(Path, Aspect), Split>,
}

#[derive(Default)]
struct Split {
    by_answer: HashMap<u64, Vec<usize>>,
    always: Vec<usize>,
    groups: HashMap<u64, Group>,
}

pub(super) struct SetIndex<'a> {
    elements: &'a [Value],
    root: Group,
}

impl<'a> SetIndex<'a> {
    pub(super) fn new(elements: &'a [Value]) -> Self {
        Self { elements, root: Group { members: (0..elements.len()).collect(), ..Group::default() } }
    }

    /// The positions, in order, of the elements that may match. The caller may drop those that it
    /// will never want again.
    pub(super) fn candidates(&mut self, probes: impl FnOnce() -> Vec<Probe>) -> &mut VecDeque<usize> {
        let mut group = &mut self.root;
        let probes = if self.elements.len() > SMALL { probes() } else { Vec::new() };
        for Probe { question, answer } in probes {
            if group.members.len() <= SMALL {
                break;
            }
            let split = group.splits.entry(question).or_insert_with_key(|(path, aspect)| {
                let mut split = Split::default();
                for &member in &group.members {
                    match self.elements[member].at(path).and_then(|part| aspect.digest(part)) {
                        Some(answer) => split.by_answer.entry(answer).or_default().push(member),
                        None => split.always.push(member),
                    }
                }
                split
            });
            group = split.groups.entry(answer).or_insert_with(|| {
                let mut members = split.by_answer.remove(&answer).unwrap_or_default();
                members.extend(&split.always);
                sorted::sort(&mut members);
                Group { members: members.into(), ..Group::default() }
            });
        }
        &mut group.members
    }
}
