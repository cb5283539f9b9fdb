//! The plan file: JSON that holds the plan with its configuration, its states and the schemas that it uses.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use planproof_lang::config::{Inputs, LoadOptions};
use planproof_lang::files::{Disk, Files};
use planproof_lang::functions::ResultHashes;
use planproof_model::address::{AbsInstance, Mode, ProviderSource, Resource};
use planproof_model::provider::Deferred;
use planproof_model::schema::{Identity, ProviderSchema, Schema};
use planproof_model::sorted::{SortedMap, SortedSet};
use planproof_model::{Diagnostic, Diagnostics, Text, Value};
use serde::{Deserialize, Serialize};

use super::stored::{self, Stored};
use super::{Change, DeferredChange, Invocation, OutputChange, Plan, Relocations};
use crate::checks::CheckResult;
use crate::configuration::Configuration;
use crate::options::{PlanMode, PlanOptions};
use crate::private_file;
use crate::schemas::{BlockForm, ProviderSchemas};
use crate::snapshot::Snapshot;
use crate::state::{Place, State};

/// How every plan file begins, whatever its version.
const SIGNATURE: &str = r#"{"format":"planproof plan","version":"#;
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u32,
    configuration: Snapshot,
    #[serde(default)]
    dialect: planproof_model::Dialect,
    schemas: Vec<SchemaEntry>,
    /// Each as the text of a state file.
    previous_state: String,
    prior_state: String,
    workspace: String,
    timestamp: SystemTime,
    options: Options,
    changes: Vec<Change>,
    drift: Vec<Change>,
    outputs: SortedMap<String, OutputChange>,
    deferred: Vec<DeferredChange>,
    invocations: Vec<Invocation>,
    deferred_invocations: Vec<(String, Invocation)>,
    checks: Vec<CheckResult>,
    #[serde(with = "stored")]
    moves: SortedMap<AbsInstance, AbsInstance>,
    #[serde(with = "stored")]
    function_results: SortedMap<[u8; 32], [u8; 32]>,
    deferring: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    opened: Vec<String>,
    is_idle_refresh: bool,
}

#[derive(Serialize, Deserialize)]
struct Options {
    mode: PlanMode,
    skip_refresh: bool,
    /// Without the ephemeral ones.
    #[serde(with = "stored")]
    variables: SortedMap<Text, Value>,
    #[serde(with = "stored")]
    ephemeral_variables: SortedSet<Text>,
    targets: Vec<String>,
    replace: Vec<String>,
    invoke: Vec<String>,
    generate_config: bool,
    testing: bool,
    #[serde(with = "stored")]
    spared: SortedSet<Place>,
}

#[derive(Serialize, Deserialize)]
struct SchemaEntry {
    #[serde(with = "stored")]
    provider: ProviderSource,
    /// `None` for the provider's own block.
    #[serde(with = "stored")]
    of: Option<(Mode, Text)>,
    version: u64,
    block: BlockForm,
    identity: Option<(u64, BlockForm)>,
}

