//! What exists, as far as Terraform knows.

mod dependencies;
mod file;
mod inspect;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use dependencies::{Dependencies, DependencyGraph};
use file::Envelope;
pub(crate) use file::mode_name;
use planproof_model::address::{AbsInstance, AbsResource, Key, Mode, ProviderConfig, ProviderSource};
use planproof_model::provider::RawState;
use planproof_model::sorted::{self, SortedMap, SortedSet};
use planproof_model::{JsonError, Marks, Path, Text, Type, Value};

/// The objects and root outputs that a configuration has made.
#[derive(Clone, Default)]
pub struct State {
    /// Shared until one side changes it, since each step copies the state several times.
    pub(crate) instances: Arc<SortedMap<AbsInstance, Instance>>,
    pub(crate) outputs: SortedMap<Text, Output>,
    pub(crate) envelope: Arc<Envelope>,
}

/// Members of a state file that the engine does not use, as JSON text by name, to be written back.
pub(crate) type Unused = Option<Arc<SortedMap<String, Box<serde_json::value::RawValue>>>>;

/// Where an object is: its instance, and its key if it is deposed.
pub type Place = (AbsInstance, Option<Text>);

/// One resource instance. It has at least one object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// The provider configuration that it belongs to.
    pub provider: Arc<ProviderConfig>,
    /// The object in use.
    pub current: Option<Arc<Object>>,
    /// Objects that were replaced under `create_before_destroy` and are yet to be deleted.
    pub deposed: SortedMap<Text, Arc<Object>>,
}

/// One remote object.
#[derive(Clone, Debug, Default)]
pub struct Object {
    /// Its attributes, which only its schema gives their types.
    pub attributes: RawState,
    /// The version of that schema.
    pub schema_version: u64,
    /// Its sensitive parts.
    pub sensitive: Vec<Path>,
    /// Its identity, if its type has one.
    pub identity: Option<RawState>,
    /// The version of the identity's schema.
    pub identity_version: u64,
    /// What the provider keeps for itself.
    pub private: Vec<u8>,
    /// Whether the next plan replaces it.
    pub tainted: bool,
    /// Whether it is deleted only once its successor exists.
    pub create_before_destroy: bool,
    pub(crate) dependencies: Dependencies,
    pub(crate) unused: Unused,
}

/// A root output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// The value, without marks.
    pub value: Value,
    /// Whether it is declared sensitive.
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
    /// The resources that it depends on, in the order of a state file.
    pub fn dependency_addresses(&self) -> Vec<String> {
        let mut addresses: Vec<_> = self.dependencies.list().iter().map(ToString::to_string).collect();
        sorted::sort(&mut addresses);
        addresses
    }

    /// The attributes, with their sensitive parts marked.
    pub fn value(&self, ty: &Type) -> Result<Value, JsonError> {
        Ok(self.attributes.decode(ty)?.marked_at(&self.sensitive, Marks::SENSITIVE))
    }
}

impl State {
    /// All instances, data sources too, in order.
    pub fn instances(&self) -> impl Iterator<Item = (&AbsInstance, &Instance)> {
        self.instances.iter()
    }

    /// The providers that the instances belong to.
    pub fn providers(&self) -> SortedSet<ProviderSource> {
        self.instances.values().map(|instance| instance.provider.source.clone()).collect()
    }

    /// One instance.
    pub fn instance(&self, address: &AbsInstance) -> Option<&Instance> {
        self.instances.get(address)
    }

    /// The root outputs.
    pub fn outputs(&self) -> &SortedMap<Text, Output> {
        &self.outputs
    }

    /// Drops the current object, or a deposed one, without deleting it.
    pub fn forget(&mut self, address: &AbsInstance, deposed: Option<&Text>) {
        if let Some(provider) = self.instance(address).map(|instance| instance.provider.clone()) {
            self.put(address, deposed, &provider, None);
        }
    }

