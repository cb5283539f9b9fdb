//! What an expression is evaluated against.

use std::sync::Arc;

use planproof_model::provider::FunctionError;
use planproof_model::schema::Function;
use planproof_model::{Diagnostic, Span, Value};

use crate::{Host, Ledger, Memo, Reference};

/// Is given the place of a condition, and its value.
pub type BranchObserver = dyn Fn(&Span, bool) + Send + Sync;

/// Gives references their values, and reaches providers' functions.
pub trait Scope {
    /// The value of the reference's target. The evaluator applies the steps after it.
    ///
    /// An error fails the whole expression, even inside `try` or in the branch not taken.
    fn resolve(&self, reference: &Reference) -> Result<Value, Diagnostic>;

    /// The value of `target[key]`, for a scope that can give it without making the whole target. The key is known and
    /// has no marks. After `None`, [`resolve`](Self::resolve) is asked.
    fn resolve_instance(&self, _reference: &Reference, _key: &Value) -> Option<Value> {
        None
    }

    /// Where costly results are kept for the next instance, and a number for the module instance that this is.
    fn memo(&self) -> Option<(&Memo, usize)> {
        None
    }

    /// What all the expressions of this plan or apply have built, for a scope that limits that.
    fn ledger(&self) -> Option<&Ledger> {
        None
    }

    /// Who is to hear which way each conditional went.
    fn branch_observer(&self) -> Option<&BranchObserver> {
        None
    }

    /// The world outside the configuration.
    fn host(&self) -> &dyn Host;

    /// The signature of `provider::{provider}::{name}`.
    fn provider_function(&self, provider: &str, name: &str) -> Result<Arc<Function>, Diagnostic> {
        Err(unknown_provider(provider, name))
    }

    /// Calls a provider's function. The arguments suit its signature and have no marks.
    fn call_provider_function(
        &self,
        provider: &str,
        name: &str,
        _arguments: Vec<Value>,
    ) -> Result<Value, FunctionError> {
        Err(FunctionError::new(format!("provider::{provider}::{name} cannot be called here")))
    }
}

/// The error for a call to a function of a provider that the module does not require.
pub fn unknown_provider(provider: &str, name: &str) -> Diagnostic {
    let detail = format!(
        "There is no function named \"provider::{provider}::{name}\". Ensure that provider name {provider:?} is \
             declared in this module's required_providers block, and that this provider offers a function named \
             {name:?}."
    );
    Diagnostic::error("Unknown provider function", detail)
}
