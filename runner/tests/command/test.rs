//! `planproof test`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use planproof_fixtures::json::Json;
use planproof_fixtures::puppet::Puppet;
use planproof_fixtures::suite::standard_schema;
use planproof_plugin::Server;
use serde_json::Value;

use crate::project::{Project, expect_exit};

const MODULE: &str = r#"
variable "word" { default = "one" }
resource "terraform_data" "a" { input = var.word }
"#;

fn expecting(word: &str) -> String {
    let condition = format!("terraform_data.a.output == \"{word}\"");
    format!("run \"check\" {{\n assert {{\n condition = {condition}\n error_message = \"<not> & \\u001b\"\n }}\n}}\n")
}

fn one_passing_and_one_failing() -> Project {
    Project::with(&[
        ("main.tf", MODULE),
        ("one.tftest.hcl", &expecting("one")),
        ("tests/two.tftest.hcl", &expecting("two")),
    ])
}

#[test]
fn a_failure_shows_its_line_and_values() {
    let printed = expect_exit(&mut one_passing_and_one_failing().command("test"), 1);
    for part in [
        "one.tftest.hcl... pass",
        "run \"check\"... fail",
        "tests/two.tftest.hcl:3:",
        "terraform_data.a.output is \"one\"",
    ] {
        assert!(printed.contains(part), "{part}\n{printed}");
    }
    assert!(printed.ends_with("Failure! 1 passed, 1 failed.\n") && !printed.contains('\x1b'), "{printed}");
}

#[test]
fn variables_and_filters_take_either_spelling() {
    let project = one_passing_and_one_failing();
    project.write("two.tfvars", "word = \"two\"");
    for arguments in
        ["--filter tests/two.tftest.hcl --var word=two", "-filter=tests/two.tftest.hcl -var-file two.tfvars -no-color"]
    {
        assert!(
            expect_exit(&mut project.command(&format!("test . {arguments}")), 0)
                .ends_with("Success! 1 passed, 0 failed.\n")
        );
    }
    let printed =
        expect_exit(project.command("test -filter=tests/two.tftest.hcl -verbose").env("TF_VAR_word", "two"), 0);
    assert!(printed.contains("terraform_data.a will be created"), "{printed}");
}

#[test]
fn results_are_written_as_json_and_junit() {
    let project = one_passing_and_one_failing();
    let printed = expect_exit(&mut project.command("test -json -junit-xml=out.xml"), 1);
    let events: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let statuses: Vec<_> = events.iter().filter_map(|event| event["test_run"]["status"].as_str()).collect();
    assert_eq!(statuses, ["pass", "fail"]);
    assert_eq!(events.last().unwrap()["test_summary"]["failed"], 1);
    let xml = std::fs::read_to_string(project.0.path().join("out.xml")).unwrap();
    assert!(
        xml.contains("tests=\"2\"") && xml.contains("failures=\"1\"") && xml.contains("&lt;not&gt; &amp;"),
        "{xml}"
    );
}

#[test]
fn what_cannot_run_exits_with_two() {
    let project = one_passing_and_one_failing();
    assert!(
        expect_exit(&mut project.command("test --filter on.tftest.hcl"), 2)
            .contains("The test files are [\"one.tftest.hcl\"")
    );
    assert!(expect_exit(&mut project.command("test nowhere"), 2).contains("nowhere"));
    assert!(expect_exit(&mut project.command("test one.tftest.hcl"), 2).contains("--filter"));
    let unnamed = "test --provider ./terraform-provider-cloud_v1.0.0";
    assert!(expect_exit(&mut project.command(unnamed), 2).contains("which was given for cloud."));
    project.write("more.tf", "resource \"cloud_queue\" \"q\" {}");
    assert!(expect_exit(&mut project.command("test"), 2).contains("--provider cloud=BINARY"));
    assert!(expect_exit(&mut project.command("test --provider cloud=main.tf"), 2).contains("main.tf"));
    project.write("more.tf", "locals {");
    assert!(expect_exit(&mut project.command("test"), 2).contains("more.tf:1:"));
}

#[test]
fn provider_checks_apply_to_an_attached_provider() {
    let module = "resource \"examplecloud_thing\" \"a\" {\n word = \"value\"\n}";
    let project = Project::with(&[("main.tf", module), ("main.tftest.hcl", "run \"create\" {}")]);
    let server = Server::start(examplecloud::case_insensitive_provider(examplecloud::Cloud::default())).unwrap();
    let attach = [("TF_REATTACH_PROVIDERS", server.reattach_providers("examplecloud"))];
    expect_exit(project.command("test").envs(attach.clone()), 0);
    assert!(
        expect_exit(project.command("test --provider-checks").envs(attach), 1).contains("The imported object differs")
    );
}

