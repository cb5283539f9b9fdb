//! Turns a run block into a job, by evaluating its variables and stand-ins.

use std::collections::HashMap;
use std::sync::Arc;

use planproof_engine::{Configuration, PlanMode, PlanOptions};
use planproof_lang::config::testing::{Overrides, Subject, TestFile};
use planproof_lang::config::{Config, ProviderName, provider_instances};
use planproof_lang::evaluate;
use planproof_lang::files::Disk;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics};

use super::job::Job;
use super::mock::stable_hash;
use super::order::Node;
use super::providers::Preparation;
use super::scope::Bindings;
use super::stand_ins::{StandIns, Supplied, overridden};
use super::variables::{ForRun, Variables};
use super::{Messages, Suite};
use crate::Harness;
use crate::harness::lock;

pub(super) struct Jobs<'a> {
    suite: &'a Suite,
    file: &'a TestFile,
    pub variables: Variables<'a>,
    /// Those that are prepared once for the whole file.
    providers: HashMap<&'a ProviderName, Arc<Supplied>>,
    configurations: HashMap<*const Config, Arc<Configuration>>,
}

impl<'a> Jobs<'a> {
    pub fn new(suite: &'a Suite, file: &'a TestFile) -> Self {
        let variables = Variables::new(file, Disk::new(&suite.folder));
        Self { suite, file, variables, providers: HashMap::new(), configurations: HashMap::new() }
    }

    /// Evaluates one of the file's variables or providers.
    pub fn settle(&mut self, part: Node<'a>, harness: &Harness, messages: &mut Messages) -> Result<(), Diagnostics> {
        let result = match part {
            Node::Variable(name) => self.variables.settle(name),
            Node::Provider(name) => {
                let provider = &self.file.providers[name];
                let preparation = Preparation { harness, variables: &mut self.variables, bindings: None, messages };
                preparation.prepare(name, &provider.source, provider).map(|it| drop(self.providers.insert(name, it)))
            }
            Node::Run(_) => Ok(()),
        };
        messages.add(std::mem::take(&mut self.variables.warnings));
        result
    }

    pub fn job(&mut self, position: usize, harness: &Harness, messages: &mut Messages) -> Result<Job, Diagnostics> {
        let (run, subject) = &self.file.runs[position];
        let config = subject.config.clone()?;
        let given = self.variables.for_run(run, &config.root);
        messages.add(std::mem::take(&mut self.variables.warnings));
        let ForRun { values, for_assertions, for_providers } = given?;

        let of_file = self.file_overrides(position);
        let marked = values.iter().find(|(_, value)| !value.deep_marks().is_empty());
        if let Some((name, _)) = marked.filter(|_| !self.file.dialect.rules().tests.marked_variables) {
            let detail = format!("The value for variable {name:?} is marked as sensitive, so a plan cannot store it.");
            return Err(Diagnostic::error("Failed to prepare variable value for plan", detail).at(&run.span).into());
        }
        let mut providers = SortedMap::new();
        for (address, name) in subject.providers.iter().filter(|(_, name)| !self.file.providers[*name].joins_module()) {
            let provider = &self.file.providers[name];
            let is_used =
                || config.modules().flat_map(|it| it.resources.values()).any(|it| it.provider.source == address.source);
            let supplied = match self.providers.get(name) {
                Some(supplied) => supplied.clone(),
                // Its block may refer to the run that is about to start.
                None if provider.mock.is_none() && !is_used() => continue,
                None => {
                    Preparation { harness, variables: &mut self.variables, bindings: Some(&for_providers), messages }
                        .prepare(name, &address.source, provider)?
                }
            };
            let own = provider.mock.iter().flat_map(|mock| &mock.overrides);
            let own = own.filter(|(target, _)| [&run.overrides, &of_file].iter().all(|it| !it.contains_key(target)));
            providers.insert(address.clone(), (supplied, overridden(own, &self.variables)?));
        }
        let overrides = overridden(of_file.iter().chain(&run.overrides), &self.variables)?;

        let mut options = PlanOptions::of(if run.refresh_only { PlanMode::RefreshOnly } else { PlanMode::Normal });
        (options.skip_refresh, options.testing, options.variables.values) = (!run.refresh, true, values);
        options.targets = run.targets.iter().map(ToString::to_string).collect();
        options.replace = run.replace.iter().map(ToString::to_string).collect();
        let configuration = self.configuration(subject, config, &for_providers)?;
        let (config, seed) = (configuration.config().clone(), stable_hash(&(self.suite.seed, position)));
        Ok(Job {
            configuration,
            options,
            stand_ins: Arc::new(StandIns { config, providers, overrides, seed, is_applying: false.into() }),
            applies: run.applies,
            asserts: run.asserts.clone(),
            expect_failures: run.expect_failures.clone(),
            extra: for_assertions,
            secrets: self.variables.secrets.clone(),
            provider_checks: self.suite.provider_checks,
            not_imported: self.suite.not_imported.clone(),
            verbose: self.suite.verbose,
            tally: self.suite.tally.clone(),
        })
    }

    /// The file's override blocks that a run does not replace. Where they outlive their file, they join those that
    /// earlier files have left on the root module, until a run overrides the same target.
    pub fn file_overrides(&self, position: usize) -> Overrides {
        let (run, mut own) = (&self.file.runs[position].0, Overrides::new());
        let outlive = self.file.dialect.rules().tests.overrides_outlive_their_file && run.state_key.is_empty();
        let mut carried = lock(&self.suite.carried);
        let blocks = if outlive { &mut *carried } else { &mut own };
        blocks.extend(self.file.overrides.clone());
        blocks.retain(|target, _| !run.overrides.contains_key(target));
        blocks.clone()
    }

    /// A run that is refused for one override block has still put the others in force.
    pub fn note_refusal(&mut self, position: usize) {
        let (run, subject) = &self.file.runs[position];
        let outlive = self.file.dialect.rules().tests.overrides_outlive_their_file;
        if subject.config.as_ref().is_ok_and(|config| outlive && self.variables.for_run(run, &config.root).is_ok()) {
            self.file_overrides(position);
        }
    }

    /// A mock with `for_each` may have other instances in each run. As in OpenTofu, a test file's real provider has none,
    /// and neither has a mock that a run's `providers` argument gives for an alias.
    fn configuration(
        &mut self,
        subject: &Subject,
        mut config: Arc<Config>,
        bindings: &Bindings,
    ) -> Result<Arc<Configuration>, Diagnostics> {
        let loaded = Arc::as_ptr(&config);
        for (address, name) in
            subject.providers.iter().filter(|(it, _)| !subject.chooses_providers || it.alias.is_none())
        {
            let provider = &self.file.providers[name];
            let Some(expr) = provider.block.for_each.as_ref().filter(|_| provider.mock.is_some()) else { continue };
            let instances = provider_instances(&evaluate(expr, &self.variables.scope(bindings))?, expr.span())?;
            if let Some(Some(block)) = Arc::make_mut(&mut config).providers.get_mut(address) {
                block.instances = instances;
            }
        }
        if Arc::as_ptr(&config) != loaded {
            return Ok(Configuration::new(config));
        }
        Ok(self.configurations.entry(loaded).or_insert_with(|| Configuration::new(config)).clone())
    }
}
