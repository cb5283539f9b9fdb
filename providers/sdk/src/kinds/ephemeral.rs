//! Ephemeral resources.

use planproof_model::Value;

use super::{AnyClient, Call, ValueCall, returned, typed};
use crate::{Context, Error, Field, Model, Result};

/// Something that lives for one plan or apply and is never stored, such as a token.
///
/// What `renew` and `close` need goes in the [private state](Context::set_private).
pub trait EphemeralResource: Model {
    /// What the provider shares between calls.
    type Client: Send + Sync + 'static;

    /// Returns `self`, the configuration, with its computed attributes filled in.
    fn open(self, client: &Self::Client, cx: &mut Context) -> impl Future<Output = Result<Self>> + Send;

    /// Extends its life, at the time given to [`Context::renew_at`].
    fn renew(_client: &Self::Client, _cx: &mut Context) -> impl Future<Output = Result<()>> + Send {
        let what = "The ephemeral resource asked to be renewed, but has no `renew` method.";
        std::future::ready(Err(Error::provider_bug("Ephemeral Resource Renew Not Implemented", what)))
    }

    /// Ends its life. It is called after a failed run too.
    fn close(_client: &Self::Client, _cx: &mut Context) -> impl Future<Output = Result<()>> + Send {
        std::future::ready(Ok(()))
    }
}

pub(crate) struct EphemeralCalls {
    pub open: ValueCall<Value>,
    pub renew: for<'a> fn(&'a AnyClient, &'a mut Context) -> Call<'a, ()>,
    pub close: for<'a> fn(&'a AnyClient, &'a mut Context) -> Call<'a, ()>,
}

impl EphemeralCalls {
    pub fn of<E: EphemeralResource>() -> Self {
        Self {
            open: |config, client, cx| {
                Box::pin(async move { Ok(returned(&E::from_value(config)?.open(typed(client), cx).await?, cx)) })
            },
            renew: |client, cx| Box::pin(E::renew(typed(client), cx)),
            close: |client, cx| Box::pin(E::close(typed(client), cx)),
        }
    }
}
