//! Turns a configuration that was refused into one that may not be.

use planproof_model::Path;

use super::domain::LONGEST;
use super::formats::FORMATS;
use super::values::length;
use super::{Dice, Knowledge, prose};
use crate::input::{Input, Key, Part};
use crate::outline::{FieldId, ROOT, Shape};

/// One error with which a provider refused a configuration.
#[derive(Clone, Debug)]
pub(crate) struct Complaint {
    pub message: String,
    pub path: Option<Path>,
}

/// The fields that a complaint is about.
struct Blame {
    field: FieldId,
    /// Its siblings that the message names.
    others: Vec<FieldId>,
}

impl Knowledge {
    /// Learns from the complaints, and returns the next configuration to try.
    pub fn repair(&mut self, config: &Input, complaints: &[Complaint], dice: &mut Dice) -> Option<Input> {
        let blames: Vec<Option<Blame>> = complaints.iter().map(|complaint| self.study(config, complaint)).collect();
        let focus = config.differences(&self.base, &self.outline).first().map(|part| part.field);
        let mut repaired = config.clone();
        self.conform(ROOT, &mut repaired, 0, focus);
        if repaired == *config {
            for (blame, complaint) in blames.iter().zip(complaints) {
                match blame {
                    Some(blame) => self.guess(&mut repaired, blame, &complaint.message, dice),
                    None => self.grope(&mut repaired, dice),
                }
            }
        }
        if repaired == *config {
            self.grope(&mut repaired, dice);
        }
        (repaired != *config).then_some(repaired)
    }

    /// The fields for which no value has been accepted though some were refused.
    pub fn baffling(&self) -> Vec<FieldId> {
        let is_baffling = |&id: &FieldId| self.domains[id].accepted.is_empty() && !self.domains[id].refused.is_empty();
        self.outline.ids().filter(is_baffling).collect()
    }

    fn study(&mut self, config: &Input, complaint: &Complaint) -> Option<Blame> {
        let (outline, message) = (self.outline.clone(), complaint.message.as_str());
        let parts = config.parts(&outline);
        let pointed = complaint.path.as_ref().map(|path| outline.locate(path)).filter(|&id| id != ROOT);
        let parent = pointed.map_or(ROOT, |id| outline[outline.named(id)].parent);
        let mut named = prose::named_members(message, &outline, parent);
        if let Some(own) = pointed.map(|id| outline.named(id)).filter(|own| !named.contains(own)) {
            named.insert(0, own);
        }
        let object = parts.iter().find(|part| part.field == parent).map_or(config, |part| part.input);
        let is_relation = self.learn_relation(message, &named, object);

        let novel: Vec<&Part> = parts.iter().filter(|part| self.is_novel(part)).collect();
        let is_quoted =
            |part: &&&Part| matches!(part.input.known(), Input::Text(it) if it.len() > 2 && message.contains(it));
        let is_named = |part: &&&Part| message.contains(outline[part.field].name.as_str());
        let suspect = (novel.iter().filter(is_named).max_by_key(|part| outline[part.field].name.len()))
            .or_else(|| novel.iter().find(is_quoted))
            .map(|part| part.field);
        let only_novel = novel.first().map(|part| part.field).filter(|_| novel.len() == 1);
        let field = pointed.or(suspect).or(named.first().copied()).or(only_novel)?;

        named.retain(|&other| other != outline.named(field) && !is_ordinary_word(&outline[other].name, message));
        if !is_relation && named.is_empty() {
            self.learn_requirement(field, message);
        }
        Some(Blame { field, others: named })
    }

    /// Whether each value in a configuration has been accepted before, though perhaps not in this company.
    pub fn is_familiar(&self, config: &Input) -> bool {
        !config.parts(&self.outline).iter().any(|part| self.is_novel(part))
    }

    fn is_novel(&self, part: &Part) -> bool {
        self.outline[part.field].is_primitive() && !self.domains[part.field].accepted.contains(part.input.known())
    }

    /// Changes whatever is known not to be valid.
    pub(super) fn conform(&self, id: FieldId, input: &mut Input, variant: usize, focus: Option<FieldId>) {
        let (field, domain, input) = (&self.outline[id], &self.domains[id], input.known_mut());
        if !domain.supplied.is_empty() || matches!(input, Input::Expression(_) | Input::Null) {
            return;
        }
        if field.is_primitive() {
            if !domain.admits(input) {
                *input = self.plain(id, variant);
            }
            return;
        }
        if let Some(element) = field.element().filter(|_| !domain.size.hold(&length(input))) {
            let count = domain.size.clamp(length(input)).min(LONGEST);
            *input = self.collect(id, (0..count).map(|at| self.plain(element, at)).collect());
        }
        for (at, (child, item)) in input.children_mut(id, &self.outline).into_iter().enumerate() {
            self.conform(child, item, if field.element().is_some() { at } else { variant }, focus);
        }
        self.settle(id, input, focus);
    }

