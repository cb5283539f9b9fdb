//! What a provider's author writes.

use std::future::ready;

use super::{Field, ResourceData, ResourceDiff};
use crate::kinds::Call;
use crate::{Error, Result};

/// SDKv2's `schema.Resource`. Each method that returns a future can be written as an `async fn`.
pub trait Resource: 'static {
    /// What the provider shares between calls: SDKv2's `meta`.
    type Client: Send + Sync + 'static;

    /// `SchemaVersion`.
    const VERSION: u64 = 0;

    /// The schema. An optional and computed `id` is added to it.
    fn fields() -> Vec<(&'static str, Field)>;

    /// Makes the object. It is stored once it has [an id](ResourceData::set_id), as tainted after a failure.
    fn create(data: &mut ResourceData, client: &Self::Client) -> impl Future<Output = Result<()>> + Send;

    /// Sets what the object is like now, or an empty id if it is gone.
    fn read(data: &mut ResourceData, client: &Self::Client) -> impl Future<Output = Result<()>> + Send;

    /// Changes the object. The plan is stored even if this fails, unless it turns on [`partial`](ResourceData::partial).
    fn update(_data: &mut ResourceData, _client: &Self::Client) -> impl Future<Output = Result<()>> + Send {
        ready(Err(Error::new("doesn't support update", "")))
    }

    /// Deletes the object.
    fn delete(data: &mut ResourceData, client: &Self::Client) -> impl Future<Output = Result<()>> + Send;

    /// `Importer`: given only the id, sets what `read` needs. By default that is nothing more.
    fn import(_data: &mut ResourceData, _client: &Self::Client) -> impl Future<Output = Result<()>> + Send {
        ready(Ok(()))
    }

    /// `CustomizeDiff`.
    fn customize_diff(_diff: &mut ResourceDiff, _client: &Self::Client) -> impl Future<Output = Result<()>> + Send {
        ready(Ok(()))
    }

    /// `StateUpgraders`: takes a stored object from `version` to the next. It is called for each in turn.
    fn upgrade(_version: u64, _state: &mut serde_json::Value) -> Result<()> {
        Ok(())
    }
}

/// SDKv2's `schema.Resource`, as a data source.
pub trait DataSource: 'static {
    /// What the provider shares between calls.
    type Client: Send + Sync + 'static;

    /// The schema. An optional and computed `id` is added to it.
    fn fields() -> Vec<(&'static str, Field)>;

    /// Sets the computed fields, and an id.
    fn read(data: &mut ResourceData, client: &Self::Client) -> impl Future<Output = Result<()>> + Send;
}

pub(super) type Operation<C, D = ResourceData> = for<'a> fn(&'a mut D, &'a C) -> Call<'a, ()>;

/// A [`Resource`] without its type.
pub(super) struct Operations<C> {
    pub create: Operation<C>,
    pub read: Operation<C>,
    pub update: Operation<C>,
    pub delete: Operation<C>,
    pub import: Operation<C>,
    pub customize_diff: Operation<C, ResourceDiff>,
    pub upgrade: fn(u64, &mut serde_json::Value) -> Result<()>,
}

impl<C> Operations<C> {
    pub fn of<R: Resource<Client = C>>() -> Self {
        Self {
            create: |data, client| Box::pin(R::create(data, client)),
            read: |data, client| Box::pin(R::read(data, client)),
            update: |data, client| Box::pin(R::update(data, client)),
            delete: |data, client| Box::pin(R::delete(data, client)),
            import: |data, client| Box::pin(R::import(data, client)),
            customize_diff: |diff, client| Box::pin(R::customize_diff(diff, client)),
            upgrade: R::upgrade,
        }
    }
}
