//! What `init` refuses in a folder, whichever of its modules is run afterwards.

use planproof_model::Diagnostics;

use super::Module;
use crate::structure::Report;
use crate::suggest::did_you_mean;

pub(super) fn check_backend(root: &Module, diagnostics: &mut Diagnostics) {
    let known = root.dialect.rules().backends;
    let label = root.backend.as_ref().and_then(|block| block.labels.first());
    if let Some(label) = label.filter(|label| !known.contains(&label.text.as_str())) {
        let hint = did_you_mean(&label.text, known.iter().copied());
        let detail = format!("There is no backend type named {:?}.{hint}", label.text);
        diagnostics.error(&label.span, "Unsupported backend type", detail);
    }
}

/// In a module and all that it calls.
pub(super) fn check_built_in_providers(root: &Module, diagnostics: &mut Diagnostics) {
    for module in root.tree() {
        let listed = module.required_providers.values().map(|it| (it.source.clone(), &it.version, &it.span));
        let blocks = module.providers.iter();
        let blocks = blocks.map(|(name, it)| (module.provider_source(&name.local), &it.version, &it.span));
        for (provider, version, span) in listed.chain(blocks).filter(|(provider, ..)| provider.is_builtin()) {
            let why = if provider.name != "terraform" {
                format!("this Terraform release has no built-in provider named {:?}", provider.name)
            } else if version.as_ref().is_some_and(|text| !text.trim().is_empty()) {
                "built-in providers do not support explicit version constraints".into()
            } else {
                continue;
            };
            diagnostics.error(
                span,
                "Invalid dependency on built-in provider",
                format!("Cannot use {provider}: {why}."),
            );
        }
    }
}

/// To `init`, the module that a run block names is a called one.
pub(super) fn check_module_of_run(module: &Module, diagnostics: &mut Diagnostics) {
    let called = module.tree().skip(1).flat_map(|child| &child.ignored_imports);
    for span in module.imports.iter().map(|import| &import.span).chain(called) {
        let detail = "Import blocks are only allowed in the root module, and this one is in a module that a run names.";
        diagnostics.error(span, "Invalid import configuration", detail);
    }
}
