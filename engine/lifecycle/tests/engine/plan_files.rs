use planproof_engine::{LiveState, Plan, PlanOptions, State};

use crate::{engine, errors, load, plan};

const BEFORE: &str = r#"
    resource "terraform_data" "old" { input = 1 }
    resource "terraform_data" "gone" {}
"#;

const AFTER: &str = r#"
    variable "secret" { sensitive = true }
    moved {
      from = terraform_data.old
      to   = terraform_data.new
    }
    import {
      to = terraform_data.found
      id = "found"
    }
    resource "terraform_data" "found" {}
    resource "terraform_data" "new" {
      triggers_replace = [1 / 3, 0.1, 1e30, "naïve\n", null, toset([true]), tomap({ a = tolist([]) }), var.secret]
      lifecycle { create_before_destroy = true }
    }
    module "child" {
      source   = "./child"
      for_each = toset(["a \" b"])
      name     = "id-${terraform_data.new.id}"
    }
    output "length" { value = length(module.child["a \" b"].name) }
"#;

const CHILD: &str = r#"
    variable "name" {}
    resource "terraform_data" "this" {
      count = 1
      input = var.name
    }
    output "name" { value = terraform_data.this[0].output }
"#;

async fn rich_plan() -> Plan {
    let state = LiveState::default();
    assert!(engine().apply(&plan(BEFORE, &state, PlanOptions::default()).await, &state).await.diagnostics.is_empty());
    let configuration = load(&[("main.tf", AFTER), ("child/main.tf", CHILD)]);
    let (plan, report) = engine().plan(&configuration, &state.get(), PlanOptions::default().var("secret", "s")).await;
    plan.unwrap_or_else(|| panic!("{}", report.diagnostics))
}

async fn expect_it_applies(plan: &Plan) {
    assert_eq!(plan.summary(), "Plan: 1 to import, 2 to add, 0 to change, 2 to destroy.");
    let state = LiveState::new(State::from_json(&plan.previous_state.to_json().unwrap()).unwrap());
    let report = engine().apply(plan, &state).await;
    assert!(report.diagnostics.is_empty(), "{}", report.diagnostics);
    assert_eq!(state.get().get("output.length"), Some(39.into()));
    assert!(state.get().get("terraform_data.new.triggers_replace[7]").unwrap().marks().is_sensitive());
}

#[tokio::test]
async fn a_plan_comes_back_whole_without_its_folder() {
    let plan = rich_plan().await;
    let read = Plan::from_bytes(&plan.to_bytes().unwrap(), "no such folder").unwrap();
    assert_eq!((read.to_json().unwrap(), read.to_string()), (plan.to_json().unwrap(), plan.to_string()));
    assert!(read.changes.iter().zip(&plan.changes).all(|(read, made)| read.after == made.after));
    expect_it_applies(&read).await;
}

#[tokio::test]
async fn a_plan_file_of_version_1_still_applies() {
    expect_it_applies(&Plan::from_bytes(include_bytes!("version-1.plan"), ".").unwrap()).await;
}

#[tokio::test]
async fn an_ephemeral_value_is_not_saved_and_must_be_given_again() {
    let main = "variable \"token\" { ephemeral = true }\nvariable \"fixed\" {\n const = true\n default = 1\n}";
    let configuration = load(&[("main.tf", main), ("terraform.tfvars", r#"token = "hunter2""#)]);
    let mut options = PlanOptions::default();
    options.variables = configuration.variables(&Default::default(), &mut Default::default()).unwrap();
    let bytes = engine().plan(&configuration, &State::default(), options).await.0.unwrap().to_bytes().unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"));

    let mut plan = Plan::from_bytes(&bytes, ".").unwrap();
    assert_eq!(errors(&engine().apply(&plan, &LiveState::default()).await), ["No value for required variable"]);
    plan.options = plan.options.var("token", "another");
    assert!(engine().apply(&plan, &LiveState::default()).await.diagnostics.is_empty());
}

#[tokio::test]
async fn what_is_not_a_whole_plan_file_is_refused_with_the_cause() {
    let text = String::from_utf8(rich_plan().await.to_bytes().unwrap()).unwrap();
    let later = text.replacen(r#""version":1"#, r#""version":2"#, 1);
    for (bytes, cause) in
        [("", "not one of"), ("PK\x03\x04", "Terraform"), (&later, "another version"), (&text[..200], "damaged")]
    {
        let refusal = Plan::from_bytes(bytes.as_bytes(), ".").err().unwrap().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
