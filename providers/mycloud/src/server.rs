//! The resource `mycloud_server`.

use planproof_sdk::{Attr, Context, Model, Resource, Result};

use crate::{Api, ServerRecord};

pub const STATUSES: [&str; 2] = ["running", "stopped"];

/// A server.
#[derive(Model)]
pub struct Server {
    /// Chosen by the API.
    #[attr(computed, use_state_for_unknown, identity)]
    id: Attr<String>,
    /// What people call it.
    #[attr(length = 1..=63)]
    name: String,
    /// `running`, which is the default, or `stopped`.
    #[attr(default = "running", one_of = STATUSES)]
    status: String,
    /// Sent whenever the server is created or updated, and never stored.
    #[attr(write_only, sensitive)]
    root_password: Option<String>,
}

impl Server {
    pub fn new(id: String, record: ServerRecord) -> Self {
        Self { id: id.into(), name: record.name, status: record.status, root_password: None }
    }

    fn write_to(&self, record: &mut ServerRecord) {
        record.name.clone_from(&self.name);
        record.status.clone_from(&self.status);
        record.has_password |= self.root_password.is_some();
    }
}

impl Resource for Server {
    type Client = Api;

    async fn create(self, api: &Api, _: &mut Context) -> Result<Self> {
        let id = api.request(|account| {
            let id = account.next_id("srv");
            self.write_to(account.servers.entry(id.clone()).or_default());
            id
        })?;
        Ok(Self { id: id.into(), ..self })
    }

    async fn read(self, api: &Api, _: &mut Context) -> Result<Option<Self>> {
        let id = self.id.get()?;
        Ok(api.request(|account| account.servers.get(id).cloned())?.map(|record| Self::new(id.clone(), record)))
    }

    async fn update(self, _prior: Self, api: &Api, _: &mut Context) -> Result<Self> {
        api.change_server(self.id.get()?, |record| self.write_to(record))?;
        Ok(self)
    }

    async fn delete(self, api: &Api, _: &mut Context) -> Result<()> {
        let id = self.id.get()?;
        api.request(|account| drop(account.servers.remove(id)))
    }
}
