//! Actions.

use planproof_model::Value;

use super::{AnyClient, Call, typed};
use crate::{Context, Field, Model, Object, Result};

/// Something that a provider does on request or around a resource's change, such as a restart.
pub trait Action: Model {
    /// What the provider shares between calls.
    type Client: Send + Sync + 'static;

    /// Does it. `self` is the configuration.
    fn invoke(
        self,
        progress: &mut Progress<'_>,
        client: &Self::Client,
        cx: &mut Context,
    ) -> impl Future<Output = Result<()>> + Send;

    /// Warns about it, or refuses or defers it, while planning. There is no client while the provider's
    /// own configuration is unknown.
    fn plan(
        _config: &Object,
        _client: Option<&Self::Client>,
        _cx: &mut Context,
    ) -> impl Future<Output = Result<()>> + Send {
        std::future::ready(Ok(()))
    }
}

/// Where an [`Action`] says how far it has come.
pub struct Progress<'a>(pub(crate) &'a mut (dyn FnMut(String) + Send));

impl Progress<'_> {
    /// Shows the user a message at once.
    pub fn report(&mut self, message: impl Into<String>) {
        (self.0)(message.into());
    }
}

pub(crate) struct ActionCalls {
    pub plan: for<'a> fn(&'a Object, Option<&'a AnyClient>, &'a mut Context) -> Call<'a, ()>,
    pub invoke: for<'a> fn(&'a Value, Progress<'a>, &'a AnyClient, &'a mut Context) -> Call<'a, ()>,
}

impl ActionCalls {
    pub fn of<A: Action>() -> Self {
        Self {
            plan: |config, client, cx| Box::pin(A::plan(config, client.map(typed), cx)),
            invoke: |config, mut progress, client, cx| {
                Box::pin(async move { A::from_value(config)?.invoke(&mut progress, typed(client), cx).await })
            },
        }
    }
}
