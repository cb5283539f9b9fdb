//! The first attempts at `examplecloud_thing`. They make the same requests; only the schema of `word` differs.

use std::marker::PhantomData;

use planproof_sdk::{Attr, Attribute, Context, Field, Model, Resource, Result, Schema, Value};

use crate::{Cloud, Thing};

/// A [`Thing`] whose `word` is a `Word`, without `keep_prior_if_equivalent`.
pub struct Flawed<Word>(Thing, PhantomData<fn() -> Word>);

impl<Word> From<Thing> for Flawed<Word> {
    fn from(thing: Thing) -> Self {
        Self(thing, PhantomData)
    }
}

impl<Word: Field + 'static> Model for Flawed<Word> {
    fn schema() -> Schema {
        Thing::schema().with("word", Attribute::of::<Attr<Word>>().optional().computed().use_state_for_unknown())
    }

    fn from_object(object: &Value) -> Result<Self> {
        Thing::from_object(object).map(Self::from)
    }

    fn to_object(&self) -> Value {
        self.0.to_object()
    }
}

impl<Word: Field + 'static> Resource for Flawed<Word> {
    type Client = Cloud;

    async fn create(self, cloud: &Cloud, cx: &mut Context) -> Result<Self> {
        Ok(self.0.create(cloud, cx).await?.into())
    }

    async fn read(self, cloud: &Cloud, cx: &mut Context) -> Result<Option<Self>> {
        Ok(self.0.read(cloud, cx).await?.map(Self::from))
    }

    async fn update(self, prior: Self, cloud: &Cloud, cx: &mut Context) -> Result<Self> {
        Ok(self.0.update(prior.0, cloud, cx).await?.into())
    }

    async fn delete(self, cloud: &Cloud, cx: &mut Context) -> Result<()> {
        self.0.delete(cloud, cx).await
    }
}
