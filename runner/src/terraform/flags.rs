//! The options that several of Terraform's commands share, and Go's way of spelling them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use planproof::engine::{Inputs, PlanMode, PlanOptions};
use planproof::{Diagnostic, Diagnostics};

use crate::options::{self, Variable};

/// Adds the arguments of `TF_CLI_ARGS` and `TF_CLI_ARGS_command` after the command, and gives each option two dashes.
pub fn in_long_form(mut arguments: Vec<OsString>) -> Result<Vec<OsString>, Diagnostic> {
    let word = |at: usize| arguments.get(at).map(|it| it.to_string_lossy().into_owned()).unwrap_or_default();
    let start = (1..arguments.len()).find(|at| !word(*at).starts_with('-')).unwrap_or(arguments.len());
    let is_group = ["state", "workspace", "providers"].contains(&word(start).as_str());
    let name = if is_group { format!("{}_{}", word(start), word(start + 1)) } else { word(start) };
    let after = (start + 1 + usize::from(is_group)).min(arguments.len());
    crate::environment::insert_arguments(&mut arguments, after, &name)?;
    // The last argument of `import` is an id, which may be any text.
    let options = arguments.len() - usize::from(name == "import" && arguments.len() > after + 1);
    for argument in &mut arguments[1..options] {
        if argument.to_str().is_some_and(|text| text.len() > 2 && text.starts_with('-') && !text.starts_with("--")) {
            *argument = ["-".as_ref(), argument.as_os_str()].into_iter().collect();
        }
    }
    Ok(arguments)
}

pub fn complaint(mistake: &clap::Error) -> String {
    let named = |kind| mistake.get(kind).map(|name| name.to_string().replacen("--", "-", 1)).unwrap_or_default();
    match mistake.kind() {
        ErrorKind::InvalidSubcommand => {
            format!("planproof does not support the command {:?}.", named(ContextKind::InvalidSubcommand))
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            format!("planproof supports this command only with a subcommand.\n\n{}", mistake.to_string().trim_end())
        }
        ErrorKind::UnknownArgument => {
            format!("planproof does not support {:?} in this command.", named(ContextKind::InvalidArg))
        }
        _ => mistake.to_string().trim_start_matches("error: ").trim_end().to_owned(),
    }
}

/// Go's boolean options: `-lock`, `-lock=true` or `-lock=false`.
pub trait Switch {
    fn switch(self, default: bool) -> Self;
}

impl Switch for Arg {
    fn switch(self, default: bool) -> Self {
        let valued = self.action(ArgAction::Set).num_args(0..=1).require_equals(true).value_name("BOOL");
        let valued = valued.value_parser(clap::builder::BoolishValueParser::new()).hide_possible_values(true);
        valued.default_missing_value("true").default_value(if default { "true" } else { "false" })
    }
}

/// Options that ask for what planproof always does.
#[derive(Args)]
pub struct Manner {
    /// Use no colour; these commands never do
    #[arg(long)]
    no_color: bool,
    /// These commands never ask: a missing value is an error
    #[arg(long, switch = false)]
    input: bool,
}

#[derive(Args)]
pub struct Locking {
    /// Lock the state
    #[arg(long, switch = true)]
    pub lock: bool,
    /// How long to wait for the lock, such as 30s
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = duration)]
    pub lock_timeout: Duration,
}

fn duration(text: &str) -> Result<Duration, String> {
    let signed: jiff::SignedDuration = if text == "0" { Ok(Default::default()) } else { text.parse() }
        .map_err(|_| "expected a duration such as 30s or 1m30s")?;
    signed.try_into().map_err(|_| "it is negative".into())
}

#[derive(Args)]
pub struct StateFlags {
    #[command(flatten)]
    pub locking: Locking,
    /// Read the state from this file
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct StateOutput {
    /// Write the state to this file
    #[arg(long, value_name = "FILE")]
    pub state_out: Option<PathBuf>,
    /// Keep the old state in this file, or nowhere if it is "-"
    #[arg(long, value_name = "FILE")]
    pub backup: Option<PathBuf>,
}

/// `-var` and `-var-file`, of which the later wins, over `TF_VAR_name`.
pub struct Variables(pub Inputs);

impl Variables {
    pub fn of_environment() -> Self {
        Self(Inputs::default().process_environment())
    }
}

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let add = |inputs: Inputs, variable| match variable {
            Variable::Text(name, text) => inputs.text(name, text),
            Variable::File(path) => inputs.file(path),
        };
        Ok(Self(options::Variables::from_arg_matches(matches)?.0.into_iter().fold(Self::of_environment().0, add)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl Args for Variables {
    fn augment_args(command: clap::Command) -> clap::Command {
        options::Variables::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

/// What every command that walks the configuration takes.
#[derive(Args)]
pub struct Operation {
    #[command(flatten)]
    manner: Manner,
    #[command(flatten)]
    pub state: StateFlags,
    #[command(flatten)]
    pub variables: Variables,
    /// How many operations run at once
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub parallelism: u32,
}

#[derive(Args)]
pub struct Planning {
    /// Plan to destroy everything
    #[arg(long, switch = false)]
    pub destroy: bool,
    /// Plan only to bring the state up to date
    #[arg(long, switch = false)]
    refresh_only: bool,
    /// Read each object before planning
    #[arg(long, switch = true)]
    refresh: bool,
    /// Plan only this and what it depends on
    #[arg(long, value_name = "ADDRESS")]
    target: Vec<String>,
    /// Replace this instance
    #[arg(long, value_name = "ADDRESS")]
    replace: Vec<String>,
    /// Run this action, and change nothing else
    #[arg(long, value_name = "ADDRESS")]
    invoke: Vec<String>,
    /// Let providers defer changes
    #[arg(long, switch = false)]
    pub allow_deferral: bool,
}

impl Planning {
    pub fn options(&self) -> Result<PlanOptions, Diagnostics> {
        let mut options = PlanOptions::of(match (self.destroy, self.refresh_only) {
            (true, true) => {
                let detail = "The -destroy and -refresh-only options are mutually-exclusive.";
                return Err(Diagnostic::error("Incompatible plan mode options", detail).into());
            }
            (true, _) => PlanMode::Destroy,
            (_, true) => PlanMode::RefreshOnly,
            _ => PlanMode::Normal,
        });
        options.skip_refresh = !self.refresh;
        (options.targets, options.replace) = (self.target.clone(), self.replace.clone());
        options.invoke = self.invoke.clone();
        Ok(options)
    }
}
