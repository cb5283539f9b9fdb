//! The action `mycloud_restart_server`.

use planproof_sdk::{Action, Context, Model, Object, Progress, Result};

use crate::Api;

/// Stops a server and starts it again.
#[derive(Model)]
pub struct Restart {
    /// The server to restart.
    server_id: String,
}

impl Action for Restart {
    type Client = Api;

    async fn plan(_config: &Object, _api: Option<&Api>, cx: &mut Context) -> Result<()> {
        cx.warn("Server will be restarted", "It is unavailable until it is running again.");
        Ok(())
    }

    async fn invoke(self, progress: &mut Progress<'_>, api: &Api, _: &mut Context) -> Result<()> {
        progress.report("stopping");
        api.change_server(&self.server_id, |server| server.status = "stopped".into())?;
        progress.report("starting");
        api.change_server(&self.server_id, |server| {
            server.status = "running".into();
            server.restarts += 1;
        })?;
        progress.report("running");
        Ok(())
    }
}
