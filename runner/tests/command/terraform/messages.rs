use examplecloud::Cloud;
use planproof_plugin::Server;

use crate::project::{Project, expect_exit};

/// The expected text is Terraform's, but for its lines about `var.size`.
#[test]
fn an_error_has_terraforms_layout() {
    let main = r#"variable "size" {
  default = 1
  validation {
    condition     = var.size > 1
    error_message = "The size must be greater than one, since a disk of one block has no room left for its own table of contents.\n  An indented line is never wrapped, however long it may be, and this one is rather long."
  }
}
"#;
    let printed = Project::with(&[("main.tf", main)]).command("plan").output().unwrap().stderr;
    let expected = r#"
Error: Invalid value for variable

  on main.tf line 1:
   1: variable "size" {

The size must be greater than one, since a disk of one block has no room left
for its own table of contents.
  An indented line is never wrapped, however long it may be, and this one is rather long.

This was checked by the validation rule at main.tf:3,3-13.
"#;
    assert_eq!(String::from_utf8(printed).unwrap(), expected);
}

#[test]
fn a_contract_error_is_explained_after_terraforms_text() {
    let project = Project::with(&[("main.tf", r#"resource "examplecloud_thing" "a" { word = "value" }"#)]);
    let server = Server::start(Cloud::default().factory(examplecloud::naive_provider)()).unwrap();
    let mut apply = project.command("apply -auto-approve");
    let printed = expect_exit(apply.env("TF_REATTACH_PROVIDERS", server.reattach_providers("examplecloud")), 1);
    let (terraforms, ours) = printed.split_once("\nplanproof on ").unwrap();
    assert!(
        terraforms.contains("\nError: Provider produced inconsistent result after apply\n\nWhen applying"),
        "{printed}"
    );
    assert!(ours.contains("at main.tf line 1") && ours.contains("differ only in letter case"), "{printed}");
    assert!(project.read("terraform.tfstate").contains("tainted"));
}

#[test]
fn no_command_prints_a_sensitive_value_unless_it_is_asked_for_the_data() {
    let main = r#"
        variable "key" {
          sensitive = true
          default   = "hunter-2"
        }
        resource "terraform_data" "a" { triggers_replace = var.key }
        output "key" {
          value     = var.key
          sensitive = true
        }"#;
    let project = Project::with(&[("main.tf", main)]);
    for arguments in ["plan -out=saved", "show saved", "plan -json", "apply -json saved", "show", "output", "refresh"] {
        let printed = project.expect(arguments, 0);
        assert!(printed.contains("key") && !printed.contains("hunter"), "{arguments}: {printed}");
    }
    assert!(project.expect("show -json", 0).contains("hunter-2"));
    project.write("more.tf", r#"locals { n = [1]["hunter-2"] }"#);
    for arguments in ["plan", "plan -json"] {
        assert!(!project.expect(arguments, 1).contains("hunter"), "{arguments}");
    }
}
