//! Managed resources.

use planproof_model::Value;

use super::{AnyClient, Call, ValueCall, returned, typed};
use crate::{Context, Field, Model, ResourceImport, ResourcePlan, Result};

/// A managed resource: a [`Model`] and four methods, each of which can be written as an `async fn`.
/// The [crate's first page](crate) has an example.
pub trait Resource: Model {
    /// What the provider shares between calls.
    type Client: Send + Sync + 'static;

    /// Makes the object that `self`, the plan, describes, and returns it with every unknown filled in.
    ///
    /// If more can fail once the object exists, [`save`](Context::save) it first: it is then kept as tainted.
    fn create(self, client: &Self::Client, cx: &mut Context) -> impl Future<Output = Result<Self>> + Send;

    /// Returns the object as it is now, or `None` if it is gone. `self` is the state.
    ///
    /// After an import, `self` holds only what [`import`](Self::import) set: its other fields are null or empty.
    fn read(self, client: &Self::Client, cx: &mut Context) -> impl Future<Output = Result<Option<Self>>> + Send;

    /// Changes the object from `prior` to `self`, the plan. After a failure the state is `prior`, or
    /// whatever was [saved](Context::save).
    fn update(self, prior: Self, client: &Self::Client, cx: &mut Context) -> impl Future<Output = Result<Self>> + Send;

    /// Deletes the object. Unless that fails, it leaves the state.
    fn delete(self, client: &Self::Client, cx: &mut Context) -> impl Future<Output = Result<()>> + Send;

    /// Sets what `read` needs to find an existing object. By default it is [`ResourceImport::pass_through`].
    fn import(
        import: &mut ResourceImport,
        _client: &Self::Client,
        _cx: &mut Context,
    ) -> impl Future<Output = Result<()>> + Send {
        std::future::ready(import.pass_through())
    }

    /// Changes the plan after the attributes' modifiers, or refuses or defers it. It runs for deletions too.
    /// There is no client while the provider's own configuration is unknown.
    fn modify_plan(
        _plan: &mut ResourcePlan,
        _client: Option<&Self::Client>,
        _cx: &mut Context,
    ) -> impl Future<Output = Result<()>> + Send {
        std::future::ready(Ok(()))
    }
}

pub(crate) struct ResourceCalls {
    pub create: ValueCall<Value>,
    pub read: ValueCall<Value>,
    pub update: for<'a> fn([&'a Value; 2], &'a AnyClient, &'a mut Context) -> Call<'a, Value>,
    pub delete: ValueCall<()>,
    pub import: for<'a> fn(&'a mut ResourceImport, &'a AnyClient, &'a mut Context) -> Call<'a, ()>,
    pub modify_plan: for<'a> fn(&'a mut ResourcePlan, Option<&'a AnyClient>, &'a mut Context) -> Call<'a, ()>,
}

impl ResourceCalls {
    pub fn of<R: Resource>() -> Self {
        Self {
            create: |planned, client, cx| {
                Box::pin(async move { Ok(returned(&R::from_value(planned)?.create(typed(client), cx).await?, cx)) })
            },
            read: |state, client, cx| {
                Box::pin(async move {
                    let found = R::from_value(state)?.read(typed(client), cx).await?;
                    Ok(found.map_or_else(|| Value::null(R::ty()), |found| returned(&found, cx)))
                })
            },
            update: |[planned, prior], client, cx| {
                Box::pin(async move {
                    let (planned, prior) = (R::from_value(planned)?, R::from_value(prior)?);
                    Ok(returned(&planned.update(prior, typed(client), cx).await?, cx))
                })
            },
            delete: |prior, client, cx| Box::pin(async move { R::from_value(prior)?.delete(typed(client), cx).await }),
            import: |import, client, cx| Box::pin(R::import(import, typed(client), cx)),
            modify_plan: |plan, client, cx| Box::pin(R::modify_plan(plan, client.map(typed), cx)),
        }
    }
}
