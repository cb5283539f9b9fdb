//! The provider that runs typed resources with the Plugin Framework's semantics.

mod builder;
mod configure;
mod definition;
mod functions;
mod identity;
mod lifecycle;
mod outline;
mod provider;
mod stored;
mod suggest;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use builder::FrameworkBuilder;
use configure::Connection;
pub(crate) use definition::Definition;
pub(crate) use identity::is_blank;
use planproof_model::provider::ClientCapabilities;
use planproof_model::schema::ProviderSchema;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Text, Value};
pub(crate) use stored::decode;

use crate::kinds::*;
use crate::schema::check::Role;
use crate::{Context, Error, Result};

/// A [`Provider`](crate::Provider) that behaves as one written on the Terraform Plugin Framework does.
///
/// Start one with [`with_client`](Self::with_client) or [`configured`](Self::configured).
pub struct Framework {
    registry: Registry,
    schema: Result<Arc<ProviderSchema>, Diagnostics>,
    connection: Mutex<Connection>,
    store_settings: Mutex<SortedMap<Text, StoreSettings>>,
    stopping: Arc<AtomicBool>,
}

/// Reads the `provider` block, and starts to make the client.
type Connect = Box<dyn Fn(&Value) -> Result<Call<'static, Arc<AnyClient>>> + Send + Sync>;

/// What the provider serves.
struct Registry {
    settings: &'static Definition,
    connect: Option<Connect>,
    resources: SortedMap<Text, Served<ResourceCalls>>,
    data_sources: SortedMap<Text, Served<DataSourceCalls>>,
    ephemeral_resources: SortedMap<Text, Served<EphemeralCalls>>,
    list_resources: SortedMap<Text, Served<ListCalls>>,
    actions: SortedMap<Text, Served<ActionCalls>>,
    state_stores: SortedMap<Text, Served<StoreCalls>>,
    functions: SortedMap<Text, Served<FunctionCalls>>,
}

struct Served<Calls> {
    definition: &'static Definition,
    calls: Calls,
}

macro_rules! lookups {
    ($($method:ident: $table:ident, $calls:ty, $role:ident;)*) => {
        impl Registry {
            fn new(settings: &'static Definition, connect: Option<Connect>) -> Self {
                Self { settings, connect, $($table: SortedMap::new()),* }
            }

            $(fn $method(&self, name: &str) -> Result<&Served<$calls>> {
                self.$table.get(name).ok_or_else(|| not_found(Role::$role, name))
            })*
        }
    };
}

lookups! {
    resource: resources, ResourceCalls, Resource;
    data_source: data_sources, DataSourceCalls, DataSource;
    ephemeral_resource: ephemeral_resources, EphemeralCalls, Ephemeral;
    list_resource: list_resources, ListCalls, List;
    action: actions, ActionCalls, Action;
    state_store: state_stores, StoreCalls, StateStore;
    function: functions, FunctionCalls, Function;
}

fn not_found(role: Role, name: &str) -> Error {
    let detail = format!("No {} named {name:?} was found in the provider.", role.title().to_lowercase());
    Error::new(format!("{} Type Not Found", role.title()), detail)
}

impl Framework {
    fn new(registry: Registry, connection: Connection, schema: Result<Arc<ProviderSchema>, Diagnostics>) -> Self {
        let (store_settings, stopping) = Default::default();
        Self { registry, schema, connection: connection.into(), store_settings, stopping }
    }

    fn context(&self, client: ClientCapabilities) -> Context {
        Context { can_defer: client.deferral_allowed, stopping: Some(self.stopping.clone()), ..Context::default() }
    }
}

/// No lock here is held while the provider's own code runs, so a poisoned one guards sound data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
