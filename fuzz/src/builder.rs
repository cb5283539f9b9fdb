//! The way in.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use planproof_model::Value;
use planproof_model::provider::ProviderFactory;
use proptest::strategy::Strategy;

use crate::case::Input;
use crate::findings::Saved;
use crate::settings::{Settings, Values, World};
use crate::{Error, Exemption, Hooks, Progress, Report, search};

/// A run of the fuzzer, to be set up and then [`run`](Self::run).
///
/// An attribute is named as `type.attribute`, or `type.block.attribute` at any depth.
#[must_use = "nothing happens until `run` is called"]
pub struct Fuzz {
    world: World,
    settings: Settings,
    config_files: Vec<PathBuf>,
    /// The folder of the one finding to try again.
    replay: Option<PathBuf>,
}

impl Fuzz {
    /// Fuzzes a provider: any `Fn() -> impl Provider`, or a `Plugin`, which then runs in a scratch
    /// folder with an empty environment and a memory limit.
    pub fn new(provider: impl ProviderFactory) -> Self {
        let provider: Arc<dyn ProviderFactory> = Arc::new(provider);
        Self::of(Box::new(move || (provider.clone(), None)))
    }

    /// Fuzzes a provider whose API can be made anew for each worker, with hooks into that API.
    pub fn with_api<P: ProviderFactory>(make: impl Fn() -> (P, Hooks) + Send + Sync + 'static) -> Self {
        Self::of(Box::new(move || {
            let (provider, hooks) = make();
            (Arc::new(provider), Some(hooks))
        }))
    }

    fn of(world: World) -> Self {
        Self { world, settings: Settings::default(), config_files: Vec::new(), replay: None }
    }

    fn set(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// Adds a resource type to those that are fuzzed. With none, all managed resources are.
    pub fn resource(self, type_name: &str) -> Self {
        self.set(|it| it.chosen.push(type_name.to_owned()))
    }

    /// Allows objects of a type to be made as parents of those that are fuzzed. The fuzzed types always are.
    pub fn parent(self, type_name: &str) -> Self {
        self.set(|it| it.parents.push(type_name.to_owned()))
    }

    /// The most cases for each resource: 256, unless a time is given.
    pub fn cases(self, cases: usize) -> Self {
        self.set(|it| it.cases = Some(cases))
    }

    /// The time for the whole run, shared among the resources. Clean-up comes on top.
    pub fn time(self, time: Duration) -> Self {
        self.set(|it| it.time = Some(time))
    }

    /// The seed of all random choices, 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        self.set(|it| it.seed = seed)
    }

    /// Makes this the `number`th of `count` runs, which have different cases for the same seed.
    pub fn shard(self, number: usize, count: usize) -> Self {
        self.set(|it| it.shard = Some((number, count)))
    }

    /// The number of workers. By default there is one for each core, but only one if they would share
    /// [`hooks`](Self::hooks) or surrounding resources.
    pub fn jobs(self, jobs: usize) -> Self {
        self.set(|it| it.jobs = Some(jobs))
    }

    /// Ends the run at the first finding, rather than going on to find the others.
    pub fn fail_fast(self, fail_fast: bool) -> Self {
        self.set(|it| it.fail_fast = fail_fast)
    }

    /// Starts each history with an older release of the provider, and switches part-way.
    pub fn against(self, old_provider: impl ProviderFactory) -> Self {
        self.set(|it| it.old_provider = Some(Arc::new(old_provider)))
    }

    /// Hooks into the one API that the provider talks to. See also [`with_api`](Self::with_api).
    pub fn hooks(self, hooks: Hooks) -> Self {
        self.set(|it| it.hooks = Some(hooks))
    }

    /// Adds HCL to every configuration, such as the provider block.
    pub fn hcl(self, hcl: &str) -> Self {
        self.set(|it| it.hcl += &format!("\n{hcl}"))
    }

    /// Adds HCL to the configurations of one resource type, such as its parents.
    pub fn hcl_for(self, type_name: &str, hcl: &str) -> Self {
        self.set(|it| it.resources.entry(type_name.to_owned()).or_default().hcl += &format!("\n{hcl}"))
    }

