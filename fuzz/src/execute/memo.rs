//! Spares a provider binary the questions that it has just answered.
//!
//! Terraform validates one configuration five times in an apply and the plan after it, and a binary's
//! time is most of a run's. Only calls that cannot touch the API's objects are remembered.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::{Diagnostics, Text, Value};

use super::passing_on::pass_on;
use crate::lock::lock;

const REMEMBERED: usize = 32;

/// Makes providers that remember. Each starts with nothing, so a new process is asked everything.
pub(super) fn remembering(factory: Arc<dyn ProviderFactory>) -> Arc<dyn ProviderFactory> {
    Arc::new(move || Memo { inner: factory.create_kept(), configuration: Mutex::default(), answers: Mutex::default() })
}

#[derive(PartialEq)]
enum Question {
    Validate(Text, Value),
    Upgrade(Text, u64, String),
}

struct Memo {
    inner: Arc<dyn Provider>,
    configuration: Mutex<Option<Value>>,
    /// The most recently used first.
    answers: Mutex<VecDeque<(Question, ValueResponse)>>,
}

impl Memo {
    async fn recall(&self, question: Question, ask: impl Future<Output = ValueResponse>) -> ValueResponse {
        let known = {
            let mut answers = lock(&self.answers);
            answers.iter().position(|(asked, _)| *asked == question).and_then(|at| answers.remove(at))
        };
        let answer = match known {
            Some((_, answer)) => answer,
            None => ask.await,
        };
        if !answer.diagnostics.has_errors() {
            let mut answers = lock(&self.answers);
            answers.push_front((question, answer.clone()));
            answers.truncate(REMEMBERED);
        }
        answer
    }
}

impl wrapping::Wrapper for Memo {
    async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        // A provider may validate more once it has a client.
        if lock(&self.configuration).replace(request.config.clone()).as_ref() != Some(&request.config) {
            lock(&self.answers).clear();
        }
        self.inner.configure(request).await
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        if request.mode != Mode::Managed {
            return self.inner.validate(request).await;
        }
        let question = Question::Validate(request.type_name.clone(), request.config.clone());
        let ask = async { ValueResponse::default().diagnostics(self.inner.validate(request).await) };
        self.recall(question, ask).await.diagnostics
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        let Ok(json) = request.stored.json().map(String::from) else {
            return self.inner.upgrade_state(request).await;
        };
        let question = Question::Upgrade(request.type_name.clone(), request.version, json);
        self.recall(question, self.inner.upgrade_state(request)).await
    }

    pass_on!(apply(request: ApplyRequest) -> ApplyResponse;);
    pass_on!(lookups);
    pass_on!();
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use planproof_model::Diagnostic;
    use planproof_model::schema::ProviderSchema;

    use super::*;

    /// It refuses `false`, and counts what it is asked.
    struct Counting(Arc<AtomicUsize>);

    #[async_trait]
    impl Provider for Counting {
        async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
            Ok(Arc::default())
        }

        async fn validate(&self, request: ValidateRequest) -> Diagnostics {
            self.0.fetch_add(1, Relaxed);
            (request.config == false.into()).then(|| Diagnostic::error("Refused", "")).into_iter().collect()
        }
    }

    #[test]
    fn only_an_acceptance_of_the_same_configuration_is_remembered() {
        let asked = Arc::<AtomicUsize>::default();
        let counted = asked.clone();
        let provider = remembering(Arc::new(move || Counting(counted.clone()))).create();
        for (config, count) in [(true, 1), (true, 1), (false, 2), (false, 3), (true, 3)] {
            let mut context = std::task::Context::from_waker(std::task::Waker::noop());
            let request = ValidateRequest::default().mode(Mode::Managed).config(config);
            let verdict = provider.validate(request).as_mut().poll(&mut context);
            assert_eq!((verdict.map(|it| it.has_errors()), asked.load(Relaxed)), ((!config).into(), count));
        }
    }
}
