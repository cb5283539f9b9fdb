//! What no recorded case takes through the command.

use std::process::Command;

use planproof_fixtures::verdicts::puppet;
use planproof_plugin::Server;

use crate::project::{Project, expect_exit};

#[test]
fn what_a_query_generates_imports_its_results() {
    let query = "list \"puppet_keyed\" \"all\" {\n  provider = puppet\n}\n";
    let project = Project::with(&[("main.tf", "provider \"puppet\" {}"), ("find.tfquery.hcl", query)]);
    let server = Server::start(puppet().unwrap()).unwrap();
    let expect = |arguments, status| {
        expect_exit(
            project.command(arguments).env("TF_REATTACH_PROVIDERS", server.reattach_providers("puppet")),
            status,
        )
    };
    assert_eq!(expect("query -json -generate-config-out=found.tf", 0).matches("\"import_config\"").count(), 3);
    assert!(expect("query -generate-config-out=found.tf", 1).contains("already exists"));
    let printed = expect("plan", 0);
    assert!(printed.contains("puppet_keyed.all_2") && printed.contains("Plan: 3 to import, 0 to add"), "{printed}");
}

#[test]
fn a_deferred_change_is_saved_with_the_plan_and_left_for_the_next() {
    let main = r#"
        resource "terraform_data" "a" { input = 2 }
        resource "terraform_data" "b" { count = terraform_data.a.output }"#;
    let project = Project::with(&[("main.tf", main)]);
    assert!(project.expect("plan", 1).contains("Invalid count argument"));
    project.expect("plan -allow-deferral -out=saved", 0);
    assert!(project.expect("show -json saved", 0).contains(r#""reason":"instance_count_unknown""#));
    assert!(project.expect("apply -allow-deferral saved", 0).contains("1 added"));
    assert!(project.expect("apply -allow-deferral -auto-approve", 0).contains("2 added"));
}

#[test]
fn init_fetches_the_modules_that_a_test_then_runs() {
    let repository = Project::with(&[("main.tf", "output \"n\" { value = 1 }")]);
    let path = [("PATH", std::env::var_os("PATH").unwrap())];
    let script = "git init -q && git add . && git -c user.name=n -c user.email=n@example.com commit -qm m";
    expect_exit(Command::new("sh").args(["-c", script]).current_dir(&repository.0).env_clear().envs(path.clone()), 0);
    let source = format!("source = \"git::file://{}\"", repository.0.path().display());
    let tests = format!(
        "run \"setup\" {{\n module {{ {source} }}\n}}\n\
         run \"a\" {{\n assert {{\n condition = module.m.n == run.setup.n\n error_message = \"No.\"\n }}\n}}"
    );
    let project =
        Project::with(&[("main.tf", &format!("module \"m\" {{ {source} }}")), ("checks/a.tftest.hcl", &tests)]);
    assert!(project.expect("test -test-directory=checks", 2).contains("planproof init"));
    assert!(project.expect("init -get=false", 1).contains("Module not installed"));
    assert!(expect_exit(project.command("get").envs(path.clone()), 0).contains("- m in .terraform/modules/m"));
    assert_eq!(
        expect_exit(project.command("init -test-directory=checks").envs(path), 0).matches("Downloading").count(),
        1
    );
    assert!(project.expect("test -test-directory=checks", 0).contains("2 passed"));
}

#[test]
fn init_installs_a_provider_that_only_a_test_needs() {
    let required = "terraform {\n required_providers {\n cloud = { source = \"acme/cloud\", version = \"< 2\" }\n}\n}";
    let run = "run \"a\" {\n module { source = \"./setup\" }\n}";
    let project = Project::with(&[("main.tf", ""), ("setup/main.tf", required), ("a.tftest.hcl", run)]);
    for version in ["1.0.0", "2.0.0"] {
        let folder = format!("mirror/registry.terraform.io/acme/cloud/{version}/{}", planproof_install::platform());
        project.write(&format!("{folder}/terraform-provider-cloud"), "");
    }
    assert!(project.expect("init -plugin-dir=mirror", 0).contains("Installed acme/cloud v1.0.0"));
}

#[test]
fn stored_legacy_findings_open_whole() {
    let project = Project::with(&[("found.jsonl", include_str!("../../../../fixtures/stored/0.2.0/legacy.jsonl"))]);
    let report = expect_exit(&mut project.command("legacy found.jsonl"), 1);
    let lines: Vec<_> = report.lines().map(str::trim).collect();
    assert_eq!((lines.len(), lines[0], lines[4]), (8, "twin_plain.enabled", "twin_plain.tier"), "{report}");
    assert_eq!(lines[1], "Provider produced invalid plan (1x)");
    assert!(lines[2].starts_with(".enabled: planned value") && lines[3].starts_with("help: an attribute"), "{report}");
}
