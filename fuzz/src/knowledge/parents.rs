//! Turns guesses at links into references to parents that can be made, and gives a case the parents that it needs.

use std::collections::{BTreeMap, BTreeSet};

use planproof::explain::differences;
use planproof_model::Text;

use super::links::{self, Link, STRONG};
use super::{Catalogue, Knowledge, Standing, Template, formats, wording};
use crate::case::{Address, Case, FieldId, Input, Parent, ROOT, Reference, Shape};
use crate::case::{Step, configs};
use crate::trace::Moment;

/// The most other values of a parent's attributes that its children try.
const MOST_CHOICES: usize = 8;

/// A reference that a field can be given now.
#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub input: Input,
    pub score: i32,
    /// It is likely enough to be tried before any text.
    pub is_strong: bool,
    /// If its parent is one with another choice than usual: the usual one, which an error may object to.
    pub instead_of: Option<Input>,
}

impl Knowledge {
    /// Guesses at the links of every text that the author has not spoken for.
    pub fn infer_links(&mut self, catalogue: &Catalogue) {
        let outline = self.outline.clone();
        for id in outline.ids().filter(|&id| outline[id].shape == Shape::Text && outline[id].configurable) {
            let (field, domain) = (&outline[id], &self.domains[id]);
            let has_format =
                formats::cued_by(&field.name).is_some_and(|it| !it.may_identify()) && !field.name.ends_with("policy");
            let is_map_value = matches!(outline[field.parent].shape, Shape::Map(_));
            if !(field.secret || has_format || is_map_value || self.is_supplied(id) || domain.choices().len() > 1) {
                let inferred = links::infer(&outline, id, &catalogue.types, &catalogue.outlines);
                self.domains[id].links.extend(inferred);
            }
        }
        if let Some(kind) = links::kind_attribute(&outline) {
            // As `ldap` in `ldap_login_rule` is a kind of `login`.
            let own = links::type_words(&outline.type_name);
            let others = catalogue.types.iter().map(|other| links::type_words(other));
            let before_own = |other: Vec<String>| {
                let at = other.windows(own.len().max(1)).position(|run| run == own)?;
                other.get(at.checked_sub(1)?).cloned().map(Input::Text)
            };
            self.domains[kind].add_guesses(others.filter_map(before_own).take(8).collect());
        }
    }

    /// A type that it seems to need as a parent, and of which no object may be made.
    pub fn forbidden_parent(&self, catalogue: &Catalogue) -> Option<Text> {
        let (outline, all) = (&self.outline, catalogue.outlines.schema.resources.names());
        let others: Vec<Text> = all.filter(|name| !catalogue.types.contains(name)).cloned().collect();
        let is_open = |&&id: &&FieldId| {
            outline[id].required
                && outline[id].shape == Shape::Text
                && !self.domains[id].links.iter().any(|it| it.score >= STRONG)
        };
        let mut links = outline
            .members(ROOT)
            .iter()
            .filter(is_open)
            .flat_map(|&id| links::infer(outline, id, &others, &catalogue.outlines));
        links.find(|link| link.score >= STRONG).map(|link| link.type_name)
    }

    pub fn likely_parents(&self) -> impl Iterator<Item = &str> {
        let awaited = self.domains.iter().flat_map(|domain| &domain.awaited);
        awaited.filter(|(_, score)| *score >= STRONG).map(|(type_name, _)| type_name.as_str())
    }

    /// Works out the offers again, if the catalogue has changed.
    pub fn meet(&mut self, catalogue: &Catalogue) {
        let revision = Some(catalogue.revision());
        if std::mem::replace(&mut self.seen_revision, revision) == revision {
            return;
        }
        if let Some(kind) = links::kind_attribute(&self.outline) {
            self.domains[kind].add_guesses(catalogue.kinds(&self.outline.type_name));
            self.refresh(kind);
        }
        for id in self.outline.ids().filter(|&id| !self.domains[id].links.is_empty()).collect::<Vec<_>>() {
            let (mut offers, mut awaited) = (Vec::new(), Vec::new());
            for mut link in self.domains[id].links.clone() {
                let is_strong = link.score >= STRONG;
                link.score += 25 * i32::from(catalogue.has_precedent(&self.outline[id].name, &link.type_name));
                match catalogue.standing(&link.type_name) {
                    // Its attribute only passes on another object's.
                    Standing::Ready(template)
                        if template
                            .base
                            .get(&link.attribute)
                            .is_some_and(|it| it.has_reference() && !it.is_unique())
                            && link.shown.is_none() => {}
                    // It only ties other objects together, so its id is nobody's name.
                    Standing::Ready(template)
                        if link.shown.is_none()
                            && !template.base.any(&Input::is_unique)
                            && template.base.has_reference()
                            && !self.outline[id].name.contains("_id") => {}
                    Standing::Ready(template) => {
                        self.parents.extend(
                            template
                                .parents
                                .clone()
                                .into_iter()
                                .filter(|(it, _)| !self.parents.contains_key(it))
                                .collect::<Vec<_>>(),
                        );
                        self.templates.insert(link.type_name.clone(), template.clone());
                        offers.extend(self.offers(id, &link, is_strong, &template, catalogue));
                    }
                    Standing::Pending if link.type_name != self.outline.type_name => {
                        awaited.push((link.type_name, link.score))
                    }
                    _ => {}
                }
            }
            offers.sort_by_key(|offer| -offer.score);
            (self.domains[id].offers, self.domains[id].awaited) = (offers, awaited);
            self.refresh(id);
        }
    }

