//! A configuration that is ready to be walked.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use planproof_lang::config::Config;
use planproof_model::address::ProviderConfig;
use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostics, Span};

use super::Engine;
use super::connections::Connections;
use super::graph::Graph;

/// A configuration with its graph, which is built once for as long as the schemas stay the same.
pub(crate) struct Program {
    pub config: Arc<Config>,
    /// The providers that blocks use, each with the first such block.
    used: Vec<(ProviderConfig, Span)>,
    built: Mutex<Option<Built>>,
}

struct Built {
    schemas: Vec<Arc<ProviderSchema>>,
    graph: Arc<Graph>,
}

impl Program {
    pub fn new(config: Arc<Config>) -> Arc<Self> {
        let blocks = config.modules().flat_map(|module| module.resources.values());
        let imports = config.root.imports.iter().map(|import| (&import.provider, &import.span));
        let mut seen = BTreeSet::new();
        let used = (blocks.map(|block| (&block.provider, &block.span)).chain(imports))
            .filter(|(provider, _)| seen.insert(*provider))
            .map(|(provider, span)| (provider.clone(), span.clone()))
            .collect();
        Arc::new(Self { config, used, built: Mutex::new(None) })
    }

    pub(super) fn uses(&self, provider: &ProviderConfig) -> bool {
        self.used.iter().any(|(used, _)| used == provider)
    }

    /// Connects to the providers in use, and gives the graph for their schemas.
    pub(super) async fn graph(&self, engine: &Engine, connections: &Connections) -> Result<Arc<Graph>, Diagnostics> {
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
        for (address, _) in
            self.config.providers.iter().filter(|(address, block)| block.is_some() && !self.uses(address))
        {
            schemas.extend(connections.open(engine, address).await.ok().map(|connection| connection.schema.clone()));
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
