//! One resource type, with all that the author has said about it.

use planproof_lang::suggest::did_you_mean;
use planproof_model::Value;
use planproof_model::schema::{ProviderSchema, Schema};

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
    /// The author's sensitive values, by the name of the variable that stands for each in HCL.
    pub secrets: Vec<(String, String)>,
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
        subject.surround(&[settings.hcl.trim(), own.hcl.trim()].join("\n\n"), provider);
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
        self.secrets.iter().fold(text.to_owned(), |text, (_, secret)| text.replace(secret.trim(), "(sensitive value)"))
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
                *input = Input::Expression(self.variable_for(&outline[id].name, text));
            }
            _ => input.children_mut(id, &outline).into_iter().for_each(|(child, item)| self.conceal(child, item)),
        }
    }

    fn variable_for(&mut self, attribute: &str, secret: &str) -> String {
        let name = format!("{attribute}_{}", self.secrets.len() + 1);
        self.secrets.push((name.clone(), secret.to_owned()));
        format!("var.{name}")
    }

    fn surround(&mut self, hcl: &str, provider: &ProviderSchema) {
        let literal_argument = pattern!(r#"\b(\w+)(\s*=\s*)"([^"\\$%\n]*[^"\\$%\s][^"\\$%\n]*)""#);
        let hcl = literal_argument.replace_all(hcl.trim(), |groups: &regex::Captures| {
            let attribute = provider.provider.block.get(&groups[1]).and_then(|member| member.as_attribute());
            if attribute.is_some_and(|attribute| attribute.sensitive) {
                format!("{}{}{}", &groups[1], &groups[2], self.variable_for(&groups[1], &groups[3]))
            } else {
                groups[0].to_owned()
            }
        });
        let declare = |(name, _): &(String, String)| format!("variable \"{name}\" {{\n  sensitive = true\n}}\n\n");
        self.surroundings = self.secrets.iter().map(declare).collect();
        if !hcl.is_empty() {
            self.surroundings += &format!("{hcl}\n\n");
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
