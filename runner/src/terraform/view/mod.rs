//! What the commands print: Terraform's text, or under `-json` its events.

mod diagnostic;
mod progress;
mod results;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use planproof::engine::{Configuration, ProviderSchemas, Report};
use planproof::render::{Secrets, printable};
use planproof::{Diagnostics, Dialect, State, Value};
use serde_json::{Value as Json, json};

pub use diagnostic::to_json as diagnostic_json;
pub use results::output_json;

/// The message and the members of the event that starts a stream.
pub fn version_event(dialect: Dialect) -> (String, Json) {
    let planproof::model::Rules { product, program, version, stream_version, .. } = dialect.rules();
    (format!("{product} {version}"), json!({ *program: version, "ui": stream_version }))
}

pub fn event_line(dialect: Dialect, level: &str, kind: &str, message: &str, mut event: Json) -> String {
    let (now, module) = (format!("{:.6}", jiff::Timestamp::now()), format!("{}.ui", dialect.rules().program));
    let head = [("@level", level), ("@message", message), ("@module", &module), ("@timestamp", &now)];
    head.into_iter().chain([("type", kind)]).for_each(|(name, text)| event[name] = text.into());
    format!("{event}\n")
}

/// Its clones share what it has learnt.
#[derive(Clone)]
pub struct View {
    is_json: bool,
    learnt: Arc<Mutex<Learnt>>,
}

/// Secrets are worked out only when there is something to hide them in.
#[derive(Default)]
struct Learnt {
    warnings: Diagnostics,
    values: Vec<Value>,
    states: Vec<State>,
    configuration: Option<Arc<Configuration>>,
    schemas: ProviderSchemas,
}

impl View {
    pub fn text() -> Self {
        Self { is_json: false, learnt: Arc::default() }
    }

    pub fn new(is_json: bool) -> Self {
        let view = Self { is_json, ..Self::text() };
        let (message, versions) = version_event(crate::environment::dialect());
        view.event("version", &message, versions);
        view
    }

    /// A line of text, or an event that holds it.
    pub fn say(&self, line: &str) {
        self.either("log", line, json!({}));
    }

    /// Text that has no event.
    pub fn show(&self, text: &str) {
        if !self.is_json {
            crate::print(&printable(text));
        }
    }

    fn either(&self, kind: &str, message: &str, members: Json) {
        self.show(&format!("{message}\n"));
        self.event(kind, message, members);
    }

    pub fn event(&self, kind: &str, message: &str, members: Json) {
        self.log("info", kind, message, members);
    }

    fn log(&self, level: &str, kind: &str, message: &str, event: Json) {
        if self.is_json {
            crate::print(&event_line(crate::environment::dialect(), level, kind, message, event));
        }
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps warnings for the end, and gives errors back.
    pub fn hear(&self, said: Diagnostics) -> Result<(), Diagnostics> {
        if said.has_errors() {
            return Err(said);
        }
        self.learnt().warnings.extend(said);
        Ok(())
    }

    /// Learns an operation's secrets, and then hears what it said.
    pub fn absorb(&self, report: &mut Report) -> Result<(), Diagnostics> {
        self.hide(std::mem::take(&mut report.secrets));
        self.learnt().schemas.0.extend(report.schemas.0.clone());
        self.hear(std::mem::take(&mut report.diagnostics))
    }

    pub fn hide(&self, marked: impl IntoIterator<Item = Value>) {
        self.learnt().values.extend(marked);
    }

    pub fn hide_in_state(&self, state: &State) {
        self.learnt().states.push(state.clone());
    }

    pub fn hide_in_configuration(&self, configuration: &Arc<Configuration>) {
        self.learnt().configuration = Some(configuration.clone());
    }

    pub fn secrets(&self) -> Secrets {
        let (learnt, mut secrets) = (self.learnt(), Secrets::default());
        learnt.values.iter().for_each(|value| secrets.add(value));
        learnt.states.iter().for_each(|state| secrets.add_state(state));
        let schemas: Vec<_> = learnt.schemas.0.values().map(|schema| &**schema).collect();
        secrets.add_declared(learnt.configuration.as_deref(), &schemas);
        secrets
    }

    /// The warnings so far and these, in Terraform's order.
    pub fn take_diagnostics(&self, last: Diagnostics) -> Diagnostics {
        let mut all = std::mem::take(&mut self.learnt().warnings);
        all.extend(last);
        diagnostic::sort(&mut all);
        all
    }

    /// Prints the warnings so far and these.
    pub fn finish(&self, last: Diagnostics) {
        let all = self.take_diagnostics(last);
        if all.is_empty() {
            return;
        }
        let secrets = self.secrets();
        if !self.is_json {
            let warnings = diagnostic::consolidated(all.warnings());
            crate::print(&warnings.iter().map(|it| diagnostic::to_text(it, &secrets)).collect::<String>());
            crate::eprint(&all.errors().map(|it| diagnostic::to_text(it, &secrets)).collect::<String>());
            return crate::eprint(
                &all.errors().filter_map(|it| diagnostic::explanation(it, &secrets)).collect::<String>(),
            );
        }
        for one in &all {
            let (level, heading) = if one.is_error() { ("error", "Error") } else { ("warn", "Warning") };
            let message = format!("{heading}: {}", secrets.scrub_sparingly(&one.summary));
            self.log(level, "diagnostic", &message, json!({ "diagnostic": diagnostic::to_json(one, &secrets) }));
        }
    }
}
