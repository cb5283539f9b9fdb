//! The kinds that need two types: a `zoo_bowl` stands in a `zoo_pen`. Nothing but the name `pen_id` says so.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Poll;

use planproof_fuzz::{Fuzz, Property};
use planproof_sdk::{Attr, Context, DataSource, Error, Framework, Model, Resource, Result};

/// Each kind, with the property that shows it, the type that is to blame, and the steps that it takes.
pub const KINDS: [(&str, Property, &str, usize); 8] = [
    ("read-fails-without-parent", Property::VanishedRecreated, "zoo_bowl", 3),
    ("move-not-sent", Property::EmptyPlan, "zoo_bowl", 3),
    ("siblings-race", Property::ParallelEqualsSerial, "zoo_bowl", 3),
    ("delete-takes-siblings", Property::EmptyPlan, "zoo_bowl", 4),
    ("import-loses-parent", Property::ImportRoundTrip, "zoo_bowl", 3),
    ("parent-update-drops-children", Property::EmptyPlan, "zoo_pen", 3),
    ("child-leaves-a-hold", Property::Destroyable, "zoo_pen", 2),
    ("data-source-reads-parent", Property::DataSourceAgrees, "zoo_bowl", 2),
];

/// The API keeps each pen as one document, with its bowls in it.
#[derive(Clone, Default)]
pub struct Document {
    name: String,
    note: Option<String>,
    bowls: BTreeMap<String, (String, Option<String>)>,
    holds: usize,
}

#[derive(Clone, Default)]
pub struct Api {
    pens: Arc<Mutex<(BTreeMap<String, Document>, usize)>>,
    kind: &'static str,
}

impl Api {
    pub fn with_bug(kind: &'static str) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn provider(&self) -> impl Fn() -> Framework + use<> {
        let api = self.clone();
        move || {
            let provider = Framework::with_client(api.clone()).resource::<Pen>("zoo_pen").resource::<Bowl>("zoo_bowl");
            provider.data_source::<Lookup>("zoo_bowl").build()
        }
    }

    pub fn fuzz(&self) -> Fuzz {
        Fuzz::new(self.provider()).jobs(1)
    }

    /// How many pens and bowls there are.
    pub fn count(&self) -> usize {
        self.store().0.values().map(|pen| 1 + pen.bowls.len()).sum()
    }

    fn store(&self) -> MutexGuard<'_, (BTreeMap<String, Document>, usize)> {
        self.pens.lock().unwrap()
    }

    fn new_id(&self) -> String {
        let mut store = self.store();
        store.1 += 1;
        format!("id-{}", store.1)
    }

    fn edit<T>(&self, pen: &str, edit: impl FnOnce(&mut Document) -> T) -> Result<T> {
        self.store().0.get_mut(pen).map(edit).ok_or_else(|| Error::message("400 Bad Request"))
    }

    fn find(&self, id: &str) -> Option<Bowl> {
        let store = self.store();
        let (pen_id, (name, note)) =
            store.0.iter().find_map(|(pen_id, pen)| Some((pen_id, pen.bowls.get(id)?.clone())))?;
        Some(Bowl { id: id.to_owned().into(), pen_id: pen_id.clone().into(), name: name.into(), note })
    }
}

fn known(text: &Attr<String>) -> String {
    text.clone().into_known().unwrap_or_default()
}

#[derive(Model)]
struct Pen {
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    #[attr(required)]
    name: Attr<String>,
    note: Option<String>,
}

impl Resource for Pen {
    type Client = Api;

    async fn create(self, api: &Api, _: &mut Context) -> Result<Self> {
        let (id, pen) =
            (api.new_id(), Document { name: known(&self.name), note: self.note.clone(), ..Document::default() });
        api.store().0.insert(id.clone(), pen);
        Ok(Self { id: id.into(), ..self })
    }

