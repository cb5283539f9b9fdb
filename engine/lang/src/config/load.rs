//! Follows module calls from a root folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use planproof_model::address::ModulePath;
use planproof_model::{Diagnostic, Diagnostics, Span, Text};

use super::constants::Constants;
use super::folder::{Total, file_names, is_configuration, read_folder};
use super::read::Declared;
use super::source::Sources;
use super::{Call, Config, Inputs, Module, TERRAFORM_VERSION, links, passing, wiring};
use crate::evaluate_constant;
use crate::files::Files;
use crate::limits::{MAX_DECLARATIONS, MAX_MODULE_DEPTH};
use crate::structure::Report;

/// How to [`load`] a configuration.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    query: bool,
    inputs: Inputs,
}

impl LoadOptions {
    /// Whether the root's `.tfquery.hcl` files are read too.
    #[must_use]
    pub fn query(mut self, query: bool) -> Self {
        self.query = query;
        self
    }

    /// The values for root variables. Loading needs only those that are `const`.
    #[must_use]
    pub fn inputs(mut self, inputs: Inputs) -> Self {
        self.inputs = inputs;
        self
    }
}

/// Loads the module in the working folder of `files`, and all that it calls.
/// On failure the mistakes are reported together, with any warnings.
pub fn load(files: Arc<dyn Files>, options: &LoadOptions) -> Result<Config, Diagnostics> {
    let mut loader = Loader::new(&*files);
    let names = file_names(&*files, Path::new("."), is_configuration)?;
    if names.is_empty() {
        let detail = format!("The folder {} holds no .tf or .tf.json file.", files.root().display());
        return Err(Diagnostic::error("No configuration files", detail).into());
    }
    let root = loader.root(Path::new("."), &names, options);
    let diagnostics = loader.diagnostics;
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
        links::check(&root, &mut diagnostics);
    }
    if !diagnostics.has_errors() {
        providers = wiring::resolve(&mut root, &mut diagnostics);
    }
    if diagnostics.has_errors() {
        let place = |span: &Span| (span.file().name().to_owned(), span.range().start);
        diagnostics.sort_by_cached_key(|diagnostic| diagnostic.span.as_ref().map(place));
        diagnostics.dedup();
        return Err(diagnostics);
    }
    Ok(Config { files, warnings: diagnostics, root, providers })
}

pub(super) struct Loader<'a> {
    files: &'a dyn Files,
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
    pub fn new(files: &'a dyn Files) -> Self {
        let (sources, diagnostics) = (Sources::new(files), Diagnostics::new());
        Self {
            files,
            sources,
            folders: HashMap::new(),
            callers: Vec::new(),
            declarations: 0,
            total: Total::default(),
            diagnostics,
        }
    }

    pub fn root(&mut self, folder: &Path, names: &[String], options: &LoadOptions) -> Module {
        let declared = read_folder(self.files, folder, names, options.query, &mut self.total, &mut self.diagnostics);
        self.check_version(&declared, "This configuration");
        let mut root = Module { folder: folder.to_owned(), ..declared.module };
        if !root.calls.is_empty()
            && !self.diagnostics.has_errors()
            && let Some(constants) = self.diagnostics.keep(Constants::of_root(self.files, &root, &options.inputs))
        {
            root.children = self.children(&root, &constants);
        }
        root
    }

    fn children(&mut self, parent: &Module, constants: &Constants<'_>) -> std::collections::BTreeMap<Text, Module> {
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
        let constants = self.diagnostics.keep(outer.of_child(call, &module))?;
        module.children = self.children(&module, &constants);
        Some(module)
    }

    fn declared(&mut self, folder: &Path, path: &ModulePath, call: &Call) -> Option<Rc<Declared>> {
        if let Some(known) = self.folders.get(folder) {
            return known.clone();
        }
        let names = file_names(self.files, folder, is_configuration).map_err(|error| match self.files.kind(folder) {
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
            self.diagnostics.warning(&import.span, "Import block ignored", detail);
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
        // With a const variable, the same folder may call something else the next time.
        let is_endless =
            self.callers.iter().any(|caller| caller.as_os_str() == folder) && !variables.values().any(|it| it.constant);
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
        for constraints in &declared.required_version {
            if constraints.names_prerelease() {
                let detail = format!(
                    "Prerelease version constraints are not supported: {}. Remove the prerelease information from the \
                     constraint. Prerelease versions of terraform will match constraints using their version core only.",
                    constraints.span.text().trim_matches('"')
                );
                self.diagnostics.error(&constraints.span, "Invalid required_version constraint", detail);
            } else if !constraints.allow(TERRAFORM_VERSION) {
                let detail = format!(
                    "{subject} does not support Terraform version {TERRAFORM_VERSION}. To proceed, either choose \
                     another supported Terraform version or update this version constraint. Version constraints are \
                     normally set for good reason, so updating the constraint may lead to other errors or \
                     unexpected behavior."
                );
                self.diagnostics.error(&constraints.span, "Unsupported Terraform Core version", detail);
            }
        }
    }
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
