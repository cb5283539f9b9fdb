//! In place of the tap, in a build that has no proxy.

use std::sync::Arc;

use planproof_model::Text;
use planproof_model::provider::{ProviderFactory, Sandbox};

use crate::Error;
use crate::case::Injection;
use crate::settings::Interception;
use crate::trace::{Call, Exchanged};

pub(crate) enum Tap {}

impl Tap {
    pub fn start(_: &Interception, _: &mut Sandbox) -> Result<Arc<Self>, Error> {
        Err(Error::new("intercepting needs the feature `intercept` of planproof-fuzz"))
    }

    pub fn watching(self: &Arc<Self>, _: Arc<dyn ProviderFactory>) -> Arc<dyn ProviderFactory> {
        match **self {}
    }

    pub fn inject(&self, _: Option<(Injection, Text, Call)>) {}

    pub fn begin_apply(&self) {}

    pub fn take(&self) -> (Vec<Exchanged>, Vec<String>) {
        match *self {}
    }

    pub fn why_unused(&self) -> String {
        match *self {}
    }
}
