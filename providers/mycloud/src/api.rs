//! The fake API.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use planproof_sdk::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::shared_file;

/// A client of the fake API.
pub struct Api(PathBuf);

/// All that the API holds.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Account {
    issued: u64,
    /// The servers, by id.
    pub servers: BTreeMap<String, ServerRecord>,
    /// The name of the server that each deployment is on, by the deployment's id.
    pub deployments: BTreeMap<String, String>,
    /// The ids of the tokens that are open.
    pub tokens: BTreeSet<String>,
}

/// A server as the API has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerRecord {
    /// Its name, which need not be unique.
    pub name: String,
    /// `running` or `stopped`.
    pub status: String,
    /// Whether it was given a root password. The password itself is never kept.
    pub has_password: bool,
    /// How often it has been restarted.
    pub restarts: u32,
}

impl Api {
    /// The API that keeps its data in this file.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self(file.into())
    }

    /// Makes one request.
    pub fn request<R>(&self, handle: impl FnOnce(&mut Account) -> R) -> Result<R> {
        Ok(shared_file::update(&self.0, handle)?)
    }

    pub(crate) fn change_server(&self, id: &str, change: impl FnOnce(&mut ServerRecord)) -> Result<()> {
        let changed = self.request(|account| account.servers.get_mut(id).map(change))?;
        changed.ok_or_else(|| Error::new("Server not found", format!("There is no server with the id {id:?}.")))
    }

    /// The first server with this name, and its id.
    pub(crate) fn find_server(&self, name: &str) -> Result<Option<(String, ServerRecord)>> {
        self.request(|account| {
            account
                .servers
                .iter()
                .find(|(_, server)| server.name == name)
                .map(|(id, server)| (id.clone(), server.clone()))
        })
    }

    pub(crate) fn require_server(&self, name: &str) -> Result<(String, ServerRecord)> {
        self.find_server(name)?
            .ok_or_else(|| Error::new("Server not found", format!("There is no server named {name:?}.")))
    }
}

impl Account {
    pub(crate) fn next_id(&mut self, prefix: &str) -> String {
        self.issued += 1;
        format!("{prefix}-{}", self.issued)
    }
}
