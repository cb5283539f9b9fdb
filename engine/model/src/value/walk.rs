//! Visiting and rebuilding the parts of a value.

use std::convert::Infallible;

use super::build::{dictionary, sequence};
use super::{Kind, Repr, Value};
use crate::{Path, Step, Type};

impl Value {
    /// The direct parts of a known collection, each with the step that leads to it.
    pub fn children(&self) -> impl Iterator<Item = (Step, &Value)> {
        (0..).map_while(|position| Some((self.child(position)?, position))).map(|(child, at)| (self.step_to(at), child))
    }

    /// The part at a path. Attribute names and map keys stand in for each other.
    pub fn at(&self, path: &[Step]) -> Option<&Value> {
        path.iter().try_fold(self, |value, step| value.child(value.position_of(step)?))
    }

    /// Visits the value and its parts, outermost first. The visitor says whether to go inside.
    pub fn walk(&self, visit: &mut impl FnMut(&Path, &Value) -> bool) {
        fn descend(value: &Value, path: &mut Path, visit: &mut impl FnMut(&Path, &Value) -> bool) {
            if visit(path, value) {
                for (step, child) in value.children() {
                    path.push(step);
                    descend(child, path, visit);
                    path.pop();
                }
            }
        }
        descend(self, &mut Path::root(), visit);
    }

    /// A collection of the same kind, with the same marks, whose direct parts went through `change`.
    #[must_use]
    pub fn map_children(&self, mut change: impl FnMut(Step, &Value) -> Value) -> Self {
        let Ok(mapped) = self.try_map_children(|step, child| Ok::<_, Infallible>(change(step, child)));
        mapped
    }

    /// As [`map_children`](Self::map_children), stopping at the first error.
    pub fn try_map_children<E>(&self, mut change: impl FnMut(Step, &Value) -> Result<Value, E>) -> Result<Self, E> {
        let changed = self.children().map(|(step, child)| change(step, child)).collect::<Result<Vec<_>, E>>()?;
        let element = || changed.first().map(Value::ty).or(self.ty().element()).cloned().unwrap_or(Type::Dynamic);
        let keys = self.entries().unwrap_or_default().iter().map(|(key, _)| key.clone());
        let rebuilt = match self.kind() {
            Kind::List(_) => Self::list(element(), changed),
            Kind::Set(_) => Self::set(element(), changed),
            Kind::Tuple(_) => Self::tuple(changed),
            Kind::Map(_) => Self::map(element(), keys.zip(changed)),
            Kind::Object(_) => Self::object_of(self.ty(), changed),
            _ => self.clone(),
        };
        Ok(rebuilt.marked(self.marks))
    }

    /// The value with the part at `path` replaced, or unchanged if there is no such part.
    #[must_use]
    pub fn replaced(&self, path: &[Step], part: Value) -> Self {
        let Some((first, rest)) = path.split_first() else { return part };
        let Some(wanted) = self.position_of(first) else { return self.clone() };
        let (mut part, mut positions) = (Some(part), 0..);
        self.map_children(|_, child| match positions.next().filter(|at| *at == wanted).and_then(|_| part.take()) {
            Some(part) => child.replaced(rest, part),
            None => child.clone(),
        })
    }

    /// The value with every unknown part made null.
    #[must_use]
    pub fn unknown_as_null(&self) -> Self {
        match &self.repr {
            Repr::Unknown(ty, _) => Self::null(ty.clone()).marked(self.marks),
            _ if self.is_wholly_known() => self.clone(),
            _ => self.map_children(|_, child| child.unknown_as_null()),
        }
    }

    /// Rebuilds the direct parts when only their marks change, so that type and order stay.
    pub(super) fn remark_children(&self, mut change: impl FnMut(usize, &Value) -> Value) -> Self {
        let ty = Some(self.ty().clone());
        let repr = match self.kind() {
            Kind::List(items) | Kind::Tuple(items) => {
                let items = sequence(items.iter().enumerate().map(|(at, item)| change(at, item)).collect(), ty);
                if matches!(self.repr, Repr::List(_)) { Repr::List(items) } else { Repr::Tuple(items) }
            }
            Kind::Map(entries) | Kind::Object(entries) => {
                let changed = entries.iter().enumerate().map(|(at, (key, item))| (key.clone(), change(at, item)));
                let entries = dictionary(changed.collect(), ty);
                if matches!(self.repr, Repr::Map(_)) { Repr::Map(entries) } else { Repr::Object(entries) }
            }
            _ => return self.clone(),
        };
        Self { repr, marks: self.marks }
    }

    pub(super) fn position_of(&self, step: &Step) -> Option<usize> {
        match (self.kind(), step) {
            (Kind::Map(entries) | Kind::Object(entries), _) => crate::types::position(entries, step.name()?),
            (Kind::List(items) | Kind::Tuple(items), _) => step.position().filter(|at| *at < items.len()),
            (Kind::Set(items), Step::Index(element)) => items.iter().position(|item| item == element),
            _ => None,
        }
    }

    fn child(&self, position: usize) -> Option<&Value> {
        match self.entries() {
            Some(entries) => entries.get(position).map(|entry| &entry.1),
            None => self.elements()?.get(position),
        }
    }

    fn step_to(&self, position: usize) -> Step {
        match self.kind() {
            Kind::Object(entries) => Step::Attr(entries[position].0.clone()),
            Kind::Map(entries) => Step::Index(Self::new(Repr::String(entries[position].0.clone()))),
            Kind::Set(items) => Step::Index(items[position].clone()),
            _ => position.into(),
        }
    }
}
