//! Installs the modules that a configuration and its tests call.
//!
//! What a module calls is known only once it is there. So the folder is loaded again after each round of downloads.

mod archive;
mod git;
mod package;
mod registry;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use package::{Packages, without_secrets};
use planproof_lang::config::LoadOptions;
use planproof_lang::config::installed::{Installed, Manifest, SourceAddress, Survey, Wanted};
use planproof_lang::config::testing::load_tests;
use planproof_lang::files::{Disk, Files};
use planproof_model::{Diagnostic, Diagnostics};
use registry::Registries;

use crate::environment::Environment;
use crate::public_file;
use crate::settings::Settings;
use crate::source::Http;

/// A working folder whose modules are to be installed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Modules {
    /// The root module's folder.
    pub folder: PathBuf,
    /// The folder under it that holds more test files: `tests` at first.
    pub test_folder: PathBuf,
    /// How the configuration is loaded.
    pub loading: LoadOptions,
    /// `-upgrade`: fetch each module again, in its newest allowed version.
    pub upgrade: bool,
}

impl Modules {
    /// Those of the root module in `folder`.
    pub fn of(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), test_folder: "tests".into(), loading: LoadOptions::default(), upgrade: false }
    }

    /// Fetches what is missing, and gives each line of progress to `say`. It blocks. Mistakes in the configuration are
    /// left for loading to report.
    pub fn install(&self, environment: &Environment, say: &mut dyn FnMut(&str)) -> Result<(), Diagnostics> {
        let mut wanted = self.survey(environment);
        let Some(dialect) = wanted.values().next().map(|call| call.span.dialect()) else { return Ok(()) };
        // Installing providers repeats the warnings.
        let settings = Settings::load(environment, dialect, &mut Diagnostics::new())?;
        let http = Http::new(environment, &settings);
        let mut installer = Installer {
            folder: &self.folder,
            target: environment.data_dir().join("modules"),
            registries: Registries::new(&http, &settings),
            packages: Packages::new(&http, environment),
            say,
        };
        let (mut manifest, mut fetched) = (installer.read_manifest()?, BTreeSet::new());
        loop {
            let (mut round, mut errors) = (Vec::<String>::new(), Diagnostics::new());
            // A caller comes before what it calls, which goes with it when it is replaced.
            for call in wanted.values() {
                if round.iter().any(|caller| is_below(&call.key, caller)) {
                    continue;
                }
                let Some(source) = &call.remote else {
                    manifest.extend(call.folder.clone().map(|folder| (call.key.clone(), local(call, folder))));
                    continue;
                };
                let is_there = call.folder.as_ref().is_some_and(|folder| self.folder.join(folder).is_dir());
                if (self.upgrade || !is_there) && fetched.insert(call.key.clone()) {
                    round.push(call.key.clone());
                    match installer.install(call, source) {
                        Ok(installed) => {
                            manifest.retain(|key, _| !is_below(key, &call.key));
                            manifest.insert(call.key.clone(), installed);
                        }
                        Err(error) => errors.push(error.at(&call.span)),
                    }
                }
            }
            errors.extend(installer.write_manifest(&manifest).err());
            if round.is_empty() || errors.has_errors() {
                return if errors.has_errors() { Err(errors) } else { Ok(()) };
            }
            wanted = self.survey(environment);
        }
    }

    /// The calls that loading reaches, by key.
    fn survey(&self, environment: &Environment) -> BTreeMap<String, Wanted> {
        let (survey, files) = (Survey::default(), Arc::new(Disk::new(&self.folder)) as Arc<dyn Files>);
        let loading = self.loading.clone().data_folder(environment.data_dir()).survey(survey.clone());
        _ = load_tests(&files, &self.test_folder, &loading);
        survey.take().into_iter().map(|call| (call.key.clone(), call)).collect()
    }
}

struct Installer<'a> {
    folder: &'a Path,
    /// Where packages go, as the manifest writes it: relative to `folder`, unless `TF_DATA_DIR` is absolute.
    target: PathBuf,
    registries: Registries<'a>,
    packages: Packages<'a>,
    say: &'a mut dyn FnMut(&str),
}

impl Installer<'_> {
    fn install(&mut self, call: &Wanted, source: &SourceAddress) -> Result<Installed, Diagnostic> {
        let key = &call.key;
        if key.contains(['/', '\\']) {
            return Err(Diagnostic::error("Invalid module name", format!("{key:?} cannot be the name of a folder.")));
        }
        let (version, location) = match source.is_registry {
            true => self.registries.select(call, &source.package)?,
            false => (String::new(), SourceAddress { subfolder: String::new(), ..source.clone() }),
        };
        let name = format!("{} {version}", without_secrets(&source.package));
        (self.say)(&format!("Downloading {} for {key}...", name.trim_end()));
        let (root, subfolder) = (self.target.join(key), Path::new(&location.subfolder).join(&source.subfolder));
        let inside = self.packages.fetch(&location.package, &subfolder, &self.folder.join(&root)).map_err(|why| {
            let (module, from) = (call.title(), without_secrets(&location.package));
            let detail = format!("Could not download module {module} source code from {from:?}: {why}.");
            Diagnostic::error("Failed to download module", detail)
        })?;
        let dir: PathBuf = root.join(inside).components().collect();
        (self.say)(&format!("- {key} in {}", dir.display()));
        Ok(Installed { key: key.clone(), source: source.to_string(), version, dir })
    }

    fn manifest_path(&self) -> PathBuf {
        self.folder.join(&self.target).join("modules.json")
    }

    fn read_manifest(&self) -> Result<BTreeMap<String, Installed>, Diagnostic> {
        let root = Installed { dir: ".".into(), ..Installed::default() };
        let found = Manifest::read(&Disk::new(self.folder), &self.target.join("modules.json"))?.modules;
        Ok(found.into_iter().chain([root]).map(|module| (module.key.clone(), module)).collect())
    }

    fn write_manifest(&self, modules: &BTreeMap<String, Installed>) -> Result<(), Diagnostic> {
        let write = || {
            fs::create_dir_all(self.folder.join(&self.target))?;
            let text = serde_json::to_vec(&Manifest { modules: modules.values().cloned().collect() })?;
            public_file::write(&self.manifest_path(), &text)
        };
        let refuse = |why| format!("Unable to write {}: {why}.", self.manifest_path().display());
        write().map_err(|why| Diagnostic::error("Failed to update module manifest", refuse(why)))
    }
}

/// We read a local module where it is. Terraform wants it in the manifest too.
fn local(call: &Wanted, dir: PathBuf) -> Installed {
    Installed { key: call.key.clone(), source: call.address.clone(), version: String::new(), dir }
}

fn is_below(key: &str, caller: &str) -> bool {
    key.strip_prefix(caller).is_some_and(|rest| rest.starts_with('.'))
}
