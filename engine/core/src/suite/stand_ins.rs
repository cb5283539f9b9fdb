//! What a test file puts in place of a run's providers, resources and modules.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use planproof_engine::{Engine, Overrides, Providers};
use planproof_lang::config::testing::{MockData, MockValues};
use planproof_lang::config::{Address, Config, parse_instance};
use planproof_model::address::{AbsInstance, Key, Mode, ModuleInstance, ProviderConfig};
use planproof_model::provider::{ImportResponse, Provider};
use planproof_model::schema::Block;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, TestRules, Text, Value};

use super::mock::{Given, Mock, imported, stable_hash};
use super::variables::Variables;

/// Evaluated override blocks, by target.
pub(super) type Overridden = SortedMap<Address, Given>;

/// A test file's provider, ready for use.
pub(super) struct Supplied {
    /// The harness keeps one instance under this address, whatever each module calls it.
    pub address: ProviderConfig,
    pub kind: Kind,
}

pub(super) enum Kind {
    Configured(Value),
    /// With the defaults for each type.
    Mocked(SortedMap<(Mode, Text), Given>),
}

impl Kind {
    pub fn mocked(data: &MockData, variables: &Variables<'_>) -> Result<Self, Diagnostics> {
        let defaults = data.defaults.iter().map(|(key, block)| Ok((key.clone(), given(block, variables)?)));
        defaults.collect::<Result<_, _>>().map(Self::Mocked)
    }
}

pub(super) fn overridden<'a>(
    blocks: impl Iterator<Item = (&'a Address, &'a MockValues)>,
    variables: &Variables<'_>,
) -> Result<Overridden, Diagnostics> {
    let evaluated = blocks.map(|(target, block)| match given(block, variables)? {
        given if given.values.ty().as_object().is_some() => Ok((target.clone(), given)),
        given => {
            let detail = format!("Mocked values must be an object, but this is a {}.", given.values.ty());
            Err(Diagnostic::error("Invalid outputs attribute", detail).at(block.values.span()).into())
        }
    });
    evaluated.collect()
}

fn given(block: &MockValues, variables: &Variables<'_>) -> Result<Given, Diagnostics> {
    let values = variables.evaluate_mocked(&block.values)?;
    Ok(Given { values, during_plan: block.during_plan, span: block.span.clone() })
}

pub(super) struct StandIns {
    pub config: Arc<Config>,
    /// Each with the override blocks inside it.
    pub providers: SortedMap<ProviderConfig, (Arc<Supplied>, Overridden)>,
    pub overrides: Overridden,
    pub seed: u64,
    /// Terraform makes up other strings when an apply plans a resource again, and then objects to the change.
    pub is_applying: AtomicBool,
}

impl StandIns {
    pub fn install(self: &Arc<Self>, engine: &mut Engine) {
        engine.providers = Arc::new(Substituted { real: engine.providers.clone(), stand_ins: self.clone() });
        engine.overrides = Some(self.clone());
    }

    /// Whether the real provider is never asked about an instance.
    pub fn covers(&self, address: &AbsInstance) -> bool {
        self.answer_for(address).is_some()
    }

    /// Takes the blame for a plan that changed, in place of the real provider.
    pub fn explain(&self, error: &mut Diagnostic) {
        let address = error.address.as_deref().and_then(|address| parse_instance(address).ok());
        if error.summary == "Provider produced inconsistent final plan" && address.is_some_and(|it| self.covers(&it)) {
            error.help =
                vec!["with `override_during = plan`, an apply needs a given value for each computed string".into()];
        }
    }

    pub fn supplied(&self, config: &ProviderConfig) -> Option<&Supplied> {
        self.entry(config).map(|(supplied, _)| &**supplied)
    }

