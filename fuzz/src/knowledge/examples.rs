//! Learns from example configurations: values that work, and which attribute takes which output.

use super::links::{Link, SHOWN, STRONG};
use super::{Knowledge, text};
use crate::case::{FieldId, Input, Part, ROOT};
use crate::settings::Example;

impl Knowledge {
    /// Takes an example's values as good ones, and the example itself as a start for cases. `types` may be parents.
    pub fn add_example(&mut self, example: &Example, types: &[planproof_model::Text]) {
        let outline = self.outline.clone();
        let (mut config, mut unwanted) = (example.config.clone(), Vec::new());
        for part in example.config.parts(&outline) {
            if let Some(reference) = part.input.as_reference().filter(|it| types.contains(&it.object.type_name)) {
                let link = Link {
                    type_name: reference.object.type_name.clone(),
                    attribute: reference.attribute.clone(),
                    suffix: reference.suffix.clone(),
                    score: SHOWN,
                    shown: example.parents.get(&reference.object).cloned(),
                };
                let links = &mut self.domains[part.field].links;
                if !links.contains(&link) && links.iter().filter(|it| it.score == SHOWN).count() < 3 {
                    links.insert(links.iter().take_while(|it| it.score == SHOWN).count(), link);
                }
            }
            if part.input.as_reference().is_some() || self.is_unwanted(&part, example.is_vouched_for) {
                unwanted.push(part.place);
            } else if outline[part.field].is_primitive() && !self.domains[part.field].exemplary.contains(part.input) {
                self.domains[part.field].exemplary.push(part.input.clone());
                self.refresh(part.field);
            }
        }
        unwanted.iter().rev().for_each(|place| config.put(place, None));
        // It is completed with references when its turn comes, and the parents are known.
        for &id in outline.members(ROOT).iter().filter(|&&id| self.is_settable(id)) {
            let is_replaced = outline[id].is_name() || self.is_supplied(id);
            if let Some(shown) = example.config.get(&outline[id].name).filter(|it| is_replaced || it.has_reference()) {
                config
                    .set(&outline[id].name, Some(if shown.has_reference() { Input::Null } else { self.plain(id, 0) }));
            }
        }
        if !self.examples.contains(&config) {
            self.examples.push(config);
        }
        self.base = self.start();
    }

    /// A name or a parent in an example may be a real object's.
    fn is_unwanted(&self, part: &Part, is_vouched_for: bool) -> bool {
        let (field, domain) = (&self.outline[part.field], &self.domains[part.field]);
        let is_parent = domain.links.iter().any(|link| link.score >= STRONG);
        let is_risky = is_parent || domain.skipped || (field.is_primitive() && !text::is_wholly_harmless(part.input));
        field.is_name() || self.is_supplied(part.field) || domain.is_forbidden || (is_risky && !is_vouched_for)
    }

    /// An example, with what it needs of this run's parents.
    pub fn example(&self, at: usize) -> Input {
        let mut config = self.examples[at].clone();
        for &id in self.outline.members(ROOT) {
            let name = &self.outline[id].name;
            let usual = self.base.get(name).filter(|it| it.has_reference()).cloned();
            if config.get(name) == Some(&Input::Null) {
                config.set(name, usual.or(Some(self.plain(id, 0)).filter(Input::has_reference)));
            } else if usual.is_some() {
                config.set(name, usual);
            }
        }
        self.complete(ROOT, &mut config);
        config
    }

    /// Sets the required members that are missing, at any depth.
    fn complete(&self, id: FieldId, input: &mut Input) {
        for &member in self.outline.members(id).iter().filter(|&&it| self.outline[it].required && self.is_settable(it))
        {
            if input.get(&self.outline[member].name).is_none() {
                input.set(&self.outline[member].name, Some(self.minimal(member, 0)));
            }
        }
        for (child, item) in input.children_mut(id, &self.outline) {
            self.complete(child, item);
        }
    }
}
