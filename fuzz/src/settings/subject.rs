//! One resource type, with all that the author has said about it.

use planproof_lang::suggest::did_you_mean;
use planproof_model::schema::{ProviderSchema, Schema};
use planproof_model::{HclQuoted, Kind, Value};

use super::conceal::{Secrets, conceal, literal_parts, variable_for};
use super::{Example, Examples, Exemption, Settings, Setup, Values};
use crate::Error;
use crate::case::{FieldId, Input, Outline, Outlines, ROOT};
use crate::pattern::pattern;

pub(crate) struct Subject {
    pub outline: std::sync::Arc<Outline>,
    pub schema_version: u64,
    /// The local name of its provider.
    pub provider: String,
    /// The HCL that every configuration starts with.
    pub surroundings: String,
    pub secrets: Secrets,
    /// Every way in which a message may spell one of the author's secrets, longest first.
    spellings: Vec<String>,
    /// The author's template for the id to import by, with attribute names in braces.
    pub import_id: Option<String>,
    pub values: Vec<(FieldId, Values)>,
    pub examples: Vec<Example>,
    /// The author gave it HCL that other types' configurations lack.
    pub has_own_hcl: bool,
    pub prefix: String,
    /// The names of the variables that its provider is given.
    environment: Vec<String>,
    binary: Option<std::path::PathBuf>,
    interception: Option<super::Interception>,
}

impl Subject {
    pub fn new(type_name: &str, outlines: &Outlines, settings: &Settings, examples: &Examples) -> Result<Self, Error> {
        let provider = &*outlines.schema;
        let schema: &Schema = provider.resources.get(type_name).ok_or_else(|| {
            let names = provider.resources.names().map(|name| name.as_str());
            Error::new(format!("the provider has no resource type {type_name:?}.{}", did_you_mean(type_name, names)))
        })?;
        let own = settings.resources.get(type_name).cloned().unwrap_or_default();
        let mut subject = Self {
            outline: outlines.of(type_name),
            schema_version: schema.version,
            provider: type_name.split('_').next().unwrap_or(type_name).to_owned(),
            surroundings: String::new(),
            secrets: settings.secrets.clone(),
            spellings: Vec::new(),
            import_id: own.import_id.clone(),
            values: Vec::new(),
            examples: Vec::new(),
            has_own_hcl: !own.hcl.trim().is_empty(),
            prefix: settings.prefix.clone(),
            environment: settings.environment.iter().map(|(name, _)| name.to_string_lossy().into_owned()).collect(),
            binary: settings.binaries[0].clone(),
            interception: settings.interception.clone(),
        };
        for (path, mut values) in own.values {
            let id = subject.field(&path)?;
            if !subject.outline[id].configurable {
                return Err(Error::new(format!("{type_name}.{path} is computed, so it cannot be given values")));
            }
            if let Values::Listed(inputs) = &mut values {
                inputs.iter_mut().for_each(|input| subject.conceal(id, input));
            }
            subject.values.push((id, values));
        }
        for mut example in examples.of(&subject.outline, outlines) {
            subject.conceal(ROOT, &mut example.config);
            subject.examples.push(example);
        }
        let is_own = |it: &&Exemption| it.resource.as_deref() == Some(type_name);
        let exempted = settings.exemptions.iter().filter(is_own).filter_map(|it| it.attribute.as_deref());
        for path in exempted.chain(own.import_id.iter().flat_map(|template| placeholders(template))) {
            subject.field(path)?;
        }
        subject.surround([settings.hcl.trim(), own.hcl.trim()].join("\n\n").trim(), provider)?;
        let is_credential = |name: &str| pattern!(r"(?i)token|secret|passw|credential|key").is_match(name);
        let passed = settings.environment.iter().filter(|(name, _)| is_credential(&name.to_string_lossy()));
        let passed: Vec<Value> = passed.map(|(_, value)| value.to_string_lossy().into_owned().into()).collect();
        subject.spellings = subject.secrets.iter().map(|(_, value)| value).chain(&passed).flat_map(spellings).collect();
        subject.spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        Ok(subject)
    }

    pub fn type_name(&self) -> &str {
        &self.outline.type_name
    }

    /// What it takes to run its cases somewhere else.
    pub fn setup(&self) -> Setup {
        Setup {
            provider: self.provider.clone(),
            binary: self.binary.clone(),
            interception: self.interception.clone(),
            environment: self.environment.clone(),
            hcl: self.surroundings.clone(),
            variables: self.secrets.iter().map(|(name, it)| (name.clone(), super::is_collection(it))).collect(),
        }
    }

