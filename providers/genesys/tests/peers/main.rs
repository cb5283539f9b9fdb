//! The genesys binary under the real Terraform, against the simulated API with all of its quirks.

use genesys::{Quirks, Simulation};
use planproof_fixtures::Result;
use planproof_fixtures::project::Project;

const QUEUES: &str = r#"
variable "name" { default = "sales" }

resource "genesys_routing_queue" "q" {
  count         = 3
  name          = "${var.name}-${count.index}"
  acw_timelimit = 60
  skills        = [{ name = "spanish", proficiency = 2 }, { name = "billing", proficiency = 5 }]
}"#;

#[test]
fn terraform_takes_queues_through_their_life() -> Result<()> {
    let api = Simulation::start(Quirks::all())?;
    let names = || {
        let mut names: Vec<String> = api.queues().into_iter().map(|queue| queue.fields.name).collect();
        names.sort();
        names
    };
    let project = Project::new("terraform")?.provider("genesys", env!("CARGO_BIN_EXE_terraform-provider-genesys"))?;
    project.write("main.tf", &(api.provider_block("") + QUEUES))?;
    project.init()?;

    project.run("apply -auto-approve")?;
    assert_eq!(names(), ["sales-0", "sales-1", "sales-2"]);
    project.expect_empty_plan()?;

    project.run("apply -auto-approve -var=name=support")?;
    assert_eq!(names(), ["support-0", "support-1", "support-2"]);

    project.run("destroy -auto-approve")?;
    assert!(names().is_empty());
    Ok(())
}
