//! An in-memory provider: a resource of ten attributes, and one of many blocks.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use planproof_sdk::{Attr, Context, Framework, Model, Resource, Result, Set};

/// Makes providers that share one new API.
pub fn factory() -> impl Fn() -> Framework + Send + Sync + use<> {
    let api = Api::default();
    move || {
        Framework::with_client(api.clone()).resource::<Widget>("bench_widget").resource::<Rules>("bench_rules").build()
    }
}

static CALLS: AtomicUsize = AtomicUsize::new(0);

/// How often any widget has been created, read, updated or deleted in this process.
pub fn api_calls() -> usize {
    CALLS.load(Ordering::Relaxed)
}

#[derive(Clone, Default)]
struct Api(Arc<Mutex<Stored>>);

#[derive(Default)]
struct Stored {
    created: usize,
    widgets: HashMap<String, Widget>,
}

impl Api {
    fn lock(&self) -> MutexGuard<'_, Stored> {
        CALLS.fetch_add(1, Ordering::Relaxed);
        self.0.lock().expect("nothing panics under the lock")
    }
}

/// The twin of `go/widget.go`.
#[derive(Clone, Model)]
struct Widget {
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    name: String,
    #[attr(requires_replace)]
    region: String,
    description: Option<String>,
    size: Option<i64>,
    ratio: Option<f64>,
    #[attr(default = true)]
    enabled: bool,
    tags: Option<BTreeMap<String, String>>,
    zones: Option<Vec<String>>,
    #[attr(computed)]
    revision: Attr<i64>,
}

impl Resource for Widget {
    type Client = Api;

    async fn create(self, api: &Api, _: &mut Context) -> Result<Self> {
        let mut stored = api.lock();
        stored.created += 1;
        let id = format!("widget-{}", stored.created);
        let widget = Self { id: id.clone().into(), revision: 1.into(), ..self };
        stored.widgets.insert(id, widget.clone());
        Ok(widget)
    }

    async fn read(self, api: &Api, _: &mut Context) -> Result<Option<Self>> {
        Ok(api.lock().widgets.get(self.id.get()?).cloned())
    }

    async fn update(self, prior: Self, api: &Api, _: &mut Context) -> Result<Self> {
        let widget = Self { revision: (prior.revision.get()? + 1).into(), ..self };
        api.lock().widgets.insert(widget.id.get()?.clone(), widget.clone());
        Ok(widget)
    }

    async fn delete(self, api: &Api, _: &mut Context) -> Result<()> {
        api.lock().widgets.remove(self.id.get()?);
        Ok(())
    }
}

/// Lives in the state alone.
#[derive(Model)]
struct Rules {
    #[attr(block)]
    ordered: Vec<Rule>,
    #[attr(block)]
    unordered: Set<Rule>,
}

#[derive(Clone, Model, PartialEq)]
struct Rule {
    port: i64,
    note: Option<String>,
    #[attr(computed)]
    id: Attr<String>,
}

impl Rules {
    fn with_ids(self) -> Self {
        let identified = |rule: Rule| Rule { id: format!("rule-{}", rule.port).into(), ..rule };
        let ordered = self.ordered.into_iter().map(identified).collect();
        Self { ordered, unordered: self.unordered.into_iter().map(identified).collect() }
    }
}

impl Resource for Rules {
    type Client = Api;

    async fn create(self, _: &Api, _: &mut Context) -> Result<Self> {
        Ok(self.with_ids())
    }

    async fn read(self, _: &Api, _: &mut Context) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, _: Self, _: &Api, _: &mut Context) -> Result<Self> {
        Ok(self.with_ids())
    }

    async fn delete(self, _: &Api, _: &mut Context) -> Result<()> {
        Ok(())
    }
}
