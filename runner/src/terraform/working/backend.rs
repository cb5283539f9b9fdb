//! Where each workspace's state file is. Any other kind of backend is refused.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use planproof::model::schema::{Attribute, Block};
use planproof::{Diagnostic, Diagnostics, Type, Value};
use planproof_lang::config::Module;
use planproof_lang::decode::decode_constant;

use crate::environment::data_folder;

pub const DEFAULT_WORKSPACE: &str = "default";
const STATE_FILE: &str = "terraform.tfstate";

pub struct Backend {
    /// The selected one.
    pub workspace: String,
    default_path: PathBuf,
    workspace_folder: PathBuf,
}

fn refusal(what: &str) -> Diagnostic {
    let detail = format!(
        "planproof does not support {what}. It is a tool for tests, and keeps state only in a local file. Use \
         Terraform for real state."
    );
    Diagnostic::error("Unsupported backend", detail)
}

impl Backend {
    pub fn of(root: &Module) -> Result<Self, Diagnostics> {
        if let Some(span) = &root.encryption {
            return Err(refusal("state encryption").at(span).into());
        }
        if let Some(store) = &root.state_store {
            return Err(refusal(&format!("the state_store {:?} in this command", store.type_name))
                .at(&store.span)
                .into());
        }
        let settings = match root.backend.as_ref().map(|block| (block, block.labels.first())) {
            None => Value::default(),
            Some((block, Some(kind))) if kind.text == "local" => {
                let path = || Attribute::new(Type::String).optional();
                decode_constant(&block.body, &Block::new().with("path", path()).with("workspace_dir", path()))?
            }
            Some((block, Some(kind))) => {
                return Err(refusal(&format!("the backend {:?}", kind.text)).at(&block.span).into());
            }
            Some((block, None)) => return Err(refusal("the cloud block").at(&block.span).into()),
        };
        if let Some(kind) = initialised_backend().filter(|kind| kind != "local") {
            return Err(refusal(&format!("the backend {kind:?}, which this folder was initialised with")).into());
        }
        let path = |name, default| settings.get(name).and_then(Value::as_str).unwrap_or(default).into();
        Ok(Self {
            workspace: Self::selected(Path::new("."))?,
            default_path: path("path", STATE_FILE),
            workspace_folder: path("workspace_dir", "terraform.tfstate.d"),
        })
    }

    /// The workspace that `TF_WORKSPACE` names, or else the one that was last selected in a folder.
    pub fn selected(folder: &Path) -> Result<String, Diagnostic> {
        let selected = || fs::read_to_string(folder.join(data_folder()).join("environment")).ok();
        let workspace = Self::override_workspace().or_else(selected).unwrap_or_default().trim().to_owned();
        let workspace = if workspace.is_empty() { DEFAULT_WORKSPACE.into() } else { workspace };
        Self::check_name(&workspace).map(|()| workspace)
    }

    pub fn override_workspace() -> Option<String> {
        env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty())
    }

    /// A name is a folder's, so it must not lead elsewhere.
    pub fn check_name(name: &str) -> Result<(), Diagnostic> {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "-_.~$&+:=@".contains(c);
        if name.chars().all(is_safe) && !["", ".", ".."].contains(&name) {
            return Ok(());
        }
        let detail = format!(
            "The workspace name {name:?} is not allowed. The name must contain only URL safe characters, and no path \
             separators."
        );
        Err(Diagnostic::error("Invalid workspace name", detail))
    }

    pub fn folder_of(&self, workspace: &str) -> PathBuf {
        self.workspace_folder.join(workspace)
    }

    pub fn path_of(&self, workspace: &str) -> PathBuf {
        if workspace == DEFAULT_WORKSPACE {
            self.default_path.clone()
        } else {
            self.folder_of(workspace).join(STATE_FILE)
        }
    }

    /// `given` is the value of `-state`.
    pub fn path(&self, given: Option<&Path>) -> PathBuf {
        given.map_or_else(|| self.path_of(&self.workspace), Path::to_owned)
    }

    /// The default one first.
    pub fn workspaces(&self) -> Vec<String> {
        let folders =
            fs::read_dir(&self.workspace_folder).into_iter().flatten().flatten().filter(|it| it.path().is_dir());
        let names: BTreeSet<_> = folders.map(|folder| folder.file_name().to_string_lossy().into_owned()).collect();
        [DEFAULT_WORKSPACE.to_owned()].into_iter().chain(names).collect()
    }

    pub fn select(workspace: &str) -> io::Result<()> {
        fs::create_dir_all(data_folder()).and_then(|()| fs::write(data_folder().join("environment"), workspace))
    }
}

/// What `terraform init` has left in the folder.
fn initialised_backend() -> Option<String> {
    let noted: serde_json::Value = serde_json::from_slice(&fs::read(data_folder().join(STATE_FILE)).ok()?).ok()?;
    ["backend", "state_store"].iter().find_map(|kind| Some(noted.get(kind)?.get("type")?.as_str()?.to_owned()))
}
