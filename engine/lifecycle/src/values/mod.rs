//! What references evaluate to during one walk.

mod functions;
mod objects;
mod scope;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use atomic_refcell::{AtomicRefCell, AtomicRefMut};
use planproof_lang::{Ledger, Memo};
use planproof_model::address::{Key, ModuleInstance};
use planproof_model::sorted::SortedMap;
use planproof_model::{Type, Value};

use crate::configuration::Configuration;
use crate::connections::Connections;
use crate::graph::{Graph, ModuleId, NodeId, ROOT};
use crate::state::LiveState;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Validate,
    Import,
    Plan,
    PlanDestroy,
    Apply,
    Destroy,
}

impl Phase {
    pub fn is_applying(self) -> bool {
        matches!(self, Self::Apply | Self::Destroy)
    }
}

/// The values that an operation ended with, if it began. Evaluations against them take turns.
#[derive(Default)]
pub struct Values(pub(crate) Option<Box<tokio::sync::Mutex<Store>>>);

pub(crate) struct Store {
    pub configuration: Arc<Configuration>,
    pub graph: Arc<Graph>,
    pub phase: Phase,
    /// Resources have the values that are stored here, but for those in their [`Instances`].
    pub state: LiveState,
    pub connections: Connections,
    pub timestamp: SystemTime,
    pub functions: AtomicRefCell<functions::Functions>,
    pub ledger: Ledger,
    memo: Memo,
    frames: AtomicRefCell<Frames>,
}

pub(crate) type FrameId = usize;

pub(crate) const ROOT_FRAME: FrameId = 0;

struct Frames {
    all: Vec<Frame>,
    of_module: Vec<Vec<FrameId>>,
    /// All but the root.
    by_address: HashMap<ModuleInstance, FrameId>,
}

/// One instance of a module.
pub(crate) struct Frame {
    pub address: ModuleInstance,
    pub module: ModuleId,
    /// Where the call's arguments are evaluated.
    pub caller: Site,
    /// The outputs that a test file gives in place of all that is inside.
    pub overridden: Option<Value>,
    /// It is overridden, or inside a module that is.
    pub is_hollow: bool,
    slots: Vec<Slot>,
}

#[derive(Default)]
struct Slot {
    /// A named value, or all instances together, kept until one of them changes.
    value: Option<Value>,
    instances: Option<Box<Instances>>,
}

/// The instances of one block or call in one frame.
#[derive(Default)]
pub(crate) struct Instances {
    pub expansion: Option<Expansion>,
    /// Values that the state does not have yet, and `None` for objects that it will lose.
    values: SortedMap<Key, Option<Value>>,
    /// A call's frames, in the order of their keys.
    frames: Vec<FrameId>,
    /// Some instance has a change planned.
    pub pending: bool,
    /// Some instance has an update or a replacement planned.
    pub updated: bool,
}

/// The outcome of `count` or `for_each`.
#[derive(Clone)]
pub(crate) enum Expansion {
    Single,
    Count(usize),
    /// A map or object, from key to `each.value`.
    ForEach(Value),
    Unknown,
}

/// Where an expression is evaluated.
#[derive(Clone, Default)]
pub(crate) struct Site {
    pub frame: FrameId,
    /// `count.index` or `each.key`.
    pub key: Option<Value>,
    pub each_value: Option<Value>,
    /// `self`.
    pub own: Option<Value>,
}

impl Site {
    pub fn of(frame: FrameId) -> Self {
        Self { frame, ..Self::default() }
    }
}

impl Expansion {
    pub fn len(&self) -> usize {
        match self {
            Self::Single => 1,
            Self::Count(count) => *count,
            Self::ForEach(map) => map.entries().map_or(0, <[_]>::len),
            Self::Unknown => 0,
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        (0..self.len()).map(|position| match self {
            Self::ForEach(map) => Key::Name(map.entries().unwrap_or_default()[position].0.clone()),
            Self::Count(_) => Key::Index(position),
            _ => Key::None,
        })
    }

    pub fn contains(&self, key: &Key) -> bool {
        match (self, key) {
            (Self::Single, Key::None) => true,
            (Self::Count(count), Key::Index(index)) => index < count,
            (Self::ForEach(map), Key::Name(name)) => map.get(name).is_some(),
            _ => false,
        }
    }

    pub fn site(&self, frame: FrameId, key: &Key) -> Site {
        let each_value = match (self, key) {
            (Self::ForEach(map), Key::Name(name)) => map.get(name).cloned(),
            _ => None,
        };
        Site { frame, key: key.to_value(), each_value, own: None }
    }
}

impl Store {
    pub fn new(
        configuration: &Arc<Configuration>,
        graph: &Arc<Graph>,
        phase: Phase,
        state: LiveState,
        connections: Connections,
        timestamp: SystemTime,
    ) -> Self {
        let mut of_module = vec![Vec::new(); graph.modules.len()];
        of_module[ROOT].push(ROOT_FRAME);
        let root = Frame::new(graph, ROOT, ModuleInstance::ROOT, Site::default(), None);
        let frames = AtomicRefCell::new(Frames { all: vec![root], of_module, by_address: HashMap::new() });
        let (configuration, graph) = (configuration.clone(), graph.clone());
        let (functions, ledger, memo) = Default::default();
        Self { configuration, graph, phase, state, connections, timestamp, functions, ledger, memo, frames }
    }

