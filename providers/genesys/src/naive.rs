//! The provider as one would first write it, trusting the API to be simple.

use hyper::{Method, StatusCode};
use planproof_sdk::{Attr, Context, Framework, Model, Resource, Result};

use crate::http::{Http, Reply};
use crate::wire::{self, QueueFields};

/// The naive provider.
pub fn provider() -> Framework {
    Framework::configured(|settings: Settings| async move {
        let http = Http::new(&settings.endpoint, settings.region);
        Ok(Client { token: http.token(&settings.client_id, &settings.client_secret).await?, http })
    })
    .resource::<Queue>("genesys_routing_queue")
    .build()
}

#[derive(Model)]
struct Settings {
    endpoint: String,
    client_id: String,
    #[attr(sensitive)]
    client_secret: String,
    region: String,
    /// Accepted, and ignored.
    requests_per_second: Option<u32>,
}

struct Client {
    http: Http,
    token: String,
}

impl Client {
    async fn send(&self, method: Method, path: &str, body: Option<&QueueFields>) -> Result<Reply> {
        self.http.send(method, path, &self.token, body).await
    }

    /// Writes a queue and reads it back.
    async fn write(&self, method: Method, path: &str, queue: Queue) -> Result<Queue> {
        let written: wire::Queue = self.send(method, path, Some(&queue.into())).await?.json()?;
        Ok(self.send(Method::GET, &wire::queue_path(&written.id), None).await?.json::<wire::Queue>()?.into())
    }
}

#[derive(Model)]
struct Queue {
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    name: String,
    description: Option<String>,
    enabled: Option<bool>,
    acw_timelimit: Option<i64>,
    #[attr(default = false)]
    wrapup_code_required: bool,
    skills: Option<Vec<Skill>>,
}

#[derive(Model)]
struct Skill {
    name: String,
    proficiency: i64,
    id: Option<String>,
}

impl Resource for Queue {
    type Client = Client;

    async fn create(self, client: &Client, _: &mut Context) -> Result<Self> {
        client.write(Method::POST, wire::QUEUES, self).await
    }

    async fn read(self, client: &Client, _: &mut Context) -> Result<Option<Self>> {
        let reply = client.send(Method::GET, &wire::queue_path(self.id.get()?), None).await?;
        if reply.status == StatusCode::NOT_FOUND { Ok(None) } else { Ok(Some(reply.json::<wire::Queue>()?.into())) }
    }

    async fn update(self, _prior: Self, client: &Client, _: &mut Context) -> Result<Self> {
        client.write(Method::PUT, &wire::queue_path(self.id.get()?), self).await
    }

    async fn delete(self, client: &Client, _: &mut Context) -> Result<()> {
        client.send(Method::DELETE, &wire::queue_path(self.id.get()?), None).await?.json::<wire::Queue>().map(drop)
    }
}

impl From<Queue> for QueueFields {
    fn from(Queue { name, description, enabled, acw_timelimit, wrapup_code_required, skills, .. }: Queue) -> Self {
        let skills =
            skills.into_iter().flatten().map(|Skill { name, proficiency, id }| wire::Skill { name, proficiency, id });
        Self { name, description, enabled, acw_timelimit, wrapup_code_required, skills: skills.collect() }
    }
}

impl From<wire::Queue> for Queue {
    fn from(queue: wire::Queue) -> Self {
        let QueueFields { name, description, enabled, acw_timelimit, wrapup_code_required, skills } = queue.fields;
        let skills: Vec<_> =
            skills.into_iter().map(|wire::Skill { name, proficiency, id }| Skill { name, proficiency, id }).collect();
        let skills = Some(skills).filter(|skills| !skills.is_empty());
        Self { id: queue.id.into(), name, description, enabled, acw_timelimit, wrapup_code_required, skills }
    }
}
