//! Plans one managed instance: one that is declared, or one that is to go.

use planproof_lang::config::AddressExpr;
use planproof_model::address::{AbsInstance, Key, Mode};
use planproof_model::contract::propose_read;
use planproof_model::provider::Deferred;
use planproof_model::{Diagnostic, Text, Value};

use super::diff::{Diff, Replacing};
use super::{Remote, Subject};
use crate::action::{Action, Reason};
use crate::context::Rule;
use crate::graph::{NodeId, check_path};
use crate::plan::{Change, DeferredChange};
use crate::tasks::{Failed, Outcome, Task, TaskId};
use crate::values::Phase;

impl Subject<'_> {
    /// `import` is the id or identity of an object that is not in the state yet.
    pub async fn plan_managed(&mut self, node: NodeId, import: Option<Value>) -> Outcome {
        let walk = self.walk;
        self.refuse_self_reference()?;
        let import = import.filter(|_| !walk.brief.before_destroy);
        let (is_imported, create_first) = (import.is_some(), walk.creates_before_destroying(node));
        let (mut current, deferred) = match &import {
            Some(target) => Box::pin(self.import(target)).await?,
            None => self.load_and_refresh(node, create_first).await?,
        };
        if walk.plans_nothing() {
            return self.settle_refresh(node, current, deferred).await;
        }

        let is_triggered = self.is_triggered().await?;
        self.judge(Rule::Precondition).await?;
        let (config, generated_config) = match &current {
            Some(imported) if self.block.is_some_and(|block| block.body.is_none()) => {
                Box::pin(self.generate(&imported.value)).await.map(|(config, text)| (config, Some(text)))?
            }
            _ => (self.config().await?, None),
        };
        if let Some(imported) = current.as_mut().filter(|_| is_imported && walk.store.rules().marks_count) {
            imported.value = self.marked_like(&imported.value, &config);
        }
        let replacing = Replacing { create_first, forced: is_triggered || walk.brief.replace.contains(self.address) };
        let Diff { mut change, visible, deferred: by_plan } = self.diff(current.as_ref(), &config, replacing).await?;
        change.generated_config = generated_config;
        change.importing = import.map(|target| match &current {
            Some(imported) if target.entries().is_some() => imported.identity.clone(),
            _ => target,
        });
        if is_triggered {
            change.reason = Some(Reason::ReplaceByTriggers);
        }
        self.publish(node, Some(visible.clone()));
        let action = change.action;
        if !self.record(node, change, deferred.or(by_plan)) {
            return Ok(());
        }
        self.check_prevent_destroy(action)?;
        if let Some(current) = current.as_mut().filter(|_| action == Action::NoOp) {
            // No apply will store this object, so what it depends on must be right already.
            current.dependencies = walk.dependencies(node);
            if is_imported && create_first {
                // Terraform stores an imported object a second time only for the sake of its dependencies.
                current.create_before_destroy = !current.dependencies.list().is_empty();
            }
            self.store(None, Some(current));
        }
        self.site.own = Some(visible);
        self.judge(Rule::Postcondition).await
    }

    pub(super) fn refuse_self_reference(&self) -> Outcome {
        let Some(span) = self.block.and_then(|block| block.self_reference.as_ref()) else { return Ok(()) };
        let detail = format!("Configuration for {} may not refer to itself.", self.address.resource);
        Err(self.walk.fail(Diagnostic::error("Self-referential block", detail).at(span)))
    }

    async fn load_and_refresh(&self, node: NodeId, create_first: bool) -> Outcome<(Option<Remote>, Option<Deferred>)> {
        let Some(mut stored) = self.load(None).await? else { return Ok((None, None)) };
        stored.create_before_destroy = create_first;
        if self.refreshes() {
            stored.dependencies.merge(&self.walk.dependencies(node));
        }
        let (current, deferred) = self.bring_up_to_date(stored, None, self.refreshes()).await?;
        Ok((Some(current).filter(|current| !current.value.is_null()), deferred))
    }

    fn refreshes(&self) -> bool {
        !self.walk.options.skip_refresh && self.walk.phase() == Phase::Plan
    }

    /// Stores an upgraded object, refreshed if asked, and notes how it has drifted.
    async fn bring_up_to_date(
        &self,
        stored: Remote,
        deposed: Option<&Text>,
        refresh: bool,
    ) -> Outcome<(Remote, Option<Deferred>)> {
        let (current, deferred) = if refresh { self.refresh(&stored).await? } else { (stored.clone(), None) };
        let kept = if deferred.is_some() { &stored } else { &current };
        self.store(deposed, Some(kept));
        let action = match &kept.value {
            value if *value == stored.value => Action::NoOp,
            value if value.is_null() => Action::Delete,
            _ => Action::Update,
        };
        let has_moved = self.walk.brief.moved.is_some_and(|moved| moved.contains_key(self.address));
        if deposed.is_none() && (action != Action::NoOp || has_moved) {
            let drift = Change { before: stored.value.clone(), after: kept.value.clone(), ..self.change(action) };
            self.walk.draft.borrow_mut().drift.push(drift);
        }
        Ok((current, deferred))
    }

    async fn settle_refresh(&mut self, node: NodeId, current: Option<Remote>, deferred: Option<Deferred>) -> Outcome {
        let before = self.judge(Rule::Precondition).await;
        let value = current.map(|current| current.value);
        self.publish(node, value.clone());
        if let Some(value) = value.as_ref().filter(|_| deferred.is_some()) {
            self.record(
                node,
                Change { before: value.clone(), after: value.clone(), ..self.change(Action::Read) },
                deferred,
            );
        }
        if value.is_none() && self.refuse_absent_self("the object does not exist").is_err() {
            return Err(Failed);
        }
        self.site.own = value;
        before.and(self.judge(Rule::Postcondition).await)
    }

    /// Whether `replace_triggered_by` asks for a replacement.
    async fn is_triggered(&self) -> Outcome<bool> {
        let Some(block) = self.block else { return Ok(false) };
        for trigger in &block.lifecycle.replace_triggered_by {
            if Box::pin(self.has_fired(trigger)).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn has_fired(&self, trigger: &AddressExpr) -> Outcome<bool> {
        let walk = self.walk;
        let (named, path) =
            walk.with_scope(&self.site, |scope| Ok((trigger.instance(scope)?, trigger.attribute(scope)?))).await?;
        let address = AbsInstance { module: self.address.module.clone(), ..named };
        let is_whole = address.key == Key::None && path.is_empty();
        let draft = &mut *walk.draft.borrow_mut();
        let found = draft.changes.at_or_after(&address);
        let is_it = |change: &&Change| match is_whole {
            true => change.address.containing() == address.containing(),
            false => change.address == address && change.deposed.is_none(),
        };
        let (Some(change), Some((node, _))) = (found.filter(is_it), walk.graph.block_of(&address)) else {
            if !draft.deferring.is_empty() {
                return Ok(false);
            }
            let module = if address.module.is_empty() { "the root module".into() } else { address.module.to_string() };
            let summary = format!("no change found for {}{} in {module}", address.resource, address.key);
            return Err(walk.fail(Diagnostic::error(summary, "").at(&trigger.span)));
        };
        if is_whole {
            return Ok(walk.store.instances(self.site.frame, node).updated);
        }
        if change.action != Action::Update && !change.action.is_replace() {
            return Ok(false);
        }
        walk.take(check_path(&change.schema.block, &path).map_err(|error| error.at(&trigger.span)))?;
        Ok(path.is_empty() || change.before.at(&path) != change.after.at(&path))
    }

    /// Plans that the current object or a deposed one is deleted or, with `forget`, let go.
    pub async fn plan_removal(
        &self,
        task: TaskId,
        deposed: Option<&Text>,
        reason: Option<Reason>,
        forget: bool,
    ) -> Outcome {
        let walk = self.walk;
        let node = Some(task).filter(|task| matches!(walk.tasks.get(*task), Task::Node(_)));
        if self.address.resource.mode == Mode::Data {
            walk.drop_data_source(self.address, &self.connection.address);
            node.into_iter().for_each(|node| self.publish(node, None));
            return Ok(());
        }
        let Some(stored) = self.load(deposed).await? else { return Ok(()) };
        let refreshes = self.refreshes() && (!forget || walk.store.rules().reads_what_it_forgets);
        let (current, by_read) = self.bring_up_to_date(stored, deposed, refreshes).await?;
        let is_gone = current.value.is_null();
        if walk.plans_nothing() || (is_gone && deposed.is_none()) {
            return Ok(());
        }
        let (change, by_plan) = match (is_gone, forget) {
            (true, _) => (self.change(Action::NoOp), None),
            (_, true) => (Change { before: current.value.clone(), ..self.change(Action::Forget) }, None),
            _ => self.diff_deletion(&current).await?,
        };
        let action = change.action;
        if self.record(task, Change { deposed: deposed.cloned(), reason, ..change }, by_read.or(by_plan))
            && deposed.is_none()
        {
            node.into_iter().for_each(|node| self.publish(node, None));
            self.check_prevent_destroy(action)?;
        }
        Ok(())
    }

    fn check_prevent_destroy(&self, action: Action) -> Outcome {
        let is_cleaning_up = self.walk.options.testing && self.walk.phase() == Phase::PlanDestroy;
        let is_prevented = self.block.is_some_and(|block| block.lifecycle.prevent_destroy) && !is_cleaning_up;
        if !is_prevented || !(action == Action::Delete || action.is_replace()) {
            return Ok(());
        }
        let detail = format!(
            "Resource {} has lifecycle.prevent_destroy set, but the plan calls for this resource to be destroyed. To \
             avoid this error and continue with the plan, either disable lifecycle.prevent_destroy or reduce the scope \
             of the plan using the -target option.",
            self.address
        );
        Err(self.fail("Instance cannot be destroyed", detail))
    }

    /// Puts a change in the plan, or among the deferred ones. Says whether it is in the plan.
    pub(super) fn record(&self, task: TaskId, change: Change, deferred: Option<Deferred>) -> bool {
        let walk = self.walk;
        let deferred = deferred.or(walk.is_held_back(task).then_some(Deferred::DeferredPrerequisite));
        let mut draft = walk.draft.borrow_mut();
        if let Some(reason) = deferred {
            draft.deferring.insert(task);
            draft.deferred.push(DeferredChange { reason, address: change.address.to_string(), change });
            return false;
        }
        if change.action != Action::NoOp && change.deposed.is_none() && self.address.resource.mode == Mode::Managed {
            draft.pending.insert(task);
            if let (Task::Node(node), Some(frame)) = (walk.tasks.get(task), walk.store.frame_at(&self.address.module)) {
                let mut instances = walk.store.instances(frame, *node);
                instances.pending = true;
                instances.updated |= change.action == Action::Update || change.action.is_replace();
            }
        }
        draft.changes.add(change);
        true
    }

    /// Defers all instances of a block whose keys, or whose module's keys, are not known.
    pub async fn defer_all(&self, node: NodeId, module_is_known: bool) -> Outcome {
        let schema = &self.schema.block;
        let after = match module_is_known {
            true => {
                let config = self.config().await?;
                self.validate(&config).await?;
                self.marked_like(&schema.without_write_only(&propose_read(schema, &config.unmarked_deep())), &config)
            }
            false => Value::unknown(schema.ty().clone()),
        };
        let mut draft = self.walk.draft.borrow_mut();
        draft.deferring.insert(node);
        let action = match self.address.resource.mode {
            Mode::Managed => Action::Create,
            Mode::Data => Action::Read,
            _ => return Ok(()),
        };
        let change = Change { after, ..self.change(action) };
        draft.deferred.push(DeferredChange {
            reason: Deferred::InstanceCountUnknown,
            address: self.wildcard(),
            change,
        });
        Ok(())
    }

    /// The address with `[*]` for each key that is not known.
    fn wildcard(&self) -> String {
        let config = &self.walk.store.configuration.config;
        let mark = |repeats: bool, key: &Key| if repeats && *key == Key::None { "[*]".into() } else { key.to_string() };
        let (mut text, mut module) = (String::new(), Some(&config.root));
        for (name, key) in self.address.module.iter() {
            let repeats = module.and_then(|it| it.calls.get(name)).is_some_and(|call| call.repetition.expr().is_some());
            text += &format!("module.{name}{}.", mark(repeats, key));
            module = module.and_then(|module| module.children.get(name));
        }
        let repeats = self.block.is_some_and(|block| block.repetition.expr().is_some());
        format!("{text}{}{}", self.address.resource, mark(repeats, &Key::None))
    }
}
