//! Follows module calls from a root folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use planproof_model::address::ModulePath;
use planproof_model::sorted::{self, SortedMap};
use planproof_model::{Diagnostic, Diagnostics, Rules, Span, Text, Value};

use super::constants::{Constants, Outside};
use super::folder::{Total, is_configuration, read_folder, source_names};
use super::read::Declared;
use super::source::Sources;
use super::{Call, Config, LoadOptions, Module, init, links, passing, provisioner, wiring};
use crate::evaluate_constant;
use crate::files::Files;
use crate::limits::{MAX_DECLARATIONS, MAX_MODULE_DEPTH};
use crate::structure::Report;

/// Loads the module in the working folder of `files`, and all that it calls.
/// On failure the mistakes are reported together, with any warnings.
pub fn load(files: Arc<dyn Files>, options: &LoadOptions) -> Result<Config, Diagnostics> {
    let mut loader = Loader::new(&*files, options);
    let names = loader.names(Path::new("."), is_configuration)?;
    if names.is_empty() {
        let detail = format!("The folder {} holds no .tf or .tf.json file.", files.root().display());
        loader.diagnostics.push(Diagnostic::error("No configuration files", detail));
        return Err(loader.diagnostics);
    }
    let root = loader.root(Path::new("."), &names);
    let mut diagnostics = loader.diagnostics;
    init::check_backend(&root, &mut diagnostics);
    init::check_built_in_providers(&root, &mut diagnostics);
    finish(files, root, diagnostics)
}

/// Makes the checks that span modules, in the stages in which Terraform makes them, and resolves providers.
pub(super) fn finish(
    files: Arc<dyn Files>,
    mut root: Module,
    mut diagnostics: Diagnostics,
) -> Result<Config, Diagnostics> {
    let mut providers = Default::default();
    if !diagnostics.has_errors() {
        passing::check(&root, &mut diagnostics);
    }
    if !diagnostics.has_errors() {
        links::check_calls(&root, &mut diagnostics);
        links::check_imports(&root, &mut diagnostics);
        provisioner::refuse_plugins(&root, &mut diagnostics);
    }
    if !diagnostics.has_errors() {
        providers = wiring::resolve(&mut root, &mut diagnostics);
    }
    root.dialect.reword(&mut diagnostics);
    if diagnostics.has_errors() {
        let place = |span: &Span| (span.file().name().to_owned(), span.range().start);
        sorted::sort_by_key(&mut diagnostics, |diagnostic| diagnostic.span.as_ref().map(place));
        diagnostics.dedup();
        return Err(diagnostics);
    }
    Ok(Config { files, warnings: diagnostics, root, providers })
}

