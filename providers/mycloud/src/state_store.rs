//! The state store `mycloud_files`.

use std::fs;
use std::path::{Path, PathBuf};

use planproof_sdk::{Error, Model, Result, StateStore};
use serde::{Deserialize, Serialize};

use crate::Api;
use crate::shared_file::{self, if_found};

/// Keeps each workspace's state in `WORKSPACE.tfstate`.
#[derive(Model)]
pub struct Files {
    /// The folder for the files, which is made if it is missing.
    directory: String,
}

/// It is written down, so that it outlives the process that took it.
#[derive(Serialize, Deserialize)]
struct Lock {
    id: String,
    operation: String,
    process: u32,
}

impl Files {
    fn path(&self, workspace: &str, extension: &str) -> Result<PathBuf> {
        if workspace.is_empty() || workspace.contains(['/', '\\']) {
            return Err(Error::new(
                "Invalid workspace name",
                format!("{workspace:?} cannot be part of a file's name."),
            ));
        }
        fs::create_dir_all(&self.directory)?;
        Ok(Path::new(&self.directory).join(format!("{workspace}.{extension}")))
    }

    fn with_holder<R>(&self, workspace: &str, change: impl FnOnce(&mut Option<Lock>) -> R) -> Result<R> {
        Ok(shared_file::update(&self.path(workspace, "holder")?, change)?)
    }
}

impl StateStore for Files {
    type Client = Api;

    async fn workspaces(&self, _: &Api) -> Result<Vec<String>> {
        let mut workspaces = Vec::new();
        for entry in if_found(fs::read_dir(&self.directory))?.into_iter().flatten() {
            workspaces.extend(entry?.file_name().to_string_lossy().strip_suffix(".tfstate").map(String::from));
        }
        workspaces.sort();
        Ok(workspaces)
    }

    async fn read(&self, workspace: &str, _: &Api) -> Result<Option<Vec<u8>>> {
        Ok(if_found(fs::read(self.path(workspace, "tfstate")?))?)
    }

    async fn write(&self, workspace: &str, state: Vec<u8>, _: &Api) -> Result<()> {
        Ok(shared_file::replace(&self.path(workspace, "tfstate")?, &state)?)
    }

    async fn delete(&self, workspace: &str, _: &Api) -> Result<()> {
        if_found(fs::remove_file(self.path(workspace, "tfstate")?))?;
        Ok(())
    }

    async fn lock(&self, workspace: &str, operation: &str, _: &Api) -> Result<String> {
        self.with_holder(workspace, |holder| match holder {
            Some(Lock { id, operation, process }) => Err(Error::new(
                "Workspace is locked",
                format!("Process {process} holds the lock {id} on {workspace:?}, for the operation {operation:?}."),
            )),
            None => {
                let id = format!("{:032x}", fastrand::u128(..));
                *holder = Some(Lock { id: id.clone(), operation: operation.into(), process: std::process::id() });
                Ok(id)
            }
        })?
    }

    async fn unlock(&self, workspace: &str, lock_id: &str, _: &Api) -> Result<()> {
        let released = self.with_holder(workspace, |holder| holder.take_if(|lock| lock.id == lock_id))?;
        released
            .map(drop)
            .ok_or_else(|| Error::new("No such lock", format!("{workspace:?} has no lock with the id {lock_id:?}.")))
    }
}
