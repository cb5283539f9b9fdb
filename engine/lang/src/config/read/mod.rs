//! Reads each kind of top-level block, with the checks that need no other module.

pub(super) mod calls;
pub(super) mod common;
mod duplicates;
mod lifecycle;
pub(super) mod providers;
mod provisioners;
mod refactoring;
mod resources;
mod settings;
pub(super) mod values;

use planproof_model::address::Mode;
use planproof_model::{Diagnostics, Dialect};

use super::version::Constraints;
use super::{Module, Resource};
use crate::structure::Report;
use crate::syntax::Block;
pub(super) use duplicates::declare;
use duplicates::declare_as;
use settings::Settings;

/// What one folder declares. It is read once, however often it is called.
pub(super) struct Declared {
    pub module: Module,
    pub required_version: Vec<Constraints>,
}

/// Reads a module from its blocks, and then from the override blocks that replace single entries.
pub(super) fn read_module(
    blocks: Vec<Block>,
    by_entry: Vec<Block>,
    dialect: Dialect,
    diagnostics: &mut Diagnostics,
) -> Declared {
    let mut reader =
        Reader { module: Module { dialect, ..Module::default() }, settings: Settings::default(), diagnostics };
    for (block, overriding) in blocks.into_iter().map(|it| (it, false)).chain(by_entry.into_iter().map(|it| (it, true)))
    {
        if !reader.diagnostics.is_full() {
            reader.block(block, overriding);
        }
    }
    let Reader { mut module, settings, diagnostics } = reader;
    refactoring::refuse_repeated_imports(&module.imports, diagnostics);
    let required_version = settings.finish(&mut module, diagnostics);
    Declared { module, required_version }
}

struct Reader<'a> {
    module: Module,
    settings: Settings,
    diagnostics: &'a mut Diagnostics,
}

impl Reader<'_> {
    fn block(&mut self, block: Block, overriding: bool) {
        let Self { module, diagnostics, .. } = self;
        let name = block.labels.last().map(|label| label.text.clone()).unwrap_or_default();
        match block.type_name.as_str() {
            "terraform" => self.settings.read(block, overriding, diagnostics),
            "provider" => {
                if let Some(provider) = providers::provider(block, diagnostics) {
                    declare_as(&mut module.providers, provider, |it| &it.span, duplicates::of_provider, diagnostics);
                }
            }
            "variable" => {
                let variable = values::variable(block, diagnostics);
                declare(&mut module.variables, name, variable, |it| &it.span, "variable declaration", diagnostics);
            }
            "locals" => {
                for (name, local) in values::locals(block, diagnostics) {
                    if !overriding {
                        declare(&mut module.locals, name, local, |it| &it.span, "local value definition", diagnostics);
                    } else if let Some(base) = module.locals.get_mut(&name) {
                        *base = local;
                    } else {
                        let detail = format!(
                            "There is no local value named {name:?}. An override file can only override a local \
                             value that was already defined in a primary configuration file."
                        );
                        diagnostics.error(&local.span, "Missing base local value definition to override", detail);
                    }
                }
            }
            "output" => {
                let output = values::output(block, diagnostics);
                declare(&mut module.outputs, name, output, |it| &it.span, "output definition", diagnostics);
            }
            "module" => {
                if let Some(call) = calls::call(block, diagnostics) {
                    declare(&mut module.calls, name, call, |it| &it.span, "module call", diagnostics);
                }
            }
            "moved" => module.moved.extend(refactoring::moved(block, diagnostics)),
            "removed" => module.removed.extend(refactoring::removed(block, diagnostics)),
            "import" => module.imports.extend(refactoring::import(block, diagnostics)),
            "check" => {
                let (check, data) = resources::check(block, diagnostics);
                declare_as(&mut module.checks, (name, check), |it| &it.span, duplicates::of_check, diagnostics);
                data.into_iter().for_each(|data| self.add(data));
            }
            "required_providers" => {
                let detail = "A \"required_providers\" block must be nested inside a \"terraform\" block.";
                diagnostics.error(&block.type_span, "Invalid required_providers block", detail);
            }
            kind => {
                let mode = match kind {
                    "data" => Mode::Data,
                    "ephemeral" => Mode::Ephemeral,
                    "list" => Mode::List,
                    "action" => Mode::Action,
                    _ => Mode::Managed,
                };
                let resource = resources::resource(mode, block, None, diagnostics);
                self.add(resource);
            }
        }
    }

    fn add(&mut self, resource: Resource) {
        let address = resource.address.clone();
        let is_local = self.module.resources.get(&address).is_some_and(|first| match address.mode {
            Mode::List => first.span.file().name() == resource.span.file().name(),
            _ => first.check.is_some() || resource.check.is_some(),
        });
        let words = |address: &_, first| duplicates::of_resource(address, first, is_local);
        declare_as(&mut self.module.resources, (address, resource), |it| &it.span, words, self.diagnostics);
    }
}
