//! Splits a block's task into its instances, and hands each to the code for its mode and phase.

use std::collections::HashSet;

use planproof_lang::config::{Address, Repetition};
use planproof_model::address::{AbsInstance, AbsResource, Key, Mode, ModuleInstance};
use planproof_model::{Diagnostic, Text};

use super::Part;
use super::expansion::any_instance;
use crate::action::{Action, Reason};
use crate::context::Walk;
use crate::graph::{Block, Kind, NodeId};
use crate::instance::Subject;
use crate::tasks::{Failed, Outcome, Stored, Task, TaskId};
use crate::values::{Expansion, FrameId, Phase, Site};

impl Walk<'_> {
    pub(super) fn index_stored_instances(&self) {
        let stored = &mut self.draft.borrow_mut().stored;
        for (address, instance) in self.store.state.lock().instances.iter() {
            if let Some((node, _)) = self.graph.block_of(address).filter(|_| instance.current.is_some()) {
                stored.entry(node).or_default().push(address.clone());
            }
        }
    }

    pub(super) async fn block(&self, node: NodeId, block: &Block) -> Outcome<Vec<Part>> {
        let mut imports = self.imports(block).await?;
        if block.body.is_none() && imports.is_empty() {
            return Ok(Vec::new());
        }
        // An apply has tasks of its own for the instances that it changes.
        let has_parts = !self.phase().is_applying() || matches!(block.mode(), Mode::Ephemeral | Mode::Action);
        let targets = &self.brief.targets;
        let is_narrowed = block.mode() != Mode::Ephemeral && block.is_resource() && targets.touches(&block.address);
        let may_wait =
            block.mode() == Mode::Data || (block.mode() == Mode::Ephemeral && self.store.rules().ephemerals_wait);
        let awaited = if may_wait && has_parts { self.awaited_changes(node, block) } else { Vec::new() };

        let (mut parts, mut outcome) = (Vec::new(), Ok(()));
        for frame in self.store.frames(node) {
            let Ok(mut expansion) = self.expand(frame, &block.repetition, &block.span).await else {
                outcome = Err(Failed);
                continue;
            };
            let resource = self.store.address(frame, block);
            if self.phase().is_applying() {
                self.store.state.lock().set_provider(&resource.instance(Key::None), &block.provider);
            }
            if self.brief.unexpanded.contains(&resource) {
                expansion = Expansion::Unknown;
            }
            if has_parts {
                let must_wait = awaited.iter().any(|&task| self.is_pending_for(task, node, frame));
                for key in expansion.keys() {
                    let (site, address) = (expansion.site(frame, &key), resource.instance(key));
                    let import = imports.remove(&address);
                    if !is_narrowed || targets.contains(&address) {
                        parts.push(Part::Declared { address, site, import, must_wait });
                    }
                }
                self.warn_of_unkeyed_replace(&resource, block, &expansion);
                if matches!(expansion, Expansion::Unknown) {
                    imports.retain(|address, _| address.containing() != resource);
                    outcome = outcome.and(self.defer_unexpanded(node, block, &resource, Some(frame)).await);
                }
            }
            self.store.instances(frame, node).expansion = Some(expansion);
            self.store.forget_whole(frame, node);
        }
        outcome?;
        if self.phase() == Phase::Apply {
            self.anticipate(node);
        }
        if has_parts {
            self.defer_in_unknown_modules(node, block).await?;
        }
        if let Some(address) = imports.keys().find(|address| !self.is_in_unknown_module(&address.module)) {
            let detail = format!(
                "The configuration for the given import {address} does not exist. All target instances must have an \
                 associated configuration to be imported."
            );
            let error = Diagnostic::error("Configuration for import target does not exist", detail);
            return Err(self.fail(error.at(&block.span)));
        }

        let stored = self.draft.borrow_mut().stored.remove(&node).unwrap_or_default();
        let orphans = stored.into_iter().filter(|address| self.is_orphan(node, address));
        // Terraform does not narrow what it finds in a module instance that is gone.
        let is_wanted =
            |it: &AbsInstance| !is_narrowed || targets.contains(it) || self.store.frame_at(&it.module).is_none();
        parts.extend(orphans.filter(is_wanted).map(Part::Orphan));
        Ok(parts)
    }

    /// During an apply, references pass over what is to be deleted, and see deferred changes as planned.
    fn anticipate(&self, node: NodeId) {
        let anticipated = self.draft.borrow_mut().anticipated.remove(&node).unwrap_or_default();
        for (address, value) in anticipated {
            if let Some(frame) = self.store.frame_at(&address.module) {
                self.store.set_instance(frame, node, &address.key, value);
            }
        }
    }

    pub(super) fn index_anticipated(&self) {
        let Some(plan) = self.brief.plan else { return };
        let deleted = plan.changes.iter().filter(|change| change.action == Action::Delete && change.deposed.is_none());
        let deferred = plan.deferred.iter().map(|deferred| &deferred.change).filter(|change| !change.after.is_null());
        let anticipated = &mut self.draft.borrow_mut().anticipated;
        for change in deleted.chain(deferred) {
            if let Some((node, _)) = self.graph.block_of(&change.address) {
                let value = Some(change.after.clone()).filter(|after| !after.is_null());
                anticipated.entry(node).or_default().push((change.address.clone(), value));
            }
        }
    }

    pub(super) async fn instance(&self, node: NodeId, part: Part) -> Outcome {
        let Some(block) = self.graph.nodes[node].block() else { return Ok(()) };
        let (address, site, import, must_wait) = match part {
            Part::Declared { address, site, import, must_wait } => (address, site, import, must_wait),
            Part::Orphan(address) => {
                let frame = self.store.frame_at(&address.module);
                let provider = self.provider_of(&address, block, None).await?;
                let site = Site::of(frame.unwrap_or_default());
                let subject = match block.mode() {
                    Mode::Data => Subject::declared(self, &address, block, site)?,
                    _ => Subject::served_by(self, &address, &provider, Some(block), site)?,
                };
                let reason = match (&address.key, &block.repetition) {
                    _ if frame.is_none() => Reason::DeleteBecauseNoModule,
                    (Key::Index(_), Repetition::Count(_)) => Reason::DeleteBecauseCountIndex,
                    (Key::Name(_), Repetition::ForEach(_)) => Reason::DeleteBecauseEachKey,
                    (Key::None, Repetition::Enabled(_)) => Reason::DeleteBecauseEnabledFalse,
                    _ => Reason::DeleteBecauseWrongRepetition,
                };
                return Box::pin(subject.plan_removal(node, None, Some(reason), false)).await;
            }
        };
        let provider = self.provider_of(&address, block, Some(&site)).await?;
        let mut subject = Subject::served_by(self, &address, &provider, Some(block), site)?;
        match (block.mode(), self.brief.import) {
            (Mode::Data, _) => Box::pin(subject.plan_read(node, must_wait)).await,
            (Mode::Ephemeral, _) => Box::pin(self.open(node, &mut subject, must_wait)).await,
            (Mode::List, _) => Box::pin(subject.list(node)).await,
            (Mode::Action, _) => Box::pin(self.prepare_action(node, &subject)).await,
            (_, Some((target, id))) if *target == address => Box::pin(subject.import_into_state(node, id)).await,
            _ => Box::pin(subject.plan_managed(node, import)).await,
        }
    }

    pub(super) async fn retire(&self, task: TaskId, stored: &Stored) -> Outcome {
        let Stored { address, deposed, provider } = stored;
        let has_moved = self.brief.moved.is_some_and(|moved| moved.contains_key(address));
        let reason = match deposed {
            Some(_) => None,
            None if self.phase() == Phase::PlanDestroy => None,
            None if has_moved => Some(Reason::DeleteBecauseNoMoveTarget),
            None => Some(Reason::DeleteBecauseNoResourceConfig),
        };
        if address.resource.mode == Mode::Data {
            self.drop_data_source(address, provider);
            return Ok(());
        }
        let subject = Subject::stored(self, address, provider)?;
        let forget = self.phase() == Phase::Plan && !self.plans_nothing() && self.is_forgotten(address);
        subject.plan_removal(task, deposed.as_ref(), reason, forget).await
    }

    /// Whether a `removed` block says to leave the object as it is.
    fn is_forgotten(&self, address: &AbsInstance) -> bool {
        let path = address.module.path();
        (0..=path.len()).any(|depth| {
            let removed = self.store.configuration.config.module(&path[..depth]).into_iter().flat_map(|it| &it.removed);
            removed.filter(|removed| !removed.destroy).any(|removed| match &removed.from {
                Address::Module(module) => path[depth..].starts_with(&module.path()),
                Address::Resource(it) => it.resource == address.resource && path[depth..] == *it.module.path(),
            })
        })
    }

    fn is_orphan(&self, node: NodeId, address: &AbsInstance) -> bool {
        let frame = self.store.frame_at(&address.module);
        if self.store.test_rules().overridden_modules_evaluate && frame.is_some_and(|it| self.store.frame(it).is_hollow)
        {
            return false;
        }
        match frame.map(|frame| self.store.expansion(frame, node)) {
            Some(Some(Expansion::Unknown)) => false,
            Some(expansion) => !expansion.is_some_and(|expansion| expansion.contains(&address.key)),
            None => !self.is_in_unknown_module(&address.module),
        }
    }

    fn is_in_unknown_module(&self, module: &ModuleInstance) -> bool {
        let is_below = |(parent, name): &(ModuleInstance, Text)| {
            module.strip_prefix(&**parent).and_then(<[_]>::first).is_some_and(|(call, _)| call == name)
        };
        self.draft.borrow().unknown_calls.iter().any(is_below)
    }

    async fn defer_in_unknown_modules(&self, node: NodeId, block: &Block) -> Outcome {
        let calls = self.draft.borrow().unknown_calls.clone();
        for (parent, name) in calls {
            let known = parent.path().child(name);
            if let Some(below) = block.address.module.strip_prefix(&*known) {
                let unknown = known.last().into_iter().chain(below).map(|name| (name.clone(), Key::None));
                let module = parent.iter().cloned().chain(unknown).collect();
                let resource = AbsResource { module, resource: block.address.resource.clone() };
                self.defer_unexpanded(node, block, &resource, None).await?;
            }
        }
        Ok(())
    }

    /// `frame` is absent when the module's instances are unknown too.
    async fn defer_unexpanded(
        &self,
        node: NodeId,
        block: &Block,
        resource: &AbsResource,
        frame: Option<FrameId>,
    ) -> Outcome {
        let address = resource.instance(Key::None);
        let site = any_instance(frame.unwrap_or_default(), &block.repetition);
        Subject::declared(self, &address, block, site)?.defer_all(node, frame.is_some()).await
    }

    /// The tasks with planned changes that a data source would have to be read after.
    fn awaited_changes(&self, node: NodeId, block: &Block) -> Vec<TaskId> {
        let pending = &self.draft.borrow().pending;
        if pending.is_empty() {
            return Vec::new();
        }
        let named = |node: NodeId| self.graph.waits.get(&node).into_iter().flatten().copied();
        let is_block = |other: &NodeId| self.graph.nodes[*other].block().is_some();
        let mut seen: HashSet<TaskId> = named(node).filter(is_block).collect();
        let mut deep: Vec<TaskId> = named(node).filter(|other| !is_block(other)).collect();
        deep.extend(block.has_conditions().then_some(node));
        let call = |inside: &NodeId| self.graph.modules[self.graph.nodes[*inside].module].call.map(|(call, _)| call);
        // A module that it refers to as a whole counts like one that it is in.
        let whole = self.graph.nodes[node].edges.iter().filter_map(|edge| match self.graph.nodes[edge.to].kind {
            Kind::CallDone(child) if self.store.rules().reads_wait_for_whole_modules => {
                self.graph.modules[child].call.map(|(call, _)| call)
            }
            _ => None,
        });
        deep.extend(
            whole.chain(call(&node)).flat_map(|first| std::iter::successors(Some(first), call)).flat_map(named),
        );

        let mut expanded = HashSet::new();
        while let Some(task) = deep.pop() {
            if expanded.insert(task) {
                deep.extend(self.tasks.prerequisites(task));
            }
        }
        seen.extend(expanded);
        seen.into_iter().filter(|task| pending.contains(task)).collect()
    }

    /// Changes in another instance of the data source's own module do not count.
    fn is_pending_for(&self, task: TaskId, data: NodeId, frame: FrameId) -> bool {
        let module = self.graph.nodes[data].module;
        match self.tasks.get(task) {
            Task::Node(other) if self.graph.nodes[*other].module == module => {
                self.store.instances(frame, *other).pending
            }
            Task::Retire(stored) if stored.address.module.path() == self.graph.modules[module].path => {
                self.store.frame_at(&stored.address.module) == Some(frame)
            }
            _ => true,
        }
    }

    fn warn_of_unkeyed_replace(&self, resource: &AbsResource, block: &Block, expansion: &Expansion) {
        if matches!(block.repetition, Repetition::Single | Repetition::Enabled(_))
            || !self.brief.replace.contains(&resource.instance(Key::None))
        {
            return;
        }
        let option = |key| format!("\n  -replace={:?}", resource.instance(key).to_string());
        let options: String = expansion.keys().map(option).collect();
        let lead = "it lacks an instance key.\n\nTo force replacement of";
        let because = match expansion.len() {
            0 => "this resource doesn't have any instances.".to_owned(),
            1 => format!("{lead} the single declared instance, use the following option instead:{options}"),
            _ => format!("{lead} particular instances, use one or more of the following options instead:{options}"),
        };
        let detail =
            format!("Your force-replace request for {resource} doesn't match any resource instances because {because}");
        let _ = self.say(Diagnostic::warning("Incompletely-matched force-replace resource instance", detail));
    }
}
