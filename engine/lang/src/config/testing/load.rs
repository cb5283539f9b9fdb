//! Finds a folder's test files, and loads what each of their runs tests.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use planproof_model::address::{Mode, ModulePath, ProviderConfig};
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::file::read_file;
use super::run::RunBlock;
use super::{Subject, TestFile};
use crate::config::folder::{file_names, has_extension, is_configuration};
use crate::config::inputs::Given;
use crate::config::load::{Loader, finish};
use crate::config::variable::parse_value;
use crate::config::{Config, Inputs, LoadOptions, Module, ProviderBlock, ProviderName, Resource, Variable};
use crate::evaluate_constant;
use crate::files::{Files, Kind, clean};
use crate::structure::Report;
use crate::syntax::Body;

/// The values that a test file is given from outside.
#[derive(Clone, Default)]
pub struct ExternalValues(Arc<BTreeMap<Text, Given>>);

impl ExternalValues {
    /// The value that is given for a variable, if any.
    pub fn of(&self, variable: &Variable) -> Option<Result<Value, Diagnostics>> {
        Some(self.0.get(&variable.name)?.read_for(variable))
    }

    /// The value for a name that nothing declares. Text that is no constant expression stands for itself.
    pub fn undeclared(&self, name: &str) -> Option<Result<Value, Diagnostics>> {
        Some(match self.0.get(name)? {
            Given::Environment(text) | Given::Text(text) => Ok(parse_value(name, text).unwrap_or_else(|_| text.into())),
            Given::Value(value) => Ok(value.clone()),
            Given::InFile(expr) => evaluate_constant(expr),
        })
    }
}

impl std::fmt::Debug for ExternalValues {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_set().entries(self.0.keys()).finish()
    }
}

/// Loads the test files in the working folder and in `test_folder` under it, in the order of their names.
pub fn load_tests(files: &Arc<dyn Files>, test_folder: &Path, inputs: &Inputs) -> Result<Vec<TestFile>, Diagnostics> {
    let (here, test_folder) = (Path::new("."), &clean(test_folder));
    let mut tests = Tests {
        files,
        loader: Loader::new(&**files),
        options: LoadOptions::default().inputs(inputs.clone()),
        modules: HashMap::new(),
        configs: HashMap::new(),
    };
    let root = tests.module(here)?;
    let mut loaded = Vec::new();
    let has_own_folder = test_folder != here && files.kind(test_folder) == Some(Kind::Folder);
    let folders = [here, test_folder];
    for depth in 0..=usize::from(has_own_folder) {
        let external = ExternalValues(Arc::new(inputs.gather(&**files, &folders[..=depth])?));
        for name in file_names(&**files, folders[depth], |name| has_extension(name, ".tftest"))? {
            let parsed = tests.loader.total.parse_file(&**files, &folders[depth].join(name));
            let Some(body) = tests.loader.diagnostics.keep(parsed) else { continue };
            let (mut file, runs) = read_file(body, &**files, &root, &mut tests.loader.diagnostics);
            file.external = external.clone();
            for block in runs {
                let subject = tests.subject(&file, &block);
                file.runs.extend(tests.loader.diagnostics.keep(subject).map(|subject| (block.run, subject)));
            }
            loaded.push(file);
        }
    }
    loaded.sort_by(|a, b| a.name.cmp(&b.name));
    if tests.loader.diagnostics.has_errors() { Err(tests.loader.diagnostics) } else { Ok(loaded) }
}

struct Tests<'a> {
    files: &'a Arc<dyn Files>,
    loader: Loader<'a>,
    options: LoadOptions,
    modules: HashMap<PathBuf, Arc<Module>>,
    /// By folder, and by the provider configurations that a test file replaces in it.
    configs: HashMap<(PathBuf, Vec<ProviderName>), Result<Arc<Config>, Diagnostics>>,
}

