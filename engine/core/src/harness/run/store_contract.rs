//! What Terraform needs of any state store.

use planproof_engine::StateStore;
use planproof_model::provider::{StateChunks, StoreOperation, StoreResponse};
use planproof_model::{Diagnostic, Span, Text};

use super::{Run, Stopped};
use crate::harness::step::Step;

/// More than gRPC's default limit on one message.
const LARGE_BYTES: usize = 5 << 20;

/// The operation that the first client locks for, by which a store may name the holder.
const HOLDER: &str = "OperationTypeApply";

impl Run {
    /// Works in a workspace of its own, which it deletes.
    pub async fn verify_state_store(&mut self, step: Step) -> Result<(), Stopped> {
        let loaded = self.load(step)?;
        let Some(block) = &loaded.configuration.config().root.state_store else {
            return self
                .fail(Diagnostic::error("No state store to verify", "The configuration has no state_store block."));
        };
        self.engine.workspace = format!("planproof-{:08x}", fastrand::u32(..)).into();
        let mut check = Check {
            first: self.open_store(&loaded, "first client").await?.ok_or(Stopped)?,
            second: self.open_store(&loaded, "second client").await?.ok_or(Stopped)?,
            run: self,
            span: &block.span,
        };
        let _ = check.keeps_state_whole().await;
        let _ = check.survives_an_interrupted_write().await;
        let _ = check.excludes_a_second_writer().await;
        let _ = check.outlives_a_killed_holder().await;
        let _ = check.deletes_the_workspace().await;
        [&check.first, &check.second].into_iter().for_each(|client| check.kill(client));
        Ok(())
    }
}

struct Check<'a> {
    run: &'a mut Run,
    span: &'a Span,
    first: StateStore,
    second: StateStore,
}

impl Check<'_> {
    fn require(&mut self, holds: bool, rule: &str) -> Result<(), Stopped> {
        let broken = || Diagnostic::error("State store breaks its contract", rule).at(self.span);
        if holds { Ok(()) } else { self.run.fail(broken()) }
    }

    fn kill(&self, client: &StateStore) {
        self.run.pool.guard(&client.address).iter().for_each(|provider| provider.restart());
    }

    fn succeed(&mut self, mut response: StoreResponse) -> Result<StoreResponse, Stopped> {
        self.run.note(std::mem::take(&mut response.diagnostics)).and(Ok(response))
    }

    async fn lock(&mut self) -> Result<Text, Stopped> {
        Ok(self.succeed(self.first.ask(StoreOperation::Lock(HOLDER.into())).await)?.lock_id)
    }

    /// Does something as the first client, under its lock.
    async fn locked<T>(&mut self, work: impl AsyncFnOnce(&StateStore) -> T) -> Result<T, Stopped> {
        let lock = self.lock().await?;
        let result = work(&self.first).await;
        self.succeed(self.first.ask(StoreOperation::Unlock(lock)).await).and(Ok(result))
    }

    async fn write(&mut self, state: &[u8]) -> Result<(), Stopped> {
        let diagnostics = self.locked(async |store| store.write_bytes(state).await).await?;
        self.run.note(diagnostics)
    }

    async fn require_stored(&mut self, state: &[u8], rule: &str) -> Result<(), Stopped> {
        let (read, diagnostics) = self.second.read_bytes().await;
        self.run.note(diagnostics)?;
        self.require(
            read == state,
            &format!("{rule}: expected {} bytes, and read {} that differ.", state.len(), read.len()),
        )
    }

    async fn is_listed(&mut self) -> Result<bool, Stopped> {
        Ok(self.succeed(self.second.ask(StoreOperation::Workspaces).await)?.workspaces.contains(&self.first.workspace))
    }

    async fn keeps_state_whole(&mut self) -> Result<(), Stopped> {
        self.require_stored(&[], "A workspace that was never written must read as empty").await?;
        let (large, small) = (state_of(1, LARGE_BYTES.max(self.first.chunk_size + 1)), state_of(2, 0));
        self.write(&large).await?;
        self.require_stored(&large, "A large state must come back whole").await?;
        self.write(&small).await?;
        self.require_stored(&small, "A smaller state must replace a larger one").await?;
        let listed = self.is_listed().await?;
        self.require(listed, "A workspace that has a state must be listed.")
    }

    async fn survives_an_interrupted_write(&mut self) -> Result<(), Stopped> {
        let old = state_of(3, 0);
        self.write(&old).await?;
        let mut cut_short = StateChunks::split(&state_of(4, self.first.chunk_size), self.first.chunk_size);
        cut_short.chunks.pop();
        self.locked(async |store| store.ask(StoreOperation::Write(cut_short)).await).await?;
        self.require_stored(&old, "An interrupted write must leave the old state").await
    }

    /// The second client's attempt to lock. If it succeeds, the lock is given back.
    async fn contend(&self) -> StoreResponse {
        let attempt = self.second.ask(StoreOperation::Lock("OperationTypePlan".into())).await;
        if !attempt.diagnostics.has_errors() {
            self.second.ask(StoreOperation::Unlock(attempt.lock_id.clone())).await;
        }
        attempt
    }

    async fn excludes_a_second_writer(&mut self) -> Result<(), Stopped> {
        let lock = self.lock().await?;
        let excluded = self.contend().await.diagnostics.has_errors();
        self.second.ask(StoreOperation::Unlock("not-the-id".into())).await;
        let still_excluded = self.contend().await.diagnostics.has_errors();
        let released = self.first.ask(StoreOperation::Unlock(lock)).await;
        self.require(excluded, "Two writers must exclude each other, but both got the lock.")?;
        self.require(still_excluded, "A lock must be released only by its own id.")?;
        self.succeed(released)?;
        let free = !self.contend().await.diagnostics.has_errors();
        self.require(free, "A lock that was released must be free for the next writer.")
    }

    async fn outlives_a_killed_holder(&mut self) -> Result<(), Stopped> {
        let lock = self.lock().await?;
        self.kill(&self.first);
        let refusal = self.contend().await.diagnostics;
        let released = self.second.ask(StoreOperation::Unlock(lock.clone())).await;
        self.require(refusal.has_errors(), "A lock whose holder was killed must stay until it is released.")?;
        let names_holder =
            [lock.as_str(), HOLDER].iter().any(|name| !name.is_empty() && refusal.to_string().contains(name));
        self.require(names_holder, "The refusal of a lock must name its holder, by the lock's id or operation.")?;
        self.succeed(released)?;
        let free = !self.contend().await.diagnostics.has_errors();
        self.require(free, "Another client must be able to release a lock by its id, as `force-unlock` does.")
    }

    async fn deletes_the_workspace(&mut self) -> Result<(), Stopped> {
        self.succeed(self.second.ask(StoreOperation::Delete).await)?;
        let listed = self.is_listed().await?;
        self.require(!listed, "A workspace that was deleted must not be listed.")
    }
}

/// A valid state file with at least so many bytes, no two stretches of which are alike.
fn state_of(serial: u64, bytes: usize) -> Vec<u8> {
    let filler: String = (0..bytes.div_ceil(64)).map(|line| format!("{line:064}")).collect();
    let outputs = format!(r#"{{"filler": {{"type": "string", "value": "{filler}"}}}}"#);
    format!(r#"{{"version": 4, "serial": {serial}, "lineage": "contract", "outputs": {outputs}, "resources": []}}"#)
        .into_bytes()
}
