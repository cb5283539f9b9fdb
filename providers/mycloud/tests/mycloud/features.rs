//! Every feature of protocol 6.11. These tests know the provider only as `super::provider()`, so that they
//! run unchanged against any provider of the same shape.

use std::path::PathBuf;

use planproof::model::HclQuoted;
use planproof::{Harness, Import, Match, Step};
use tempfile::TempDir;

const WEB: &str = r#"resource "mycloud_server" "web" { name = "web" }"#;

const RESTART: &str = r#"
action "mycloud_restart_server" "web" {
  config { server_id = mycloud_server.web.id }
}"#;

const LOOKUP: &str = r#"
data "mycloud_server" "web" { name = mycloud_server.web.name }"#;

/// A folder for one test's files. Declare it before the harness, whose clean-up needs them.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a scratch folder"))
    }

    pub fn harness(&self) -> Harness {
        Harness::new().provider("mycloud", super::provider())
    }

    pub fn file(&self) -> PathBuf {
        self.0.path().join("servers.json")
    }

    fn quoted(&self, name: &str) -> String {
        HclQuoted(&self.0.path().join(name).to_string_lossy()).to_string()
    }

    fn state_store(&self) -> String {
        let (file, directory) = (self.quoted("servers.json"), self.quoted("states"));
        let provider = format!("provider \"mycloud\" {{ file = {file} }}");
        let store = format!("state_store \"mycloud_files\" {{\n{provider}\ndirectory = {directory}\n}}");
        format!("{REQUIRED}\nterraform {{\n{store}\n}}\n{provider}")
    }

    pub fn config(&self, blocks: &str) -> String {
        format!("{REQUIRED}\nprovider \"mycloud\" {{ file = {} }}\n{blocks}\n", self.quoted("servers.json"))
    }
}

const REQUIRED: &str = r#"terraform {
  required_providers {
    mycloud = { source = "hashicorp/mycloud" }
  }
}"#;

#[test]
fn a_server_keeps_its_identity_and_is_imported_by_it() {
    let scratch = Scratch::new();
    let mut tf = scratch.harness();
    let created = tf.apply(scratch.config(WEB));
    let identity = || Match::object([("id", created.value("mycloud_server.web.id"))]);
    created.expect_value("mycloud_server.web.status", "running").expect_identity("mycloud_server.web", identity());
    let renamed = scratch.config(&WEB.replace("= \"web\"", "= \"www\""));
    tf.plan(renamed).expect_update("mycloud_server.web").apply().expect_identity("mycloud_server.web", identity());
    tf.verify_import("mycloud_server.web");
    tf.verify_import(Import::of("mycloud_server.web").by_identity());
}

#[test]
fn the_data_source_finds_a_server_by_name() {
    let scratch = Scratch::new();
    let mut tf = scratch.harness();
    let outcome = tf.apply(scratch.config(&format!("{WEB}{LOOKUP}")));
    outcome.expect_value("data.mycloud_server.web.id", outcome.value("mycloud_server.web.id"));
    let missing = format!("{WEB}\ndata \"mycloud_server\" \"db\" {{ name = \"db\" }}");
    tf.expect_error(scratch.config(&missing), "no server named");
}

#[test]
fn a_token_reaches_the_api_as_a_password_and_is_stored_nowhere() {
    let scratch = Scratch::new();
    let mut tf = scratch.harness();
    let server = r#"ephemeral "mycloud_token" "t" { scope = "admin" }
        resource "mycloud_server" "web" {
          name          = "web"
          root_password = ephemeral.mycloud_token.t.value
        }"#;
    let plan = tf.plan(scratch.config(&format!("{server}{LOOKUP}")));
    let outcome = plan.apply();
    outcome.expect_value("data.mycloud_server.web.has_password", true);
    let (plan_json, state_json) = (plan.to_json().expect("a plan"), tf.state().to_json().expect("a state"));
    for text in [plan.to_string(), plan_json, state_json, outcome.trace().to_string()] {
        assert!(!text.contains("secret-admin"), "{text}");
    }
}

