//! Learns from the errors with which a provider refuses a configuration.

use planproof_model::schema::Constraint;
use planproof_model::{Number, Path};

use super::formats::{self, FORMATS};
use super::relations::Relation;
use super::says_missing;
use super::{Knowledge, prose, wording};
use crate::case::{Address, FieldId, Input, Part, ROOT, Shape};
use crate::trace::Record;

/// One error with which a provider refused a configuration.
#[derive(Clone, Debug)]
pub(crate) struct Complaint {
    pub message: String,
    pub path: Option<Path>,
    /// The parent that it refused, if it was not the object itself.
    pub refused_parent: Option<Address>,
    /// The parents whose names are in the message.
    pub named_parents: Vec<Address>,
}

impl Complaint {
    /// For a parent that was not refused, but did not come to rest.
    pub fn of_parent(parent: &Address) -> Self {
        let message = format!("its parent {} is not at rest after it is applied", parent.type_name);
        Self { message, path: None, refused_parent: Some(parent.clone()), named_parents: Vec::new() }
    }

    pub fn all_in(record: &Record) -> Vec<Self> {
        let complaint = |said: &crate::trace::Said| {
            let text = said.text();
            let parents = record.declared.iter().filter(|(address, it)| address.is_parent() && it.naming.is_in(&text));
            let refused_parent = Some(record.object_of(said)).filter(|object| object.is_parent()).cloned();
            Self {
                named_parents: parents.map(|(address, _)| address.clone()).collect(),
                message: record.declared.get(&record.object).map_or(text.clone(), |it| it.naming.unspell(&text)),
                path: said.diagnostic.path.clone().filter(|_| refused_parent.is_none()),
                refused_parent,
            }
        };
        record.errors().map(complaint).collect()
    }
}

/// The fields that a complaint is about.
#[derive(Clone, Debug)]
pub(crate) struct Blame {
    pub field: FieldId,
    /// Its siblings that the message names.
    pub others: Vec<FieldId>,
    /// Nothing else could be meant.
    pub is_certain: bool,
    /// The mistake is to have set it at all, beside the rest.
    pub is_out_of_place: bool,
}

impl Blame {
    pub fn on(field: FieldId) -> Self {
        Self { field, others: Vec::new(), is_certain: false, is_out_of_place: false }
    }
}

impl Knowledge {
    /// Learns what it can from each complaint, and says what each is about.
    pub fn study(&mut self, config: &Input, complaints: &[Complaint]) -> Vec<Option<Blame>> {
        let blames: Vec<Option<Blame>> = complaints.iter().map(|complaint| self.read(config, complaint)).collect();
        let parts = config.parts(&self.outline);
        for blame in blames.iter().flatten() {
            let own: Vec<&Part> = parts.iter().filter(|part| self.leaf(blame.field) == part.field).collect();
            let is_clear =
                blame.is_certain && (own.len() == 1 || self.domains[self.leaf(blame.field)].accepted.is_empty());
            own.iter().filter(|_| is_clear).for_each(|part| self.refuse(part.field, part.input.known()));
        }
        let novel: Vec<FieldId> = parts.iter().filter(|part| self.is_novel(part)).map(|part| part.field).collect();
        if novel.len() <= 2 && blames.iter().all(|blame| !blame.as_ref().is_some_and(|it| it.is_certain)) {
            novel.into_iter().for_each(|id| self.domains[id].suspected += 1);
        }
        blames
    }

    /// The fields for which no value has been accepted though some were refused.
    pub fn unexplained(&self) -> Vec<FieldId> {
        let is_it = |&id: &FieldId| self.domains[id].accepted.is_empty() && !self.domains[id].refused.is_empty();
        self.outline.ids().filter(is_it).collect()
    }

    /// Whether each value in a configuration has been accepted before, though perhaps not in this company.
    pub fn is_familiar(&self, config: &Input) -> bool {
        !config.parts(&self.outline).iter().any(|part| self.is_novel(part))
    }

    pub fn is_novel(&self, part: &Part) -> bool {
        let (accepted, input) = (&self.domains[part.field].accepted, part.input.known());
        let is_known = accepted.contains(input) || (input.has_reference() && accepted.contains(&input.renumbered(0)));
        self.outline[part.field].is_primitive() && !is_known
    }

