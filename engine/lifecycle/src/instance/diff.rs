//! Asks the provider what a change would do, and decides its action.

use std::sync::Arc;

use planproof_model::address::{AbsInstance, ProviderConfig};
use planproof_model::contract::{check_plan, go_path, propose_in};
use planproof_model::provider::{Deferred, PlanRequest, PlanResponse};
use planproof_model::schema::Schema;
use planproof_model::{Marks, Path, Value};

use super::{Remote, Subject, ignore_changes, same};
use crate::action::{Action, Reason};
use crate::explain::Stage;
use crate::plan::Change;
use crate::tasks::Outcome;

/// How a replacement is to go, if there is one.
#[derive(Clone, Copy)]
pub(super) struct Replacing {
    pub create_first: bool,
    pub forced: bool,
}

pub(super) struct Diff {
    pub change: Change,
    /// What references see. For a replacement, Terraform leaves the schema's sensitive marks off.
    pub visible: Value,
    pub deferred: Option<Deferred>,
}

impl Change {
    pub(super) fn blank(
        address: &AbsInstance,
        provider: &Arc<ProviderConfig>,
        schema: &Arc<Schema>,
        action: Action,
    ) -> Self {
        let null = Value::null(schema.block.ty().clone());
        Self {
            address: address.clone(),
            previous_address: None,
            deposed: None,
            action,
            reason: None,
            before: null.clone(),
            after: null,
            before_identity: Value::default(),
            after_identity: Value::default(),
            replace_paths: Vec::new(),
            importing: None,
            generated_config: None,
            provider: provider.clone(),
            schema: schema.clone(),
            private: Vec::new(),
        }
    }
}

