//! Renewing and closing the ephemeral resources that are open.

use std::sync::Arc;
use std::time::Duration;

use atomic_refcell::AtomicRefCell;
use planproof_model::Diagnostics;
use planproof_model::address::AbsInstance;
use planproof_model::provider::{EphemeralRequest, EphemeralResponse, Provider};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::Walk;
use crate::graph::NodeId;
use crate::tasks::Outcome;

/// A provider that always asks for renewal at once must not starve the walk.
const SHORTEST_LEASE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(super) struct Leases {
    open: AtomicRefCell<Vec<Lease>>,
    added: Notify,
}

#[derive(Clone)]
struct Lease {
    node: NodeId,
    address: AbsInstance,
    provider: Arc<dyn Provider>,
    /// What opening gave, which closing is sent.
    opened: Vec<u8>,
    /// When to renew it, and the private data to send then.
    renewal: Option<(Instant, Vec<u8>)>,
}

impl Lease {
    fn request(&self, private: Vec<u8>) -> EphemeralRequest {
        EphemeralRequest::default().type_name(self.address.resource.type_name.clone()).private(private)
    }
}

impl Walk<'_> {
    pub fn hold_lease(
        &self,
        node: NodeId,
        address: AbsInstance,
        provider: Arc<dyn Provider>,
        opened: &EphemeralResponse,
    ) {
        let renewal = opened.renew_at.map(|at| (self.instant(at), opened.private.clone()));
        self.leases.open.borrow_mut().push(Lease { node, address, provider, opened: opened.private.clone(), renewal });
        self.leases.added.notify_one();
    }

    fn instant(&self, at: std::time::SystemTime) -> Instant {
        let left = at.duration_since((self.engine.clock)()).unwrap_or_default();
        Instant::now() + left.clamp(SHORTEST_LEASE, Duration::from_secs(u64::from(u32::MAX)))
    }

    /// Never ends: it is dropped when the walk does.
    pub async fn keep_leases_alive(&self) {
        loop {
            let due = |lease: &Lease| Some((lease.renewal.as_ref()?.0, lease.clone()));
            let next = self.leases.open.borrow().iter().filter_map(due).min_by_key(|(at, _)| *at);
            let Some((at, lease)) = next else {
                self.leases.added.notified().await;
                continue;
            };
            if tokio::time::timeout_at(at, self.leases.added.notified()).await.is_err() {
                Box::pin(self.renew(&lease.address)).await;
            }
        }
    }

    async fn renew(&self, address: &AbsInstance) {
        let is_it = |lease: &&mut Lease| lease.address == *address;
        let taken = self.leases.open.borrow_mut().iter_mut().find(is_it).and_then(|lease| {
            let (_, private) = lease.renewal.take()?;
            Some((lease.clone(), private))
        });
        let Some((lease, private)) = taken else { return };
        let response = lease.provider.renew_ephemeral(lease.request(private)).await;
        let renewal = response.renew_at.map(|at| (self.instant(at), response.private));
        if self.report_lease(&lease, response.diagnostics).is_ok()
            && let Some(lease) = self.leases.open.borrow_mut().iter_mut().find(is_it)
        {
            lease.renewal = renewal;
        }
    }

    pub async fn close(&self, node: NodeId) -> Outcome {
        let closing: Vec<Lease> = self.leases.open.borrow_mut().extract_if(.., |lease| lease.node == node).collect();
        self.close_each(closing).await
    }

    pub async fn close_all(&self) {
        let open = std::mem::take(&mut *self.leases.open.borrow_mut());
        let _ = self.close_each(open).await;
    }

    /// The last to be opened is the first to be closed, as it may rest on the others.
    async fn close_each(&self, leases: Vec<Lease>) -> Outcome {
        let mut outcome = Ok(());
        for lease in leases.into_iter().rev() {
            let said = lease.provider.close_ephemeral(lease.request(lease.opened.clone())).await;
            outcome = outcome.and(self.report_lease(&lease, said));
        }
        outcome
    }

    fn report_lease(&self, lease: &Lease, said: Diagnostics) -> Outcome {
        let locate = |diagnostic: planproof_model::Diagnostic| {
            let mut diagnostic = diagnostic.with_address(&lease.address);
            diagnostic.span = self.graph.nodes[lease.node].span().cloned();
            diagnostic
        };
        self.say(said.into_iter().map(locate).collect::<Diagnostics>())
    }
}
