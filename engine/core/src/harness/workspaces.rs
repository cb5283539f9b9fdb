//! Workspaces, each with a state of its own.

use planproof_model::Text;
use planproof_model::provider::StoreOperation;
use planproof_model::sorted::SortedSet;

use super::failure::OrPanic;
use super::{Failure, Harness, lock, steps};

/// # Workspaces
impl Harness {
    /// As `terraform workspace select -or-create`.
    pub fn set_workspace(&mut self, name: &str) {
        let mut session = self.session();
        let current = lock(&session.workspace().history).current.clone();
        session.selected = name.into();
        let mut history = lock(&session.workspace().history);
        history.current = history.current.take().or(current);
    }

    steps! {
        /// As `terraform workspace list`: those of the state store, if the configuration has one.
        fn workspaces / try_workspaces(&mut self) -> Vec<String> {
            let mut session = self.session();
            let (stored, _) = session.run(async |run| run.ask_store(Text::default(), StoreOperation::Workspaces).await)?;
            let names = stored.map_or_else(|| session.workspaces.keys().cloned().collect(), |stored| stored.workspaces);
            Ok(names.into_iter().map(String::from).collect::<SortedSet<_>>().into_iter().collect())
        }

        /// As `terraform workspace delete -force`: its objects are forgotten, not destroyed.
        fn delete_workspace / try_delete_workspace(&mut self, name: &str) -> () {
            let (mut session, workspace) = (self.session(), Text::from(name));
            session.run(async |run| run.ask_store(workspace, StoreOperation::Delete).await)?;
            session.workspaces.remove(name);
            Ok(())
        }
    }
}