    /// One for each configuration of the parent that is worth trying.
    fn offers(
        &mut self,
        id: FieldId,
        link: &Link,
        is_strong: bool,
        template: &Template,
        catalogue: &Catalogue,
    ) -> Vec<Offer> {
        let field = &self.outline[id];
        let is_needed = is_strong || (field.required && !field.is_element);
        let mut variants: Vec<(i32, Vec<_>, Option<Input>)> = Vec::new();
        if let Some(shown) = &link.shown {
            variants.push((0, self.settings_shown(shown, template, catalogue, &link.type_name), None));
        }
        if let Some((attribute, allowed)) = template.kind.as_ref().filter(|_| is_needed) {
            let kinds = self.likely_kinds(id, &link.type_name).into_iter().zip(0..);
            let known = catalogue.kinds(&link.type_name).into_iter().map(|kind| (kind, 6));
            let kinds = kinds.chain(known).filter(|(kind, _)| allowed.is_empty() || allowed.contains(kind));
            variants.extend(kinds.map(|(kind, rank)| (rank, vec![(attribute.clone(), kind)], None)));
        }
        variants.push((if template.kind.is_some() { 5 } else { 0 }, Vec::new(), None));
        let choices = template.choices.iter().filter(|_| is_needed).zip(25..);
        variants.extend(
            choices.map(|((name, usual, other), rank)| (rank, vec![(name.clone(), other.clone())], usual.clone())),
        );

        let name =
            field.name.strip_suffix("_id").or(field.name.strip_suffix("_name")).unwrap_or(&field.name).to_owned();
        let mut offers: Vec<Offer> = Vec::new();
        for (rank, settings, instead_of) in variants {
            let (mut config, mut label) = (template.base.clone(), name.clone());
            for (attribute, value) in settings.into_iter().filter(|(it, value)| template.base.get(it) != Some(value)) {
                label = format!("{label}_{}", if let Input::Text(word) = &value { word } else { &attribute });
                config.set(&attribute, Some(value));
            }
            let object = Address::parent(&link.type_name, &label);
            let reference =
                Reference { object: object.clone(), attribute: link.attribute.clone(), suffix: link.suffix.clone() };
            let input = Input::Reference(reference);
            if catalogue.is_usable(&link.type_name, &config) && offers.iter().all(|offer| offer.input != input) {
                self.parents.entry(object).or_insert(Parent { config, ignored: BTreeSet::new() });
                offers.push(Offer { input, score: link.score - rank, is_strong: is_strong && rank < 25, instead_of });
            }
        }
        offers
    }

    /// What an example sets in a parent, of all that names nothing.
    fn settings_shown(
        &self,
        shown: &Input,
        template: &Template,
        catalogue: &Catalogue,
        type_name: &str,
    ) -> Vec<(String, Input)> {
        let outline = catalogue.outlines.of(type_name);
        let is_setting = |name: &str, input: &Input| {
            let is_kind = template.kind.as_ref().is_some_and(|(kind, _)| kind == name);
            let is_choice = template.choices.iter().any(|(choice, ..)| choice == name);
            let is_flag_or_option = outline.member(ROOT, name).is_some_and(|id| {
                let is_left_alone =
                    super::roles::is_left_alone(&outline[id], &catalogue.outlines.schema.provider.block);
                matches!(outline[id].shape, Shape::Bool | Shape::Map(_)) && !is_left_alone
            });
            (is_kind || is_choice || is_flag_or_option)
                && super::text::is_wholly_harmless(input)
                && !input.has_reference()
        };
        shown
            .entries()
            .filter(|(name, input)| is_setting(name, input))
            .map(|(name, it)| (name.clone(), it.clone()))
            .collect()
    }

