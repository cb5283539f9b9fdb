//! Options that several commands share.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches};
use planproof::leftovers::{self, Rescue};
use planproof::suite::Messages;
use planproof::{Diagnostic, Diagnostics, Dialect, Renderer};
use planproof_plugin::Plugin;

#[derive(clap::Args, Clone)]
pub struct Shared {
    /// Use this executable for a provider, by its name or source address, which can be left out for
    /// terraform-provider-NAME; may be repeated
    #[arg(long = "provider", value_name = "NAME=BINARY", value_parser = provider)]
    pub providers: Vec<(String, String)>,
    #[command(flatten)]
    pub variables: Variables,
    /// Whose language and rules to follow: terraform or opentofu [default: $PLANPROOF_DIALECT, or terraform]
    #[arg(long, value_name = "NAME")]
    pub dialect: Option<Dialect>,
    /// How long each provider call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 1200, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Keep each provider's process from phase to phase: quicker, but it hides bugs that Terraform shows
    #[arg(long)]
    pub keep_providers: bool,
    /// Use no colour, even on a terminal
    #[arg(long)]
    no_color: bool,
}

/// Keeps the states of a run in `folder` from the first interrupt on, since a second one ends the process.
pub fn rescue(folder: PathBuf, is_interrupted: impl Fn() -> bool + Send + 'static) -> Rescue {
    Rescue::start(folder, is_interrupted, |file| {
        crate::eprint(&format!("Interrupted: cleaning up. If that is cut short, {}\n", leftovers::advice(file)));
    })
}

impl Shared {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    /// A provider runs in the root module's folder, as under Terraform.
    pub fn set_up(&self, plugin: Plugin, folder: &Path) -> Plugin {
        plugin.current_dir(folder).call_timeout(self.timeout())
    }

    pub fn named_plugins(&self, folder: &Path) -> Vec<(String, Plugin)> {
        self.providers.iter().map(|(name, binary)| (name.clone(), self.set_up(Plugin::at(binary), folder))).collect()
    }

    pub fn missing_binaries(&self) -> impl Iterator<Item = Diagnostic> {
        self.providers.iter().filter(|(_, binary)| !Path::new(binary).exists()).map(|(name, binary)| {
            Diagnostic::error("Missing provider binary", format!("There is no {binary}, which was given for {name}."))
        })
    }

    pub fn complain(&self, errors: Diagnostics) {
        crate::eprint(&Messages::from(errors).render(&self.renderer(&std::io::stderr())));
    }

    pub fn renderer(&self, stream: &impl IsTerminal) -> Renderer {
        if self.no_color { Renderer::plain() } else { Renderer::for_stream(stream) }
    }
}

/// `--var` and `--var-file`, in the order given.
#[derive(Clone)]
pub struct Variables(pub Vec<Variable>);

#[derive(Clone)]
pub enum Variable {
    Text(String, String),
    File(PathBuf),
}

impl clap::FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |name| {
            let values = matches.get_many::<Variable>(name).into_iter().flatten().cloned();
            matches.indices_of(name).into_iter().flatten().zip(values)
        };
        Ok(Self(given("var").chain(given("var-file")).collect::<BTreeMap<_, _>>().into_values().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl clap::Args for Variables {
    fn augment_args(command: clap::Command) -> clap::Command {
        let repeated = |name: &'static str| Arg::new(name).long(name).action(ArgAction::Append);
        let text = |text: &str| assignment(text).map(|(name, value)| Variable::Text(name, value));
        let file = |path: &str| Ok::<_, Infallible>(Variable::File(path.into()));
        let help = "Set root variables from a file, relative to the module. Of these and --var, the later wins";
        command
            .arg(repeated("var").value_name("NAME=VALUE").value_parser(text).help("Set a root variable"))
            .arg(repeated("var-file").value_name("FILE").value_parser(file).help(help))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

fn provider(text: &str) -> Result<(String, String), &'static str> {
    let by_file_name = |problem| {
        let versioned = Path::new(text).file_name().and_then(|name| name.to_str()?.strip_prefix("terraform-provider-"));
        let name = versioned.and_then(|rest| rest.split('_').next()).ok_or(problem)?;
        Ok::<_, &str>((name.to_owned(), text.to_owned()))
    };
    assignment(text).or_else(by_file_name)
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected a name, \"=\" and a value")?;
    if name.ends_with(' ') {
        return Err("there is a space before \"=\"");
    }
    Ok((name.to_owned(), value.to_owned()))
}