    /// Draws an attribute's values from a proptest strategy. A `&str` is one: a regular expression.
    pub fn values<S>(self, attribute: &str, strategy: S) -> Self
    where
        S: Strategy<Value: Into<Value>> + Send + Sync + 'static,
    {
        let sampler = Values::Sampled(Arc::new(move |dice| Some(Input::from_value(&dice.draw(&strategy)?.into()))));
        self.set(|it| it.supply(attribute, sampler))
    }

    /// Gives an attribute only these values.
    pub fn one_of(self, attribute: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let inputs = values.into_iter().map(|value| Input::from_value(&value.into().unmarked_deep()));
        self.set(|it| it.supply(attribute, Values::Listed(inputs.collect())))
    }

    /// Gives an attribute an HCL expression, such as a reference to a parent.
    pub fn expression(self, attribute: &str, hcl: &str) -> Self {
        self.set(|it| it.supply(attribute, Values::Listed(vec![Input::Expression(hcl.to_owned())])))
    }

    /// Never sets an optional attribute.
    pub fn unset(self, attribute: &str) -> Self {
        self.set(|it| it.supply(attribute, Values::Unset))
    }

    /// Adds a .tf file or a Markdown page, or a folder of them, whose resources are used as starting points.
    pub fn examples(self, path: impl AsRef<Path>) -> Self {
        self.set(|it| it.examples.push(path.as_ref().to_owned()))
    }

    /// Looks for `examples` and `docs` in the provider's checkout that a folder is, or is inside. Their values are
    /// used only as far as they could not be a real object's name, a path or a host.
    pub fn find_examples(self, folder: impl AsRef<Path>) -> Self {
        self.set(|it| it.find_examples(&std::path::absolute(&folder).unwrap_or_default()))
    }

    /// How a type's import id is made from its attributes, say `{project}/{name}`. By default it is worked out.
    pub fn import_id(self, type_name: &str, template: &str) -> Self {
        self.set(|it| it.resources.entry(type_name.to_owned()).or_default().import_id = Some(template.to_owned()))
    }

    /// Declares that something is intended.
    pub fn exempt(self, exemption: Exemption) -> Self {
        self.set(|it| it.exemptions.push(exemption))
    }

    /// Starts every generated name with this, for a sweeper to go by.
    pub fn prefix(self, prefix: &str) -> Self {
        self.set(|it| prefix.clone_into(&mut it.prefix))
    }

    /// Lets a binary see one variable of this process's environment.
    pub fn pass_env(self, name: &str) -> Self {
        self.set(|it| it.pass_env(name))
    }

    /// Sets one variable in a binary's environment.
    pub fn env(self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.set(|it| it.environment.push((name.into(), value.into())))
    }

    /// How long one call may take before it counts as a hang: 10 seconds by default.
    pub fn call_timeout(self, limit: Duration) -> Self {
        self.set(|it| it.call_timeout = Some(limit))
    }

    /// The most memory that a binary may take, in bytes: 2 GiB by default.
    pub fn memory_limit(self, bytes: u64) -> Self {
        self.set(|it| it.memory_limit = Some(bytes))
    }

    /// Gives every case a new instance or process for each plan and each apply, as Terraform does. By default some
    /// cases and every confirmation get them, and the rest of the search keeps one, which is quicker.
    pub fn fresh_processes(self, fresh: bool) -> Self {
        self.set(|it| it.fresh_processes = fresh)
    }

    /// Runs an in-process provider on tokio's paused clock, so that its sleeps take no time.
    pub fn paused_time(self, paused: bool) -> Self {
        self.set(|it| it.paused_time = paused)
    }

    /// Puts a proxy between a binary and its API, to check its traffic and to inject faults. It needs the feature
    /// `intercept`.
    pub fn intercept(self) -> Self {
        self.set(|it| _ = it.interception.get_or_insert_default())
    }

    /// Intercepts, and lets the proxy forward to a host that the provider has built in: `HOST`, `HOST:PORT` or
    /// `*.DOMAIN`.
    pub fn allow_host(self, host: &str) -> Self {
        self.set(|it| it.interception.get_or_insert_default().hosts.push(host.to_owned()))
    }

    /// Goes by the code that each case reaches. The provider must be the binary that `planproof_gocover::build` gave
    /// with it.
    pub fn coverage(self, code: planproof_gocover::Code) -> Self {
        self.set(|it| it.code = Some(Arc::new(code)))
    }

