//! `examplecloud_label`, which refers to a thing.

use planproof_sdk::{Attr, Context, Model, Resource, Result};

use crate::{Cloud, LabelRecord};

/// A label on a thing.
#[derive(Model)]
pub struct Label {
    /// Chosen by the API.
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    /// The thing that it is on.
    #[attr(requires_replace)]
    thing_id: String,
    /// What it says.
    text: String,
}

impl Resource for Label {
    type Client = Cloud;

    async fn create(self, cloud: &Cloud, _: &mut Context) -> Result<Self> {
        let id = cloud.create_label(LabelRecord { thing_id: self.thing_id.clone(), text: self.text.clone() })?;
        Ok(Self { id: id.into(), ..self })
    }

    async fn read(self, cloud: &Cloud, _: &mut Context) -> Result<Option<Self>> {
        let found = cloud.label(self.id.get()?)?;
        Ok(found.map(|LabelRecord { thing_id, text }| Self { id: self.id, thing_id, text }))
    }

    async fn update(self, _prior: Self, cloud: &Cloud, _: &mut Context) -> Result<Self> {
        cloud.update_label(self.id.get()?, &self.text)?;
        Ok(self)
    }

    async fn delete(self, cloud: &Cloud, _: &mut Context) -> Result<()> {
        Ok(cloud.delete_label(self.id.get()?)?)
    }
}