    /// The text without the author's sensitive values.
    pub fn redact(&self, text: &str) -> String {
        self.spellings.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "(sensitive value)"))
    }

    /// Whether a text has one of the author's sensitive values that is too long to be there by chance.
    pub fn has_credential(&self, text: &str) -> bool {
        let is_telling = |secret: &&String| secret.len() >= 8 && secret.contains(|c: char| c.is_ascii_digit());
        self.spellings.iter().filter(is_telling).any(|secret| text.contains(secret))
    }

    fn field(&self, path: &str) -> Result<FieldId, Error> {
        self.outline.find(path).ok_or_else(|| {
            let paths = self.outline.ids().filter(|&id| id != ROOT).map(|id| self.outline[id].path.as_str());
            Error::new(format!("{} has no attribute {path:?}.{}", self.type_name(), did_you_mean(path, paths)))
        })
    }

    /// Puts variables in the place of sensitive text, so that the HCL in a report holds none.
    fn conceal(&mut self, id: FieldId, input: &mut Input) {
        let outline = self.outline.clone();
        match input {
            Input::Text(text) if outline[id].secret && !text.trim().is_empty() => {
                *input = Input::Expression(variable_for(&mut self.secrets, &outline[id].name, text.as_str().into()));
            }
            _ => input.children_mut(id, &outline).into_iter().for_each(|(child, item)| self.conceal(child, item)),
        }
    }

    fn surround(&mut self, hcl: &str, provider: &ProviderSchema) -> Result<(), Error> {
        let mut supplied = Vec::new();
        for (id, values) in &mut self.values {
            if let Values::Listed(inputs) = values {
                inputs.iter_mut().for_each(|input| secret_sources(*id, input, &self.outline, &mut supplied));
            }
        }
        for example in &mut self.examples {
            secret_sources(ROOT, &mut example.config, &self.outline, &mut supplied);
        }
        self.surroundings = conceal(hcl, &mut supplied, provider, &mut self.secrets)?;
        Ok(())
    }
}

/// Gathers the expressions and numbers that the author gave to sensitive attributes, as HCL.
fn secret_sources<'a>(id: FieldId, input: &'a mut Input, outline: &Outline, all: &mut Vec<(String, &'a mut String)>) {
    if let Input::Number(number) = input
        && outline[id].secret
    {
        *input = Input::Expression(number.to_string());
    }
    match input {
        Input::Expression(source) => all.extend(outline[id].secret.then(|| (outline[id].name.to_string(), source))),
        _ => input.children_mut(id, outline).into_iter().for_each(|(id, item)| secret_sources(id, item, outline, all)),
    }
}

/// A short secret would match ordinary words, so it counts only between quotes.
fn spellings(secret: &Value) -> Vec<String> {
    let text = match secret.kind() {
        Kind::String(text) => text.trim().to_owned(),
        Kind::Number(number) => number.to_string(),
        _ => return secret.children().flat_map(|(_, part)| spellings(part)).collect(),
    };
    let quoted = [HclQuoted(&text).to_string(), format!("{text:?}")];
    match text.len() {
        0 => Vec::new(),
        1..4 => quoted.to_vec(),
        _ => {
            let escaped = quoted.iter().map(|quoted| &quoted[1..quoted.len() - 1]);
            let lines = text.lines().map(str::trim).filter(|line| line.len() >= 8);
            let literals = literal_parts(&text).filter(|part| part.len() >= 4);
            escaped.chain(lines).chain(literals).chain([text.as_str()]).map(str::to_owned).collect()
        }
    }
}

/// Matches `{attribute}` in the template of an import id.
pub(crate) fn placeholder() -> &'static regex::Regex {
    pattern!(r"\{(\w+)\}")
}

/// The id that a template gives for an object, if the object has every part of it.
pub(crate) fn fill_in(template: &str, object: &Value) -> Option<String> {
    let mut complete = true;
    let id = placeholder().replace_all(template, |groups: &regex::Captures| {
        let part = object.get(&groups[1]).filter(|part| !part.is_null() && !part.is_unknown()).map(Value::unmarked);
        complete &= part.is_some();
        part.map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned)).unwrap_or_default()
    });
    // Terraform once required an id, so resources that have no use for one store a filler.
    (complete && !matches!(&*id, "" | "-" | "none" | "null")).then(|| id.into_owned())
}

fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    placeholder().captures_iter(template).filter_map(|groups| Some(groups.get(1)?.as_str()))
}
