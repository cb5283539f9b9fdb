//! Carries out one planned change. Whatever the provider says exists is stored, also when it fails.

use planproof_model::address::{AbsInstance, Mode};
use planproof_model::contract::{check_compatible, check_known};
use planproof_model::provider::ApplyRequest;
use planproof_model::{Diagnostic, Text, Value};

use super::diff::{Replacing, same_marks};
use super::{PROVIDER_BUG, Remote, Subject, same};
use crate::action::Action;
use crate::context::{Rule, Walk};
use crate::engine::{Progress, Work};
use crate::explain::Stage;
use crate::graph::NodeId;
use crate::plan::Change;
use crate::tasks::{Failed, Outcome, TaskId};

impl Walk<'_> {
    pub(crate) async fn make(&self, task: TaskId, position: usize) -> Outcome {
        let Some(plan) = self.brief.plan else { return Ok(()) };
        let change = &plan.changes[position];
        let Some((node, block)) = self.graph.block_of(&change.address) else {
            return Subject::stored(self, &change.address, &change.provider)?.config().await.map(drop);
        };
        let site = self.site_of(node, &change.address);
        let mut subject = Subject::served_by(self, &change.address, &change.provider, Some(block), site)?;
        match change.address.resource.mode {
            Mode::Data => subject.apply_read(node).await,
            _ => subject.make(task, node, change, self.brief.deposed_keys.get(&position)).await,
        }
    }

    pub(crate) async fn remove(&self, position: usize, deposed: Option<&Text>) -> Outcome {
        let Some(change) = self.brief.plan.map(|plan| &plan.changes[position]) else { return Ok(()) };
        if change.action == Action::Forget || change.is_data_removal() {
            if change.action == Action::Forget {
                Subject::stored(self, &change.address, &change.provider)?.load(deposed).await?;
            }
            self.store.state.lock().put(&change.address, deposed, &change.provider, None);
            return Ok(());
        }
        Subject::stored(self, &change.address, &change.provider)?.delete(change, deposed).await
    }

    /// Notes that an operation begins.
    pub(super) fn begin(&self, action: Action, address: &AbsInstance, object: &Value) {
        self.engine.tell(Work::Change(action), Progress::Began, address, object);
        if self.phase().is_applying() {
            self.report.borrow_mut().operations.push((action, address.clone()));
        }
    }
}

