//! Gets a test file's `provider` and `mock_provider` blocks ready for use.

use std::sync::Arc;

use planproof_lang::config::ProviderName;
use planproof_lang::config::testing::TestProvider;
use planproof_lang::decode::{decode, references};
use planproof_model::address::{ModulePath, ProviderConfig, ProviderSource};
use planproof_model::provider::{ConfigureRequest, Provider};
use planproof_model::{Diagnostic, Diagnostics, Value};

use super::Messages;
use super::job::work;
use super::scope::Bindings;
use super::stand_ins::{Kind, Supplied};
use super::variables::Variables;
use crate::Harness;
use crate::harness::BEHIND_MOCKS;

pub(super) struct Preparation<'p, 'a> {
    pub harness: &'p Harness,
    pub variables: &'p mut Variables<'a>,
    /// What the block sees. Without them, it sees the file's variables and runs.
    pub bindings: Option<&'p Bindings>,
    pub messages: &'p mut Messages,
}

impl Preparation<'_, '_> {
    /// The errors are empty if the provider itself refused, which is among the messages.
    pub fn prepare(
        mut self,
        name: &ProviderName,
        source: &ProviderSource,
        provider: &TestProvider,
    ) -> Result<Arc<Supplied>, Diagnostics> {
        let alias =
            if provider.mock.is_some() { BEHIND_MOCKS.into() } else { format!("{name} of the test file").into() };
        let address = ProviderConfig { module: ModulePath::ROOT, source: source.clone(), alias: Some(alias) };
        let kind = match &provider.mock {
            Some(data) => Kind::mocked(data, self.variables)?,
            None => Kind::Configured(self.configure(provider, address.clone())?),
        };
        Ok(Arc::new(Supplied { address, kind }))
    }

    fn configure(
        &mut self,
        TestProvider { block, .. }: &TestProvider,
        address: ProviderConfig,
    ) -> Result<Value, Diagnostics> {
        let detail = format!("The suite has no provider {}.", address.source);
        let missing = || Diagnostic::error("Missing required provider", detail).at(&block.span);
        let provider = work(self.harness, async move |run| run.engine.providers.get(&address)).0.flatten();
        let provider = provider.ok_or_else(missing)?;
        let asked = provider.clone();
        let (schema, outcome) = work(self.harness, async move |_| asked.schema().await);
        let schema = schema.unwrap_or_else(|| Err(outcome.diagnostics().clone()))?;
        let schema = &schema.provider.block;
        let bindings = match self.bindings {
            Some(bindings) => bindings.clone(),
            None => self.variables.bindings(&references(&block.body, schema)?)?,
        };
        let config = decode(&block.body, schema, &self.variables.scope(&bindings))?;

        let (secret, span) = (schema.mark_secrets(&config), block.span.clone());
        self.variables.secrets.push(secret.clone());
        let (secrets, version) = (self.variables.secrets.clone(), span.dialect().version());
        let (_, outcome) = work(self.harness, async move |run| {
            let request = ConfigureRequest::default().terraform_version(version).config(secret.unmarked_deep());
            run.record.trace.marked.extend(secrets);
            run.record.diagnostics.extend(configure(&*provider, request).await.into_iter().map(|said| said.at(&span)));
        });
        self.messages.add_from(&outcome);
        if outcome.diagnostics().has_errors() { Err(Diagnostics::new()) } else { Ok(config) }
    }
}

async fn configure(provider: &dyn Provider, request: ConfigureRequest) -> Diagnostics {
    let said = provider.configure(request).await;
    provider.end_phase().await;
    said
}
