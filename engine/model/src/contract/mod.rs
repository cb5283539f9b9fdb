//! What Terraform requires of a provider's answers, as pure functions.

use crate::Path;

/// One way in which a provider's answer breaks the contract.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// Where in the object.
    pub path: Path,
}
