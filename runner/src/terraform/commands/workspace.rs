//! `workspace`.

use std::path::PathBuf;
use std::{fs, io};

use planproof::{Diagnostic, Diagnostics, State};

use super::Status;
use crate::terraform::flags::{Locking, Manner, StateOutput, Switch, Variables};
use crate::terraform::view::View;
use crate::terraform::working::{Backend, DEFAULT_WORKSPACE, StateFile, Working};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the workspaces
    List(Manner),
    /// Print the selected workspace
    Show(Manner),
    /// Make a workspace, and select it
    New {
        #[command(flatten)]
        manner: Manner,
        #[command(flatten)]
        locking: Locking,
        /// Start it with the state in this file
        #[arg(long, value_name = "FILE")]
        state: Option<PathBuf>,
        name: String,
    },
    /// Select a workspace
    Select {
        #[command(flatten)]
        manner: Manner,
        /// Make it if there is none
        #[arg(long, switch = false)]
        or_create: bool,
        name: String,
    },
    /// Delete a workspace
    Delete {
        #[command(flatten)]
        manner: Manner,
        #[command(flatten)]
        locking: Locking,
        /// Also if it has objects, which are then forgotten
        #[arg(long, switch = false)]
        force: bool,
        name: String,
    },
}

fn refuse(summary: String) -> Status {
    Err(Diagnostic::error(summary, "").into())
}

fn failed(why: io::Error) -> Diagnostics {
    Diagnostic::error("Failed to change the workspaces", format!("{why}.")).into()
}

impl Command {
    pub fn run(self, view: &View) -> Status {
        let backend = Working::load(view, &Variables::of_environment())?.backend;
        let exists = |name: &String| Backend::check_name(name).map(|()| backend.workspaces().contains(name));
        match self {
            Self::List(_) => {
                let line = |name: &String| format!("{} {name}\n", if *name == backend.workspace { '*' } else { ' ' });
                view.say(&backend.workspaces().iter().map(line).collect::<String>());
            }
            Self::Show(_) => view.say(&backend.workspace),
            Self::New { name, .. } | Self::Select { name, .. }
                if Backend::override_workspace().is_some_and(|it| it != name) =>
            {
                return refuse(
                    "The workspace is currently overridden using the TF_WORKSPACE environment variable.".into(),
                );
            }
            Self::New { name, .. } if exists(&name)? => return refuse(format!("Workspace {name:?} already exists")),
            Self::New { name, state, locking, .. } => {
                let start = state.map(State::load).transpose()?;
                fs::create_dir_all(backend.folder_of(&name)).map_err(failed)?;
                if let Some(start) = start {
                    let mut file = StateFile::open(backend.path_of(&name), &locking, &StateOutput::default())?;
                    *file.live.lock() = start;
                    file.persist()?;
                }
                Backend::select(&name).map_err(failed)?;
                view.say(&format!("Created and switched to workspace {name:?}!"));
            }
            Self::Select { name, or_create: false, .. } | Self::Delete { name, .. } if !exists(&name)? => {
                return refuse(format!("Workspace {name:?} doesn't exist."));
            }
            Self::Select { name, .. } => {
                if !exists(&name)? {
                    fs::create_dir_all(backend.folder_of(&name)).map_err(failed)?;
                }
                Backend::select(&name).map_err(failed)?;
                view.say(&format!("Switched to workspace {name:?}."));
            }
            Self::Delete { name, .. } if name == backend.workspace => {
                return refuse(format!("Workspace {name:?} is your active workspace."));
            }
            Self::Delete { name, .. } if name == DEFAULT_WORKSPACE => {
                return refuse("cannot delete default state".into());
            }
            Self::Delete { name, force, locking, .. } => {
                let file = StateFile::open(backend.path_of(&name), &locking, &StateOutput::default())?;
                if !force && !file.live.get().is_empty() {
                    let detail = format!(
                        "Workspace {name:?} is currently tracking resource instances. To delete it anyway, and forget \
                         them, use the -force option."
                    );
                    return Err(Diagnostic::error("Workspace is not empty", detail).into());
                }
                fs::remove_dir_all(backend.folder_of(&name)).map_err(failed)?;
                view.say(&format!("Deleted workspace {name:?}!"));
            }
        }
        Ok(0)
    }
}
