//! Validating and configuring a provider.

use planproof_lang::config::{ProviderBlock, TERRAFORM_VERSION};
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
            (None, Some(block)) => {
                let site = Site::of(self.store.frames(task).first().copied().unwrap_or(ROOT_FRAME));
                self.with_scope(&site, |scope| decode(&block.body, schema, scope)).await?
            }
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
        let request = ConfigureRequest::default().terraform_version(TERRAFORM_VERSION).config(config);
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
