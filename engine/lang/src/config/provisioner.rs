//! `provisioner` blocks.

use std::sync::Arc;

use planproof_model::{Diagnostic, Diagnostics, Span, Text};

use super::Module;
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

/// What a provisioner's label names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProvisionerKind {
    /// `local-exec`.
    LocalExec,
    /// `remote-exec`.
    RemoteExec,
    /// `file`.
    File,
    /// One that is not built into Terraform. Only a `removed` block of a loaded configuration can have it.
    Plugin(Text),
}

impl ProvisionerKind {
    pub(super) fn named(name: &Text) -> Self {
        let mut built_in = [Self::LocalExec, Self::RemoteExec, Self::File].into_iter();
        built_in.find(|kind| kind.name() == name.as_str()).unwrap_or_else(|| Self::Plugin(name.clone()))
    }

    /// As a block's label spells it.
    pub fn name(&self) -> &str {
        match self {
            Self::LocalExec => "local-exec",
            Self::RemoteExec => "remote-exec",
            Self::File => "file",
            Self::Plugin(name) => name,
        }
    }
}

impl Provisioner {
    /// The error for one that needs a plugin.
    pub fn missing_plugin(&self) -> Option<Diagnostic> {
        let ProvisionerKind::Plugin(name) = &self.kind else { return None };
        let detail = format!(
            "This configuration requires provisioner plugin {name:?}, which isn't available. planproof knows \
             \"local-exec\", \"remote-exec\" and \"file\", and loads no provisioner plugins."
        );
        Some(Diagnostic::error("Missing required provisioner plugin", detail).at(&self.span))
    }
}

/// Terraform looks for that of a `removed` block only when it is to run.
pub(super) fn refuse_plugins(root: &Module, diagnostics: &mut Diagnostics) {
    let resources = root.tree().flat_map(|module| module.resources.values());
    diagnostics.extend(resources.flat_map(|it| &it.provisioners).filter_map(Provisioner::missing_plugin));
}
