//! Reading a key from the state, the configuration, the planned changes and what the provider set.

use planproof_model::sorted::{SortedMap, SortedSet};

use super::{Changes, Config, Datum, Flat, UNKNOWN, child, is_within};
use crate::legacy::schema::{COUNT, Field, Shape};

/// What a layer has at a key.
#[derive(Clone, Debug)]
pub(in crate::legacy) struct Reading {
    pub datum: Datum,
    pub is_unknown: bool,
    /// What a state function made of it.
    pub stored_as: Option<Datum>,
}

impl Reading {
    fn known(datum: Datum) -> Self {
        Self { datum, is_unknown: false, stored_as: None }
    }

    fn unknown(datum: Datum) -> Self {
        Self { is_unknown: true, ..Self::known(datum) }
    }
}

pub(super) trait Layer {
    fn primitive(&self, key: &str, field: &Field) -> Option<Reading>;
    fn map(&self, key: &str, element: &Field) -> Option<Reading>;
    fn set(&self, key: &str, element: &Field) -> Option<Reading>;

    fn read(&self, key: &str, field: &Field) -> Option<Reading> {
        match &field.shape {
            Shape::Map(element) => self.map(key, element),
            Shape::Set(element) => self.set(key, element),
            Shape::List(element) => self.counted(key, '#', &mut |count| {
                let indices = (0..count).map(|index| index.to_string());
                Datum::Parts(indices.map(|index| (index.clone(), self.element(key, &index, element))).collect())
            }),
            Shape::Object(fields) => {
                let mut exists = false;
                let attribute = |(name, field): (&planproof_model::Text, _)| {
                    let reading = self.read(&child(key, name), field);
                    exists |= reading.is_some();
                    (name.to_string(), reading.map_or_else(|| Datum::zero(field), |reading| reading.datum))
                };
                let object = Datum::Parts(fields.iter().map(attribute).collect());
                exists.then(|| Reading::known(object))
            }
            _ => self.primitive(key, field),
        }
    }

    fn element(&self, key: &str, part: &str, element: &Field) -> Datum {
        self.read(&child(key, part), element).map_or(Datum::Nil, |reading| reading.datum)
    }

    /// A collection that exists, and is known, if its count does and is.
    fn counted(&self, key: &str, marker: char, build: &mut dyn FnMut(usize) -> Datum) -> Option<Reading> {
        let count = self.primitive(&child(key, marker), &COUNT)?;
        let datum = match count.datum.text().parse() {
            Ok(length @ 1..) => build(length),
            _ => Datum::Parts(SortedMap::new()),
        };
        Some(Reading { datum, ..count })
    }
}

impl Layer for Flat {
    fn primitive(&self, key: &str, field: &Field) -> Option<Reading> {
        let text = self.get(key)?;
        let datum = Datum::primitive(field, text);
        Some(if text == UNKNOWN { Reading::unknown(datum) } else { Reading::known(datum) })
    }

    fn map(&self, key: &str, element: &Field) -> Option<Reading> {
        self.entries(key, |text| Datum::entry(element, text))
    }

    fn set(&self, key: &str, element: &Field) -> Option<Reading> {
        let members = self.members(key, |_, _| true);
        self.counted(key, '#', &mut |_| {
            Datum::set(element, members.iter().map(|code| self.element(key, code, element)))
        })
    }
}

impl Flat {
    /// A map, unless one of its elements cannot be read.
    pub(super) fn entries(&self, key: &str, read: impl Fn(&str) -> Option<Datum>) -> Option<Reading> {
        let entries = self.inside(key).filter(|(name, _)| *name != "%");
        let mut entries = entries.map(|(name, text)| Some((name.into(), read(text)?))).collect::<Option<_>>()?;
        self.counted(key, '%', &mut |_| Datum::Parts(std::mem::take(&mut entries)))
    }
}

/// The planned changes, over the layers below them.
struct Planned<'a>(&'a Layers);

