//! What `planproof test` prints beside its verdicts: the JSON stream, in order, and coverage.

use serde_json::Value;

use crate::project::{Project, expect_exit};

fn events(project: &Project, arguments: &str) -> Vec<Value> {
    expect_exit(&mut project.command(arguments), 0).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_stream_is_terraforms() {
    let runs = "run \"plan\" { command = plan }\nrun \"apply\" {}";
    let project = Project::with(&[("main.tf", "resource \"terraform_data\" \"a\" {}"), ("a.tftest.hcl", runs)]);
    let events = events(&project, "test -json");
    let told = |it: &Value| format!("{} {}", it["type"].as_str().unwrap(), it["@message"].as_str().unwrap());
    assert_eq!(
        events.iter().map(told).collect::<Vec<_>>(),
        [
            "version Terraform 1.15.5",
            "test_abstract Found 1 file and 2 run blocks",
            "test_file a.tftest.hcl... in progress",
            "test_run   \"plan\"... in progress",
            "test_run   \"plan\"... pass",
            "test_run   \"apply\"... in progress",
            "test_run   \"apply\"... pass",
            "test_file a.tftest.hcl... tearing down",
            "test_run   \"apply\"... tearing down",
            "test_file a.tftest.hcl... pass",
            "test_summary Success! 2 passed, 0 failed.",
        ]
    );
    assert_eq!(events[1]["test_abstract"], serde_json::json!({ "a.tftest.hcl": ["plan", "apply"] }));
    assert!(events.iter().all(|it| it["@module"] == "terraform.ui" && it["@timestamp"].is_string()));
}

#[test]
fn files_and_runs_that_overlap_are_told_in_their_order() {
    let module = "variable \"n\" {}\nresource \"terraform_data\" \"a\" { count = var.n }";
    let run = |(name, n)| format!("run \"{name}\" {{\n state_key = \"{name}\"\n variables {{ n = {n} }}\n}}\n");
    let file = |n| format!("test {{ parallel = true }}\n{}", [("slow", n), ("quick", 1)].map(run).concat());
    let project = Project::with(&[("main.tf", module), ("a.tftest.hcl", &file(300)), ("b.tftest.hcl", &file(1))]);
    let messages = |arguments| events(&project, arguments).iter().map(|it| it["@message"].clone()).collect::<Vec<_>>();
    assert_eq!(messages("test -json"), messages("test -json -run-parallelism=1"));
}

#[test]
fn files_with_provisioners_do_not_overlap() {
    let alone = "mkdir lock && sleep 0.3 && rmdir lock";
    let module =
        format!("resource \"terraform_data\" \"a\" {{\n provisioner \"local-exec\" {{ command = \"{alone}\" }}\n}}");
    let project =
        Project::with(&[("main.tf", &module), ("a.tftest.hcl", "run \"a\" {}"), ("b.tftest.hcl", "run \"a\" {}")]);
    expect_exit(project.command("test").env("PATH", std::env::var_os("PATH").unwrap()), 0);
}

#[test]
fn coverage_lists_what_no_run_reached() {
    let module = r#"variable "n" {
  validation {
    condition     = var.n < 5
    error_message = "Too many."
  }
  validation {
    condition     = var.n > 0
    error_message = "Too few."
  }
}
resource "terraform_data" "always" { input = var.n > 1 ? (var.n > 2 ? "c" : "b") : "a" }
resource "terraform_data" "never" { count = var.n > 3 ? 1 : 0 }
output "seen" { value = terraform_data.always.input }
output "unseen" { value = 1 }
"#;
    let tests = r#"
        run "one" {
          variables { n = 1 }
          assert {
            condition     = output.seen == "a"
            error_message = "No."
          }
        }
        run "refused" {
          command = plan
          variables { n = 5 }
          expect_failures = [var.n]
        }"#;
    let project = Project::with(&[("main.tf", module), ("a.tftest.hcl", tests)]);
    let printed = expect_exit(&mut project.command("test --coverage --lcov out.info"), 0);
    let expected = "
main.tf:7: var.n has a condition that never fails
main.tf:11: `var.n > 1` is never true
main.tf:11: `var.n > 2` is never true
main.tf:11: `var.n > 2` is never false
main.tf:12: terraform_data.never is in no plan
main.tf:12: terraform_data.never is in no assertion
main.tf:12: `var.n > 3` is never true
main.tf:14: output.unseen is in no assertion
Coverage: 1 of 2 resources planned, 1 of 2 resources asserted on, 2 of 6 branches taken, 1 of 2 validations failed, \
1 of 2 outputs asserted on.
";
    assert!(printed.contains(expected), "{printed}");
    let lcov = std::fs::read_to_string(project.0.path().join("out.info")).unwrap();
    let lines = "BRF:8\nBRH:3\nDA:3,1\nDA:7,0\nDA:11,1\nDA:12,0\nDA:13,1\nDA:14,0\nLF:6\nLH:3\nend_of_record\n";
    assert!(lcov.starts_with("SF:main.tf\nBRDA:11,0,0,1\n") && lcov.ends_with(lines), "{lcov}");
}
