//! The values of resources and module calls, put together from their instances.

use planproof_lang::config::{Output, Repetition};
use planproof_model::address::{AbsResource, Key, Mode};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Marks, Text, Type, Value};

use super::{ANYTHING, Expansion, FrameId, Phase, Store};
use crate::graph::{Block, Kind, ModuleId, NodeId};
use crate::state::Instance;

impl Store {
    pub(super) fn resource(&self, frame: FrameId, node: NodeId, block: &Block) -> Result<Value, Diagnostic> {
        if let Some(whole) = self.named(frame, node) {
            return Ok(whole);
        }
        let is_stored = matches!(block.mode(), Mode::Managed | Mode::Data);
        let whole = match self.expansion(frame, node) {
            None | Some(Expansion::Unknown) if block.mode() == Mode::Ephemeral => ANYTHING.marked(Marks::EPHEMERAL),
            None if !is_stored => ANYTHING,
            Some(Expansion::Unknown) => ANYTHING,
            Some(Expansion::Count(_)) if matches!(block.repetition, Repetition::Enabled(_)) => Value::default(),
            _ => self.collect(block, self.instance_values(frame, node, block)?),
        };
        self.set_named(frame, node, whole.clone());
        Ok(whole)
    }

    /// One instance alone, so that a reference to it need not wait for, or pay for, the others.
    pub(super) fn resource_instance(&self, frame: FrameId, node: NodeId, block: &Block, key: &Key) -> Option<Value> {
        self.expansion(frame, node).filter(|expansion| expansion.contains(key))?;
        if let Some(value) = self.instances(frame, node).values.get(key) {
            return value.clone();
        }
        let address = self.address(frame, block).instance(key.clone());
        stored_value(self.state.lock().instances.get(&address)?, block).ok()
    }

    pub fn address(&self, frame: FrameId, block: &Block) -> AbsResource {
        AbsResource { module: self.frame(frame).address.clone(), resource: block.address.resource.clone() }
    }

    fn instance_values(
        &self,
        frame: FrameId,
        node: NodeId,
        block: &Block,
    ) -> Result<SortedMap<Key, Value>, Diagnostic> {
        let resource = self.address(frame, block);
        let newer = &self.instances(frame, node).values;
        let mut values: SortedMap<Key, Value> =
            newer.iter().filter_map(|(key, value)| Some((key.clone(), value.clone()?))).collect();
        let state = self.state.lock();
        for (address, instance) in state.instances_of(&resource).filter(|(it, _)| !newer.contains_key(&it.key)) {
            let value = stored_value(instance, block).map_err(|why| {
                let detail = format!("Instance {address} data could not be decoded from the state: {why}.");
                Diagnostic::error("Invalid resource instance data in state", detail).at(&block.span)
            })?;
            values.insert(address.key.clone(), value);
        }
        Ok(values)
    }

    fn collect(&self, block: &Block, mut values: SortedMap<Key, Value>) -> Value {
        let ty = block.schema.block.ty();
        let absent = || Value::unknown(ty.clone());
        let is_exact = matches!(self.phase, Phase::Plan | Phase::Apply) || block.mode() == Mode::Ephemeral;
        match &block.repetition {
            _ if self.phase == Phase::Validate && values.is_empty() && !self.rules().validates_by_resource_type => {
                ANYTHING
            }
            Repetition::Enabled(_) => values.remove(&Key::None).unwrap_or_else(absent),
            Repetition::Single if values.is_empty() && is_exact => ANYTHING,
            Repetition::Single if values.is_empty() && self.phase != Phase::Import => {
                let members = ty.as_object().map_or(&[][..], |object| object.attributes());
                Value::object_of(ty, members.iter().map(|(_, ty)| Value::unknown(ty.clone())))
            }
            Repetition::Single => values.remove(&Key::None).unwrap_or_else(absent),
            _ if values.is_empty() && !is_exact => ANYTHING,
            Repetition::Count(_) => {
                let mut elements = Vec::with_capacity(values.len());
                for (key, value) in values {
                    if let Key::Index(index @ ..=crate::MAX_INSTANCES) = key {
                        elements.resize_with(index, absent);
                        elements.push(value);
                    }
                }
                Value::tuple(elements)
            }
            Repetition::ForEach(_) => Value::object(values.into_iter().filter_map(|(key, value)| match key {
                Key::Name(name) => Some((name, value)),
                _ => None,
            })),
        }
    }

    pub(super) fn module(&self, frame: FrameId, child: ModuleId) -> Value {
        let Some((node, _)) = self.graph.modules[child].call else { return ANYTHING };
        let Kind::Call(_, call) = &self.graph.nodes[node].kind else { return ANYTHING };
        if let Some(whole) = self.named(frame, node) {
            return whole;
        }
        let outputs: Vec<(&Text, NodeId, &Output)> = (self.graph.modules[child].outputs.iter())
            .filter_map(|(name, node)| match &self.graph.nodes[*node].kind {
                Kind::Output(_, output) => Some((name, *node, &**output)),
                _ => None,
            })
            .collect();
        let declared = |output: &Output| output.ty.as_ref().map(|it| it.ty.without_optional()).unwrap_or_default();
        let ty = Type::object(outputs.iter().map(|(name, _, output)| ((*name).clone(), declared(output))));
        let instance = |inside: Option<FrameId>| {
            let value = |(_, node, output): &(&Text, NodeId, &Output)| {
                inside.and_then(|inside| self.named(inside, *node)).unwrap_or_else(|| Value::unknown(declared(output)))
            };
            Value::object_of(&ty, outputs.iter().map(value))
        };

        let whole = if self.phase == Phase::Validate {
            let partly_typed = ty.has_dynamic() && outputs.iter().any(|(.., output)| output.ty.is_some());
            match call.repetition {
                Repetition::Single if !self.rules().modules_need_outputs => instance(None),
                Repetition::Single | Repetition::Enabled(_) => Value::unknown(ty.clone()),
                _ if partly_typed => ANYTHING,
                Repetition::Count(_) => Value::unknown(Type::list(ty.clone())),
                Repetition::ForEach(_) => Value::unknown(Type::map(ty.clone())),
            }
        } else if outputs.is_empty() && self.rules().modules_need_outputs {
            match call.repetition {
                Repetition::Single | Repetition::ForEach(_) => instance(None),
                Repetition::Count(_) => Value::tuple([]),
                Repetition::Enabled(_) => Value::default(),
            }
        } else {
            let frames = self.instances(frame, node).frames.clone();
            let instances = frames.iter().map(|inside| instance(Some(*inside)));
            match self.expansion(frame, node) {
                None | Some(Expansion::Unknown) => return ANYTHING,
                Some(Expansion::Single) => instance(frames.first().copied()),
                Some(Expansion::Count(_)) if matches!(call.repetition, Repetition::Enabled(_)) => Value::default(),
                Some(Expansion::Count(_)) if ty.has_dynamic() => Value::tuple(instances),
                Some(Expansion::Count(_)) => Value::list(ty.clone(), instances),
                Some(Expansion::ForEach(map)) => {
                    let entries = map.entries().unwrap_or_default().iter().map(|(key, _)| key.clone()).zip(instances);
                    if ty.has_dynamic() { Value::object(entries) } else { Value::map(ty.clone(), entries) }
                }
            }
        };
        self.set_named(frame, node, whole.clone());
        whole
    }
}

fn stored_value(instance: &Instance, block: &Block) -> Result<Value, planproof_model::JsonError> {
    let ty = block.schema.block.ty();
    instance.current.as_ref().map_or_else(|| Ok(Value::unknown(ty.clone())), |object| object.value(ty))
}