impl Planned<'_> {
    fn below(&self, read: impl Fn(&dyn Layer) -> Option<Reading>) -> Option<Reading> {
        read(&self.0.config).or_else(|| read(&self.0.state))
    }
}

impl Layer for Planned<'_> {
    fn primitive(&self, key: &str, field: &Field) -> Option<Reading> {
        let Some(change) = self.0.changes.0.get(key) else {
            return self.below(|layer| layer.primitive(key, field));
        };
        let new = Datum::primitive(field, &change.new);
        Some(match &change.configured {
            _ if change.is_unknown => Reading::unknown(Datum::zero(field)),
            Some(configured) => Reading { stored_as: Some(new), ..Reading::known(Datum::primitive(field, configured)) },
            None => Reading::known(new),
        })
    }

    fn map(&self, key: &str, element: &Field) -> Option<Reading> {
        let below = self.below(|layer| layer.map(key, element));
        let mut entries: Option<SortedMap<_, _>> =
            below.as_ref().map(|map| map.datum.parts().map(|(name, item)| (name.clone(), item.clone())).collect());
        for (name, change) in self.0.changes.inside(key).filter(|(name, _)| *name != "%") {
            let entries = entries.get_or_insert_default();
            if change.is_removed {
                entries.remove(name);
            } else if let Some(entry) = Datum::entry(element, &change.new) {
                entries.insert(name.into(), entry);
            } else {
                return below;
            }
        }
        entries.map(|entries| Reading::known(Datum::Parts(entries)))
    }

    fn set(&self, key: &str, element: &Field) -> Option<Reading> {
        let changes = &self.0.changes;
        let members = changes.members(key, |rest, change| !change.is_removed && !rest.ends_with('#'));
        if members.is_empty() && !changes.0.contains_key(&child(key, '#')) {
            return self.below(|layer| layer.set(key, element));
        }
        Some(Reading::known(Datum::set(element, members.into_iter().map(|code| self.element(key, code, element)))))
    }
}

/// How far up the layers a reading looks. The highest layer that has the key wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(in crate::legacy) enum Level {
    State,
    Planned,
    Written,
}

#[derive(Clone, Debug, Default)]
pub(in crate::legacy) struct Layers {
    pub state: Flat,
    pub config: Config,
    pub changes: Changes,
    pub written: Flat,
    /// The fields that were written as unknown.
    pub written_unknown: SortedSet<String>,
}

impl Layers {
    pub fn read(&self, key: &str, field: &Field, level: Level) -> Option<Reading> {
        let written = || self.read_written(key, field).filter(|_| level >= Level::Written);
        match level {
            Level::State => self.state.read(key, field),
            _ => written().or_else(|| Planned(self).read(key, field)),
        }
    }

    pub fn read_written(&self, key: &str, field: &Field) -> Option<Reading> {
        let is_unknown = self.written_unknown.iter().any(|parent| is_within(key, parent));
        self.written.read(key, field).map(|reading| Reading { is_unknown, ..reading })
    }

    /// A default also applies inside a list's element that is no longer configured, but not a set's.
    pub fn read_config(&self, root: &Field, key: &str, field: &Field) -> Option<Reading> {
        self.config.read(key, field).or_else(|| {
            let default = Datum::from_value(field, field.default.as_ref()?)?;
            let parents: Vec<&str> = key.match_indices('.').map(|(offset, _)| &key[..offset]).collect();
            let is_set = |key| root.at(key).is_some_and(|field| matches!(field.shape, Shape::Set(_)));
            let is_dropped = parents.windows(2).any(|pair| is_set(pair[0]) && !self.config.has_member(pair[1]));
            (!is_dropped).then(|| Reading::known(default))
        })
    }

    /// The state that these layers amount to, without its id.
    pub fn flatten(&self, root: &Field, level: Level) -> Flat {
        let mut flat = Flat::default();
        for (name, field) in root.fields() {
            if let Some(reading) = self.read(name, field, level).filter(|reading| !reading.is_unknown) {
                flat.write(name, field, reading.stored_as.as_ref().unwrap_or(&reading.datum));
            }
        }
        flat
    }
}
