//! What may differ innocently raises no alarm, and what does not return raises one.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use planproof_fuzz::{Action, Fuzz, Property};
use planproof_sdk::{Attr, Context, Error, Framework, Model, Resource, Result};

use crate::spy::{Behaviour, Spy};

#[derive(Model)]
struct Volatile {
    size: Option<i64>,
    #[attr(computed)]
    serial: Attr<i64>,
    #[attr(computed)]
    coin: Attr<bool>,
    #[attr(computed)]
    revision: Attr<i64>,
    #[attr(computed)]
    clock: Attr<i64>,
}

impl Behaviour for Volatile {
    fn write(self, prior: Option<Self>) -> Result<Self> {
        static WRITES: AtomicI64 = AtomicI64::new(0);
        let serial = WRITES.fetch_add(1, Ordering::Relaxed);
        let coin = (serial as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).count_ones().is_multiple_of(2);
        let revision = prior.and_then(|prior| prior.revision.into_known()).unwrap_or(0) + 1;
        Ok(Self {
            serial: serial.into(),
            coin: coin.into(),
            revision: revision.into(),
            clock: (serial / 7).into(),
            ..self
        })
    }
}

#[test]
fn ids_counters_clocks_and_random_results_raise_no_alarm() {
    let report = Spy::default().fuzz::<Volatile>().cases(20).run();
    assert!(report.warnings.is_empty(), "{report}");
    let spared = &report.resources[0].not_exercised;
    assert!(spared.contains(&Action::Vanish) && spared.contains(&Action::Drift), "{report}");
}

#[derive(Model)]
struct Miscalculating {
    size: i64,
    #[attr(computed)]
    double: Attr<i64>,
}

impl Behaviour for Miscalculating {
    fn write(self, prior: Option<Self>) -> Result<Self> {
        Ok(Self { double: self.size.wrapping_mul(if prior.is_some() { 3 } else { 2 }).into(), ..self })
    }
}

#[test]
fn a_derived_value_that_an_update_works_out_differently_is_found() {
    let report = Spy::default().fuzz::<Miscalculating>().cases(30).fail_fast(true).try_run().unwrap();
    let finding = report.findings.first().unwrap_or_else(|| panic!("{report}"));
    assert_eq!((finding.property, finding.attribute.as_deref()), (Property::UpdateEqualsCreate, Some("double")));
}

#[derive(Model)]
struct Guarded {
    deletion_protection: Option<bool>,
}

impl Behaviour for Guarded {
    fn delete(self) -> Result<()> {
        if self.deletion_protection == Some(true) { Err(Error::message("it is protected")) } else { Ok(()) }
    }
}

#[test]
fn deletion_protection_is_a_warning_and_is_lifted_to_clean_up() {
    let report = Spy::default().fuzz::<Guarded>().cases(6).run();
    assert_eq!(report.warnings[0].property, Property::Destroyable);
    assert!(report.leftovers.is_empty(), "{report}");
}

#[derive(Model)]
struct Disk {
    size: i64,
}

impl Behaviour for Disk {
    fn write(self, prior: Option<Self>) -> Result<Self> {
        if prior.is_some_and(|prior| prior.size > self.size) {
            return Err(Error::message("a disk cannot shrink"));
        }
        Ok(Self { size: self.size as f64 as i64 })
    }
}

#[test]
fn a_change_that_goes_one_way_and_a_number_that_a_double_rounds_are_warnings() {
    let report = Spy::default().fuzz::<Disk>().cases(70).run();
    let properties: Vec<Property> = report.warnings.iter().map(|warning| warning.property).collect();
    assert!(properties.contains(&Property::Contract) && properties.contains(&Property::UpdateEqualsCreate), "{report}");
}

#[derive(Model)]
struct Range {
    least: i64,
    most: i64,
}

impl Behaviour for Range {
    fn write(self, _: Option<Self>) -> Result<Self> {
        if self.least > self.most { Err(Error::message("that will not do")) } else { Ok(self) }
    }
}

#[test]
fn one_object_is_not_blamed_for_what_is_refused_of_another() {
    let apply = |object, least| {
        let config = serde_json::json!({ "least": { "number": least }, "most": { "number": "5" } });
        serde_json::json!({ "object": object, "operation": { "apply": { "map": config } } })
    };
    let saved = serde_json::json!({ "version": 1, "findings": [{
        "resource": "spy_thing", "property": "destroyable", "attribute": null, "kind": "", "summary": "", "remote": false,
        "history": [apply(0, "1"), apply(1, "9"), { "operation": "destroy" }],
    }] });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, saved.to_string()).unwrap();
    let report = Spy::default().fuzz::<Range>().regressions(&file).cases(1).run();
    assert_eq!((report.resources[0].applied, report.resources[0].refused), (1, 1));
}

#[derive(Model)]
struct Flaky {
    note: Option<String>,
}

fn every_third_request_fails() -> Result<()> {
    static REQUESTS: AtomicI64 = AtomicI64::new(0);
    match REQUESTS.fetch_add(1, Ordering::Relaxed) % 3 {
        0 => Err(Error::message("503 Service Unavailable")),
        _ => Ok(()),
    }
}

impl Behaviour for Flaky {
    fn write(self, _: Option<Self>) -> Result<Self> {
        every_third_request_fails().map(|()| self)
    }

    fn delete(self) -> Result<()> {
        every_third_request_fails()
    }
}

#[test]
fn an_api_that_is_unavailable_now_and_then_raises_no_alarm() {
    let report = Spy::default().fuzz::<Flaky>().cases(12).run();
    assert!(report.warnings.is_empty() && report.leftovers.is_empty(), "{report}");
}

/// It never finishes a create with an empty mode, or with a long delay.
#[derive(Model)]
struct Sleeper {
    delay: Option<i64>,
    mode: Option<String>,
}

impl Resource for Sleeper {
    type Client = ();

    async fn create(self, (): &(), _: &mut Context) -> Result<Self> {
        if self.mode.as_deref() == Some("") || self.delay > Some(1000) {
            std::future::pending::<()>().await;
        }
        Ok(self)
    }

    async fn read(self, (): &(), _: &mut Context) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn update(self, _: Self, (): &(), _: &mut Context) -> Result<Self> {
        Ok(self)
    }

    async fn delete(self, (): &(), _: &mut Context) -> Result<()> {
        Ok(())
    }
}

#[test]
fn a_hang_is_a_finding_unless_a_large_number_asked_for_it() {
    let provider = || Framework::with_client(()).resource::<Sleeper>("lazy_sleeper").build();
    let report = Fuzz::new(provider).jobs(1).call_timeout(Duration::from_millis(700)).cases(45).try_run().unwrap();
    let findings: Vec<_> = report.findings.iter().map(|it| (it.property, it.attribute.as_deref())).collect();
    assert_eq!(findings, [(Property::NoHang, Some("mode"))], "{report}");
    assert_eq!(report.resources[0].costly, ["delay"]);
}
