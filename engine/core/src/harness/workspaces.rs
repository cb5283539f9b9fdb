//! Workspaces, each with a state of its own, and the clean-up of them all.

use std::collections::BTreeSet;

use planproof_model::Text;
use planproof_model::provider::StoreOperation;

use super::failure::OrPanic;
use super::{Failure, Harness, Step, lock, steps};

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
            Ok(names.into_iter().map(String::from).collect::<BTreeSet<_>>().into_iter().collect())
        }

        /// As `terraform workspace delete -force`: its objects are forgotten, not destroyed.
        fn delete_workspace / try_delete_workspace(&mut self, name: &str) -> () {
            let (mut session, workspace) = (self.session(), Text::from(name));
            session.run(async |run| run.ask_store(workspace, StoreOperation::Delete).await)?;
            session.workspaces.remove(name);
            Ok(())
        }
    }

    fn destroy_what_is_left(&mut self, workspace: Text) -> Result<(), Failure> {
        let mut session = self.session();
        session.selected = workspace;
        if !lock(&session.workspace().history).owns_objects || session.workspace().state.lock().is_empty() {
            return Ok(());
        }
        let mut step = Step::current().destroy();
        step.options.testing = true;
        let mut destroy = |step: Step| session.run(async |run| run.apply(step).await).map(drop);
        // What made the last step fail, such as a broken `read`, may stop the refresh too.
        destroy(step.clone())
            .or_else(|failure| if failure.plan().is_none() { destroy(step.skip_refresh()) } else { Err(failure) })
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        if !self.session().settings.destroy_on_drop {
            return;
        }
        let workspaces: Vec<_> = self.session().workspaces.keys().cloned().collect();
        let mut report = String::new();
        for failure in workspaces.into_iter().filter_map(|name| self.destroy_what_is_left(name).err()) {
            report += &format!("the destroy at the end of the test failed\n{}\n", failure.for_terminal());
            failure.state().addresses().for_each(|address| report += &format!("left behind: {address}\n"));
        }
        match report.is_empty() {
            true => {}
            false if std::thread::panicking() => eprintln!("{report}"),
            false => panic!("{report}"),
        }
    }
}
