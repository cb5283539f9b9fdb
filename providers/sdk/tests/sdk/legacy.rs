//! Legacy mode. `fixtures/tests/peers/twins` holds it against SDKv2 itself.

use planproof::{Harness, Match, State};
use planproof_sdk::legacy::{Field, Provider, Resource, ResourceData, ResourceDiff};
use planproof_sdk::{Constraint, Error, Result};

/// Its `note` tells it how to misbehave.
struct Disk;

impl Resource for Disk {
    type Client = ();

    const VERSION: u64 = 2;

    fn fields() -> Vec<(&'static str, Field)> {
        let mount = Field::object([
            ("path", Field::string().required().force_new()),
            ("mode", Field::string().optional().default("rw")),
            ("order", Field::int().optional()),
        ]);
        let grant =
            Field::object([("name", Field::string().required()), ("scopes", Field::set(Field::string()).optional())]);
        vec![
            ("note", Field::string().optional().diff_suppress(|_, old, new, _| old.trim() == new.trim())),
            ("size", Field::int().optional().validate(Constraint::Range(Some(0.into()), None))),
            ("mount", Field::list(mount).optional()),
            ("grant", Field::set(grant).optional()),
            ("quotas", Field::map(Field::int()).optional()),
            ("keys", Field::list(Field::string().validate(Constraint::Length(None, Some(3)))).optional().sensitive()),
            ("seen", Field::string().computed()),
        ]
    }

    async fn create(data: &mut ResourceData, _: &()) -> Result<()> {
        data.set_id("disk");
        Self::update(data, &()).await
    }

    async fn read(data: &mut ResourceData, _: &()) -> Result<()> {
        if data.get_string("note") == "vanish" {
            data.set_id("");
        }
        Ok(())
    }

    async fn update(data: &mut ResourceData, _: &()) -> Result<()> {
        let seen = format!("{} {:?} {}", data.get("size"), data.get_ok("size").is_some(), data.has_change("size"));
        data.set("seen", seen)?;
        data.partial(data.get_string("note") == "fail partly");
        if data.get_string("note").starts_with("fail") { Err(Error::message("no room")) } else { Ok(()) }
    }

    async fn delete(_: &mut ResourceData, _: &()) -> Result<()> {
        Ok(())
    }

    async fn customize_diff(diff: &mut ResourceDiff, _: &()) -> Result<()> {
        let (old, new) = diff.get_change("size");
        if new.as_i64() < old.as_i64() {
            diff.force_new("size")?;
        }
        if old != new { diff.set_new_computed("seen") } else { Ok(()) }
    }

    fn upgrade(version: u64, state: &mut serde_json::Value) -> Result<()> {
        state["seen"] = format!("{}, from {version}", state["seen"].as_str().unwrap_or_default()).into();
        Ok(())
    }
}

const DISK: &str = "old_disk.a";

fn harness() -> Harness {
    Harness::new().provider("old", || Provider::with_client(()).resource::<Disk>("old_disk"))
}

fn disk(arguments: &str) -> String {
    format!("resource \"old_disk\" \"a\" {{\n{arguments}\n}}")
}

#[test]
fn null_and_zero_both_read_as_unset() {
    harness()
        .apply(disk(""))
        .expect_value("old_disk.a.seen", "0 false false")
        .expect_value("old_disk.a.size", Match::null());
    harness().apply(disk("size = 0")).expect_value("old_disk.a.seen", "0 false false");
    harness().apply(disk("size = 1")).expect_value("old_disk.a.seen", "1 true true");
}

#[test]
fn a_failed_update_stores_the_plan_unless_it_is_partial() {
    for (note, stored) in [("fail", 2), ("fail partly", 1)] {
        let mut tf = harness();
        tf.apply(disk("size = 1"));
        tf.expect_error(disk(&format!("size = 2\nnote = {note:?}")), "no room").expect_value("old_disk.a.size", stored);
    }
}

#[test]
fn an_empty_id_removes_the_object() {
    let mut tf = harness().prove_empty_plan(false);
    tf.apply(disk(r#"note = "vanish""#));
    tf.refresh().expect_absent(DISK);
}

#[test]
fn the_schema_and_customize_diff_shape_the_plan() {
    let mut tf = harness();
    let config = |note: &str, size: u8, path: &str| {
        disk(&format!("note = {note:?}\nsize = {size}\nmount {{ path = {path:?} }}"))
    };
    tf.apply(config("a", 2, "/a")).expect_value("old_disk.a.mount[0].mode", "rw").expect_tolerated(".mode");
    tf.plan(config(" a ", 2, "/a")).expect_empty();
    tf.plan(config("b", 2, "/a")).expect_update(DISK).expect_known("old_disk.a.seen");
    tf.plan(config("a", 3, "/a")).expect_update(DISK).expect_unknown("old_disk.a.seen");
    tf.plan(config("a", 1, "/a")).expect_replace_paths(DISK, ["size"]);
    tf.plan(config("a", 2, "/b")).expect_replace_paths(DISK, ["mount[0].path"]);
    tf.expect_error(disk("size = -1"), "expected size to be at least (0), got -1");
    tf.expect_error(disk("size = 1.5"), "Attribute must be a whole number, got 1.5");
}

#[test]
fn a_fraction_that_validation_does_not_see() {
    let later = "resource \"terraform_data\" \"later\" { input = \"/a\" }\n".to_owned();
    let config = later + &disk("mount {\npath = terraform_data.later.output\norder = 0.5\n}");
    harness().validate(&config);
    harness().try_plan(&config).map(drop).unwrap_err().expect_error("Attribute must be a whole number");
    harness().prove_empty_plan(false).apply(disk("quotas = { a = 0.5 }")).expect_value("old_disk.a.quotas.a", 0.5);
}

#[test]
fn an_element_is_blamed_at_its_position_and_a_secret_one_is_not_shown() {
    let failure = harness().expect_error(disk(r#"keys = ["a", null]"#), "Null value found in list");
    assert_eq!(failure.diagnostics()[0].path, Some(planproof_sdk::Path::from("keys").index(1)));
    let failure = harness().expect_error(disk(r#"keys = [format("hun%s", "ter2")]"#), "expected length of keys.0");
    assert!(!format!("{:?}", failure.diagnostics()).contains("hunter2"));
}

#[test]
fn a_block_with_an_unknown_deep_inside_is_not_taken_for_its_neighbour() {
    let later = "resource \"terraform_data\" \"later\" { input = \"a\" }\n".to_owned();
    let config =
        later + &disk("grant { name = \"a\" }\ngrant {\nname = \"a\"\nscopes = [terraform_data.later.output]\n}");
    harness().plan(config).expect_value("old_disk.a.grant", Match::size(2));
}

#[test]
fn upgraders_run_in_turn() {
    let mut tf = harness();
    let mut state: State = tf.apply(disk("")).state().clone();
    state.set_schema_version(DISK, 0);
    tf.set_state(state);
    tf.refresh().expect_value("old_disk.a.seen", "0 false false, from 0, from 1");
}

#[test]
fn an_invalid_schema_is_refused_at_start_up() {
    let fields = || vec![("region", Field::string().required().default("north")), ("retries", Field::int())];
    let mut tf = Harness::new().provider("old", move || Provider::configured(fields(), |_| async { Ok(()) }));
    let failure = tf.try_schema("old").map(drop).unwrap_err();
    failure.expect_error("provider.region: a required or computed field cannot have a default");
    failure.expect_error("provider.retries: it must be required, optional or computed");
}
