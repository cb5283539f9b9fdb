//! What provisioners print, and what no recorded case can show of them.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::project::Project;

fn with(provisioner: &str) -> Project {
    Project::with(&[("main.tf", &format!("resource \"terraform_data\" \"a\" {{\n{provisioner}\n}}"))])
}

#[test]
fn the_command_and_its_output_are_printed_unless_it_is_quiet() {
    let project = with("provisioner \"local-exec\" { command = \"echo $((6 * 7))\" }");
    let printed = project.expect("apply -auto-approve", 0);
    let lines = [
        ": Provisioning with 'local-exec'...",
        r#" (local-exec): Executing: ["/bin/sh" "-c" "echo $((6 * 7))"]"#,
        " (local-exec): 42",
    ];
    assert!(printed.contains(&lines.map(|line| format!("terraform_data.a{line}\n")).concat()), "{printed}");

    let printed = with("provisioner \"local-exec\" {\n command = \"echo $((6 * 7))\"\n quiet = true\n}")
        .expect("apply -auto-approve -json", 0);
    assert!(
        printed.contains(r#""output":"42""#) && printed.contains("provision_complete") && !printed.contains("echo"),
        "{printed}"
    );
}

#[test]
fn nothing_is_printed_of_a_command_with_a_secret() {
    // The command prints the secret in a form that no search for its text would find.
    let project = with(
        r#"provisioner "local-exec" {
          command     = "echo $KEY | /usr/bin/tr a-z A-Z; exit 1"
          environment = { KEY = sensitive(join("", ["hun", "ter"])) }
        }"#,
    );
    project.write("main.tftest.hcl", "run \"a\" {}");
    for command in ["test", "apply -auto-approve", "apply -auto-approve -json"] {
        let printed = project.expect(command, 1).replace('\n', " ");
        assert!(printed.contains("exit status 1") && !printed.to_lowercase().contains("hunter"), "{printed}");
    }
}

#[test]
fn a_remote_provisioner_is_planned_but_refused_when_it_is_reached() {
    let project = with("provisioner \"remote-exec\" {\n inline = []\n on_failure = continue\n}");
    project.expect("plan", 0);
    assert!(project.expect("apply -auto-approve", 1).contains("Unsupported provisioner"));
    assert!(project.read("terraform.tfstate").contains("tainted"));
}

#[test]
fn an_interrupt_ends_the_command_and_taints_its_object() {
    let project = with("provisioner \"local-exec\" { command = \"echo begun; exec /bin/sleep 600\" }");
    let mut apply =
        project.command("apply -auto-approve").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(BufReader::new(apply.stdout.take().unwrap()).lines().any(|line| line.unwrap().ends_with(": begun")));
    assert!(Command::new("sh").args(["-c", "kill -INT $0", &apply.id().to_string()]).status().unwrap().success());
    assert_eq!(apply.wait().unwrap().code(), Some(1));
    assert!(project.read("terraform.tfstate").contains("tainted"));
}

#[test]
fn paths_start_in_the_module_under_test_and_another_backend_can_be_overridden() {
    let main = r#"
        data "terraform_remote_state" "near" { backend = "local" }
        data "terraform_remote_state" "far" { backend = "s3" }
        resource "terraform_data" "a" {
          provisioner "local-exec" {
            command = "echo ${data.terraform_remote_state.near.outputs.n} ${data.terraform_remote_state.far.outputs.n} > log"
          }
        }"#;
    let state = r#"{"version": 4, "outputs": {"n": {"type": "number", "value": 1}}}"#;
    let project =
        Project::with(&[("m/main.tf", main), ("m/terraform.tfstate", state), ("m/a.tftest.hcl", "run \"a\" {}")]);
    assert!(project.expect("test m", 1).contains("Unsupported backend"));
    let stand_in = "override_data {\n target = data.terraform_remote_state.far\n values = { outputs = { n = 2 } }\n}";
    project.write("m/a.tftest.hcl", &format!("{stand_in}\nrun \"a\" {{}}"));
    project.expect("test m", 0);
    assert_eq!(project.read("m/log"), "1 2\n");
}