    fn read(&mut self, config: &Input, complaint: &Complaint) -> Option<Blame> {
        let (outline, message) = (self.outline.clone(), complaint.message.as_str());
        let parts = config.parts(&outline);
        if let Some(parent) = &complaint.refused_parent {
            let leads_there =
                |it: &&Part| it.input.as_reference().is_some() && self.ancestors(it.input).contains(parent);
            return parts.iter().find(leads_there).map(|it| Blame { is_certain: true, ..Blame::on(it.field) });
        }
        let pointed = complaint.path.as_ref().map(|path| outline.locate(path)).filter(|&id| id != ROOT);
        let spelt = pointed
            .is_none()
            .then(|| prose::field_at_fault(message, &outline, |id| config.sets(id, &outline)))
            .flatten();
        let (pointed, message) = spelt.map_or((pointed, message), |(id, clause)| (Some(self.leaf(id)), clause));
        // What is said of a block as a whole is about the members that it names.
        let inside =
            spelt.map(|(id, _)| outline[id].element().unwrap_or(id)).filter(|&id| !outline.members(id).is_empty());
        let member = inside.and_then(|id| {
            prose::named_members(message, &outline, id).into_iter().find(|&it| !config.sets(it, &outline))
        });
        if let Some(field) = member {
            return Some(Blame::on(field));
        }
        let parent = pointed.map_or(ROOT, |id| outline[outline.named(id)].parent);
        let listed = prose::listed_values(message, &Shape::Text);
        let mut named = prose::named_members(message, &outline, parent);
        let is_choice = pointed.is_some_and(|id| outline[id].shape == Shape::Text)
            && !named.iter().all(|&it| listed.contains(&Input::text(outline[it].name.as_str())));
        named.retain(|&it| !is_choice || !listed.contains(&Input::text(outline[it].name.as_str())));
        if let Some(own) = pointed.map(|id| outline.named(id)).filter(|own| !named.contains(own)) {
            named.insert(0, own);
        }
        let object = parts.iter().find(|part| part.field == parent).map_or(config, |part| part.input);
        let is_relation = self.learn_relation(message, &named, object);

        let novel: Vec<&Part> = parts.iter().filter(|part| self.is_novel(part)).collect();
        let is_quoted = |part: &&&Part| match part.input.known() {
            Input::Text(text) => prose::has_word(message, text),
            input => input.as_reference().is_some_and(|it| complaint.named_parents.contains(&it.object)),
        };
        // An error often quotes the object's name, its parent's and its kind, whatever it is about.
        let is_incidental = |part: &&&Part| {
            outline.is_main_name(part.field)
                || part.input.has_reference()
                || self.domains[part.field].choices().contains(part.input)
        };
        let quoted = novel.iter().filter(is_quoted).find(|part| !is_incidental(part));
        let is_named = |part: &&&Part| prose::names(message, &outline[part.field].name);
        let by_name = novel.iter().filter(is_named).max_by_key(|part| outline[part.field].name.len());
        let only = novel.first().filter(|_| novel.len() == 1);
        let sure = pointed.or([quoted, by_name, only].into_iter().flatten().next().map(|part| part.field));
        named.retain(|&other| prose::names(message, &outline[other].name) || Some(other) == pointed);
        // What the base has, and has as it is there, is the least likely to be meant.
        let is_usual = |id: FieldId| {
            outline[id].parent == ROOT
                && self.base.get(&outline[id].name).is_some_and(|it| {
                    config.get(&outline[id].name) == Some(it) && self.domains[id].accepted.contains(it)
                })
        };
        named.sort_by_key(|&id| is_usual(id));
        let field = sure.or(named.first().copied()).or(novel.iter().find(is_quoted).map(|part| part.field))?;

        named.retain(|&other| other != outline.named(field));
        let whole = outline.named(field);
        let is_extra = !outline[whole].required && config.sets(whole, &outline) && !self.base.sets(whole, &outline);
        let is_out_of_place = !is_relation && is_extra && wording::OUT_OF_PLACE.is_match(message);
        // That keeps it out of the cases that are about many attributes, until it has been accepted somewhere.
        let leaf = self.leaf(whole);
        self.domains[leaf].suspected = self.domains[leaf].suspected.max(2 * usize::from(is_out_of_place));
        let is_about_value =
            !is_relation && !is_out_of_place && (named.is_empty() || quoted.is_some_and(|part| part.field == field));
        if is_about_value {
            self.learn_requirement(field, message);
        }
        Some(Blame { field, is_certain: is_about_value && sure.is_some(), others: named, is_out_of_place })
    }

