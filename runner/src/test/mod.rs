//! `planproof test`: runs a module's `.tftest.hcl` files.

mod json;
mod junit;
mod watch;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::stdout;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use planproof::model::address::ProviderSource;
use planproof::suite::{Progress, Report, Status, Suite};
use planproof::{Diagnostic, Diagnostics};
use planproof_fuzz::Interrupts;
use planproof_lang::config::Module;
use planproof_plugin::Plugin;

use crate::environment::{self, data_folder};
use crate::options::{Shared, Variable};
use crate::terraform::Backend;
use crate::{COULD_NOT_RUN, FOUND, print};

/// Run a module's Terraform test files, with no init step
///
/// Each provider comes from --provider, TF_REATTACH_PROVIDERS, --plugin-dir, or else DIR, where
/// `terraform init` may have put it. Options can be spelled with one dash, as in Terraform.
///
/// Exits with 0 when all pass, 1 on a failure, and 2 when it could not run.
#[derive(clap::Args, Clone)]
#[command(args_override_self = true)]
pub struct Arguments {
    /// The root module
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Look for providers in this folder; may be repeated
    #[arg(long = "plugin-dir", value_name = "DIR")]
    plugin_folders: Vec<PathBuf>,
    #[command(flatten)]
    shared: Shared,
    /// Run only this test file, relative to DIR; may be repeated
    #[arg(long, value_name = "FILE")]
    filter: Vec<PathBuf>,
    /// The folder under DIR that holds more test files [default: tests]
    #[arg(long, value_name = "FOLDER")]
    test_directory: Option<PathBuf>,
    /// After each apply, require an empty plan and an import round trip, and tolerate no legacy inconsistency
    #[arg(long)]
    provider_checks: bool,
    /// A resource type that the provider checks do not import
    #[arg(long, value_name = "TYPE", requires = "provider_checks")]
    skip_import: Vec<String>,
    /// How many operations run at once
    #[arg(long, value_name = "N", default_value = "10")]
    parallelism: NonZeroUsize,
    /// How many parallel runs, or files that cannot affect each other, go at once
    #[arg(long, value_name = "N", default_value = "10")]
    run_parallelism: NonZeroUsize,
    /// List the resources, branches, validations and outputs that no run reached or asserted on
    #[arg(long)]
    coverage: bool,
    /// Write that coverage to this file, as LCOV
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// The real commands take these; messages are shown whole all the same
    #[arg(long, hide = true, aliases = ["consolidate-warnings", "consolidate-errors", "concise", "show-sensitive"])]
    compact_warnings: bool,
    #[arg(long, hide = true)]
    deprecation: Option<String>,
    /// Decides the order of independent operations, and the values that mocks make up
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit_xml: Option<PathBuf>,
    /// Print one JSON object a line, as `terraform test -json` does
    #[arg(long)]
    json: bool,
    /// Print each run's plan
    #[arg(long)]
    verbose: bool,
    /// Run again whenever a file or a provider changes
    #[arg(long)]
    watch: bool,
}

/// Does to the arguments of `test` what Terraform does before any command: `-chdir`, and `TF_CLI_ARGS`.
pub fn adapt(arguments: &mut Vec<OsString>) -> Result<(), Diagnostic> {
    let is_test = |arguments: &[OsString], at: usize| arguments.get(at).is_some_and(|word| word == "test");
    let folder = arguments.get(1).and_then(|first| first.to_str()?.trim_start_matches('-').strip_prefix("chdir="));
    if let Some(folder) = folder.filter(|_| is_test(arguments, 2)) {
        let refuse = |why| Diagnostic::error("Error handling -chdir option", format!("{folder}: {why}."));
        std::env::set_current_dir(folder).map_err(refuse)?;
        arguments.remove(1);
    }
    if is_test(arguments, 1) { environment::insert_arguments(arguments, 2, "test") } else { Ok(()) }
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let interrupts = Arc::new(Interrupts::catch());
    let is_interrupted = move || interrupts.received();
    let once = || arguments.run_once(is_interrupted.clone());
    if !arguments.watch {
        return once();
    }
    let binaries = arguments.shared.providers.iter().map(|(_, binary)| PathBuf::from(binary));
    let variable_files = arguments.shared.variables.0.iter().filter_map(|variable| match variable {
        Variable::File(file) => Some(arguments.dir.join(file)),
        Variable::Text(..) => None,
    });
    let inputs: Vec<_> = binaries.chain(variable_files).chain(arguments.plugin_folders.iter().cloned()).collect();
    watch::repeat(&arguments.dir, &inputs, once, &is_interrupted)
}

impl Arguments {
    /// Names the likeliest slips, which would otherwise show only in their consequences.
    fn check_paths(&self) -> Result<(), Diagnostics> {
        if self.dir.is_file() {
            let error = Diagnostic::error("Not a folder", format!("{} is a file.", self.dir.display()));
            return Err(error.with_help("give the root module's folder, and choose a test file with --filter").into());
        }
        let test_folder = self.test_directory.iter().map(|folder| ("--test-directory", self.dir.join(folder)));
        let folders = self.plugin_folders.iter().map(|folder| ("--plugin-dir", folder.clone())).chain(test_folder);
        let missing = folders.filter(|(_, folder)| !folder.is_dir()).map(|(option, folder)| {
            Diagnostic::error(
                "Missing folder",
                format!("There is no folder {}, which {option} names.", folder.display()),
            )
        });
        let errors: Diagnostics = self.shared.missing_binaries().chain(missing).collect();
        if errors.has_errors() { Err(errors) } else { Ok(()) }
    }

