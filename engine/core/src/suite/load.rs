//! Reads a suite's files, and gets the providers that they need.

use std::path::PathBuf;
use std::sync::Arc;

use planproof_lang::config::testing::{TestFile, Tests, load_tests};
use planproof_lang::config::{LoadOptions, dialect_or_environment};
use planproof_lang::files::{Disk, Files};
use planproof_model::address::ProviderSource;
use planproof_model::sorted::SortedSet;
use planproof_model::{Diagnostic, Diagnostics};

use super::{Suite, needs};
use crate::harness::Unconfigured;

impl Suite {
    /// The files to run, and this suite with all the providers that they need.
    pub(super) fn load(&self) -> Result<(Tests, Self), Diagnostics> {
        let (disk, dialect): (Arc<dyn Files>, _) =
            (Arc::new(Disk::new(&self.folder)), dialect_or_environment(self.dialect)?);
        let options = LoadOptions::default().inputs(self.inputs.clone()).dialect(dialect);
        let options = options.workspace(&self.workspace).data_folder(&self.data_folder);
        let mut tests = load_tests(&disk, &self.test_folder, &options)?;
        let required = tests.required_providers();
        let files = &mut tests.files;
        let names: Vec<PathBuf> = files.iter().map(|file| PathBuf::from(&file.name)).collect();
        let unknown = |stranger| {
            let detail = format!("There is no test file {stranger:?}. The test files are {names:?}.");
            Diagnostic::error("Unknown test file", detail)
        };
        let mut errors: Diagnostics =
            self.filters.iter().filter(|filter| !names.contains(filter)).map(unknown).collect();
        if self.refuses_unused {
            let given = self.providers.iter().map(|(name, _)| name);
            errors.extend(needs::unused(given, &self.not_imported, files, &required));
        }
        files.retain(|file| self.filters.is_empty() || self.filters.iter().any(|filter| *filter == *file.name));
        let mut suite = Self {
            dialect: Some(dialect),
            carried: Arc::default(),
            tally: self.tally.as_ref().map(|_| Arc::default()),
            ..self.clone()
        };
        if let Some(find) = &self.finder {
            // `init` asks for those that no chosen run needs too.
            let mut wanted = required.clone();
            wanted.extend(needs::needed_providers(files).into_iter().cloned());
            for source in wanted.into_iter().filter(|source| !self.has_provider(source)) {
                let is_required = required.contains(&source);
                match find(&source, is_required.then_some(&tests.modules)) {
                    Ok(factory) => suite.providers.push((source.to_string(), factory)),
                    Err(missing) if !is_required => fail_users(files, &source, &missing),
                    Err(missing) => errors.extend(missing),
                }
            }
        }
        errors.extend(suite.start_providers(files));
        if errors.has_errors() { Err(tests.warnings.into_iter().chain(errors).collect()) } else { Ok((tests, suite)) }
    }

    /// A provider that is missing or does not start is no verdict on any test.
    fn start_providers(&self, files: &[TestFile]) -> Diagnostics {
        let mut used: SortedSet<_> = needs::resources(files).map(|resource| &resource.provider.source).collect();
        // The finder has named those that it could not find.
        used.retain(|source| self.finder.is_none() || self.has_provider(source));
        // The process that gives the schema goes on to serve the mocks.
        let mocks = files.iter().flat_map(|file| file.providers.values()).filter(|it| it.mock.is_some());
        let is_mocked = |name: &str| mocks.clone().any(|mock| needs::stands_for(name, &mock.source));
        let mut harness = self.harness();
        for (name, factory) in self.providers.iter().filter(|(name, _)| is_mocked(name)) {
            harness = harness.provider(name, Unconfigured(factory.clone()));
        }
        let failures = used.into_iter().filter_map(|source| harness.try_schema(&source.to_string()).err());
        failures.flat_map(|failure| failure.diagnostics().clone()).collect()
    }

    fn has_provider(&self, source: &ProviderSource) -> bool {
        source.is_builtin() || self.providers.iter().any(|(name, _)| needs::stands_for(name, source))
    }
}

/// Fails the files that have a block for a provider or, where there is no graph, the runs that are given it.
fn fail_users(files: &mut [TestFile], source: &ProviderSource, errors: &Diagnostics) {
    for TestFile { providers, dialect, warnings, runs, .. } in files {
        let Some(provider) = providers.values().find(|provider| provider.source == *source) else { continue };
        let errors = || errors.iter().map(|error| error.clone().at(&provider.block.span));
        if dialect.rules().tests.form_a_graph {
            warnings.extend(errors());
        }
        for (_, subject) in runs.iter_mut().filter(|(_, it)| it.providers.keys().any(|given| given.source == *source)) {
            subject.objections.extend(errors());
        }
    }
}
