//! How to find an object without its state: the id for an import, and the arguments for a data source.

use std::collections::BTreeMap;

use planproof_model::Value;

use super::{Knowledge, wording};
use crate::case::{FieldId, Input, Operation, ROOT, Shape};
use crate::trace::{Lookup, Moment};

const BY_ID: &str = "{id}";

/// How many templates are tried before import is given up.
const MOST_TEMPLATES: usize = 12;

impl Knowledge {
    /// The template that has worked, or the next to try.
    pub fn next_import_template(&self) -> Option<String> {
        let behaviour = &self.behaviour;
        if behaviour.import_template.is_some() || behaviour.has_no_import {
            return behaviour.import_template.clone();
        }
        let all =
            [BY_ID.to_owned()].into_iter().chain(behaviour.stated_templates.clone()).chain(self.likely_templates());
        all.take(MOST_TEMPLATES).find(|template| !behaviour.refused_templates.contains(template))
    }

    /// The parents and then the id or the name, with each usual separator between them.
    fn likely_templates(&self) -> Vec<String> {
        let braced = |test: &dyn Fn(&Input) -> bool| -> Vec<String> {
            self.base.entries().filter(|(_, input)| test(input)).map(|(name, _)| format!("{{{name}}}")).collect()
        };
        let names = braced(&Input::is_unique);
        let mut parents = braced(&|input| input.as_reference().is_some() && !input.is_unique());
        // The outermost is the one with the fewest parents of its own.
        parents.sort_by_key(|name| self.base.get(name.trim_matches(['{', '}'])).map(|it| self.ancestors(it).len()));
        let ends = [vec![BY_ID.to_owned()], names.clone(), Vec::new()];
        let parts = ends.map(|end| [parents.clone(), end].concat());
        let joined = |separator| parts.iter().filter(|it| it.len() > 1).map(move |it| it.join(separator));
        let mut all: Vec<String> =
            joined("/").chain(names).chain([":", ",", "."].into_iter().flat_map(joined)).collect();
        all.dedup();
        all
    }

    pub(super) fn learn_from_import(&mut self, now: Moment) {
        let (Some(template), Some(declared)) = (now.argument.clone(), now.declared.get(&now.object)) else { return };
        let created = now.before.get(&now.object).cloned().unwrap_or_default().value;
        let imported = now.stored(&now.object);
        // Some other object may go by a wrong guess.
        if !now.has_failed() && (template == BY_ID || imported.get("id") == created.get("id")) {
            let id = crate::settings::fill_in(&template, &created).unwrap_or_default();
            self.behaviour.import_template.get_or_insert(template);
            for (name, input) in declared.config.entries() {
                let read = imported.get(name).filter(|read| Some(*read) == created.get(name) && !read.is_null());
                // A word of the configuration that the id lacks must have been kept somewhere.
                self.behaviour.is_remote |= read.is_some() && input.known().is_unique() && !declared.naming.is_in(&id);
                let is_telling = read.is_some_and(|read| read.as_bool() != Some(false)) && !input.is_empty();
                self.behaviour.read_back.extend(self.outline.member(ROOT, name).filter(|_| is_telling));
            }
        } else if self.behaviour.import_template.is_none() && now.failed_for_good() == now.has_failed() {
            self.behaviour.refused_templates.push(template);
            for said in now.errors() {
                self.behaviour.has_no_import |= wording::NO_IMPORT.is_match(&said.text());
                let stated = self.templates_in(&said.text());
                self.behaviour.stated_templates.extend(stated);
            }
        }
    }

