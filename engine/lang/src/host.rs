//! The world outside the configuration.

use std::time::SystemTime;

use planproof_model::Value;
use planproof_model::provider::FunctionError;

use crate::files::Files;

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
