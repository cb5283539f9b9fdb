//! What an author can tell the fuzzer.

mod commands;
mod conceal;
mod examples;
mod exemption;
mod file;
mod hooks;
mod setup;
mod subject;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use conceal::is_collection;
pub(crate) use examples::{Example, Examples};
pub use exemption::Exemption;
pub use hooks::Hooks;
pub(crate) use hooks::Inventory;
use planproof_model::provider::ProviderFactory;
pub(crate) use setup::{Interception, Setup};
pub(crate) use subject::{Subject, fill_in, placeholder};

use crate::case::Input;
use crate::dice::Dice;

/// How far a run has come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The type that the last case was about.
    pub resource: String,
    /// The cases so far, of all types.
    pub cases: usize,
    /// The findings so far.
    pub findings: usize,
    /// The time so far.
    pub elapsed: Duration,
}

/// Draws a value from an author's strategy.
pub(crate) type Sampler = Arc<dyn Fn(&mut Dice) -> Option<Input> + Send + Sync>;

/// Makes what one worker fuzzes.
pub(crate) type World = Box<dyn Fn() -> (Arc<dyn ProviderFactory>, Option<Hooks>) + Send + Sync>;

type Observer = Box<dyn Fn(&Progress) + Send + Sync>;

/// What the author says about one attribute.
#[derive(Clone)]
pub(crate) enum Values {
    Unset,
    Listed(Vec<Input>),
    Sampled(Sampler),
}

#[derive(Clone, Default)]
pub(crate) struct ResourceSettings {
    pub hcl: String,
    pub import_id: Option<String>,
    /// By dotted attribute path.
    pub values: BTreeMap<String, Values>,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub old_provider: Option<Arc<dyn ProviderFactory>>,
    /// Hooks into an API that all workers would share.
    pub hooks: Option<Hooks>,
    /// The types to fuzz, or none for all.
    pub chosen: Vec<String>,
    /// The other types of which objects may be made, as parents.
    pub parents: Vec<String>,
    pub resources: BTreeMap<String, ResourceSettings>,
    pub hcl: String,
    /// The values of variables in the HCL that already stand for sensitive values.
    pub secrets: conceal::Secrets,
    pub examples: Vec<PathBuf>,
    /// Folders of examples that the author did not name, and so has not vouched for.
    pub found_examples: Vec<PathBuf>,
    pub exemptions: Vec<Exemption>,
    pub prefix: String,

    pub cases: Option<usize>,
    pub time: Option<Duration>,
    pub seed: u64,
    /// This run's number, and how many runs share the work.
    pub shard: Option<(usize, usize)>,
    pub jobs: Option<usize>,
    pub fail_fast: bool,

    pub environment: Vec<(OsString, OsString)>,
    pub call_timeout: Option<Duration>,
    pub memory_limit: Option<u64>,
    pub fresh_processes: bool,
    pub paused_time: bool,
    pub interception: Option<Interception>,
    /// What the provider's counters stand for, if it was built with them.
    pub code: Option<Arc<planproof_gocover::Code>>,

    pub out: Option<PathBuf>,
    /// The new provider's binary and the old one's.
    pub binaries: [Option<PathBuf>; 2],
    pub regressions: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    pub on_progress: Option<Observer>,
}

impl Settings {
    /// Records values for `type.attribute`.
    pub fn supply(&mut self, path: &str, values: Values) {
        let (resource, attribute) = path.split_once('.').unwrap_or((path, ""));
        self.resources.entry(resource.to_owned()).or_default().values.insert(attribute.to_owned(), values);
    }

    pub fn pass_env(&mut self, name: &str) {
        self.environment.extend(std::env::var_os(name).map(|value| (name.into(), value)));
    }

    pub fn call_timeout(&self) -> Duration {
        self.call_timeout.unwrap_or(Duration::from_secs(10))
    }

    pub fn memory_limit(&self) -> u64 {
        self.memory_limit.unwrap_or(2 << 30)
    }

    /// The cases for each resource.
    pub fn case_limit(&self) -> usize {
        self.cases.unwrap_or(if self.time.is_some() { usize::MAX } else { 256 })
    }

    pub fn learnt_file(&self) -> Option<PathBuf> {
        Some(self.out.as_ref()?.join("learnt.json"))
    }

    pub fn regressions_file(&self) -> Option<PathBuf> {
        self.regressions.clone().or_else(|| Some(self.out.as_ref()?.join("regressions.json")))
    }
}
