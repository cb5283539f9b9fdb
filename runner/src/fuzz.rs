//! `planproof fuzz`: finds a provider binary's lifecycle bugs.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use planproof_fuzz::{Fuzz, Progress, Report};
use planproof_gocover::Built;
use planproof_plugin::Plugin;
use tempfile::TempDir;

use crate::{COULD_NOT_RUN, FOUND, eprint, print};

/// Goes to the start of the line, and clears it.
const CLEAR_LINE: &str = "\r\x1b[2K";

/// Find a provider's lifecycle bugs from its schema
///
/// The provider really creates and destroys things. It runs in a scratch folder with an empty
/// environment, so it has no credentials but those that --config passes to it.
///
/// Exits with 0 when clean, 1 with findings, and 2 when it could not run.
#[derive(clap::Args)]
pub struct Arguments {
    /// The provider's executable, or the checkout of a Go provider to build with coverage
    #[arg(required_unless_present = "replay")]
    binary: Option<PathBuf>,
    /// Fuzz only this resource type; may be repeated
    #[arg(long, value_name = "TYPE")]
    resource: Vec<String>,
    /// Allow objects of this type as parents of the fuzzed ones; may be repeated
    #[arg(long, value_name = "TYPE")]
    parent: Vec<String>,
    /// Learn from the .tf files and Markdown pages here; may be repeated [default: those of the provider's checkout]
    #[arg(long, value_name = "DIR")]
    examples: Vec<PathBuf>,
    /// Try only the finding in this folder, and exit with 0 if it no longer shows
    #[arg(long, value_name = "FINDING", conflicts_with_all = ["resource", "cases", "shard", "out", "baseline"])]
    replay: Option<PathBuf>,
    /// The most cases for each resource [default: 256, unless --seconds is given]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroUsize>,
    /// The time for the whole run
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Run the Ith of N shares of the cases
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// A TOML file of values, surrounding HCL, hooks and exemptions
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Stand between the provider and its API, to check its traffic and inject faults
    #[arg(long)]
    intercept: bool,
    /// Intercept, and forward to this host that the provider has built in; may be repeated
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Start each history with this older release, and upgrade part-way
    #[arg(long, value_name = "OLD_BINARY")]
    against: Option<PathBuf>,
    /// Write the findings and reports to this folder, and keep what was learnt there for the next run
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Do not fail on the findings in this copy of DIR/regressions.json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// The number of workers [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> ExitCode {
    let shows_progress = std::io::stderr().is_terminal();
    let run = |fuzz: Fuzz| if shows_progress { fuzz.on_progress(show_progress) } else { fuzz }.try_run();
    let outcome = arguments.to_fuzz().and_then(|(fuzz, _built_in)| run(fuzz).map_err(|error| error.to_string()));
    if shows_progress {
        eprint(CLEAR_LINE);
    }
    match outcome {
        Ok(report) if arguments.json => {
            print(&format!("{:#}\n", serde_json::json!(report)));
            let problems = report.resources.iter().filter_map(|it| Some((&it.resource, it.problem.as_ref()?)));
            problems.for_each(|(resource, problem)| eprint(&format!("{resource}: {problem}\n")));
            status(&report)
        }
        Ok(report) if arguments.replay.is_some() && report.findings.is_empty() && report.is_complete() => {
            print("The finding no longer shows.\n");
            ExitCode::SUCCESS
        }
        Ok(report) => {
            print(&report.to_string());
            status(&report)
        }
        Err(error) => {
            if arguments.json {
                print(&format!("{:#}\n", serde_json::json!({ "findings": [], "error": error })));
            }
            eprint(&format!("error: {error}\n"));
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}

impl Arguments {
    /// With the temporary folder that its provider was built in, if it was.
    fn to_fuzz(&self) -> Result<(Fuzz, Option<TempDir>), String> {
        fn given<T>(fuzz: Fuzz, option: Option<T>, set: impl Fn(Fuzz, T) -> Fuzz) -> Fuzz {
            option.into_iter().fold(fuzz, set)
        }
        let binary = match (&self.binary, &self.replay) {
            (None, Some(folder)) => Fuzz::binary_of(folder).map_err(|error| error.to_string())?,
            (binary, _) => binary.clone(),
        };
        let binary = binary.ok_or("the finding names no binary: give the provider's executable")?;
        let (given_path, mut built_in) = (binary.clone(), None);
        let built = binary.is_dir().then(|| self.build(&binary, &mut built_in)).transpose()?;
        let binary = built.as_ref().map_or(binary, |built| built.binary.clone());
        let mut fuzz = Fuzz::new(Plugin::at(&binary)).binaries(&binary, self.against.as_deref()).seed(self.seed);
        let recorded = std::env::var_os("PLANPROOF_RECORD").map(PathBuf::from).filter(|folder| folder.is_dir());
        fuzz = self
            .examples
            .iter()
            .chain(&recorded)
            .fold(fuzz, Fuzz::examples)
            .find_examples(&given_path)
            .find_examples(".");
        fuzz = self.parent.iter().fold(fuzz, |fuzz, parent| fuzz.parent(parent));
        fuzz = given(fuzz, built.map(|built| built.code), Fuzz::coverage);
        fuzz = if self.intercept { fuzz.intercept() } else { fuzz };
        fuzz = self.allow_host.iter().fold(fuzz, |fuzz, host| fuzz.allow_host(host));
        fuzz = given(fuzz, self.replay.as_ref(), Fuzz::replay);
        fuzz = self.resource.iter().fold(fuzz, |fuzz, resource| fuzz.resource(resource));
        fuzz = given(fuzz, self.cases.map(usize::from), Fuzz::cases);
        fuzz = given(fuzz, self.seconds, Fuzz::time);
        fuzz = given(fuzz, self.shard, |fuzz, (number, count)| fuzz.shard(number, count));
        fuzz = given(fuzz, self.config.as_ref(), Fuzz::config_file);
        fuzz = given(fuzz, self.against.as_ref().map(Plugin::at), Fuzz::against);
        fuzz = given(fuzz, self.out.as_ref(), Fuzz::out);
        fuzz = given(fuzz, self.baseline.as_ref(), Fuzz::baseline);
        Ok((given(fuzz, self.jobs.map(usize::from), Fuzz::jobs), built_in))
    }

    /// The binary stays under `--out`, where the findings' scripts look for it.
    fn build(&self, checkout: &Path, temporary: &mut Option<TempDir>) -> Result<Built, String> {
        let folder = match &self.out {
            Some(out) => out.join("provider"),
            None => temporary
                .insert(TempDir::with_prefix("planproof-provider-").map_err(|it| it.to_string())?)
                .path()
                .to_owned(),
        };
        planproof_gocover::build(checkout, &folder).map_err(|error| error.to_string())
    }
}

fn status(report: &Report) -> ExitCode {
    match (report.findings.is_empty(), report.is_complete()) {
        (false, _) => ExitCode::from(FOUND),
        (true, false) => ExitCode::from(COULD_NOT_RUN),
        (true, true) => ExitCode::SUCCESS,
    }
}

fn show_progress(progress: &Progress) {
    let Progress { resource, cases, findings, elapsed, .. } = progress;
    eprint(&format!("{CLEAR_LINE}{} s, {cases} cases, {findings} found: {resource}", elapsed.as_secs()));
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
    numbers.filter(|&(number, count)| count > 0 && number <= count).ok_or("expected a share such as 2/4")
}
