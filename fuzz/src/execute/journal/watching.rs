//! A provider whose changes go into a journal.

use std::sync::Arc;

use planproof_model::provider::*;
use planproof_model::{Diagnostics, Value};

use super::Journal;
use crate::execute::passing_on::pass_on;
use crate::lock::lock;

impl Journal {
    pub fn watching(self: &Arc<Self>, factory: Arc<dyn ProviderFactory>) -> Arc<dyn ProviderFactory> {
        Arc::new(Watching { factory, journal: self.clone() })
    }
}

struct Watching {
    factory: Arc<dyn ProviderFactory>,
    journal: Arc<Journal>,
}

impl ProviderFactory for Watching {
    fn create(&self) -> Arc<dyn Provider> {
        Arc::new(Watched { inner: self.factory.create(), journal: self.journal.clone() })
    }

    fn create_kept(&self) -> Arc<dyn Provider> {
        Arc::new(Watched { inner: self.factory.create_kept(), journal: self.journal.clone() })
    }
}

struct Watched {
    inner: Arc<dyn Provider>,
    journal: Arc<Journal>,
}

impl wrapping::Wrapper for Watched {
    async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let (intent, prior) = (lock(&self.journal.0).intend(&request), request.prior.clone());
        // What could not be written down is not made, but destroying is always safe.
        if let Some(error) = self.journal.check().err().filter(|_| prior.is_null()) {
            return ApplyResponse::default().diagnostics(planproof_model::Diagnostic::error(error.to_string(), ""));
        }
        let response = self.inner.apply(request).await;
        lock(&self.journal.0).conclude(intent, &prior, &response);
        response
    }

    pass_on! {
        configure(request: ConfigureRequest) -> Diagnostics;
        validate(request: ValidateRequest) -> Diagnostics;
        upgrade_state(request: UpgradeRequest) -> ValueResponse;
    }
    pass_on!(lookups);
    pass_on!();
}
