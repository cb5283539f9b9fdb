//! An apply with an action, and a query, give the same results in Terraform and in our engine.

use mycloud::Api;
use planproof::{Harness, Outcome, Step};
use planproof_fixtures::Result;
use planproof_fixtures::project::Project;
use planproof_plugin::Plugin;
use serde_json::{Value, json};

use crate::features::Scratch;

const BINARY: &str = env!("CARGO_BIN_EXE_terraform-provider-mycloud");

/// Each server waits for the one before, so that both engines give out the same ids.
const SERVERS: &str = r#"
ephemeral "mycloud_token" "admin" { scope = "admin" }

resource "mycloud_server" "web" {
  name          = provider::mycloud::hostname("Web", null, "eu")
  root_password = ephemeral.mycloud_token.admin.value
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.mycloud_restart_server.web]
    }
  }
}
action "mycloud_restart_server" "web" {
  config { server_id = mycloud_server.web.id }
}
resource "mycloud_server" "spare" {
  name       = "spare"
  status     = "stopped"
  depends_on = [mycloud_server.web]
}"#;

const QUERY: &str = r#"
list "mycloud_server" "all" {
  provider = mycloud
}
list "mycloud_server" "first" {
  provider = mycloud
  limit    = 1
}
list "mycloud_server" "stopped" {
  provider         = mycloud
  include_resource = true
  config { status = "stopped" }
}"#;

#[test]
fn terraform_and_our_engine_agree() -> Result<()> {
    let (their_files, our_files) = (Scratch::new(), Scratch::new());
    let project = Project::new("terraform")?.provider("mycloud", BINARY)?;
    project.write("main.tf", &their_files.config(SERVERS))?;
    project.init()?;
    let mut tf = Harness::new().provider("mycloud", Plugin::at(BINARY));

    let planning = project.events("plan -json -out=tfplan")?;
    let plan = tf.plan(our_files.config(SERVERS));
    let warnings = Vec::from_iter(plan.diagnostics().warnings().map(|warning| json!(warning.summary)));
    assert_eq!(warnings, all(&planning, "diagnostic", "/diagnostic/summary"));
    assert_eq!([json!(plan.summary())], *all(&planning, "change_summary", "/@message"));
    let (ours, theirs) = (parse(&plan.to_json()?)?, parse(&project.run("show -json tfplan")?)?);
    for part in ["resource_changes", "action_invocations"] {
        assert_eq!(ours[part], theirs[part], "{part}");
    }

    let applying = project.events("apply -json tfplan")?;
    let applied = plan.apply();
    assert_eq!(all(&applying, "action_progress", "/hook/message"), ["stopping", "starting", "running"]);
    applied.expect_progress("action.mycloud_restart_server.web", ["stopping", "starting", "running"]);
    assert_eq!(parse(&tf.state().to_json()?)?["resources"], parse(&project.run("state pull")?)?["resources"]);
    let cloud =
        |files: &Scratch| Api::new(files.file()).request(|account| format!("{account:?}")).expect("a sound file");
    assert_eq!(cloud(&our_files), cloud(&their_files));

    project.write("main.tfquery.hcl", QUERY)?;
    let theirs = all(&project.events("query -json")?, "list_resource_found", "/list_resource_found");
    let theirs =
        theirs.iter().map(|it| json!([it["address"], it["display_name"], it["identity"], it["resource_object"]]));
    let ours = found(&tf.query(Step::hcl(our_files.config(SERVERS)).file("main.tfquery.hcl", QUERY)));
    assert_eq!(ours.len(), 4);
    assert_eq!(sorted(ours), sorted(theirs.collect()));
    Ok(())
}

/// One part of each event of a type.
fn all(events: &[Value], event_type: &str, pointer: &str) -> Vec<Value> {
    events
        .iter()
        .filter(|event| event["type"] == event_type)
        .filter_map(|event| event.pointer(pointer).cloned())
        .collect()
}

fn found(query: &Outcome) -> Vec<Value> {
    let results = query.found().iter().map(|(address, result)| {
        let [identity, resource] = [&result.identity, &result.resource].map(|value| value.json(value.ty()));
        json!([address.to_string(), result.display_name, identity, resource])
    });
    results.collect()
}

fn sorted(mut results: Vec<Value>) -> Vec<Value> {
    results.sort_by_key(Value::to_string);
    results
}

fn parse(json: &str) -> Result<Value> {
    Ok(serde_json::from_str(json)?)
}
