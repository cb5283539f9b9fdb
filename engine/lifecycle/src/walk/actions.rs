//! Planning and invoking actions.

use planproof_lang::Target;
use planproof_lang::config::{ActionTrigger, Event};
use planproof_model::address::{AbsInstance, Key};
use planproof_model::provider::Deferred;
use planproof_model::{Diagnostic, Diagnostics, Placement, Span, Type, Value};

use crate::action::Action;
use crate::context::{Walk, typed};
use crate::engine::{Progress, Work};
use crate::graph::{self, NodeId};
use crate::instance::Subject;
use crate::plan::{Invocation, Trigger};
use crate::tasks::Outcome;
use crate::values::{FrameId, Site};

impl Walk<'_> {
    /// Evaluates an action instance's configuration, for whatever invokes it later.
    pub(super) async fn prepare_action(&self, node: NodeId, subject: &Subject<'_>) -> Outcome {
        let is_configured =
            subject.block.is_some_and(|block| block.body.as_ref().is_some_and(|body| body.span != block.span));
        // Without a `config` block the provider is sent null, though validation saw an empty one.
        let config =
            if is_configured { subject.config().await? } else { Value::null(subject.schema.block.ty().clone()) };
        subject.publish(node, Some(config));
        Ok(())
    }

    pub(super) async fn plan_invocations(&self, node: NodeId, target: &AbsInstance) -> Outcome {
        let frame = self.store.frame_at(&target.module);
        let expansion = frame.and_then(|frame| self.store.expansion(frame, node));
        let keys =
            expansion.iter().flat_map(|it| it.keys()).filter(|key| target.key == Key::None || *key == target.key);
        let addresses: Vec<AbsInstance> = keys.map(|key| target.containing().instance(key)).collect();
        if addresses.is_empty() && target.key != Key::None {
            let detail = format!("Targeted action does not exist after expansion: {target}.");
            return Err(self.fail(Diagnostic::error("Invalid action", detail)));
        }
        let mut outcome = Ok(());
        for address in &addresses {
            outcome = outcome.and(self.plan_direct(address).await);
        }
        outcome
    }

    async fn plan_direct(&self, address: &AbsInstance) -> Outcome {
        let (subject, config) = self.action(address, None)?;
        if !config.is_wholly_known() {
            let detail = format!(
                "The action {address} contains unknown values while planning. This means it is referencing resources \
                 that have not yet been created, please run a complete plan/apply cycle to ensure the state matches \
                 the configuration before using the -invoke argument."
            );
            return Err(subject.fail("Partially applied configuration", detail));
        }
        let response = subject.provider.plan_action(subject.config_request(self.unmark(&config))).await;
        subject.hear(response.diagnostics)?;
        if response.deferred.is_some() {
            let detail = format!(
                "The provider for {address} ordered the action deferred. This likely means you are \
                               executing the action against a configuration that hasn't been completely applied."
            );
            return Err(subject.fail("Provider deferred an action", detail));
        }
        self.draft.borrow_mut().invocations.push(invocation(&subject, &config, None));
        Ok(())
    }

    pub(super) async fn plan_trigger(&self, node: NodeId, trigger: &graph::Trigger) -> Outcome {
        let mut outcome = Ok(());
        for frame in self.store.frames(trigger.resource) {
            let Some(expansion) = self.store.expansion(frame, trigger.resource) else { continue };
            for key in expansion.keys() {
                let site = expansion.site(frame, &key);
                outcome = outcome.and(self.plan_triggered(node, trigger, site, key).await);
            }
        }
        outcome
    }

    async fn plan_triggered(&self, node: NodeId, trigger: &graph::Trigger, site: Site, key: Key) -> Outcome {
        let Some(owner) = self.graph.nodes[trigger.resource].block() else { return Ok(()) };
        let block = &owner.lifecycle.action_triggers[trigger.block_index];
        let named = &block.actions[trigger.action_index];
        let resource = self.store.address(site.frame, owner).instance(key);
        let planned = {
            let changes = &mut self.draft.borrow_mut().changes;
            changes
                .at_or_after(&resource)
                .filter(|it| it.address == resource && it.deposed.is_none())
                .map(|it| it.action)
        };
        let deferred = || {
            let draft = self.draft.borrow();
            draft.deferred.iter().find(|it| it.change.address == resource).map(|it| it.change.action)
        };
        let Some(action) = planned.or_else(deferred) else { return Ok(()) };

        let relative = self.with_scope(&site, |scope| named.instance(scope)).await?;
        let address = AbsInstance { module: resource.module.clone(), ..relative };
        let (subject, config) = self.action(&address, Some(&named.span))?;
        let events: Vec<&'static str> = block.events.iter().filter_map(|event| fired(*event, action)).collect();
        if events.is_empty() {
            return Ok(());
        }
        let (block_index, action_index) = (trigger.block_index, trigger.action_index);
        let invocations = events.into_iter().map(|event| {
            invocation(
                &subject,
                &config,
                Some(Trigger { resource: resource.clone(), event, block_index, action_index }),
            )
        });
        if planned.is_none() {
            let waiting = invocations.map(|invocation| (Deferred::DeferredPrerequisite, invocation));
            self.draft.borrow_mut().deferred_invocations.extend(waiting);
            return Ok(());
        }
        if self.is_held_back(trigger.action) || (self.is_held_back(node) && !config.is_wholly_known()) {
            let detail = format!(
                "The action {address} was marked as deferred, but was triggered by a non-deferred \
                               resource {resource}. To work around this, use the -target argument to first apply \
                               only the resources that the action block depends on."
            );
            return Err(self.fail(Diagnostic::error("Invalid action deferral", detail).at(&named.span)));
        }
        if !self.holds(block, &site).await? {
            return Ok(());
        }
        let request = subject.config_request(self.unmark(&config)).client(self.client().deferral_allowed(false));
        let response = subject.provider.plan_action(request).await;
        self.say(wrapped(
            response.diagnostics,
            ["Failed to plan action", "Warnings when planning action"],
            &named.span,
            &address,
        ))?;
        if response.deferred.is_some() {
            return Err(subject.refuse_deferral());
        }
        self.draft.borrow_mut().invocations.extend(invocations);
        Ok(())
    }

    /// Whether a trigger's condition is true.
    async fn holds(&self, trigger: &ActionTrigger, site: &Site) -> Outcome<bool> {
        let Some(condition) = &trigger.condition else { return Ok(true) };
        let refuse = |summary: &str, detail: &str| self.fail(Diagnostic::error(summary, detail).at(condition.span()));
        if trigger.events.iter().any(|event| matches!(event, Event::BeforeCreate | Event::BeforeUpdate)) {
            for reference in condition.references().unwrap_or_default() {
                let (summary, name) = match reference.target {
                    Target::CountIndex => ("Count reference not allowed", "count"),
                    Target::EachKey | Target::EachValue => ("Each reference not allowed", "each"),
                    _ => continue,
                };
                let detail = format!(
                    "The condition expression cannot reference \"{name}\" if the action is run before the resource is \
                     applied."
                );
                return Err(refuse(summary, &detail));
            }
        }
        let value = self.value(site, condition).await?;
        let value = self.take(typed(&value, &Type::Bool).map_err(|error| error.at(condition.span())))?;
        let detail = "The condition expression resulted in an unknown value, but it must be a known boolean value.";
        if value.is_unknown() {
            Err(refuse("Condition must be known", detail))
        } else {
            Ok(value.as_bool() == Some(true))
        }
    }

    pub(super) async fn invoke_all(&self, positions: &[usize]) -> Outcome {
        let mut outcome = Ok(());
        for at in positions {
            let Some(invocation) = self.brief.plan.and_then(|plan| plan.invocations.get(*at)) else { continue };
            outcome = outcome.and(self.invoke(invocation).await);
        }
        outcome
    }

    async fn invoke(&self, planned: &Invocation) -> Outcome {
        let address = &planned.address;
        let (subject, config) = self.action(address, None)?;
        let mut named_at = None;
        if let Some(trigger) = &planned.trigger
            && let Some((node, owner)) = self.graph.block_of(&trigger.resource)
        {
            let site = self.site_of(node, &trigger.resource);
            let block = owner.lifecycle.action_triggers.get(trigger.block_index);
            let named = block.and_then(|block| Some((block, block.actions.get(trigger.action_index)?)));
            let (block, named) = named
                .ok_or_else(|| subject.fail("Invalid plan file", "It names a trigger that its configuration lacks."))?;
            named_at = Some(&named.span);
            if !self.holds(block, &site).await? {
                let detail = "The condition evaluated to false during apply, but was true during planning. This may \
                              lead to unexpected behavior.";
                return Err(subject.fail("Condition changed evaluation during apply", detail));
            }
        }
        if !config.is_wholly_known() {
            let detail = format!(
                "The action {address} was not fully known during apply.\n\nThis is a bug in \
                               Terraform, please report it."
            );
            return Err(subject.fail("Action configuration unknown during apply", detail));
        }
        let position = self.report.borrow().invoked.len();
        self.report.borrow_mut().invoked.push((address.clone(), Vec::new()));
        let mut messages = Vec::new();
        let request = subject.config_request(self.unmark(&config));
        let tell = |progress: Progress| self.engine.tell(Work::Invoke, progress, address, &planned.config);
        let mut hear = |message: String| {
            tell(Progress::Said(&message));
            messages.push(message);
        };
        tell(Progress::Began);
        let said = subject.provider.invoke_action(request, &mut hear).await;
        tell(if said.has_errors() { Progress::Failed } else { Progress::Ended });
        self.report.borrow_mut().invoked[position].1 = messages;
        let Some(block) = subject.block else { return self.say(said) };
        self.say(wrapped(
            said,
            ["Error when invoking action", "Warning when invoking action"],
            named_at.unwrap_or(&block.span),
            address,
        ))
    }

    /// An action instance, and its configuration.
    fn action<'s>(&'s self, address: &'s AbsInstance, named_at: Option<&Span>) -> Outcome<(Subject<'s>, Value)> {
        let frame: Option<FrameId> = self.store.frame_at(&address.module);
        if let Some(((node, block), frame)) = self.graph.block_of(address).zip(frame)
            && let Some(config) = self.store.instance(frame, node, &address.key)
        {
            return Ok((Subject::declared(self, address, block, Site::of(frame))?, config));
        }
        let detail = "Action instance was not found in the current context.";
        let mut error = Diagnostic::error("Reference to non-existent action instance", detail).with_address(address);
        error.span = named_at.cloned();
        Err(self.fail(error))
    }
}

