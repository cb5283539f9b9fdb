//! Variables, locals, outputs and module calls.

use planproof_lang::config::{Call, Local, Output, Provenance};
use planproof_model::address::Key;
use planproof_model::{Diagnostic, Marks, Text, Value};

use super::expansion::any_instance;
use crate::action::Action;
use crate::context::{Rule, Walk};
use crate::graph::{Input, ModuleId, NodeId, ROOT};
use crate::plan::OutputChange;
use crate::state;
use crate::tasks::Outcome;
use crate::values::{Expansion, FrameId, Phase, ROOT_FRAME, Site};

impl Walk<'_> {
    pub(super) async fn variable(&self, node: NodeId, input: &Input) -> Outcome {
        let mut outcome = Ok(());
        for frame in self.store.frames(node) {
            let value = self.variable_value(frame, input).await;
            outcome =
                outcome.and(value.map(|value| self.store.set_named(frame, node, value.marked(input.variable.marks()))));
        }
        outcome
    }

    async fn variable_value(&self, frame: FrameId, input: &Input) -> Outcome<Value> {
        let Input { variable, argument } = input;
        let given = match argument {
            Some(argument) => {
                let caller = self.store.frame(frame).caller.clone();
                Some(self.value(&caller, argument).await?)
            }
            None if frame != ROOT_FRAME => None,
            None if self.phase() == Phase::Validate => return Ok(variable.unknown()),
            None => self.options.variables.values.get(&variable.name).cloned(),
        };
        let span = argument.as_ref().map_or(&variable.span, |argument| argument.span());
        if let Some(why) = variable.deprecated.as_ref().filter(|_| given.as_ref().is_some_and(|it| !it.is_null())) {
            self.say(Diagnostic::warning("Deprecated variable got a value", &**why).at(span))?;
        }
        let provenance = match argument {
            Some(_) => Provenance::Written(span.clone()),
            None => self.options.variables.provenance.get(&variable.name).cloned().unwrap_or_default(),
        };
        let address = || self.qualified(frame, format_args!("var.{}", variable.name));
        let value = self.take(variable.prepare_from(given, &provenance, &address))?;
        if !variable.ephemeral && value.deep_marks().is_ephemeral() {
            let detail = "This input variable is not declared as accepting a ephemeral values, so it cannot be set to a \
                          result derived from an ephemeral value.";
            return Err(self.fail(Diagnostic::error("Ephemeral value not allowed", detail).at(span)));
        }
        Ok(value)
    }

    pub(super) async fn local(&self, node: NodeId, local: &Local) -> Outcome {
        let mut outcome = Ok(());
        for frame in self.store.frames(node) {
            let value = self.value(&Site::of(frame), &local.value).await;
            outcome = outcome.and(value.map(|value| self.store.set_named(frame, node, value)));
        }
        outcome
    }

    pub(super) async fn call(&self, node: NodeId, child: ModuleId, call: &Call) -> Outcome {
        let name = self.graph.modules[child].path.last().cloned().unwrap_or_default();
        for frame in self.store.frames(node) {
            let expansion = self.expand(frame, &call.repetition, &call.span).await?;
            let parent = self.store.frame(frame).address.clone();
            let add = |key: Key, caller: Site| {
                let address = parent.child((name.clone(), key));
                let applies = self.phase() != Phase::Validate || self.store.test_rules().overridden_modules_evaluate;
                let overridden =
                    self.engine.overrides.as_ref().filter(|_| applies).and_then(|it| it.module_outputs(&address));
                self.store.add_frame(node, child, address, caller, overridden);
            };
            if self.phase() == Phase::Validate {
                add(Key::None, any_instance(frame, &call.repetition));
                continue;
            }
            expansion.keys().for_each(|key| add(key.clone(), expansion.site(frame, &key)));
            if matches!(expansion, Expansion::Unknown) {
                self.draft.borrow_mut().unknown_calls.push((parent.clone(), name.clone()));
            }
            self.store.instances(frame, node).expansion = Some(expansion);
        }
        Ok(())
    }

    pub(super) async fn output(&self, node: NodeId, name: &Text, output: &Output) -> Outcome {
        let module = self.graph.nodes[node].module;
        if module == ROOT && output.ephemeral && !(self.options.testing && self.store.test_rules().ephemeral_outputs) {
            let detail = "Ephemeral outputs are not allowed in context of a root module";
            return Err(self.fail(Diagnostic::error("Ephemeral output not allowed", detail).at(&output.span)));
        }
        if module == ROOT && output.deprecated.is_some() && !self.store.rules().deprecated_root_outputs {
            let detail = "Root module outputs cannot be deprecated, as there is no higher-level module to inform of the \
                          deprecation.";
            return Err(self.fail(Diagnostic::error("Root module output deprecated", detail).at(&output.span)));
        }
        let mut outcome = Ok(());
        for frame in self.store.all_frames(module) {
            let value = self.output_value(frame, node, name, output).await;
            outcome = outcome.and(value.map(|value| {
                if module == ROOT && !output.ephemeral && self.phase() != Phase::Validate {
                    self.record_output(node, name, output, &value);
                }
                if module != ROOT && self.options.testing && self.phase() == Phase::Plan && !output.ephemeral {
                    let address = self.store.frame(frame).address.clone();
                    self.draft.borrow_mut().inner_outputs.insert((address, node), value.clone());
                }
                self.store.set_output(frame, node, value.marked(Marks::of(output.sensitive, output.ephemeral)));
            }));
        }
        outcome
    }

    async fn output_value(&self, frame: FrameId, node: NodeId, name: &Text, output: &Output) -> Outcome<Value> {
        let overridden =
            self.store.frame(frame).overridden.as_ref().map(|it| it.get(name).cloned().unwrap_or_default());
        let site = Site::of(frame);
        let is_checked = overridden.is_none() || self.store.test_rules().overridden_modules_evaluate;
        if is_checked && !matches!(self.phase(), Phase::Destroy | Phase::PlanDestroy) {
            let address = || self.qualified(frame, format_args!("output.{name}"));
            self.judge(Rule::OutputPrecondition, &output.preconditions, &site, &address).await?;
        }
        let inner =
            self.brief.plan.and_then(|it| it.inner_outputs.get(&(self.store.frame(frame).address.clone(), node)));
        if let Some(value) = overridden.or_else(|| inner.filter(|value| value.is_wholly_known()).cloned()) {
            return Ok(value);
        }
        let planned = self.brief.plan.filter(|_| frame == ROOT_FRAME).and_then(|plan| plan.outputs.get(name));
        if let Some(change) = planned.filter(|change| change.after.is_wholly_known()) {
            return Ok(change.after.clone());
        }
        let mut value = self.value(&site, &output.value).await?;
        if let Some(ty) = &output.ty {
            value = self.take(ty.convert(&value).map_err(|why| {
                let detail = format!("The value expression does not match this output value's type constraint: {why}.");
                Diagnostic::error("Invalid output value", detail).at(output.value.span())
            }))?;
            self.take(self.store.ledger.admit(&value).map_err(|error| error.at(output.value.span())))?;
        }
        if frame == ROOT_FRAME && !output.sensitive && value.deep_marks().is_sensitive() {
            let detail = "To reduce the risk of accidentally exporting sensitive data that was intended to be only \
                          internal, Terraform requires that any root module output containing sensitive data be \
                          explicitly marked as sensitive, to confirm your intent.\n\nIf you do intend to export \
                          this data, annotate the output value as sensitive by adding the following argument:\n    \
                          sensitive = true";
            return Err(self.fail(Diagnostic::error("Output refers to sensitive values", detail).at(&output.span)));
        }
        if frame == ROOT_FRAME && value.has_infinity() {
            let detail = "The value holds an infinite number, which a state file cannot.";
            return Err(self.fail(Diagnostic::error("Invalid output value", detail).at(output.value.span())));
        }
        if !output.ephemeral && value.deep_marks().is_ephemeral() {
            let detail = "This output value is not declared as returning an ephemeral value, so it cannot be set to a \
                          result derived from an ephemeral value.";
            return Err(self.fail(Diagnostic::error("Ephemeral value not allowed", detail).at(output.value.span())));
        }
        Ok(value)
    }

    /// Puts a root output in the plan, and in the state as soon as it is known.
    fn record_output(&self, node: NodeId, name: &Text, output: &Output, value: &Value) {
        let plain = value.unmarked_deep();
        if self.phase() == Phase::Plan {
            let before = self.brief.outputs.get(name);
            let (old, was_sensitive) = before.map(|it| (it.value.clone(), it.sensitive)).unwrap_or_default();
            let action = if plain.is_null() && old.is_null() {
                Action::NoOp
            } else if before.is_none() {
                Action::Create
            } else if plain.equals(&old).as_bool() == Some(true) && output.sensitive == was_sensitive {
                Action::NoOp
            } else {
                Action::Update
            };
            let sensitive = was_sensitive || output.sensitive;
            let change = OutputChange { action, before: old, after: value.clone(), sensitive };
            self.draft.borrow_mut().outputs.insert(name.clone(), change);
            if !plain.is_wholly_known() {
                return;
            }
        }
        let outputs = &mut self.store.state.lock().outputs;
        if plain.is_null() || self.is_held_back(node) {
            outputs.remove(name);
        } else {
            outputs.insert(name.clone(), state::Output { value: plain.unknown_as_null(), sensitive: output.sensitive });
        }
    }
}
