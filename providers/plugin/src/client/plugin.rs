//! Where a provider is, and how to run it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use planproof_model::Diagnostic;
use planproof_model::address::ProviderSource;
use planproof_model::provider::{Provider, ProviderFactory, Sandbox};

use super::handshake::Handshake;
use super::instance::{Instance, Shared, Tenure};
use super::launch::Launch;
use super::locate::locate;
use crate::{conventions, reattach};

/// A provider binary in any language, speaking protocol 5 or 6.
///
/// It is a [`ProviderFactory`], and so goes wherever an in-process provider does.
///
/// ```no_run
/// use std::time::Duration;
/// use planproof_plugin::Plugin;
///
/// let cloud = Plugin::at("./terraform-provider-cloud")
///     .env_clear()
///     .pass_env("CLOUD_TOKEN")
///     .call_timeout(Duration::from_secs(30));
/// ```
///
/// # Processes
///
/// Each provider that it makes has a new process, which was started ahead while the one before it worked, and
/// gets another after a crash or a timeout. Clones of a `Plugin` share its schema, a temporary folder, the process
/// behind mocks, and the idle processes of tests that keep their providers. Setting an option ends the sharing. A Go
/// provider collects garbage less often than by default, which takes more memory, unless `GOGC` is set for it.
///
/// Processes end when the last clone and its providers are dropped, or else when this program
/// does, even if it is killed. They do not get the terminal's Ctrl-C, so a program that catches it
/// can still use them to clean up.
#[derive(Clone)]
pub struct Plugin {
    settings: Arc<Settings>,
    shared: Arc<Shared>,
}

#[derive(Clone)]
pub(super) struct Settings {
    pub location: Location,
    pub launch: Launch,
    pub start_timeout: Duration,
    pub call_timeout: Duration,
    pub is_for_one_command: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Location {
    Binary(PathBuf),
    Attached(ProviderSource, Handshake),
}

impl Plugin {
    /// The binary at `path`. If it is none, or no provider, the first call says so.
    pub fn at(path: impl AsRef<Path>) -> Self {
        Self::new(Location::Binary(absolute(path.as_ref())))
    }

    /// The newest binary of the provider `source`, such as `"random"` or `"acme/cloud"`, in `folder`.
    ///
    /// The folder is one for Terraform's `-plugin-dir`, one where `terraform init` has run, or one
    /// that holds `terraform-provider-NAME` itself.
    pub fn find(folder: impl AsRef<Path>, source: &str) -> Result<Self, Diagnostic> {
        Self::search(source, |source| Ok(Location::Binary(absolute(&locate(folder.as_ref(), source)?))))
    }

    /// The provider `source` that is already running, in a debugger perhaps, at the address that
    /// `TF_REATTACH_PROVIDERS` gives. It is never ended, and takes one configuration at a time.
    pub fn attach(source: &str) -> Result<Self, Diagnostic> {
        match env::var(reattach::VARIABLE) {
            Ok(providers) => Self::attach_with(&providers, source),
            Err(_) => Self::search(source, |_| Err(format!("{} is not set", reattach::VARIABLE))),
        }
    }

    /// As [`attach`](Self::attach), with `providers` in place of the variable's value.
    pub fn attach_with(providers: &str, source: &str) -> Result<Self, Diagnostic> {
        Self::search(source, |source| {
            Ok(Location::Attached(source.clone(), Handshake::from_reattach(providers, source)?))
        })
    }

    /// Adds an argument to the command, for a provider that an interpreter runs.
    #[must_use]
    pub fn arg(self, argument: impl Into<OsString>) -> Self {
        self.with(|settings| settings.launch.arguments.push(argument.into()))
    }

    /// Sets a variable in the provider's environment.
    #[must_use]
    pub fn env(self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.with(|settings| settings.launch.environment.push((name.into(), value.into())))
    }

