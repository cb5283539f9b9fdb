//! The resource `mycloud_deployment`, which defers until its server exists.

use planproof_sdk::{Attr, Context, Deferred, Error, Model, Resource, ResourcePlan, Result};

use crate::Api;

/// An application on a server.
#[derive(Model)]
pub struct Deployment {
    /// Chosen by the API.
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    /// The server to run on.
    #[attr(requires_replace)]
    server_name: String,
}

impl Resource for Deployment {
    type Client = Api;

    /// Where deferral is not allowed, the plan goes ahead, and `create` finds out whether the server is there.
    async fn modify_plan(plan: &mut ResourcePlan, api: Option<&Api>, cx: &mut Context) -> Result<()> {
        let Some(api) = api.filter(|_| cx.can_defer()) else { return Ok(()) };
        match plan.planned.get::<String>("server_name")? {
            Attr::Unknown => Err(Error::defer(Deferred::ResourceConfigUnknown)),
            Attr::Known(name) if plan.changes("server_name")? && api.find_server(&name)?.is_none() => {
                Err(Error::defer(Deferred::AbsentPrerequisite))
            }
            _ => Ok(()),
        }
    }

    async fn create(self, api: &Api, _: &mut Context) -> Result<Self> {
        api.require_server(&self.server_name).map_err(|error| error.at("server_name"))?;
        let id = api.request(|account| {
            let id = account.next_id("app");
            account.deployments.insert(id.clone(), self.server_name.clone());
            id
        })?;
        Ok(Self { id: id.into(), ..self })
    }

    async fn read(self, api: &Api, _: &mut Context) -> Result<Option<Self>> {
        let id = self.id.get()?;
        let server_name = api.request(|account| account.deployments.get(id).cloned())?;
        Ok(server_name.map(|server_name| Self { server_name, ..self }))
    }

    async fn update(self, _prior: Self, _: &Api, _: &mut Context) -> Result<Self> {
        Err(Error::message("Every change replaces a deployment."))
    }

    async fn delete(self, api: &Api, _: &mut Context) -> Result<()> {
        let id = self.id.get()?;
        api.request(|account| drop(account.deployments.remove(id)))
    }
}
