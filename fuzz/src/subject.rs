//! One resource type, with all that the author has said about it.

use planproof_lang::suggest::did_you_mean;
use planproof_model::schema::{ProviderSchema, Schema};
use planproof_model::{HclQuoted, Kind, Value};

use crate::conceal::{Secrets, conceal, literal_parts, variable_for};
use crate::generate::{Abilities, Examples};
use crate::history::OBJECTS;
use crate::input::Input;
use crate::outline::{FieldId, Outline, ROOT};
use crate::pattern::pattern;
use crate::settings::{Exemption, Settings, Values};
use crate::{Error, Property};

pub(crate) struct Subject {
    pub outline: std::sync::Arc<Outline>,
    pub schema_version: u64,
    /// The local name of its provider.
    pub provider: String,
    pub addresses: [String; OBJECTS.len()],
    /// The HCL that every configuration starts with.
    pub surroundings: String,
    pub secrets: Secrets,
    /// Every way in which a message may spell one of the author's secrets, longest first.
    spellings: Vec<String>,
    /// With attribute names in braces.
    pub import_id: String,
    pub values: Vec<(FieldId, Values)>,
    pub examples: Vec<Input>,
    pub abilities: Abilities,
    pub prefix: String,
    /// The names of the variables that its provider is given.
    pub environment: Vec<String>,
    exemptions: Vec<Exemption>,
}

impl Subject {
    pub fn new(
        type_name: &str,
        provider: &ProviderSchema,
        settings: &Settings,
        examples: &Examples,
    ) -> Result<Self, Error> {
        let schema: &Schema = provider.resources.get(type_name).ok_or_else(|| {
            let names = provider.resources.names().map(|name| name.as_str());
            Error::new(format!("the provider has no resource type {type_name:?}.{}", did_you_mean(type_name, names)))
        })?;
        let own = settings.resources.get(type_name).cloned().unwrap_or_default();
        let mut subject = Self {
            outline: Outline::new(type_name, &schema.block).into(),
            schema_version: schema.version,
            provider: type_name.split('_').next().unwrap_or(type_name).to_owned(),
            addresses: OBJECTS.map(|name| format!("{type_name}.{name}")),
            surroundings: String::new(),
            secrets: Vec::new(),
            spellings: Vec::new(),
            import_id: own.import_id.clone().unwrap_or_else(|| "{id}".to_owned()),
            values: Vec::new(),
            examples: Vec::new(),
            abilities: Abilities {
                has_identity: schema.identity.is_some(),
                has_list: schema.identity.is_some() && provider.list_resources.contains(type_name),
                has_earlier_version: schema.version > 0,
                ..Abilities::default()
            },
            prefix: settings.prefix.clone(),
            environment: settings.environment.iter().map(|(name, _)| name.to_string_lossy().into_owned()).collect(),
            exemptions: settings.exemptions.iter().filter(|it| it.concerns(type_name)).cloned().collect(),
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
        for mut example in examples.of(&subject.outline) {
            subject.conceal(ROOT, &mut example);
            subject.examples.push(example);
        }
        let exempted =
            subject.exemptions.iter().filter(|it| it.resource.is_some()).filter_map(|it| it.attribute.as_deref());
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

    pub fn is_exempt(&self, property: Property, attribute: Option<FieldId>) -> bool {
        let path = attribute.map(|id| self.outline[id].path.as_str());
        self.exemptions.iter().any(|exemption| exemption.covers(property, path))
    }

    /// The id to import an object by, if it has every part of it.
    pub fn import_id_of(&self, object: &Value) -> Option<String> {
        let mut complete = true;
        let id = placeholder().replace_all(&self.import_id, |groups: &regex::Captures| {
            let part = object.get(&groups[1]).filter(|part| !part.is_null()).map(Value::unmarked);
            complete &= part.is_some();
            part.map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned)).unwrap_or_default()
        });
        // Terraform once required an id, so resources that have no use for one store a filler.
        (complete && !matches!(&*id, "" | "-" | "none" | "null")).then(|| id.into_owned())
    }

    /// The text without the author's sensitive values.
    pub fn redact(&self, text: &str) -> String {
        self.spellings.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "(sensitive value)"))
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
        self.examples.iter_mut().for_each(|input| secret_sources(ROOT, input, &self.outline, &mut supplied));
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

fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    placeholder().captures_iter(template).filter_map(|groups| Some(groups.get(1)?.as_str()))
}
