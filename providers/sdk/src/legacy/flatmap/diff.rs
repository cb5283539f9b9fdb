//! The changes that take a state to a configuration.

use planproof_model::sorted::SortedSet;

use super::text_map::count_key;
use super::{Datum, Flat, Reading, child};
use crate::legacy::ResourceData;
use crate::legacy::schema::{Field, Shape};

/// What happens to one key.
#[derive(Clone, Debug, Default)]
pub(in crate::legacy) struct Change {
    pub old: String,
    pub new: String,
    pub is_unknown: bool,
    pub is_removed: bool,
    pub forces_new: bool,
    /// What was configured, where `new` is a state function's result.
    pub configured: Option<String>,
}

pub(in crate::legacy) type Changes = Flat<Change>;

/// A key before and after.
pub(in crate::legacy) struct Sides {
    pub old: Option<Datum>,
    pub new: Option<Datum>,
    pub is_unknown: bool,
    /// `CustomizeDiff` chose the new value.
    pub is_customized: bool,
}

impl Sides {
    pub fn new(old: Option<Reading>, new: Option<Reading>) -> Self {
        let is_unknown = new.as_ref().is_some_and(|new| new.is_unknown);
        Self { old: old.map(|old| old.datum), new: new.map(|new| new.datum), is_unknown, is_customized: false }
    }

    fn lengths(&self) -> (usize, usize) {
        (self.old.as_ref().map_or(0, Datum::len), self.new.as_ref().map_or(0, Datum::len))
    }
}

pub(in crate::legacy) struct Differ<'a> {
    pub data: &'a ResourceData,
    pub sides: &'a dyn Fn(&str, &Field) -> Sides,
    pub runs_state_funcs: bool,
    pub runs_suppression: bool,
    /// Fields that `CustomizeDiff` made force a new resource.
    pub forced: &'a [&'a Field],
}

/// One field being compared.
struct Subject<'a> {
    key: &'a str,
    field: &'a Field,
    sides: Sides,
    forces_new: bool,
    /// Inside a changed set every key is listed, changed or not, since elements have no history.
    lists_all: bool,
}

impl Subject<'_> {
    /// Applies `Computed` and `ForceNew` to a change, and records it unless that leaves nothing.
    fn record(&self, key: String, mut change: Change, is_computed: bool, changes: &mut Changes) {
        if is_computed && !change.is_removed && change.new.is_empty() {
            if !change.old.is_empty() && !self.sides.is_customized {
                return;
            }
            change.is_unknown = true;
        }
        change.forces_new = self.forces_new && (change.old != change.new || change.is_unknown);
        changes.0.insert(key, change);
    }

    /// Records the count, or with `None` that the provider will decide it.
    fn record_count(&self, lengths: Option<(usize, usize)>, changes: &mut Changes) {
        let (old, new) = lengths.map(|(old, new)| (old.to_string(), new.to_string())).unwrap_or_default();
        let is_computed = self.field.flags.computed || lengths.is_none();
        self.record(count_key(self.key, self.field), Change { old, new, ..Change::default() }, is_computed, changes);
    }

    /// A computed field that the configuration leaves out keeps what it has.
    fn keeps_old(&self) -> bool {
        self.field.flags.computed && self.sides.old.is_some() && self.sides.new.is_none()
    }
}

