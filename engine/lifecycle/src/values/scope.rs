//! The evaluator's view of a walk.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::SystemTime;

use planproof_lang::files::Files;
use planproof_lang::{BranchObserver, Host, Ledger, Memo, Reference, Scope, Target};
use planproof_model::address::Key;
use planproof_model::provider::FunctionError;
use planproof_model::schema::Function;
use planproof_model::{Diagnostic, Diagnostics, Marks, Value};

use super::functions::{Answers, Need};
use super::{ANYTHING, Phase, Site, Store};
use crate::engine::Engine;
use crate::graph::{Kind, NodeId};

/// Answers references before the configuration is asked.
pub(crate) type Extra<'a> = &'a (dyn Fn(&Reference) -> Option<Value> + Sync);

struct Evaluation<'a> {
    store: &'a Store,
    engine: &'a Engine,
    site: &'a Site,
    extra: Option<Extra<'a>>,
    needs: RefCell<Vec<Need>>,
    answers: RefCell<Answers>,
    /// The time and the random seed are drawn once, so that a second attempt sees the same.
    now: Cell<Option<SystemTime>>,
    seed: Cell<Option<u64>>,
    random: RefCell<Option<fastrand::Rng>>,
}

impl Store {
    /// The evaluator cannot wait for a provider. When it needs one, its attempt is thrown away, the
    /// provider is asked, and it starts again.
    pub async fn evaluate<T>(
        &self,
        engine: &Engine,
        site: &Site,
        extra: Option<Extra<'_>>,
        attempt: impl Fn(&dyn Scope) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        let (needs, answers, now, seed, random) = Default::default();
        let evaluation = Evaluation { store: self, engine, site, extra, needs, answers, now, seed, random };
        loop {
            let result = attempt(&evaluation);
            let needs = evaluation.needs.take();
            if needs.is_empty() {
                return result;
            }
            evaluation.random.take();
            let answers = Box::pin(self.satisfy(engine, needs, evaluation.answers.take())).await;
            evaluation.answers.replace(answers);
        }
    }
}

impl Evaluation<'_> {
    fn module(&self) -> &crate::graph::Module {
        let module = self.store.frame(self.site.frame).module;
        &self.store.graph.modules[module]
    }

    fn named(&self, node: Option<&NodeId>) -> Value {
        node.and_then(|node| self.store.named(self.site.frame, *node)).unwrap_or(ANYTHING)
    }

    /// While validating, a variable stands for every value that it could have.
    fn variable(&self, node: Option<&NodeId>) -> Value {
        match node.map(|node| &self.store.graph.nodes[*node].kind) {
            Some(Kind::Variable(input)) if self.store.phase == Phase::Validate => {
                input.variable.unknown().marked(input.variable.marks())
            }
            _ => self.named(node),
        }
    }

    fn source(&self, local_name: &str) -> Option<planproof_model::address::ProviderSource> {
        let module = self.store.configuration.config.module(&self.module().path)?;
        module.required_providers.get(local_name).map(|required| required.source.clone())
    }
}

impl Scope for Evaluation<'_> {
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic> {
        if let Some(value) = self.extra.and_then(|extra| extra(reference)) {
            return Ok(value);
        }
        let (store, site) = (self.store, self.site);
        // Whether the name exists here was settled when the graph was built.
        if let Some(problem) = store.graph.latent.iter().find(|it| it.span.as_ref() == Some(&reference.span)) {
            return Err(problem.clone());
        }
        Ok(match &reference.target {
            Target::CountIndex | Target::EachKey => site.key.clone().unwrap_or(ANYTHING),
            Target::EachValue => site.each_value.clone().unwrap_or(ANYTHING),
            Target::SelfObject => site.own.clone().unwrap_or(ANYTHING),
            Target::Variable(name) => self.variable(self.module().variables.get(name)),
            Target::Local(name) => self.named(self.module().locals.get(name)),
            Target::Output(name) => self.named(self.module().outputs.get(name)),
            Target::Module(name) => {
                self.module().children.get(name).map_or(ANYTHING, |it| store.module(site.frame, *it))
            }
            Target::Resource(resource) => {
                let block = |node: &NodeId| Some((*node, store.graph.nodes[*node].block()?));
                match self.module().blocks.get(resource).and_then(block) {
                    Some((node, block)) => store.resource(site.frame, node, block)?,
                    None => ANYTHING,
                }
            }
            Target::Path(name) => Value::string(match name.as_str() {
                "cwd" => self.files().root().to_string_lossy(),
                "module" => self.module().folder.to_string_lossy(),
                _ => store.configuration.config.root.folder.to_string_lossy(),
            }),
            Target::Terraform(name) if name == "workspace" => self.engine.workspace.clone().into(),
            Target::Terraform(_) => Value::from(self.is_applying()).marked(Marks::EPHEMERAL),
            _ => ANYTHING,
        })
    }

    fn resolve_instance(&self, reference: &Reference, key: &Value) -> Option<Value> {
        let Target::Resource(resource) = &reference.target else { return None };
        let node = *self.module().blocks.get(resource)?;
        let block = self.store.graph.nodes[node].block()?;
        self.store.resource_instance(self.site.frame, node, block, &Key::from_value(key)?)
    }

    fn memo(&self) -> Option<(&Memo, usize)> {
        Some((&self.store.memo, self.site.frame))
    }

    fn ledger(&self) -> Option<&Ledger> {
        Some(&self.store.ledger)
    }

    fn branch_observer(&self) -> Option<&BranchObserver> {
        self.engine.branch_observer.as_deref().filter(|_| self.store.phase != Phase::Validate)
    }

    fn host(&self) -> &dyn Host {
        self
    }

    fn provider_function(&self, provider: &str, name: &str) -> Result<Arc<Function>, Diagnostic> {
        let source = self.source(provider).ok_or_else(|| planproof_lang::unknown_provider(provider, name))?;
        self.store.functions.borrow().signature(source, provider, name, &mut self.needs.borrow_mut())
    }

    fn call_provider_function(
        &self,
        provider: &str,
        name: &str,
        arguments: Vec<Value>,
    ) -> Result<Value, FunctionError> {
        let Some(source) = self.source(provider) else { return Ok(ANYTHING) };
        self.answers.borrow_mut().next((source, name.into(), arguments), &mut self.needs.borrow_mut())
    }
}

impl Host for Evaluation<'_> {
    fn files(&self) -> &dyn Files {
        &*self.store.configuration.config.files
    }

    fn is_applying(&self) -> bool {
        self.store.phase.is_applying()
    }

    fn now(&self) -> SystemTime {
        let now = self.now.get().unwrap_or_else(&*self.engine.clock);
        self.now.set(Some(now));
        now
    }

    fn plan_time(&self) -> Option<SystemTime> {
        (self.store.phase != Phase::Validate).then_some(self.store.timestamp)
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        let seed = self.seed.get().unwrap_or_else(&*self.engine.random);
        self.seed.set(Some(seed));
        self.random.borrow_mut().get_or_insert_with(|| fastrand::Rng::with_seed(seed)).fill(bytes);
    }

    fn check_result(&self, function: &str, arguments: &[Value], result: &Value) -> Result<(), FunctionError> {
        // An attempt that waits for a provider has unknowns in place of its answers.
        if !self.needs.borrow().is_empty() || !self.store.rules().compares_file_results {
            return Ok(());
        }
        self.store.functions.borrow_mut().results.check(function, arguments, result)
    }
}
