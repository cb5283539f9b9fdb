//! The provider as it was on SDKv2, before its migration.

use planproof_sdk::legacy::{Field, Resource, ResourceData};
use planproof_sdk::{Result, Value};

use crate::{Cloud, LabelRecord, ThingFields};

/// `examplecloud_thing` on SDKv2, where a state function hides the API's upper-casing.
pub struct LegacyThing;

impl Resource for LegacyThing {
    type Client = Cloud;

    fn fields() -> Vec<(&'static str, Field)> {
        vec![
            ("word", Field::string().optional().computed().state_func(str::to_uppercase)),
            ("size", Field::int().optional()),
        ]
    }

    async fn create(data: &mut ResourceData, cloud: &Cloud) -> Result<()> {
        data.set_id(cloud.create_thing(thing_fields(data))?.id);
        Self::read(data, cloud).await
    }

    async fn read(data: &mut ResourceData, cloud: &Cloud) -> Result<()> {
        let Some(thing) = cloud.thing(data.id())? else {
            data.set_id("");
            return Ok(());
        };
        // Setting a size that was never there would store 0 in place of null.
        if thing.size.is_some() || data.get_ok("size").is_some() {
            data.set("size", thing.size.unwrap_or(0))?;
        }
        data.set("word", thing.word)
    }

    async fn update(data: &mut ResourceData, cloud: &Cloud) -> Result<()> {
        cloud.update_thing(data.id(), thing_fields(data))?;
        Self::read(data, cloud).await
    }

    async fn delete(data: &mut ResourceData, cloud: &Cloud) -> Result<()> {
        Ok(cloud.delete_thing(data.id())?)
    }
}

/// `get_ok` cannot tell `size = 0` from no size, so a zero is never sent.
fn thing_fields(data: &ResourceData) -> ThingFields {
    let word = data.get_ok("word").as_ref().and_then(Value::as_str).map(String::from);
    ThingFields { word, size: data.get_ok("size").as_ref().and_then(Value::as_i64) }
}

/// `examplecloud_label` on SDKv2.
pub struct LegacyLabel;

impl Resource for LegacyLabel {
    type Client = Cloud;

    fn fields() -> Vec<(&'static str, Field)> {
        vec![("thing_id", Field::string().required().force_new()), ("text", Field::string().required())]
    }

    async fn create(data: &mut ResourceData, cloud: &Cloud) -> Result<()> {
        let label = LabelRecord { thing_id: data.get_string("thing_id"), text: data.get_string("text") };
        data.set_id(cloud.create_label(label)?);
        Ok(())
    }

    async fn read(data: &mut ResourceData, cloud: &Cloud) -> Result<()> {
        let Some(label) = cloud.label(data.id())? else {
            data.set_id("");
            return Ok(());
        };
        data.set("thing_id", label.thing_id)?;
        data.set("text", label.text)
    }

    async fn update(data: &mut ResourceData, cloud: &Cloud) -> Result<()> {
        Ok(cloud.update_label(data.id(), &data.get_string("text"))?)
    }

    async fn delete(data: &mut ResourceData, cloud: &Cloud) -> Result<()> {
        Ok(cloud.delete_label(data.id())?)
    }
}
