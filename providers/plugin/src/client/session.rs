//! Which process serves which configuration.
//!
//! A process is configured once, since many providers take no second configuration. One that is
//! no longer needed waits in its plugin's pool for the next client that wants the same.

use std::collections::BTreeMap;
use std::slice;
use std::sync::{Arc, Mutex};

use planproof_model::{Diagnostics, Value};

use super::process::Process;
use super::{lock, no_errors};
use crate::proto::{self, calls};

/// Enough for a few aliases on each of a few threads; a large provider takes 200 MB.
const MOST_IDLE: usize = 8;

/// The configuration that a client has been given.
#[derive(Default)]
pub(super) struct Setup {
    pub provider: Option<Arc<proto::ConfigureRequest>>,
    pub stores: BTreeMap<String, proto::ConfigureStoreRequest>,
}

/// A process, with the configuration that it has accepted and what it answered.
pub(super) struct Session {
    pub process: Arc<Process>,
    /// The last `provider` block in which it found nothing to remark on.
    pub validated: Option<Value>,
    pub provider: Option<(proto::ConfigureRequest, proto::Outcome)>,
    pub stores: BTreeMap<String, (proto::ConfigureStoreRequest, proto::ConfigureStoreResponse)>,
}

impl Session {
    pub(super) fn new(process: Arc<Process>) -> Self {
        Self { process, validated: None, provider: None, stores: BTreeMap::new() }
    }

    /// Whether nothing that it has accepted contradicts `setup`.
    pub(super) fn suits(&self, setup: &Setup) -> bool {
        let same_store = |(name, wanted)| self.stores.get(name).is_none_or(|(given, _)| given == wanted);
        self.provider.as_ref().zip(setup.provider.as_ref()).is_none_or(|((given, _), wanted)| *given == **wanted)
            && setup.stores.iter().all(same_store)
    }

    /// Sends what it lacks of `setup`, which it must suit.
    pub(super) async fn configure(&mut self, setup: &Setup) -> Result<(), Diagnostics> {
        if let Some(request) = setup.provider.as_deref().filter(|_| self.provider.is_none()) {
            let response = self.process.call::<calls::ConfigureProvider>(slice::from_ref(request)).await?;
            self.accepted(&response.diagnostics)?;
            self.provider = Some((request.clone(), response));
        }
        for (name, request) in &setup.stores {
            if !self.stores.contains_key(name) {
                let response = self.process.call::<calls::ConfigureStateStore>(slice::from_ref(request)).await?;
                self.accepted(&response.diagnostics)?;
                self.stores.insert(name.clone(), (request.clone(), response));
            }
        }
        Ok(())
    }

    fn accepted(&self, diagnostics: &[proto::Diagnostic]) -> Result<(), Diagnostics> {
        // A process that refuses a configuration may have taken a part of it.
        no_errors(diagnostics).map(drop).inspect_err(|_| self.process.retire())
    }
}

/// Idle sessions, the most recently used last.
#[derive(Default)]
pub(super) struct Pool(Mutex<Vec<Session>>);

impl Pool {
    /// A session that suits `setup`, if possible one that is configured already.
    pub(super) fn take(&self, setup: &Setup) -> Option<Session> {
        let mut idle = lock(&self.0);
        idle.retain(|session| !session.process.has_exited());
        let suitable = idle.iter().enumerate().filter(|(_, session)| session.suits(setup));
        let (position, _) = suitable.max_by_key(|(_, session)| session.provider.is_some())?;
        Some(idle.remove(position))
    }

    pub(super) fn put(&self, session: Session) {
        let mut idle = lock(&self.0);
        idle.push(session);
        let oldest = (idle.len() > MOST_IDLE).then(|| idle.remove(0));
        // Ending a process takes a moment, which others need not wait for.
        drop(idle);
        drop(oldest);
    }
}
