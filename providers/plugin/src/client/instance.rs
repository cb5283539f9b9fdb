//! One provider configuration, served by whichever process is fit for it at the time.

use std::sync::{Arc, Mutex, Weak};

use planproof_model::{Diagnostic, Diagnostics, Value};
use tokio::sync::OnceCell;

use super::catalog::Catalog;
use super::plugin::{Location, Settings};
use super::process::Process;
use super::session::{Pool, Session, Setup};
use super::starter::Starter;
use super::{lock, no_errors};
use crate::proto::{self, calls};
use crate::translate::Subject;

/// The Go libraries hold on to some memory for every call, so a kept process is not kept for ever. After so many calls
/// it is not lent to another instance,
const CALLS_BEFORE_RETIRING: usize = 2_000;
/// and after so many its own instance gets a new one for its next phase.
const MOST_CALLS: usize = 10_000;

/// What a plugin's instances have in common.
#[derive(Default)]
pub(super) struct Shared {
    catalog: OnceCell<Catalog>,
    pool: Pool,
    starter: Starter,
    /// The one process of all instances that are never configured.
    unconfigured: tokio::sync::Mutex<Option<Arc<Process>>>,
    /// The configuration in use in an attached provider, which all instances must share.
    attached: Mutex<Weak<proto::ConfigureRequest>>,
    /// The connection to an attached provider, which serves all instances of one command.
    connection: Mutex<Option<Arc<Process>>>,
}

/// Whom else an instance's process may serve.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tenure {
    Fresh,
    /// Another instance before it, and the next one after it.
    Kept,
    /// All that are never configured, at once.
    Shared,
}

pub(super) struct Instance {
    settings: Arc<Settings>,
    shared: Arc<Shared>,
    tenure: Tenure,
    state: tokio::sync::Mutex<State>,
}

#[derive(Default)]
struct State {
    setup: Setup,
    session: Option<Session>,
}

/// What a call needs of a process.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needs {
    /// Terraform validates and calls functions before it configures.
    Nothing,
    Configuration,
}

impl Instance {
    pub(super) fn new(settings: Arc<Settings>, shared: Arc<Shared>, tenure: Tenure) -> Self {
        Self { settings, shared, tenure, state: Default::default() }
    }

    pub(super) async fn catalog(&self) -> Result<&Catalog, Diagnostics> {
        let fetch = async || Catalog::fetch(&self.process(Needs::Nothing).await?).await;
        self.shared.catalog.get_or_try_init(|| Box::pin(fetch())).await
    }

    pub(super) async fn process(&self, needs: Needs) -> Result<Arc<Process>, Diagnostics> {
        if self.tenure == Tenure::Shared && needs == Needs::Nothing {
            return self.shared_process().await;
        }
        let mut state = self.state.lock().await;
        Ok(self.session(&mut state, needs).await?.process.clone())
    }

    async fn shared_process(&self) -> Result<Arc<Process>, Diagnostics> {
        let mut shared = self.shared.unconfigured.lock().await;
        match shared.as_ref().filter(|it| it.is_usable() && it.calls() < MOST_CALLS) {
            Some(process) => Ok(process.clone()),
            None => Ok(shared.insert(Box::pin(self.start()).await?.process).clone()),
        }
    }

    /// A process that has accepted a `provider` block is not asked about it again, as it is not configured again.
    pub(super) async fn validate_once(&self, config: Value) -> Diagnostics {
        let is_accepted =
            |session: &Session| session.process.is_usable() && session.validated.as_ref() == Some(&config);
        if self.state.lock().await.session.as_ref().is_some_and(is_accepted) {
            return Diagnostics::new();
        }
        let said: Diagnostics =
            self.exchange(calls::ValidateProviderConfig, Needs::Nothing, Subject::Provider, config.clone()).await;
        if let Some(session) = &mut self.state.lock().await.session {
            session.validated = Some(config).filter(|_| said.is_empty());
        }
        said
    }

    /// Makes `request` the configuration, and gives the provider's answer to it, old or new.
    pub(super) async fn configure_provider(
        &self,
        request: proto::ConfigureRequest,
    ) -> Result<proto::Outcome, Diagnostics> {
        let mut state = self.state.lock().await;
        state.setup.provider = None;
        state.setup.provider = Some(self.claim(request)?);
        let session = self.session(&mut state, Needs::Configuration).await?;
        Ok(session.provider.as_ref().map(|(_, answer)| answer.clone()).unwrap_or_default())
    }

