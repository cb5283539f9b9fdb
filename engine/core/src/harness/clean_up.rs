//! Destroying what a harness has made when it is dropped.

use planproof_engine::Place;
use planproof_model::Text;

use super::{Failure, Harness, Outcome, Step, lock};
use crate::Renderer;
use crate::leftovers::{advice, save_with_providers};
use crate::render::Secrets;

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

    /// Lists what the clean-up could not destroy, and saves a state with that alone.
    fn save_what_is_left(&self, failed: &Outcome) -> String {
        let ((spared, left), mut state, mut secrets) = (self.spared_and_doomed(), self.state(), Secrets::default());
        if left.is_empty() {
            return String::new();
        }
        spared.iter().for_each(|(address, deposed)| state.forget(address, deposed.as_ref()));
        failed.gather_secrets(&mut secrets);
        let saved = save_with_providers(state, self.session().provider_settings(), &secrets, None);
        let listed: String = left.iter().map(|(address, _)| format!("left behind: {address}\n")).collect();
        listed + &saved.map_or_else(|error| error.detail.clone(), |file| advice(&file)) + "\n"
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        if !self.session().settings.destroy_on_drop {
            return;
        }
        let workspaces: Vec<_> = self.session().workspaces.keys().cloned().collect();
        // Printing can panic, so it waits until all is destroyed or saved.
        let (mut report, mut warnings) = (String::new(), String::new());
        for workspace in workspaces {
            match self.destroy_what_is_left(workspace) {
                Some(Ok(outcome)) if !outcome.diagnostics().is_empty() => {
                    warnings += &outcome.render(Renderer::for_stream(&std::io::stderr()), outcome.diagnostics());
                }
                Some(Err(failure)) => {
                    report += &format!("the destroy at the end of the test failed\n{}\n", failure.for_terminal());
                    report += &self.save_what_is_left(&failure.into_outcome());
                }
                _ => {}
            }
        }
        if !warnings.is_empty() {
            eprintln!("the destroy at the end of the test gave warnings\n{warnings}");
        }
        match report.is_empty() {
            true => {}
            false if std::thread::panicking() => eprintln!("{report}"),
            false => panic!("{report}"),
        }
    }
}