#[test]
fn the_function_takes_null_unknown_and_variadic_arguments() {
    let scratch = Scratch::new();
    let mut tf = scratch.harness();
    let output = |name: &str, arguments: &str| {
        format!("\noutput \"{name}\" {{ value = provider::mycloud::hostname({arguments}) }}")
    };
    let outputs = output("known", r#""Web", null, "a", "eu""#) + &output("later", r#"mycloud_server.web.id, "b.test""#);
    tf.plan(scratch.config(&format!("{WEB}{outputs}")))
        .expect_value("output.known", "web.a.eu.mycloud.test")
        .expect_unknown("output.later")
        .apply()
        .expect_value("output.later", Match::regex(r"^.+\.b\.test$"));
    tf.expect_error(scratch.config(&output("empty", r#""", null"#)), "the name must not be empty");
}

#[test]
fn the_action_warns_at_plan_and_restarts_the_server_that_triggers_it() {
    let scratch = Scratch::new();
    let mut tf = scratch.harness();
    let server = r#"resource "mycloud_server" "web" {
          name = "web"
          lifecycle {
            action_trigger {
              events  = [after_create]
              actions = [action.mycloud_restart_server.web]
            }
          }
        }"#;
    let plan = tf.plan(scratch.config(&format!("{server}{RESTART}")));
    plan.expect_warning("will be restarted").expect_invocations(["action.mycloud_restart_server.web"]);
    assert!(plan.summary().contains("Actions: 1 to invoke"), "{}", plan.summary());
    plan.apply().expect_progress("action.mycloud_restart_server.web", ["stopping", "starting", "running"]);
    tf.apply(scratch.config(&format!("{server}{RESTART}{LOOKUP}"))).expect_value("data.mycloud_server.web.restarts", 1);
}

#[test]
fn the_action_can_be_invoked_directly() {
    let scratch = Scratch::new();
    let mut tf = scratch.harness();
    let config = scratch.config(&format!("{WEB}{RESTART}{LOOKUP}"));
    tf.apply(&config).expect_value("data.mycloud_server.web.restarts", 0);
    tf.apply(Step::hcl(&config).invoke("action.mycloud_restart_server.web"));
    tf.apply(&config).expect_value("data.mycloud_server.web.restarts", 1);
}

#[test]
fn a_query_filters_by_status_stops_at_its_limit_and_gives_objects_on_request() {
    let scratch = Scratch::new();
    let mut tf = scratch.harness();
    let config = scratch.config(
        r#"resource "mycloud_server" "all" {
          for_each = { a = "running", b = "stopped", c = "running" }
          name     = each.key
          status   = each.value
        }"#,
    );
    tf.apply(&config);
    let mut query = |arguments: &str| {
        let list = format!("list \"mycloud_server\" \"found\" {{\nprovider = mycloud\n{arguments}\n}}\n");
        let outcome = tf.query(Step::hcl(&config).file("main.tfquery.hcl", list));
        let mut found: Vec<_> = outcome.found().iter().map(|(_, result)| result.clone()).collect();
        found.sort_by_key(|result| result.display_name.clone());
        found
    };
    let running = query("config { status = \"running\" }");
    assert_eq!(running.iter().map(|result| &result.display_name).collect::<Vec<_>>(), ["a", "c"]);
    assert!(running.iter().all(|result| result.identity.get("id").is_some() && result.resource.is_null()));
    assert_eq!(query("limit = 2").len(), 2);
    assert_eq!(query("include_resource = true")[1].resource.get("status"), Some(&"stopped".into()));
}

#[test]
fn a_deployment_waits_for_its_server() {
    for server_name in ["\"web\"", "mycloud_server.web.id != \"\" ? \"web\" : \"\""] {
        let scratch = Scratch::new();
        let mut tf = scratch.harness().allow_deferral(true);
        let config = scratch
            .config(&format!("{WEB}\nresource \"mycloud_deployment\" \"app\" {{ server_name = {server_name} }}"));
        tf.plan(&config).expect_create("mycloud_server.web").expect_deferred("mycloud_deployment.app");
        tf.apply(&config).expect_exists("mycloud_deployment.app");
    }
}

#[test]
fn a_deployment_whose_server_never_comes_fails() {
    let scratch = Scratch::new();
    let config = scratch.config(r#"resource "mycloud_deployment" "app" { server_name = "db" }"#);
    scratch.harness().allow_deferral(true).expect_error(&config, "deferred");
}

#[test]
fn an_unknown_provider_block_defers_everything_that_uses_it() {
    let scratch = Scratch::new();
    let mut tf = scratch.harness().allow_deferral(true);
    let file = format!("resource \"terraform_data\" \"file\" {{ input = {} }}", scratch.quoted("servers.json"));
    let config = format!("{REQUIRED}\n{file}\nprovider \"mycloud\" {{ file = terraform_data.file.output }}\n{WEB}");
    tf.plan(&config).expect_create("terraform_data.file").expect_deferred("mycloud_server.web");
    tf.apply(&config).expect_exists("mycloud_server.web");
}

#[test]
fn the_state_store_keeps_a_state_for_each_workspace() {
    let scratch = Scratch::new();
    let config = format!("{}\n{WEB}", scratch.state_store());
    scratch.harness().destroy_on_drop(false).apply(&config);
    assert!(scratch.0.path().join("states").read_dir().is_ok_and(|mut files| files.next().is_some()));
    scratch.harness().workspace("other").plan(&config).expect_create("mycloud_server.web");
    scratch.harness().plan(&config).expect_empty();
}

#[test]
fn the_state_store_keeps_the_contract() {
    let scratch = Scratch::new();
    scratch.harness().verify_state_store(scratch.state_store());
}
