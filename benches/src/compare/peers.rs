//! Terraform's and OpenTofu's side.

use std::fs;
use std::path::Path;
use std::process::Command;

use planproof_benches::Shape;
use planproof_fixtures::moto::Moto;
use planproof_fixtures::project::Project;
use planproof_fixtures::{Result, peers};

use crate::measure::{Samples, crate_folder, target_folder};

pub const PROGRAMS: [&str; 2] = ["terraform", "tofu"];

pub const TIME_ID: &str = "2020-02-28T00:00:00Z,,,2,,,";

pub fn time_offset(days: u32) -> String {
    format!(
        "resource \"time_offset\" \"a\" {{\n  base_rfc3339 = \"2020-02-28T00:00:00Z\"\n  offset_days = {days}\n  triggers = {{}}\n}}\n"
    )
}

/// The Go twin's test, under the acceptance-test driver. Compiling it is not timed.
pub fn go_test(cli: &Path) -> Result<Command> {
    let binary = target_folder()?.join("widget.test");
    let mut go = Command::new("go");
    Samples::default().run(go.current_dir(crate_folder().join("go")).args(["test", "-c", "-o"]).arg(&binary))?;
    let mut test = Command::new(binary);
    test.env("TF_ACC_TERRAFORM_PATH", cli).env("CHECKPOINT_DISABLE", "1");
    if cli.ends_with("tofu") {
        test.envs([("TF_ACC_PROVIDER_HOST", "registry.opentofu.org"), ("TF_ACC_PROVIDER_NAMESPACE", "hashicorp")]);
    }
    Ok(test)
}

pub fn go_lifecycle(program: &str) -> Result<Samples> {
    Samples::of(5, &mut go_test(&peers::program(program)?)?)
}

pub fn time_lifecycle(program: &str) -> Result<Samples> {
    let import = format!("import -state=imported.tfstate time_offset.a {TIME_ID}");
    let (apply, plan) = ("apply -auto-approve", "plan -detailed-exitcode");
    let steps =
        [(1, Project::INIT), (1, apply), (1, plan), (2, apply), (2, plan), (2, &import), (2, "destroy -auto-approve")];
    Samples::repeat(3, |samples| {
        let project = Project::new(program)?;
        steps.iter().try_for_each(|(days, arguments)| {
            project.write("main.tf", &time_offset(*days))?;
            samples.run(&mut project.command(arguments)).map(drop)
        })
    })
}

/// A shape's files, with a test file that creates, updates and so destroys.
pub fn test_project(program: &str, shape: &Shape, size: usize) -> Result<Project> {
    let project = Project::new(program)?;
    fs::create_dir(project.path("pair"))?;
    shape.files(size).iter().try_for_each(|(path, text)| project.write(path, text))?;
    let run =
        |name: &str, revision: u32| format!("run \"{name}\" {{\n  variables {{\n    revision = {revision}\n  }}\n}}\n");
    project.write("main.tftest.hcl", &(run("create", 1) + &run("update", 2)))?;
    Ok(project)
}

/// Once only: it takes minutes.
pub fn test(program: &str, shape: &Shape, size: usize) -> Result<Samples> {
    let project = test_project(program, shape, size)?;
    project.init()?;
    Samples::of(1, &mut project.command("test"))
}

/// The module in `mocked`, with its three test files, after `init`.
pub fn mocked_project(program: &str) -> Result<Project> {
    let project = Project::new(program)?;
    fs::create_dir(project.path("tests"))?;
    for file in
        ["main.tf", "variables.tf", "tests/access.tftest.hcl", "tests/bucket.tftest.hcl", "tests/queues.tftest.hcl"]
    {
        fs::copy(crate_folder().join("mocked").join(file), project.path(file))?;
    }
    project.init()?;
    Ok(project)
}

/// A project for the network of `vpc.tf`, in moto.
pub fn aws_project(program: &str, moto: &Moto) -> Result<Project> {
    let project = moto.environment().into_iter().fold(Project::new(program)?, |it, (name, value)| it.env(name, value));
    project.write("provider.tf", include_str!("../../../fixtures/aws/provider.tf"))?;
    project.write("vpc.tf", include_str!("../../vpc.tf"))?;
    project.init()?;
    Ok(project)
}
