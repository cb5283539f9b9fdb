//! Guesses, from names and descriptions, which other type's output an attribute takes.

use planproof_model::Text;

use super::wording;
use crate::case::{FieldId, Input, Outline, Outlines, ROOT, Shape, UNIQUE};

/// A guess with this score is tried before any text is.
pub(super) const STRONG: i32 = 45;

/// That of a reference in an example.
pub(super) const SHOWN: i32 = 90;

const MOST_LINKS: usize = 6;

/// The words with which an attribute's name says which output it takes.
const OUTPUTS: [&str; 10] = ["id", "uid", "uuid", "name", "arn", "path", "accessor", "identifier", "slug", "url"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    pub type_name: Text,
    pub attribute: String,
    pub suffix: String,
    pub score: i32,
    /// The parent's configuration in the example that showed this.
    pub shown: Option<Input>,
}

/// The words of a name or a text, each in the singular.
pub(super) fn words(text: &str) -> Vec<String> {
    let singular = |word: &str| match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None if word.ends_with("ss") || word.len() < 3 => word.to_owned(),
        None => word.strip_suffix('s').unwrap_or(word).to_owned(),
    };
    text.to_lowercase().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(singular).collect()
}

/// Those of a type, without its provider's name and a version.
pub(super) fn type_words(type_name: &str) -> Vec<String> {
    let is_version =
        |word: &String| word.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    words(type_name).into_iter().skip(1).filter(|word| !is_version(word)).collect()
}

/// The required attribute that says which of several kinds an object is.
pub(super) fn kind_attribute(outline: &Outline) -> Option<FieldId> {
    let is_kind = |&id: &FieldId| {
        outline[id].required && outline[id].shape == Shape::Text && wording::KIND_NAME.is_match(&outline[id].name)
    };
    outline.members(ROOT).iter().copied().find(is_kind)
}

/// The attribute that an object goes by.
fn key_attribute(outline: &Outline) -> Option<FieldId> {
    let own_word = type_words(&outline.type_name).pop().unwrap_or_default();
    let texts = outline
        .members(ROOT)
        .iter()
        .copied()
        .filter(|&id| outline[id].shape == Shape::Text && outline[id].configurable);
    let keys = texts.filter(|&id| {
        outline[id].name == own_word || (outline.is_main_name(id) && (outline[id].required || outline[id].computed))
    });
    keys.min_by_key(|&id| !outline[id].required)
}

/// What an attribute's name and description say that it takes.
struct Wish<'a> {
    outline: &'a Outline,
    id: FieldId,
    own_type: Vec<String>,
    /// Its name, without the output at the end.
    stem: Vec<String>,
    output: Option<String>,
    description: Vec<String>,
}

/// The likeliest links for a text, among some types.
pub(super) fn infer(outline: &Outline, id: FieldId, types: &[Text], outlines: &Outlines) -> Vec<Link> {
    let mut stem = words(&outline[id].name);
    let output = stem.pop_if(|last| OUTPUTS.contains(&last.as_str()));
    let (own_type, description) = (type_words(&outline.type_name), words(&outline[id].description));
    let wish = Wish { outline, id, own_type, stem, output, description };
    let mut links: Vec<Link> = types.iter().flat_map(|parent| wish.links_to(parent, types.len(), outlines)).collect();
    links.sort_by_key(|link| (-link.score, link.type_name.len()));
    links.truncate(MOST_LINKS);
    links
}

