//! `genesys_routing_queue`.

use std::collections::BTreeMap;

use planproof_sdk::{Attr, Context, Error, Model, Resource, Result, Set};

use super::client::Client;
use crate::wire::{self, QueueFields, QueueState};

/// A queue of calls that wait for an agent.
#[derive(Model)]
pub struct Queue {
    /// Chosen by the API.
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    /// Unique in the organisation.
    #[attr(length = 1..=128)]
    name: String,
    /// The API chooses one if it is left out.
    #[attr(optional, computed, use_state_for_unknown)]
    description: Attr<String>,
    /// Whether calls are routed to it. The API decides if it is left out.
    #[attr(optional, computed, use_state_for_unknown)]
    enabled: Attr<bool>,
    /// The seconds that an agent gets for after-call work.
    #[attr(range = 0..=3600)]
    acw_timelimit: Option<i64>,
    /// Whether agents must choose a wrap-up code.
    #[attr(default = false)]
    wrapup_code_required: bool,
    /// What its agents must be able to do. The API cannot tell an empty set from none, so write none.
    #[attr(size = 1..)]
    skills: Option<Set<Skill>>,
    /// The id that the API gave each skill, by name.
    #[attr(computed)]
    skill_ids: Attr<BTreeMap<String, String>>,
}

#[derive(Model)]
struct Skill {
    /// Unique within the queue.
    #[attr(length = 1..=64)]
    name: String,
    /// From 1 to 5.
    #[attr(range = 1..=5)]
    proficiency: i64,
}

impl Resource for Queue {
    type Client = Client;

    async fn create(self, client: &Client, cx: &mut Context) -> Result<Self> {
        let queue = self.write(client, cx).await?;
        if queue.state == QueueState::Failed {
            return Err(Error::new(
                "Provisioning failed",
                format!("The queue {} was made, but cannot be used.", queue.id),
            ));
        }
        Ok(queue.into())
    }

    async fn read(self, client: &Client, _: &mut Context) -> Result<Option<Self>> {
        Ok(client.get(self.id.get()?).await?.filter(|queue| queue.state != QueueState::Archived).map(Self::from))
    }

    async fn update(self, _prior: Self, client: &Client, cx: &mut Context) -> Result<Self> {
        Ok(self.write(client, cx).await?.into())
    }

    async fn delete(self, client: &Client, cx: &mut Context) -> Result<()> {
        if let Some(archived) = client.archive(self.id.get()?).await? {
            client.settled(&archived, cx).await?;
        }
        Ok(())
    }
}

impl Queue {
    async fn write(self, client: &Client, cx: &mut Context) -> Result<wire::Queue> {
        let skill = |Skill { name, proficiency }| wire::Skill { name, proficiency, id: None };
        let fields = QueueFields {
            name: self.name,
            description: self.description.into_known(),
            enabled: self.enabled.into_known(),
            acw_timelimit: self.acw_timelimit,
            wrapup_code_required: self.wrapup_code_required,
            skills: self.skills.into_iter().flatten().map(skill).collect(),
        };
        let written = client.write(self.id.as_deref(), &fields).await?;
        // The write has happened, and the state must say so whatever goes wrong next.
        cx.save(&Self::from(written.clone()));
        client.settled(&written, cx).await
    }
}

impl From<wire::Queue> for Queue {
    fn from(wire::Queue { id, fields, .. }: wire::Queue) -> Self {
        let skill_ids =
            fields.skills.iter().filter_map(|skill| Some((skill.name.clone(), skill.id.clone()?))).collect();
        let skills: Set<_> =
            fields.skills.into_iter().map(|it| Skill { name: it.name, proficiency: it.proficiency }).collect();
        Self {
            id: id.into(),
            name: fields.name,
            description: fields.description.into(),
            enabled: fields.enabled.into(),
            acw_timelimit: fields.acw_timelimit,
            wrapup_code_required: fields.wrapup_code_required,
            skills: Some(skills).filter(|skills| !skills.is_empty()),
            skill_ids: Attr::Known(skill_ids),
        }
    }
}