    /// Writes each finding to a folder of its own here, with the reports, the journals and what was learnt, and keeps
    /// `regressions.json` here by default.
    pub fn out(self, folder: impl AsRef<Path>) -> Self {
        self.set(|it| it.out = Some(folder.as_ref().to_owned()))
    }

    /// The provider's binary and the old one's, for the scripts in the written folders to run by default.
    pub fn binaries(self, new: impl AsRef<Path>, old: Option<&Path>) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).ok();
        self.set(|it| it.binaries = [absolute(new.as_ref()), old.and_then(absolute)])
    }

    /// The file in which findings are saved, and from which they are replayed before any other case.
    pub fn regressions(self, file: impl AsRef<Path>) -> Self {
        self.set(|it| it.regressions = Some(file.as_ref().to_owned()))
    }

    /// A copy of a regressions file, whose findings are reported as known and fail no run.
    pub fn baseline(self, file: impl AsRef<Path>) -> Self {
        self.set(|it| it.baseline = Some(file.as_ref().to_owned()))
    }

    /// Tries only the finding that was written to a folder, to see whether it still shows. Without a
    /// [`config_file`](Self::config_file) or [`hcl`](Self::hcl), the environment must have the variables of its run.
    pub fn replay(self, folder: impl AsRef<Path>) -> Self {
        Self { replay: Some(folder.as_ref().to_owned()), ..self }
    }

    /// The binary with which the finding in a folder was found, if it was a binary.
    pub fn binary_of(folder: impl AsRef<Path>) -> Result<Option<PathBuf>, Error> {
        Ok(Saved::read_folder(folder.as_ref())?.setup.and_then(|setup| setup.binary))
    }

    /// Takes further settings from a TOML file, as `planproof fuzz --config` does.
    pub fn config_file(mut self, file: impl AsRef<Path>) -> Self {
        self.config_files.push(file.as_ref().to_owned());
        self
    }

    /// Calls a function after each case, on the worker's thread.
    pub fn on_progress(self, tell: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.set(|it| it.on_progress = Some(Box::new(tell)))
    }

    /// Fuzzes, as a test.
    ///
    /// # Panics
    /// With the report, if there is a finding that the baseline does not have, or if it could not run.
    #[track_caller]
    pub fn run(self) -> Report {
        match self.try_run() {
            Ok(report) if report.findings.is_empty() && report.is_complete() => report,
            Ok(report) => panic!("{report}"),
            Err(error) => panic!("the fuzzer could not run: {error}"),
        }
    }

    /// Fuzzes, and returns the report whatever it holds.
    pub fn try_run(mut self) -> Result<Report, Error> {
        self.config_files.iter().try_for_each(|file| self.settings.read_file(file))?;
        if let Some(folder) = self.replay.take() {
            return self.try_again(&folder);
        }
        let (settings, file) = (&self.settings, self.settings.regressions_file());
        let saved = file.as_deref().filter(|file| file.exists()).map(Saved::read).transpose()?.unwrap_or_default();
        let (mut report, outcome) = search::run(&self.world, settings, saved)?;
        let saved = file.map_or(Ok(()), |file| Saved::add_to(&file, report.findings.iter().chain(&report.known)));
        let written = settings.out.as_ref().map_or(Ok(()), |folder| report.write_to(folder, settings));
        report.unless(outcome.and(saved).and(written))
    }

    fn try_again(mut self, folder: &Path) -> Result<Report, Error> {
        let (saved, settings) = (Saved::read_folder(folder)?, &mut self.settings);
        if let Some(setup) = saved.setup.as_ref().filter(|_| self.config_files.is_empty() && settings.hcl.is_empty()) {
            setup.restore(settings)?;
        }
        settings.interception =
            settings.interception.take().or(saved.setup.as_ref().and_then(|it| it.interception.clone()));
        settings.chosen = saved.cases().map(|it| it.case.resource.to_string()).chain(saved.resources()).collect();
        settings
            .parents
            .extend(saved.cases().flat_map(|it| it.case.parents.into_keys()).map(|it| it.type_name.to_string()));
        (settings.cases, settings.baseline, settings.out, settings.fail_fast) = (Some(0), None, None, false);
        let (mut report, outcome) = search::run(&self.world, settings, saved.clone())?;
        report.findings.append(&mut report.warnings);
        report.findings.retain(|finding| saved.has(finding));
        report.unless(outcome)
    }
}
