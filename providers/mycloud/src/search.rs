//! The list resource `mycloud_server`.

use planproof_sdk::{Context, ListResource, ListResults, Model, Result};

use crate::Api;
use crate::server::{STATUSES, Server};

/// Lists servers.
#[derive(Model)]
pub struct ServerSearch {
    /// Lists only the servers with this status.
    #[attr(one_of = STATUSES)]
    status: Option<String>,
}

impl ListResource for ServerSearch {
    type Resource = Server;

    async fn list(self, results: &mut ListResults<'_, Server>, api: &Api, _: &mut Context) -> Result<()> {
        for (id, server) in api.request(|account| account.servers.clone())? {
            if !results.wants_more() {
                break;
            }
            if self.status.as_ref().is_none_or(|status| *status == server.status) {
                results.push(server.name.clone(), &Server::new(id, server));
            }
        }
        Ok(())
    }
}
