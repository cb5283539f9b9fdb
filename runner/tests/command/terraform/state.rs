use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::mpsc::channel;

use planproof::State;
use planproof_plugin::Server;
use planproof_sdk::Framework;

use super::ONE;
use crate::held::Held;
use crate::project::Project;

#[test]
fn a_saved_plan_is_applied_once_and_as_it_was_made() {
    let main = "variable \"v\" {}\nresource \"terraform_data\" \"a\" { input = var.v }\noutput \"o\" { value = var.v }";
    let project = Project::with(&[("main.tf", main), ("late.tfvars", "v = \"file\"")]);
    project.expect("plan -detailed-exitcode -out=saved -var-file=late.tfvars -var v=flag", 2);
    project.write("main.tf", "this is no longer HCL {");
    assert!(project.expect("apply -var v=other saved", 1).contains("Can't change variable"));
    assert!(project.expect("apply -refresh=false saved", 0).contains("Apply complete! Resources: 1 added"));
    assert!(project.expect("apply saved", 1).contains("Saved plan is stale"));

    project.write("main.tf", main);
    assert_eq!(project.expect("output -raw o", 0), "flag");
    project.expect("plan -detailed-exitcode -var v=flag", 0);
    project.expect("plan -detailed-exitcode -var v=flag -var-file=late.tfvars", 2);
    for file in ["saved", "terraform.tfstate"] {
        assert_eq!(project.0.path().join(file).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn the_serial_grows_only_with_a_change_and_the_old_state_is_kept() {
    let project = Project::with(&[("main.tf", ONE)]);
    let serial = |file| State::from_json(&project.read(file)).unwrap().serial();
    project.expect("apply -auto-approve", 0);
    project.expect("apply -auto-approve", 0);
    project.expect("refresh", 0);
    assert_eq!(serial("terraform.tfstate"), 1);
    project.expect("taint terraform_data.a", 0);
    assert!(project.expect("plan", 0).contains("is tainted"));
    project.expect("untaint terraform_data.a", 0);
    project.expect("taint terraform_data.b", 1);
    project.expect("state rm -dry-run terraform_data.a", 0);
    assert_eq!(project.expect("state list", 0), "terraform_data.a\n");
    project.expect("state rm terraform_data.a", 0);
    project.expect("state rm terraform_data.a", 1);
    assert_eq!((serial("terraform.tfstate"), serial("terraform.tfstate.backup")), (4, 3));
}

#[test]
fn each_workspace_has_its_file_also_under_a_local_backend() {
    let backend = "terraform {\n backend \"local\" { path = \"kept/main.tfstate\" }\n}";
    let project = Project::with(&[
        ("main.tf", r#"resource "terraform_data" "a" { input = terraform.workspace }"#),
        ("b.tf", backend),
    ]);
    assert!(!project.expect("apply -auto-approve", 0).contains("Warning"));
    project.expect("workspace new ../out", 1);
    project.expect("workspace new other", 0);
    project.expect("apply -auto-approve", 0);
    assert_eq!(project.expect("workspace list", 0), "  default\n* other\n\n");
    for (file, name) in [("kept/main.tfstate", "default"), ("terraform.tfstate.d/other/terraform.tfstate", "other")] {
        assert_eq!(State::from_json(&project.read(file)).unwrap().get("terraform_data.a.output"), Some(name.into()));
    }
    project.expect("workspace delete -force other", 1);
    project.expect("workspace select default", 0);
    assert!(project.expect("workspace delete other", 1).contains("not empty"));
    project.expect("workspace delete -force other", 0);
    project.expect("workspace select other", 1);
}

#[test]
fn an_apply_holds_the_lock_and_loses_only_what_is_under_way_when_it_is_killed() {
    let main = format!("{ONE}\nresource \"gate_held\" \"b\" {{ depends_on = [terraform_data.a] }}");
    let project = Project::with(&[("main.tf", &main)]);
    let ((tell, events), (release, held)) = (channel(), channel());
    let provider = Framework::with_client((tell, Mutex::new(held))).resource::<Held>("gate_held").build();
    let server = Server::start(provider).unwrap();
    let mut apply = project.command("apply -auto-approve");
    let mut apply =
        apply.env("TF_REATTACH_PROVIDERS", server.reattach_providers("gate")).stdout(Stdio::null()).spawn().unwrap();
    assert_eq!(events.recv(), Ok("create"));

    let file = project.0.path().join("terraform.tfstate");
    while !State::load(&file).is_ok_and(|state| !state.is_empty()) {
        assert!(apply.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(project.expect("taint -lock-timeout=100ms terraform_data.a", 1).contains("Error acquiring the state lock"));
    apply.kill().and_then(|()| apply.wait()).unwrap();
    drop(release);
    project.expect("taint terraform_data.a", 0);
}
