//! From the `provider` block to the shared client.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use planproof_model::Diagnostics;
use planproof_model::provider::{ConfigureRequest, Deferred};

use super::{Framework, lock};
use crate::error::Cause;
use crate::kinds::AnyClient;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) enum Connection {
    Unconfigured,
    /// The block holds unknowns, and the caller cannot defer.
    AwaitingUnknowns,
    Deferred(Deferred),
    Ready(Arc<AnyClient>),
}

impl Framework {
    pub(super) async fn connect(&self, request: ConfigureRequest) -> Diagnostics {
        self.stopping.store(false, Ordering::Relaxed);
        let Some(connect) = &self.registry.connect else { return Diagnostics::new() };
        let mut cx = self.context(request.client);
        let connection = match connect(&request.config) {
            Ok(client) => client.await.map(Connection::Ready),
            Err(error) if request.config.is_wholly_known() => Err(error),
            Err(_) if cx.can_defer => Err(Error::defer(Deferred::ProviderConfigUnknown)),
            Err(_) => Ok(Connection::AwaitingUnknowns),
        };
        let connection = connection.map_err(|error| match error.0 {
            Cause::Deferred(_) if !cx.can_defer => Error::provider_bug(
                "Invalid Deferred Provider Response",
                "The provider deferred everything, but this run does not allow that.",
            ),
            _ => error,
        });
        let connection = cx.settle(connection, "Error configuring the provider");
        *lock(&self.connection) =
            connection.or(cx.deferred.map(Connection::Deferred)).unwrap_or(Connection::Unconfigured);
        cx.diagnostics
    }

    /// The client, for a call that can do without one.
    pub(super) fn client_if_any(&self) -> Result<Option<Arc<AnyClient>>> {
        match lock(&self.connection).clone() {
            Connection::Ready(client) => Ok(Some(client)),
            Connection::Deferred(reason) => Err(Error::defer(reason)),
            Connection::Unconfigured | Connection::AwaitingUnknowns => Ok(None),
        }
    }

    pub(super) fn client(&self) -> Result<Arc<AnyClient>> {
        self.client_if_any()?.ok_or_else(|| {
            let detail = match *lock(&self.connection) {
                Connection::AwaitingUnknowns => {
                    "The provider's configuration depends on values that are not known until apply. \
                     Apply what it depends on first, with -target."
                }
                _ => "This call needs the provider to be configured first.",
            };
            Error::new("Provider Not Configured", detail)
        })
    }
}
