//! Nothing is left behind: not by an argument that keeps objects, a failed create, a dead run or a failing API.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use planproof_fuzz::{Fuzz, Hooks, Property, sweep};
use planproof_sdk::{Attr, Context, Error, Framework, Model, Resource, Result};

use crate::zoo::family;

#[derive(Default)]
struct Api {
    names: Mutex<BTreeSet<String>>,
    creates: AtomicUsize,
    /// After so many creates, it refuses all others.
    lasts: Option<usize>,
    fails_late: bool,
}

#[derive(Model)]
struct Volume {
    #[attr(computed, use_state_for_unknown)]
    id: Attr<String>,
    #[attr(required, requires_replace)]
    name: Attr<String>,
    size: Option<i64>,
    skip_destroy: Option<bool>,
}

impl Resource for Volume {
    type Client = Arc<Api>;

    async fn create(self, api: &Arc<Api>, _: &mut Context) -> Result<Self> {
        if api.lasts.is_some_and(|lasts| api.creates.fetch_add(1, Relaxed) >= lasts) {
            return Err(Error::message("the disk is full"));
        }
        api.names.lock().unwrap().extend(self.name.clone().into_known());
        if api.fails_late && self.size == Some(2) {
            Err(Error::message("it could not be resized"))
        } else {
            Ok(Self { id: self.name.clone(), ..self })
        }
    }

    async fn read(self, api: &Arc<Api>, _: &mut Context) -> Result<Option<Self>> {
        let exists = self.id.clone().into_known().is_some_and(|id| api.names.lock().unwrap().contains(&id));
        Ok(exists.then(|| Self { name: self.id.clone(), ..self }))
    }

    async fn update(self, _: Self, _: &Arc<Api>, _: &mut Context) -> Result<Self> {
        Ok(self)
    }

    async fn delete(self, api: &Arc<Api>, _: &mut Context) -> Result<()> {
        api.names
            .lock()
            .unwrap()
            .retain(|name| self.skip_destroy == Some(true) || Some(name) != self.id.clone().into_known().as_ref());
        Ok(())
    }
}

fn fuzz(api: &Arc<Api>) -> Fuzz {
    let api = api.clone();
    let size = planproof_fuzz::Exemption::because("it is not stored").of("x_volume.size");
    let unread = [Property::DriftNoticed, Property::ImportRoundTrip].map(|property| size.clone().from(property));
    unread.into_iter().fold(
        Fuzz::new(move || Framework::with_client(api.clone()).resource::<Volume>("x_volume").build()).jobs(1),
        Fuzz::exempt,
    )
}

#[test]
fn an_argument_that_keeps_the_object_is_never_set() {
    let api = Arc::<Api>::default();
    let report = fuzz(&api).cases(12).run();
    assert_eq!(
        (report.resources[0].never_set.join(" ").as_str(), api.names.lock().unwrap().len()),
        ("skip_destroy", 0)
    );
}

#[test]
fn what_a_failed_create_leaves_is_found_by_its_name_and_removed() {
    let api = Arc::new(Api { fails_late: true, ..Api::default() });
    let report = fuzz(&api).cases(8).try_run().unwrap();
    assert_eq!(report.findings.iter().map(|it| it.property).collect::<Vec<_>>(), [Property::NothingLeft], "{report}");
    assert_eq!(api.names.lock().unwrap().len(), 0);
}

#[test]
fn an_api_that_fails_everything_stops_the_run() {
    let report = fuzz(&Arc::new(Api { lasts: Some(12), ..Api::default() })).try_run().unwrap();
    assert!(report.stopped.as_ref().is_some_and(|reason| reason.contains("the disk is full")), "{report}");
    assert!(!report.is_complete() && report.findings.is_empty() && report.resources[0].cases < 20, "{report}");
}

#[test]
fn a_sweep_removes_what_a_dead_run_has_left_and_spares_a_live_one() {
    let (api, out) = (family::Api::default(), tempfile::tempdir().unwrap());
    let swept = {
        let (api, out) = (api.clone(), out.path().to_owned());
        move || sweep(Some(&out), None, |_: Option<&Path>| Some(api.provider())).unwrap()
    };
    let meanwhile = swept.clone();
    let die = move |_: &_| -> std::result::Result<(), String> {
        assert_eq!(meanwhile().running.len(), 1);
        std::panic::resume_unwind(Box::new("killed"))
    };
    let run = api.fuzz().resource("zoo_bowl").parent("zoo_pen").out(&out);
    let is_bowl = |object: &planproof_sdk::Value| object.get("pen_id").is_some();
    let run =
        run.hooks(Hooks::new().invariant("alive", move |object| if is_bowl(object) { die(object) } else { Ok(()) }));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run.try_run())).is_err());
    assert_eq!(api.count(), 2);

    let types: Vec<String> =
        swept().removed.iter().map(|object| object.split(' ').next().unwrap().to_owned()).collect();
    assert_eq!((types.join(" ").as_str(), api.count()), ("zoo_bowl zoo_pen", 0));
    assert!(swept().removed.is_empty());
}
