use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use planproof::model::provider::{PlanRequest, PlanResponse, Provider};
use planproof::model::schema::ProviderSchema;
use planproof::{Diagnostics, Failure, Harness, Origin};

use crate::toy::{Toy, text, thing, with};

const CHAIN: &str = r#"
resource "toy_thing" "a" { name = "good" }
resource "toy_thing" "b" {
  name       = "bad"
  depends_on = [toy_thing.a]
}"#;

fn origin(failure: &Failure) -> Origin {
    failure.diagnostics().errors().next().unwrap().origin
}

#[test]
fn a_panic_names_the_call_and_keeps_the_state() {
    let toy = Toy::new().on("create", |it| if text(&it, "name") == "bad" { panic!("no luck") } else { it });
    let failure = toy.harness().expect_error(CHAIN, "`create` of toy_thing panicked: no luck\nat engine/core/tests");
    failure.expect_exists("toy_thing.a").expect_absent("toy_thing.b");
    assert_eq!((origin(&failure), toy.count()), (Origin::Crash, 0));
}

#[test]
fn a_panic_in_an_update_keeps_the_object() {
    let mut tf = Toy::new().on("update", |_| panic!("no luck")).harness();
    tf.apply(thing(r#"name = "one""#));
    let failure = tf.expect_error(thing(r#"name = "two""#), "Provider panicked");
    failure.expect_value("toy_thing.a.name", "one");
    assert!(failure.state().identity("toy_thing.a").is_some());
}

#[test]
fn a_factory_that_panics_is_reported() {
    Harness::new().provider("toy", || -> Toy { panic!("no client") }).expect_error(thing(""), "no client");
}

#[test]
fn a_call_that_never_answers_times_out() {
    let mut toy = Toy::new();
    toy.delay = Some(("plan", Duration::from_secs(3600)));
    let failure = toy
        .harness()
        .timeout(Duration::from_millis(50))
        .expect_error(thing(""), "`plan` of toy_thing did not answer within 50ms");
    assert_eq!(origin(&failure), Origin::Timeout);
}

#[test]
fn a_call_that_blocks_the_thread_is_abandoned_with_the_state_so_far() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let toy = Toy::new().on("create", move |it| {
        if text(&it, "name") == "bad" {
            let _ = released.lock().unwrap().recv();
        }
        it
    });
    let mut tf = toy.harness().timeout(Duration::from_millis(200));
    tf.expect_error(CHAIN, "blocks its thread").expect_error("`create` of toy_thing").expect_exists("toy_thing.a");
    tf.set_timeout(Duration::from_secs(60));
    tf.destroy();
    assert_eq!(toy.count(), 0);
    drop(release);
}

#[test]
fn sleeping_takes_no_time_on_the_paused_clock() {
    let mut toy = Toy::new();
    toy.delay = Some(("create", Duration::from_secs(86_400)));
    toy.harness().paused_time(true).apply(thing("")).expect_exists("toy_thing.a");
}

#[test]
fn a_function_must_give_the_same_result_twice() {
    let config = r#"
        terraform {
          required_providers {
            toy = { source = "hashicorp/toy" }
          }
        }
        output "n" { value = provider::toy::next() }"#;
    Toy::new().harness().try_plan(config).unwrap_err().expect_error("two answers to the same arguments");
    Toy::new().harness().check_functions(false).plan(config).expect_known("output.n");
}

#[test]
fn an_identity_must_not_change() {
    let toy = Toy::new().on("read", |it| with(&it, "id", "other"));
    toy.harness()
        .destroy_on_drop(false)
        .expect_error(thing(""), r#"`read` changed the object's identity: .id: "thing-1" became "other""#);
    toy.harness().check_identity(false).apply(thing(""));
}

#[test]
fn a_legacy_provider_is_tolerated_unless_strict() {
    let mut toy = Toy::new().on("create", |it| with(&it, "name", "ONE"));
    toy.legacy = true;
    let config = thing(r#"name = "one""#);
    toy.harness()
        .prove_empty_plan(false)
        .apply(&config)
        .expect_tolerated(r#".name: was cty.StringVal("one")"#)
        .expect_no_warnings();
    toy.harness().strict_legacy(true).expect_error(&config, "inconsistent result after apply");
}

/// Its futures are written by hand, so its code runs before there is anything to poll.
struct Eager(Toy);

type Boxed<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;

impl Provider for Eager {
    fn schema<'a: 'b, 'b>(&'a self) -> Boxed<'b, Result<Arc<ProviderSchema>, Diagnostics>> {
        self.0.schema()
    }

    fn plan<'a: 'b, 'b>(&'a self, _: PlanRequest) -> Boxed<'b, PlanResponse> {
        panic!("too early")
    }
}

impl Drop for Eager {
    fn drop(&mut self) {
        assert!(!self.0.legacy, "too late");
    }
}

#[test]
fn a_panic_outside_any_future_is_the_providers_too() {
    let failure = Harness::new().provider("toy", || Eager(Toy::new())).try_plan(thing("")).unwrap_err();
    assert_eq!(origin(&failure.expect_error("`plan` of toy_thing panicked: too early")), Origin::Crash);

    let mut toy = Toy::new();
    toy.legacy = true;
    Harness::new().provider("toy", move || Eager(toy.clone())).validate(thing("")).expect_warning("too late");
}
