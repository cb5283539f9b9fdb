//! A configuration that is ready to be walked.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use planproof_lang::config::{self, Config, Inputs, LoadOptions, RootValues};
use planproof_lang::files::{Disk, Files};
use planproof_model::address::ProviderConfig;
use planproof_model::schema::ProviderSchema;
use planproof_model::sorted::SortedSet;
use planproof_model::{Diagnostics, Marks, Span, Value};

use crate::connections::Connections;
use crate::engine::Engine;
use crate::graph::Graph;
use crate::snapshot::{Recorder, Snapshot};

/// A root module with all that it calls.
pub struct Configuration {
    pub(crate) config: Arc<Config>,
    /// What a plan file keeps of it.
    pub(crate) snapshot: Option<Snapshot>,
    /// The providers that blocks use, each with the first such block.
    used: Vec<(ProviderConfig, Span)>,
    /// Its graph is built once for as long as the schemas stay the same.
    built: Mutex<Option<Built>>,
}

struct Built {
    schemas: Vec<Arc<ProviderSchema>>,
    graph: Arc<Graph>,
}

impl Configuration {
    /// Reads the root module in a folder.
    pub fn load(folder: impl AsRef<Path>) -> Result<Arc<Self>, Diagnostics> {
        Self::load_from(Arc::new(Disk::new(folder.as_ref())), &LoadOptions::default())
    }

    /// Reads the root module from any files, such as some in memory.
    pub fn load_from(files: Arc<dyn Files>, options: &LoadOptions) -> Result<Arc<Self>, Diagnostics> {
        let recorder = Arc::new(Recorder::new(files.clone()));
        let mut config = config::load(recorder.clone(), options)?;
        config.files = files;
        Ok(Self::assemble(Arc::new(config), Some(recorder.take())))
    }

    /// One that was loaded elsewhere. Its plans cannot be saved, since its files were not kept.
    pub fn new(config: Arc<Config>) -> Arc<Self> {
        Self::assemble(config, None)
    }

    /// The modules, as data, and the warnings that loading them gave.
    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// The values of root variables, from `inputs` and from the `.tfvars` files that Terraform reads unasked.
    pub fn variables(&self, inputs: &Inputs, warnings: &mut Diagnostics) -> Result<RootValues, Diagnostics> {
        self.config.root_values(inputs, warnings)
    }

    /// The given and default values of the sensitive and ephemeral root variables, marked, for a report to hide.
    pub fn secret_values<'a>(&'a self, given: &'a RootValues) -> impl Iterator<Item = Value> {
        let secret = self.config.root.variables.iter().filter(|(_, it)| it.sensitive || it.ephemeral);
        let values = secret.flat_map(|(name, variable)| given.values.get(name).into_iter().chain(&variable.default));
        values.map(|value| value.clone().marked(Marks::SENSITIVE))
    }

    /// Functions read from `files`, and all else comes from the snapshot.
    pub(crate) fn restore(
        mut snapshot: Snapshot,
        files: Arc<dyn Files>,
        options: &LoadOptions,
    ) -> Result<Arc<Self>, Diagnostics> {
        snapshot.root = files.root().to_owned();
        let mut config = config::load(Arc::new(snapshot.clone()), options)?;
        config.files = files;
        Ok(Self::assemble(Arc::new(config), Some(snapshot)))
    }

    fn assemble(config: Arc<Config>, snapshot: Option<Snapshot>) -> Arc<Self> {
        let blocks = config.modules().flat_map(|module| module.resources.values());
        let imports = config.root.imports.iter().map(|import| (&import.provider, &import.span));
        let mut seen = SortedSet::new();
        let used = (blocks.map(|block| (&block.provider, &block.span)).chain(imports))
            .filter(|(provider, _)| seen.insert(*provider))
            .map(|(provider, span)| (provider.clone(), span.clone()))
            .collect();
        Arc::new(Self { config, snapshot, used, built: Mutex::new(None) })
    }

    /// Where the paths that provisioners and `terraform_remote_state` are given start from.
    pub(crate) fn working_folder(&self) -> &Path {
        // Files in memory have a root that is on no disk.
        Some(self.config.files.root()).filter(|root| root.is_dir()).unwrap_or(".".as_ref())
    }

    pub(crate) fn uses(&self, provider: &ProviderConfig) -> bool {
        self.used.iter().any(|(used, _)| used == provider)
    }

    /// Connects to the providers in use, and gives the graph for their schemas.
    pub(crate) async fn graph(&self, engine: &Engine, connections: &Connections) -> Result<Arc<Graph>, Diagnostics> {
        let (mut schemas, mut errors) = (Vec::new(), Diagnostics::new());
        for (address, span) in &self.used {
            match connections.open(engine, address).await {
                Ok(connection) => schemas.push(connection.schema.clone()),
                Err(failures) => errors.extend(failures.into_iter().map(|failure| failure.at(span))),
            }
        }
        if errors.has_errors() {
            return Err(errors);
        }
        // A provider block that only stored objects need has references too.
        for (address, block) in &self.config.providers {
            if block.is_some() && !self.uses(address) {
                schemas.extend(connections.open(engine, address).await.ok().map(|it| it.schema.clone()));
            }
        }
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(built) = &*built
            && built.schemas.iter().map(Arc::as_ptr).eq(schemas.iter().map(Arc::as_ptr))
        {
            return Ok(built.graph.clone());
        }
        let graph = Arc::new(Graph::build(&self.config, connections)?);
        *built = Some(Built { schemas, graph: graph.clone() });
        Ok(graph)
    }
}