    /// The same for a state store.
    pub(super) async fn configure_store(
        &self,
        request: proto::ConfigureStoreRequest,
    ) -> Result<proto::ConfigureStoreResponse, Diagnostics> {
        let name = request.type_name.clone();
        let mut state = self.state.lock().await;
        state.setup.stores.insert(name.clone(), request);
        let session = self.session(&mut state, Needs::Configuration).await;
        let answer = session.map(|session| session.stores[&name].1.clone());
        answer.inspect_err(|_| _ = state.setup.stores.remove(&name))
    }

    /// Asks the calls under way to end. Providers do not recover from that, so later calls go to
    /// another process.
    pub(super) async fn interrupt(&self) {
        let session = self.state.lock().await.session.take();
        if let Some(session) = session {
            _ = session.process.call::<calls::StopProvider>(&[proto::Empty {}]).await;
        }
    }

    pub(super) async fn finish_phase(&self) {
        self.state.lock().await.session.take_if(|session| session.process.calls() >= MOST_CALLS);
    }

    async fn session<'a>(&self, state: &'a mut State, needs: Needs) -> Result<&'a mut Session, Diagnostics> {
        let State { setup, session } = state;
        let unfit = |it: &mut Session| !it.process.is_usable() || (needs == Needs::Configuration && !it.suits(setup));
        if let Some(unfit) = session.take_if(unfit) {
            self.release(unfit);
        }
        let session = match session {
            Some(session) => session,
            None => {
                session.insert(match (self.tenure == Tenure::Kept).then(|| self.shared.pool.take(setup)).flatten() {
                    Some(idle) => idle,
                    None => Box::pin(self.start()).await?,
                })
            }
        };
        if needs == Needs::Configuration {
            session.configure(setup).await?;
        }
        Ok(session)
    }

    async fn start(&self) -> Result<Session, Diagnostics> {
        if let Some(open) = lock(&self.shared.connection).clone().filter(|open| open.is_usable()) {
            return Ok(Session::new(open));
        }
        let another_follows = self.tenure == Tenure::Fresh && !self.settings.is_for_one_command;
        let session = Session::new(Process::start(&self.settings, &self.shared.starter, another_follows).await?.into());
        let is_new = matches!(self.settings.location, Location::Binary(_));
        if !is_new && self.settings.is_for_one_command {
            *lock(&self.shared.connection) = Some(session.process.clone());
        }
        if is_new && self.shared.catalog.get().is_some_and(|catalog| catalog.ask_each_process) {
            no_errors(&session.process.call::<calls::GetProviderSchema>(&[proto::Empty {}]).await?.diagnostics)?;
        }
        Ok(session)
    }

    fn release(&self, session: Session) {
        let ours = matches!(self.settings.location, Location::Binary(_));
        if ours
            && self.tenure == Tenure::Kept
            && session.process.is_usable()
            && session.process.calls() < CALLS_BEFORE_RETIRING
        {
            self.shared.pool.put(session);
        }
    }

    /// Refuses a configuration that would mix with another in an attached provider's one process.
    fn claim(&self, request: proto::ConfigureRequest) -> Result<Arc<proto::ConfigureRequest>, Diagnostic> {
        let (Location::Attached(source, _), false) = (&self.settings.location, self.settings.is_for_one_command) else {
            return Ok(Arc::new(request));
        };
        let mut attached = lock(&self.shared.attached);
        let in_use = attached.upgrade().unwrap_or_else(|| Arc::new(request.clone()));
        if in_use.config != request.config {
            let detail =
                format!("The attached provider {source} is one process, and cannot hold two configurations at once.");
            let help = "run it from its binary, with `Plugin::at`, and each configuration gets a process";
            return Err(Diagnostic::error("Conflicting provider configurations", detail).with_help(help));
        }
        *attached = Arc::downgrade(&in_use);
        Ok(in_use)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some(session) = self.state.get_mut().session.take() {
            self.release(session);
        }
    }
}
