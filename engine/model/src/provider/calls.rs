//! The calls that a provider answers.

use std::ops::ControlFlow;
use std::sync::Arc;

use async_trait::async_trait;

use super::messages::*;
use super::state_store::{StoreRequest, StoreResponse};
use crate::schema::ProviderSchema;
use crate::{Diagnostic, Diagnostics, Value};

/// Declares `Provider` and `Wrapper` from one list, so that a new call is in both.
macro_rules! calls {
    ($(#[$doc:meta])* pub trait Provider {
        $(#[$schema_doc:meta])* async fn schema(&self) -> $schema:ty;
        $($(#[$call_doc:meta])* async fn $call:ident(&self $(, $name:ident: $ty:ty)* $(,)?) $(-> $answer:ty)? $default:block)*
    }) => {
        $(#[$doc])*
        #[async_trait]
        #[expect(unused_variables, reason = "the defaults ignore their requests")]
        pub trait Provider: Send + Sync + 'static {
            $(#[$schema_doc])*
            async fn schema(&self) -> $schema;

            $($(#[$call_doc])* async fn $call(&self $(, $name: $ty)*) $(-> $answer)? $default)*
        }

        /// A provider that stands in front of others. It has the calls of [`Provider`] and no defaults, so one that is
        /// forgotten is a compile error.
        ///
        /// ```compile_fail,E0046
        /// # use planproof_model::{Diagnostics, provider::wrapping, schema::ProviderSchema};
        /// struct Forgetful;
        ///
        /// impl wrapping::Wrapper for Forgetful {
        ///     async fn schema(&self) -> Result<std::sync::Arc<ProviderSchema>, Diagnostics> { Ok(Default::default()) }
        /// }
        /// ```
        pub trait Wrapper: Send + Sync + 'static {
            $(#[$schema_doc])*
            fn schema(&self) -> impl Future<Output = $schema> + Send;

            $($(#[$call_doc])* fn $call(&self $(, $name: $ty)*) -> impl Future<Output = calls!(@answer $($answer)?)> + Send;)*
        }

        #[diagnostic::do_not_recommend]
        #[async_trait]
        impl<T: Wrapper> Provider for T {
            async fn schema(&self) -> $schema {
                Wrapper::schema(self).await
            }

            $(async fn $call(&self $(, $name: $ty)*) $(-> $answer)? {
                Wrapper::$call(self $(, $name)*).await
            })*
        }
    };
    (@answer) => { () };
    (@answer $answer:ty) => { $answer };
}

calls! {
    /// A Terraform provider. Only `schema` must be written: by default, validation and configuration
    /// accept anything, and every other call answers that it is not supported.
    pub trait Provider {
        /// All of its schemas, identities included. The engine asks in each phase, so keep the answer.
        async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics>;

        /// Checks the `provider` block.
        async fn validate_provider(&self, config: Value) -> Diagnostics {
            Diagnostics::new()
        }

        /// Checks a resource, data, ephemeral, list or action block.
        async fn validate(&self, request: ValidateRequest) -> Diagnostics {
            Diagnostics::new()
        }

        /// Takes the `provider` block. It is called once in each phase that needs the provider.
        async fn configure(&self, request: ConfigureRequest) -> Diagnostics {
            Diagnostics::new()
        }

        /// Brings a stored object to the current schema. It is called for every stored object.
        async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
            ValueResponse::default().diagnostics(unsupported("upgrading state"))
        }

        /// Brings a stored identity to the current identity schema.
        async fn upgrade_identity(&self, request: UpgradeRequest) -> ValueResponse {
            ValueResponse::default().diagnostics(unsupported("upgrading identities"))
        }

        /// Takes over an object of another resource type.
        async fn move_state(&self, request: MoveRequest) -> ReadResponse {
            ReadResponse::default().diagnostics(unsupported("moving state between resource types"))
        }

        /// Refreshes an object. A null state means that it is gone.
        async fn read(&self, request: ReadRequest) -> ReadResponse {
            ReadResponse::default().diagnostics(unsupported("managed resources"))
        }

        /// Plans a creation, an update or, if it asked to, a deletion.
        async fn plan(&self, request: PlanRequest) -> PlanResponse {
            PlanResponse::default().diagnostics(unsupported("managed resources"))
        }

        /// Creates (null prior state), deletes (null planned state) or updates an object.
        async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
            ApplyResponse::default().state(request.prior).diagnostics(unsupported("managed resources"))
        }

        /// Finds existing objects by id or identity.
        async fn import(&self, request: ImportRequest) -> ImportResponse {
            ImportResponse::default().diagnostics(unsupported("import"))
        }

        /// Says what configuration suits the imported object in the request's `config`.
        async fn generate_config(&self, request: ConfigRequest) -> ValueResponse {
            ValueResponse::default().diagnostics(unsupported("generating configuration"))
        }

        /// Reads a data source.
        async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
            ValueResponse::default().diagnostics(unsupported("data sources"))
        }

        /// Opens an ephemeral resource.
        async fn open_ephemeral(&self, request: ConfigRequest) -> EphemeralResponse {
            EphemeralResponse::default().diagnostics(unsupported("ephemeral resources"))
        }

        /// Extends an ephemeral resource's life. The response's `value` is not used.
        async fn renew_ephemeral(&self, request: EphemeralRequest) -> EphemeralResponse {
            EphemeralResponse::default().diagnostics(unsupported("renewing ephemeral resources"))
        }

        /// Closes an ephemeral resource.
        async fn close_ephemeral(&self, request: EphemeralRequest) -> Diagnostics {
            Diagnostics::new()
        }

        /// Calls a function. The provider need not be configured.
        async fn call_function(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
            Err(FunctionError::new("This provider does not support functions."))
        }

        /// Plans an action. The response's `value` is not used.
        async fn plan_action(&self, request: ConfigRequest) -> ValueResponse {
            ValueResponse::default().diagnostics(unsupported("actions"))
        }

        /// Runs an action, reporting its progress as it goes.
        async fn invoke_action(&self, request: ConfigRequest, progress: &mut (dyn FnMut(String) + Send)) -> Diagnostics {
            unsupported("actions")
        }

        /// Lists existing objects one by one, until there are no more or `found` breaks.
        async fn list(
            &self,
            request: ListRequest,
            found: &mut (dyn FnMut(ListResult) -> ControlFlow<()> + Send),
        ) -> Diagnostics {
            unsupported("list resources")
        }

        /// Does one operation on a state store.
        async fn state_store(&self, request: StoreRequest) -> StoreResponse {
            StoreResponse::default().diagnostics(unsupported("state stores"))
        }

        /// Asks calls under way to end soon.
        async fn stop(&self) {}

        /// Marks the end of a validation, plan or apply, where Terraform would end the provider's process.
        async fn end_phase(&self) {}
    }
}

fn unsupported(feature: &str) -> Diagnostics {
    Diagnostic::error("Unsupported provider feature", format!("This provider does not support {feature}.")).into()
}
