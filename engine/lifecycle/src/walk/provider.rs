//! Validating and configuring a provider.

use planproof_lang::config::ProviderBlock;
use planproof_lang::decode::{decode, span_of};
use planproof_model::address::ProviderConfig;
use planproof_model::provider::ConfigureRequest;
use planproof_model::schema::Block;
use planproof_model::{Diagnostic, Diagnostics, Value};

use crate::context::Walk;
use crate::tasks::{Outcome, TaskId};
use crate::values::{Phase, ROOT_FRAME, Site};

impl Walk<'_> {
    pub(super) async fn provider(
        &self,
        task: TaskId,
        address: &ProviderConfig,
        block: Option<&ProviderBlock>,
    ) -> Outcome {
        let site = Site::of(block.and_then(|_| self.store.frames(task).first().copied()).unwrap_or(ROOT_FRAME));
        let Some(repeated) = block.filter(|block| block.for_each.is_some()) else {
            return self.provider_instance(address, block, &site).await;
        };
        let mut outcome = Ok(());
        for (key, value) in &repeated.instances {
            let site = Site { key: Some(key.clone().into()), each_value: Some(value.clone()), ..site.clone() };
            // One provider validates for all.
            let instance = if self.phase() == Phase::Validate { address.clone() } else { address.instance(key) };
            outcome = outcome.and(Box::pin(self.provider_instance(&instance, block, &site)).await);
        }
        outcome
    }

    async fn provider_instance(&self, address: &ProviderConfig, block: Option<&ProviderBlock>, site: &Site) -> Outcome {
        let connection = self.take(self.store.connections.open(self.engine, address).await)?;
        let schema = &connection.schema.provider.block;
        let validating = self.phase() == Phase::Validate;
        let config = match (self.engine.overrides.as_ref().and_then(|it| it.provider_config(address, schema)), block) {
            (Some(config), _) => self.take(config)?,
            // An empty block may be waiting for its values from elsewhere, so it is not validated yet.
            (None, _)
                if validating
                    && block.is_none_or(|block| block.body.attributes.is_empty() && block.body.blocks.is_empty()) =>
            {
                return Ok(());
            }
            (None, None) => self.explain_absence(address, None, self.take(without_block(schema)))?,
            (None, Some(block)) => self.with_scope(site, |scope| decode(&block.body, schema, scope)).await?,
        };
        if let Some(block) = block.filter(|_| self.phase() == Phase::Import && !config.is_wholly_known()) {
            let detail =
                format!("The configuration for {address} depends on values that cannot be determined until apply.");
            return Err(self.fail(Diagnostic::error("Invalid provider configuration", detail).at(&block.span)));
        }

        let config = self.unmark(&schema.mark_secrets(&config));
        let report = |mut said: Diagnostics| {
            for diagnostic in said.iter_mut() {
                let path = diagnostic.path.clone().unwrap_or_default();
                diagnostic.span = block.map(|block| span_of(&block.body, schema, &path));
                diagnostic.address = Some(address.to_string());
            }
            self.explain_absence(address, block, self.say(said))
        };
        report(connection.provider().validate_provider(config.clone()).await)?;
        if validating {
            return Ok(());
        }
        let version = self.store.configuration.config.root.dialect.version();
        let request = ConfigureRequest::default().terraform_version(version).config(config);
        report(connection.provider().configure(request.client(self.client())).await)
    }

    fn explain_absence<T>(
        &self,
        address: &ProviderConfig,
        block: Option<&ProviderBlock>,
        outcome: Outcome<T>,
    ) -> Outcome<T> {
        if outcome.is_err() && block.is_none() {
            let detail = format!(
                "Provider \"{}\" requires explicit configuration. Add a provider block to the root module and \
                 configure the provider's required arguments as described in the provider documentation.",
                address.source
            );
            self.fail(Diagnostic::error("Invalid provider configuration", detail));
        }
        outcome
    }
}

fn without_block(schema: &Block) -> Result<Value, Diagnostics> {
    let missing = |(name, _)| {
        Diagnostic::error("Missing required argument", format!("The argument {name:?} is required, but was not set."))
    };
    let errors: Diagnostics = schema.attributes().filter(|(_, attribute)| attribute.required).map(missing).collect();
    if errors.is_empty() { Ok(schema.empty_value()) } else { Err(errors) }
}
