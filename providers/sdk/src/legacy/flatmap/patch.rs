//! The planned object: a state with changes applied.

use planproof_model::sorted::SortedSet;

use super::text_map::count_key;
use super::{Change, Changes, Flat, UNKNOWN, child};
use crate::legacy::schema::{Field, Shape};

pub(in crate::legacy) fn patch(root: &Field, state: &Flat, changes: &Changes) -> Flat {
    let mut patcher = Patcher { state, changes, planned: Flat::default() };
    patcher.object("", root);
    patcher.planned.put("id", state.get("id").unwrap_or(UNKNOWN));
    patcher.planned
}

struct Patcher<'a> {
    state: &'a Flat,
    changes: &'a Changes,
    planned: Flat,
}

impl Patcher<'_> {
    fn object(&mut self, key: &str, object: &Field) {
        for (name, field) in object.fields() {
            let key = child(key, name);
            match field.element() {
                Some(element) if field.is_block() || (element.is_object() && matches!(field.shape, Shape::Set(_))) => {
                    self.blocks(&key, field, element);
                }
                Some(element) => self.collection(&key, field, element),
                None => self.primitive(&key, field),
            }
        }
    }

    fn primitive(&mut self, key: &str, field: &Field) {
        let is_string = matches!(field.shape, Shape::String);
        let old = self.state.get(key);
        let new = match self.changes.0.get(key) {
            None => old.or((is_string && field.flags.required).then_some("")),
            Some(change) if change.is_unknown => Some(UNKNOWN),
            Some(change) if change.is_removed => None,
            Some(change) if change.new.is_empty() && old.unwrap_or_default().is_empty() && !is_string => None,
            Some(change) => Some(change.new.as_str()),
        };
        new.into_iter().for_each(|new| self.planned.put(key, new));
    }

    fn collection(&mut self, key: &str, field: &Field, element: &Field) {
        let count = count_key(key, field);
        let count_change = self.changes.0.get(&count);
        if count_change.is_some_and(|change| change.is_removed || change.is_unknown || change.new == "0") {
            return self.primitive(&count, element);
        }
        let keys = self.changes.inside(key).map(|(rest, _)| rest).chain(self.state.inside(key).map(|(rest, _)| rest));
        let keys: SortedSet<&str> = keys.collect();
        if keys.is_empty() {
            return;
        }
        for rest in &keys {
            self.primitive(&child(key, rest), element);
        }
        if let Shape::List(_) = field.shape {
            let length = self.truncate(key);
            // An empty string in a list makes no change of its own.
            for index in (0..length).filter(|_| matches!(element.shape, Shape::String)) {
                self.planned.0.entry(child(key, index)).or_default();
            }
        }
        let trusts_count = count_change.is_some() && !key.contains('.');
        if self.planned.get(&count).is_none_or(str::is_empty)
            || (!trusts_count && keys.len() != self.planned.inside(key).count())
        {
            self.recount(key, field);
        }
    }

    fn blocks(&mut self, key: &str, field: &Field, element: &Field) {
        let is_set = matches!(field.shape, Shape::Set(_));
        let is_empty_count = |rest: &str, change: &Change| rest.ends_with(['#', '%']) && change.new == "0";
        let mut members =
            self.changes.members(key, |rest, change| !(change.is_removed || (is_set && is_empty_count(rest, change))));
        if !is_set {
            members.extend(self.state.members(key, |_, _| true));
        }
        for member in &members {
            self.object(&child(key, member), element);
        }
        let count = count_key(key, field);
        let count_change = self.changes.0.get(&count);
        if members.is_empty() && count_change.is_none_or(|change| change.new != "0") {
            self.state.inside(key).for_each(|(rest, text)| self.planned.put(child(key, rest), text));
        }
        match (count_change, self.state.get(&count)) {
            (Some(change), _) if change.is_unknown => self.planned.put(count, UNKNOWN),
            (Some(change), _) => self.planned.put(count, &change.new),
            (None, Some(old)) => self.planned.put(count, old),
            (None, None) => self.recount(key, field),
        }
    }

    /// Drops a list's elements past its count, and gives the count.
    fn truncate(&mut self, key: &str) -> usize {
        let length = self.planned.get(&child(key, '#')).and_then(|count| count.parse().ok()).unwrap_or(0);
        let indices =
            self.planned.members(key, |_, _| true).into_iter().filter_map(|index| index.parse::<usize>().ok());
        for index in indices.filter(|index| *index >= length).collect::<Vec<_>>() {
            self.planned.clear(&child(key, index));
        }
        length
    }

    fn recount(&mut self, key: &str, field: &Field) {
        let count = self.planned.members(key, |rest, _| rest != "%").len();
        self.planned.put(count_key(key, field), count);
    }
}
