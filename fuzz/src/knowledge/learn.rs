//! Learns from what a provider accepts and does.

use planproof::Action as Planning;
use planproof_model::{Number, Value};

use super::domain::is_outsized;
use super::{Knowledge, wording};
use crate::case::{FieldId, Input, ROOT};
use crate::trace::{Action, Moment};

/// The most values that are remembered for one field.
const REMEMBERED: usize = 256;

const MOST_VARIANTS: usize = 12;

impl Knowledge {
    /// Learns from one record, but for the reasons of a refusal: see [`study`](Self::study).
    pub fn learn(&mut self, now: Moment) {
        if let Some(checked) = now.checked() {
            self.learn_from_check(now, checked);
        }
        if now.object.is_parent() {
            return;
        }
        self.learn_from_traffic(now);
        match now.action {
            Action::Import => self.learn_from_import(now),
            Action::ReadData => self.learn_from_data_source(now),
            action if action.configures() && action != Action::CreateTogether => self.learn_from_apply(now),
            _ => {}
        }
    }

    fn learn_from_apply(&mut self, now: Moment) {
        let (Some(declared), Some(plan)) = (now.declared.get(&now.object), &now.plan) else { return };
        let (config, change) = (&declared.config, now.change(&now.object));
        if let Some(change) = change.filter(|_| plan.is_withheld) {
            return self.learn_default_name(config, &change.after);
        }
        if let Some((change, previous)) = change.zip(now.previous_config(&now.object)) {
            self.learn_updatable(&change.replace_paths, &previous, config);
        }
        if !now.was_applied() {
            return;
        }
        if now.is_clean_up {
            return self.learn_guards(now, config);
        }
        let stored = now.after.get(&now.object).cloned().unwrap_or_default();
        self.accept(config, stored.value.weight());
        if now.created(&now.object) {
            let marks = [stored.value.get("id"), stored.identity.as_ref()];
            let marks: String = marks.iter().flatten().map(|it| it.unmarked_deep().to_string()).collect();
            self.learn_identifiers(config, &declared.naming.unspell(&marks));
            self.learn_id_template(now, &stored.value);
            let inventories = now.inventory.as_ref().zip(now.inventory_before());
            self.behaviour.is_remote |= inventories.is_some_and(|(now, before)| now.len() > before.len());
            let failed = now.earlier().next().filter(|it| now.attempt > 0 && it.fault.is_none());
            self.behaviour.is_flaky |= failed.is_some_and(|it| it.planning(&now.object) == Planning::Create);
        }
    }

    fn learn_from_check(&mut self, now: Moment, checked: Moment) {
        let object = &checked.object;
        match checked.action {
            _ if object.is_parent() => {}
            Action::Vanish if checked.was_applied() => {
                self.behaviour.is_remote |= now.has_failed() || now.planning(object) != Planning::NoOp;
                self.behaviour.notices_absence |= now.planning(object) == Planning::Create;
            }
            Action::Drift => {
                let (Some(stale), Some(read)) = (now.before.get(object), now.refreshed(object)) else { return };
                let drifted = checked.stored(object);
                for &id in self.outline.members(ROOT).iter().filter(|&&id| self.outline[id].configurable) {
                    let [stale, read, drifted] =
                        [&stale.value, &read.value, &drifted].map(|it| it.get(&self.outline[id].name));
                    if drifted != stale && read != stale {
                        self.behaviour.is_remote = true;
                        self.behaviour.read_back.insert(id);
                    }
                }
            }
            action if action.configures() && checked.was_applied() => self.learn_disturbances(now),
            _ => {}
        }
    }

    /// Notes the fields that a plan changes without asking for a replacement on their account.
    fn learn_updatable(&mut self, replace_paths: &[planproof_model::Path], previous: &Input, config: &Input) {
        let (outline, replacing) = (&self.outline, &mut self.behaviour.replacing);
        replacing.extend(replace_paths.iter().map(|path| outline.top(outline.locate(path))));
        for part in config.wholly_known().differences(previous, outline) {
            let id = outline.named(part.field);
            if replacing.contains(&outline.top(id)) {
                self.updatable.retain(|&other| other != id);
            } else if !self.updatable.contains(&id) {
                self.updatable.push(id);
            }
        }
    }