impl Wish<'_> {
    fn links_to(&self, type_name: &Text, types: usize, outlines: &Outlines) -> Vec<Link> {
        let mut score = self.score_by_name(type_name);
        // Among hundreds of types, a schema is read only on account of its name.
        if score <= 0 && types > 100 {
            return Vec::new();
        }
        let parent = outlines.of(type_name);
        score += self.score_by_schema(&parent);
        let field = &self.outline[self.id];
        let is_path = !field.is_element && field.name.ends_with("path");
        let own_path = format!("/{UNIQUE}");
        let suffixes = match (is_path, self.outline.is_main_name(self.id)) {
            (true, true) => vec![own_path.as_str(), ""],
            (true, false) => vec!["/", "", own_path.as_str()],
            (false, _) => vec![""],
        };
        let outputs = self.outputs_of(&parent).into_iter().take(if is_path { 1 } else { 2 });
        let all = outputs.flat_map(|output| suffixes.iter().map(move |suffix| (output, *suffix)));
        let link = |(rank, (output, suffix)): (i32, (FieldId, &str))| Link {
            type_name: type_name.clone(),
            attribute: parent[output].name.to_string(),
            suffix: suffix.to_owned(),
            score: score - 8 * rank,
            shown: None,
        };
        (0..).zip(all).map(link).filter(|link| link.score >= 10).collect()
    }

    fn score_by_name(&self, type_name: &str) -> i32 {
        let parent = type_words(type_name);
        let is_itself = type_name == self.outline.type_name;
        let Some(last) = parent.last() else { return 0 };
        let is_like = |(word, other): &(&String, &String)| {
            word == other || (word.len() >= 3 && other.len() > word.len() + 4 && other.starts_with(*word))
        };
        // As `role_name` of a role.
        let names_itself =
            self.outline.is_main_name(self.id) && (self.stem.is_empty() || self.stem.last() == self.own_type.last());
        let shared = self.stem.iter().rev().zip(parent.iter().rev()).take_while(is_like).count();
        let is_met = |word: &&String| {
            self.own_type.contains(word) || self.description.contains(word) || self.stem.contains(word)
        };
        let foreign = parent[..parent.len() - shared].iter().filter(|word| !is_met(word)).count() as i32;
        let is_enclosing = !is_itself && self.own_type.windows(parent.len()).any(|run| run == parent);
        let is_described = self.description.contains(last) && !names_itself;

        let mut score = if shared > 0 && !names_itself { 50 + 5 * shared as i32 - 12 * foreign } else { 0 };
        score += if is_described { if foreign == 0 { 30 } else { 15 - 3 * foreign } } else { 0 };
        // Nearly every description speaks of the object itself.
        score -= if is_itself && is_described { 20 } else { 0 };
        let is_own_id = self.stem.len() == 1 && self.output.is_some() && !self.outline[self.id].is_element;
        let is_another = shared > 0 && !is_own_id || wording::ANOTHER.is_match(&self.outline[self.id].description);
        // As the `role_id` that a role is given unless it has one.
        let is_own_output = is_own_id && self.outline[self.id].computed && self.stem.last() == self.own_type.last();
        score -= if (is_itself && !is_another) || is_own_output { 100 } else { 0 };
        score -= if is_itself && self.outline[self.id].required && !self.outline[self.id].is_element { 100 } else { 0 };
        score + if is_enclosing && (score > 0 || self.outline[self.id].required) && !names_itself { 20 } else { 0 }
    }

    fn score_by_schema(&self, parent: &Outline) -> i32 {
        let field = &self.outline[self.id];
        let key = key_attribute(parent);
        let is_unusual = !matches!(field.name.as_str(), "name" | "id");
        let has_its_name = key.is_some_and(|key| parent[key].name == field.name && is_unusual);
        let has_output = self.output.as_ref().is_some_and(|it| it == "accessor" || it == "arn")
            && !self.outputs_of(parent).is_empty();
        let is_container =
            kind_attribute(parent).is_some() && key.is_some() && parent.type_name != self.outline.type_name;
        let is_its_word =
            self.stem.last().zip(key).is_some_and(|(word, key)| words(&parent[key].description).contains(word));
        let is_needed = field.required && !field.is_element && field.name != "name";
        15 * i32::from(has_its_name)
            + 10 * i32::from(has_output)
            + if is_container { 12 * i32::from(is_needed) + 20 * i32::from(is_its_word) } else { 0 }
    }

    /// The parent's attributes that it may take, the likeliest first.
    fn outputs_of(&self, parent: &Outline) -> Vec<FieldId> {
        let field = &self.outline[self.id];
        let text =
            |name: &str| parent.member(ROOT, name).filter(|&id| parent[id].shape == Shape::Text && !parent[id].secret);
        let (id, key) = (text("id"), key_attribute(parent));
        let is_set = |&id: &FieldId| parent[id].required || parent[id].computed;
        let same = text(&field.name).filter(is_set).filter(|&it| Some(it) == key || !parent[it].required);
        let mut all: Vec<FieldId> = match self.output.as_deref() {
            Some("id") => vec![id, same, text("uid"), key],
            Some("name" | "path") => vec![key, id.filter(|_| key.is_none())],
            Some(output) => vec![text(output)],
            None if wording::ID_OF.is_match(&field.description) => vec![id, key],
            None => vec![key, id],
        }
        .into_iter()
        .flatten()
        .collect();
        all.dedup();
        all
    }
}

#[cfg(test)]
mod tests {
    use planproof_model::Type;
    use planproof_model::schema::{Attribute, Block, ProviderSchema, Schema};

    use super::*;

    /// The best link for an attribute of the last type. Each type has an `id` and the required texts that are listed.
    fn best(types: &[(&str, &[(&str, &str)])], attribute: &str) -> Option<String> {
        let mut schema = ProviderSchema::default();
        for (name, attributes) in types {
            let required = |said: &str| {
                let mut attribute = Attribute::new(Type::String).required();
                attribute.description = said.into();
                attribute
            };
            let block = Block::new().with("id", Attribute::new(Type::String).computed());
            let block = attributes.iter().fold(block, |block, (name, said)| block.with(*name, required(said)));
            schema.resources.insert(*name, Schema::default().block(block));
        }
        let (names, outlines) = (Vec::from_iter(types.iter().map(|it| Text::from(it.0))), Outlines::new(schema.into()));
        let outline = outlines.of(names.last().unwrap());
        let links = infer(&outline, outline.find(attribute).unwrap(), &names, &outlines);
        let link = links.into_iter().next().filter(|link| link.score >= STRONG)?;
        Some(format!("{}.{}", link.type_name, link.attribute))
    }

    #[test]
    fn a_name_or_a_description_leads_to_the_parent() {
        let member: &[_] = &[("team_id", ""), ("org", ""), ("holder", "ID of the team that has it."), ("name", "")];
        let named: &[_] = &[("name", "")];
        let types = [("x_team", named), ("x_sales_team", named), ("x_organization", named), ("x_team_member", member)];
        assert_eq!(best(&types, "team_id").unwrap(), "x_team.id");
        assert_eq!(best(&types, "org").unwrap(), "x_organization.name");
        assert_eq!(best(&types, "holder").unwrap(), "x_team.id");
        assert_eq!(best(&types, "name"), None);
    }

    #[test]
    fn an_object_s_own_name_is_not_taken_for_another_s() {
        let role: &[_] = &[("role_name", "Name of the role.")];
        assert_eq!(best(&[("x_role", role), ("x_app_role", role)], "role_name"), None);
        assert_eq!(best(&[("x_role", role), ("x_role_key", role)], "role_name").unwrap(), "x_role.role_name");
    }
}
