//! A provider's whole schema. Each phase of a test builds the provider again, and gets the same one, so the engine
//! can keep what it has worked out from it.

use std::cell::RefCell;
use std::sync::Arc;

use planproof_model::Text;
use planproof_model::schema::{Capabilities, ProviderSchema, Schemas};
use planproof_model::sorted::SortedMap;

use super::{Definition, Registry, Served};
use crate::schema::publish;

/// More providers than one test has.
const REMEMBERED: usize = 16;

thread_local! {
    static RECENT: RefCell<Vec<(Outline, Arc<ProviderSchema>)>> = const { RefCell::new(Vec::new()) };
}

/// All that decides the schema: each name, with the address of the definition of its model and role.
#[derive(PartialEq)]
pub(super) struct Outline(Vec<(usize, Text)>);

impl Outline {
    pub fn of(settings: &'static Definition) -> Self {
        let mut outline = Self(Vec::new());
        outline.add("provider", settings);
        outline
    }

    pub fn add(&mut self, name: &str, definition: &'static Definition) {
        self.0.push((std::ptr::from_ref(definition).addr(), name.into()));
    }

    pub fn schema(self, registry: &Registry, provider_meta: Option<&Definition>) -> Arc<ProviderSchema> {
        RECENT.with_borrow_mut(|recent| {
            if let Some((_, schema)) = recent.iter().find(|(outline, _)| *outline == self) {
                return schema.clone();
            }
            let schema = Arc::new(whole_schema(registry, provider_meta));
            recent.truncate(REMEMBERED - 1);
            recent.insert(0, (self, schema.clone()));
            schema
        })
    }
}

fn whole_schema(registry: &Registry, provider_meta: Option<&Definition>) -> ProviderSchema {
    let capabilities = Capabilities::default().plan_destroy(true).move_resource_state(true);
    let mut schema = (ProviderSchema::default().provider((*registry.settings.published).clone()))
        .provider_meta(provider_meta.map(|definition| (*definition.published).clone()))
        .resources(published(&registry.resources))
        .data_sources(published(&registry.data_sources))
        .ephemeral_resources(published(&registry.ephemeral_resources))
        .list_resources(published(&registry.list_resources))
        .actions(published(&registry.actions))
        .state_stores(published(&registry.state_stores))
        .capabilities(capabilities.generate_resource_config(true));
    for (name, Served { definition, calls }) in &registry.functions {
        schema
            .functions
            .insert(name.clone(), publish::parameters(&definition.schema).returns((calls.returns)()).into());
    }
    schema
}

fn published<Calls>(table: &SortedMap<Text, Served<Calls>>) -> Schemas {
    let mut schemas = Schemas::default();
    for (name, served) in table {
        schemas.insert(name.clone(), served.definition.published.clone());
    }
    schemas
}
