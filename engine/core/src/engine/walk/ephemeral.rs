//! Opening, renewing and closing ephemeral resources.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use planproof_model::address::AbsInstance;
use planproof_model::contract::{check_plan, check_shape, propose_read};
use planproof_model::provider::{EphemeralRequest, Provider};
use planproof_model::{Diagnostics, Marks, Value};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::{Rule, Walk};
use crate::engine::graph::NodeId;
use crate::engine::instance::Subject;
use crate::engine::tasks::Outcome;
use crate::explain::Stage;

/// A provider that always asks for renewal at once must not starve the walk.
const SHORTEST_LEASE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(super) struct Leases {
    open: RefCell<Vec<Lease>>,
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
    pub(super) async fn open(&self, node: NodeId, subject: &mut Subject<'_>) -> Outcome {
        let schema = subject.schema.clone();
        let publish = |subject: &Subject, value: Value| subject.publish(node, Some(value.marked(Marks::EPHEMERAL)));
        if self.is_held_back(node) {
            publish(subject, Value::unknown(schema.block.ty().clone()));
            return Ok(());
        }
        subject.judge(Rule::Precondition).await?;
        let config = subject.config().await?;
        let plain = self.unmark(&config);
        let sensitive = config.marked_paths(Marks::SENSITIVE);
        if !plain.is_wholly_known() {
            publish(subject, propose_read(&schema.block, &plain).marked_at(&sensitive, Marks::SENSITIVE));
            return Ok(());
        }
        subject.validate(&config).await?;
        let response = subject.provider.open_ephemeral(subject.config_request(plain.clone())).await;
        subject.hear(response.diagnostics)?;
        if subject.deferral(response.deferred)?.is_some() {
            self.draft.borrow_mut().deferring.insert(node);
            publish(subject, Value::unknown(schema.block.ty().clone()));
            return Ok(());
        }
        let renewal = response.renew_at.map(|at| (self.instant(at), response.private.clone()));
        let (address, provider) = (subject.address.clone(), subject.provider.clone());
        self.leases.open.borrow_mut().push(Lease { node, address, provider, opened: response.private, renewal });
        self.leases.added.notify_one();

        let hidden = [&response.value.clone().marked(Marks::SENSITIVE)];
        subject.require(Stage::Open, "open", check_shape(schema.block.ty(), &response.value), &hidden)?;
        let value = subject.typed(response.value);
        let nothing = Value::null(schema.block.ty().clone());
        subject.require(Stage::Open, "open", check_plan(&schema.block, &nothing, &plain, &value), &hidden)?;
        let value = value.marked_at(&sensitive, Marks::SENSITIVE).marked(Marks::EPHEMERAL);
        self.report.borrow_mut().secrets.push(value.clone());
        publish(subject, value.clone());
        subject.site.own = Some(value);
        subject.judge(Rule::Postcondition).await
    }

    fn instant(&self, at: std::time::SystemTime) -> Instant {
        let left = at.duration_since((self.engine.clock)()).unwrap_or_default();
        Instant::now() + left.clamp(SHORTEST_LEASE, Duration::from_secs(u64::from(u32::MAX)))
    }

    /// Never ends: it is dropped when the walk does.
    pub(super) async fn keep_leases_alive(&self) {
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

    pub(super) async fn close(&self, node: NodeId) -> Outcome {
        let closing: Vec<Lease> = self.leases.open.borrow_mut().extract_if(.., |lease| lease.node == node).collect();
        self.close_each(closing).await
    }

    pub(super) async fn close_all(&self) {
        let _ = self.close_each(self.leases.open.take()).await;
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
