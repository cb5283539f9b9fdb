//! What an expression is evaluated against.

use std::sync::Arc;
use std::time::SystemTime;

use planproof_model::provider::FunctionError;
use planproof_model::schema::Function;
use planproof_model::{Diagnostic, Value};

use crate::files::Files;
use crate::{Ledger, Memo, Reference};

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

/// The files, clock and randomness that built-in functions use.
pub trait Host {
    /// The files that `file` and its kin read.
    fn files(&self) -> &dyn Files;

    /// Whether a plan is being applied. Until then `timestamp`, `uuid` and `bcrypt` give unknown values.
    fn is_applying(&self) -> bool;

    /// The time that `timestamp` gives.
    fn now(&self) -> SystemTime;

    /// The time that `plantimestamp` gives, or `None` while validating.
    fn plan_time(&self) -> Option<SystemTime>;

    /// Fills `bytes` at random.
    fn fill_random(&self, bytes: &mut [u8]);

    /// Is told each result that came from files, and may refuse it: see [`ResultHashes`](crate::functions::ResultHashes).
    fn check_result(&self, _function: &str, _arguments: &[Value], _result: &Value) -> Result<(), FunctionError> {
        Ok(())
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
