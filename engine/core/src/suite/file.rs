//! Takes one test file through its runs and its clean-up.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use planproof_engine::{Configuration, PlanMode, PlanOptions};
use planproof_lang::config::testing::{Run, Subject, TestFile, TestProvider};
use planproof_lang::config::{Config, ProviderName};
use planproof_lang::decode::{decode, references};
use planproof_lang::files::Disk;
use planproof_model::address::{Mode, ProviderConfig};
use planproof_model::provider::{ConfigureRequest, Provider};
use planproof_model::{Diagnostic, Diagnostics, Text};

use super::job::Job;
use super::mock::stable_hash;
use super::stand_ins::{Kind, StandIns, Supplied, check_targets, overridden};
use super::variables::{Halt, Variables};
use super::{FileReport, Messages, Progress, RunReport, Status, Suite};
use crate::leftovers::save_with_providers;
use crate::render::Secrets;
use crate::{Harness, Outcome, TERRAFORM_VERSION};

pub(super) struct FileRun<'a> {
    suite: &'a Suite,
    file: &'a TestFile,
    /// It has a workspace for each state key.
    harness: Harness,
    variables: Variables<'a>,
    /// `None` for one that cannot be used.
    providers: HashMap<&'a ProviderName, Option<Arc<Supplied>>>,
    configurations: HashMap<*const Config, Arc<Configuration>>,
    /// The last run to apply under each state key, with its position in the file.
    applied: HashMap<&'a Text, (usize, Arc<Job>)>,
    /// The runs that ended in an error or were skipped.
    halted: Vec<&'a Run>,
    messages: Messages,
    /// Those in the file's `provider` blocks.
    provider_secrets: Secrets,
}

impl<'a> FileRun<'a> {
    pub fn execute(suite: &'a Suite, file: &'a TestFile, observe: &mut dyn FnMut(Progress<'_>)) -> FileReport {
        observe(Progress::Starting(&file.name));
        let (providers, configurations, applied, halted, messages, provider_secrets) = Default::default();
        let (harness, variables) = (suite.harness(), Variables::new(file, Disk::new(&suite.folder)));
        let mut this = Self {
            suite,
            file,
            harness,
            variables,
            providers,
            configurations,
            applied,
            halted,
            messages,
            provider_secrets,
        };
        let mut runs = Vec::new();
        for (position, (run, subject)) in file.runs.iter().enumerate() {
            let report = this.run(position, run, subject);
            observe(Progress::Ran(&file.name, &report));
            runs.push(report);
        }
        let report = this.finish(runs);
        observe(Progress::Finished(&report));
        report
    }

    fn run(&mut self, position: usize, run: &'a Run, subject: &'a Subject) -> RunReport {
        let started = Instant::now();
        let (mut status, mut outputs, mut plan) = (Status::Error, None, None);
        let job = self.job(position, run, subject);
        let mut messages = Messages::from(std::mem::take(&mut self.variables.warnings));
        match job {
            Err(Halt::Skip) => status = Status::Skip,
            Err(Halt::Error(errors)) => messages.add(errors),
            Ok(job) => {
                self.harness.set_workspace(&run.state_key);
                let shared = Arc::new(job);
                let job = shared.clone();
                let (done, outcome) = self.work(async move |run| job.execute(run).await);
                if done.as_ref().map_or(run.applies, |done| done.applied) {
                    self.applied.insert(&run.state_key, (position, shared));
                }
                messages.add_from(&outcome);
                if let Some(done) = done {
                    (status, outputs, plan) = (done.status, Some(done.outputs), done.plan);
                }
            }
        }
        if matches!(status, Status::Skip | Status::Error) {
            outputs = None;
            self.halted.push(run);
        }
        self.variables.runs.insert(run.name.clone(), outputs);
        RunReport { name: run.name.to_string(), status, messages, plan, duration: started.elapsed() }
    }

    /// Does something on the harness's thread. There is no result if a provider left that thread stuck.
    fn work<T: Send + 'static>(
        &mut self,
        work: impl AsyncFnOnce(&mut crate::harness::Run) -> T + Send + 'static,
    ) -> (Option<T>, Outcome) {
        self.harness.session().attempt(async move |run| Ok(work(run).await))
    }

    fn job(&mut self, position: usize, run: &'a Run, subject: &'a Subject) -> Result<Job, Halt> {
        let waits_for = |earlier: &&Run| !run.parallel || !earlier.parallel || earlier.state_key == run.state_key;
        if self.halted.iter().any(waits_for) || (self.suite.should_stop)() {
            return Err(Halt::Skip);
        }
        let config = subject.config.clone()?;
        let mut providers = BTreeMap::new();
        for (address, name) in &subject.providers {
            // One that no block uses may still serve what earlier runs left in the state.
            let earlier = self.providers.get(name).cloned().flatten();
            let supplied =
                if is_used(&config, address) { Some(self.provider(name).ok_or(Halt::Skip)?) } else { earlier };
            providers.extend(supplied.map(|supplied| (address.clone(), supplied)));
        }
        let mut overrides = overridden(&self.file.overrides, &mut self.variables)?;
        overrides.extend(overridden(&run.overrides, &mut self.variables)?);
        self.variables.warnings.extend(check_targets(&run.overrides, &config));
        let (variables, extra) = self.variables.for_run(run, &config.root)?;
        let mut options = PlanOptions::of(if run.refresh_only { PlanMode::RefreshOnly } else { PlanMode::Normal });
        (options.skip_refresh, options.testing, options.variables.values) = (!run.refresh, true, variables);
        options.targets = run.targets.iter().map(ToString::to_string).collect();
        options.replace = run.replace.iter().map(ToString::to_string).collect();
        let configuration = self
            .configurations
            .entry(Arc::as_ptr(&config))
            .or_insert_with(|| Configuration::new(config.clone()))
            .clone();
        let seed = stable_hash(&(self.suite.seed, position));
        Ok(Job {
            configuration,
            options,
            stand_ins: Arc::new(StandIns { config, providers, overrides, seed }),
            applies: run.applies,
            asserts: run.asserts.clone(),
            expect_failures: run.expect_failures.clone(),
            extra,
            provider_checks: self.suite.provider_checks,
            not_imported: self.suite.not_imported.clone(),
            verbose: self.suite.verbose,
        })
    }

