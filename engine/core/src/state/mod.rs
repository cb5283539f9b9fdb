//! What exists, as far as Terraform knows.

mod dependencies;
mod file;
mod inspect;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeFrom;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use dependencies::{Dependencies, DependencyGraph};
use file::Envelope;
pub(crate) use file::mode_name;
use planproof_model::address::{AbsInstance, AbsResource, Key, Mode, ProviderConfig};
use planproof_model::provider::RawState;
use planproof_model::{JsonError, Marks, Path, Text, Type, Value};

/// The objects and root outputs that a configuration has made.
#[derive(Clone, Default)]
pub struct State {
    /// Shared until one side changes it, since each step copies the state several times.
    pub(crate) instances: Arc<BTreeMap<AbsInstance, Instance>>,
    pub(crate) outputs: BTreeMap<Text, Output>,
    pub(crate) envelope: Arc<Envelope>,
}

/// Members of a state file that the engine does not use, as JSON text by name, to be written back.
pub(crate) type Unused = Option<Arc<BTreeMap<String, Box<serde_json::value::RawValue>>>>;

/// Where an object is: its instance, and its key if it is deposed.
pub(crate) type Place = (AbsInstance, Option<Text>);

/// One resource instance. It has at least one object.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub provider: Arc<ProviderConfig>,
    pub current: Option<Arc<Object>>,
    /// Objects that were replaced under `create_before_destroy` and are yet to be deleted.
    pub deposed: BTreeMap<Text, Arc<Object>>,
}

/// One remote object.
#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    pub attributes: RawState,
    pub schema_version: u64,
    pub sensitive: Vec<Path>,
    pub identity: Option<RawState>,
    pub identity_version: u64,
    pub private: Vec<u8>,
    pub tainted: bool,
    pub create_before_destroy: bool,
    pub dependencies: Dependencies,
    pub unused: Unused,
}

/// A root output. The value has no marks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Output {
    pub value: Value,
    pub sensitive: bool,
}

impl Instance {
    /// The current object, then the deposed ones with their keys.
    pub fn objects(&self) -> impl Iterator<Item = (Option<&Text>, &Object)> {
        let deposed = self.deposed.iter().map(|(key, object)| (Some(key), &**object));
        self.current.iter().map(|object| (None, &**object)).chain(deposed)
    }
}

impl Object {
    /// In the order of a state file.
    pub fn dependency_addresses(&self) -> Vec<String> {
        let mut addresses: Vec<_> = self.dependencies.list().iter().map(ToString::to_string).collect();
        addresses.sort();
        addresses
    }

    /// The attributes, with their sensitive parts marked.
    pub fn value(&self, ty: &Type) -> Result<Value, JsonError> {
        Ok(self.attributes.decode(ty)?.marked_at(&self.sensitive, Marks::SENSITIVE))
    }
}

impl State {
    /// The current object, or a deposed one.
    pub(crate) fn object(&self, address: &AbsInstance, deposed: Option<&Text>) -> Option<&Arc<Object>> {
        let instance = self.instances.get(address)?;
        deposed.map_or(instance.current.as_ref(), |key| instance.deposed.get(key))
    }

    /// The objects of managed resources.
    pub(crate) fn managed(&self) -> impl Iterator<Item = (Place, &Object)> {
        let instances = self.instances.iter().filter(|(address, _)| address.resource.mode == Mode::Managed);
        instances.flat_map(|(address, it)| it.objects().map(|(key, object)| ((address.clone(), key.cloned()), object)))
    }

    /// Stores or removes the current object, or a deposed one.
    pub(crate) fn put(
        &mut self,
        address: &AbsInstance,
        deposed: Option<&Text>,
        provider: &Arc<ProviderConfig>,
        object: Option<Arc<Object>>,
    ) {
        let mut entry = match Arc::make_mut(&mut self.instances).entry(address.clone()) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => {
                entry.insert_entry(Instance { provider: provider.clone(), current: None, deposed: BTreeMap::new() })
            }
        };
        let instance = entry.get_mut();
        instance.provider = provider.clone();
        match (deposed, object) {
            (None, object) => instance.current = object,
            (Some(key), Some(object)) => drop(instance.deposed.insert(key.clone(), object)),
            (Some(key), None) => drop(instance.deposed.remove(key)),
        }
        if instance.current.is_none() && instance.deposed.is_empty() {
            entry.remove();
        }
    }

    /// One resource's instances, in order.
    pub(crate) fn instances_of<'a>(
        &'a self,
        resource: &'a AbsResource,
    ) -> impl Iterator<Item = (&'a AbsInstance, &'a Instance)> {
        let from: RangeFrom<AbsInstance> = resource.instance(Key::None)..;
        let same = |address: &AbsInstance| address.resource == resource.resource && address.module == resource.module;
        self.instances.range(from).take_while(move |(address, _)| same(address))
    }
}

/// The state that an apply writes to after each operation, so that none is lost if it never ends.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveState(Arc<Mutex<State>>);

impl LiveState {
    pub fn new(state: State) -> Self {
        Self(Arc::new(Mutex::new(state)))
    }

    /// The lock is never held across a provider call.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
