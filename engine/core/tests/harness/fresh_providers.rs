//! Each plan and each apply has a provider of its own, as in Terraform.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use planproof::{Diagnostic, Harness};

use crate::toy::{Toy, thing};

/// Its `needs` call works only on an instance that has had a `leaves` call.
fn relying(api: &Toy, leaves: &'static str, needs: &'static str) -> impl Fn() -> Toy + use<> {
    let api = api.clone();
    move || {
        let left = Arc::<AtomicBool>::default();
        let seen = left.clone();
        let remember = move |it| {
            left.store(true, Relaxed);
            it
        };
        let recall = move |it| if seen.load(Relaxed) { Ok(it) } else { Err(Diagnostic::error("Nothing cached", "")) };
        api.clone().on(leaves, remember).try_on(needs, recall)
    }
}

#[test]
fn what_a_provider_remembers_from_the_last_phase_is_gone() {
    for (leaves, needs) in [("read", "update"), ("create", "read")] {
        let lifecycle = |tf: Harness| {
            let mut tf = tf.destroy_on_drop(false).provider("toy", relying(&Toy::new(), leaves, needs));
            tf.try_apply(thing("")).and_then(|_| tf.try_apply(thing("name = \"b\"")))
        };
        lifecycle(Harness::new()).unwrap_err().expect_error("Nothing cached");
        lifecycle(Harness::new().fresh_providers(false)).unwrap();
    }
}

#[test]
fn a_factory_that_makes_its_own_api_is_told_what_to_do() {
    let gone_is_an_error = || Toy::new().try_on("update", |_| Err(Diagnostic::error("404", "")));
    let vanished = Harness::new().provider("toy", Toy::new).try_apply(thing("")).unwrap_err().to_string();
    let mut tf = Harness::new().provider("toy", gone_is_an_error).prove_empty_plan(false);
    tf.apply(thing(""));
    let refused = tf.try_apply(planproof::Step::hcl(thing("name = \"b\"")).skip_refresh()).unwrap_err().to_string();
    for failure in [vanished, refused] {
        assert!(failure.contains("outside the factory") && failure.contains("fresh_providers(false)"), "{failure}");
    }
}

#[test]
fn an_ordinary_error_is_not_blamed_on_the_factory() {
    let mut tf = Toy::new().try_on("update", |_| Err(Diagnostic::error("Quota exceeded", ""))).harness();
    tf.apply(thing(""));
    assert!(!tf.expect_error(thing("name = \"b\""), "Quota").to_string().contains("factory"));
}