    fn rules(&self) -> &'static TestRules {
        &self.config.root.dialect.rules().tests
    }

    fn entry(&self, config: &ProviderConfig) -> Option<&(Arc<Supplied>, Overridden)> {
        let block = config.block();
        // A mock that need not be named replaces the blocks of called modules too.
        let namesake = || self.providers.get(&ProviderConfig { module: Default::default(), ..config.block() });
        let is_mock = |entry: &&(Arc<Supplied>, _)| matches!(entry.0.kind, Kind::Mocked(_));
        self.providers
            .get(&block)
            .or_else(|| namesake().filter(is_mock).filter(|_| !self.rules().providers_must_be_named))
    }

    /// Whether a provider's block is inside an overridden module, where nothing configures it.
    fn is_left_out(&self, config: &ProviderConfig) -> bool {
        let holds = |target: &Address| matches!(target, Address::Module(it) if config.module.starts_with(&it.path()));
        !config.module.is_empty() && self.overrides.keys().any(holds)
    }

    fn mock(&self, real: Arc<dyn Provider>, given: Option<&Given>, seed: u64) -> Arc<dyn Provider> {
        let given = given.map(Given::unmarked);
        Arc::new(Mock { real, given, composes: self.rules().mocks_compose, seed })
    }

    /// The values for an instance that is mocked or overridden, and whether it is the latter.
    fn answer_for(&self, address: &AbsInstance) -> Option<(Option<&Given>, bool)> {
        let entry = self.config.resource(&address.config()).and_then(|block| self.entry(&block.provider));
        let mut whole = AbsInstance { key: Key::None, ..address.clone() };
        if self.rules().static_mocks {
            whole.module = address.module.iter().map(|(name, _)| (name.clone(), Key::None)).collect();
        }
        let targets = [address.clone(), whole].map(Address::Resource);
        if let Some(given) = targets.iter().find_map(|it| self.overrides.get(it).or_else(|| entry?.1.get(it))) {
            return Some((Some(given), true));
        }
        let Kind::Mocked(defaults) = &entry?.0.kind else { return None };
        Some((defaults.get(&(address.resource.mode, address.resource.type_name.clone())), false))
    }
}

impl Overrides for StandIns {
    fn provider_for(&self, address: &AbsInstance, real: &Arc<dyn Provider>) -> Option<Arc<dyn Provider>> {
        if self.providers.is_empty() && self.overrides.is_empty() {
            return None;
        }
        let (given, _) = self.answer_for(address)?;
        let is_second = address.resource.mode == Mode::Managed && self.is_applying.load(Ordering::Relaxed);
        Some(self.mock(real.clone(), given, stable_hash(&(self.seed, address, is_second))))
    }

    fn module_outputs(&self, module: &ModuleInstance) -> Option<Value> {
        let last = module.len().checked_sub(1)?;
        let keeps_key = |at: usize| at < last && !self.rules().static_mocks;
        let whole = (module.iter().enumerate())
            .map(|(at, (name, key))| (name.clone(), if keeps_key(at) { key.clone() } else { Key::None }));
        let find = |module: ModuleInstance| self.overrides.get(&Address::Module(module));
        find(module.clone()).or_else(|| find(whole.collect())).map(|given| given.values.clone())
    }

    fn import(&self, address: &AbsInstance, schema: &Block, config: &Value) -> Option<ImportResponse> {
        let (Some(given), true) = self.answer_for(address).filter(|_| !self.rules().mocks_compose)? else {
            return None;
        };
        Some(imported(address, schema, config, &given.unmarked(), stable_hash(&(self.seed, address))))
    }

    fn provider_config(&self, config: &ProviderConfig, schema: &Block) -> Option<Result<Value, Diagnostics>> {
        match self.supplied(config).map(|supplied| &supplied.kind) {
            Some(Kind::Configured(value)) => Some(Ok(value.clone())),
            None if !self.is_left_out(config) => None,
            _ => Some(Ok(schema.empty_value())),
        }
    }
}

struct Substituted {
    real: Arc<dyn Providers>,
    stand_ins: Arc<StandIns>,
}

impl Providers for Substituted {
    fn get(&self, config: &ProviderConfig) -> Option<Arc<dyn Provider>> {
        let supplied = self.stand_ins.supplied(config);
        let real = self.real.get(supplied.map_or(config, |supplied| &supplied.address))?;
        let is_mocked =
            supplied.map_or_else(|| self.stand_ins.is_left_out(config), |it| matches!(it.kind, Kind::Mocked(_)));
        Some(if is_mocked { self.stand_ins.mock(real, None, self.stand_ins.seed) } else { real })
    }

    fn names(&self) -> Vec<Text> {
        self.real.names()
    }
}
