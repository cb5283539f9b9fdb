//! Moving `examplecloud_thing` from SDKv2 to the Framework without breaking its users.

use examplecloud::{Cloud, case_insensitive_provider, legacy_provider, muxed_provider, naive_provider, provider};
use planproof::model::provider::ProviderFactory;
use planproof::{Harness, Match, Migration, Step};

const THING: &str = "examplecloud_thing.a";
const WORD: &str = "examplecloud_thing.a.word";
const SIZE: &str = "examplecloud_thing.a.size";

fn thing(arguments: &str) -> String {
    format!("resource \"examplecloud_thing\" \"a\" {{\n{arguments}\n}}\n")
}

fn labelled(arguments: &str, text: &str) -> String {
    thing(arguments) + &format!("resource \"examplecloud_label\" \"a\" {{\nthing_id = {THING}.id\ntext = {text:?}\n}}")
}

fn harness(factory: impl ProviderFactory) -> Harness {
    Harness::new().provider("examplecloud", factory)
}

/// A harness whose state the legacy provider made from `config`, and whose provider is now `port`.
fn migrated(cloud: &Cloud, config: &str, port: impl ProviderFactory) -> Harness {
    let mut tf = harness(cloud.factory(legacy_provider));
    tf.apply(config);
    tf.set_provider("examplecloud", port);
    tf
}

fn migration(cloud: &Cloud, port: impl ProviderFactory) -> Migration {
    let log = cloud.clone();
    Migration::new("examplecloud", cloud.factory(legacy_provider), port).requests(move || log.take_requests().unwrap())
}

#[test]
fn the_legacy_resource_passes_because_terraform_tolerates_it() {
    let cloud = Cloud::default();
    let config = thing(r#"word = "value""#);
    harness(cloud.factory(legacy_provider)).apply(&config).expect_value(WORD, "VALUE").expect_tolerated(".word");
    harness(cloud.factory(legacy_provider)).strict_legacy(true).expect_error(&config, "Provider produced invalid plan");
}

#[test]
fn the_naive_port_drifts_and_fails_after_apply() {
    let (cloud, config) = (Cloud::default(), thing(r#"word = "value""#));
    let plan = migrated(&cloud, &config, cloud.factory(naive_provider)).plan(&config);
    assert!(plan.to_string().contains(r#""VALUE" -> "value""#), "{plan}");
    migrated(&cloud, &config, cloud.factory(naive_provider)).expect_error(&config, "inconsistent result after apply");
}

#[test]
fn semantic_equality_mends_the_failure_but_leaves_one_update() {
    let (cloud, config) = (Cloud::default(), thing(r#"word = "value""#));
    let mut tf = migrated(&cloud, &config, cloud.factory(case_insensitive_provider));
    tf.plan(&config).expect_update(THING).apply().expect_value(WORD, "value");
    tf.plan(&config).expect_empty();
}

#[test]
fn the_keep_prior_modifier_mends_that_too() {
    let (cloud, config) = (Cloud::default(), thing(r#"word = "value""#));
    migrated(&cloud, &config, cloud.factory(provider)).plan(&config).expect_empty();
}

#[test]
fn one_call_tells_the_safe_ports_from_the_others() {
    let cloud = Cloud::default();
    let check = |migration: Migration| {
        migration
            .step(labelled(r#"word = "value""#, "one"))
            .step(labelled("word = \"other\"\nsize = 2", "two"))
            .report()
    };
    for port in [naive_provider, case_insensitive_provider] {
        let report = check(migration(&cloud, cloud.factory(port)));
        assert!(
            report.findings().errors().any(|error| error.summary == "The plan after migration is not empty"),
            "{report}"
        );
    }
    for report in [check(migration(&cloud, muxed_provider(&cloud))), check(migration(&cloud, cloud.factory(provider)))]
    {
        assert!(report.passed() && !report.tolerated().is_empty(), "{report}");
    }
}

#[test]
fn sdkv2_cannot_tell_null_from_zero() {
    let cloud = Cloud::default();
    let mut tf = harness(cloud.factory(legacy_provider));
    tf.apply(thing("size = 3"));
    tf.apply(thing("")).expect_value(SIZE, 0);
    tf.plan(thing("size = 0")).expect_empty();

    tf.set_provider("examplecloud", cloud.factory(provider));
    tf.apply(thing("")).expect_value(SIZE, Match::null());
    tf.plan(thing("size = 0")).expect_update(THING);

    let report = migration(&cloud, cloud.factory(provider)).step(thing("size = 0")).report();
    assert!(
        report.findings().errors().any(|error| error.summary == "The providers send different requests"),
        "{report}"
    );
}

#[test]
fn a_failed_update_stores_the_plan_only_on_sdkv2() {
    let cloud = Cloud::default();
    for (mut tf, stored) in [(harness(cloud.factory(legacy_provider)), 2), (harness(cloud.factory(provider)), 1)] {
        tf.apply(thing("size = 1"));
        cloud.fail_next_update().unwrap();
        tf.expect_error(thing("size = 2"), "the service is unavailable").expect_value(SIZE, stored);
        // Without a refresh, a stored plan hides the change for good.
        assert_eq!(tf.plan(Step::hcl(thing("size = 2")).skip_refresh()).is_empty(), stored == 2);
    }
}

/// The resource's own tests, which stay the same through the migration.
macro_rules! acceptance_tests {
    ($($stage:ident: $factory:expr;)*) => {$(
        mod $stage {
            use super::*;

            #[test]
            fn basic() {
                let applied = harness($factory).apply(labelled(r#"word = "value""#, "one"));
                applied.expect_value(WORD, Match::regex("(?i)^value$")).expect_value("examplecloud_label.a.text", "one");
            }

            #[test]
            fn import_verify() {
                let mut tf = harness($factory);
                tf.apply(labelled("word = \"value\"\nsize = 1", "one"));
                tf.verify_import(THING);
                tf.verify_import("examplecloud_label.a");
            }

            #[test]
            fn disappears() {
                let mut tf = harness($factory);
                tf.apply(thing(""));
                tf.delete_out_of_band(THING);
                tf.plan(thing("")).expect_create(THING);
            }

            #[test]
            fn each_attribute_updates_in_place() {
                let mut tf = harness($factory);
                tf.apply(labelled(r#"word = "ONE""#, "one"));
                tf.plan(labelled(r#"word = "TWO""#, "one")).expect_update(THING).apply().expect_value(WORD, "TWO");
                tf.plan(labelled("size = 2", "one")).expect_update(THING).apply().expect_value(SIZE, 2);
                tf.plan(labelled("size = 2", "two")).expect_no_op(THING).expect_update("examplecloud_label.a").apply();
            }
        }
    )*};
}

acceptance_tests! {
    before: Cloud::default().factory(legacy_provider);
    muxed: muxed_provider(&Cloud::default());
    after: Cloud::default().factory(provider);
}