    /// Drops the instances that `keep` refuses, without deleting them.
    pub fn retain(&mut self, mut keep: impl FnMut(&AbsInstance) -> bool) {
        Arc::make_mut(&mut self.instances).retain(|address, _| keep(address));
    }

    /// Hands each instance to the provider configuration that `replace` gives for its present one.
    pub fn replace_providers(&mut self, mut replace: impl FnMut(&Arc<ProviderConfig>) -> Arc<ProviderConfig>) {
        Arc::make_mut(&mut self.instances).values_mut().for_each(|it| it.provider = replace(&it.provider));
    }

    /// The current object, or a deposed one.
    pub fn object(&self, address: &AbsInstance, deposed: Option<&Text>) -> Option<&Arc<Object>> {
        let instance = self.instances.get(address)?;
        deposed.map_or(instance.current.as_ref(), |key| instance.deposed.get(key))
    }

    /// The objects of managed resources.
    pub fn managed(&self) -> impl Iterator<Item = (Place, &Object)> {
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
        let is_served = object.is_some() || deposed.is_some();
        let known = Arc::make_mut(&mut self.instances).get_mut(address);
        let instance = match known.filter(|instance| instance.provider == *provider) {
            Some(instance) => instance,
            None => {
                if is_served {
                    self.set_provider(address, provider);
                }
                let empty = || Instance { provider: provider.clone(), current: None, deposed: SortedMap::new() };
                Arc::make_mut(&mut self.instances).entry(address.clone()).or_insert_with(empty)
            }
        };
        if is_served {
            instance.provider = provider.clone();
        }
        match (deposed, object) {
            (None, object) => instance.current = object,
            (Some(key), Some(object)) => drop(instance.deposed.insert(key.clone(), object)),
            (Some(key), None) => drop(instance.deposed.remove(key)),
        }
        if instance.current.is_none() && instance.deposed.is_empty() {
            Arc::make_mut(&mut self.instances).remove(address);
        }
    }

    /// Hands an instance's whole resource to a provider configuration, since a state file names one for all of them.
    /// Each instance keeps the key that it has among the instances of a block with `for_each`.
    pub(crate) fn set_provider(&mut self, address: &AbsInstance, provider: &Arc<ProviderConfig>) {
        if self.instances.get(address).is_some_and(|instance| instance.provider == *provider) {
            return;
        }
        let resource = address.containing();
        let is_elsewhere = |first: &Arc<ProviderConfig>| first != provider && first.block() != provider.block();
        if self.instances_of(&resource).next().is_some_and(|(_, first)| is_elsewhere(&first.provider)) {
            let (count, block) = (self.instances_of(&resource).count(), provider.block());
            let instances = Arc::make_mut(&mut self.instances).values_mut_from(&resource.instance(Key::None));
            for instance in instances.take(count) {
                let key = instance.provider.alias.as_deref().and_then(|alias| Some(&alias[alias.find('[')?..]));
                let alias = block.alias.as_ref().map(|alias| format!("{alias}{}", key.unwrap_or_default()).into());
                instance.provider = Arc::new(ProviderConfig { alias, ..block.clone() });
            }
        }
    }

    /// One resource's instances, in order.
    pub fn instances_of<'a>(
        &'a self,
        resource: &'a AbsResource,
    ) -> impl Iterator<Item = (&'a AbsInstance, &'a Instance)> {
        let same = |address: &AbsInstance| address.resource == resource.resource && address.module == resource.module;
        self.instances.iter_from(&resource.instance(Key::None)).take_while(move |(address, _)| same(address))
    }
}

/// The state that an apply writes to after each operation, so that none is lost if it never ends.
#[derive(Clone, Debug, Default)]
pub struct LiveState(Arc<Mutex<State>>);

impl LiveState {
    /// One that starts as `state`. Its clones share it.
    pub fn new(state: State) -> Self {
        Self(Arc::new(Mutex::new(state)))
    }

    /// The state as it is now. The copy is cheap.
    pub fn get(&self) -> State {
        self.lock().clone()
    }

    /// The state itself. The engine never holds the lock across a provider call.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