    /// The words by which this type may be naming the kind of parent that it needs.
    fn likely_kinds(&self, id: FieldId, parent: &str) -> Vec<Input> {
        let own: Vec<&str> = self.outline.type_name.split('_').skip(1).collect();
        let description = self.outline[id].description.to_lowercase();
        let described = wording::HYPHENATED.find_iter(&description).map(|word| word.as_str());
        let described = described.filter(|word| word.split('-').next().is_some_and(|start| own.contains(&start)));
        let named = own.iter().copied().filter(|word| !parent.split('_').any(|it| it == *word)).take(2);
        described.chain(named).map(Input::text).collect()
    }

    /// A configuration with a field given a reference, and with the same places as that parent has.
    pub fn under(&self, config: &Input, id: FieldId, reference: &Input) -> Input {
        let mut config = self.with(config, id, Some(reference.clone()));
        let parent = reference.as_reference().and_then(|it| self.parents.get(&it.object.numbered(0)));
        for (name, place) in parent.into_iter().flat_map(|parent| parent.config.entries()) {
            let is_free = self
                .outline
                .member(ROOT, name)
                .is_some_and(|it| it != id && self.outline[it].configurable && !self.is_supplied(it));
            if is_free && place.as_reference().is_some() {
                config.set(name, Some(place.clone()));
            }
        }
        config
    }

    /// The parents that a value refers to, and theirs.
    pub fn ancestors(&self, input: &Input) -> BTreeSet<Address> {
        let (mut all, mut waiting) = (BTreeSet::new(), input.parents());
        while let Some(address) = waiting.pop() {
            let further = self.parents.get(&address.numbered(0)).map(|parent| parent.config.parents());
            waiting.extend(further.filter(|_| all.insert(address)).unwrap_or_default());
        }
        all
    }

    /// Gives a case the parents that a configuration is the first to need. Each is put in the same places as it.
    pub fn add_parents(&self, case: &mut Case, config: &Input) {
        for address in self.ancestors(config).iter().map(|address| address.numbered(0)) {
            let Some(mut parent) = self.parents.get(&address).filter(|_| !case.parents.contains_key(&address)).cloned()
            else {
                continue;
            };
            for (name, type_name) in self.templates.get(&address.type_name).into_iter().flat_map(|it| &it.places) {
                let place = config.get(name).map(Input::known).filter(|place| {
                    let is_outside = !self.ancestors(place).iter().any(|it| it.type_name == address.type_name);
                    is_outside && place.as_reference().is_some_and(|it| it.object.type_name == *type_name)
                });
                if let Some(place) = place {
                    parent.config.set(name, Some(place.clone()));
                }
            }
            parent.ignored.extend(self.disturbed.get(address.type_name.as_str()).into_iter().flatten().cloned());
            case.parents.insert(address, parent);
        }
    }

    /// The type that an attribute is named after, if it says which of those the object is in.
    fn place_type(&self, id: FieldId) -> Option<&Text> {
        let link = self.domains[id].links.first().filter(|link| link.score >= STRONG)?;
        let words = links::words(&self.outline[id].name);
        words.first().is_some_and(|it| link.type_name.contains(it.as_str())).then_some(&link.type_name)
    }

    /// Puts an object in a place of the run's own if it is given a strange name or a new one. That is how providers
    /// lose objects, and the place takes them with it when it is destroyed.
    pub fn contain(&self, steps: &mut [Step]) {
        let members = || self.outline.members(ROOT).iter().copied().filter(|&id| self.is_settable(id));
        let is_risky = |config: &Input| {
            let name = |id: FieldId| self.outline[id].name.as_str();
            members()
                .any(|id| self.is_always_own(id) && config.get(name(id)).map(Input::known) != self.base.get(name(id)))
        };
        let is_place = |&id: &FieldId| {
            self.outline[id].is_primitive()
                && !self.outline[id].required
                && self.place_type(id).is_some_and(|it| *it != self.outline.type_name)
        };
        let places = members().filter(is_place).filter_map(|id| Some((id, self.domains[id].link.as_ref()?)));
        let outermost = places.min_by_key(|(_, link)| self.places_in(link)).filter(|_| configs(steps).any(is_risky));
        let Some((id, link)) = outermost else { return };
        for config in steps.iter_mut().filter_map(Step::config_mut) {
            if !config.get(&self.outline[id].name).is_some_and(Input::has_reference) {
                *config = self.with(config, id, Some(link.clone()));
            }
        }
    }

    /// How many places the parents that a value refers to can be put in.
    pub fn places_in(&self, input: &Input) -> usize {
        input.parents().iter().filter_map(|it| self.templates.get(&it.type_name)).map(|it| it.places.len()).sum()
    }

