//! `module` blocks.

use planproof_model::Diagnostics;

use super::common::{check_name, depends_on, or_enabled, refuse_reserved, repetition};
use super::providers::passed_providers;
use crate::config::Call;
use crate::structure::{Expected, Fields};
use crate::syntax::Block;

/// What a `module` block keeps for itself, and so no variable may be called.
pub const RESERVED_NAMES: [&str; 11] = [
    "source",
    "version",
    "count",
    "for_each",
    "depends_on",
    "providers",
    "ignore_nested_deprecations",
    "_",
    "lifecycle",
    "locals",
    "provider",
];

pub fn call(block: Block, diagnostics: &mut Diagnostics) -> Option<Call> {
    check_name(&block.labels[0].text, &block.labels[0].span, "Invalid module instance name", diagnostics);
    let span = block.span.clone();
    let mut fields = Fields::of(block, diagnostics);
    let (source, version) = (fields.required("source"), fields.expr("version"));
    let (repetition, depends_on) = (repetition(&mut fields), depends_on(&mut fields));
    let providers = passed_providers(&mut fields);
    let ignore_nested_deprecations = fields.flag("ignore_nested_deprecations").unwrap_or_default();
    let enabled = fields.single("lifecycle", "Duplicate lifecycle block").and_then(|block| {
        let mut lifecycle = Fields::of(block, fields.diagnostics);
        let enabled = lifecycle.expr("enabled");
        lifecycle.finish();
        enabled
    });
    let repetition = or_enabled(repetition, enabled, fields.diagnostics);
    refuse_reserved(&mut fields, "lifecycle", &[], "module");
    refuse_reserved(&mut fields, "locals", &[], "module");
    refuse_reserved(&mut fields, "provider", &["type"], "module");
    let mut rest = fields.rest("module");
    let nothing = Expected { attributes: &[], blocks: &[] };
    diagnostics.extend(rest.blocks.drain(..).map(|block| nothing.refuse_block(&block.type_name, &block.type_span)));
    let arguments = Fields::new(rest, diagnostics).just_attributes().into_iter().map(|it| (it.name, it.expr)).collect();
    Some(Call {
        source: source?,
        version,
        repetition,
        arguments,
        providers,
        depends_on,
        ignore_nested_deprecations,
        span,
    })
}
