use examplecloud::{Cloud, ThingFields, case_insensitive_provider, naive_provider, provider};
use planproof::Harness;
use planproof_sdk::Framework;

const THING: &str = r#"resource "examplecloud_thing" "a" { word = "value" }"#;

const LABEL: &str = r#"
resource "examplecloud_label" "a" {
  thing_id = examplecloud_thing.a.id
  text     = "says ${examplecloud_thing.a.word}"
}"#;

fn harness(cloud: &Cloud, provider: fn(Cloud) -> Framework) -> Harness {
    Harness::new().provider("examplecloud", cloud.factory(provider))
}

fn existing_thing(cloud: &Cloud) -> String {
    cloud.create_thing(ThingFields { word: Some("value".into()), size: None }).expect("it is in memory").id
}

#[test]
fn the_naive_resource_is_inconsistent_after_apply() {
    harness(&Cloud::default(), naive_provider)
        .expect_error(THING, "Provider produced inconsistent result after apply")
        .expect_error(r#".word: was cty.StringVal("value"), but now cty.StringVal("VALUE")"#);
}

#[test]
fn semantic_equality_mends_apply_but_an_import_still_plans_an_update() {
    let cloud = Cloud::default();
    harness(&cloud, case_insensitive_provider).apply(THING).expect_value("examplecloud_thing.a.word", "value");

    let mut tf = harness(&cloud, case_insensitive_provider);
    tf.import(THING, "examplecloud_thing.a", &existing_thing(&cloud));
    tf.plan(THING).expect_update("examplecloud_thing.a");
}

#[test]
fn the_corrected_resource_plans_nothing_after_an_import() {
    let cloud = Cloud::default();
    let mut tf = harness(&cloud, provider);
    tf.import(THING, "examplecloud_thing.a", &existing_thing(&cloud))
        .expect_value("examplecloud_thing.a.word", "VALUE");
    tf.plan(THING).expect_empty();
}

#[test]
fn the_corrected_resource_goes_through_its_whole_life() {
    let cloud = Cloud::default();
    let mut tf = harness(&cloud, provider);
    tf.apply(r#"resource "examplecloud_thing" "a" {}"#).expect_value("examplecloud_thing.a.word", "DEFAULT");
    tf.plan(THING).expect_update("examplecloud_thing.a").expect_known("examplecloud_thing.a.id").apply();
    tf.verify_import("examplecloud_thing.a");
    tf.delete_out_of_band("examplecloud_thing.a");
    tf.plan(THING).expect_create("examplecloud_thing.a").apply();
    drop(tf);
    assert_eq!(cloud.ids().expect("it is in memory"), [""; 0]);
}

#[test]
fn a_label_follows_its_thing() {
    let config = format!("{THING}{LABEL}");
    let mut tf = harness(&Cloud::default(), provider);
    tf.apply(&config).expect_value("examplecloud_label.a.text", "says value");
    tf.verify_import("examplecloud_label.a");
    tf.taint("examplecloud_thing.a");
    tf.plan(&config).expect_replace_paths("examplecloud_label.a", ["thing_id"]).apply();
}

#[test]
fn objects_in_a_file_outlive_the_provider() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let file = folder.path().join("objects.json");
    let in_file = file.clone();
    let mut tf = Harness::new().provider("examplecloud", move || provider(Cloud::in_file(&in_file)));
    tf.apply(THING);
    let objects = std::fs::read(&file).expect("it was written");
    std::fs::write(&file, "{").expect("it can be written");
    tf.expect_error(THING, "objects.json: EOF while parsing").expect_exists("examplecloud_thing.a");
    std::fs::write(&file, objects).expect("it can be written");
}
