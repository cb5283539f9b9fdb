//! Holds override blocks against the configuration under test.

use planproof_model::{Diagnostic, Diagnostics};

use super::{Overrides, Run, TestFile};
use crate::config::{Address, Module};
use crate::structure::Report;

fn exists(target: &Address, module: &Module) -> bool {
    match target {
        Address::Module(calls) => module.descendant(&calls.path()).is_some(),
        Address::Resource(instance) => module.resource(&instance.config()).is_some(),
    }
}

/// A warning for each block whose target is in none of the modules.
fn warnings<'a>(blocks: &'a Overrides, modules: &'a [&Module]) -> impl Iterator<Item = Diagnostic> {
    let missing = blocks.iter().filter(|(target, _)| !modules.iter().any(|module| exists(target, module)));
    missing.map(|(target, block)| {
        let detail = format!(
            "The override target {target} does not exist within the configuration under test. This could indicate a \
             typo in the target address or an unnecessary override."
        );
        Diagnostic::warning("Invalid override target", detail).at(&block.span)
    })
}

/// `modules` are the root and all that the file's runs test.
pub(super) fn check_file(file: &TestFile, modules: &[&Module]) -> Diagnostics {
    if file.dialect.rules().tests.static_mocks {
        return Diagnostics::new();
    }
    let mocks = file.providers.values().flat_map(|provider| &provider.mock);
    let all = mocks.map(|mock| &mock.overrides).chain([&file.overrides]).flat_map(|it| warnings(it, modules));
    // A `.tfmock.hcl` file serves many modules.
    all.filter(|warning| warning.span.as_ref().is_some_and(|span| span.file().name() == file.name)).collect()
}

pub(super) fn check_run(file: &TestFile, run: &Run, module: &Module) -> Diagnostics {
    if !file.dialect.rules().tests.static_mocks {
        return warnings(&run.overrides, &[module]).collect();
    }
    let mut said = Diagnostics::new();
    for (target, block) in run.overrides.iter().chain(&file.overrides) {
        let kind = if matches!(target, Address::Module(_)) { "Module" } else { "Resource" };
        if !exists(target, module) {
            let detail = "The target is not in the configuration under test.";
            said.error(&block.span, format!("{kind} not found: {target}"), detail);
        } else if run.overrides.get(target).is_some_and(|own| own.span != block.span) {
            let name = block.span.text();
            let detail = format!("{target} is overridden in both the file and the run, and the run's block is used.");
            said.warning(&block.span, format!("Multiple `{name}` blocks for the same address"), detail);
        } else if let Address::Module(calls) = target {
            let outputs = module.descendant(&calls.path()).map(|it| &it.outputs);
            let given = crate::evaluate_constant(&block.values).unwrap_or_default();
            for (name, _) in given.entries().unwrap_or_default() {
                if outputs.is_some_and(|outputs| !outputs.contains_key(name)) {
                    let detail = "The module has no such output, so its value is ignored.";
                    said.warning(&block.span, format!("Output not found: {name}"), detail);
                }
            }
        }
    }
    said
}
