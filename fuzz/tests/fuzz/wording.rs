//! A verdict follows from what a provider does, whatever its errors say.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use planproof_fuzz::{Fuzz, Property, Report};
use planproof_sdk::{Attr, Context, Error, Framework, Model, Resource, ResourcePlan, Result};

/// One that says nothing, and one with every word that sounds like an excuse.
const WORDINGS: [&str; 2] =
    ["no", "503 Unavailable, try again: it is locked and protected, or already exists; out of memory"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    NeverDeletes,
    DeletesAtTheSecondTry,
    HasAGuard,
    NeverUpdates,
    SavesAFailedUpdate,
    RefusesAnUnknown,
    LeaksAFailedCreate,
    CrashesOnALargeSize,
    FailsNowAndThen,
}

struct Api {
    flaw: Flaw,
    wording: &'static str,
    names: Mutex<BTreeSet<String>>,
    requests: Mutex<usize>,
}

impl Api {
    fn fail_if(&self, flaw: Flaw, holds: bool) -> Result<()> {
        if self.flaw == flaw && holds { Err(Error::new(self.wording, "")) } else { Ok(()) }
    }

    fn request(&self) -> Result<()> {
        let mut requests = self.requests.lock().unwrap();
        *requests += 1;
        self.fail_if(Flaw::FailsNowAndThen, *requests % 5 == 1)
    }
}

#[derive(Model)]
struct Thing {
    #[attr(requires_replace)]
    name: String,
    size: Attr<i64>,
    refuse_destroy: Option<bool>,
}

impl Thing {
    fn size(&self) -> i64 {
        self.size.into_known().unwrap_or(1)
    }
}

impl Resource for Thing {
    type Client = Arc<Api>;

    async fn create(self, api: &Arc<Api>, _: &mut Context) -> Result<Self> {
        api.request()?;
        if api.flaw == Flaw::CrashesOnALargeSize && self.size() > 1000 {
            // Printing a backtrace could take so long that the size would pass for costly.
            std::panic::resume_unwind(Box::new(api.wording));
        }
        api.fail_if(Flaw::SavesAFailedUpdate, self.size() == 3)?;
        if api.flaw == Flaw::LeaksAFailedCreate && !api.names.lock().unwrap().insert(self.name.clone()) {
            return Err(Error::new("Not that name", ""));
        }
        api.fail_if(Flaw::LeaksAFailedCreate, self.size() == 2).map(|()| self)
    }

    async fn read(self, _: &Arc<Api>, _: &mut Context) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, prior: Self, api: &Arc<Api>, cx: &mut Context) -> Result<Self> {
        api.request()?;
        api.fail_if(Flaw::NeverUpdates, self.size() != prior.size())?;
        api.fail_if(Flaw::SavesAFailedUpdate, self.size() == 3).inspect_err(|_| cx.save(&self)).map(|()| self)
    }

    async fn delete(self, api: &Arc<Api>, _: &mut Context) -> Result<()> {
        api.request()?;
        api.fail_if(Flaw::NeverDeletes, true)?;
        api.fail_if(Flaw::HasAGuard, self.refuse_destroy == Some(true))?;
        let is_first_try = api.names.lock().unwrap().insert(self.name.clone());
        api.fail_if(Flaw::DeletesAtTheSecondTry, is_first_try)?;
        api.names.lock().unwrap().remove(&self.name);
        Ok(())
    }

    async fn modify_plan(plan: &mut ResourcePlan, api: Option<&Arc<Api>>, _: &mut Context) -> Result<()> {
        let is_unknown = !plan.is_destroy() && plan.config.get::<i64>("size")?.is_unknown();
        api.map_or(Ok(()), |api| api.fail_if(Flaw::RefusesAnUnknown, is_unknown))
    }
}

fn reports(flaw: Flaw, cases: usize) -> [Report; 2] {
    WORDINGS.map(|wording| {
        let api = Arc::new(Api { flaw, wording, names: Mutex::default(), requests: Mutex::default() });
        let provider = move || Framework::with_client(api.clone()).resource::<Thing>("odd_thing").build();
        let out = tempfile::tempdir().unwrap();
        Fuzz::new(provider).jobs(1).cases(cases).fail_fast(true).out(&out).try_run().unwrap()
    })
}

#[test]
fn no_word_in_an_error_hides_a_finding() {
    for (flaw, property) in [
        (Flaw::NeverDeletes, Property::Destroyable),
        (Flaw::DeletesAtTheSecondTry, Property::Destroyable),
        (Flaw::NeverUpdates, Property::UpdateEqualsCreate),
        (Flaw::SavesAFailedUpdate, Property::RetryConverges),
        (Flaw::RefusesAnUnknown, Property::UnknownEqualsKnown),
        (Flaw::LeaksAFailedCreate, Property::NothingLeft),
        (Flaw::CrashesOnALargeSize, Property::NoPanic),
    ] {
        for report in reports(flaw, 30) {
            assert_eq!(report.findings.first().map(|it| it.property), Some(property), "{flaw:?}: {report}");
        }
    }
}

#[test]
fn a_guard_and_a_passing_error_need_no_word_to_be_known() {
    for report in reports(Flaw::HasAGuard, 4) {
        assert!(report.findings.is_empty() && report.leftovers.is_empty(), "{report}");
        assert_eq!(report.warnings[0].property, Property::Destroyable);
    }
    for report in reports(Flaw::FailsNowAndThen, 8) {
        assert!(report.findings.is_empty() && report.warnings.is_empty() && report.leftovers.is_empty(), "{report}");
    }
}
