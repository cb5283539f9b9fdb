//! The top level of a test file.

use planproof_model::Diagnostics;
use planproof_model::sorted::SortedMap;

use super::mock::{mock_provider, overrides};
use super::run::{RunBlock, run, variables};
use super::{ExternalValues, TestFile, TestProvider};
use crate::config::read::providers::{for_each, named, provider};
use crate::config::read::{declare, values};
use crate::config::{Module, ProviderBlock, ProviderName};
use crate::files::Files;
use crate::structure::{Fields, Report};
use crate::syntax::Body;

/// The file without its runs, and the runs that are still to be given their subjects.
pub(super) fn read_file(
    body: Body,
    files: &dyn Files,
    root: &Module,
    diagnostics: &mut Diagnostics,
) -> (TestFile, Vec<RunBlock>) {
    let (name, dialect) = (body.span.file().name().to_owned(), body.span.dialect());
    let mut fields = Fields::of_file("test file", body, diagnostics);
    let parallel = fields.single("test", "Multiple \"test\" blocks").is_some_and(|block| {
        let mut settings = Fields::of(block, fields.diagnostics);
        let parallel = settings.flag("parallel");
        settings.finish();
        parallel.unwrap_or_default()
    });
    let (overrides, mistakes) = overrides(&mut fields);
    let mut file = TestFile {
        name,
        dialect,
        warnings: Diagnostics::new(),
        declarations: SortedMap::new(),
        variables: variables(&mut fields),
        external: ExternalValues::default(),
        providers: providers(&mut fields, files, root),
        overrides,
        runs: Vec::new(),
    };
    for block in fields.blocks("variable", &["name"]) {
        const WHAT: &str = "\"variable\" block names";
        let variable = values::variable(block, fields.diagnostics);
        if let Some(expr) = file.variables.get(&variable.name) {
            let detail = format!("This test file also defines {:?} at {}.", variable.name, expr.span());
            fields.diagnostics.error(&variable.span, format!("Duplicate {WHAT}"), detail);
        }
        declare(&mut file.declarations, variable.name.clone(), variable, |it| &it.span, WHAT, fields.diagnostics);
    }
    let mut runs: Vec<RunBlock> =
        fields.blocks("run", &["name"]).into_iter().map(|it| run(it, parallel, fields.diagnostics)).collect();
    runs.iter_mut().for_each(|run| run.mistakes.extend(mistakes.clone()));
    fields.finish();
    let mut names = SortedMap::new();
    for RunBlock { run, .. } in runs.iter().filter(|_| dialect.rules().tests.form_a_graph) {
        declare(&mut names, &run.name, run, |it| &it.span, "\"run\" block names", diagnostics);
    }
    (file, runs)
}

fn providers(fields: &mut Fields<'_>, files: &dyn Files, root: &Module) -> SortedMap<ProviderName, TestProvider> {
    let mut found = Vec::new();
    for block in fields.blocks("provider", &["name"]) {
        if let Some(version) = block.body.attributes.iter().find(|attribute| attribute.name == "version") {
            let detail =
                "Move the constraint into the required_providers block of the configuration that uses this provider.";
            fields.diagnostics.error(&version.span, "Version constraints are not allowed in test files", detail);
        }
        found.extend(provider(block, fields.diagnostics).map(|(name, block)| (name, block, None)));
    }
    for block in fields.blocks("mock_provider", &["name"]) {
        let span = block.span.clone();
        if let Some((name, mut rest)) = named(block, fields.diagnostics) {
            let for_each = for_each(&name, &mut rest);
            let mock = mock_provider(rest, files, &span);
            found.push((
                name,
                ProviderBlock { for_each, ..ProviderBlock::new(Body::empty(span.clone()), span) },
                Some(mock),
            ));
        }
    }
    let mut providers = SortedMap::new();
    for (name, block, mock) in found {
        let is_real = |it: &TestProvider| it.mock.is_none();
        if block.span.dialect().rules().tests.static_mocks
            && mock.is_some()
            && providers.get(&name).is_some_and(is_real)
        {
            providers.remove(&name);
        }
        let provider = TestProvider { source: root.provider_source(&name.local), block, mock };
        declare(&mut providers, name, provider, |it| &it.block.span, "provider block", fields.diagnostics);
    }
    providers
}
