//! The examplecloud binary under the real Terraform and OpenTofu.

use examplecloud::Cloud;
use planproof::{Harness, State};
use planproof_fixtures::Result;
use planproof_fixtures::project::Project;

const CONFIG: &str = r#"
resource "examplecloud_thing" "a" {
  word = "value"
  size = 3
}
resource "examplecloud_label" "on_a" {
  for_each = toset(["first", "zwölfte"])
  thing_id = examplecloud_thing.a.id
  text     = sensitive(each.key)
}
output "word" { value = examplecloud_thing.a.word }
"#;

/// A folder for the CLI, and a view of the cloud that its provider uses.
fn project(program: &str) -> Result<(Project, Cloud)> {
    let project =
        Project::new(program)?.provider("examplecloud", env!("CARGO_BIN_EXE_terraform-provider-examplecloud"))?;
    project.write("main.tf", CONFIG)?;
    project.init()?;
    let cloud = Cloud::in_file(project.path("examplecloud.json"));
    Ok((project, cloud))
}

fn harness(cloud: &Cloud) -> Harness {
    Harness::new().provider("examplecloud", cloud.factory(examplecloud::provider)).destroy_on_drop(false)
}

fn applies_and_destroys_and_we_read_its_state(program: &str) -> Result<()> {
    let (project, cloud) = project(program)?;
    project.run("apply -auto-approve")?;
    assert_eq!(cloud.ids()?.len(), 3);
    project.expect_empty_plan()?;

    let state = State::load(project.path("terraform.tfstate"))?;
    harness(&cloud).starting_state(state).plan(CONFIG).expect_empty();

    project.run("destroy -auto-approve")?;
    assert!(cloud.ids()?.is_empty());
    Ok(())
}

fn reads_our_state(program: &str) -> Result<()> {
    let (project, cloud) = project(program)?;
    harness(&cloud).apply(CONFIG).state().save(project.path("terraform.tfstate"))?;
    project.expect_empty_plan()
}

#[test]
fn terraform_applies_and_destroys_and_we_read_its_state() -> Result<()> {
    applies_and_destroys_and_we_read_its_state("terraform")
}

#[test]
fn opentofu_applies_and_destroys_and_we_read_its_state() -> Result<()> {
    applies_and_destroys_and_we_read_its_state("tofu")
}

#[test]
fn terraform_reads_our_state() -> Result<()> {
    reads_our_state("terraform")
}

#[test]
fn opentofu_reads_our_state() -> Result<()> {
    reads_our_state("tofu")
}
