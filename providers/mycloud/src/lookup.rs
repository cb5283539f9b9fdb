//! The data source `mycloud_server`.

use planproof_sdk::{Attr, Context, DataSource, Model, Result};

use crate::Api;

/// Finds a server by its name.
#[derive(Model)]
pub struct ServerLookup {
    /// The server's name.
    name: String,
    /// Its id.
    #[attr(computed)]
    id: Attr<String>,
    /// `running` or `stopped`.
    #[attr(computed)]
    status: Attr<String>,
    /// Whether it has a root password.
    #[attr(computed)]
    has_password: Attr<bool>,
    /// How often it has been restarted.
    #[attr(computed)]
    restarts: Attr<u32>,
}

impl DataSource for ServerLookup {
    type Client = Api;

    async fn read(self, api: &Api, _: &mut Context) -> Result<Self> {
        let (id, server) = api.require_server(&self.name).map_err(|error| error.at("name"))?;
        Ok(Self {
            name: self.name,
            id: id.into(),
            status: server.status.into(),
            has_password: server.has_password.into(),
            restarts: server.restarts.into(),
        })
    }
}