pub(super) struct Loader<'a> {
    files: &'a dyn Files,
    options: &'a LoadOptions,
    pub sources: Sources<'a>,
    /// `None` for a folder with mistakes.
    folders: HashMap<PathBuf, Option<Rc<Declared>>>,
    /// The folders of the modules that lead to the one being loaded.
    callers: Vec<PathBuf>,
    declarations: usize,
    pub total: Total,
    pub diagnostics: Diagnostics,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files, options: &'a LoadOptions) -> Self {
        let (sources, total) = (Sources::new(files, options), Total::new(options.dialect));
        let (folders, callers, declarations, diagnostics) = Default::default();
        Self { files, options, sources, folders, callers, declarations, total, diagnostics }
    }

    /// The files of a folder that this dialect reads. `wanted` is asked about the names that Terraform would give them.
    pub fn names(&mut self, folder: &Path, wanted: fn(&str) -> bool) -> Result<Vec<String>, Diagnostic> {
        source_names(self.files, folder, self.options.dialect, wanted, &mut self.diagnostics)
    }

    pub fn root(&mut self, folder: &Path, names: &[String]) -> Module {
        let declared =
            read_folder(self.files, folder, names, self.options.query, &mut self.total, &mut self.diagnostics);
        self.check_version(&declared, "This configuration");
        let mut root = Module { folder: folder.to_owned(), ..declared.module };
        let has_work = !root.calls.is_empty() || root.providers.values().any(|block| block.for_each.is_some());
        if has_work && !self.diagnostics.has_errors() {
            let outside = Outside::new(self.files, self.options);
            let parts = self.parts(&root, Constants::of_root(&outside, &root));
            parts.into_iter().for_each(|parts| complete(&mut root, parts));
        }
        root
    }

    fn parts(&mut self, module: &Module, constants: Result<Constants<'_>, Diagnostics>) -> Option<Parts> {
        let constants = self.diagnostics.keep(constants)?;
        Some((self.diagnostics.keep(constants.provider_instances())?, self.children(module, &constants)))
    }

    fn children(&mut self, parent: &Module, constants: &Constants<'_>) -> SortedMap<Text, Module> {
        self.callers.push(parent.folder.clone());
        let load = |(name, call): (&Text, &Call)| Some((name.clone(), self.child(parent, constants, name, call)?));
        let children = parent.calls.iter().filter_map(load).collect();
        self.callers.pop();
        children
    }

    fn child(&mut self, parent: &Module, outer: &Constants<'_>, name: &Text, call: &Call) -> Option<Module> {
        if self.declarations > MAX_DECLARATIONS || self.total.is_past_limit() || self.diagnostics.is_full() {
            return None;
        }
        let path = parent.path.child(name.clone());
        let source = self.diagnostics.keep(outer.source(call))?;
        let folder = self.diagnostics.keep(self.sources.locate(&source, &parent.folder, &path))?;
        let declared = self.declared(&folder, &path, call)?;
        self.check_size(&declared.module, &folder, call)?;
        let mut module = Module { path, folder, ..declared.module.clone() };
        let parts = self.parts(&module, outer.of_child(call, &module))?;
        complete(&mut module, parts);
        Some(module)
    }

    fn declared(&mut self, folder: &Path, path: &ModulePath, call: &Call) -> Option<Rc<Declared>> {
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let names = self.names(folder, is_configuration).map_err(|error| match self.files.kind(folder) {
            None => missing_folder(error, folder, path, call),
            Some(_) => error.at(call.source.span()).into(),
        });
        let names = self.diagnostics.keep(names)?;
        let before = self.diagnostics.len();
        let mut declared = read_folder(self.files, folder, &names, false, &mut self.total, &mut self.diagnostics);
        let source = evaluate_constant(&call.source).ok().and_then(|it| Some(format!(" (from {})", it.as_str()?)));
        self.check_version(&declared, &format!("Module {path}{}", source.unwrap_or_default()));
        for import in declared.module.imports.drain(..) {
            let detail = format!("Only the root module's import blocks take effect, and this one is in {path}.");
            match import.span.dialect().rules().strict_imports {
                true => self.diagnostics.error(&import.span, "Invalid import configuration", detail),
                false => self.diagnostics.warning(&import.span, "Import block ignored", detail),
            }
            declared.module.ignored_imports.push(import.span);
        }
        let is_sound = !self.diagnostics[before..].iter().any(Diagnostic::is_error);
        self.folders.entry(folder.to_owned()).or_insert(is_sound.then(|| Rc::new(declared))).clone()
    }

    fn check_size(&mut self, module: &Module, folder: &Path, call: &Call) -> Option<()> {
        const COST_OF_A_MODULE: usize = 10;
        let Module { variables, locals, outputs, resources, calls, moved, checks, .. } = module;
        let sizes =
            [variables.len(), locals.len(), outputs.len(), resources.len(), calls.len(), moved.len(), checks.len()];
        self.declarations += COST_OF_A_MODULE + sizes.iter().sum::<usize>();
        // With a variable in a source, the same folder may call something else the next time.
        let is_endless =
            self.callers.iter().any(|caller| caller.as_os_str() == folder) && !module.is_shaped_by_variables();
        let (summary, detail) = if is_endless {
            (
                "Recursive module call",
                format!("The module in {} calls itself, directly or through others.", folder.display()),
            )
        } else if self.callers.len() > MAX_MODULE_DEPTH {
            ("Modules nested too deeply", format!("Module calls may nest at most {MAX_MODULE_DEPTH} deep."))
        } else if self.declarations > MAX_DECLARATIONS {
            let detail =
                format!("Called modules may hold at most {MAX_DECLARATIONS} declarations, counted once for each call.");
            ("Configuration too large", detail)
        } else {
            return Some(());
        };
        self.diagnostics.error(call.source.span(), summary, detail);
        None
    }

    fn check_version(&mut self, declared: &Declared, subject: &str) {
        let Rules { product, version, .. } = self.options.dialect.rules();
        for constraints in &declared.required_version {
            if constraints.names_prerelease() {
                let detail = format!(
                    "Prerelease version constraints are not supported: {}. Remove the prerelease information from the \
                     constraint. Prerelease versions of terraform will match constraints using their version core only.",
                    constraints.span.text().trim_matches('"')
                );
                self.diagnostics.error(&constraints.span, "Invalid required_version constraint", detail);
            } else if !constraints.allow(version) {
                let detail = format!(
                    "{subject} does not support {product} version {version}. To proceed, either choose \
                     another supported {product} version or update this version constraint. Version constraints are \
                     normally set for good reason, so updating the constraint may lead to other errors or \
                     unexpected behavior."
                );
                self.diagnostics.error(&constraints.span, format!("Unsupported {product} Core version"), detail);
            }
        }
    }
}

/// What takes evaluation to load: the instances of each `provider` block, and the called modules.
type Parts = (Vec<SortedMap<Text, Value>>, SortedMap<Text, Module>);

fn complete(module: &mut Module, (instances, children): Parts) {
    module.providers.values_mut().zip(instances).for_each(|(block, instances)| block.instances = instances);
    module.children = children;
}

/// Terraform says it twice, and not very clearly.
fn missing_folder(error: Diagnostic, folder: &Path, path: &ModulePath, call: &Call) -> Diagnostics {
    let (name, file) = (path.last().cloned().unwrap_or_default(), call.span.file().name());
    let details = [
        format!("Unable to evaluate directory symlink: lstat {}: no such file or directory", folder.display()),
        format!("The directory  could not be read for module {name:?} at {file}:{}.", call.span.position().0),
    ];
    details.into_iter().map(|detail| Diagnostic::error(&error.summary, detail).at(call.source.span())).collect()
}