    /// A provider is configured when it is first needed, since its block may use the outputs of runs.
    fn provider(&mut self, name: &'a ProviderName) -> Option<Arc<Supplied>> {
        if !self.providers.contains_key(name) {
            let provider = &self.file.providers[name];
            let address = Supplied::address_of(name, &provider.source);
            let kind = match &provider.mock {
                Some(data) => Kind::mocked(data, &mut self.variables),
                None => self.configure(provider, &address),
            };
            let supplied = self.variables.blame_file(kind).map(|kind| Arc::new(Supplied { address, kind }));
            self.providers.insert(name, supplied);
        }
        self.providers[name].clone()
    }

    fn configure(
        &mut self,
        TestProvider { block, source, .. }: &TestProvider,
        address: &ProviderConfig,
    ) -> Result<Kind, Halt> {
        let missing = || {
            Diagnostic::error("Missing required provider", format!("The suite has no provider {source}."))
                .at(&block.span)
        };
        let address = address.clone();
        let provider =
            self.work(async move |run| run.engine.providers.get(&address)).0.flatten().ok_or_else(missing)?;
        let asked = provider.clone();
        let (schema, outcome) = self.work(async move |_| asked.schema().await);
        let schema = schema.unwrap_or_else(|| Err(outcome.diagnostics().clone()))?;
        let schema = &schema.provider.block;
        let config =
            self.variables.with_scope(&references(&block.body, schema)?, |scope| decode(&block.body, schema, scope))?;

        let (secret, span) = (schema.mark_secrets(&config), block.span.clone());
        self.provider_secrets.add(&secret);
        let (_, outcome) = self.work(async move |run| {
            let request =
                ConfigureRequest::default().terraform_version(TERRAFORM_VERSION).config(secret.unmarked_deep());
            run.record.trace.marked.push(secret);
            run.record.diagnostics.extend(configure(&*provider, request).await.into_iter().map(|said| said.at(&span)));
        });
        self.messages.add_from(&outcome);
        if outcome.diagnostics().has_errors() { Err(Halt::Skip) } else { Ok(Kind::Configured(config)) }
    }

    fn finish(mut self, runs: Vec<RunReport>) -> FileReport {
        self.variables.settle_all();
        self.file.providers.keys().for_each(|name| drop(self.provider(name)));
        self.messages.add(std::mem::take(&mut self.variables.errors));
        let (left_behind, state_files) = self.clean_up();
        let is_whole = !self.messages.has_errors() && left_behind.is_empty() && self.halted.is_empty();
        let status =
            runs.iter().map(|run| run.status).fold(if is_whole { Status::Pass } else { Status::Error }, Status::max);
        FileReport { name: self.file.name.clone(), status, runs, messages: self.messages, left_behind, state_files }
    }

    /// Destroys each state, the last applied first. Returns what is left, and the files that hold it.
    fn clean_up(&mut self) -> (Vec<String>, Vec<PathBuf>) {
        let mut states: Vec<_> = self.applied.drain().collect();
        states.sort_by_key(|(_, (position, _))| std::cmp::Reverse(*position));
        let (mut left_behind, mut state_files) = (Vec::new(), Vec::new());
        for (key, (_, job)) in states {
            self.harness.set_workspace(key);
            if managed(&self.harness.state()).next().is_some() {
                let stand_ins = job.stand_ins.clone();
                let (_, outcome) = self.work(async move |run| job.destroy(run).await.is_ok());
                self.messages.add_from(&outcome);
                left_behind.extend(managed(outcome.state()));
                state_files.extend(self.save_what_is_left(&outcome, &stand_ins));
            }
        }
        (left_behind, state_files)
    }

    fn save_what_is_left(&mut self, outcome: &Outcome, stand_ins: &StandIns) -> Option<PathBuf> {
        // The real provider must never be sent an id that a mock made up.
        let mut state = outcome.state().clone();
        state.retain(|address| !stand_ins.covers(address));
        if state.is_empty() {
            return None;
        }
        let mut secrets = self.provider_secrets.clone();
        outcome.gather_secrets(&mut secrets);
        let known_as = |it: &ProviderConfig| stand_ins.providers.get(it).map_or(it, |it| &it.address).clone();
        let parent = self.suite.folder.join(".terraform");
        let saved = save_with_providers(state, &self.harness, known_as, &secrets, Some(&parent));
        saved.map_err(|error| self.messages.add([error])).ok()
    }
}

async fn configure(provider: &dyn Provider, request: ConfigureRequest) -> Diagnostics {
    let said = provider.configure(request).await;
    provider.end_phase().await;
    said
}

fn is_used(config: &Config, provider: &ProviderConfig) -> bool {
    let mut resources = config.modules().flat_map(|module| module.resources.values());
    let is_required = config.root.required_providers.values().any(|required| required.source == provider.source);
    is_required || resources.any(|resource| resource.provider == *provider)
}

fn managed(state: &crate::State) -> impl Iterator<Item = String> {
    state.addresses().filter(|address| address.resource.mode == Mode::Managed).map(ToString::to_string)
}
