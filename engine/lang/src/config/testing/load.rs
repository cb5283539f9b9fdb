//! Finds a folder's test files, and loads what each of their runs tests.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use planproof_model::address::{ModulePath, ProviderConfig, ProviderSource};
use planproof_model::sorted::{self, SortedMap, SortedSet};
use planproof_model::{Diagnostic, Diagnostics, Text, Value};

use super::file::read_file;
use super::run::RunBlock;
use super::supplied::{self, Supplied};
use super::{Subject, TestFile, targets};
use crate::config::folder::{has_extension, is_configuration};
use crate::config::inputs::Given;
use crate::config::load::{Loader, finish};
use crate::config::variable::parse_value;
use crate::config::{Config, LoadOptions, Module, ProviderName, Variable, init, links, passing};
use crate::evaluate_constant;
use crate::files::{Files, Kind, clean};
use crate::structure::Report;
use crate::syntax::Body;

/// The values that a test file is given from outside.
#[derive(Clone, Default)]
pub struct ExternalValues(Arc<SortedMap<Text, Given>>);

impl ExternalValues {
    /// The value that is given for a variable, if any.
    pub fn of(&self, variable: &Variable) -> Option<Result<Value, Diagnostics>> {
        Some(self.0.get(&variable.name)?.read_for(variable))
    }

    /// All the values, with text taken as it stands whatever the variable's type.
    pub fn as_given(&self) -> impl Iterator<Item = (&Text, Result<Value, Diagnostics>)> {
        self.0.iter().filter_map(|(name, given)| match given {
            Given::Environment(text) | Given::Text(text) => Some((name, Ok(text.into()))),
            _ => Some((name, self.undeclared(name)?)),
        })
    }

