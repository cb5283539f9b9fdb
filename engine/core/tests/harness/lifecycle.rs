use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, UNIX_EPOCH};

use planproof::model::provider::ReadRequest;
use planproof::{Action, Diagnostic, Harness, Match, Step};

use crate::toy::{Toy, thing, with};

#[test]
fn a_thing_goes_through_its_life() {
    let toy = Toy::new();
    let mut tf = toy.harness();
    let created = tf.apply(thing(r#"name = "one""#));
    tf.plan(thing(r#"name = "two""#))
        .expect_update("toy_thing.a")
        .expect_known("toy_thing.a.id")
        .apply()
        .expect_value("toy_thing.a.name", "two");
    let replaced = tf
        .plan(thing(r#"zone = "east""#))
        .expect_replace_paths("toy_thing.a", ["zone"])
        .expect_unknown("toy_thing.a.id")
        .apply();
    replaced.expect_value("toy_thing.a.id", Match::not(created.value("toy_thing.a.id")));
    assert_eq!(
        replaced.operations().iter().map(|(action, _)| *action).collect::<Vec<_>>(),
        [Action::Delete, Action::Create]
    );
    tf.destroy().expect_absent("toy_thing.a");
    assert_eq!(toy.count(), 0);
}

#[test]
fn it_works_inside_another_runtime() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { Toy::new().harness().apply(thing("")).expect_exists("toy_thing.a") });
}

#[test]
fn dropping_destroys_what_is_left_also_after_a_failed_assertion() {
    let toy = Toy::new();
    let failed =
        catch_unwind(AssertUnwindSafe(|| toy.harness().apply(thing("")).expect_value("toy_thing.a.name", "other")));
    assert!(failed.is_err());
    assert_eq!((toy.count(), toy.api.lock().unwrap().requests.len()), (0, 2));
}

#[test]
fn dropping_destroys_with_the_last_configuration_that_applied() {
    let toy = Toy::new();
    let mut tf = toy.harness();
    tf.apply(thing("lifecycle { prevent_destroy = true }"));
    tf.expect_error(thing("nope = 1"), "Unsupported argument");
    drop(tf);
    assert_eq!(toy.count(), 0);
}

#[test]
#[should_panic(expected = "left behind: toy_thing.a")]
fn a_destroy_that_fails_on_drop_fails_the_test() {
    Toy::new().try_on("delete", |_| Err(Diagnostic::error("In use", ""))).harness().apply(thing(""));
}

#[test]
fn a_harness_that_only_plans_destroys_nothing() {
    let toy = Toy::new();
    let state = toy.harness().destroy_on_drop(false).apply(thing("")).state().clone();
    toy.harness().starting_state(state).plan(thing("")).expect_empty();
    assert_eq!(toy.count(), 1);
}

#[test]
fn check_destroy_sees_the_state_from_before() {
    let mut tf = Toy::new()
        .harness()
        .check_destroy(|state| Err(format!("{} is still there", state.get("toy_thing.a.id").unwrap())));
    tf.apply(thing(""));
    tf.try_destroy().unwrap_err().expect_error(r#""thing-1" is still there"#);
}

#[test]
fn a_plan_is_stale_once_the_state_has_changed() {
    let mut tf = Toy::new().harness();
    let plan = tf.plan(thing(""));
    plan.apply();
    plan.try_apply().unwrap_err().expect_error("Saved plan is stale");
}

#[test]
fn drift_disappearance_and_taint_are_planned_for() {
    let mut tf = Toy::new().harness();
    tf.apply(thing(r#"name = "ours""#));
    tf.apply_out_of_band(thing(r#"name = "theirs""#)).expect_value("toy_thing.a.name", "ours");
    tf.plan(Step::current()).expect_drift("toy_thing.a").expect_update("toy_thing.a");
    tf.plan(Step::current().skip_refresh()).expect_empty();
    tf.refresh().expect_value("toy_thing.a.name", "theirs");
    tf.delete_out_of_band("toy_thing.a");
    tf.plan(Step::current()).expect_create("toy_thing.a").apply();
    tf.taint("toy_thing.a").expect_tainted("toy_thing.a");
    tf.plan(Step::current()).expect_replace("toy_thing.a");
    tf.try_taint("toy_thing.b").unwrap_err().expect_error("No such resource instance");
}

#[test]
fn a_non_empty_plan_can_be_expected() {
    Toy::new()
        .on("read", |it| with(&it, "name", "drifts"))
        .harness()
        .apply(Step::hcl(thing("")).expect_non_empty_plan());
    Toy::new().harness().expect_error(Step::hcl(thing("")).expect_non_empty_plan(), "The plan after apply is empty");
}

#[test]
fn configuration_comes_from_files_or_a_folder() {
    let root = r#"
        variable "name" {}
        module "m" {
          source = "./m"
          name   = var.name
        }"#;
    let child = format!("variable \"name\" {{}}\n{}", thing("name = var.name"));
    let mut tf = Toy::new().harness().var("name", "shared").var("unused", 1);
    let files = Step::files([("main.tf", root), ("m/main.tf", &child)]);
    tf.apply(&files).expect_value("module.m.toy_thing.a.name", "shared");
    tf.apply(files.file("x.tfvars", r#"name = "filed""#).var_file("x.tfvars"))
        .expect_value("module.m.toy_thing.a.name", "filed");

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.tf"), root).unwrap();
    let on_disk = Step::folder(folder.path()).file("m/main.tf", child).var_text("name", "typed");
    tf.apply(on_disk).expect_value("module.m.toy_thing.a.name", "typed");
    tf.verify_import(planproof::Import::of("module.m.toy_thing.a").by_block());
}

#[test]
fn the_clock_and_randomness_can_be_set() {
    let run = || {
        let config = r#"
            output "at" { value = timestamp() }
            output "id" { value = uuid() }"#;
        Harness::new()
            .clock(|| UNIX_EPOCH + Duration::from_secs(86_400))
            .random_seed(7)
            .prove_empty_plan(false)
            .apply(config)
    };
    run().expect_value("output.at", "1970-01-02T00:00:00Z").expect_value("output.id", run().value("output.id"));
}

#[test]
fn each_workspace_has_its_own_state_and_all_are_destroyed() {
    let toy = Toy::new();
    let mut tf = toy.harness();
    tf.apply(thing("name = terraform.workspace"));
    tf.set_workspace("blue");
    tf.plan(Step::current()).expect_create("toy_thing.a").apply().expect_value("toy_thing.a.name", "blue");
    assert_eq!((tf.workspaces(), toy.count()), (vec!["blue".into(), "default".into()], 2));
    drop(tf);
    assert_eq!(toy.count(), 0);
}

#[test]
fn a_provider_can_be_swapped_and_called_directly() {
    let toy = Toy::new();
    let mut tf = toy.harness();
    let object = tf.apply(thing("")).value("toy_thing.a");
    tf.set_provider("toy", toy.clone().on("read", |it| with(&it, "name", "new")).factory());
    let request = ReadRequest::default().type_name("toy_thing").state(object);
    let answer = tf.with_provider("toy", |provider| async move { provider.read(request).await });
    assert_eq!(answer.state.get("name"), Some(&"new".into()));
    tf.try_schema("other").unwrap_err().expect_error("no provider named \"other\"");
}

#[test]
fn the_trace_lists_the_calls() {
    let trace = Toy::new().harness().prove_empty_plan(false).apply(thing(r#"name = "n""#)).trace().clone();
    let changes: Vec<_> =
        trace.calls().iter().map(|call| call.name).filter(|name| ["plan", "create"].contains(name)).collect();
    assert_eq!(changes, ["plan", "plan", "create"]);
    assert!(
        trace
            .to_string()
            .contains("create toy_thing\n  planned  { id = (known after apply), labels = null, name = \"n\","),
        "{trace}"
    );
}

#[test]
fn a_provisioner_runs_unless_provisioners_are_turned_off() {
    let config = thing("provisioner \"local-exec\" { command = \"echo ${self.id}; exit 1\" }");
    Toy::new().harness().expect_error(config.clone(), "Output: thing-1");
    Toy::new().harness().run_provisioners(false).expect_error(config, "Provisioners are turned off");
}
