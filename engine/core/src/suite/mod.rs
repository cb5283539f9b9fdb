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
mod coverage;
mod expected;
mod file;
mod job;
mod jobs;
mod load;
mod mock;
mod needs;
mod order;
mod providers;
mod report;
mod schedule;
mod scope;
mod stand_ins;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use planproof_lang::config::testing::{Overrides, TestFile};
use planproof_lang::config::{Inputs, Module};
use planproof_lang::files::clean;
use planproof_model::address::ProviderSource;
use planproof_model::provider::ProviderFactory;
use planproof_model::{Diagnostics, Dialect, Value};

use crate::Harness;
use crate::leftovers::Rescue;
pub use coverage::{Coverage, Goal, GoalKind};
#[cfg(feature = "libtest")]
pub use libtest_mimic;
pub use report::{FileReport, Messages, Progress, Report, RunReport, Status};

type Factories = Vec<(String, Arc<dyn ProviderFactory>)>;
type Finder =
    dyn Fn(&ProviderSource, Option<&[Arc<Module>]>) -> Result<Arc<dyn ProviderFactory>, Diagnostics> + Send + Sync;

/// A root module's test files, and how to run them.
#[derive(Clone)]
#[must_use]
pub struct Suite {
    folder: PathBuf,
    test_folder: PathBuf,
    data_folder: PathBuf,
    dialect: Option<Dialect>,
    workspace: String,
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
    run_parallelism: usize,
    tally: Option<Arc<coverage::Tally>>,
    /// The override blocks that files have left on the root module, where those outlive their file.
    carried: Arc<Mutex<Overrides>>,
    timeout: Option<Duration>,
    rescue: Option<Rescue>,
    should_stop: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Suite {
    /// The test files in a root module's folder, and in `tests` under it.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            test_folder: "tests".into(),
            data_folder: ".terraform".into(),
            dialect: None,
            workspace: "default".into(),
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
            run_parallelism: 10,
            tally: None,
            carried: Arc::default(),
            timeout: None,
            rescue: None,
            should_stop: Arc::new(|| false),
        }
    }

    /// Looks in this folder under the root module, instead of in `tests`.
    pub fn test_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { test_folder: folder.into(), ..self }
    }

    /// As [`Harness::dialect`]. The dialect decides how the files are run, too.
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    /// What `terraform.workspace` gives, as with `TF_WORKSPACE`.
    pub fn workspace(self, name: impl Into<String>) -> Self {
        Self { workspace: name.into(), ..self }
    }

    /// Looks for installed modules, and saves what is left behind, in this folder instead of in `.terraform`, as with
    /// `TF_DATA_DIR`. A relative path starts at the root module.
    pub fn data_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { data_folder: folder.into(), ..self }
    }

    /// Adds a provider, as [`Harness::provider`] does. A `mock_provider` needs one too, for its schema.
    pub fn provider(mut self, name: &str, factory: impl ProviderFactory) -> Self {
        self.providers.push((name.to_owned(), Arc::new(factory)));
        self
    }

    /// Asks `find`, once in each [`run`](Self::run), for each provider that `init` would install and that was not added.
    pub fn find_providers<F: ProviderFactory>(
        self,
        find: impl Fn(&ProviderSource) -> Result<F, Diagnostics> + Send + Sync + 'static,
    ) -> Self {
        self.choose_providers(move |source, _| find(source))
    }

    /// As [`find_providers`](Self::find_providers), with the modules under test, which may constrain its version.
    /// There are none if only a test file names the provider, so that `init` would not install it.
    #[doc(hidden)] // for the command
    pub fn choose_providers<F: ProviderFactory>(
        self,
        find: impl Fn(&ProviderSource, Option<&[Arc<Module>]>) -> Result<F, Diagnostics> + Send + Sync + 'static,
    ) -> Self {
        Self { finder: Some(Arc::new(move |source, modules| Ok(Arc::new(find(source, modules)?)))), ..self }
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

    /// How many `parallel` runs of a file go at once, and at most how many files that cannot affect each other: 10 at
    /// first. With 1, all go one after another.
    pub fn run_parallelism(self, limit: usize) -> Self {
        Self { run_parallelism: limit.max(1), ..self }
    }

    /// Notes in [`Report::coverage`] what the runs reach.
    pub fn coverage(self, coverage: bool) -> Self {
        Self { tally: coverage.then(Arc::default), ..self }
    }

    /// As [`Harness::timeout`].
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Skips the remaining runs once `should_stop` says so. What has been created is still destroyed.
    pub fn stop_when(self, should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { should_stop: Arc::new(should_stop), ..self }
    }

    /// Has each state followed, in case the process is killed.
    #[doc(hidden)] // for the command
    pub fn rescue(self, rescue: Rescue) -> Self {
        Self { rescue: Some(rescue), ..self }
    }

    /// Runs the files, side by side where they cannot affect each other. An error means that no test could be started.
    pub fn run(&self) -> Result<Report, Diagnostics> {
        self.run_with(|_| {})
    }

    /// As [`run`](Self::run), telling `observe` of each result, in the order of the files and their runs.
    pub fn run_with(&self, mut observe: impl FnMut(Progress<'_>)) -> Result<Report, Diagnostics> {
        let (tests, suite) = self.load()?;
        let names =
            |file: &TestFile| (file.name.clone(), file.runs.iter().map(|(run, _)| run.name.to_string()).collect());
        let warnings = Messages::from(tests.warnings);
        observe(Progress::Found(&tests.files.iter().map(names).collect::<Vec<_>>(), &warnings));
        let files = schedule::run(&suite, &tests.files, &mut observe);
        let modules = tests.modules.iter().flat_map(|root| root.tree()).filter(|module| self.is_own(&module.folder));
        Ok(Report { files, warnings, coverage: suite.tally.map(|tally| Coverage::of(modules, &tally)) })
    }

    /// Whether a module is neither downloaded nor a helper of the tests.
    fn is_own(&self, module: &Path) -> bool {
        [&self.data_folder, &self.test_folder]
            .iter()
            .all(|it| clean(it) == Path::new(".") || !module.starts_with(clean(it)))
    }

    fn harness(&self) -> Harness {
        let ours = self.provider_checks;
        let mut harness = Harness::new().seed(self.seed).destroy_on_drop(false).fresh_providers(self.fresh_providers);
        harness = harness.prove_empty_plan(ours).strict_legacy(ours).check_functions(ours).check_identity(ours);
        harness = self.dialect.into_iter().fold(harness.workspace(&self.workspace), Harness::dialect);
        harness = self.parallelism.into_iter().fold(harness, Harness::parallelism);
        harness = self.timeout.into_iter().fold(harness, Harness::timeout);
        self.providers.iter().fold(harness, |harness, (name, factory)| harness.provider(name, factory.clone()))
    }
}
