//! How conditions came out.

use serde::{Deserialize, Serialize};

/// How the conditions of one resource instance, output, variable or check block came out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// As `expect_failures` names it, with module and keys: `var.x`, `output.y`, `check.z`, `a.b[0]`.
    /// The diagnostic of a failed condition has the same `address`.
    pub address: String,
    /// The worst of its conditions.
    pub status: CheckStatus,
    /// The messages of those that failed.
    pub failures: Vec<String>,
}

/// What came of a condition, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CheckStatus {
    /// It holds.
    Pass,
    /// It cannot be told yet.
    Unknown,
    /// It does not hold.
    Fail,
    /// It could not be evaluated.
    Error,
}
