use super::ONE;
use crate::project::{Project, expect_exit};

#[test]
fn what_is_not_supported_is_named_and_never_exits_with_2() {
    let project = Project::with(&[("main.tf", ONE)]);
    for (arguments, named) in [
        ("plan -detailed-exitcode -compact-warnings", "-compact-warnings"),
        ("init -from-module=elsewhere", "-from-module"),
        ("init -backend-config=a=b", "-backend-config"),
        ("graph", "graph"),
        ("providers", "only with a subcommand"),
        ("state mv a.a a.b", "mv"),
        ("plan -parallelism=0", "parallelism"),
        ("apply", "auto-approve"),
        ("apply -target=terraform_data.a saved", "saved plan"),
        ("show main.tf", "state"),
    ] {
        let printed = project.expect(arguments, 1);
        assert!(printed.contains("Error: ") && printed.contains(named), "{arguments}: {printed}");
    }
    let printed = expect_exit(project.command("plan").env("TF_CLI_ARGS_plan", "-no-color '-no such'"), 1);
    assert!(printed.contains("-no such"), "{printed}");
    assert!(!project.0.path().join("terraform.tfstate").exists());
}

#[test]
fn every_command_refuses_a_backend_that_is_not_local() {
    let initialised = r#"{"version": 3, "backend": {"type": "gcs"}}"#;
    for (file, text, named) in [
        ("backend.tf", "terraform {\n backend \"s3\" {}\n}", "\"s3\""),
        ("backend.tf", "terraform {\n cloud {}\n}", "cloud block"),
        (".terraform/terraform.tfstate", initialised, "\"gcs\""),
    ] {
        let project = Project::with(&[("main.tf", ONE), (file, text)]);
        let commands = "init,plan,apply -auto-approve,destroy -auto-approve,refresh,import terraform_data.a x,show -json,\
                        output,taint terraform_data.a,state rm terraform_data.a,state pull,workspace new a,query";
        for arguments in commands.split(',') {
            let printed = project.expect(arguments, 1).replace('\n', " ");
            assert!(printed.contains("Unsupported backend") && printed.contains(named), "{arguments}: {printed}");
        }
    }
}

#[test]
fn the_version_is_terraforms_but_for_our_own_option() {
    let project = Project::with(&[]);
    let version: serde_json::Value = serde_json::from_str(&project.expect("version -json", 0)).unwrap();
    assert_eq!(version["terraform_version"], planproof::TERRAFORM_VERSION);
    assert_eq!(project.expect("--version", 0), format!("planproof {}\n", env!("CARGO_PKG_VERSION")));
    assert!(project.expect("init", 0).contains("empty directory"));
    assert!(project.expect("plan", 1).contains("No configuration files"));
}

#[test]
fn a_local_module_needs_init_as_in_terraform() {
    let calling = |folder| format!("module \"m\" {{ source = \"./{folder}\" }}");
    let project = Project::with(&[("main.tf", &calling("a")), ("a/main.tf", ONE), ("b/main.tf", ONE)]);
    assert!(project.expect("plan", 1).contains("Module not installed"));
    project.expect("init", 0);
    project.expect("plan", 0);
    std::fs::write(project.0.path().join("main.tf"), calling("b")).unwrap();
    assert!(project.expect("plan", 1).contains("Module source has changed"));
}

#[test]
fn a_state_with_a_byte_order_mark_is_refused_as_in_terraform() {
    let project = Project::with(&[("main.tf", ONE)]);
    project.expect("apply -auto-approve", 0);
    let marked = format!("\u{feff}{}", project.read("terraform.tfstate"));
    std::fs::write(project.0.path().join("terraform.tfstate"), marked).unwrap();
    assert!(project.expect("plan", 1).contains("byte-order mark"));
}