    /// The value for a name that nothing declares. Text must be a constant expression.
    pub fn undeclared(&self, name: &str) -> Option<Result<Value, Diagnostics>> {
        Some(match self.0.get(name)? {
            Given::Environment(text) | Given::Text(text) => parse_value(name, text).map_err(|errors| {
                // The text may be a secret.
                let detail = format!("The file does not declare {name:?}, so its value is read as an expression.");
                let help = format!("add `variable {name:?} {{}}` to the test file");
                errors.iter().take(1).map(|it| Diagnostic::error(&it.summary, &detail).with_help(&help)).collect()
            }),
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

/// A root module's test files.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tests {
    /// In the order of their names.
    pub files: Vec<TestFile>,
    /// The root module, and those that runs name.
    pub modules: Vec<Arc<Module>>,
    /// What loading them and their modules had to say.
    pub warnings: Diagnostics,
}

impl Tests {
    /// The providers that `init` installs for these files and their modules.
    pub fn required_providers(&self) -> SortedSet<ProviderSource> {
        let mut all: SortedSet<_> = self.modules.iter().flat_map(|root| supplied::required(root)).collect();
        let files = self.files.iter().filter(|file| file.dialect.rules().tests.installs_file_providers);
        let real = files.flat_map(|file| file.providers.values()).filter(|provider| provider.mock.is_none());
        all.extend(real.map(|provider| provider.source.clone()));
        all
    }
}

/// Loads the test files in the working folder and in `test_folder` under it.
pub fn load_tests(files: &Arc<dyn Files>, test_folder: &Path, options: &LoadOptions) -> Result<Tests, Diagnostics> {
    let (here, test_folder) = (Path::new("."), &clean(test_folder));
    let (modules, named, configs) = Default::default();
    let mut reader = Reader { files, loader: Loader::new(&**files, options), modules, named, configs };
    let root = reader.module(here)?;
    let has_own_folder = test_folder != here && files.kind(test_folder) == Some(Kind::Folder);
    let mut loaded = Vec::new();
    for folder in [here].into_iter().chain(has_own_folder.then_some(&**test_folder)) {
        let mut inputs = options.inputs.clone();
        if folder == test_folder || options.dialect.rules().tests.test_folder_serves_all {
            inputs = inputs.folder(&**files, test_folder);
        }
        let external = ExternalValues(Arc::new(inputs.gather(&**files)?));
        for name in reader.loader.names(folder, |name| has_extension(name, ".tftest"))? {
            loaded.extend(reader.file(&folder.join(name), &root, &external));
        }
    }
    sorted::sort_by(&mut loaded, |a, b| a.name.cmp(&b.name));
    let mut said = reader.loader.diagnostics;
    if !said.has_errors() {
        said.extend(refused_by_init(&**files, &root, &reader.modules, options));
    }
    // A test never has a backend, so that goes without saying.
    let backends: Vec<_> = reader.modules.values().flat_map(|it| &it.backend).map(|block| &block.span).collect();
    said.retain(|it| it.is_error() || it.span.as_ref().is_none_or(|span| !backends.contains(&span)));
    if said.has_errors() {
        Err(said)
    } else {
        Ok(Tests { files: loaded, modules: reader.modules.into_values().collect(), warnings: said })
    }
}

/// These stop all runs, also those of other modules.
fn refused_by_init(
    files: &dyn Files,
    root: &Module,
    modules: &SortedMap<PathBuf, Arc<Module>>,
    options: &LoadOptions,
) -> Diagnostics {
    let mut said = Diagnostics::new();
    init::check_backend(root, &mut said);
    links::check_imports(root, &mut said);
    for module in modules.values() {
        init::check_built_in_providers(module, &mut said);
        passing::check(module, &mut said);
    }
    if options.dialect.rules().tests.init_reads_arguments {
        links::check_calls(root, &mut said);
        said.extend(options.inputs.mistakes_without_options(files, &root.variables));
    }
    // Each run gives the warnings of its own module.
    said.retain(Diagnostic::is_error);
    options.dialect.reword(&mut said);
    said
}

/// A folder, the provider configurations that a test file replaces in it, and that file if they hold anything.
type ConfigKey = (PathBuf, Vec<(ProviderName, ProviderName)>, Option<String>);

struct Reader<'a> {
    files: &'a Arc<dyn Files>,
    loader: Loader<'a>,
    modules: SortedMap<PathBuf, Arc<Module>>,
    /// The folders that a run's `module` block names.
    named: SortedSet<PathBuf>,
    configs: SortedMap<ConfigKey, Result<Arc<Config>, Diagnostics>>,
}

impl Reader<'_> {
    fn file(&mut self, path: &Path, root: &Module, external: &ExternalValues) -> Option<TestFile> {
        let parsed = self.loader.total.parse_file(&**self.files, path);
        let body = self.loader.diagnostics.keep(parsed)?;
        let (mut file, runs) = read_file(body, &**self.files, root, &mut self.loader.diagnostics);
        file.external = external.clone();
        let mut modules = Vec::new();
        for block in runs {
            let module = self.module_under_test(&file, &block);
            let Some(module) = self.loader.diagnostics.keep(module) else { continue };
            let subject = self.subject(&file, &block, &module);
            file.runs.push((block.run, subject));
            modules.push(module);
        }
        file.warnings = targets::check_file(&file, &modules.iter().map(|it| &**it).chain([root]).collect::<Vec<_>>());
        Some(file)
    }

    fn module(&mut self, folder: &Path) -> Result<Arc<Module>, Diagnostic> {
        if !self.modules.contains_key(folder) {
            let names = self.loader.names(folder, is_configuration)?;
            self.modules.insert(folder.to_owned(), Arc::new(self.loader.root(folder, &names)));
        }
        Ok(self.modules[folder].clone())
    }

    fn module_under_test(&mut self, file: &TestFile, block: &RunBlock) -> Result<Arc<Module>, Diagnostics> {
        let Some(source) = &block.module else { return Ok(self.module(Path::new("."))?) };
        let stem = file.name.trim_end_matches(".tftest.hcl").split('/');
        self.loader.sources.key_prefix =
            ["test"].into_iter().chain(stem).chain([&*block.run.name]).map(Text::from).collect();
        let folder = self.loader.sources.locate(source, Path::new("."), &[])?;
        let module = self.module(&folder).map_err(|error| error.at(&source.span))?;
        if self.named.insert(folder) {
            init::check_module_of_run(&module, &mut self.loader.diagnostics);
        }
        Ok(module)
    }

    fn subject(&mut self, file: &TestFile, block: &RunBlock, module: &Module) -> Subject {
        let mut objections = targets::check_run(file, &block.run, module);
        objections.extend(block.mistakes.clone());
        objections.extend(supplied::undefined(file, &block.providers));
        let supplied = match &block.providers[..] {
            [] => Ok(supplied::by_default(file, module)),
            passed => supplied::as_passed(file, &block.run, passed, module),
        };
        objections.extend(supplied.iter().flat_map(|it| supplied::ignored_mocks(file, it, module)));
        let config = supplied.clone().map_err(Into::into).and_then(|supplied| self.config(file, module, supplied));
        let address = |ProviderName { local, alias }| ProviderConfig {
            module: ModulePath::ROOT,
            source: module.provider_source(&local),
            alias,
        };
        // A run waits for the providers that it is given, even if it cannot use them.
        let defined = block.providers.iter().filter(|it| file.providers.contains_key(&it.outer));
        let supplied = supplied.unwrap_or_else(|_| defined.map(|it| (it.inner.clone(), it.outer.clone())).collect());
        let providers = supplied.into_iter().map(|(inner, outer)| (address(inner), outer)).collect();
        Subject { config, objections, providers, chooses_providers: !block.providers.is_empty() }
    }

    fn config(&mut self, file: &TestFile, module: &Module, supplied: Supplied) -> Result<Arc<Config>, Diagnostics> {
        let blocks = supplied.iter().map(|(inner, outer)| (inner, &file.providers[outer]));
        let is_particular = blocks.clone().any(|(_, it)| it.joins_module() || it.block.for_each.is_some());
        let key = (module.folder.clone(), Vec::from_iter(supplied.clone()), is_particular.then(|| file.name.clone()));
        let config = self.configs.entry(key).or_insert_with(|| {
            let mut root = module.clone();
            for (inner, provider) in blocks {
                let mut block = provider.block.clone();
                if !provider.joins_module() {
                    block.body = Arc::new(Body::empty(block.span.clone()));
                }
                root.providers.insert(inner.clone(), block);
            }
            finish(self.files.clone(), root, self.loader.diagnostics.errors().cloned().collect()).map(Arc::new)
        });
        config.clone()
    }
}
