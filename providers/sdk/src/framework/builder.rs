//! Putting a provider together.

use std::marker::PhantomData;
use std::sync::Arc;

use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostics, Text, Value};

use super::outline::Outline;
use super::{Connection, Definition, Framework, Registry, Served};
use crate::kinds::*;
use crate::schema::check::Role;
use crate::{Error, Field, Model, Result};

/// Collects what a [`Framework`] provider serves. All of it shares a client of type `C`.
#[must_use]
pub struct FrameworkBuilder<C> {
    registry: Registry,
    connection: Connection,
    provider_meta: Option<&'static Definition>,
    outline: Outline,
    mistakes: Diagnostics,
    client: PhantomData<fn() -> C>,
}

#[derive(Model)]
struct NoSettings;

impl Framework {
    /// Starts a provider whose block is empty, and whose calls all get `client`.
    pub fn with_client<C: Send + Sync + 'static>(client: C) -> FrameworkBuilder<C> {
        let registry = Registry::new(Definition::of::<NoSettings>(Role::Provider), None);
        FrameworkBuilder::new(registry, Connection::Ready(Arc::new(client)))
    }

    /// Starts a provider whose block is the model `M`, from which `connect` makes the client in each phase.
    ///
    /// While the block holds an unknown that `M` cannot, `connect` is not called: everything is deferred if
    /// that is allowed, and otherwise only the calls that need a client fail.
    pub fn configured<M: Model, C: Send + Sync + 'static, F: Future<Output = Result<C>> + Send + 'static>(
        connect: impl Fn(M) -> F + Send + Sync + 'static,
    ) -> FrameworkBuilder<C> {
        let connect = move |config: &Value| -> Result<Call<'static, Arc<AnyClient>>> {
            let client = connect(if config.is_null() { M::absent()? } else { M::from_value(config)? });
            Ok(Box::pin(async move { Ok(Arc::new(client.await?) as Arc<AnyClient>) }))
        };
        let registry = Registry::new(Definition::of::<M>(Role::Provider), Some(Box::new(connect)));
        FrameworkBuilder::new(registry, Connection::Unconfigured)
    }
}

impl<C: Send + Sync + 'static> FrameworkBuilder<C> {
    fn new(registry: Registry, connection: Connection) -> Self {
        let outline = Outline::of(registry.settings);
        let mut mistakes = Diagnostics::new();
        report_mistakes(&mut mistakes, Role::Provider, "provider", registry.settings);
        Self { registry, connection, provider_meta: None, outline, mistakes, client: PhantomData }
    }

    /// Serves a managed resource under its full type name, such as `cloud_queue`.
    pub fn resource<R: Resource<Client = C>>(self, name: &str) -> Self {
        self.serve::<R, _>(Role::Resource, name, ResourceCalls::of::<R>(), |all| &mut all.resources)
    }

    /// Serves a data source.
    pub fn data_source<D: DataSource<Client = C>>(self, name: &str) -> Self {
        self.serve::<D, _>(Role::DataSource, name, DataSourceCalls::of::<D>(), |all| &mut all.data_sources)
    }

    /// Serves an ephemeral resource.
    pub fn ephemeral_resource<E: EphemeralResource<Client = C>>(self, name: &str) -> Self {
        self.serve::<E, _>(Role::Ephemeral, name, EphemeralCalls::of::<E>(), |all| &mut all.ephemeral_resources)
    }

    /// Serves a list resource, under the same name as the resource that it finds.
    pub fn list_resource<L: ListResource<Resource: Resource<Client = C>>>(self, name: &str) -> Self {
        let calls = ListCalls::of::<L>(Definition::of::<L::Resource>(Role::Resource));
        self.serve::<L, _>(Role::List, name, calls, |all| &mut all.list_resources)
    }

    /// Serves an action.
    pub fn action<A: Action<Client = C>>(self, name: &str) -> Self {
        self.serve::<A, _>(Role::Action, name, ActionCalls::of::<A>(), |all| &mut all.actions)
    }

    /// Serves a state store.
    pub fn state_store<S: StateStore<Client = C>>(self, name: &str) -> Self {
        self.serve::<S, _>(Role::StateStore, name, StoreCalls::of::<S>(), |all| &mut all.state_stores)
    }

    /// Serves a function under its bare name: `slug` is called as `provider::cloud::slug(…)`.
    pub fn function<F: Function>(self, name: &str) -> Self {
        self.serve::<F, _>(Role::Function, name, FunctionCalls::of::<F>(), |all| &mut all.functions)
    }

    /// Lets modules write a `provider_meta` block, which [`Context::provider_meta`](crate::Context::provider_meta) reads.
    pub fn provider_meta<M: Model>(mut self) -> Self {
        let definition = Definition::of::<M>(Role::ProviderMeta);
        report_mistakes(&mut self.mistakes, Role::ProviderMeta, "provider_meta", definition);
        self.outline.add("provider_meta", definition);
        self.provider_meta = Some(definition);
        self
    }

    /// The provider. If a schema is invalid, its first call fails with every mistake.
    pub fn build(self) -> Framework {
        let Self { registry, connection, provider_meta, outline, mut mistakes, .. } = self;
        for (name, list) in &registry.list_resources {
            if let Err(error) = check_list_name(name, list.calls.resource, &registry) {
                mistakes.extend(error.into_diagnostics(""));
            }
        }
        let schema = if mistakes.is_empty() { Ok(outline.schema(&registry, provider_meta)) } else { Err(mistakes) };
        Framework::new(registry, connection, schema)
    }

    fn serve<M: Model, Calls>(
        mut self,
        role: Role,
        name: &str,
        calls: Calls,
        table: fn(&mut Registry) -> &mut SortedMap<Text, Served<Calls>>,
    ) -> Self {
        let definition = Definition::of::<M>(role);
        report_mistakes(&mut self.mistakes, role, name, definition);
        self.outline.add(name, definition);
        if table(&mut self.registry).insert(name.into(), Served { definition, calls }).is_some() {
            let summary = format!("Duplicate {} Type Defined", role.title());
            self.mistakes.extend(Error::provider_bug(summary, format!("{name} is served twice.")).into_diagnostics(""));
        }
        self
    }
}

fn report_mistakes(all: &mut Diagnostics, role: Role, name: &str, definition: &Definition) {
    for (summary, detail) in &definition.mistakes {
        let what = format!("The schema of {} {name:?} is invalid. {detail}", role.title().to_lowercase());
        all.extend(Error::provider_bug(*summary, what).into_diagnostics(""));
    }
}

fn check_list_name(name: &Text, listed: &Definition, registry: &Registry) -> Result<()> {
    let mut names = registry.resources.iter().filter(|(_, served)| std::ptr::eq(served.definition, listed));
    let remedy = match names.clone().find(|(served_as, _)| *served_as == name).or(names.next()) {
        None => "The resource that it lists is not served at all.".into(),
        Some((likely, _)) if likely != name => format!("Did you mean {likely:?}?"),
        Some(_) if listed.published.identity.is_none() => {
            "That resource has no identity: mark attributes `identity`.".into()
        }
        Some(_) => return Ok(()),
    };
    let rule = "A list resource has the same name as the managed resource that it lists, which must have an identity.";
    Err(Error::provider_bug(
        "ListResource Type Defined without a Matching Managed Resource Type",
        format!("The list resource {name:?} matches no managed resource with an identity. {rule} {remedy}"),
    ))
}