    /// The clean-up has lifted guards. If the object then went, later cases leave those flags so.
    fn learn_guards(&mut self, now: Moment, lifted: &Input) {
        if !now.later().any(|it| it.action == Action::Destroy && it.was_applied()) {
            return;
        }
        let before = now.before.get(&now.object).map(|it| it.value.clone()).unwrap_or_default();
        for &id in self.outline.members(ROOT) {
            let name = &self.outline[id].name;
            let was = before.get(name).and_then(Value::as_bool).unwrap_or(false);
            let is_guard = wording::GUARD.is_match(name) || wording::LIFTS_GUARD_NAME.is_match(name);
            if is_guard && lifted.get(name) == Some(&Input::Bool(!was)) {
                self.domains[id].pinned = Some(Input::Bool(!was));
            }
        }
    }

    /// Notes that a configuration was applied, and how large the object came out.
    pub fn accept(&mut self, config: &Input, object_bytes: u64) {
        let outline = self.outline.clone();
        for part in config.parts(&outline).into_iter().filter(|part| outline[part.field].is_primitive()) {
            let (input, domain) = (part.input.known(), &mut self.domains[part.field]);
            if domain.accepted.len() < REMEMBERED && !domain.accepted.contains(input) {
                domain.accepted.insert(input.clone());
                let is_size = |number: &Number| number.to_f64() >= 65536.0 && number.to_f64() <= object_bytes as f64;
                let is_costly = matches!(input, Input::Number(number) if is_size(number));
                domain.costly |= is_costly;
                let is_new_link = input.has_reference() && domain.link.is_none();
                if is_new_link {
                    domain.link = Some(input.renumbered(0));
                }
                let was_doubted = !domain.refused.is_empty();
                domain.refused.remove(input);
                if was_doubted || is_costly || is_new_link {
                    self.refresh(part.field);
                }
            }
        }
        self.relations.retain(|relation| relation.is_nested(&outline) || relation.holds(config, &outline));
        let is_new = self.variants.iter().all(|other| self.choices_in(other) != self.choices_in(config));
        if is_new && self.variants.len() < MOST_VARIANTS && !config.has_unknown() {
            self.variants.push(config.clone());
        }
    }

    /// The required attributes that are a choice from a list, and so say what kind of object it is.
    pub fn required_choices(&self) -> impl Iterator<Item = FieldId> {
        let is_choice = |&id: &FieldId| self.outline[id].required && self.domains[id].choices().len() > 1;
        self.outline.members(ROOT).iter().copied().filter(is_choice)
    }

    fn choices_in<'a>(&self, config: &'a Input) -> Vec<Option<&'a Input>> {
        let chosen =
            |id: FieldId| config.get(&self.outline[id].name).filter(|it| self.domains[id].choices().contains(it));
        self.required_choices().map(chosen).collect()
    }

    /// Stops giving large values to the fields that have one in a configuration that took too much
    /// time or memory. Returns those fields.
    pub fn restrain(&mut self, config: &Input) -> Vec<FieldId> {
        let fields = self.outsized_in(config);
        for &id in &fields {
            (self.domains[id].costly, self.domains[id].exhausting) = (true, true);
            self.refresh(id);
        }
        fields
    }

    /// The fields to which a configuration gives a large value that is none of their ordinary ones.
    pub fn outsized_in(&self, config: &Input) -> Vec<FieldId> {
        let mut parts = if config.any(&is_outsized) { config.parts(&self.outline) } else { Vec::new() };
        parts.retain(|part| {
            let is_ordinary = self.is_supplied(part.field)
                || self.domains[part.field].compared.contains(part.input.known())
                || self.domains[part.field].plain.iter().take(3).any(|it| it == part.input.known());
            is_outsized(part.input.known()) && !is_ordinary
        });
        parts.iter().map(|part| part.field).collect()
    }

    /// Keeps a value that is known to end a history out of later ones. Says whether that is news.
    pub fn avoid(&mut self, id: FieldId, input: &Input) -> bool {
        let is_plain = self.as_plain(id, input).is_some();
        let domain = &mut self.domains[id];
        let is_news = domain.faulty.insert(input.clone());
        domain.troublesome |= is_plain;
        let named = self.outline.named(id);
        self.domains[named].troublesome |= is_plain;
        self.refresh(id);
        is_news
    }
}