    /// Learns from an error about the members `named` of one object. Says whether it stated a relation.
    fn learn_relation(&mut self, message: &str, named: &[FieldId], object: &Input) -> bool {
        let (set, unset): (Vec<FieldId>, Vec<FieldId>) =
            named.iter().partition(|&&member| object.get(&self.outline[member].name).is_some());
        let mut group = named.to_vec();
        group.sort_unstable();
        let says = |wording: &regex::Regex| named.len() > 1 && wording.is_match(message);
        let are_optional = set.iter().all(|&member| !self.outline[member].required);

        let relations = if says(&wording::EXACTLY_ONE) {
            vec![Relation::AtLeastOne(group.clone()), Relation::AtMostOne(group)]
        } else if set.is_empty() && says(&wording::AT_LEAST_ONE) {
            vec![Relation::AtLeastOne(group)]
        } else if set.len() > 1 && are_optional && says(&wording::AT_MOST_ONE) {
            vec![Relation::AtMostOne(set)]
        } else if says(&wording::NEEDS) {
            set.iter().flat_map(|&first| unset.iter().map(move |&second| Relation::Needs(first, second))).collect()
        } else {
            Vec::new()
        };
        let stated = !relations.is_empty();
        relations.into_iter().for_each(|relation| self.relate(relation));
        stated
    }

    /// Learns from an error about one field's value.
    fn learn_requirement(&mut self, id: FieldId, message: &str) {
        let outline = self.outline.clone();
        let (field, domain) = (&outline[id], &mut self.domains[id]);
        let message = wording::OWN_VALUE.split(message).next().unwrap_or(message);
        let (least, most) = prose::bounds(message);
        let count = |bound: Option<Number>| usize::try_from(bound?.as_i64()?).ok();
        let listed = prose::listed_values(message, &field.shape);
        if !listed.is_empty() && domain.accepted.iter().all(|input| listed.contains(input)) {
            domain.allowed = listed;
        } else if field.shape == Shape::Number {
            domain.range.narrow(least, most);
            domain.whole |= wording::WHOLE.is_match(message);
        } else if wording::ABOUT_SIZE.is_match(message) {
            domain.size.narrow(count(least), count(most));
        }
        domain.names_something |= field.shape == Shape::Text && says_missing(message);
        if field.shape == Shape::Text && domain.allowed.is_empty() {
            if let Some(expression) = prose::expression(message) {
                domain.require(&Constraint::Pattern(expression.into()));
            }
            let cued = formats::cued_by(
                &wording::LOCATION.replace_all(message, "").replace(field.name.as_str(), "").replace("URL:", ""),
            );
            if cued.is_some() && (domain.accepted.is_empty() || cued == domain.format) && domain.guesses == 0 {
                (domain.format, domain.only_format) = (cued, true);
            }
            if domain.accepted.is_empty() {
                domain.add_guesses(prose::examples(message));
            }
        }
        self.refresh(id);
    }

    /// Notes that a value was refused, and goes on to the next format if nothing has been accepted yet.
    fn refuse(&mut self, id: FieldId, input: &Input) {
        let is_name = self.is_always_own(id);
        let domain = &mut self.domains[id];
        let input = &input.renumbered(0);
        if domain.accepted.contains(input) {
            return;
        }
        domain.refused.insert(input.clone());
        let is_own = matches!(input, Input::Text(_)) && input.is_unique();
        domain.refuses_own |= is_own && !domain.accepted.iter().any(Input::is_unique);
        let is_guesswork = domain.accepted.is_empty() && domain.allowed.is_empty() && domain.supplied.is_empty();
        let is_spent = domain.format.is_none_or(|format| {
            let tried = |text: &&str| domain.refused.contains(&Input::text(*text));
            format.plain.iter().any(tried) && domain.plain.contains(input)
        });
        // No format would make it the name of something that exists.
        let is_open = !domain.names_something || self.outline[self.outline.named(id)].required;
        if self.outline[id].shape == Shape::Text
            && is_guesswork
            && is_spent
            && is_open
            && !is_name
            && !domain.is_hint(input)
        {
            // After the formats come plain words again, and after those the field is given up.
            domain.format = FORMATS.get(domain.guesses);
            domain.only_format = domain.format.is_some();
            domain.guesses += 1;
            domain.skipped |= domain.guesses > FORMATS.len() + 1;
        }
        self.refresh(id);
    }
}
