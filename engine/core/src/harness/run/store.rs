//! A step's way to and from the state store, for a configuration with a `state_store` block.

use planproof_engine::StateStore;
use planproof_model::Text;
use planproof_model::provider::{StoreOperation, StoreResponse};

use super::{Loaded, Run, Stopped};
use crate::harness::lock::lock;
use crate::harness::step::Step;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

impl Run {
    pub(super) async fn open_store(&mut self, loaded: &Loaded, client: &str) -> Result<Option<StateStore>, Stopped> {
        let (store, report) = Box::pin(self.engine.open_state_store(&loaded.configuration, client)).await;
        self.absorb(report).and(Ok(store))
    }

    /// Runs an operation. If there is a state store, the state is locked and read before, and written and unlocked after.
    pub(super) async fn with_store<T>(
        &mut self,
        loaded: &Loaded,
        access: Access,
        operation: impl AsyncFnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        let Some(store) = self.open_store(loaded, "state store").await? else { return operation(self).await };
        let (lock_id, said) = store.lock(access == Access::Write).await;
        self.note(said)?;
        let mut result = Err(Stopped);
        if self.fetch(&store).await.is_ok() {
            let serial = self.state.lock().serial();
            result = operation(self).await;
            if access == Access::Write && self.state.lock().serial() != serial {
                result = self.persist(&store).await.and(result);
            }
        }
        self.note(store.unlock(lock_id).await).and(result)
    }

    /// What the test set or could not store is newer than what the store has.
    async fn fetch(&mut self, store: &StateStore) -> Result<(), Stopped> {
        let (stored, said) = store.read().await;
        self.note(said)?;
        let (mut history, mut state) = (lock(&self.history), self.state.lock());
        if let Some(stored) = stored.filter(|_| !history.edited) {
            if (stored.serial(), stored.lineage()) != (state.serial(), state.lineage()) {
                history.ownership.state_replaced(&state, &stored);
            }
            *state = stored;
        }
        Ok(())
    }

    async fn persist(&mut self, store: &StateStore) -> Result<(), Stopped> {
        lock(&self.history).edited = true;
        self.note(store.write(&self.snapshot()).await)?;
        lock(&self.history).edited = false;
        Ok(())
    }

    /// Asks the current configuration's state store, if it has one.
    pub async fn ask_store(
        &mut self,
        workspace: Text,
        operation: StoreOperation,
    ) -> Result<Option<StoreResponse>, Stopped> {
        let loaded = self.load(Step::current())?;
        let Some(mut store) = self.open_store(&loaded, "state store").await? else { return Ok(None) };
        store.workspace = workspace;
        let mut response = store.ask(operation).await;
        store.close().await;
        self.note(std::mem::take(&mut response.diagnostics))?;
        Ok(Some(response))
    }
}
