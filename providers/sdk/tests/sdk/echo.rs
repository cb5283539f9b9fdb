//! A resource for any model, whose API fills in unknowns and can rewrite strings.

use std::sync::atomic::{AtomicU32, Ordering};

use planproof::Harness;
use planproof_sdk::{Context, Framework, Model, Resource, Result, Schema, Type, Value};

pub struct Echo<M>(M);

pub struct Api {
    generated: AtomicU32,
    rewrite: fn(&str) -> String,
}

impl Api {
    pub fn new(rewrite: fn(&str) -> String) -> Self {
        Self { generated: 1.into(), rewrite }
    }

    fn store(&self, value: &Value) -> Value {
        match value.as_str() {
            Some(text) => (self.rewrite)(text).into(),
            None if value.is_unknown() && *value.ty() == Type::String => {
                format!("G{}", self.generated.fetch_add(1, Ordering::Relaxed)).into()
            }
            None if value.is_unknown() => Value::null(value.ty().clone()),
            None => value.map_children(|_, part| self.store(part)),
        }
    }
}

impl<M: Model> Model for Echo<M> {
    fn schema() -> Schema {
        M::schema()
    }

    fn from_object(object: &Value) -> Result<Self> {
        M::from_object(object).map(Self)
    }

    fn to_object(&self) -> Value {
        self.0.to_object()
    }
}

impl<M: Model> Resource for Echo<M> {
    type Client = Api;

    async fn create(self, api: &Api, _: &mut Context) -> Result<Self> {
        Self::from_object(&api.store(&self.to_object()))
    }

    async fn read(self, api: &Api, cx: &mut Context) -> Result<Option<Self>> {
        self.create(api, cx).await.map(Some)
    }

    async fn update(self, _: Self, api: &Api, cx: &mut Context) -> Result<Self> {
        self.create(api, cx).await
    }

    async fn delete(self, _: &Api, _: &mut Context) -> Result<()> {
        Ok(())
    }
}

/// A provider of `x_r`.
pub fn provider<M: Model>() -> Framework {
    Framework::with_client(Api::new(str::to_owned)).resource::<Echo<M>>("x_r").build()
}

pub fn harness<M: Model>() -> Harness {
    Harness::new().provider("x", provider::<M>)
}

/// A harness whose API passes every string through `rewrite`.
pub fn rewriting<M: Model>(rewrite: fn(&str) -> String) -> Harness {
    Harness::new().provider("x", move || Framework::with_client(Api::new(rewrite)).resource::<Echo<M>>("x_r").build())
}

/// The resource `x_r.a` with this body.
pub fn r(body: &str) -> String {
    format!("resource \"x_r\" \"a\" {{\n{body}\n}}\n")
}

/// The same, beside `later`, a string that is unknown until apply.
pub fn with_later(later: &str, body: &str) -> String {
    let source = format!("resource \"terraform_data\" \"later\" {{ input = \"{later}\" }}\n");
    r(&body.replace("later", "terraform_data.later.output")) + &source
}
