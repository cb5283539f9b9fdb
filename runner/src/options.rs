//! Options that several commands share.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::Duration;

use planproof::suite::Messages;
use planproof::{Diagnostic, Diagnostics, Renderer};
use planproof_plugin::Plugin;

#[derive(clap::Args, Clone)]
pub struct Shared {
    /// Use this executable for a provider, by its name or source address, which can be left out for
    /// terraform-provider-NAME; may be repeated
    #[arg(long = "provider", value_name = "NAME=BINARY", value_parser = provider)]
    pub providers: Vec<(String, String)>,
    /// Set a root variable; may be repeated
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
    pub variables: Vec<(String, String)>,
    /// Set root variables from a file, relative to DIR; --var wins; may be repeated
    #[arg(long = "var-file", value_name = "FILE")]
    pub variable_files: Vec<PathBuf>,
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
    Ok((name.to_owned(), value.to_owned()))
}
