//! Steps that are about more than one object: what happens to a parent under its child, and siblings at once.

use super::Generator;
use crate::case::{Address, Case, Input, OBJECTS, Operation, Siblings, Step};

/// The most parents of one object that are put through something.
const MOST_PARENTS: usize = 3;

impl Generator<'_> {
    /// One parent of each type that a configuration refers to.
    pub(super) fn parents_of(&self, config: &Input) -> Vec<Address> {
        let mut parents = config.parents();
        parents.sort();
        parents.dedup_by(|one, other| one.type_name == other.type_name);
        parents.truncate(MOST_PARENTS);
        parents
    }

    /// A parent of a configuration changed in place, renamed, replaced, and then gone.
    pub(super) fn troubles_of(&self, config: &Input, parent: &Address) -> Vec<Step> {
        let mut case = Case::new(&self.outline.type_name, Vec::new());
        self.add_parents(&mut case, config);
        let Some(mut changed) = case.parent(parent).map(|it| it.config.clone()) else { return Vec::new() };
        let changes = self.changes_of(parent).iter().map(|(name, value)| {
            changed.set(name, Some(value.clone()));
            Operation::Apply(changed.clone())
        });
        changes.chain([Operation::Replace, Operation::Vanish]).map(|it| Step::from(it).on_parent(parent)).collect()
    }

    /// The ways to make several objects from one configuration, so that they differ and yet share what they can.
    pub(super) fn siblings(&self, config: &Input) -> Vec<Step> {
        let is_named =
            config.parts(&self.outline).iter().any(|it| self.outline[it.field].is_top && it.input.is_unique());
        let references = || config.entries().filter(|(_, input)| input.as_reference().is_some());
        // The parents of other parents stay the same for all.
        let is_innermost = |(name, input): &(&String, &Input)| {
            let is_above = |other: &Input| {
                let mut case = Case::new(&self.outline.type_name, Vec::new());
                self.add_parents(&mut case, config);
                let theirs = other.parents().into_iter().filter_map(|it| Some(case.parent(&it)?.config.parents()));
                theirs.flatten().any(|it| input.parents().contains(&it))
            };
            !references().any(|(other_name, other)| other_name != *name && is_above(other))
        };
        let mut varied: Vec<Option<String>> =
            references().filter(is_innermost).map(|(name, _)| Some(name.clone())).collect();
        // The deeper a parent lies, the likelier it is to be what they all write to.
        varied.reverse();
        varied.sort_by_key(|name| {
            name.as_ref().and_then(|name| config.get(name)).map(|it| self.ancestors(it).len() + self.places_in(it))
        });
        if is_named || varied.is_empty() {
            // Without a name, a parent or an id from the server, they might all be one object.
            varied = if is_named || !self.has_fixed_name(config) { vec![None] } else { Vec::new() };
        }
        let siblings = |varied| Siblings { config: config.clone(), count: OBJECTS.len(), varied, at_once: true };
        varied.into_iter().map(|varied| Operation::Siblings(siblings(varied)).into()).collect()
    }
}
