//! A resource whose creation takes as long as the test likes.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender};

use planproof_sdk::{Context, Model, Resource, Result};

/// It tells of each create and delete, and holds a create until it is let go.
pub type Gate = (Sender<&'static str>, Mutex<Receiver<()>>);

#[derive(Model)]
pub struct Held {}

impl Resource for Held {
    type Client = Gate;

    async fn create(self, (events, release): &Gate, _: &mut Context) -> Result<Self> {
        events.send("create").unwrap();
        _ = release.lock().unwrap().recv();
        Ok(self)
    }

    async fn read(self, _: &Gate, _: &mut Context) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, _: Self, _: &Gate, _: &mut Context) -> Result<Self> {
        Ok(self)
    }

    async fn delete(self, (events, _): &Gate, _: &mut Context) -> Result<()> {
        events.send("delete").unwrap();
        Ok(())
    }
}