/// The event's name, if a change with this action sets it off.
fn fired(event: Event, action: Action) -> Option<&'static str> {
    let creates = action == Action::Create || action.is_replace();
    match event {
        Event::BeforeCreate if creates => Some("before_create"),
        Event::AfterCreate if creates => Some("after_create"),
        Event::BeforeUpdate if action == Action::Update => Some("before_update"),
        Event::AfterUpdate if action == Action::Update => Some("after_update"),
        _ => None,
    }
}

fn invocation(subject: &Subject, config: &Value, trigger: Option<Trigger>) -> Invocation {
    let block = &subject.schema.block;
    Invocation {
        address: subject.address.clone(),
        config: block.mark_sensitive(&block.without_write_only(config)),
        trigger,
        provider: subject.connection.address.clone(),
        schema: subject.schema.clone(),
    }
}

/// Terraform puts all that a provider says about an action in the detail of one diagnostic.
fn wrapped(said: Diagnostics, [error, warning]: [&str; 2], span: &Span, address: &AbsInstance) -> Diagnostics {
    let Some(first) = said.errors().next().or(said.first()) else { return said };
    let mut wrapper = first.clone().at(span).with_address(address);
    wrapper.terraforms_place = Placement::At(span.clone());
    wrapper.summary = if first.is_error() { error } else { warning }.to_owned();
    wrapper.detail = match &said[..] {
        [only] => only.to_string(),
        all => format!("{} problems:\n{}", all.len(), all.iter().map(|it| format!("\n- {it}")).collect::<String>()),
    };
    wrapper.into()
}