    /// Sets several variables in the provider's environment.
    #[must_use]
    pub fn envs(self, variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Self {
        variables.into_iter().fold(self, |plugin, (name, value)| plugin.env(name, value))
    }

    /// Keeps this program's environment from the provider, which by default inherits it. What
    /// [`env`](Self::env) and [`pass_env`](Self::pass_env) give it, before or after, stays.
    #[must_use]
    pub fn env_clear(self) -> Self {
        self.with(|settings| settings.launch.clear_environment = true)
    }

    /// Gives the provider one of this program's variables, if it is set.
    #[must_use]
    pub fn pass_env(self, name: impl Into<OsString>) -> Self {
        let name = name.into();
        self.with(|settings| settings.launch.environment.extend(env::var_os(&name).map(|value| (name, value))))
    }

    /// Sets the provider's working directory, which by default is this program's.
    #[must_use]
    pub fn current_dir(self, directory: impl AsRef<Path>) -> Self {
        self.with(|settings| settings.launch.directory = Some(absolute(directory.as_ref())))
    }

    /// Sets how long a process may take to start. The default is a minute.
    #[must_use]
    pub fn start_timeout(self, limit: Duration) -> Self {
        self.with(|settings| settings.start_timeout = limit)
    }

    /// Sets how long one call may take. The default is 20 minutes, as for most Go resources.
    #[must_use]
    pub fn call_timeout(self, limit: Duration) -> Self {
        self.with(|settings| settings.call_timeout = limit)
    }

    /// Caps the memory of each process; one that takes more is killed. Only Linux enforces it.
    #[must_use]
    pub fn memory_limit(self, bytes: u64) -> Self {
        self.with(|settings| settings.launch.memory_limit = Some(bytes))
    }

    /// Copies the provider's log, and what it prints, to standard error. By default the log is off: writing it takes
    /// time, and it may hold secrets.
    #[must_use]
    pub fn show_logs(self) -> Self {
        self.with(|settings| settings.launch.log.is_shown = true)
    }

    /// Turns the provider's own log on, and hands `listener` each line of it and of what the provider prints.
    ///
    /// It is called on the thread that serves every plugin, so it must not wait. A line may come a moment after the
    /// answer to the call that wrote it.
    #[must_use]
    pub fn on_log(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.with(|settings| settings.launch.log.listener = Some(Arc::new(listener)))
    }

    /// As under one `terraform` command. A call may take as long as the test lets it, no process is started ahead,
    /// `TMPDIR` is left as it is for the next command to find, and an attached process serves every alias.
    #[doc(hidden)] // for the command
    #[must_use]
    pub fn for_one_command(self) -> Self {
        self.call_timeout(Duration::from_secs(24 * 60 * 60)).with(|settings| {
            settings.is_for_one_command = true;
            settings.launch.temporary = Some(conventions::socket_parent(env::temp_dir()));
        })
    }

    fn new(location: Location) -> Self {
        let settings = Settings {
            location,
            launch: Launch::default(),
            start_timeout: Duration::from_secs(60),
            call_timeout: Duration::from_secs(20 * 60),
            is_for_one_command: false,
        };
        Self { settings: Arc::new(settings), shared: Arc::default() }
    }

    fn search(
        source: &str,
        search: impl FnOnce(&ProviderSource) -> Result<Location, String>,
    ) -> Result<Self, Diagnostic> {
        let parsed = ProviderSource::parse(source).ok_or("it is not of the form [[HOST/]NAMESPACE/]NAME".to_owned());
        let not_found = |reason| Diagnostic::error("Provider not found", format!("Cannot find {source:?}: {reason}."));
        parsed.and_then(|source| search(&source)).map(Self::new).map_err(not_found)
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(Arc::make_mut(&mut self.settings));
        Self { settings: self.settings, shared: Arc::default() }
    }
}

/// So that a path means the same in the provider's working directory.
fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl ProviderFactory for Plugin {
    fn create(&self) -> Arc<dyn Provider> {
        Arc::new(Instance::new(self.settings.clone(), self.shared.clone(), Tenure::Fresh))
    }

    fn create_kept(&self) -> Arc<dyn Provider> {
        Arc::new(Instance::new(self.settings.clone(), self.shared.clone(), Tenure::Kept))
    }

    fn create_shared(&self) -> Arc<dyn Provider> {
        Arc::new(Instance::new(self.settings.clone(), self.shared.clone(), Tenure::Shared))
    }

    /// Variables that were given to this plugin by name stay, and so does a lower memory limit.
    fn confined(&self, sandbox: &Sandbox) -> Option<Arc<dyn ProviderFactory>> {
        let Location::Binary(_) = self.settings.location else { return None };
        let plugin = self.clone().env_clear().current_dir(&sandbox.directory).with(|Settings { launch, .. }| {
            launch.log.listener = launch.log.listener.take().or(sandbox.log.clone().map(|it| it.0));
            launch.environment.splice(..0, sandbox.environment.iter().cloned());
            launch.memory_limit = launch.memory_limit.into_iter().chain(sandbox.memory_limit).min();
        });
        Some(Arc::new(plugin))
    }
}

/// The environment is left out, since it may hold credentials.
impl fmt::Debug for Plugin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Plugin({})", self.settings.location)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary(path) => path.display().fmt(out),
            Self::Attached(source, _) => source.fmt(out),
        }
    }
}
