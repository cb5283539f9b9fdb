//! Runs Terraform's own test files (`.tftest.hcl`) on planproof's engine.
//!
//! ```no_run
//! use planproof::suite::{Status, Suite};
//!
//! let report = Suite::in_folder("tests/queue").var("name", "sales").run()?; // add .provider("cloud", Cloud::default)
//! assert_eq!(report.status(), Status::Pass, "{report}");
//! # Ok::<(), planproof::Diagnostics>(())
//! ```

mod assertions;
#[cfg(feature = "libtest")]
mod cases;
mod expected;
mod file;
mod job;
mod mock;
mod needs;
mod report;
mod scope;
mod stand_ins;
mod variables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use planproof_lang::config::Inputs;
use planproof_lang::config::testing::{TestFile, load_tests};
use planproof_lang::files::{Disk, Files, clean};
use planproof_model::address::ProviderSource;
use planproof_model::provider::ProviderFactory;
use planproof_model::{Diagnostic, Diagnostics, Value};

use crate::Harness;
use file::FileRun;
#[cfg(feature = "libtest")]
pub use libtest_mimic;
use needs::{needed_providers, resources};
pub use report::{FileReport, Messages, Progress, Report, RunReport, Status};

type Factories = Vec<(String, Arc<dyn ProviderFactory>)>;
type Finder = dyn Fn(&ProviderSource) -> Result<Arc<dyn ProviderFactory>, Diagnostics> + Send + Sync;