    /// The ways in which one of a case's parents can be changed.
    pub fn changes_of(&self, parent: &Address) -> &[(String, Input)] {
        self.templates.get(&parent.type_name).map_or(&[], |template| &template.changes)
    }

    /// Notes the attributes that a plan would take back from parents that do not set them.
    pub(super) fn learn_disturbances(&mut self, plan: Moment) {
        for (parent, change) in plan.plan.iter().flat_map(|it| &it.changes).filter(|(it, _)| it.is_parent()) {
            let changed = differences(&change.before, &change.after);
            let names = changed.iter().filter(|it| !it.actual.is_unknown()).filter_map(|it| it.path.first()?.name());
            let unset = names.filter(|name| {
                !change.before.is_null() && plan.config(parent).is_some_and(|it| it.get(name).is_none())
            });
            for name in unset {
                self.disturbed.entry(parent.type_name.to_string()).or_default().insert(name.to_owned());
            }
        }
    }

    /// Tells the others that a parent could not be made, or did not come to rest.
    pub fn condemn(&self, parent: &Address, catalogue: &Catalogue) {
        let template = self.templates.get(&parent.type_name);
        // The usual configuration has worked, so the fault is in the circumstances.
        let is_unusual = |it: &&Parent| template.is_some_and(|template| template.base != it.config);
        if let Some(unusual) = self.parents.get(&parent.numbered(0)).filter(is_unusual) {
            catalogue.note_unusable(&parent.type_name, &unusual.config);
        }
    }

    /// Tells the others how to make one of this type, and which links have worked.
    pub fn publish(&self, catalogue: &Catalogue) {
        let base = self.with_pins(&self.base);
        for (name, reference) in base.entries().filter_map(|(name, it)| Some((name, it.as_reference()?))) {
            let kind = self.templates.get(&reference.object.type_name).and_then(|template| template.kind.as_ref());
            let kind = kind.and_then(|(kind, _)| self.parents.get(&reference.object)?.config.get(kind));
            catalogue.note_link(&name.into(), &reference.object.type_name, kind);
        }
        // The author's expressions need this type's surroundings, and an object without a name may be somebody's.
        let is_portable = !base.any(&|part| matches!(part, Input::Expression(_))) && !self.has_fixed_name(&base);
        catalogue.publish(&self.outline.type_name, is_portable.then(|| self.template(base)));
    }

    fn template(&self, base: Input) -> Template {
        let outline = &self.outline;
        let name = |id: FieldId| outline[id].name.to_string();
        let members = || outline.members(ROOT).iter().copied().filter(|&id| self.is_settable(id));
        let mut choices = Vec::new();
        for id in members().filter(|&id| outline[id].shape == Shape::Text && !self.is_supplied(id)) {
            let usual = base.get(&name(id)).or(self.domains[id].documented_default.as_ref());
            let others = self.domains[id].choices().iter().filter(|it| Some(*it) != usual && !self.is_avoided(id, it));
            choices.extend(others.take(3).map(|other| (name(id), usual.cloned(), other.clone())));
        }
        choices.truncate(MOST_CHOICES);

        let renamed =
            members().find(|&id| self.is_always_own(id) && base.get(&name(id)).is_some_and(|it| !it.has_reference()));
        let is_tame = |&id: &FieldId| {
            let domain = &self.domains[id];
            let is_known = domain.plain.first().is_some_and(|it| domain.accepted.contains(it) && !it.has_reference());
            is_known
                && self.updatable.contains(&id)
                && !domain.troublesome
                && base.get(&name(id)).is_none()
                && !outline[id].secret
        };
        // Free text is the least likely to change what the parent does.
        let harmless = members()
            .filter(is_tame)
            .min_by_key(|&id| (outline[id].name != "description", outline[id].shape != Shape::Text));
        let changes = harmless
            .map(|id| (name(id), self.plain(id, 0)))
            .into_iter()
            .chain(renamed.map(|id| (name(id), self.plain(id, 1))));
        let place = |id: FieldId| Some((name(id), self.place_type(id)?.clone()));
        let mut case = Case::new(&outline.type_name, Vec::new());
        self.add_parents(&mut case, &base);
        Template {
            kind: links::kind_attribute(outline)
                .filter(|&id| !self.is_supplied(id))
                .map(|id| (name(id), self.domains[id].allowed.clone())),
            places: members().filter_map(place).collect::<BTreeMap<String, Text>>(),
            changes: changes.filter(|(_, it)| !matches!(it, Input::Expression(_))).collect(),
            parents: case.parents,
            choices,
            base,
        }
    }
}
