//! `provisioner` blocks.

use std::sync::Arc;

use planproof_model::Span;

use crate::syntax::Body;

/// A `provisioner` block of a resource, or of a `removed` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Provisioner {
    /// Its label.
    pub kind: ProvisionerKind,
    /// The arguments of its kind.
    pub body: Arc<Body>,
    /// Its `connection` block, laid over that of its resource.
    pub connection: Option<Arc<Body>>,
    /// `when = destroy`.
    pub at_destroy: bool,
    /// `on_failure = continue`.
    pub may_fail: bool,
    /// The header.
    pub span: Span,
}

/// The provisioners that are built into Terraform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProvisionerKind {
    /// `local-exec`.
    LocalExec,
    /// `remote-exec`.
    RemoteExec,
    /// `file`.
    File,
}

impl ProvisionerKind {
    pub(super) const ALL: [Self; 3] = [Self::LocalExec, Self::RemoteExec, Self::File];

    /// As a block's label spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::LocalExec => "local-exec",
            Self::RemoteExec => "remote-exec",
            Self::File => "file",
        }
    }
}
