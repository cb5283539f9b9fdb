//! The engine inside a tokio program, with no test harness: it plans, saves the plan, and has another process apply it.
//!
//!     cargo run --example embedded

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use planproof_engine::{Configuration, Engine, Factories, LiveState, Plan, PlanOptions, State};

type Result<T = ()> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const CONFIGURATION: &str = r#"
variable "name" {}
resource "terraform_data" "queue" { input = var.name }
output "name" { value = terraform_data.queue.output }
"#;

/// Add providers with `.with("cloud", Plugin::at(path))`, or any `Fn() -> impl Provider`.
fn engine() -> Engine {
    Engine::new(Factories::new())
}

async fn plan(folder: PathBuf) -> Result {
    let configuration = Configuration::load(&folder)?;
    let options = PlanOptions::default().var("name", "sales");
    let (plan, report) = engine().plan(&configuration, &State::default(), options).await;
    let plan = plan.ok_or(report.diagnostics)?;
    println!("{plan}");
    Ok(plan.save(folder.join("saved.plan"))?)
}

async fn apply(folder: PathBuf) -> Result {
    let (plan, state) = (Plan::load(folder.join("saved.plan"), &folder)?, LiveState::default());
    let report = engine().apply(&plan, &state).await;
    // The state holds what exists also after a failure, so it is saved first.
    state.get().save(folder.join("terraform.tfstate"))?;
    if report.diagnostics.has_errors() { Err(report.diagnostics.into()) } else { Ok(()) }
}

fn apply_in_another_process(folder: &Path) -> Result {
    let status = Command::new(std::env::current_exe()?).arg(folder).status()?;
    if status.success() { Ok(()) } else { Err(format!("the apply ended with {status}").into()) }
}

#[tokio::main]
async fn main() -> Result {
    if let Some(folder) = std::env::args_os().nth(1) {
        return tokio::spawn(apply(folder.into())).await?;
    }
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("main.tf"), CONFIGURATION)?;
    tokio::spawn(plan(folder.path().into())).await??;
    apply_in_another_process(folder.path())?;

    let name = State::load(folder.path().join("terraform.tfstate"))?.get("output.name");
    println!("Another process applied it, and output.name is {}.", name.ok_or("the output is missing")?);
    Ok(())
}
