//! The kinds of thing that a provider serves: a trait for each, and its calls with the types erased.

mod action;
mod data_source;
mod ephemeral;
mod function;
mod import;
mod list;
mod resource;
mod state_store;

use std::any::Any;
use std::pin::Pin;

pub use action::{Action, Progress};
pub use data_source::DataSource;
pub use ephemeral::EphemeralResource;
pub use function::Function;
pub use import::ResourceImport;
pub use list::{ListResource, ListResults};
pub use resource::Resource;
pub use state_store::StateStore;
pub(crate) use {
    action::ActionCalls, data_source::DataSourceCalls, ephemeral::EphemeralCalls, function::FunctionCalls,
    list::ListCalls, list::Listing, resource::ResourceCalls, state_store::StoreCalls, state_store::StoreSettings,
};

use planproof_model::Value;

use crate::field::duplicate_element;
use crate::{Context, Model, Result};

pub(crate) type AnyClient = dyn Any + Send + Sync;
pub(crate) type Call<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// A call that takes the block's value.
pub(crate) type ValueCall<T> = for<'a> fn(&'a Value, &'a AnyClient, &'a mut Context) -> Call<'a, T>;

fn typed<C: 'static>(client: &AnyClient) -> &C {
    client.downcast_ref().expect("the builder takes only kinds whose client is the provider's")
}

/// The object for a model that the provider returned. It is stored even if it makes the call fail.
fn returned(model: &impl Model, cx: &mut Context) -> Value {
    if let Some(name) = model.attribute_with_duplicates().filter(|_| !cx.diagnostics.has_errors()) {
        cx.diagnostics.extend(duplicate_element(name).into_diagnostics(""));
    }
    model.to_object()
}
