//! The commands that work on the state alone: `taint`, `untaint` and `state`.

use std::path::PathBuf;

use planproof::model::address::{AbsInstance, Mode};
use planproof::{Diagnostic, Diagnostics, State};
use planproof_lang::config::{Address, parse_instance};

use super::Status;
use crate::terraform::flags::{Manner, StateFlags, StateOutput, Switch, Variables};
use crate::terraform::view::View;
use crate::terraform::working::{StateFile, Working};

fn open(view: &View, flags: &StateFlags, output: &StateOutput) -> Result<StateFile, Diagnostics> {
    let working = Working::load(view, &Variables::of_environment())?;
    StateFile::open(working.backend.path(flags.state.as_deref()), &flags.locking, output)
}

fn read(view: &View, given: Option<PathBuf>) -> Result<Option<State>, Diagnostics> {
    StateFile::read(&Working::load(view, &Variables::of_environment())?.backend.path(given.as_deref()))
}

#[derive(clap::Args)]
pub struct Taint {
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    state: StateFlags,
    #[command(flatten)]
    output: StateOutput,
    /// Succeed also if there is no such instance
    #[arg(long, switch = false)]
    allow_missing: bool,
    /// The resource instance
    address: String,
}

impl Taint {
    pub fn run(self, view: &View, is_tainted: bool) -> Status {
        let address = parse_instance(&self.address)?;
        if address.resource.mode != Mode::Managed {
            return Err(Diagnostic::error(format!("Resource instance {address} cannot be tainted"), "").into());
        }
        let mut file = open(view, &self.state, &self.output)?;
        let was_tainted = file.live.lock().object(&address, None).map(|object| object.tainted);
        match was_tainted {
            None if self.allow_missing => {
                let detail = format!(
                    "Resource instance {address} was not found, but this is not an error because -allow-missing was set."
                );
                return view.hear(Diagnostic::warning("No such resource instance", detail).into()).and(Ok(0));
            }
            None => {
                let detail = format!(
                    "There is no resource instance in the state with the address {address}. If the resource \
                     configuration has just been added, you must run \"terraform apply\" once to create the \
                     corresponding instance(s) before they can be tainted."
                );
                return Err(Diagnostic::error("No such resource instance", detail).into());
            }
            Some(false) if !is_tainted => {
                let detail =
                    format!("Resource instance {address} is not currently tainted, and so it cannot be untainted.");
                return Err(Diagnostic::error("Resource instance is not tainted", detail).into());
            }
            Some(_) if is_tainted => file.live.lock().taint(&self.address),
            Some(_) => file.live.lock().untaint(&self.address),
        };
        file.persist()?;
        let result = if is_tainted { "marked as tainted" } else { "successfully untainted" };
        view.say(&format!("Resource instance {address} has been {result}."));
        Ok(0)
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the instances in the state
    List {
        #[command(flatten)]
        manner: Manner,
        /// Read the state from this file
        #[arg(long, value_name = "FILE")]
        state: Option<PathBuf>,
        /// Only those under these addresses
        addresses: Vec<String>,
    },
    /// Print the state file
    Pull {
        #[command(flatten)]
        manner: Manner,
    },
    /// Forget instances without deleting them
    Rm {
        #[command(flatten)]
        manner: Manner,
        #[command(flatten)]
        state: StateFlags,
        /// Keep the old state in this file, or nowhere if it is "-"
        #[arg(long, value_name = "FILE")]
        backup: Option<PathBuf>,
        /// Only say what would be forgotten
        #[arg(long, switch = false)]
        dry_run: bool,
        /// Modules, resources or instances
        #[arg(required = true)]
        addresses: Vec<String>,
    },
}

impl Command {
    pub fn run(self, view: &View) -> Status {
        match self {
            Self::List { state, addresses, .. } => {
                let state = read(view, state)?.ok_or_else(|| Diagnostic::error("No state file was found!", ""))?;
                let all = || Ok(state.addresses().cloned().collect());
                let listed: Vec<_> = if addresses.is_empty() { all() } else { matching(&state, &addresses) }?;
                listed.iter().for_each(|address| view.say(&address.to_string()));
            }
            Self::Pull { .. } => {
                crate::print(&read(view, None)?.map(|it| it.to_json()).transpose()?.unwrap_or_default())
            }
            Self::Rm { state, backup, dry_run, addresses, .. } => {
                let mut file = open(view, &state, &StateOutput { state_out: None, backup })?;
                let doomed = matching(&file.live.get(), &addresses)?;
                let verb = if dry_run { "Would remove" } else { "Removed" };
                doomed.iter().for_each(|address| view.say(&format!("{verb} {address}")));
                if !dry_run {
                    file.live.lock().retain(|address| doomed.binary_search(address).is_err());
                    file.persist()?;
                    view.say(&format!("Successfully removed {} resource instance(s).", doomed.len()));
                }
            }
        }
        Ok(0)
    }
}

/// In order. There is at least one.
fn matching(state: &State, addresses: &[String]) -> Result<Vec<AbsInstance>, Diagnostics> {
    let wanted = addresses.iter().map(|text| text.parse()).collect::<Result<Vec<Address>, _>>()?;
    let found: Vec<_> =
        state.addresses().filter(|it| wanted.iter().any(|wanted| wanted.contains(it))).cloned().collect();
    let detail = "No matching objects found. To view the available instances, use \"terraform state list\". Please \
                  modify the address to reference a specific instance.";
    if found.is_empty() { Err(Diagnostic::error("Invalid target address", detail).into()) } else { Ok(found) }
}
