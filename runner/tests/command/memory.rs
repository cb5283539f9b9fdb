//! The limits keep the command within a gigabyte of address space.

use std::process::Command;

use crate::project::{Project, expect_exit};

#[track_caller]
fn plan_under_a_cap(files: &[(&str, &str)], status: i32) -> String {
    let (project, mut shell) = (Project::with(files), Command::new("/bin/sh"));
    shell.args(["-c", "ulimit -v 1048576 && \"$0\" get && exec \"$0\" plan", env!("CARGO_BIN_EXE_planproof")]);
    expect_exit(shell.current_dir(&project.0).env_clear(), status)
}

#[test]
fn values_of_six_gigabytes_are_refused() {
    let large = r#"locals {
      k = format("%1000s", "")
      m = join("", [for n in range(1000) : local.k])
      large = join("", [for n in range(30) : local.m])
    }"#;
    let copies: String = (0..200).map(|n| format!("locals {{ l{n} = \"${{local.large}}{n}\" }}\n")).collect();
    assert!(plan_under_a_cap(&[("main.tf", large), ("copies.tf", &copies)], 1).contains("Configuration too large"));
}

#[test]
fn a_splat_in_thousands_of_instances_is_computed_once() {
    // A list of its own for each would take 2 GB.
    let main = r#"
        locals { all = flatten([for a in range(20) : [for b in range(1000) : { id = b }]]) }
        module "m" {
          source = "./m"
          count  = 3000
          ids    = local.all[*].id
        }
        output "n" { value = module.m[2999].n }"#;
    let called = "variable \"ids\" {}\noutput \"n\" { value = length(var.ids) }";
    assert!(plan_under_a_cap(&[("main.tf", main), ("m/main.tf", called)], 0).contains("n = 20000"));
}