    /// Tries something else for a field of which the message taught nothing that helps.
    fn guess(&mut self, config: &mut Input, blame: &Blame, message: &str, dice: &mut Dice) {
        if let Some(&other) = dice.pick(&blame.others).filter(|_| dice.one_in(2)) {
            let edges = self.edges(other);
            let is_asked_for = |edge: &&Input| match edge {
                Input::Text(text) => !text.is_empty() && message.contains(text),
                Input::Bool(flag) => message.contains(&flag.to_string()),
                _ => false,
            };
            let asked_for: Vec<&Input> = edges.iter().filter(is_asked_for).collect();
            let value = dice.pick(&asked_for).map_or_else(|| self.plain(other, dice.below(6)), |&it| it.clone());
            *config = self.with(config, other, Some(value));
            return;
        }
        let id = blame.field;
        let parts = config.parts(&self.outline).into_iter().filter(|part| part.field == id);
        let places: Vec<(Vec<Key>, Input)> = parts.map(|part| (part.place, part.input.clone())).collect();
        if places.is_empty() {
            *config = self.with(config, id, Some(self.plain(id, 0)));
        }
        let is_certain = blame.others.is_empty() && places.len() == 1;
        for (at, (place, old)) in places.iter().enumerate().rev() {
            if is_certain || (blame.others.is_empty() && self.domains[id].accepted.is_empty()) {
                self.refuse(id, old.known());
            }
            let start = if is_certain { at } else { at + dice.below(6) };
            let mut others = (start..start + 8).map(|variant| self.plain(id, variant));
            let new = others.find(|new| new != old.known() && !self.domains[id].refused.contains(new));
            let is_dispensable = !self.outline[id].required && (new.is_none() || (!is_certain && dice.one_in(3)));
            if is_dispensable {
                config.put(place, None);
            } else if let Some(new) = new {
                config.put(place, Some(if matches!(old, Input::Later(_)) { new.later() } else { new }));
            } else if self.outline[id].is_element && !self.outline[self.outline.named(id)].required {
                config.put(&place[..place.len() - 1], None);
            }
        }
    }

    /// Notes that a value was refused, and goes on to the next format if nothing has been accepted yet.
    fn refuse(&mut self, id: FieldId, input: &Input) {
        let domain = &mut self.domains[id];
        if domain.accepted.contains(input) {
            return;
        }
        domain.refused.insert(input.clone());
        domain.refuses_own |= input.is_unique() && !domain.accepted.iter().any(Input::is_unique);
        let is_guesswork = domain.accepted.is_empty() && domain.allowed.is_empty() && domain.supplied.is_empty();
        let is_hint = domain.suggested.contains(input);
        if self.outline[id].shape == Shape::Text && is_guesswork && !is_hint && domain.plain.contains(input) {
            // After the formats come plain words again, and after those the field is given up.
            domain.format = FORMATS.get(domain.guesses);
            domain.only_format = domain.format.is_some();
            domain.guesses += 1;
            domain.skipped = domain.guesses > FORMATS.len() + 1;
        }
        self.refresh(id);
    }

    /// Changes something at random, when nothing says what is wrong.
    fn grope(&mut self, config: &mut Input, dice: &mut Dice) {
        let base = self.base.clone();
        let refused = config.clone();
        let deviations = refused.differences(&base, &self.outline);
        let has_worked = self.domains.iter().any(|domain| !domain.accepted.is_empty());
        if has_worked && !deviations.is_empty() {
            let certain = dice.below(deviations.len());
            for (at, part) in deviations.iter().enumerate() {
                if at == certain || (self.is_novel(part) && dice.one_in(2)) {
                    config.put(&part.place[..1], base.at(&part.place[..1]).cloned());
                }
            }
            self.settle(ROOT, config, None);
        } else if let Some(&id) = dice.pick(&self.slots()) {
            let value = match dice.pick(FORMATS) {
                Some(format) if self.outline[id].shape == Shape::Text && !self.is_supplied(id) && dice.one_in(2) => {
                    Input::text(format.plain[0])
                }
                _ => self.plain(id, dice.below(8)),
            };
            let keeps = self.outline[id].required || !dice.one_in(3);
            *config = self.with(config, id, keeps.then_some(value));
        }
    }
}

/// Whether a name appears in a message only as validators use the word, as in "string length must".
fn is_ordinary_word(name: &str, message: &str) -> bool {
    let common = ["value", "length", "type", "format", "list", "set", "map", "size", "number", "key", "path", "name"];
    common.contains(&name) && !prose::quotations(message).contains(&name)
}
