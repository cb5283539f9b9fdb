//! The sensitive and ephemeral marks, which follow a value through expressions.

use std::ops::{BitOr, BitOrAssign};

use super::{Repr, Value};
use crate::{Path, Step, sorted};

/// A set of marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(u8);

impl Marks {
    /// No mark.
    pub const NONE: Self = Self(0);
    /// Never shown.
    pub const SENSITIVE: Self = Self(1);
    /// Never stored.
    pub const EPHEMERAL: Self = Self(2);

    /// The marks that a declaration's `sensitive` and `ephemeral` arguments give.
    pub const fn of(sensitive: bool, ephemeral: bool) -> Self {
        Self(if sensitive { Self::SENSITIVE.0 } else { 0 } | if ephemeral { Self::EPHEMERAL.0 } else { 0 })
    }

    /// Whether there is no mark.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the sensitive mark is among them.
    pub const fn is_sensitive(self) -> bool {
        self.intersects(Self::SENSITIVE)
    }

    /// Whether the ephemeral mark is among them.
    pub const fn is_ephemeral(self) -> bool {
        self.intersects(Self::EPHEMERAL)
    }

    /// Whether the two have a mark in common.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// These marks, less the others.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Value {
    /// The marks on the value itself.
    pub fn marks(&self) -> Marks {
        self.marks
    }

    /// The marks on the value and on anything inside it.
    #[inline]
    pub fn deep_marks(&self) -> Marks {
        match &self.repr {
            Repr::List(all) | Repr::Set(all) | Repr::Tuple(all) => self.marks | all.summary.marks,
            Repr::Map(all) | Repr::Object(all) => self.marks | all.summary.marks,
            _ => self.marks,
        }
    }

    /// The value with marks added.
    #[must_use]
    pub fn marked(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        self
    }

    /// The value without its own marks. What is inside keeps its marks.
    #[must_use]
    pub fn unmarked(&self) -> Self {
        Self::new(self.repr.clone())
    }

    /// The value without any mark at any depth.
    #[must_use]
    pub fn unmarked_deep(&self) -> Self {
        self.without_marks(Marks(u8::MAX))
    }

    /// The value without the given marks at any depth.
    #[must_use]
    pub fn without_marks(&self, marks: Marks) -> Self {
        if !self.deep_marks().intersects(marks) {
            return self.clone();
        }
        let bare = self.unmarked();
        let inside = bare.deep_marks().intersects(marks);
        let bare = if inside { bare.remark_children(|_, child| child.without_marks(marks)) } else { bare };
        bare.marked(self.marks.without(marks))
    }

    /// The paths of all parts that carry any of the given marks.
    pub fn marked_paths(&self, marks: Marks) -> Vec<Path> {
        let mut paths = Vec::new();
        if !self.deep_marks().intersects(marks) {
            return paths;
        }
        self.walk(&mut |path, part| {
            if part.marks.intersects(marks) {
                paths.push(path.clone());
            }
            part.deep_marks().intersects(marks)
        });
        paths
    }

    /// The value with marks added at each of the paths that exists. A set takes its elements' marks.
    #[must_use]
    pub fn marked_at(&self, paths: &[Path], marks: Marks) -> Self {
        if paths.is_empty() {
            return self.clone();
        }
        self.marked_below(&paths.iter().map(|path| &path[..]).collect::<Vec<_>>(), marks)
    }

    fn marked_below(&self, paths: &[&[Step]], marks: Marks) -> Self {
        let is_set = matches!(self.repr, Repr::Set(_));
        let reaches = |path: &&[Step]| path.first().is_none_or(|first| is_set && self.position_of(first).is_some());
        let own = if paths.iter().any(reaches) { marks } else { Marks::NONE };
        if is_set {
            return self.clone().marked(own);
        }
        let mut below: Vec<(usize, &[Step])> = paths
            .iter()
            .filter_map(|path| path.split_first())
            .filter_map(|(first, rest)| Some((self.position_of(first)?, rest)))
            .collect();
        if below.is_empty() {
            return self.clone().marked(own);
        }
        sorted::sort_by_key(&mut below, |(position, _)| *position);
        let mut groups = below.chunk_by(|a, b| a.0 == b.0).peekable();
        let marked = self.remark_children(|position, child| match groups.next_if(|group| group[0].0 == position) {
            Some(group) => child.marked_below(&group.iter().map(|(_, rest)| *rest).collect::<Vec<_>>(), marks),
            None => child.clone(),
        });
        marked.marked(own)
    }
}
