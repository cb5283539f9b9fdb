//! Opening an ephemeral resource.

use planproof_model::contract::{check_plan, check_shape, propose_read};
use planproof_model::{Marks, Value};

use crate::context::{Rule, Walk};
use crate::explain::Stage;
use crate::graph::NodeId;
use crate::instance::Subject;
use crate::tasks::Outcome;

impl Walk<'_> {
    pub(super) async fn open(&self, node: NodeId, subject: &mut Subject<'_>, must_wait: bool) -> Outcome {
        let schema = subject.schema.clone();
        let publish = |subject: &Subject, value: Value| subject.publish(node, Some(value.marked(Marks::EPHEMERAL)));
        if self.store.rules().plans_ephemerals && self.brief.plan.is_none() {
            self.draft.borrow_mut().opened.insert(subject.address.clone());
        }
        if self.is_held_back(node) {
            publish(subject, Value::unknown(schema.block.ty().clone()));
            return Ok(());
        }
        subject.judge(Rule::Precondition).await?;
        let config = subject.config().await?;
        let plain = self.unmark(&config);
        let sensitive = config.marked_paths(Marks::SENSITIVE);
        if must_wait || !plain.is_wholly_known() {
            publish(subject, propose_read(&schema.block, &plain).marked_at(&sensitive, Marks::SENSITIVE));
            return Ok(());
        }
        subject.validate(&config).await?;
        let mut response = subject.provider.open_ephemeral(subject.config_request(plain.clone())).await;
        subject.hear(std::mem::take(&mut response.diagnostics))?;
        if subject.deferral(response.deferred)?.is_some() {
            self.draft.borrow_mut().deferring.insert(node);
            publish(subject, Value::unknown(schema.block.ty().clone()));
            return Ok(());
        }
        self.hold_lease(node, subject.address.clone(), subject.provider.clone(), &response);

        let hidden = [&response.value.clone().marked(Marks::SENSITIVE)];
        subject.require(Stage::Open, "open", check_shape(schema.block.ty(), &response.value), &hidden)?;
        let value = subject.typed(response.value);
        let rules = self.store.rules();
        if rules.checks_opened_values {
            let nothing = Value::null(schema.block.ty().clone());
            subject.require(Stage::Open, "open", check_plan(&schema.block, &nothing, &plain, &value), &hidden)?;
        }
        let value = if rules.marks_count { schema.block.mark_sensitive(&value) } else { value };
        let value = value.marked_at(&sensitive, Marks::SENSITIVE).marked(Marks::EPHEMERAL);
        self.report.borrow_mut().secrets.push(value.clone());
        publish(subject, value.clone());
        subject.site.own = Some(value);
        subject.judge(Rule::Postcondition).await
    }
}
