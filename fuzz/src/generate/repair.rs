//! Turns a configuration that was refused into one that may not be.

use super::Generator;
use crate::case::{Input, Key, ROOT};
use crate::dice::Dice;
use crate::knowledge::{Blame, Complaint};

impl Generator<'_> {
    /// The next configuration to try, once the complaints have been studied.
    pub fn repair(
        &self,
        config: &Input,
        complaints: &[Complaint],
        blames: &[Option<Blame>],
        dice: &mut Dice,
    ) -> Option<Input> {
        let focus = config.differences(&self.base, &self.outline).first().map(|part| part.field);
        let mut repaired = config.clone();
        self.conform(ROOT, &mut repaired, 0, focus);
        if repaired == *config {
            for (blame, complaint) in blames.iter().zip(complaints) {
                match blame {
                    Some(blame) => self.answer(&mut repaired, blame, &complaint.message, dice),
                    None => self.retreat(&mut repaired, dice),
                }
            }
        }
        if repaired == *config {
            self.retreat(&mut repaired, dice);
        }
        (repaired != *config).then_some(repaired)
    }

    /// Tries something else for a field of which the message taught nothing that helps.
    fn answer(&self, config: &mut Input, blame: &Blame, message: &str, dice: &mut Dice) {
        let is_one_of_several =
            || config.entries().filter(|(name, input)| self.base.get(name) != Some(input)).count() > 1;
        if blame.is_out_of_place && (blame.others.is_empty() || is_one_of_several()) {
            *config = self.with(config, self.outline.named(blame.field), None);
            return;
        }
        let missing = blame
            .others
            .iter()
            .chain([&blame.field])
            .find(|&&it| !config.sets(it, &self.outline) && self.is_reliable(it));
        let other = missing
            .filter(|_| !blame.is_certain)
            .or(dice.pick(&blame.others).filter(|_| !blame.is_certain && dice.one_in(2)));
        if let Some(&other) = other.filter(|&&it| self.is_settable(it)) {
            let edges = self.edges(other);
            let is_asked_for = |edge: &&Input| match edge {
                Input::Text(text) => !text.trim().is_empty() && message.contains(text),
                Input::Bool(flag) => message.contains(&flag.to_string()),
                _ => false,
            };
            let asked_for: Vec<&Input> = edges.iter().filter(is_asked_for).collect();
            let variant = if missing.is_some() { 0 } else { dice.below(6) };
            let value = dice
                .pick(&asked_for)
                .filter(|_| !self.plain(other, 0).has_reference())
                .map_or_else(|| self.plain(other, variant), |&it| it.clone());
            *config = self.with(config, other, Some(value));
            return;
        }
        let id = blame.field;
        let parts = config.parts(&self.outline).into_iter().filter(|part| part.field == id);
        let places: Vec<(Vec<Key>, Input)> = parts.map(|part| (part.place, part.input.clone())).collect();
        if places.is_empty() && self.is_settable(id) {
            *config = self.with(config, id, Some(self.plain(id, 0)));
        }
        let is_certain = blame.is_certain && places.len() == 1;
        // Another parent of the same kind would only part the object from its other parents.
        if places.iter().any(|(place, old)| old.has_reference() && self.base.at(place) == Some(old)) {
            return;
        }
        // In a case about many attributes, one that keeps being refused is left for a case of its own.
        let is_in_the_way = self.doubt(id) >= 2 && config.differences(&self.base, &self.outline).len() > 3;
        for (at, (place, old)) in places.iter().enumerate().rev() {
            let start = if is_certain { at } else { at + dice.below(6) };
            let mut others = (start..start + 8).map(|variant| self.plain(id, variant));
            let new = others.find(|new| new != old.known() && !self.domains[id].refused.contains(&new.renumbered(0)));
            let is_optional = !self.outline[self.outline.named(id)].required;
            if is_optional && (new.is_none() || is_in_the_way || (!is_certain && dice.one_in(3))) {
                let place = &place[..place.len() - usize::from(self.outline[id].is_element)];
                config.put(place, self.base.at(place).cloned());
            } else if let Some(new) = new {
                config.put(place, Some(if matches!(old, Input::Later(_)) { new.later() } else { new }));
            }
        }
    }

    /// Goes part of the way back to the base, when nothing says what is wrong.
    fn retreat(&self, config: &mut Input, dice: &mut Dice) {
        let refused = config.clone();
        let mut departures = refused.differences(&self.base, &self.outline);
        if departures.iter().any(|part| self.is_novel(part)) {
            departures.retain(|part| self.is_novel(part));
        }
        let certain = dice.below(departures.len());
        for (at, part) in departures.iter().enumerate() {
            if at == certain || dice.one_in(2) {
                config.put(&part.place[..1], self.base.at(&part.place[..1]).cloned());
            }
        }
        self.settle(ROOT, config, None);
    }
}
