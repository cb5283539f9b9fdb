//! One file for each command, or group of them.

mod apply;
mod import;
mod init;
mod inspect;
mod plan;
mod query;
mod running;
mod state;
mod workspace;

use planproof::Diagnostics;

use super::view::View;

/// A command's exit status, or the errors that end it.
type Status = Result<u8, Diagnostics>;

#[derive(clap::Subcommand)]
pub enum Command {
    /// As `terraform version`: the version that planproof agrees with
    Version(inspect::Version),
    /// As `terraform init`
    Init(init::Init),
    /// As `terraform get`
    Get(init::Get),
    /// As `terraform validate`
    Validate(inspect::Validate),
    /// As `terraform plan`
    Plan(plan::Plan),
    /// As `terraform apply`
    Apply(apply::Apply),
    /// As `terraform destroy`
    Destroy(apply::Apply),
    /// As `terraform refresh`
    Refresh(apply::Refresh),
    /// As `terraform import`
    Import(import::Import),
    /// As `terraform query`
    Query(query::Query),
    /// As `terraform show`
    Show(inspect::Show),
    /// As `terraform output`
    Output(inspect::Output),
    /// As `terraform providers schema`
    #[command(subcommand)]
    Providers(inspect::Providers),
    /// As `terraform taint`
    Taint(state::Taint),
    /// As `terraform untaint`
    Untaint(state::Taint),
    /// As `terraform state list`, `pull` and `rm`
    #[command(subcommand)]
    State(state::Command),
    /// As `terraform workspace`
    #[command(subcommand)]
    Workspace(workspace::Command),
}

impl Command {
    pub async fn run(self) -> u8 {
        let view = &View::new(match &self {
            Self::Init(it) => it.json,
            Self::Plan(it) => it.json,
            Self::Apply(it) | Self::Destroy(it) => it.json,
            Self::Refresh(it) => it.json,
            Self::Query(it) => it.json,
            _ => false,
        });
        let status = match self {
            Self::Version(it) => Ok(it.run()),
            Self::Init(it) => it.run(view),
            Self::Get(it) => it.run(view),
            Self::Validate(it) => it.run(view).await,
            Self::Plan(it) => it.run(view).await,
            Self::Apply(it) => it.run(view, false).await,
            Self::Destroy(it) => it.run(view, true).await,
            Self::Refresh(it) => it.run(view).await,
            Self::Import(it) => it.run(view).await,
            Self::Query(it) => it.run(view).await,
            Self::Show(it) => it.run(view).await,
            Self::Output(it) => it.run(view),
            Self::Providers(it) => it.run(view).await,
            Self::Taint(it) => it.run(view, true),
            Self::Untaint(it) => it.run(view, false),
            Self::State(it) => it.run(view),
            Self::Workspace(it) => it.run(view),
        };
        view.finish(status.clone().err().unwrap_or_default());
        status.unwrap_or(1)
    }
}