impl Plan {
    /// Writes a plan file, privately and atomically: it holds sensitive values, though no ephemeral ones.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        private_file::write_unsynced(path.as_ref(), &self.to_bytes().map_err(io::Error::other)?)
    }

    /// Reads a plan file. The plan has its own copy of the configuration, and functions read files from `folder`.
    /// Ephemeral variables must be given their values again, in its `options`.
    pub fn load(path: impl AsRef<Path>, folder: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(&path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|why| unreadable(format!("{} could not be read: {why}", path.as_ref().display())))?;
        Self::from_bytes(&bytes, folder)
    }

    /// Whether these bytes are those of a plan file, of any version.
    pub fn is_file(bytes: &[u8]) -> bool {
        bytes.starts_with(SIGNATURE.as_bytes())
    }

    /// The content of a plan file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        let unwritable =
            |why: &dyn std::fmt::Display| Diagnostic::error("Failed to write plan file", format!("{why}."));
        let snapshot = self.configuration.snapshot.clone();
        let options = self.options.clone();
        let mut variables = options.variables.values;
        variables.retain(|name, _| self.configuration.config.root.variables.get(name).is_some_and(|it| !it.ephemeral));
        let file = File {
            format: "planproof plan".into(),
            version: VERSION,
            configuration: snapshot.ok_or_else(|| unwritable(&"The configuration was not loaded from files"))?,
            dialect: self.configuration.config.root.dialect,
            schemas: self.used_schemas(),
            previous_state: self.previous_state.to_json()?,
            prior_state: self.prior_state.to_json()?,
            workspace: self.workspace.store(),
            timestamp: self.timestamp,
            options: Options {
                mode: options.mode,
                skip_refresh: options.skip_refresh,
                variables,
                ephemeral_variables: self.ephemeral_variables.clone(),
                targets: options.targets,
                replace: options.replace,
                invoke: options.invoke,
                generate_config: options.generate_config,
                testing: options.testing,
                spared: options.spared,
            },
            changes: self.changes.clone(),
            drift: self.drift.clone(),
            outputs: self.outputs.iter().map(|(name, change)| (name.store(), change.clone())).collect(),
            deferred: self.deferred.clone(),
            invocations: self.invocations.clone(),
            deferred_invocations: self.deferred_invocations.iter().map(|(why, it)| (why.store(), it.clone())).collect(),
            checks: self.checks.clone(),
            moves: self.moves.0.clone(),
            function_results: self.function_results.0.clone(),
            deferring: self.deferring.clone(),
            opened: self.opened.iter().map(ToString::to_string).collect(),
            is_idle_refresh: self.is_idle_refresh,
        };
        serde_json::to_vec(&file).map_err(|why| unwritable(&why))
    }

    /// As [`load`](Self::load), from the content of a file.
    pub fn from_bytes(bytes: &[u8], folder: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let file = parse(bytes)?;
        let disk: Arc<dyn Files> = Arc::new(Disk::new(folder.as_ref()));
        let given = file.options.variables.iter();
        let inputs = given.fold(Inputs::default(), |inputs, (name, value)| inputs.value(name.clone(), value.clone()));
        let loading = LoadOptions::default().inputs(inputs).dialect(file.dialect).workspace(&file.workspace);
        let loading = loading.data_folder(file.configuration.data_folder());
        let configuration = Configuration::restore(file.configuration, disk, &loading)?;
        let Options { mode, skip_refresh, targets, replace, invoke, generate_config, testing, spared, .. } =
            file.options;
        let mut options = PlanOptions { skip_refresh, targets, replace, invoke, ..PlanOptions::of(mode) };
        (options.generate_config, options.testing, options.spared) = (generate_config, testing, spared);
        options.variables.values = file.options.variables;
        let deferred = |(why, it)| (Deferred::restore(why).unwrap_or(Deferred::DeferredPrerequisite), it);
        let mut plan = Self {
            changes: file.changes,
            drift: file.drift,
            outputs: file.outputs.into_iter().map(|(name, change)| (name.into(), change)).collect(),
            deferred: file.deferred,
            invocations: file.invocations,
            deferred_invocations: file.deferred_invocations.into_iter().map(deferred).collect(),
            checks: file.checks,
            previous_state: State::from_bytes(file.previous_state.as_bytes(), "The plan's previous state")?,
            prior_state: State::from_bytes(file.prior_state.as_bytes(), "The plan's prior state")?,
            moves: Relocations(file.moves),
            configuration,
            schemas: assemble(file.schemas),
            options,
            ephemeral_variables: file.options.ephemeral_variables,
            workspace: file.workspace.into(),
            timestamp: file.timestamp,
            is_idle_refresh: file.is_idle_refresh,
            function_results: ResultHashes(file.function_results),
            deferring: file.deferring,
            opened: file
                .opened
                .iter()
                .map(|it| planproof_lang::config::parse_instance(it))
                .collect::<Result<_, _>>()?,
            inner_outputs: Default::default(),
        };
        plan.attach_schemas();
        Ok(plan)
    }

    fn used_schemas(&self) -> Vec<SchemaEntry> {
        let config = &self.configuration.config;
        let blocks = config.modules().flat_map(|it| it.resources.values()).map(|it| (&it.provider.source, &it.address));
        let changes = self.changes.iter().chain(&self.drift).chain(self.deferred.iter().map(|it| &it.change));
        let stored = self.prior_state.instances().map(|(address, it)| (&it.provider.source, &address.resource));
        let used = blocks.chain(changes.map(|it| (&it.provider.source, &it.address.resource))).chain(stored);
        let used: SortedMap<_, &Resource> = used.map(|(source, it)| ((source, it.mode, &it.type_name), it)).collect();

        let entry = |provider: &ProviderSource, of, schema: &Schema| SchemaEntry {
            provider: provider.clone(),
            of,
            version: schema.version,
            block: BlockForm::of(&schema.block),
            identity: schema.identity.as_ref().map(|identity| (identity.version, BlockForm::of(&identity.block))),
        };
        let types = used.into_iter().filter_map(|((source, mode, name), resource)| {
            Some(entry(source, Some((mode, name.clone())), self.schemas.of(source, resource)?))
        });
        self.schemas.0.iter().map(|(source, all)| entry(source, None, &all.provider)).chain(types).collect()
    }

    fn attach_schemas(&mut self) {
        let of = |source, resource| self.schemas.of(source, resource).cloned().unwrap_or_default();
        let deferred = self.deferred.iter_mut().map(|deferred| &mut deferred.change);
        for change in self.changes.iter_mut().chain(&mut self.drift).chain(deferred) {
            change.schema = of(&change.provider.source, &change.address.resource);
        }
        for action in self.invocations.iter_mut().chain(self.deferred_invocations.iter_mut().map(|(_, it)| it)) {
            action.schema = of(&action.provider.source, &action.address.resource);
        }
    }
}