#[test]
fn a_watched_suite_runs_again_after_a_change() {
    let project = Project::with(&[("main.tf", MODULE), ("main.tftest.hcl", &expecting("other"))]);
    let mut watcher = project.command("test --watch").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut summaries = lines.filter(|line| line.contains(" passed, "));
    let first = summaries.next();
    project.write("main.tftest.hcl", &expecting("one"));
    let second = summaries.next();
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert_eq!([first.unwrap(), second.unwrap()], ["Failure! 0 passed, 1 failed.", "Success! 1 passed, 0 failed."]);
}

#[test]
fn a_run_that_cannot_start_replaces_the_last_junit_file() {
    let project = Project::with(&[("main.tf", MODULE), ("one.tftest.hcl", &expecting("one"))]);
    expect_exit(&mut project.command("test --junit-xml out.xml"), 0);
    project.write("more.tf", "locals {");
    expect_exit(&mut project.command("test --junit-xml out.xml"), 2);
    let xml = std::fs::read_to_string(project.0.path().join("out.xml")).unwrap();
    assert!(xml.contains("errors=\"1\"") && xml.contains("more.tf:1:") && !xml.contains("one.tftest.hcl"), "{xml}");
}

#[test]
fn every_missing_provider_and_every_option_that_names_nothing_is_named() {
    let project = Project::with(&[("main.tf", MODULE), ("one.tftest.hcl", &expecting("one"))]);
    for (options, expected) in [
        ("--provider clod=main.tf", "No test uses a provider \"clod\""),
        ("--provider-checks --skip-import terraform_dat", "Did you mean \"terraform_data\"?"),
        ("--filter a.tftest.hcl --filter b.tftest.hcl", "b.tftest.hcl"),
        ("--plugin-dir nowhere", "--plugin-dir"),
        ("--test-directory nowhere", "--test-directory"),
    ] {
        let printed = expect_exit(&mut project.command(&format!("test {options}")), 2);
        assert!(printed.contains(expected), "{printed}");
    }
    project.write("more.tf", "resource \"cloud_queue\" \"q\" {}\nresource \"dns_zone\" \"z\" {}");
    let printed = expect_exit(&mut project.command("test"), 2);
    assert!(printed.contains("--provider cloud=BINARY") && printed.contains("--provider dns=BINARY"), "{printed}");
    let printed = expect_exit(&mut project.command("compare old new . --name cloud --provider dnz=main.tf"), 2);
    assert!(printed.contains("a provider \"dnz\"") && printed.contains("--provider dns=BINARY"), "{printed}");
}

#[test]
fn a_malformed_list_of_attached_providers_is_an_error() {
    let project = Project::with(&[("main.tf", MODULE), ("one.tftest.hcl", &expecting("one"))]);
    let entry = |network| format!(r#"{{"Protocol": "grpc", "Addr": {{"Network": "{network}", "String": "socket"}}}}"#);
    for value in ["{".to_owned(), format!(r#"{{"a b": {}}}"#, entry("unix")), format!(r#"{{"a": {}}}"#, entry("pipe"))]
    {
        let printed = expect_exit(project.command("test").env("TF_REATTACH_PROVIDERS", value), 2);
        assert!(printed.contains("Invalid TF_REATTACH_PROVIDERS"), "{printed}");
    }
    expect_exit(project.command("test").env("TF_REATTACH_PROVIDERS", ""), 0);
}

#[test]
fn warnings_are_in_every_form_of_the_results() {
    let project = Project::with(&[("main.tf", "resource \"puppet_thing\" \"a\" {}"), ("a.tftest.hcl", "run \"a\" {}")]);
    let calls = ["create", "import", "read", "delete"];
    let rules =
        calls.map(|call| format!(r#"{{"on": "{call}", "warning": "said in {call}"}}"#).parse::<Json>().unwrap());
    let server = Server::start(Puppet::new(standard_schema(), &rules, 1).unwrap()).unwrap();
    let run = |options: &str| {
        let mut command = project.command(&format!("test --provider-checks {options}"));
        String::from_utf8(
            command.env("TF_REATTACH_PROVIDERS", server.reattach_providers("puppet")).output().unwrap().stdout,
        )
        .unwrap()
    };
    let (text, json) = (run("--junit-xml out.xml"), run("--json"));
    for results in [text, json, std::fs::read_to_string(project.0.path().join("out.xml")).unwrap()] {
        calls.iter().for_each(|call| assert!(results.contains(&format!("said in {call}")), "{call}: {results}"));
    }
}
