//! What a binary serves. It is asked once, for all of a plugin's processes.

use std::sync::Arc;

use planproof_model::schema::ProviderSchema;
use planproof_model::{Diagnostic, Diagnostics};

use super::no_errors;
use super::process::{Failure, Process};
use crate::proto::{self, calls};
use crate::translate::read_schema::SchemaReader;
use crate::translate::{Subject, Types};

pub(super) struct Catalog {
    schema: Arc<ProviderSchema>,
    reader: SchemaReader,
    /// Some providers work only after they have been asked for their schema.
    pub ask_each_process: bool,
}

impl Catalog {
    pub(super) async fn fetch(process: &Arc<Process>) -> Result<Self, Diagnostics> {
        let schemas = process.call::<calls::GetProviderSchema>(&[proto::Empty {}]).await?;
        let mut warnings = no_errors(&schemas.diagnostics)?;
        if schemas.provider.is_none() {
            return Err(invalid("It has no schema for the provider block."));
        }
        let identities = match process.call::<calls::GetResourceIdentitySchemas>(&[proto::Empty {}]).await {
            Err(Failure::Unimplemented(_)) => Default::default(),
            answer => answer?,
        };
        warnings.extend(no_errors(&identities.diagnostics)?);

        let ask_each_process = !schemas.server_capabilities.as_ref().is_some_and(|it| it.get_provider_schema_optional);
        let reader = SchemaReader::new(process.protocol);
        let schema = Arc::new(reader.provider(schemas, identities.identity_schemas).warnings(warnings));
        Ok(Self { schema, reader, ask_each_process })
    }

    pub(super) fn schema(&self) -> Result<&Arc<ProviderSchema>, Diagnostics> {
        self.reader.fault().map_or(Ok(&self.schema), |fault| Err(invalid(fault)))
    }

    pub(super) fn types(&self, subject: Subject<'_>) -> Result<Types, Diagnostics> {
        let types = Types::of(&self.schema, subject);
        // Only now has the subject's schema been read.
        self.schema().and(types)
    }
}

fn invalid(fault: &str) -> Diagnostics {
    Diagnostic::error("Provider returned an invalid schema", fault).into()
}