impl Subject<'_> {
    /// A change from nothing to nothing, to be filled in.
    pub(super) fn change(&self, action: Action) -> Change {
        let previous_address = self.walk.brief.moved.and_then(|moved| moved.get(self.address)).cloned();
        Change { previous_address, ..Change::blank(self.address, &self.connection.address, &self.schema, action) }
    }

    pub(super) async fn diff(&self, current: Option<&Remote>, written: &Value, replacing: Replacing) -> Outcome<Diff> {
        self.validate(written).await?;
        let schema = &self.schema.block;
        let current = current.filter(|current| !current.value.is_null());
        let tainted = current.filter(|current| current.tainted);
        let nothing = Remote { value: self.null(), ..Remote::default() };
        let prior = current.filter(|current| !current.tainted).unwrap_or(&nothing);
        let restore = |schema, prior: &Value, config: &Value| match self.block {
            Some(block) => ignore_changes::restore(&block.lifecycle, schema, prior, config),
            None => config.clone(),
        };

        let config = restore(Some(schema), &prior.value, written);
        let (old, wanted) = (prior.value.unmarked_deep(), config.unmarked_deep());
        let mut answer = self.ask(&old, &wanted, prior.identity.clone(), prior.private.clone()).await;
        self.hear(std::mem::take(&mut answer.diagnostics))?;
        let mut deferred = self.deferral(answer.deferred)?;
        let mut planned = self.accept(Stage::Plan, "plan", answer.planned)?;
        if deferred.is_none() {
            let violations = check_plan(schema, &old, &wanted, &planned);
            self.expect(answer.legacy_type_system, Stage::Plan, "plan", violations, &[&config, &prior.value])?;
        }
        if answer.legacy_type_system {
            planned = restore(None, &old, &planned);
        }

        let replace_paths = self.replace_paths(&old, &planned, answer.requires_replace)?;
        let replacement = if replacing.create_first { Action::CreateThenDelete } else { Action::DeleteThenCreate };
        let mut after = self.marked_like(&planned, &config);
        let (action, reason) = match (tainted, old.is_null()) {
            (Some(_), _) => (replacement, Some(Reason::ReplaceBecauseTainted)),
            (None, true) => (Action::Create, None),
            _ if replacing.forced => (replacement, Some(Reason::ReplaceByRequest)),
            _ if !replace_paths.is_empty() => (replacement, Some(Reason::ReplaceBecauseCannotUpdate)),
            _ if same(&planned, &old) && same_marks(&after, &prior.value) => (Action::NoOp, None),
            _ => (Action::Update, None),
        };
        self.check_identity(&answer.identity, matches!(action, Action::NoOp | Action::Update))?;

        let (mut visible, mut identity, mut private) = (after.clone(), answer.identity, answer.private);
        if action.is_replace() && tainted.is_none() {
            // The successor starts from nothing, so `ignore_changes` has nothing to keep.
            let answer = self.ask(&nothing.value, &written.unmarked_deep(), identity, private).await;
            if answer.diagnostics.has_errors() {
                self.hear(answer.diagnostics)?;
            }
            deferred = deferred.or(self.deferral(answer.deferred)?);
            self.check_identity(&answer.identity, false)?;
            let planned = self.accept(Stage::Plan, "plan", answer.planned)?;
            visible = planned.marked_at(&config.marked_paths(Marks::SENSITIVE), Marks::SENSITIVE);
            (after, identity, private) = (schema.mark_sensitive(&visible), answer.identity, answer.private);
            if self.walk.store.rules().marks_count {
                visible = after.clone();
            }
        }
        let change = Change {
            reason,
            before: tainted.unwrap_or(prior).value.clone(),
            after,
            before_identity: prior.identity.clone(),
            after_identity: identity,
            replace_paths,
            private,
            ..self.change(action)
        };
        Ok(Diff { change, visible, deferred })
    }

    /// A null `config` asks about a deletion.
    async fn ask(&self, prior: &Value, config: &Value, identity: Value, private: Vec<u8>) -> PlanResponse {
        let proposed = if config.is_null() {
            config.clone()
        } else {
            propose_in(self.walk.store.configuration.config.root.dialect, &self.schema.block, prior, config)
        };
        let request = (PlanRequest::default().type_name(self.address.resource.type_name.clone()))
            .prior(prior.clone())
            .proposed(proposed)
            .config(config.clone())
            .identity(identity)
            .private(private)
            .provider_meta(self.provider_meta())
            .client(self.walk.client());
        self.provider.plan(request).await
    }

    /// Of the paths that the provider names, those that do change.
    fn replace_paths(&self, prior: &Value, planned: &Value, named: Vec<Path>) -> Outcome<Vec<Path>> {
        let mut changing = Vec::new();
        for path in named.into_iter().filter(|_| !prior.is_null()) {
            let is_same = match (prior.at(&path), part_of(planned, &path)) {
                (Some(old), Some(new)) => same(old, new),
                (Some(only), None) | (None, Some(only)) => only.is_null(),
                (None, None) => {
                    let fault = format_args!(
                        "has indicated \"requires replacement\" on {} for a non-existent attribute path {}",
                        self.address,
                        go_path(&path)
                    );
                    return Err(self.blame("Provider produced invalid plan", fault));
                }
            };
            let member = || self.schema.block.members_along(&path).last()?.as_attribute();
            if !is_same || (self.schema.block.has_write_only() && member().is_some_and(|it| it.write_only)) {
                changing.push(path);
            }
        }
        let mut seen = std::collections::HashSet::new();
        if changing.len() > 1 {
            changing.retain(|path| seen.insert(path.clone()));
        }
        Ok(changing)
    }

    pub(super) async fn diff_deletion(&self, current: &Remote) -> Outcome<(Change, Option<Deferred>)> {
        let change = Change {
            before: current.value.clone(),
            before_identity: current.identity.clone(),
            private: current.private.clone(),
            ..self.change(Action::Delete)
        };
        if !self.connection.schema.capabilities.plan_destroy {
            return Ok((change, None));
        }
        let (old, identity) = (current.value.unmarked_deep(), current.identity.clone());
        let answer = self.ask(&old, &self.null(), identity, current.private.clone()).await;
        self.hear(answer.diagnostics)?;
        let deferred = self.deferral(answer.deferred)?;
        self.check_identity(&answer.identity, true)?;
        if !answer.planned.is_null() && deferred.is_none() {
            let fault = format_args!("planned a non-null destroy value for {}", self.address);
            return Err(self.blame("Provider produced invalid plan", fault));
        }
        Ok((Change { after_identity: answer.identity, private: answer.private, ..change }, deferred))
    }
}

/// The part at a path, or the unknown value that it is somewhere inside.
fn part_of<'a>(value: &'a Value, path: &Path) -> Option<&'a Value> {
    path.chunks(1).try_fold(value, |value, step| if value.is_unknown() { Some(value) } else { value.at(step) })
}

pub(super) fn same_marks(left: &Value, right: &Value) -> bool {
    left.marked_paths(Marks::SENSITIVE) == right.marked_paths(Marks::SENSITIVE)
}