    async fn read(self, api: &Api, _: &mut Context) -> Result<Option<Self>> {
        Ok(api
            .edit(&known(&self.id), |pen| Self { name: pen.name.clone().into(), note: pen.note.clone(), ..self })
            .ok())
    }

    async fn update(self, _: Self, api: &Api, _: &mut Context) -> Result<Self> {
        api.edit(&known(&self.id), |pen| {
            pen.bowls.retain(|_, _| api.kind != "parent-update-drops-children");
            (pen.name, pen.note) = (known(&self.name), self.note.clone());
        })?;
        Ok(self)
    }

    async fn delete(self, api: &Api, _: &mut Context) -> Result<()> {
        if api
            .edit(&known(&self.id), |pen| pen.holds > pen.bowls.len() && api.kind == "child-leaves-a-hold")
            .unwrap_or(false)
        {
            return Err(Error::message("409 Conflict"));
        }
        api.store().0.remove(&known(&self.id));
        Ok(())
    }
}

#[derive(Model)]
struct Bowl {
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    #[attr(required)]
    pen_id: Attr<String>,
    #[attr(required)]
    name: Attr<String>,
    note: Option<String>,
}

impl Resource for Bowl {
    type Client = Api;

    async fn create(self, api: &Api, _: &mut Context) -> Result<Self> {
        let (id, pen_id) = (api.new_id(), known(&self.pen_id));
        let seen = api.edit(&pen_id, |pen| pen.bowls.clone())?;
        a_moment().await;
        api.edit(&pen_id, |pen| {
            if api.kind == "siblings-race" {
                pen.bowls = seen;
            }
            pen.bowls.insert(id.clone(), (known(&self.name), self.note.clone()));
            pen.holds += 1;
        })?;
        Ok(Self { id: id.into(), ..self })
    }

    async fn read(self, api: &Api, _: &mut Context) -> Result<Option<Self>> {
        if api.kind == "read-fails-without-parent" && !self.pen_id.is_null() {
            api.edit(&known(&self.pen_id), |_| ())?;
        }
        let keeps_own = api.kind == "import-loses-parent";
        Ok(api
            .find(&known(&self.id))
            .map(|found| if keeps_own { Self { pen_id: self.pen_id, ..found } } else { found }))
    }

    async fn update(self, prior: Self, api: &Api, _: &mut Context) -> Result<Self> {
        let id = known(&self.id);
        let from = api.find(&id).map_or(known(&prior.pen_id), |found| known(&found.pen_id));
        let to = if api.kind == "move-not-sent" { from.clone() } else { known(&self.pen_id) };
        api.edit(&to, |_| ())?;
        api.edit(&from, |pen| pen.bowls.remove(&id))?;
        api.edit(&to, |pen| pen.bowls.insert(id, (known(&self.name), self.note.clone())))?;
        Ok(self)
    }

    async fn delete(self, api: &Api, _: &mut Context) -> Result<()> {
        let pen_id = api.find(&known(&self.id)).map(|found| known(&found.pen_id)).unwrap_or_default();
        _ = api.edit(&pen_id, |pen| {
            pen.bowls.retain(|id, _| *id != known(&self.id) && api.kind != "delete-takes-siblings")
        });
        Ok(())
    }
}

#[derive(Model)]
struct Lookup {
    id: String,
    #[attr(computed)]
    name: Attr<String>,
}

impl DataSource for Lookup {
    type Client = Api;

    async fn read(self, api: &Api, _: &mut Context) -> Result<Self> {
        let bowl = api.find(&self.id).ok_or_else(|| Error::message("404 Not Found"))?;
        let pen_s = api.edit(&known(&bowl.pen_id), |pen| pen.name.clone())?;
        Ok(Self { name: if api.kind == "data-source-reads-parent" { pen_s.into() } else { bowl.name }, ..self })
    }
}

/// Lets the other calls that are under way go on.
async fn a_moment() {
    let mut has_waited = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
