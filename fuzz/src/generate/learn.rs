//! Learns what a provider requires from its descriptions, its errors and what it accepts.

use planproof_model::Number;
use planproof_model::schema::Constraint;

use super::domain::is_outsized;
use super::relations::Relation;
use super::{Knowledge, formats, prose};
use crate::input::Input;
use crate::outline::{FieldId, ROOT, Shape};
use crate::pattern::pattern;

/// The most values that are remembered for one field.
const REMEMBERED: usize = 256;

impl Knowledge {
    pub(super) fn read_description(&mut self, id: FieldId) {
        let outline = self.outline.clone();
        let (field, domain) = (&outline[id], &mut self.domains[id]);
        let description = field.description.as_str();
        if field.shape == Shape::Text && domain.format.is_none() {
            domain.format = formats::cued_by(&field.name);
            // A description may name a format in passing, and a name must stay unique.
            if domain.format.is_none() && !description.is_empty() && !field.is_name() && !field.secret {
                // Nor do the names of other attributes count.
                domain.format = formats::cued_by(&pattern!(r"`\w+_\w+`").replace_all(description, ""));
            }
        }
        domain.costly =
            field.shape == Shape::Number && (field.name.ends_with("length") || field.name.ends_with("bits"));
        // `max_length` is a limit on something else, and costs nothing.
        domain.costly &= !field.name.starts_with("max");
        if description.is_empty() {
            return;
        }
        let is_sibling =
            |input: &Input| matches!(input, Input::Text(name) if outline.member(field.parent, name).is_some());
        domain.suggested = prose::listed_values(description, &field.shape);
        domain.suggested.retain(|input| !is_sibling(input));
        if domain.suggested.len() < 2 {
            domain.suggested.clear();
        }
        // One with a dot in it could be somebody's host, and a name somebody's object.
        let quoted = prose::quotations(description).into_iter().filter(|it| !it.contains('.') && !field.is_name());
        let literals = quoted.filter_map(|text| prose::literal(text, &field.shape));
        domain.mentioned = literals.filter(|it| !is_sibling(it) && !domain.suggested.contains(it)).take(4).collect();
        domain.documented_default = prose::default_value(description, &field.shape);
        domain.has_default_name =
            domain.documented_default.is_some() && field.parent == ROOT && outline.is_main_name(id);
        if field.shape == Shape::Number {
            let (least, most) = prose::bounds(description);
            domain.suggested_range.narrow(least, most);
        }
        if let Some(conflicts) =
            pattern!(r"(?i)(?:conflicts with|mutually exclusive with) ([^.]*)").captures(description)
        {
            let others = prose::named_members(&conflicts[1], &outline, field.parent);
            for other in others.into_iter().filter(|&other| other != id && !field.is_element) {
                self.relate(Relation::AtMostOne(vec![id.min(other), id.max(other)]));
            }
        }
    }

    /// Learns from an error about the members `named` of one object. Says whether it stated a relation.
    pub(super) fn learn_relation(&mut self, message: &str, named: &[FieldId], object: &Input) -> bool {
        let (set, unset): (Vec<FieldId>, Vec<FieldId>) =
            named.iter().partition(|&&member| object.get(&self.outline[member].name).is_some());
        let mut group = named.to_vec();
        group.sort_unstable();
        let says = |wording: &regex::Regex| named.len() > 1 && wording.is_match(message);
        let are_optional = set.iter().all(|&member| !self.outline[member].required);

        let relations = if says(pattern!(r"(?i)exactly one|one \(and only one\)")) {
            vec![Relation::AtLeastOne(group.clone()), Relation::AtMostOne(group)]
        } else if set.is_empty() && says(pattern!(r"(?i)\bone\b|either")) {
            vec![Relation::AtLeastOne(group)]
        } else if set.len() > 1
            && are_optional
            && says(pattern!(
                r"(?i)conflicts? with|mutually exclusive|only one|at most one|not both|(?:cannot|can't|not) (?:both )?be \w+ (?:when|with|together)"
            ))
        {
            vec![Relation::AtMostOne(set)]
        } else if says(pattern!(r"(?i)must (?:also )?be (?:specified|set|configured|provided)|require[sd]")) {
            set.iter().flat_map(|&first| unset.iter().map(move |&second| Relation::Needs(first, second))).collect()
        } else {
            Vec::new()
        };
        let stated = !relations.is_empty();
        relations.into_iter().for_each(|relation| self.relate(relation));
        stated
    }

    /// Learns from an error about one field's value.
    pub(super) fn learn_requirement(&mut self, id: FieldId, message: &str) {
        let outline = self.outline.clone();
        let (field, domain) = (&outline[id], &mut self.domains[id]);
        // What follows "got" is our own value, which says nothing.
        let message = pattern!(r",? (?:but )?got:? |Given Value:").split(message).next().unwrap_or(message);
        let (least, most) = prose::bounds(message);
        let count = |bound: Option<Number>| usize::try_from(bound?.as_i64()?).ok();
        let listed = prose::listed_values(message, &field.shape);
        if !listed.is_empty() && domain.accepted.iter().all(|input| listed.contains(input)) {
            domain.allowed = listed;
        } else if field.shape == Shape::Number {
            domain.range.narrow(least, most);
            domain.whole |= pattern!(r"(?i)whole number|not an? (?:\S+ )?integer|be an integer").is_match(message);
        } else if pattern!(r"(?i)length|character|elements|items|\blong|blocks").is_match(message) {
            domain.size.narrow(count(least), count(most));
        }
        if field.shape == Shape::Text && domain.allowed.is_empty() {
            if let Some(expression) = prose::expression(message) {
                domain.require(&Constraint::Pattern(expression.into()));
            }
            let cued = formats::cued_by(&message.replace(field.name.as_str(), ""));
            if cued.is_some() && (domain.accepted.is_empty() || cued == domain.format) && domain.guesses == 0 {
                (domain.format, domain.only_format) = (cued, true);
            }
            if domain.accepted.is_empty()
                && let Some(examples) = pattern!(r"(?i)(?:e\.g\.|for example|such as|like)(.*)").captures(message)
            {
                // One with a dot in it could be somebody's host.
                let examples = prose::quotations(&examples[1]).into_iter().filter(|example| !example.contains('.'));
                domain.suggested = examples.map(Input::text).collect();
            }
        }
        self.refresh(id);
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
                if domain.refused.remove(input) || is_costly {
                    self.refresh(part.field);
                }
            }
        }
    }

    /// Stops giving large values to the fields that have one in a configuration that took too much
    /// time or memory. Returns those fields.
    pub fn restrain(&mut self, config: &Input) -> Vec<FieldId> {
        let outsized = config.parts(&self.outline).into_iter().filter(|part| is_outsized(part.input.known()));
        let fields: Vec<FieldId> = outsized.map(|part| part.field).collect();
        for &id in &fields {
            (self.domains[id].costly, self.domains[id].exhausting) = (true, true);
            self.refresh(id);
        }
        fields
    }

    /// Keeps a value that is known to end a history out of later ones. Says whether that is news.
    pub fn avoid(&mut self, id: FieldId, input: &Input) -> bool {
        let is_plain = (0..3).any(|variant| self.plain(id, variant) == *input);
        let domain = &mut self.domains[id];
        let is_news = domain.faulty.insert(input.clone());
        domain.troublesome |= is_plain;
        self.refresh(id);
        is_news
    }
}
