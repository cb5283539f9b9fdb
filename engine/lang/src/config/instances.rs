//! `provider` blocks with `for_each`, and the keys that choose among their instances.

use planproof_model::address::ModulePath;
use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Span, Text, Type, Value};

use super::{Module, ProviderName};
use crate::Expr;
use crate::structure::Report;

/// Chooses one of the [`instances`](super::ProviderBlock::instances) of a provider configuration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProviderKey {
    /// It gives a string, or something that converts to one.
    pub expr: Expr,
    /// If it is in a `providers` argument, the module that is called there: it is evaluated as an argument of that
    /// module's instance. Otherwise it is evaluated as an argument of the resource instance.
    pub passed_to: Option<ModulePath>,
}

/// The `each.value` of each `each.key`, for the value of a provider's `for_each`.
pub fn provider_instances(value: &Value, span: &Span) -> Result<SortedMap<Text, Value>, Diagnostic> {
    let named = |element: &Value| Some((element.as_str()?.into(), element.clone()));
    let instances = match (value.entries(), value.elements(), value.ty()) {
        _ if !value.marks().is_empty() => None,
        (Some(entries), ..) => Some(entries.iter().cloned().collect()),
        (_, Some(elements), Type::Set(_)) => elements.iter().map(named).collect(),
        _ => None,
    };
    instances.ok_or_else(|| {
        let detail = "The \"for_each\" argument of a provider must be a map, or set of strings, that is known while \
                      loading and is neither null, sensitive nor ephemeral.";
        Diagnostic::error("Invalid for_each argument", detail).at(span)
    })
}

/// A reference has a key exactly if its provider has `for_each`.
pub(super) fn check_keys(module: &Module, diagnostics: &mut Diagnostics) {
    let mut check = |kind: &str, name: &ProviderName, is_keyed: bool, span: &Span| {
        let detail = match (module.providers.get(name).is_some_and(|block| block.for_each.is_some()), is_keyed) {
            (true, false) => "A reference to a provider configuration which uses for_each requires an instance key.",
            (false, true) => "An instance key can be specified only for a provider configuration that uses for_each.",
            _ => return,
        };
        diagnostics.error(span, format!("Invalid {kind} provider configuration"), detail);
    };
    for resource in module.resources.values() {
        resource
            .provider_name
            .iter()
            .for_each(|it| check("resource", it, resource.provider_key.is_some(), &resource.span));
    }
    for passed in module.calls.values().flat_map(|call| &call.providers) {
        check("module", &passed.outer, passed.key.is_some(), &passed.span);
    }
}
