//! Which member serves what.

use std::sync::Arc;

use planproof_model::address::Mode;
use planproof_model::schema::{Capabilities, ProviderSchema};
use planproof_model::{Diagnostic, Diagnostics, Text};

use super::conflicts::conflicts;

/// A kind of thing that a provider serves by name.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Block(Mode),
    Function,
    StateStore,
}

impl Kind {
    pub const RESOURCE: Self = Self::Block(Mode::Managed);
    pub const DATA: Self = Self::Block(Mode::Data);
    pub const EPHEMERAL: Self = Self::Block(Mode::Ephemeral);
    pub const LIST: Self = Self::Block(Mode::List);
    pub const ACTION: Self = Self::Block(Mode::Action);
    pub const ALL: [Self; 7] =
        [Self::RESOURCE, Self::DATA, Self::EPHEMERAL, Self::LIST, Self::ACTION, Self::Function, Self::StateStore];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Block(Mode::Managed) => "resource type",
            Self::Block(Mode::Data) => "data source type",
            Self::Block(Mode::Ephemeral) => "ephemeral resource type",
            Self::Block(Mode::List) => "list resource type",
            Self::Block(Mode::Action) => "action type",
            Self::Block(_) => "type",
            Self::Function => "function",
            Self::StateStore => "state store type",
        }
    }

    pub fn names(self, schema: &ProviderSchema) -> Vec<&Text> {
        match self {
            Self::Block(mode) => schema.of(mode).names().collect(),
            Self::Function => schema.functions.keys().collect(),
            Self::StateStore => schema.state_stores.names().collect(),
        }
    }

    fn is_in(self, schema: &ProviderSchema, name: &str) -> bool {
        match self {
            Self::Block(mode) => schema.of(mode).contains(name),
            Self::Function => schema.functions.contains_key(name),
            Self::StateStore => schema.state_stores.contains(name),
        }
    }
}

pub(super) struct Routes {
    pub members: Vec<Arc<ProviderSchema>>,
    pub combined: Arc<ProviderSchema>,
}

impl Routes {
    pub fn new(members: Vec<Arc<ProviderSchema>>) -> Result<Self, Diagnostics> {
        let conflicts = conflicts(&members);
        if !conflicts.is_empty() {
            return Err(conflicts);
        }
        Ok(Self { combined: Arc::new(combine(&members)), members })
    }

    /// The position of the member that serves a name.
    pub fn find(&self, kind: Kind, name: &str) -> Result<usize, Diagnostic> {
        self.members.iter().position(|schema| kind.is_in(schema, name)).ok_or_else(|| {
            let noun = kind.noun();
            Diagnostic::error(format!("Unknown {noun}"), format!("No provider in the mux serves the {noun} {name:?}."))
        })
    }
}

fn combine(members: &[Arc<ProviderSchema>]) -> ProviderSchema {
    let mut combined = members.first().map(|first| ProviderSchema::clone(first)).unwrap_or_default();
    for member in members.iter().skip(1) {
        combined.provider_meta = combined.provider_meta.or_else(|| member.provider_meta.clone());
        combined.resources.extend(&member.resources);
        combined.data_sources.extend(&member.data_sources);
        combined.ephemeral_resources.extend(&member.ephemeral_resources);
        combined.list_resources.extend(&member.list_resources);
        combined.actions.extend(&member.actions);
        combined.state_stores.extend(&member.state_stores);
        combined.functions.extend(member.functions.clone());
        combined.warnings.extend(member.warnings.iter().cloned());
    }
    let abilities =
        || members.iter().filter(|member| member.resources.names().next().is_some()).map(|member| member.capabilities);
    // The engine generates configuration itself unless the provider can for every resource.
    let capabilities = Capabilities::default()
        .plan_destroy(abilities().any(|can| can.plan_destroy))
        .move_resource_state(abilities().any(|can| can.move_resource_state))
        .generate_resource_config(abilities().all(|can| can.generate_resource_config));
    combined.capabilities(capabilities)
}
