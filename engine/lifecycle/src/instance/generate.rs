//! Writes a resource block for an imported object that has none.

use planproof_lang::print;
use planproof_model::address::{AbsInstance, Key, Mode, ModuleInstance, ProviderConfig, Resource};
use planproof_model::provider::ListResult;
use planproof_model::schema::{Block, Member, Nesting};
use planproof_model::{HclQuoted, Step, Value};

use super::Subject;
use super::ignore_changes::without_read_only;
use crate::report::Generated;
use crate::tasks::Outcome;

impl Subject<'_> {
    /// The configuration, and the text that means it.
    pub(super) async fn generate(&self, object: &Value) -> Outcome<(Value, String)> {
        let import = self.block.and_then(|block| block.imports.first());
        self.generate_for(object, import.and_then(|import| import.provider_name.as_ref()).map(ToString::to_string))
            .await
    }

    /// The blocks for the result at a position among those of this list instance.
    pub(super) async fn generate_import(&self, result: &ListResult, position: usize) -> Outcome<Generated> {
        let AbsInstance { resource, key, .. } = self.address;
        let expansion = self
            .walk
            .graph
            .block_of(self.address)
            .and_then(|(node, _)| self.walk.store.expansion(self.site.frame, node));
        let instance = expansion.filter(|_| *key != Key::None).and_then(|all| all.keys().position(|it| it == *key));
        let name = format!("{}{}_{position}", resource.name, instance.map(|at| format!("_{at}")).unwrap_or_default());
        let resource = Resource { mode: Mode::Managed, type_name: resource.type_name.clone(), name: name.into() };
        let address = AbsInstance { module: ModuleInstance::ROOT, resource, key: Key::None };

        let ProviderConfig { source, alias, .. } = &*self.connection.address;
        let local_name = self.walk.store.configuration.config.root.provider_name(source);
        let provider = format!("{local_name}{}", alias.as_ref().map(|alias| format!(".{alias}")).unwrap_or_default());
        let identity = print::expression(&result.identity).replace('\n', "\n  ");
        let import =
            format!("import {{\n  to       = {address}\n  provider = {provider}\n  identity = {identity}\n}}\n");
        let subject = Subject::stored(self.walk, &address, &self.connection.address)?;
        Ok(Generated { resource: subject.generate_for(&result.resource, Some(provider)).await?.1, import })
    }

    async fn generate_for(&self, object: &Value, provider: Option<String>) -> Outcome<(Value, String)> {
        let schema = &self.schema.block;
        let config = if self.connection.schema.capabilities.generate_resource_config {
            let response = self.provider.generate_config(self.config_request(object.unmarked_deep())).await;
            self.hear(response.diagnostics)?;
            self.typed(response.value)
        } else {
            settable(schema, &without_read_only(schema, &object.unmarked_deep()), true)
        };
        let config = without_secrets(schema, &config);

        let resource = &self.address.resource;
        let mut text = format!("resource {} {} {{\n", HclQuoted(&resource.type_name), HclQuoted(&resource.name));
        if let Some(provider) = provider {
            text += &format!("  provider = {provider}\n");
        }
        write_body(&mut text, schema, &config, 1);
        Ok((config, text + "}\n"))
    }
}

/// Leaves out what is deprecated, and what SDKv2 fills in where nothing was set.
fn settable(schema: &Block, object: &Value, is_top: bool) -> Value {
    rewrite(
        schema,
        object,
        &|name, attribute, value| {
            let is_implied_id = is_top && name == "id" && attribute.computed;
            attribute.deprecated.is_some() || is_implied_id || (attribute.optional && value.as_str() == Some(""))
        },
        &|schema, inner| settable(schema, inner, false),
    )
}

fn without_secrets(schema: &Block, object: &Value) -> Value {
    rewrite(schema, object, &|_, attribute, _| attribute.sensitive, &without_secrets)
}

fn rewrite(
    schema: &Block,
    object: &Value,
    drops: &dyn Fn(&str, &planproof_model::schema::Attribute, &Value) -> bool,
    inside: &dyn Fn(&Block, &Value) -> Value,
) -> Value {
    object.map_children(|step, value| match step.name().and_then(|name| Some((name, schema.get(name)?))) {
        Some((name, Member::Attribute(attribute))) if drops(name, attribute, value) => {
            Value::null(attribute.ty.clone())
        }
        Some((_, member)) if let Some(nested) = member.nested() => {
            nested.map_objects(value, |inner| inside(&nested.block, inner))
        }
        _ => value.clone(),
    })
}

fn write_body(text: &mut String, schema: &Block, object: &Value, depth: usize) {
    let indent = "  ".repeat(depth);
    for (name, attribute) in schema.attributes().filter(|(_, attribute)| attribute.required || attribute.optional) {
        match object.get(name).filter(|value| !value.is_null()) {
            Some(value) => *text += &format!("{indent}{name} = {}\n", print::expression(value)),
            None if attribute.sensitive => *text += &format!("{indent}{name} = null # sensitive\n"),
            None => {}
        }
    }
    for (name, member) in schema.members() {
        let (Member::Block(nested), Some(value)) = (member, object.get(name)) else { continue };
        for (step, inner) in nested.objects(value).filter(|(_, inner)| !inner.is_null()) {
            let key = step.as_ref().and_then(Step::name).filter(|_| nested.nesting == Nesting::Map);
            let label = key.map(|key| format!(" {}", HclQuoted(key))).unwrap_or_default();
            *text += &format!("{indent}{name}{label} {{\n");
            write_body(text, &nested.block, inner, depth + 1);
            *text += &format!("{indent}}}\n");
        }
    }
}
