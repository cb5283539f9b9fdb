//! The mycloud binary under the real Terraform, and mycloud's own tests on its twin in Python.

#[path = "../mycloud/features.rs"]
mod features;
mod terraform;

use std::sync::LazyLock;

use planproof_fixtures::peers;
use planproof_plugin::Plugin;

/// The provider that `features` tests here.
fn provider() -> Plugin {
    const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/python/terraform-provider-mycloud.py");
    static PYTHON: LazyLock<Plugin> = LazyLock::new(|| Plugin::at(peers::root().join("venv/bin/python")).arg(SCRIPT));
    PYTHON.clone()
}
