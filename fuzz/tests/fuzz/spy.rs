//! Resources that live only in state, and keep a record of all that they were asked to create.

use std::sync::{Arc, Mutex};

use planproof_fuzz::Fuzz;
use planproof_sdk::{Context, Framework, Model, Resource, Result, Schema, Value};

/// A model, with what its resource does besides storing it.
pub trait Behaviour: Model {
    fn write(self, _prior: Option<Self>) -> Result<Self> {
        Ok(self)
    }

    fn delete(self) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct Spy(Arc<Mutex<Vec<Value>>>);

impl Spy {
    /// The fuzzer, set up for the resource `spy_thing`.
    pub fn fuzz<B: Behaviour>(&self) -> Fuzz {
        let spy = self.clone();
        Fuzz::new(move || Framework::with_client(spy.clone()).resource::<Stored<B>>("spy_thing").build()).jobs(1)
    }

    /// Every object that was created or updated.
    pub fn written(&self) -> Vec<Value> {
        self.0.lock().unwrap().clone()
    }

    pub fn texts(&self, attribute: &str) -> Vec<String> {
        self.written().iter().filter_map(|object| Some(object.get(attribute)?.as_str()?.to_owned())).collect()
    }
}

struct Stored<B>(B);

impl<B: Behaviour> Model for Stored<B> {
    fn schema() -> Schema {
        B::schema()
    }

    fn from_object(object: &Value) -> Result<Self> {
        B::from_object(object).map(Self)
    }

    fn to_object(&self) -> Value {
        self.0.to_object()
    }
}

impl<B: Behaviour> Stored<B> {
    fn write(self, prior: Option<B>, spy: &Spy) -> Result<Self> {
        let written = self.0.write(prior)?;
        spy.0.lock().unwrap().push(written.to_object());
        Ok(Self(written))
    }
}

impl<B: Behaviour> Resource for Stored<B> {
    type Client = Spy;

    async fn create(self, spy: &Spy, _: &mut Context) -> Result<Self> {
        self.write(None, spy)
    }

    async fn read(self, _: &Spy, _: &mut Context) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, prior: Self, spy: &Spy, _: &mut Context) -> Result<Self> {
        self.write(Some(prior.0), spy)
    }

    async fn delete(self, _: &Spy, _: &mut Context) -> Result<()> {
        self.0.delete()
    }
}

/// A resource with nothing remarkable about it.
#[derive(Model)]
pub struct Plain {
    name: String,
    note: Option<String>,
    size: Option<i64>,
    #[attr(sensitive)]
    token: Option<String>,
}

impl Behaviour for Plain {}