impl Subject<'_> {
    /// Creates or updates. With a `deposed` key, the current object first steps aside under it.
    async fn make(&mut self, task: TaskId, node: NodeId, planned: &Change, deposed: Option<&Text>) -> Outcome {
        let walk = self.walk;
        deposed.into_iter().for_each(|key| self.shift(None, Some(key)));
        let mut current = self.load(None).await?;
        self.judge(Rule::Precondition).await?;
        let mut outcome = Ok(());
        if planned.action != Action::NoOp {
            let config = self.config().await?;
            let change = self.final_change(planned, current.as_ref(), &config).await?;
            if change.action != Action::NoOp {
                walk.begin(change.action, self.address, &change.before);
                (current, outcome) = self.apply(current, &change, &config, walk.creates_before_destroying(task)).await;
                if let Some(current) = &mut current {
                    current.tainted |= outcome.is_err() && change.action == Action::Create;
                    current.dependencies = walk.dependencies(node);
                }
                self.store(None, current.as_ref());
                walk.store.forget_whole(self.site.frame, node);
                if let Some(created) = current.as_mut().filter(|it| change.action == Action::Create && !it.tainted) {
                    outcome = self.provision(&created.value, false).await;
                    if outcome.is_err() {
                        created.tainted = true;
                        self.store(None, Some(created));
                    }
                }
                deposed.filter(|_| current.is_none()).into_iter().for_each(|key| self.shift(Some(key), None));
                self.ended(change.action, &outcome, current.as_ref());
                if outcome.is_err() {
                    self.echo_failure(planned.action, walk.creates_before_destroying(task), current.is_none());
                }
            }
        }
        self.site.own = current.map(|current| current.value);
        outcome.and(self.judge(Rule::Postcondition).await)
    }

    /// The errors that Terraform adds of its own to a provider's, by tripping over what the failure left.
    fn echo_failure(&self, planned: Action, creates_first: bool, is_absent: bool) {
        if planned == Action::DeleteThenCreate && creates_first && self.walk.store.rules().echoes_absence {
            let detail = format!(
                "Terraform has encountered a bug where it would need to restore a deposed object for {} without knowing \
                 a deposed object key for that object. This occurred during a Create action. This is a bug in \
                 Terraform; please report it!",
                self.address
            );
            self.fail("Attempt to restore non-existent deposed object", detail);
        }
        if is_absent {
            let _ = self.refuse_absent_self("the object was not created");
        }
    }

    /// Moves an object between the current place and a deposed key.
    fn shift(&self, from: Option<&Text>, to: Option<&Text>) {
        let mut state = self.walk.store.state.lock();
        if let Some(object) = state.object(self.address, from).cloned() {
            state.put(self.address, to, &self.connection.address, Some(object));
            state.put(self.address, from, &self.connection.address, None);
        }
    }

    /// Plans again, now that all is known, and holds the answer against the first.
    async fn final_change(&self, planned: &Change, current: Option<&Remote>, config: &Value) -> Outcome<Change> {
        let create_first = planned.action == Action::CreateThenDelete;
        let forced = planned.reason == Some(crate::action::Reason::ReplaceByRequest);
        let diff = self.diff(current, config, Replacing { create_first, forced }).await?;
        if diff.deferred.is_some() {
            let detail = format!(
                "Terraform has encountered a bug where a provider would mark the resource {:?} as deferred during \
                 apply, but not during plan. This is most likely a bug in the provider. Please file an issue with the \
                 provider.",
                self.address.to_string()
            );
            return Err(self.fail("Resource deferred during apply, but not during plan", detail));
        }
        let change = diff.change;
        let mut outcome = Ok(());
        let is_expected = change.action == planned.action
            || (planned.action.is_replace() && change.action == Action::Create)
            || (planned.action, change.action) == (Action::Update, Action::NoOp);
        if !is_expected {
            let detail = format!(
                "When expanding the plan for {} to include new values learned so far during apply, provider \"{}\" \
                 changed the planned action from {:?} to {:?}.\n\n{PROVIDER_BUG}",
                self.address, self.connection.address.source, planned.action, change.action
            );
            let mut error = Diagnostic::error("Provider produced inconsistent final plan", detail);
            if let Some(path) = change.replace_paths.first() {
                error = error
                    .with_path(path.clone())
                    .with_note(format!("`{path}` asks for replacement only now that it is known"))
                    .with_help("ask for replacement whenever the value may change, also while it is unknown");
            }
            outcome = self.hear(error.into());
        }
        let violations = check_compatible(&self.schema.block, &planned.after, &change.after);
        outcome.and(self.require(Stage::FinalPlan, "plan", violations, &[&planned.after, &change.after]))?;
        Ok(change)
    }

    async fn delete(&self, planned: &Change, deposed: Option<&Text>) -> Outcome {
        let Some(current) = self.load(deposed).await? else { return Ok(()) };
        let change = match deposed {
            Some(_) => self.diff_deletion(&current).await?.0,
            None => Change {
                action: Action::Delete,
                after: self.null(),
                after_identity: Value::default(),
                ..planned.clone()
            },
        };
        self.walk.begin(Action::Delete, self.address, &current.value);
        if deposed.is_none() && !current.tainted && self.provision(&current.value, true).await.is_err() {
            self.ended(Action::Delete, &Err(Failed), Some(&current));
            return Err(Failed);
        }
        let (left, outcome) = self.apply(Some(current), &change, &self.null(), false).await;
        self.store(deposed, left.as_ref());
        self.ended(Action::Delete, &outcome, left.as_ref());
        outcome
    }

    fn ended(&self, action: Action, outcome: &Outcome, left: Option<&Remote>) {
        let object = left.map(|left| left.value.clone()).unwrap_or_default();
        self.walk.engine.tell(Work::Change(action), Progress::of(outcome), self.address, &object);
    }

    /// Gives the object that exists afterwards, and whether all went well.
    async fn apply(
        &self,
        current: Option<Remote>,
        change: &Change,
        config: &Value,
        create_before_destroy: bool,
    ) -> (Option<Remote>, Outcome) {
        if !config.is_wholly_known() {
            let detail = format!("The configuration for {} still contains unknown values during apply.", self.address);
            return (current, Err(self.fail("Configuration contains unknown value", detail)));
        }
        let (before, after) = (change.before.unmarked_deep(), change.after.unmarked_deep());
        if change.action == Action::Update && same(&before, &after) && !same_marks(&change.before, &change.after) {
            let remarked = |it| Remote { value: change.after.clone(), identity: change.after_identity.clone(), ..it };
            return (current.map(remarked), Ok(()));
        }

        let request = (ApplyRequest::default().type_name(self.address.resource.type_name.clone()))
            .prior(before)
            .planned(after)
            .config(config.unmarked_deep())
            .identity(change.after_identity.clone())
            .private(change.private.clone())
            .provider_meta(self.provider_meta());
        let response = self.provider.apply(request).await;
        let call = match change.action {
            Action::Create => "create",
            Action::Delete => "delete",
            _ => "update",
        };
        let mut outcome = self
            .check_identity(&response.identity, true)
            .and(self.hear_of(response.diagnostics, change.action == Action::Delete));
        let Ok(result) = self.accept(Stage::Apply, call, response.state) else { return (current, Err(Failed)) };
        outcome = outcome.and(self.require(Stage::Apply, call, check_known(&result), &[&change.after]));
        let value = self.marked_like(&result.unknown_as_null(), &change.after);
        if change.action != Action::Delete && outcome.is_ok() {
            let violations = check_compatible(&self.schema.block, &change.after, &value);
            outcome =
                self.expect(response.legacy_type_system, Stage::Apply, call, violations, &[&change.after, &value]);
        }
        outcome = outcome.and_then(|()| self.check_existence(change.action, &value));
        if value.is_null() {
            return (current.filter(|_| outcome.is_err()), outcome);
        }
        let (identity, private, old) = (response.identity, response.private, current.unwrap_or_default());
        let tainted = old.tainted && outcome.is_err();
        (Some(Remote { value, identity, private, tainted, create_before_destroy, ..old }), outcome)
    }

    fn check_existence(&self, action: Action, result: &Value) -> Outcome {
        let kept = " Terraform will still save this errant object in the state for debugging and recovery.";
        let (returned, rule, kept) = match (action == Action::Delete, result.is_null()) {
            (true, false) => ("a non-null", "Destroying", kept),
            (false, true) => ("a null", "Only destroying", ""),
            _ => return Ok(()),
        };
        let detail = format!(
            "After applying a {action:?} plan, the provider returned {returned} object for {}. {rule} should always \
             produce a null value, so this is always a bug in the provider and should be reported in the provider's \
             own repository.{kept}",
            self.address
        );
        Err(self.fail("Provider returned invalid result object after apply", detail))
    }
}