    /// The formats of id that a message spells out, in terms of the attributes.
    fn templates_in(&self, message: &str) -> Vec<String> {
        let squeezed = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let attribute = |word: &str| {
            let word = squeezed(word);
            let named =
                |name: &str| self.outline.members(ROOT).iter().find(|&&id| squeezed(&self.outline[id].name) == name);
            let ending = ["id", "name"].into_iter().find(|ending| word.ends_with(ending));
            let stem = ending.and_then(|ending| word.strip_suffix(ending));
            let found =
                named(&word).or(named(&format!("{word}id"))).or(stem.and_then(named)).or(ending.and_then(named));
            found.map(|&id| format!("{{{}}}", self.outline[id].name))
        };
        let template = |format: &str| {
            let separator = format.chars().find(|c| "/:,|@".contains(*c))?;
            let parts: Option<Vec<String>> = format.split(separator).map(attribute).collect();
            Some(parts?.join(&separator.to_string()))
        };
        wording::ID_FORMAT.find_iter(message).filter_map(|format| template(format.as_str())).collect()
    }

    /// Notes how a new object's id is made from its attributes, if its name or its parent's is in it.
    pub(super) fn learn_id_template(&mut self, now: Moment, object: &Value) {
        let Some(id) = object.get("id").and_then(Value::as_str) else { return };
        let is_own = |text: &str| now.declared.values().any(|declared| declared.naming.is_in(text));
        let configured = now.config(&now.object).into_iter().flat_map(Input::entries);
        let texts = configured.filter_map(|(name, _)| Some((name, object.get(name)?.as_str()?)));
        let mut texts: Vec<(&String, &str)> = texts.filter(|(_, text)| is_own(text)).collect();
        texts.sort_by_key(|(_, text)| std::cmp::Reverse(text.len()));
        let template = texts.iter().fold(id.to_owned(), |id, (name, text)| id.replace(text, &format!("{{{name}}}")));
        if self.behaviour.id_template.is_none() && template != id && !is_own(&template) {
            self.behaviour.id_template = Some(template);
        }
    }

    /// The arguments with which the data source has found an object, or the next to try.
    pub fn next_data_arguments(&self) -> Option<BTreeMap<String, String>> {
        let data = self.abilities.data_source.as_ref()?;
        let own_word = format!("{}_", self.outline.type_name.rsplit('_').next().unwrap_or_default());
        let counterpart = |&id: &FieldId| {
            let name = data[id].name.as_str();
            let names = [Some(name), name.strip_prefix(&own_word)].into_iter().flatten();
            let found = names.filter_map(|name| self.outline.member(ROOT, name)).find(|&it| {
                self.outline[it].is_primitive() && self.outline[it].shape == data[id].shape && !self.outline[it].secret
            });
            Some((name.to_owned(), self.outline[found?].name.to_string()))
        };
        let (required, optional): (Vec<FieldId>, Vec<FieldId>) =
            data.members(ROOT).iter().filter(|&&id| data[id].configurable).partition(|&&id| data[id].required);
        let mut needed: BTreeMap<String, String> = required.iter().map(counterpart).collect::<Option<_>>()?;
        let optional = optional.iter().filter(|&&id| data[id].shape == Shape::Text).filter_map(counterpart);
        let is_parent = |name: &str| self.base.get(name).is_some_and(|it| it.has_reference());
        let (parents, others): (Vec<_>, Vec<_>) = optional.partition(|(_, attribute)| is_parent(attribute));
        // With none that names the object, it would read some other.
        let is_key = |attribute: &str| {
            matches!(attribute, "id" | "uid" | "uuid") || self.base.get(attribute).is_some_and(Input::is_unique)
        };
        needed.extend(parents);
        let alone = (!required.is_empty()).then(|| needed.clone());
        let with_key = others
            .into_iter()
            .filter(|(_, it)| is_key(it))
            .map(|key| needed.clone().into_iter().chain([key]).collect());
        let untried = alone.into_iter().chain(with_key).find(|it| !self.behaviour.refused_data_arguments.contains(it));
        self.behaviour.data_arguments.clone().or(untried)
    }

    pub(super) fn learn_from_data_source(&mut self, now: Moment) {
        let Some(Operation::ReadData(arguments)) = now.operation() else { return };
        match now.lookup {
            Lookup::Data(_) => drop(self.behaviour.data_arguments.get_or_insert(arguments.clone())),
            _ => self.behaviour.refused_data_arguments.push(arguments.clone()),
        }
    }
}