impl Differ<'_> {
    /// Adds the changes to a top-level field.
    pub fn field(&self, name: &str, field: &Field, changes: &mut Changes) {
        self.compare(name, field, false, false, changes);
    }

    fn compare(&self, key: &str, field: &Field, inherits_force: bool, lists_all: bool, changes: &mut Changes) {
        if let Shape::Object(fields) = &field.shape {
            return fields
                .iter()
                .for_each(|(name, field)| self.compare(&child(key, name), field, false, lists_all, changes));
        }
        let forces_new =
            inherits_force || field.force_new || self.forced.iter().any(|forced| std::ptr::eq(*forced, field));
        let subject = Subject { key, field, sides: (self.sides)(key, field), forces_new, lists_all };
        let mut found = Changes::default();
        match &field.shape {
            _ if subject.keeps_old() => {}
            Shape::List(element) => self.list(&subject, element, &mut found),
            Shape::Set(element) => self.set(&subject, element, &mut found),
            Shape::Map(_) => map(&subject, &mut found),
            _ => self.primitive(&subject, &mut found),
        }
        let suppress = field.diff_suppress.filter(|_| self.runs_suppression);
        for (key, change) in found.0 {
            if !suppress.is_some_and(|suppress| suppress(&key, &change.old, &change.new, self.data)) {
                changes.0.insert(key, change);
            } else if lists_all {
                changes.0.insert(key, Change { new: change.old.clone(), old: change.old, ..Change::default() });
            }
        }
    }

    fn primitive(&self, subject: &Subject, changes: &mut Changes) {
        let Subject { field, sides, .. } = subject;
        let old = sides.old.as_ref().map_or("", Datum::text).to_owned();
        let is_removed = sides.old.is_some() && sides.new.is_none();
        let (new, configured) = match (&sides.new, field.state_func.filter(|_| self.runs_state_funcs)) {
            (Some(new), Some(state_func)) => (state_func(new.text()), Some(new.text().to_owned())),
            (Some(new), None) => (new.text().to_owned(), None),
            (None, _) if is_removed => (Datum::zero(field).text().to_owned(), None),
            (None, _) => (String::new(), None),
        };
        let awaits_creation = old.is_empty() && self.data.id().is_empty() && field.flags.computed;
        if old != new || subject.lists_all || sides.is_unknown || awaits_creation {
            let change = Change { old, new, configured, is_removed, is_unknown: sides.is_unknown, forces_new: false };
            subject.record(subject.key.to_owned(), change, field.flags.computed, changes);
        }
    }

    fn list(&self, subject: &Subject, element: &Field, changes: &mut Changes) {
        let Subject { key, field, sides, .. } = subject;
        let (old, new) = sides.lengths();
        if sides.is_unknown {
            let change = Change { old: old.to_string(), is_unknown: true, ..Change::default() };
            return subject.record(count_key(key, field), change, false, changes);
        }
        let is_same = sides.new.is_some() && (sides.old == sides.new || old + new == 0);
        if is_same && !subject.lists_all {
            return;
        }
        if old + new == 0 && field.flags.computed {
            subject.record_count(None, changes);
        } else if old != new || subject.lists_all {
            subject.record_count(Some((old, new)), changes);
        }
        for index in 0..old.max(new) {
            self.compare(&child(key, index), element, subject.forces_new, subject.lists_all, changes);
        }
    }

    fn set(&self, subject: &Subject, element: &Field, changes: &mut Changes) {
        let Subject { key, field, sides, .. } = subject;
        let (old, new) = sides.lengths();
        if sides.is_unknown || (field.flags.computed && sides.new.is_none()) {
            // SDKv2 finds the old count only behind a set that is unknown as a whole, and then plans no change.
            let has_count = old > 0 && self.data.layers.config.is_unknown(key);
            let old = if has_count { old.to_string() } else { String::new() };
            let change = Change { old, is_unknown: true, ..Change::default() };
            return subject.record(count_key(key, field), change, field.flags.computed, changes);
        }
        let codes: SortedSet<&String> =
            sides.old.iter().chain(&sides.new).flat_map(Datum::parts).map(|(code, _)| code).collect();
        if sides.new.is_some() && codes.len() == old && old == new && !subject.lists_all {
            return;
        }
        if old != new || subject.lists_all {
            subject.record_count(Some((old, new)), changes);
        }
        for code in codes {
            self.compare(&child(key, code), element, subject.forces_new, true, changes);
        }
    }
}

fn map(subject: &Subject, changes: &mut Changes) {
    let Subject { key, field, sides, .. } = subject;
    let is_computed = field.flags.computed;
    let (old, new) = sides.lengths();
    if sides.is_unknown || (is_computed && new == 0 && sides.old.is_none()) {
        subject.record_count(None, changes);
    } else if old != new && !(is_computed && new == 0) {
        subject.record_count(Some((old, new)), changes);
    }
    let names: SortedSet<&String> =
        sides.old.iter().chain(&sides.new).flat_map(Datum::parts).map(|(name, _)| name).collect();
    for name in names {
        let [old, new] = [&sides.old, &sides.new].map(|map| Some(map.as_ref()?.part(name)?.text().to_owned()));
        if old != new || subject.lists_all {
            let change = Change {
                is_removed: new.is_none(),
                old: old.unwrap_or_default(),
                new: new.unwrap_or_default(),
                ..Change::default()
            };
            subject.record(child(key, name), change, is_computed, changes);
        }
    }
}