    pub fn rules(&self) -> &'static planproof_model::Rules {
        self.configuration.config.root.dialect.rules()
    }

    pub fn test_rules(&self) -> &'static planproof_model::TestRules {
        &self.configuration.config.root.dialect.rules().tests
    }

    pub fn frame(&self, frame: FrameId) -> AtomicRefMut<'_, Frame> {
        AtomicRefMut::map(self.frames.borrow_mut(), |frames| &mut frames.all[frame])
    }

    pub fn frame_at(&self, address: &ModuleInstance) -> Option<FrameId> {
        if address.is_empty() { Some(ROOT_FRAME) } else { self.frames.borrow().by_address.get(address).copied() }
    }

    /// A module's frames, overridden ones too.
    pub fn all_frames(&self, module: ModuleId) -> Vec<FrameId> {
        self.frames.borrow().of_module[module].clone()
    }

    /// The frames in which a node is evaluated.
    pub fn frames(&self, node: NodeId) -> Vec<FrameId> {
        let frames = self.frames.borrow();
        let ids = frames.of_module[self.graph.nodes[node].module].iter().copied();
        let goes_on = self.test_rules().overridden_modules_evaluate && self.graph.nodes[node].block().is_none();
        ids.filter(|&frame| goes_on || !frames.all[frame].is_hollow).collect()
    }

    /// Adds the next instance of the module that `call` leads to.
    pub fn add_frame(
        &self,
        call: NodeId,
        module: ModuleId,
        address: ModuleInstance,
        caller: Site,
        overridden: Option<Value>,
    ) {
        let id = self.frames.borrow().all.len();
        self.instances(caller.frame, call).frames.push(id);
        let mut frames = self.frames.borrow_mut();
        frames.of_module[module].push(id);
        frames.by_address.insert(address.clone(), id);
        let is_hollow = overridden.is_some() || frames.all[caller.frame].is_hollow;
        frames.all.push(Frame { is_hollow, ..Frame::new(&self.graph, module, address, caller, overridden) });
    }

    fn slot(&self, frame: FrameId, node: NodeId) -> AtomicRefMut<'_, Slot> {
        AtomicRefMut::map(self.frame(frame), |frame| &mut frame.slots[self.graph.nodes[node].slot])
    }

    pub fn instances(&self, frame: FrameId, node: NodeId) -> AtomicRefMut<'_, Instances> {
        AtomicRefMut::map(self.slot(frame, node), |slot| &mut **slot.instances.get_or_insert_default())
    }

    pub fn expansion(&self, frame: FrameId, node: NodeId) -> Option<Expansion> {
        self.instances(frame, node).expansion.clone()
    }

    /// A variable's, local's or output's value, once it has one.
    pub fn named(&self, frame: FrameId, node: NodeId) -> Option<Value> {
        self.slot(frame, node).value.clone()
    }

    pub fn set_named(&self, frame: FrameId, node: NodeId, value: Value) {
        self.slot(frame, node).value = Some(value);
    }

    pub fn set_output(&self, frame: FrameId, node: NodeId, value: Value) {
        self.set_named(frame, node, value);
        if let Some((call, _)) = self.graph.modules[self.graph.nodes[node].module].call {
            let caller = self.frame(frame).caller.frame;
            self.forget_whole(caller, call);
        }
    }

    /// Gives an instance a value other than the state's, or with `None` no value at all.
    pub fn set_instance(&self, frame: FrameId, node: NodeId, key: &Key, value: Option<Value>) {
        self.instances(frame, node).values.insert(key.clone(), value);
        self.forget_whole(frame, node);
    }

    /// The value that [`set_instance`](Self::set_instance) gave.
    pub fn instance(&self, frame: FrameId, node: NodeId, key: &Key) -> Option<Value> {
        self.instances(frame, node).values.get(key).cloned().flatten()
    }

    pub fn forget_whole(&self, frame: FrameId, node: NodeId) {
        self.slot(frame, node).value = None;
    }
}

impl Frame {
    fn new(graph: &Graph, module: ModuleId, address: ModuleInstance, caller: Site, overridden: Option<Value>) -> Self {
        let slots = (0..graph.modules[module].slots).map(|_| Slot::default()).collect();
        Self { address, module, caller, overridden, is_hollow: false, slots }
    }
}

pub(crate) const ANYTHING: Value = Value::unknown(Type::Dynamic);
