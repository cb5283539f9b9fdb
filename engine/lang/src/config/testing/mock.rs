//! `mock_provider` and override blocks.

use std::path::Path;

use planproof_model::address::Mode;
use planproof_model::{Diagnostic, Diagnostics, Span, Step};

use super::{MockData, MockValues, Overrides};
use crate::config::Address;
use crate::config::folder::{file_names, has_extension, parse_file};
use crate::config::read::declare;
use crate::files::{Files, Kind};
use crate::structure::{Fields, Report};
use crate::{Expr, evaluate_constant};

/// Reads what is left of a `mock_provider` block after its name.
pub(super) fn mock_provider(mut fields: Fields<'_>, files: &dyn Files, header: &Span) -> MockData {
    let during_plan = fields.read("override_during", is_during_plan).unwrap_or_default();
    let mut data = mock_data(&mut fields, during_plan);
    let paths =
        fields.text("source").map(|source| mock_files(files, Path::new(&source)).map_err(|error| error.at(header)));
    for path in paths.and_then(|paths| fields.diagnostics.keep(paths)).into_iter().flatten() {
        let Some(body) = fields.diagnostics.keep(parse_file(files, &path)) else { continue };
        let mut shared = Fields::new(body, fields.diagnostics);
        let mut beneath = mock_data(&mut shared, during_plan);
        shared.finish();
        beneath.defaults.extend(data.defaults);
        beneath.overrides.extend(data.overrides);
        data = beneath;
    }
    fields.finish();
    data
}

fn mock_files(files: &dyn Files, source: &Path) -> Result<Vec<std::path::PathBuf>, Diagnostic> {
    if files.kind(source) == Some(Kind::File) {
        return Ok(vec![source.to_owned()]);
    }
    let names = file_names(files, source, |name| has_extension(name, ".tfmock"));
    let names = names.map_err(|error| Diagnostic::error("Failed to read mock data directory", &error.detail))?;
    Ok(names.iter().map(|name| source.join(name)).collect())
}

fn mock_data(fields: &mut Fields<'_>, during_plan: bool) -> MockData {
    let mut data = MockData::default();
    for (kind, mode) in [("mock_resource", Mode::Managed), ("mock_data", Mode::Data)] {
        let mut by_type = Default::default();
        for block in fields.blocks(kind, &["type"]) {
            let (type_name, span) = (block.labels[0].text.clone(), block.span.clone());
            let values = mock_values(Fields::of(block, fields.diagnostics), "defaults", during_plan, span);
            declare(&mut by_type, type_name, values, |it| &it.span, format_args!("{kind} block"), fields.diagnostics);
        }
        data.defaults.extend(by_type.into_iter().map(|(type_name, values)| ((mode, type_name), values)));
    }
    let mistakes;
    (data.overrides, mistakes) = read_overrides(fields, &OVERRIDES[..2], during_plan);
    fields.diagnostics.extend(mistakes);
    data
}

/// Each type of override block, with the argument that holds its values and the mode of resource that it targets.
type OverrideKind = (&'static str, &'static str, Option<Mode>);

const OVERRIDES: [OverrideKind; 3] = [
    ("override_resource", "values", Some(Mode::Managed)),
    ("override_data", "values", Some(Mode::Data)),
    ("override_module", "outputs", None),
];

/// The override blocks of a file or a run, and the mistakes in them that fail only the runs.
pub(super) fn overrides(fields: &mut Fields<'_>) -> (Overrides, Diagnostics) {
    read_overrides(fields, &OVERRIDES, false)
}

fn read_overrides(fields: &mut Fields<'_>, kinds: &[OverrideKind], during_plan: bool) -> (Overrides, Diagnostics) {
    let (mut overrides, mut late) = (Overrides::new(), Diagnostics::new());
    for &(kind, argument, mode) in kinds {
        for block in fields.blocks(kind, &[]) {
            let span = block.span.clone();
            let mut inner = Fields::of(block, fields.diagnostics);
            let target = override_target(inner.expr("target"), kind, &span);
            let values = mock_values(inner, argument, during_plan, span);
            let Some(target) = fields.diagnostics.keep(target) else { continue };
            let is_late = values.span.dialect().rules().tests.static_mocks;
            let mistakes = if is_late { &mut late } else { &mut *fields.diagnostics };
            let targeted = if let Address::Resource(instance) = &target { Some(instance.resource.mode) } else { None };
            if targeted == mode {
                declare(&mut overrides, target, values, |it| &it.span, format_args!("{kind} block"), mistakes);
            } else {
                mistakes.error(
                    &values.span,
                    "Invalid override target",
                    format!("An {kind} block cannot target {target}."),
                );
            }
        }
    }
    (overrides, late)
}

fn override_target(target: Option<Expr>, kind: &str, header: &Span) -> Result<Address, Diagnostics> {
    let missing =
        || Diagnostic::error("Missing target attribute", format!("{kind} blocks must specify a target address."));
    let expr = target.ok_or_else(|| missing().at(header))?;
    let is_keyed = expr.as_traversal().is_some_and(|it| it.steps.iter().any(|step| matches!(step, Step::Index(_))));
    match Address::read(&expr)? {
        target if is_keyed && header.dialect().rules().tests.static_mocks => {
            let detail = format!("An {kind} block applies to all instances, so it cannot target {target}.");
            Err(Diagnostic::error("Resource instance address with keys is not allowed", detail).at(expr.span()).into())
        }
        target => Ok(target),
    }
}

fn mock_values(mut fields: Fields<'_>, argument: &'static str, during_plan: bool, span: Span) -> MockValues {
    let values = fields.expr(argument).unwrap_or_else(|| Expr::object(Vec::new(), span.clone()));
    if span.dialect().rules().tests.static_mocks
        && fields.diagnostics.keep(evaluate_constant(&values)).is_some_and(|it| it.ty().as_object().is_none())
    {
        fields.diagnostics.error(
            values.span(),
            "Object expected",
            format!("The attribute `{argument}` must be an object."),
        );
    }
    let during_plan = fields.read("override_during", is_during_plan).unwrap_or(during_plan);
    fields.finish();
    MockValues { values, during_plan, span }
}

fn is_during_plan(expr: &Expr) -> Result<bool, Diagnostic> {
    super::run::either(expr, ["apply", "plan"], "Invalid override_during value")
}
