//! The main function of a provider's binary.

use std::env;
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use planproof_model::provider::Provider;
use tokio::signal::unix::{SignalKind, signal};

use super::listener::Listener;
use super::{Server, tls};
use crate::{conventions, reattach};

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

const NOT_A_COMMAND: &str =
    "This binary is a Terraform provider: Terraform or OpenTofu starts it when a configuration needs it.
To run it yourself and have them attach to it, give it --debug, or --debug=NAMESPACE/NAME.";

/// Makes this program a provider that Terraform and OpenTofu can run, over protocol 6.
///
/// ```no_run
/// # use planproof_model::{Diagnostics, provider::*, schema::ProviderSchema};
/// # #[derive(Default)] struct Cloud;
/// # #[async_trait] impl Provider for Cloud {
/// #     async fn schema(&self) -> Result<std::sync::Arc<ProviderSchema>, Diagnostics> { Ok(Default::default()) }
/// # }
/// fn main() -> std::process::ExitCode {
///     planproof_plugin::serve(Cloud::default())
/// }
/// ```
///
/// It brings its own tokio runtime, so call it from a plain `main`. Standard output belongs to
/// the protocol; Terraform logs what goes to standard error.
///
/// With the argument `--debug`, the provider runs until Ctrl-C and prints the
/// `TF_REATTACH_PROVIDERS` that leads Terraform to it. `--debug=acme/cloud` gives the source address
/// that configurations know it by; otherwise `terraform-provider-NAME` is `hashicorp/NAME`.
#[must_use = "return it from `main`"]
pub fn serve(provider: impl Provider) -> ExitCode {
    let outcome = match debug_source() {
        Some(source) => debug(provider, &source),
        None => run(Arc::new(provider)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// The source address to be attached under, if the arguments ask for that.
fn debug_source() -> Option<String> {
    let arguments: Vec<String> = env::args_os().map(|argument| argument.to_string_lossy().into()).collect();
    let (program, options) = arguments.split_first()?;
    let own_name = || conventions::provider_name(program.as_ref()).unwrap_or("provider").to_owned();
    // Go's providers take `-debug`.
    options.iter().find_map(|option| match option.trim_start_matches('-').strip_prefix("debug")? {
        "" => Some(own_name()),
        source => source.strip_prefix('=').map(str::to_owned),
    })
}

fn run(provider: Arc<dyn Provider>) -> Outcome {
    if env::var(conventions::MAGIC_COOKIE.0).as_deref() != Ok(conventions::MAGIC_COOKIE.1) {
        return Err(NOT_A_COMMAND.into());
    }
    let client_certificate = env::var(conventions::CERTIFICATE_VARIABLE).ok().filter(|pem| !pem.is_empty());
    let tls = client_certificate.map(|pem| tls::acceptor(&pem)).transpose();
    let (acceptor, certificate) = tls.map_err(|error| format!("Cannot set up TLS: {error}"))?.unzip();
    let listener = Listener::start(provider, acceptor)?;
    listener.runtime().block_on(async {
        // Ctrl-C reaches Terraform too, which lets the calls under way finish and then stops us.
        let _ignored = signal(SignalKind::interrupt())?;
        let mut terminate = signal(SignalKind::terminate())?;
        writeln!(io::stdout(), "1|6|unix|{}|grpc|{}", listener.socket().display(), certificate.unwrap_or_default())?;
        tokio::select! {
            () = listener.shutdown_requested() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    })
}

fn debug(provider: impl Provider, source: &str) -> Outcome {
    let server = Server::start(provider)?;
    server.0.runtime().block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let quoted = server.reattach_providers(source).replace('\'', r"'\''");
        let advice = "Provider started. To attach Terraform to it, set this in its environment:";
        writeln!(io::stdout(), "{advice}\n\n\t{}='{quoted}'\n", reattach::VARIABLE)?;
        tokio::select! {
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    })
}
