//! What no recorded case takes through the command.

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
