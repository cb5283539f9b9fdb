//! Attributes of one object that need or exclude each other.

use planproof_model::schema::Constraint;
use serde::{Deserialize, Serialize};

use super::Knowledge;
use crate::case::{FieldId, Input, Outline, ROOT};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Relation {
    AtLeastOne(Vec<FieldId>),
    AtMostOne(Vec<FieldId>),
    /// If the first is set, so is the second.
    Needs(FieldId, FieldId),
}

impl Relation {
    /// The relations that one of a field's validators states.
    pub fn stated(outline: &Outline, id: FieldId, constraint: &Constraint) -> Vec<Self> {
        let siblings = |names: &[planproof_model::Text]| {
            names
                .iter()
                .filter_map(|name| outline.member(outline[id].parent, name))
                .filter(|&it| it != id)
                .collect::<Vec<_>>()
        };
        let group = |names| [vec![id], siblings(names)].concat();
        match constraint {
            Constraint::ConflictsWith(names) => {
                siblings(names).iter().map(|&it| Self::AtMostOne(vec![id, it])).collect()
            }
            Constraint::AlsoRequires(names) => siblings(names).iter().map(|&it| Self::Needs(id, it)).collect(),
            Constraint::AtLeastOneOf(names) => vec![Self::AtLeastOne(group(names))],
            Constraint::ExactlyOneOf(names) => vec![Self::AtLeastOne(group(names)), Self::AtMostOne(group(names))],
            _ => Vec::new(),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &FieldId> {
        match self {
            Self::AtLeastOne(group) | Self::AtMostOne(group) => group.iter().collect::<Vec<_>>().into_iter(),
            Self::Needs(first, second) => vec![first, second].into_iter(),
        }
    }

    fn first(&self) -> FieldId {
        match self {
            Self::AtLeastOne(group) | Self::AtMostOne(group) => group[0],
            Self::Needs(first, _) => *first,
        }
    }

    pub fn is_nested(&self, outline: &Outline) -> bool {
        outline[self.first()].parent != ROOT
    }

    /// Whether it holds of an object that has its fields as members.
    pub fn holds(&self, object: &Input, outline: &Outline) -> bool {
        let is_set = |id: &&FieldId| object.get(&outline[**id].name).is_some();
        let has_value =
            |id: &&FieldId| object.get(&outline[**id].name).is_some_and(|it| !it.is_empty() && !it.has_unknown());
        match self {
            Self::AtLeastOne(group) => group.iter().any(|id| is_set(&id)),
            // To many providers, an empty value is the same as none.
            Self::AtMostOne(group) => group.iter().filter(has_value).count() <= 1,
            Self::Needs(first, second) => !has_value(&first) || is_set(&second),
        }
    }
}

impl Knowledge {
    pub(super) fn relate(&mut self, relation: Relation) {
        if !self.relations.contains(&relation) {
            self.relations.push(relation);
        }
    }

    /// Sets and unsets members of an object until the relations among them hold. `focus`, the field
    /// that the case is about, stays as it is if it can.
    pub fn settle(&self, id: FieldId, object: &mut Input, focus: Option<FieldId>) {
        let name = |member: FieldId| self.outline[member].name.as_str();
        let relations = || self.relations.iter().filter(|relation| self.outline[relation.first()].parent == id);
        let mut dropped: Vec<FieldId> = focus.filter(|&it| object.get(name(it)).is_none()).into_iter().collect();
        // Relations may contradict each other, so the rounds are counted.
        for _ in 0..3 {
            for relation in relations() {
                let is_set = |member: &FieldId| object.get(name(*member)).is_some();
                let can_add = |member: &FieldId| !dropped.contains(member) && self.is_settable(*member);
                let (add, remove): (Option<FieldId>, Vec<FieldId>) = match relation {
                    Relation::AtLeastOne(group) if !group.iter().any(is_set) => {
                        (group.iter().copied().find(can_add).or(focus.filter(|it| group.contains(it))), Vec::new())
                    }
                    Relation::AtMostOne(group) => {
                        let mut set: Vec<FieldId> = group.iter().copied().filter(is_set).collect();
                        set.sort_by_key(|&member| {
                            (!self.outline[member].required, Some(member) != focus, !self.outline.is_main_name(member))
                        });
                        (None, set.into_iter().skip(1).collect())
                    }
                    Relation::Needs(first, second) if is_set(first) && !is_set(second) => {
                        if can_add(second) {
                            (Some(*second), Vec::new())
                        } else {
                            (None, vec![*first])
                        }
                    }
                    _ => continue,
                };
                if let Some(member) = add {
                    object.set(name(member), Some(self.plain(member, 0)));
                }
                for member in remove.into_iter().filter(|&member| !self.outline[member].required) {
                    object.set(name(member), None);
                    dropped.push(member);
                }
            }
        }
    }
}