    fn to_suite(&self) -> Result<Suite, Diagnostics> {
        self.check_paths()?;
        planproof_install::check_lock_file(&self.dir)?;
        let attached = Plugin::attached()?;
        let mut suite = Suite::in_folder(&self.dir).vars_from_environment().refuse_unused();
        suite = self.test_directory.iter().fold(suite, Suite::test_folder).fresh_providers(!self.shared.keep_providers);
        suite = self.skip_import.iter().fold(suite, Suite::skip_import);
        suite = suite.provider_checks(self.provider_checks).verbose(self.verbose).seed(self.seed);
        suite = suite.parallelism(self.parallelism.get()).timeout(self.shared.timeout());
        suite = self.filter.iter().fold(suite, Suite::filter);
        suite = suite.dialect(environment::choose_dialect(self.shared.dialect)?).data_folder(data_folder());
        suite = suite.workspace(Backend::selected(&self.dir)?).run_parallelism(self.run_parallelism.get());
        suite = suite.coverage(self.coverage || self.lcov.is_some());
        suite = self.shared.variables.0.iter().fold(suite, |suite, variable| match variable {
            Variable::Text(name, text) => suite.var_text(name, text),
            Variable::File(path) => suite.var_file(path),
        });
        suite = self
            .shared
            .named_plugins(&self.dir)
            .into_iter()
            .fold(suite, |suite, (name, plugin)| suite.provider(&name, plugin));
        let arguments = self.clone();
        Ok(suite.choose_providers(move |source, modules| arguments.find(source, modules, &attached)))
    }

    fn find(
        &self,
        source: &ProviderSource,
        modules: Option<&[Arc<Module>]>,
        attached: &BTreeMap<ProviderSource, Plugin>,
    ) -> Result<Plugin, Diagnostics> {
        let mut folders = self.plugin_folders.iter().chain([&self.dir]);
        let loose = || folders.find_map(|folder| Plugin::find(folder, &source.to_string()).ok());
        let missing = || {
            Diagnostic::error(
                "Missing required provider",
                format!("The tests need the provider {source}, which was not found."),
            )
            .with_help(format!("give --provider {}=BINARY or --plugin-dir DIR, or run `planproof init`", source.name))
        };
        let plugin = match (attached.get(source), modules) {
            (Some(plugin), _) => Some(plugin.clone()),
            (None, Some(modules)) => {
                planproof_install::choose(source, modules, &self.dir, &self.plugin_folders)?.map(Plugin::at)
            }
            (None, None) => {
                let detail = format!("No module needs the provider {source}, so `init` does not install it.");
                let help = "remove the block, or add the provider to `required_providers`";
                return Err(Diagnostic::error("Missing required provider", detail).with_help(help).into());
            }
        };
        Ok(self.shared.set_up(plugin.or_else(loose).ok_or_else(missing)?, &self.dir))
    }

    fn run_once(&self, is_interrupted: impl Fn() -> bool + Clone + Send + Sync + 'static) -> ExitCode {
        // The process may be killed before it has more to say.
        if let Some(path) = self.junit_xml.as_ref().filter(|path| path.is_file()) {
            _ = junit::write_errors(Diagnostic::error("The tests did not finish", "").into(), path);
        }
        let renderer = self.shared.renderer(&stdout());
        let dialect = || environment::choose_dialect(self.shared.dialect).unwrap_or_default();
        let stream = self.json.then(|| json::Stream(dialect())).inspect(json::Stream::begin);
        let show = |progress: Progress<'_>| match &stream {
            Some(stream) => stream.progress(progress),
            None => print(&progress.render(&renderer)),
        };
        let rescue = crate::options::rescue(self.dir.join(data_folder()), is_interrupted.clone());
        let report = self.to_suite().and_then(|suite| suite.rescue(rescue).stop_when(is_interrupted).run_with(show));
        if let (Err(errors), Some(path)) = (&report, &self.junit_xml) {
            _ = junit::write_errors(errors.clone(), path);
        }
        match report.and_then(|report| self.conclude(&report, stream.as_ref())) {
            Ok(Status::Pass) => ExitCode::SUCCESS,
            Ok(_) => ExitCode::from(FOUND),
            Err(errors) => {
                match &stream {
                    Some(stream) => stream.diagnostics(&errors.into()),
                    None => self.shared.complain(errors),
                }
                ExitCode::from(COULD_NOT_RUN)
            }
        }
    }

    fn conclude(&self, report: &Report, stream: Option<&json::Stream>) -> Result<Status, Diagnostics> {
        for gaps in report.coverage.iter().filter(|_| self.coverage).map(ToString::to_string) {
            stream.map_or_else(|| print(&format!("\n{gaps}")), |stream| stream.say(&gaps));
        }
        stream.map_or_else(|| print(&format!("\n{}\n", report.summary())), |stream| stream.summary(report));
        if let Some((path, coverage)) = self.lcov.as_ref().zip(report.coverage.as_ref()) {
            let refuse = |why| Diagnostic::error("Cannot write the LCOV report", format!("{}: {why}.", path.display()));
            std::fs::write(path, coverage.to_lcov(&self.dir)).map_err(refuse)?;
        }
        if let Some(path) = &self.junit_xml {
            let refuse =
                |error| Diagnostic::error("Cannot write the JUnit XML report", format!("{}: {error}.", path.display()));
            junit::write(report, path).map_err(refuse)?;
        }
        Ok(report.status())
    }
}