fn unreadable(why: String) -> Diagnostic {
    Diagnostic::error("Failed to read plan file", format!("{why}."))
}

fn parse(bytes: &[u8]) -> Result<File, Diagnostic> {
    let Some(rest) = bytes.strip_prefix(SIGNATURE.as_bytes()) else {
        let maker = if bytes.starts_with(b"PK") { "; those of Terraform and OpenTofu cannot be read" } else { "" };
        return Err(unreadable(format!("The file is not one of planproof's plan files{maker}")));
    };
    if !rest.starts_with(format!("{VERSION},").as_bytes()) {
        return Err(unreadable(format!(
            "The plan file is of another version than {VERSION}, which this release reads"
        )));
    }
    if bytes.len() as u64 > MAX_BYTES {
        return Err(unreadable(format!("The plan file is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    serde_json::from_slice(bytes).map_err(|why| unreadable(format!("The plan file is damaged: {why}")))
}

fn assemble(entries: Vec<SchemaEntry>) -> ProviderSchemas {
    let mut providers = SortedMap::<_, ProviderSchema>::new();
    for SchemaEntry { provider, of, version, block, identity } in entries {
        let identity = identity.map(|(version, block)| Identity::default().version(version).block(block.into_block()));
        let schema = Schema::from(block.into_block()).version(version).identity(identity);
        let all = providers.entry(provider).or_default();
        match of {
            None => all.provider = schema,
            Some((Mode::Data, name)) => all.data_sources.insert(name, schema),
            Some((Mode::Ephemeral, name)) => all.ephemeral_resources.insert(name, schema),
            Some((Mode::List, name)) => all.list_resources.insert(name, schema),
            Some((Mode::Action, name)) => all.actions.insert(name, schema),
            Some((_, name)) => all.resources.insert(name, schema),
        }
    }
    ProviderSchemas(providers.into_iter().map(|(source, all)| (source, Arc::new(all))).collect())
}
