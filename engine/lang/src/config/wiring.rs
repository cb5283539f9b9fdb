//! Decides which provider configuration serves each block, by inheritance and by `providers` arguments.

use planproof_model::address::{ConfigResource, ModulePath, ProviderConfig, ProviderSource};
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Text};

use super::read::providers::implied_name;
use super::{Call, Module, ProviderBlock, ProviderKey, ProviderName};
use crate::structure::Report;

/// Gives each block its provider configuration, and returns all that are declared or used.
pub(super) fn resolve(
    root: &mut Module,
    diagnostics: &mut Diagnostics,
) -> SortedMap<ProviderConfig, Option<ProviderBlock>> {
    let mut wiring = Wiring { all: SortedMap::new(), held: Vec::new(), diagnostics };
    wiring.module(root, None);
    let mut imports = std::mem::take(&mut root.imports);
    for import in &mut imports {
        if let Some(resource) = root.resource(&import.to.target) {
            import.provider = resource.provider.clone();
        }
    }
    root.imports = imports;
    wiring.all
}

/// A provider and an alias.
type Slot = (ProviderSource, Option<Text>);

/// A configuration, and the instance of it that a `providers` argument chose.
type Held = (ProviderConfig, Option<ProviderKey>);

struct Wiring<'a> {
    all: SortedMap<ProviderConfig, Option<ProviderBlock>>,
    /// What each module from the root down to the current one declares or is passed.
    held: Vec<SortedMap<Slot, Held>>,
    diagnostics: &'a mut Diagnostics,
}

impl Wiring<'_> {
    fn module(&mut self, module: &mut Module, call: Option<&Call>) {
        let held = self.held_by(module, call);
        self.held.push(held);
        let (mut resources, mut imports) = (std::mem::take(&mut module.resources), std::mem::take(&mut module.imports));
        for resource in resources.values_mut() {
            let found = self.find(module, resource.provider_name.as_ref(), &resource.address);
            if let Some((provider, key)) = self.diagnostics.keep(found.map_err(|error| error.at(&resource.span))) {
                (resource.provider, resource.provider_key) = (provider, resource.provider_key.take().or(key));
            }
        }
        for import in imports.iter_mut().filter(|import| import.to.target.module.is_empty()) {
            if !resources.contains_key(&import.to.target.resource) {
                let found = self.find(module, import.provider_name.as_ref(), &import.to.target.resource);
                import.provider = self
                    .diagnostics
                    .keep(found.map_err(|error| error.at(&import.span)))
                    .map_or(import.provider.clone(), |(provider, _)| provider);
            }
        }
        (module.resources, module.imports) = (resources, imports);
        for (call, child) in module.calls.values().zip(module.children.values_mut()) {
            self.module(child, Some(call));
        }
        self.held.pop();
    }

    fn held_by(&mut self, module: &Module, call: Option<&Call>) -> SortedMap<Slot, Held> {
        let mut held = SortedMap::new();
        for passed in call.iter().flat_map(|call| &call.providers) {
            let source = module.provider_source(&passed.inner.local);
            let outer = (source.clone(), passed.outer.alias.clone());
            match self.held.last().and_then(|parent| parent.get(&outer)) {
                Some((config, outer_key)) => {
                    let key = passed.key.clone().map(|expr| ProviderKey { expr, passed_to: Some(module.path.clone()) });
                    held.insert((source, passed.inner.alias.clone()), (config.clone(), key.or(outer_key.clone())));
                }
                None => {
                    let missing = config_at(module.path.parent().unwrap_or_default(), outer);
                    let note = format!(
                        "a module can pass on only what it declares or is passed, and {} is neither",
                        passed.outer
                    );
                    let error = Diagnostic::error(format!("missing provider {missing}"), "");
                    self.diagnostics.push(error.at(&passed.span).with_note(note));
                }
            }
        }
        let blocks = module.providers.iter().map(|(name, block)| (slot(module, name), Some(block)));
        let required =
            module.required_providers.values().filter(|_| call.is_none()).map(|it| ((it.source.clone(), None), None));
        for (slot, block) in blocks.chain(required) {
            held.entry(slot.clone()).or_insert_with(|| {
                let config = config_at(module.path.clone(), slot);
                self.all.insert(config.clone(), block.cloned());
                (config, None)
            });
        }
        held
    }

    fn find(
        &mut self,
        module: &Module,
        named: Option<&ProviderName>,
        user: &planproof_model::address::Resource,
    ) -> Result<Held, Diagnostic> {
        let slot = named
            .map_or_else(|| (module.provider_source(implied_name(&user.type_name)), None), |name| slot(module, name));
        // Only a default configuration is inherited.
        let reach = if slot.1.is_some() { 1 } else { self.held.len() };
        if let Some(config) = self.held.iter().rev().take(reach).find_map(|held| held.get(&slot)) {
            return Ok(config.clone());
        }
        if slot.1.is_some() {
            let missing = config_at(module.path.clone(), slot);
            let user = ConfigResource { module: module.path.clone(), resource: user.clone() };
            return Err(provider_not_present(&user, &missing));
        }
        let implied = config_at(ModulePath::ROOT, slot);
        self.all.entry(implied.clone()).or_default();
        Ok((implied, None))
    }
}

fn slot(module: &Module, name: &ProviderName) -> Slot {
    (module.provider_source(&name.local), name.alias.clone())
}

fn config_at(module: ModulePath, (source, alias): Slot) -> ProviderConfig {
    ProviderConfig { module, source, alias }
}

/// The error for something that needs a provider configuration which no block declares.
pub fn provider_not_present(user: &dyn std::fmt::Display, provider: &ProviderConfig) -> Diagnostic {
    let detail = format!(
        "To work with {user} its original provider configuration at {provider} is required, but it has been removed. \
         This occurs when a provider configuration is removed while objects created by that provider still exist in \
         the state. Re-add the provider configuration to destroy {user}, after which you can remove the provider \
         configuration again."
    );
    Diagnostic::error("Provider configuration not present", detail)
}
