//! Destroying what is left when a harness is dropped.

use planproof_model::Text;

use super::{Failure, Harness, Step, lock};

impl Harness {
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
