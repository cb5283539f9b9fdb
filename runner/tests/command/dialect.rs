//! Choosing a dialect.

use crate::project::{Project, expect_exit};

const RUN: (&str, &str) = ("main.tftest.hcl", "run \"a\" {}");

#[test]
fn what_only_opentofu_has_names_the_flag() {
    let provider = "provider \"terraform\" {\n alias = \"a\"\n for_each = toset([\"x\"])\n}";
    for module in [
        "resource \"terraform_data\" \"a\" {\n lifecycle { enabled = true }\n}",
        "module \"a\" {\n source = \"./a\"\n lifecycle { enabled = false }\n}",
        "variable \"a\" { default = \"./a\" }\nmodule \"a\" { source = var.a }",
        "output \"a\" { value = urldecode(\"a\") }",
        provider,
    ] {
        let project = Project::with(&[("main.tf", module), ("a/main.tf", ""), RUN]);
        expect_exit(&mut project.command("get --dialect opentofu"), 0);
        for command in ["test", "validate"] {
            let done = project.command(command).output().unwrap();
            let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
            assert!(!done.status.success() && printed.contains("--dialect opentofu"), "{module}\n{printed}");
            expect_exit(&mut project.command(&format!("{command} --dialect opentofu")), 0);
        }
    }
}

#[test]
fn opentofus_files_are_passed_over_with_a_warning() {
    let output = |word| format!("output \"from\" {{ value = \"{word}\" }}");
    let project = Project::with(&[("main.tf", &output("tf")), ("main.tofu", &output("tofu")), RUN]);
    assert!(expect_exit(&mut project.command("test"), 0).contains("--dialect opentofu"));
    let printed = expect_exit(&mut project.command("plan"), 0);
    assert!(printed.contains("\"tf\"") && printed.contains("--dialect opentofu"), "{printed}");

    // A saved plan keeps its dialect.
    expect_exit(project.command("plan -out=saved").env("PLANPROOF_DIALECT", "opentofu"), 0);
    assert!(expect_exit(&mut project.command("apply saved"), 0).contains("from = \"tofu\""));
}

#[test]
fn the_flag_wins_over_the_variable() {
    let project = Project::with(&[("main.tf", "terraform { required_version = \"< 1.12\" }"), RUN]);
    let under =
        |arguments, name, status| expect_exit(project.command(arguments).env("PLANPROOF_DIALECT", name), status);
    under("test", "opentofu", 0);
    assert!(under("test --dialect terraform", "opentofu", 2).contains("Terraform version 1.15.5"));
    assert!(under("test", "tofu", 2).contains("Invalid PLANPROOF_DIALECT"));
    assert!(under("version", "opentofu", 0).starts_with("OpenTofu v1.11.5"));
}

#[test]
fn a_state_that_should_be_encrypted_is_not_written() {
    let project = Project::with(&[("main.tf", "terraform {\n encryption {}\n}"), RUN]);
    expect_exit(&mut project.command("test --dialect opentofu"), 0);
    assert!(
        expect_exit(&mut project.command("apply -auto-approve --dialect opentofu"), 1).contains("state encryption")
    );
}

#[test]
fn opentofu_has_its_own_cli_configuration() {
    let project = Project::with(&[("main.tf", "provider \"terraform\" {}"), ("home/.tofurc", "{{{")]);
    let init = |arguments, status| {
        let mut command = project.command(arguments);
        expect_exit(command.env("HOME", project.0.path().join("home")).env_remove("TF_CLI_CONFIG_FILE"), status)
    };
    init("init", 0);
    assert!(init("init --dialect opentofu", 1).contains(".tofurc"));
}
