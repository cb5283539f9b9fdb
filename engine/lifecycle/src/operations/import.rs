//! The import command.

use planproof_model::Diagnostic;
use planproof_model::address::{AbsInstance, Mode};

use super::{Run, Stop};
use crate::context::Brief;
use crate::options::PlanOptions;
use crate::state::LiveState;
use crate::tasks::Tasks;
use crate::values::Phase;

impl Run<'_> {
    pub(super) async fn import(
        &self,
        state: &LiveState,
        address: &AbsInstance,
        id: &str,
        options: &PlanOptions,
    ) -> Result<(), Stop> {
        if address.resource.mode != Mode::Managed {
            let summary = "A managed resource address is required. Importing into a data resource is not allowed.";
            return Err(Diagnostic::error(summary, "").into());
        }
        if self.graph.module_at(address.module.iter().map(|(name, _)| name)).is_none() {
            let detail = format!(
                "{} is not defined in the configuration. Please add configuration for this module \
                               before importing into it.",
                address.module
            );
            return Err(Diagnostic::error("Import to non-existent module", detail).into());
        }
        if self.graph.block_of(address).is_none() {
            let summary = format!("resource address {:?} does not exist in the configuration.", address.to_string());
            let detail = "Before importing this resource, please create its configuration.";
            return Err(Diagnostic::error(summary, detail).into());
        }
        let before = LiveState::new(state.get());
        let (store, tasks) = (self.store(Phase::Import, before.clone()), Tasks::for_import(&self.graph)?);
        let flags = tasks.create_before_destroy(&self.graph);
        let brief = Brief { import: Some((address, id)), create_before_destroy: &flags, ..Brief::default() };
        self.walk(&store, &tasks, options, brief).run().await;
        self.finish(store)?;
        before.lock().advance();
        *state.lock() = before.get();
        Ok(())
    }
}
