//! A simulated API: an HTTP server on loopback, whose faults come by count rather than by chance.

mod gate;
mod queues;
mod server;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hyper::StatusCode;
use tokio::sync::oneshot;

use crate::wire::{Problem, Queue};

/// The ways in which the API is awkward. Whatever they are, it fills in defaults, sorts skills and archives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quirks {
    /// A token expires after this many requests.
    pub token_uses: Option<u32>,
    /// The API has moved on to this version, and no longer serves version 2.
    pub newer_version: Option<u32>,
    /// A new queue is still provisioning for this many reads.
    pub provisioning_reads: u32,
    /// Provisioning ends in failure.
    pub provisioning_fails: bool,
    /// After a write, this many reads show what was there before.
    pub stale_reads: u32,
    /// After this many requests, all are refused for a second.
    pub request_quota: Option<u32>,
}

impl Quirks {
    /// Everything that a careful provider can get past.
    pub fn all() -> Self {
        Self {
            token_uses: Some(40),
            provisioning_reads: 2,
            stale_reads: 1,
            request_quota: Some(300),
            ..Self::default()
        }
    }
}

/// What the API has seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Tokens issued.
    pub tokens: u32,
    /// Requests that were let through.
    pub served: u32,
    /// Requests refused with 429.
    pub throttled: u32,
}

/// The running API. It stops when it is dropped.
pub struct Simulation {
    address: SocketAddr,
    organisation: Arc<Mutex<Organisation>>,
    _running: oneshot::Sender<()>,
}

#[derive(Default)]
struct Organisation {
    quirks: Quirks,
    gate: gate::Gate,
    queues: queues::Queues,
}

/// Why a request was refused.
type Refusal = (StatusCode, Problem);

fn refusal(status: StatusCode, message: impl Into<String>) -> Refusal {
    (status, Problem { message: message.into(), reserved_by: None })
}

fn lock(organisation: &Mutex<Organisation>) -> MutexGuard<'_, Organisation> {
    organisation.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Simulation {
    /// The only OAuth client.
    pub const CLIENT_ID: &str = "simulated-client";
    /// Its secret.
    pub const CLIENT_SECRET: &str = "simulated-secret";
    /// The organisation's region.
    pub const REGION: &str = "eu-west-1";

    /// Starts the API on a free port.
    pub fn start(quirks: Quirks) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let organisation = Arc::new(Mutex::new(Organisation { quirks, ..Organisation::default() }));
        Ok(Self {
            address: listener.local_addr()?,
            _running: server::spawn(listener, organisation.clone())?,
            organisation,
        })
    }

    /// Its URL.
    pub fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A `provider` block that leads to it, with `more` arguments.
    pub fn provider_block(&self, more: &str) -> String {
        let arguments = [
            ("endpoint", &*self.endpoint()),
            ("client_id", Self::CLIENT_ID),
            ("client_secret", Self::CLIENT_SECRET),
            ("region", Self::REGION),
        ]
        .map(|(name, value)| format!("  {name} = \"{value}\"\n"));
        format!("provider \"genesys\" {{\n{}{more}\n}}\n", arguments.concat())
    }

    /// Changes how it behaves from now on, and starts its counts again.
    pub fn set_quirks(&self, quirks: Quirks) {
        let mut organisation = lock(&self.organisation);
        organisation.quirks = quirks;
        organisation.gate.reset();
    }

    /// What it has seen.
    pub fn counts(&self) -> Counts {
        lock(&self.organisation).gate.counts
    }

    /// The queues that are not archived.
    pub fn queues(&self) -> Vec<Queue> {
        lock(&self.organisation).queues.live()
    }

    /// Deletes a queue as an administrator would, behind Terraform's back. Says whether there was one.
    pub fn archive(&self, id: &str) -> bool {
        lock(&self.organisation).queues.archive(id, Quirks::default()).is_ok()
    }
}