impl Tests<'_> {
    fn module(&mut self, folder: &Path) -> Result<Arc<Module>, Diagnostic> {
        if !self.modules.contains_key(folder) {
            let names = file_names(&**self.files, folder, is_configuration)?;
            self.modules.insert(folder.to_owned(), Arc::new(self.loader.root(folder, &names, &self.options)));
        }
        Ok(self.modules[folder].clone())
    }

    fn subject(&mut self, file: &TestFile, block: &RunBlock) -> Result<Subject, Diagnostic> {
        let module = match &block.module {
            None => self.module(Path::new("."))?,
            Some(source) => {
                let stem = file.name.trim_end_matches(".tftest.hcl").split('/');
                self.loader.sources.key_prefix =
                    ["test"].into_iter().chain(stem).chain([&*block.run.name]).map(Text::from).collect();
                let folder = self.loader.sources.locate(source, Path::new("."), &[])?;
                self.module(&folder).map_err(|error| error.at(&source.span))?
            }
        };
        let supplied = match supplied(file, block, &module) {
            Ok(supplied) => supplied,
            Err(error) => return Ok(Subject { config: Err(error.into()), providers: BTreeMap::new() }),
        };
        let key = (module.folder.clone(), supplied.keys().cloned().collect());
        let config = self.configs.entry(key).or_insert_with(|| {
            let mut root = Module::clone(&module);
            for (inner, outer) in &supplied {
                let span = file.providers[outer].block.span.clone();
                root.providers.insert(
                    inner.clone(),
                    ProviderBlock { body: Arc::new(Body::empty(span.clone())), version: None, span },
                );
            }
            finish(self.files.clone(), root, self.loader.diagnostics.errors().cloned().collect()).map(Arc::new)
        });
        let address = |ProviderName { local, alias }| ProviderConfig {
            module: ModulePath::ROOT,
            source: module.provider_source(&local),
            alias,
        };
        Ok(Subject {
            config: config.clone(),
            providers: supplied.into_iter().map(|(inner, outer)| (address(inner), outer)).collect(),
        })
    }
}

/// The test file's providers that a run uses, by their names in the module that it tests.
fn supplied(
    file: &TestFile,
    block: &RunBlock,
    module: &Module,
) -> Result<BTreeMap<ProviderName, ProviderName>, Diagnostic> {
    if block.providers.is_empty() {
        let all = file.providers.iter().map(|(name, provider)| {
            let renamed = module.required_providers.iter().find(|(_, required)| required.source == provider.source);
            let local = renamed.map_or(&provider.source.name, |(local, _)| local).clone();
            (module.provider_source(&local) == provider.source && (name.alias.is_some() || is_named(&local, module)))
                .then(|| (ProviderName { local, ..name.clone() }, name.clone()))
        });
        return Ok(all.flatten().collect());
    }
    let passed = block.providers.iter().map(|passed| {
        let wanted = module.provider_source(&passed.inner.local);
        let error = match file.providers.get(&passed.outer) {
            Some(provider) if provider.source == wanted => return Ok((passed.inner.clone(), passed.outer.clone())),
            Some(provider) => Diagnostic::error(
                "Mismatched provider configuration",
                format!("Expected \"{wanted}\" but was \"{}\".", provider.source),
            ),
            None => Diagnostic::error(
                format!("Missing provider definition for {}", passed.outer),
                "This provider block references a provider definition that does not exist.",
            ),
        };
        Err(error.at(&passed.span))
    });
    passed.collect()
}

/// Whether a module itself asks for a provider's default configuration. If only the modules that it calls do,
/// Terraform gives them the real provider, whatever the test file has.
fn is_named(local: &Text, module: &Module) -> bool {
    let name = ProviderName { local: local.clone(), alias: None };
    let is_its = |resource: &Resource| match &resource.provider_name {
        Some(own) => *own == name,
        None => resource.address.type_name.split('_').next() == Some(local),
    };
    module.required_providers.contains_key(local)
        || module.providers.contains_key(&name)
        || module.resources.values().any(|it| matches!(it.address.mode, Mode::Managed | Mode::Data) && is_its(it))
        || module.calls.values().flat_map(|call| &call.providers).any(|passed| passed.outer == name)
}
