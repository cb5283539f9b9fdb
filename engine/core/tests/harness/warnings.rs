//! Every warning of every call reaches the test, also where Terraform drops it.

use std::sync::Arc;

use planproof::model::provider::*;
use planproof::model::schema::{Capabilities, ProviderSchema};
use planproof::{Diagnostic, Diagnostics, Harness, Step};

use crate::toy::{Toy, thing};

/// A toy that warns in each call, and also serves its things as `toy_other`.
struct Wary(Toy);

fn warning(call: &str) -> Diagnostic {
    Diagnostic::warning(format!("Mind the {call}"), "")
}

#[async_trait]
impl Provider for Wary {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        let mut schema = ProviderSchema::clone(&*self.0.schema().await?).warnings(warning("schema"));
        schema.resources.insert("toy_other", self.0.thing.clone());
        Ok(Arc::new(schema.capabilities(Capabilities::default().move_resource_state(true))))
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        self.0.upgrade_state(request).await.diagnostics(warning("upgrade"))
    }

    async fn move_state(&self, request: MoveRequest) -> ReadResponse {
        let state = request.source_state.decode(self.0.thing.block.ty()).unwrap();
        ReadResponse::default().state(state).diagnostics(warning("move"))
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        self.0.read(request).await.diagnostics(warning("read"))
    }

    async fn plan(&self, request: PlanRequest) -> PlanResponse {
        let said = warning(if request.prior.is_null() { "planned creation" } else { "planned change" });
        self.0.plan(request).await.diagnostics(said)
    }

    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        self.0.apply(request).await
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        self.0.import(request).await.diagnostics(warning("import"))
    }
}

fn harness() -> Harness {
    let toy = Toy::new();
    Harness::new().provider("toy", move || Wary(toy.clone()))
}

#[test]
fn warnings_of_the_schema_and_of_the_harnesss_own_checks_are_reported_once() {
    let mut tf = harness();
    let applied = tf.apply(thing(""));
    let mut summaries: Vec<_> = applied.diagnostics().iter().map(|it| &it.summary["Mind the ".len()..]).collect();
    summaries.sort_unstable();
    assert_eq!(summaries, ["planned change", "planned creation", "read", "schema", "upgrade"]);
    tf.verify_import("toy_thing.a").expect_warning("the import").expect_warning("the planned change");
}

#[test]
fn warnings_of_a_successors_plan_a_move_and_the_refresh_before_a_destroy_are_reported() {
    let mut tf = harness();
    tf.apply(thing(""));
    tf.plan(thing("zone = \"z\"")).expect_warning("the planned creation");
    tf.plan("resource \"toy_other\" \"a\" {}\nmoved {\nfrom = toy_thing.a\nto = toy_other.a\n}")
        .expect_warning("the move");
    tf.plan(Step::current().destroy()).expect_warning("the read");
}
