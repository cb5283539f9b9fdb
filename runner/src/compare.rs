//! `planproof compare`: the migration check, between two provider binaries.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use planproof::model::address::ProviderSource;
use planproof::{Diagnostic, Diagnostics, Harness, Migration, Step};
use planproof_fuzz::Interrupts;
use planproof_lang::config::{LoadOptions, load};
use planproof_lang::files::Disk;
use planproof_plugin::Plugin;

use crate::environment::{choose_dialect, dialect};
use crate::options::{Shared, Variable};
use crate::{COULD_NOT_RUN, FOUND, print};

/// Check that a new release of a provider can take over from the old one
///
/// It compares the schemas. With DIR, it also applies the configuration with the old provider, and
/// requires an empty plan and an equal state from the new one. It destroys what it creates.
///
/// Exits with 0 when users would notice nothing, 1 when they would, and 2 when it could not run.
#[derive(clap::Args)]
pub struct Arguments {
    /// The executable of the release that users have
    old_binary: PathBuf,
    /// The executable of the release to come
    new_binary: PathBuf,
    /// A root module, or a folder of them, which are applied one after another in the order of their names
    dir: Option<PathBuf>,
    /// The provider's name [default: the first word of its resource types]
    #[arg(long)]
    name: Option<String>,
    /// Only warn about this type or attribute, such as cloud_queue.old_name; may be repeated
    #[arg(long, value_name = "SUBJECT")]
    allow: Vec<String>,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let interrupts = Arc::new(Interrupts::catch());
    let is_interrupted = move || interrupts.received();
    let rescue =
        crate::options::rescue(arguments.dir.clone().unwrap_or_default().join(".terraform"), is_interrupted.clone());
    let report = match arguments.to_migration() {
        Ok(migration) => migration.rescue(rescue).stop_when(is_interrupted).report(),
        Err(errors) => {
            arguments.shared.complain(errors);
            return ExitCode::from(COULD_NOT_RUN);
        }
    };
    print(&format!("{}\n", report.render(arguments.shared.renderer(&io::stdout())).trim_end()));
    match (report.is_complete(), report.passed()) {
        (false, _) => ExitCode::from(COULD_NOT_RUN),
        (true, false) => ExitCode::from(FOUND),
        (true, true) => ExitCode::SUCCESS,
    }
}

impl Arguments {
    fn to_migration(&self) -> Result<Migration, Diagnostics> {
        let (shared, folder) = (&self.shared, self.dir.as_deref().unwrap_or(Path::new(".")));
        let dialect = choose_dialect(shared.dialect)?;
        let modules = self.dir.iter().map(|dir| root_modules(dir)).next().transpose();
        let unreadable = |error| Diagnostic::error(format!("Cannot read {}", folder.display()), format!("{error}"));
        let modules = modules.map_err(unreadable)?.unwrap_or_default();
        let [old, new] = [&self.old_binary, &self.new_binary].map(|binary| shared.set_up(Plugin::at(binary), folder));
        let name = self.name.clone().map_or_else(|| name_of(&old), Ok)?;
        self.check_options(&name, &modules)?;

        let step = |module: PathBuf| {
            shared.variables.0.iter().fold(Step::folder(module), |step, variable| match variable {
                Variable::Text(name, text) => step.var_text(name, text),
                Variable::File(path) => step.var_file(path),
            })
        };
        let (others, timeout) = (shared.named_plugins(folder), shared.timeout());
        let harness = move || {
            others.iter().fold(Harness::new().timeout(timeout).dialect(dialect), |harness, (name, plugin)| {
                harness.provider(name, plugin.clone())
            })
        };
        let migration = self.allow.iter().fold(Migration::new(&name, old, new).harness(harness), Migration::allow);
        let migration = migration.fresh_providers(!shared.keep_providers).leftovers_in(folder.join(".terraform"));
        Ok(modules.into_iter().map(step).fold(migration, Migration::step))
    }

    /// Names each option that nothing uses, and each provider that no option gives.
    fn check_options(&self, compared: &str, modules: &[PathBuf]) -> Result<(), Diagnostics> {
        let shared = &self.shared;
        let mut errors: Diagnostics = shared.missing_binaries().collect();
        if modules.is_empty() && !shared.variables.0.is_empty() {
            errors.push(Diagnostic::error("Unused variables", "Without DIR, there is no configuration to take them."));
        }
        // A mistake in a module is reported by its step.
        if let Some(used) = used_providers(modules) {
            let serves = |name: &str, source: &ProviderSource| name == source.name || source.is_written_as(name);
            let others = || used.iter().filter(|source| !source.is_builtin() && !serves(compared, source));
            if !modules.is_empty() && !used.iter().any(|source| serves(compared, source)) {
                let detail = format!("No configuration uses {compared:?}, the provider that is compared.");
                errors.push(Diagnostic::error("Unused provider", detail).with_help("give its name with --name"));
            }
            for (name, _) in shared.providers.iter().filter(|(name, _)| !others().any(|source| serves(name, source))) {
                let detail = format!("No configuration uses a provider {name:?} beside the one that is compared.");
                errors.push(Diagnostic::error("Unused provider", detail));
            }
            for source in others().filter(|source| !shared.providers.iter().any(|(name, _)| serves(name, source))) {
                let error = Diagnostic::error("Missing required provider", format!("A configuration needs {source}."));
                errors.push(error.with_help(format!("give --provider {}=BINARY", source.name)));
            }
        }
        if errors.has_errors() { Err(errors) } else { Ok(()) }
    }
}

fn used_providers(modules: &[PathBuf]) -> Option<BTreeSet<ProviderSource>> {
    let mut used = BTreeSet::new();
    for module in modules {
        let config = load(Arc::new(Disk::new(module)), &LoadOptions::default().dialect(dialect())).ok()?;
        let required = config.modules().flat_map(|module| module.required_providers.values()).map(|it| &it.source);
        used.extend(required.chain(config.providers.keys().map(|provider| &provider.source)).cloned());
    }
    Some(used)
}

fn name_of(plugin: &Plugin) -> Result<String, Diagnostics> {
    let schema =
        Harness::new().provider("old", plugin.clone()).try_schema("old").map_err(|it| it.diagnostics().clone())?;
    let first_type = schema.resources.names().chain(schema.data_sources.names()).next();
    let name = first_type.and_then(|type_name| type_name.split('_').next());
    let nameless = || Diagnostic::error("The provider has no resource types to tell its name from", "");
    Ok(name.ok_or_else(|| nameless().with_help("give it with --name"))?.to_owned())
}

/// The folder itself if it holds configuration, and otherwise the folders in it that do.
fn root_modules(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = |folder: &Path| folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let is_configuration = |path: &PathBuf| {
        [".tf", ".tf.json", ".tofu", ".tofu.json"].iter().any(|end| path.to_string_lossy().ends_with(end))
    };
    let mut inside = entries(folder)?;
    if inside.iter().any(is_configuration) {
        return Ok(vec![folder.to_owned()]);
    }
    inside.retain(|module| entries(module).is_ok_and(|files| files.iter().any(is_configuration)));
    inside.sort();
    if inside.is_empty() { Err(io::Error::other("it holds no .tf file, and no folder of them")) } else { Ok(inside) }
}