/// A root module's test files, and how to run them.
#[derive(Clone)]
#[must_use]
pub struct Suite {
    folder: PathBuf,
    test_folder: PathBuf,
    providers: Factories,
    finder: Option<Arc<Finder>>,
    inputs: Inputs,
    filters: Vec<PathBuf>,
    provider_checks: bool,
    not_imported: Vec<String>,
    refuses_unused: bool,
    fresh_providers: bool,
    verbose: bool,
    seed: u64,
    parallelism: Option<usize>,
    timeout: Option<Duration>,
    should_stop: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Suite {
    /// The test files in a root module's folder, and in `tests` under it.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            test_folder: "tests".into(),
            providers: Vec::new(),
            finder: None,
            inputs: Inputs::default(),
            filters: Vec::new(),
            provider_checks: false,
            not_imported: Vec::new(),
            refuses_unused: false,
            fresh_providers: true,
            verbose: false,
            seed: 0,
            parallelism: None,
            timeout: None,
            should_stop: Arc::new(|| false),
        }
    }

    /// Looks in this folder under the root module, instead of in `tests`.
    pub fn test_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { test_folder: folder.into(), ..self }
    }

    /// Adds a provider, as [`Harness::provider`] does. A `mock_provider` needs one too, for its schema.
    pub fn provider(mut self, name: &str, factory: impl ProviderFactory) -> Self {
        self.providers.push((name.to_owned(), Arc::new(factory)));
        self
    }

    /// Asks `find`, once in each [`run`](Self::run), for each provider that the tests need and that was not added.
    pub fn find_providers<F: ProviderFactory>(
        self,
        find: impl Fn(&ProviderSource) -> Result<F, Diagnostics> + Send + Sync + 'static,
    ) -> Self {
        Self { finder: Some(Arc::new(move |source| Ok(Arc::new(find(source)?)))), ..self }
    }

    /// Gives a variable a value, which a test file's own `variables` blocks override.
    pub fn var(self, name: &str, value: impl Into<Value>) -> Self {
        Self { inputs: self.inputs.value(name, value), ..self }
    }

    /// As [`var`](Self::var), with text that is read as `-var` reads it.
    pub fn var_text(self, name: &str, text: impl Into<String>) -> Self {
        Self { inputs: self.inputs.text(name, text), ..self }
    }

    /// As `-var-file`. A relative path starts at the root module.
    pub fn var_file(self, path: impl Into<PathBuf>) -> Self {
        Self { inputs: self.inputs.file(path), ..self }
    }

    /// Takes variables from the process's `TF_VAR_name` environment variables, below all other sources.
    pub fn vars_from_environment(self) -> Self {
        Self { inputs: self.inputs.process_environment(), ..self }
    }

    /// Runs only this file, and those of other calls. The path is relative to the root module.
    pub fn filter(mut self, file: impl AsRef<Path>) -> Self {
        self.filters.push(clean(file.as_ref()));
        self
    }

    /// Adds planproof's own checks to every apply: the next plan is empty, each changed resource imports to the same
    /// state, and what Terraform tolerates in a legacy provider is an error.
    pub fn provider_checks(self, provider_checks: bool) -> Self {
        Self { provider_checks, ..self }
    }

    /// Leaves a resource type out of the provider checks' import, for one that its `id` does not lead back to.
    pub fn skip_import(mut self, type_name: impl Into<String>) -> Self {
        self.not_imported.push(type_name.into());
        self
    }

    /// Makes it an error to add a provider, or to skip the import of a type, that no test uses.
    #[doc(hidden)] // for the command, where that is a slip. A program may set up many suites alike.
    pub fn refuse_unused(self) -> Self {
        Self { refuses_unused: true, ..self }
    }

    /// As [`Harness::fresh_providers`]. On by default.
    pub fn fresh_providers(self, fresh_providers: bool) -> Self {
        Self { fresh_providers, ..self }
    }

    /// Keeps the text of each run's plan in [`RunReport::plan`].
    pub fn verbose(self, verbose: bool) -> Self {
        Self { verbose, ..self }
    }

    /// Decides the order of operations that may go in any order, and the values that mocks make up.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// As [`Harness::parallelism`].
    pub fn parallelism(self, parallelism: usize) -> Self {
        Self { parallelism: Some(parallelism), ..self }
    }

    /// As [`Harness::timeout`].
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Skips the remaining runs once `should_stop` says so. What has been created is still destroyed.
    pub fn stop_when(self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { should_stop: Arc::new(should_stop), ..self }
    }

    /// Runs the files one after another. An error means that no test could be started.
    pub fn run(&self) -> Result<Report, Diagnostics> {
        self.run_with(|_| {})
    }

    /// As [`run`](Self::run), telling `observe` of each result as it comes.
    pub fn run_with(&self, mut observe: impl FnMut(Progress<'_>)) -> Result<Report, Diagnostics> {
        let (files, suite) = self.load()?;
        Ok(Report { files: files.iter().map(|file| FileRun::execute(&suite, file, &mut observe)).collect() })
    }

    /// The files to run, and this suite with all the providers that they need.
    fn load(&self) -> Result<(Vec<TestFile>, Self), Diagnostics> {
        let disk: Arc<dyn Files> = Arc::new(Disk::new(&self.folder));
        let mut files = load_tests(&disk, &self.test_folder, &self.inputs)?;
        let names: Vec<PathBuf> = files.iter().map(|file| PathBuf::from(&file.name)).collect();
        let unknown = |stranger| {
            let detail = format!("There is no test file {stranger:?}. The test files are {names:?}.");
            Diagnostic::error("Unknown test file", detail)
        };
        let mut errors: Diagnostics =
            self.filters.iter().filter(|filter| !names.contains(filter)).map(unknown).collect();
        if self.refuses_unused {
            errors.extend(needs::unused(self.providers.iter().map(|(name, _)| name), &self.not_imported, &files));
        }
        files.retain(|file| self.filters.is_empty() || self.filters.iter().any(|filter| *filter == *file.name));
        let mut suite = self.clone();
        if let Some(find) = &self.finder {
            for source in needed_providers(&files).into_iter().filter(|source| !self.has_provider(source)) {
                match find(source) {
                    Ok(factory) => suite.providers.push((source.to_string(), factory)),
                    Err(missing) => errors.extend(missing),
                }
            }
        }
        errors.extend(suite.start_providers(&files));
        if errors.has_errors() { Err(errors) } else { Ok((files, suite)) }
    }

    /// A provider that is missing or does not start is no verdict on any test.
    fn start_providers(&self, files: &[TestFile]) -> Diagnostics {
        let mut used: BTreeSet<_> = resources(files).map(|resource| &resource.provider.source).collect();
        // The finder has named those that it could not find.
        used.retain(|source| self.finder.is_none() || self.has_provider(source));
        let mut harness = self.harness();
        let failures = used.into_iter().filter_map(|source| harness.try_schema(&source.to_string()).err());
        failures.flat_map(|failure| failure.diagnostics().clone()).collect()
    }

    fn has_provider(&self, source: &ProviderSource) -> bool {
        source.is_builtin() || self.providers.iter().any(|(name, _)| needs::stands_for(name, source))
    }

    fn harness(&self) -> Harness {
        let ours = self.provider_checks;
        let mut harness = Harness::new().seed(self.seed).destroy_on_drop(false).fresh_providers(self.fresh_providers);
        harness = harness.prove_empty_plan(ours).strict_legacy(ours).check_functions(ours).check_identity(ours);
        harness = self.parallelism.into_iter().fold(harness, Harness::parallelism);
        harness = self.timeout.into_iter().fold(harness, Harness::timeout);
        self.providers.iter().fold(harness, |harness, (name, factory)| harness.provider(name, factory.clone()))
    }
}
