//! Reads a data source, while planning if it can be and during apply if not.

use std::sync::Arc;

use planproof_model::address::{AbsInstance, ProviderConfig};
use planproof_model::contract::{check_known, check_shape, propose_read};
use planproof_model::provider::Deferred;
use planproof_model::{Diagnostic, Severity, Value};

use super::stored::first;
use super::{Remote, Subject};
use crate::action::{Action, Reason};
use crate::checks::CheckStatus;
use crate::context::{Rule, Walk};
use crate::engine::{Progress, Work};
use crate::explain::{PROVIDER_BUG, Stage};
use crate::graph::NodeId;
use crate::plan::Change;
use crate::tasks::Outcome;
use crate::values::{ANYTHING, Phase};

impl Subject<'_> {
    /// `must_wait` says that something it depends on has changes planned.
    pub async fn plan_read(&mut self, node: NodeId, must_wait: bool) -> Outcome {
        self.refuse_self_reference()?;
        self.judge(Rule::Precondition).await?;
        let config = self.config().await?;
        let placeholder = || self.marked_like(&propose_read(&self.schema.block, &config.unmarked_deep()), &config);
        let is_checked = self.block.is_some_and(|block| block.check.is_some());

        let (value, reason, deferred) = if !config.is_wholly_known() {
            (None, Some(Reason::ReadBecauseConfigUnknown), None)
        } else if must_wait || self.walk.is_held_back(node) {
            (None, Some(Reason::ReadBecauseDependencyPending), None)
        } else {
            let (value, deferred) = self.read_or_warn(&config).await?.unzip();
            let deferred = deferred.flatten();
            let reason = deferred.map(|_| Reason::ReadBecauseDependencyPending);
            (
                value.or_else(|| Some(placeholder())),
                reason.or(is_checked.then_some(Reason::ReadBecauseCheckNested)),
                deferred,
            )
        };
        let is_read = value.is_some() && deferred.is_none();
        let value = value.unwrap_or_else(|| if self.walk.plans_nothing() { ANYTHING } else { placeholder() });
        self.store(None, is_read.then(|| Remote { value: value.clone(), ..Remote::default() }).as_ref());
        self.publish(
            node,
            Some(value.clone()).filter(|value| is_read || !self.walk.plans_nothing() || !value.is_unknown()),
        );
        if reason.is_some() && (!self.walk.plans_nothing() || deferred.is_some()) {
            let change = Change { reason, after: value.clone(), ..self.change(Action::Read) };
            if !self.record(node, change, deferred) {
                return Ok(());
            }
        }
        self.site.own = Some(value);
        self.judge(Rule::Postcondition).await
    }

    pub(super) async fn apply_read(&mut self, node: NodeId) -> Outcome {
        self.judge(Rule::Precondition).await?;
        let config = self.config().await?;
        if let Some((value, None)) = self.read_or_warn(&config).await? {
            self.store(None, Some(&Remote { value: value.clone(), ..Remote::default() }));
            self.walk.store.forget_whole(self.site.frame, node);
            self.site.own = Some(value);
        }
        self.judge(Rule::Postcondition).await
    }

    /// In a check block, a failed read is only a warning, and gives nothing.
    async fn read_or_warn(&self, config: &Value) -> Outcome<Option<(Value, Option<Deferred>)>> {
        let read = self.read(config).await;
        let Some(check) = self.block.and_then(|block| block.check.as_ref()) else { return read.map(Some) };
        if read.is_err() {
            let (own, check) =
                (self.address.to_string(), self.walk.qualified(self.site.frame, format_args!("check.{check}")));
            let mut failure = None;
            for said in
                self.walk.report.borrow_mut().diagnostics.iter_mut().filter(|it| it.address.as_ref() == Some(&own))
            {
                failure = failure.or(said.is_error().then(|| said.summary.clone()));
                (said.severity, said.address) = (Severity::Warning, Some(check.clone()));
            }
            self.walk.record_check(check, CheckStatus::Fail, failure);
        }
        Ok(read.ok())
    }

    async fn read(&self, config: &Value) -> Outcome<(Value, Option<Deferred>)> {
        self.validate(config).await?;
        self.walk.begin(Action::Read, self.address, &self.null());
        let read = self.ask_for_data(config).await;
        let object = read.as_ref().map(|(value, _)| value.clone()).unwrap_or_default();
        self.walk.engine.tell(Work::Change(Action::Read), Progress::of(&read), self.address, &object);
        read
    }

    async fn ask_for_data(&self, config: &Value) -> Outcome<(Value, Option<Deferred>)> {
        let mut response = self.provider.read_data(self.config_request(config.unmarked_deep())).await;
        let is_echoed = self.connection.address.source.is_builtin() && self.walk.store.rules().echoes_unread_states;
        if is_echoed && response.diagnostics.has_errors() {
            response.diagnostics.push(Diagnostic::error(format!("{}: Unable to read remote state", self.address), ""));
        }
        self.hear(response.diagnostics)?;
        let deferred = self.deferral(response.deferred)?;
        self.require(Stage::ReadData, "read", check_shape(self.schema.block.ty(), &response.value), &[config])?;
        let value = match deferred {
            Some(_) => propose_read(&self.schema.block, &config.unmarked_deep()),
            None if response.value.is_null() => {
                let (provider, address) = (self.connection.address.to_string(), self.address);
                let detail = format!("Provider {provider:?} produced a null value for {address}.\n\n{PROVIDER_BUG}");
                return Err(self.fail("Provider produced null object", detail));
            }
            None => {
                self.require(Stage::ReadData, "read", first(check_known(&response.value)), &[config])?;
                self.refuse_infinity(&response.value)?;
                self.typed(response.value)
            }
        };
        Ok((self.marked_like(&value, config), deferred))
    }
}

impl Walk<'_> {
    /// A data source leaves the state at once, except that a destroy keeps it while it may be needed.
    pub(crate) fn drop_data_source(&self, address: &AbsInstance, provider: &Arc<ProviderConfig>) {
        if self.phase() != Phase::PlanDestroy {
            return self.store.state.lock().put(address, None, provider, None);
        }
        let change = Change::blank(address, provider, &Arc::default(), Action::Delete);
        self.draft.borrow_mut().changes.add(change);
    }
}
