//! Keeps the run to objects of its own. Where a create is an upsert, a name such as "default" would take over
//! somebody's object, and the clean-up would delete it.

use planproof_model::Value;

use super::Knowledge;
use super::wording;
use crate::case::Key;
use crate::case::{FieldId, Input, Part, ROOT, Shape, UNIQUE};

impl Knowledge {
    /// The configuration with the run's letters in all text that may identify its object. Whatever is applied has
    /// been through here, be it an edge value, a repair, an example, a shrunk history or a saved one.
    pub fn with_own_names(&self, config: &Input) -> Input {
        let mut own = config.clone();
        for &id in
            self.outline.members(ROOT).iter().filter(|&&id| self.domains[id].has_default_name && self.is_settable(id))
        {
            if own.get(&self.outline[id].name).is_none_or(|name| *name.known() == Input::Null) {
                own = self.with(&own, id, Some(self.plain(id, 0)));
            }
        }
        for &id in self.outline.members(ROOT).iter().filter(|&&id| self.domains[id].is_never_unset) {
            let name = &self.outline[id].name;
            if let Some(place) =
                self.base.get(name).filter(|it| it.has_reference() && !own.get(name).is_some_and(Input::has_reference))
            {
                own.set(name, Some(place.clone()));
            }
        }
        let is_object = |part: &Part| !self.outline.members(part.field).is_empty();
        let objects = config.parts(&self.outline).into_iter().filter(is_object).map(|it| (it.field, it.place));
        for (id, place) in objects.chain([(ROOT, Vec::new())]) {
            for &flag in
                self.outline.members(id).iter().filter(|&&it| self.domains[it].is_always_set && self.is_settable(it))
            {
                let key = Key::Name(self.outline[flag].name.to_string());
                own.put(&[place.clone(), vec![key]].concat(), Some(self.plain(flag, 0)));
            }
        }
        let config = own.clone();
        let parts = config.parts(&self.outline);
        let is_named = parts.iter().any(|part| {
            self.outline.is_main_name(part.field) || (self.outline[part.field].required && part.input.has_reference())
        });
        for part in &parts {
            if let Some(name) = self.own_name(part, is_named) {
                own.put(&part.place, Some(if matches!(part.input, Input::Later(_)) { name.later() } else { name }));
            }
        }
        own
    }

    /// What a part must be instead, if anything.
    fn own_name(&self, part: &Part, is_named: bool) -> Option<Input> {
        let (id, input) = (part.field, part.input.known());
        let (field, domain) = (&self.outline[id], &self.domains[id]);
        // An object without a name may be a batch of things that have.
        let names_part = !is_named && field.required && wording::KEY_NAME.is_match(&field.name) && !field.is_element;
        if field.shape != Shape::Text
            || !(field.is_top || names_part)
            || input.is_unique()
            || *input == Input::Null
            || input.has_reference()
        {
            return None;
        }
        if self.is_supplied(id) {
            // A saved history may be older than the author's choice.
            let is_chosen = domain.supplied.is_empty() || domain.sampler.is_some() || domain.supplied.contains(input);
            return (!is_chosen && self.outline.is_main_name(id)).then(|| self.plain(id, 0));
        }
        // A place that the provider would choose by itself is nobody's name.
        if input.is_empty() && !field.required && domain.link.is_some() {
            return None;
        }
        let prefixed = match input {
            Input::Text(text) => Some(Input::Text(format!("{UNIQUE}{text}"))).filter(|it| domain.admits(it)),
            _ => None,
        };
        let own = prefixed.or_else(|| domain.plain.iter().find(|it| it.is_unique()).cloned());
        if self.is_always_own(id) {
            return own.or(Some(Input::text(UNIQUE)));
        }
        // Beside the object's own name, a word from the code is a choice and no second name.
        if is_named && domain.constants.contains(input) && !field.is_name() && domain.is_in_id != Some(true) {
            return None;
        }
        // To most providers, an empty optional text is the same as none.
        let is_free_text = matches!(input, Input::Text(text) if field.required || !text.is_empty());
        own.filter(|_| is_free_text && (self.may_identify(id, is_named) || (!field.is_top && !domain.refuses_own)))
    }

    /// Whether a field is the object's name, and not a choice from a list beside another name.
    pub(super) fn is_always_own(&self, id: FieldId) -> bool {
        let is_open_name = |id: FieldId| self.outline.is_main_name(id) && self.domains[id].allowed.is_empty();
        let has_another = || self.outline.members(ROOT).iter().any(|&it| self.outline[it].required && is_open_name(it));
        is_open_name(id) || (self.outline.is_main_name(id) && !has_another())
    }

    /// Other text is held to identify the object until its behaviour shows that it does not, or cannot be the run's own.
    fn may_identify(&self, id: FieldId, is_named: bool) -> bool {
        let (field, domain) = (&self.outline[id], &self.domains[id]);
        let is_key = field.is_name() || matches!(field.name.rsplit('_').next(), Some("id" | "key"));
        let is_suspect = field.required || is_key || !is_named;
        let is_data = self.updatable.contains(&id) && !field.is_name();
        // A choice from a list is no name beside another.
        let is_choice = is_named && domain.choices().len() > 1 && !field.is_name();
        !is_choice
            && domain.format.is_none()
            && !domain.refuses_own
            && (domain.is_in_id == Some(true) || (is_suspect && !is_data))
    }

    /// Whether the author has given a configuration a name that two objects would share.
    pub fn has_fixed_name(&self, config: &Input) -> bool {
        let is_fixed = |part: &Part| {
            matches!(part.input.known(), Input::Text(_) | Input::Expression(_)) && !part.input.known().is_unique()
        };
        config.parts(&self.outline).iter().any(|part| self.outline.is_main_name(part.field) && is_fixed(part))
    }

    /// Notes which of a new object's texts are in `id`, which stands for its id and its identity.
    pub(super) fn learn_identifiers(&mut self, config: &Input, id: &str) {
        let (outline, id) = (self.outline.clone(), id.to_lowercase());
        for part in config.parts(&outline) {
            // An id may escape or replace any other character.
            if let Input::Text(text) = part.input.known()
                && text.len() > 2
                && text.chars().all(|c| c.is_ascii_alphanumeric())
            {
                let is_in_id = &mut self.domains[part.field].is_in_id;
                *is_in_id = Some(is_in_id.unwrap_or(true) && id.contains(&text.to_lowercase()));
            }
        }
    }

    /// The names that a plan gives an object though its configuration has none.
    pub fn default_names(&self, config: &Input, planned: &Value) -> Vec<FieldId> {
        let is_defaulted = |&id: &FieldId| {
            let name = &self.outline[id].name;
            let is_planned = planned.get(name).and_then(Value::as_str).is_some_and(|text| !text.is_empty());
            is_planned && config.get(name).is_none() && self.outline.is_main_name(id) && self.is_settable(id)
        };
        self.outline.members(ROOT).iter().copied().filter(is_defaulted).collect()
    }

    pub(super) fn learn_default_name(&mut self, config: &Input, planned: &Value) {
        self.default_names(config, planned).into_iter().for_each(|id| self.domains[id].has_default_name = true);
    }
}
