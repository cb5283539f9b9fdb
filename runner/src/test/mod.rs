//! `planproof test`: runs a module's `.tftest.hcl` files.

mod json;
mod junit;
mod watch;

use std::collections::BTreeMap;
use std::io::stdout;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use planproof::model::address::ProviderSource;
use planproof::suite::{Progress, Report, Status, Suite};
use planproof::{Diagnostic, Diagnostics};
use planproof_fuzz::Interrupts;
use planproof_plugin::Plugin;

use crate::options::Shared;
use crate::{COULD_NOT_RUN, FOUND, print};

/// Run a module's Terraform test files, with no init step
///
/// Each provider comes from --provider, TF_REATTACH_PROVIDERS, --plugin-dir, or else DIR, where
/// `terraform init` may have put it. Options can be spelled with one dash, as in Terraform.
///
/// Exits with 0 when all pass, 1 on a failure, and 2 when it could not run.
#[derive(clap::Args, Clone)]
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

pub fn run(arguments: &Arguments) -> ExitCode {
    let interrupts = Arc::new(Interrupts::catch());
    let is_interrupted = move || interrupts.received();
    let once = || arguments.run_once(is_interrupted.clone());
    if !arguments.watch {
        return once();
    }
    let binaries = arguments.shared.providers.iter().map(|(_, binary)| PathBuf::from(binary));
    let variable_files = arguments.shared.variable_files.iter().map(|file| arguments.dir.join(file));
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
        let attached = Plugin::attached()?;
        let mut suite = Suite::in_folder(&self.dir).vars_from_environment().refuse_unused();
        suite = self.test_directory.iter().fold(suite, Suite::test_folder).fresh_providers(!self.shared.keep_providers);
        suite = self.skip_import.iter().fold(suite, Suite::skip_import);
        suite = suite.provider_checks(self.provider_checks).verbose(self.verbose).seed(self.seed);
        suite = suite.parallelism(self.parallelism.get()).timeout(self.shared.timeout());
        suite = self.filter.iter().fold(suite, Suite::filter);
        suite = self.shared.variable_files.iter().fold(suite, Suite::var_file);
        suite = self.shared.variables.iter().fold(suite, |suite, (name, text)| suite.var_text(name, text));
        suite = self
            .shared
            .named_plugins(&self.dir)
            .into_iter()
            .fold(suite, |suite, (name, plugin)| suite.provider(&name, plugin));
        let arguments = self.clone();
        Ok(suite.find_providers(move |source| arguments.find(source, &attached)))
    }

    fn find(
        &self,
        source: &ProviderSource,
        attached: &BTreeMap<ProviderSource, Plugin>,
    ) -> Result<Plugin, Diagnostics> {
        let mut folders = self.plugin_folders.iter().chain([&self.dir]);
        let installed = || folders.find_map(|folder| Plugin::find(folder, &source.to_string()).ok());
        let missing = || {
            Diagnostic::error(
                "Missing required provider",
                format!("The tests need the provider {source}, which was not found."),
            )
            .with_help(format!("give --provider {}=BINARY or --plugin-dir DIR, or run `terraform init`", source.name))
        };
        Ok(self.shared.set_up(attached.get(source).cloned().or_else(installed).ok_or_else(missing)?, &self.dir))
    }

    fn run_once(&self, is_interrupted: impl Fn() -> bool + Send + Sync + 'static) -> ExitCode {
        // The process may be killed before it has more to say.
        if let Some(path) = self.junit_xml.as_ref().filter(|path| path.is_file()) {
            _ = junit::write_errors(Diagnostic::error("The tests did not finish", "").into(), path);
        }
        let renderer = self.shared.renderer(&stdout());
        let show = |progress: Progress<'_>| {
            print(&if self.json { json::progress(progress) } else { progress.render(&renderer) })
        };
        let report = self.to_suite().and_then(|suite| suite.stop_when(is_interrupted).run_with(show));
        if let (Err(errors), Some(path)) = (&report, &self.junit_xml) {
            _ = junit::write_errors(errors.clone(), path);
        }
        match report.and_then(|report| self.conclude(&report)) {
            Ok(Status::Pass) => ExitCode::SUCCESS,
            Ok(_) => ExitCode::from(FOUND),
            Err(errors) => {
                match self.json {
                    true => print(&json::diagnostics(&errors, None, None)),
                    false => self.shared.complain(errors),
                }
                ExitCode::from(COULD_NOT_RUN)
            }
        }
    }

    fn conclude(&self, report: &Report) -> Result<Status, Diagnostics> {
        print(&if self.json { json::summary(report) } else { format!("\n{}\n", report.summary()) });
        if let Some(path) = &self.junit_xml {
            let refuse =
                |error| Diagnostic::error("Cannot write the JUnit XML report", format!("{}: {error}.", path.display()));
            junit::write(report, path).map_err(refuse)?;
        }
        Ok(report.status())
    }
}
