//! Learns what a field takes from its name and from descriptions.

use super::relations::Relation;
use super::{Knowledge, formats, prose, wording};
use crate::case::{FieldId, Input, ROOT, Shape};

/// Values that many APIs have for an attribute with one of these words in its name.
const USUAL_VALUES: [(&[&str], &[&str]); 10] = [
    (
        &["privilege", "permission", "access", "capabilit", "verb", "action"],
        &["ALL", "read", "get", "SELECT", "USAGE", "View", "allow"],
    ),
    (&["protocol", "scheme"], &["tcp", "http", "TCP", "HTTP"]),
    (&["method"], &["GET", "POST"]),
    (&["algorithm"], &["RSA", "RS256", "sha256", "SHA256"]),
    (&["encoding", "charset"], &["UTF8", "utf-8"]),
    (&["locale", "collat", "ctype"], &["C", "en"]),
    (&["effect", "policy"], &["Allow", "allow"]),
    (&["state", "status"], &["enabled", "active", "ENABLED"]),
    (&["level", "severity"], &["info", "INFO"]),
    (&["type", "returns"], &["text", "string"]),
];

impl Knowledge {
    pub(super) fn read_description(&mut self, id: FieldId) {
        let outline = self.outline.clone();
        let field = &outline[id];
        // A write-only value is sent only when its version changes.
        if let Some(secret) = field.name.strip_suffix("_version").and_then(|it| outline.member(field.parent, it))
            && outline[secret].write_only
        {
            self.relate(Relation::Needs(id, secret));
            self.relate(Relation::Needs(secret, id));
        }
        let domain = &mut self.domains[id];
        let description = field.description.as_str();
        if field.shape == Shape::Text && domain.format.is_none() {
            domain.format = formats::cued_by(&field.name);
            // A description may name a format in passing, and a name must stay unique.
            if domain.format.is_none() && !description.is_empty() && !field.is_name() && !field.secret {
                // Nor do the names of other attributes count.
                domain.format = formats::cued_by(&wording::ATTRIBUTE_NAME.replace_all(description, ""));
            }
        }
        domain.costly =
            field.shape == Shape::Number && (field.name.ends_with("length") || field.name.ends_with("bits"));
        // `max_length` is a limit on something else, and costs nothing.
        domain.costly &= !field.name.starts_with("max");
        if field.shape == Shape::Text && !field.is_name() && !field.secret {
            let all = outline.members(outline[outline.named(id)].parent).iter().map(|&it| &outline[it].description);
            domain.add_guesses(prose::examples(description));
            domain.add_guesses(all.flat_map(|text| prose::qualifiers(text, &field.name)).take(6).collect());
            let usual = USUAL_VALUES.iter().find(|(words, _)| words.iter().any(|word| field.name.contains(word)));
            domain.add_guesses(usual.into_iter().flat_map(|(_, values)| *values).map(|it| Input::text(*it)).collect());
        }
        if field.shape == Shape::Bool && wording::REMOVES_OBJECT_NAME.is_match(&field.name) {
            domain.supplied = vec![Input::Bool(true)];
            domain.is_always_set = true;
        }
        domain.is_never_unset = field.parent == ROOT && wording::WIDENS_WHEN_UNSET.is_match(description);
        if description.is_empty() {
            return;
        }
        let is_sibling =
            |input: &Input| matches!(input, Input::Text(name) if outline.member(field.parent, name).is_some());
        domain.suggested = prose::listed_values(description, &field.shape);
        if domain.suggested.iter().all(is_sibling) {
            domain.suggested.clear();
        }
        if domain.suggested.len() < 2 {
            domain.suggested.clear();
        }
        // One with a dot in it could be somebody's host, and a name somebody's object.
        let quoted = prose::quotations(description).into_iter().filter(|it| !it.contains('.') && !field.is_name());
        let literals = quoted.filter_map(|text| prose::literal(text, &field.shape));
        domain.mentioned = literals.filter(|it| !is_sibling(it) && !domain.suggested.contains(it)).take(4).collect();
        domain.documented_default = prose::default_value(description, &field.shape);
        let has_default = domain.documented_default.is_some() || wording::HAS_DEFAULT.is_match(description);
        domain.has_default_name = has_default && field.parent == ROOT && outline.is_main_name(id);
        if field.shape == Shape::Number {
            let (least, most) = prose::bounds(description);
            domain.suggested_range.narrow(least, most);
        }
        if let Some(conflicts) = wording::CONFLICTS_WITH.captures(description) {
            let others = prose::named_members(&conflicts[1], &outline, field.parent);
            for other in others.into_iter().filter(|&other| other != id && !field.is_element) {
                self.relate(Relation::AtMostOne(vec![id.min(other), id.max(other)]));
            }
        }
    }
}
