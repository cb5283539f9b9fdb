//! Destroying what a harness has made when it is dropped.

use planproof_engine::Place;
use planproof_model::Text;

use super::{Failure, Harness, Outcome, Step, lock};
use crate::Renderer;

impl Harness {
    /// The managed objects of the selected workspace that the clean-up is to leave, and those that it is to destroy.
    fn spared_and_doomed(&self) -> (Vec<Place>, Vec<Place>) {
        let mut session = self.session();
        let all = session.settings.destroy_starting_state;
        let workspace = session.workspace();
        let (state, history) = (workspace.state.get(), lock(&workspace.history));
        let is_spared = |place: &Place| history.current.is_none() || !all && history.ownership.foreign.contains(place);
        state.managed().map(|(place, _)| place).partition(is_spared)
    }

    fn destroy_what_is_left(&mut self, workspace: Text) -> Option<Result<Outcome, Failure>> {
        self.session().selected = workspace;
        let (spared, doomed) = self.spared_and_doomed();
        doomed.first()?;
        let mut step = Step::current().destroy();
        (step.options.testing, step.options.spared) = (true, spared.into_iter().collect());
        // What made the last step fail, such as a broken `read`, may stop the refresh too.
        Some(self.try_apply(step.clone()).or_else(|failure| match failure.plan() {
            None => self.try_apply(step.skip_refresh()),
            Some(_) => Err(failure),
        }))
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        if !self.session().settings.destroy_on_drop {
            return;
        }
        let workspaces: Vec<_> = self.session().workspaces.keys().cloned().collect();
        let mut report = String::new();
        for workspace in workspaces {
            match self.destroy_what_is_left(workspace) {
                Some(Ok(outcome)) if !outcome.diagnostics().is_empty() => {
                    let warnings = outcome.render(Renderer::for_stream(&std::io::stderr()), outcome.diagnostics());
                    eprintln!("the destroy at the end of the test gave warnings\n{warnings}");
                }
                Some(Err(failure)) => {
                    report += &format!("the destroy at the end of the test failed\n{}\n", failure.for_terminal());
                    let (_, left) = self.spared_and_doomed();
                    left.iter().for_each(|(address, _)| report += &format!("left behind: {address}\n"));
                }
                _ => {}
            }
        }
        match report.is_empty() {
            true => {}
            false if std::thread::panicking() => eprintln!("{report}"),
            false => panic!("{report}"),
        }
    }
}
