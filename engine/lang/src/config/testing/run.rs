//! `run` blocks.

use planproof_model::sorted::SortedMap;
use planproof_model::{Diagnostic, Diagnostics, Span, Step, Text, Type};

use super::Run;
use super::mock::overrides;
use crate::Expr;
use crate::config::read::common::{check_name, conditions, unquoted};
use crate::config::read::providers::passed_providers;
use crate::config::source::Source;
use crate::config::version::Constraints;
use crate::config::{Address, PassedProvider};
use crate::structure::{Fields, Report, constant, traversal};
use crate::syntax::Block;

/// A run, with the arguments that say what it tests.
pub(super) struct RunBlock {
    pub run: Run,
    pub module: Option<Source>,
    pub providers: Vec<PassedProvider>,
    /// Those that fail only this run.
    pub mistakes: Diagnostics,
}

pub(super) fn run(block: Block, parallel: bool, diagnostics: &mut Diagnostics) -> RunBlock {
    let (label, span) = (block.labels[0].clone(), block.span.clone());
    check_name(&label.text, &label.span, "Invalid run block name", diagnostics);
    let mut fields = Fields::of(block, diagnostics);
    let module =
        fields.single("module", "Multiple \"module\" blocks").and_then(|block| module(block, fields.diagnostics));
    let of_module =
        || module.as_ref().map(|source| crate::files::clean(source.address.as_ref()).to_string_lossy().into());
    let (overrides, mistakes) = overrides(&mut fields);
    let mut run = Run {
        name: label.text,
        applies: fields
            .read("command", |expr| either(expr, ["plan", "apply"], "Invalid \"command\" keyword"))
            .unwrap_or(true),
        refresh_only: false,
        refresh: true,
        targets: Vec::new(),
        replace: Vec::new(),
        variables: variables(&mut fields),
        overrides,
        asserts: conditions(&mut fields, "assert"),
        expect_failures: fields.list("expect_failures", checkable),
        state_key: fields.text("state_key").or_else(of_module).unwrap_or_default(),
        parallel: fields.flag("parallel").unwrap_or(parallel),
        span,
    };
    if let Some(block) = fields.single("plan_options", "Multiple \"plan_options\" blocks") {
        plan_options(block, &mut run, fields.diagnostics);
    }
    let providers = passed_providers(&mut fields);
    fields.finish();
    RunBlock { run, module, providers, mistakes }
}

/// Whether an argument is the second of two keywords.
pub(super) fn either(expr: &Expr, [first, second]: [&str; 2], summary: &str) -> Result<bool, Diagnostic> {
    expr.as_keyword()
        .filter(|&keyword| keyword == first || keyword == second)
        .map(|keyword| keyword == second)
        .ok_or_else(|| {
            let detail =
                format!("This argument requires one of the following keywords without quotes: {first} or {second}.");
            Diagnostic::error(summary, detail).at(expr.span())
        })
}

pub(super) fn variables(fields: &mut Fields<'_>) -> SortedMap<Text, Expr> {
    let block = fields.single("variables", "Multiple \"variables\" blocks");
    let attributes = block.map(|block| Fields::of(block, fields.diagnostics).just_attributes());
    attributes.into_iter().flatten().map(|attribute| (attribute.name, attribute.expr)).collect()
}

fn module(block: Block, diagnostics: &mut Diagnostics) -> Option<Source> {
    let header = block.span.clone();
    let mut fields = Fields::of(block, diagnostics);
    let (source, version) = (fields.expr("source"), fields.read("version", Constraints::read));
    fields.finish();
    let Some(source) = source else {
        let detail = "You must specify a source attribute when executing alternate modules during test executions.";
        diagnostics.error(&header, "Missing \"source\" attribute for module block", detail);
        return None;
    };
    let address = diagnostics.keep(constant(&source, &Type::String))?.as_str()?.into();
    Some(Source { address, version, span: source.span().clone() })
}

fn plan_options(block: Block, run: &mut Run, diagnostics: &mut Diagnostics) {
    let header = block.span.clone();
    let mut fields = Fields::of(block, diagnostics);
    let address = |item: &Expr, diagnostics: &mut Diagnostics| {
        let bare = unquoted(item, diagnostics)?;
        diagnostics.keep(Address::read(&bare))
    };
    let mode = fields.read("mode", |expr| either(expr, ["normal", "refresh-only"], "Invalid \"mode\" keyword"));
    run.refresh_only = mode.unwrap_or_default();
    run.refresh = fields.flag("refresh").unwrap_or(true);
    run.targets = fields.list("target", address);
    run.replace = fields.list("replace", address);
    fields.finish();
    if run.refresh_only && !run.refresh {
        let detail = "The \"refresh\" option cannot be set to false when running a test in \"refresh-only\" mode.";
        diagnostics.error(&header, "Incompatible plan options", detail);
    }
}

/// An entry of `expect_failures`.
fn checkable(item: &Expr, diagnostics: &mut Diagnostics) -> Option<(String, Span)> {
    let bare = unquoted(item, diagnostics)?;
    let written = diagnostics.keep(traversal(&bare))?;
    let (root, steps) = (&written.root, &written.steps[..]);
    let names = if matches!(root.as_str(), "data" | "ephemeral") { 2 } else { 1 };
    let is_resource = !matches!(root.as_str(), "var" | "output" | "check");
    let length = names + usize::from(is_resource && matches!(steps.get(names), Some(Step::Index(_))));
    let address = steps.iter().take(length).fold(root.to_string(), |address, step| format!("{address}{step}"));
    Some((address, item.span().clone()))
}
