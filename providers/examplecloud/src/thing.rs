//! `examplecloud_thing`.

use planproof_sdk::{Attr, CaseInsensitive, Context, Model, Resource, Result};

use crate::{Cloud, ThingFields, ThingRecord};

/// A thing with a word.
#[derive(Model)]
pub struct Thing {
    /// Chosen by the API.
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    /// Stored in upper case. The API chooses one if it is left out.
    #[attr(optional, computed, use_state_for_unknown, keep_prior_if_equivalent)]
    word: Attr<CaseInsensitive>,
    /// How large the thing is.
    size: Option<i64>,
}

impl Resource for Thing {
    type Client = Cloud;

    async fn create(self, cloud: &Cloud, _: &mut Context) -> Result<Self> {
        Ok(cloud.create_thing(self.fields())?.into())
    }

    async fn read(self, cloud: &Cloud, _: &mut Context) -> Result<Option<Self>> {
        Ok(cloud.thing(self.id.get()?)?.map(Self::from))
    }

    async fn update(self, _prior: Self, cloud: &Cloud, _: &mut Context) -> Result<Self> {
        Ok(cloud.update_thing(self.id.get()?, self.fields())?.into())
    }

    async fn delete(self, cloud: &Cloud, _: &mut Context) -> Result<()> {
        Ok(cloud.delete_thing(self.id.get()?)?)
    }
}

impl Thing {
    fn fields(&self) -> ThingFields {
        ThingFields { word: self.word.as_deref().map(String::from), size: self.size }
    }
}

impl From<ThingRecord> for Thing {
    fn from(record: ThingRecord) -> Self {
        Self { id: record.id.into(), word: Attr::Known(record.word.into()), size: record.size }
    }
}
