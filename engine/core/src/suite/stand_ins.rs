//! What a test file puts in place of a run's providers, resources and modules.

use std::collections::BTreeMap;
use std::sync::Arc;

use planproof_engine::{Engine, Overrides, Providers};
use planproof_lang::config::testing::{self, MockData, MockValues};
use planproof_lang::config::{Address, Config, ProviderName};
use planproof_model::address::{AbsInstance, Key, Mode, ModuleInstance, ModulePath, ProviderConfig, ProviderSource};
use planproof_model::provider::Provider;
use planproof_model::schema::Block;
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::mock::{Given, Mock, stable_hash};
use super::variables::{Halt, Variables};

/// Evaluated override blocks, by target.
pub(super) type Overridden = BTreeMap<Address, Given>;

/// A test file's provider, ready for use.
pub(super) struct Supplied {
    /// The harness keeps one instance under this address, whatever each module calls it.
    pub address: ProviderConfig,
    pub kind: Kind,
}

pub(super) enum Kind {
    Configured(Value),
    Mocked { defaults: BTreeMap<(Mode, Text), Given>, overrides: Overridden },
}

impl Supplied {
    pub fn address_of(name: &ProviderName, source: &ProviderSource) -> ProviderConfig {
        let alias = format!("{name} of the test file").into();
        ProviderConfig { module: ModulePath::ROOT, source: source.clone(), alias: Some(alias) }
    }
}

impl Kind {
    pub fn mocked(data: &MockData, variables: &mut Variables<'_>) -> Result<Self, Halt> {
        let defaults = data
            .defaults
            .iter()
            .map(|(key, values)| Ok((key.clone(), given(values, "Invalid replacement value", variables)?)));
        Ok(Self::Mocked {
            defaults: defaults.collect::<Result<_, Halt>>()?,
            overrides: overridden(&data.overrides, variables)?,
        })
    }
}

pub(super) fn overridden(blocks: &testing::Overrides, variables: &mut Variables<'_>) -> Result<Overridden, Halt> {
    blocks
        .iter()
        .map(|(target, values)| Ok((target.clone(), given(values, "Invalid outputs attribute", variables)?)))
        .collect()
}

fn given(block: &MockValues, refusal: &str, variables: &mut Variables<'_>) -> Result<Given, Halt> {
    let values = variables.evaluate(&block.values)?;
    if values.ty().as_object().is_none() {
        let detail = format!("Mocked values must be an object, but this is a {}.", values.ty());
        return Err(Diagnostic::error(refusal, detail).at(block.values.span()).into());
    }
    Ok(Given { values: values.unmarked_deep(), during_plan: block.during_plan, span: block.span.clone() })
}

/// Warns of the override blocks whose targets a configuration lacks.
pub(super) fn check_targets<'a>(
    blocks: &'a testing::Overrides,
    config: &'a Config,
) -> impl Iterator<Item = Diagnostic> {
    let is_missing = |target: &Address| match target {
        Address::Module(module) => config.module(&module.path()).is_none(),
        Address::Resource(instance) => config.resource(&instance.config()).is_none(),
    };
    blocks.iter().filter(move |(target, _)| is_missing(target)).map(|(target, block)| {
        let detail = format!("The override target {target} does not exist within the configuration under test.");
        Diagnostic::warning("Invalid override target", detail).at(&block.span)
    })
}

pub(super) struct StandIns {
    pub config: Arc<Config>,
    pub providers: BTreeMap<ProviderConfig, Arc<Supplied>>,
    pub overrides: Overridden,
    pub seed: u64,
}

impl StandIns {
    pub fn install(self: &Arc<Self>, engine: &mut Engine) {
        engine.providers = Arc::new(Substituted { real: engine.providers.clone(), stand_ins: self.clone() });
        engine.overrides = Some(self.clone());
        engine.workspace = "default".into();
    }

    /// Whether the real provider is never asked about an instance.
    pub fn covers(&self, address: &AbsInstance) -> bool {
        self.answer_for(address).is_some()
    }

    /// The values for an instance that is mocked or overridden, and whether it is the latter.
    fn answer_for(&self, address: &AbsInstance) -> Option<(Option<&Given>, bool)> {
        let supplied = self.providers.get(&self.config.resource(&address.config())?.provider);
        let mock = supplied.and_then(|supplied| match &supplied.kind {
            Kind::Mocked { defaults, overrides } => Some((defaults, overrides)),
            Kind::Configured(_) => None,
        });
        let targets = [address.clone(), AbsInstance { key: Key::None, ..address.clone() }].map(Address::Resource);
        match targets.iter().find_map(|target| self.overrides.get(target).or_else(|| mock?.1.get(target))) {
            Some(given) => Some((Some(given), true)),
            None => Some((mock?.0.get(&(address.resource.mode, address.resource.type_name.clone())), false)),
        }
    }
}

impl Overrides for StandIns {
    fn provider_for(&self, address: &AbsInstance, real: &Arc<dyn Provider>) -> Option<Arc<dyn Provider>> {
        if self.providers.is_empty() && self.overrides.is_empty() {
            return None;
        }
        let (given, is_override) = self.answer_for(address)?;
        Some(Arc::new(Mock {
            real: real.clone(),
            given: given.cloned(),
            is_override,
            seed: stable_hash(&(self.seed, address)),
        }))
    }

    fn module_outputs(&self, module: &ModuleInstance) -> Option<Value> {
        let whole_call = || Some(module.parent()?.child((module.last()?.0.clone(), Key::None)));
        let find = |module: ModuleInstance| self.overrides.get(&Address::Module(module));
        find(module.clone()).or_else(|| find(whole_call()?)).map(|given| given.values.clone())
    }

    fn provider_config(&self, config: &ProviderConfig, schema: &Block) -> Option<Result<Value, Diagnostics>> {
        Some(Ok(match &self.providers.get(config)?.kind {
            Kind::Configured(value) => value.clone(),
            Kind::Mocked { .. } => schema.empty_value(),
        }))
    }
}

struct Substituted {
    real: Arc<dyn Providers>,
    stand_ins: Arc<StandIns>,
}

impl Providers for Substituted {
    fn get(&self, config: &ProviderConfig) -> Option<Arc<dyn Provider>> {
        let Some(supplied) = self.stand_ins.providers.get(config) else { return self.real.get(config) };
        let real = self.real.get(&supplied.address)?;
        Some(match supplied.kind {
            Kind::Configured(_) => real,
            Kind::Mocked { .. } => Arc::new(Mock { real, given: None, is_override: false, seed: self.stand_ins.seed }),
        })
    }

    fn names(&self) -> Vec<planproof_model::Text> {
        self.real.names()
    }
}
