//! Loads a folder of configuration, and the modules that it calls, as statically checked data.
//!
//! ```
//! use std::sync::Arc;
//! use planproof_lang::config::{LoadOptions, load};
//! use planproof_lang::files::Memory;
//!
//! let files = Memory::from_iter([("main.tf", r#"resource "cloud_queue" "q" { name = "sales" }"#)]);
//! let config = load(Arc::new(files), &LoadOptions::default())?;
//! let queue = config.root.resources.values().next().unwrap();
//! assert_eq!(queue.provider.source.name, "cloud");
//! # Ok::<(), planproof_model::Diagnostics>(())
//! ```

mod address;
#[doc(hidden)]
pub mod address_parts;
mod branches;
mod constants;
mod dropped;
mod folder;
mod init;
mod inputs;
#[doc(hidden)] // for `init`
pub mod installed;
mod instances;
mod links;
mod load;
mod module;
mod options;
mod overrides;
mod passing;
mod provisioner;
mod read;
mod resource;
mod source;
mod source_address;
pub mod testing;
mod variable;
mod version;
mod wiring;

pub use address::{Address, AddressExpr, parse_instance};
pub use inputs::{Inputs, RootValues};
pub use instances::{ProviderKey, provider_instances};
pub use load::load;
pub use module::{
    Call, Check, Config, Import, ImportBy, Local, Module, Moved, Output, PassedProvider, ProviderBlock, ProviderName,
    Removed, RequiredProvider, StateStore,
};
pub use options::{LoadOptions, dialect_or_environment};
pub use provisioner::{Provisioner, ProvisionerKind};
pub use resource::{ActionTrigger, Condition, Dependency, Event, Lifecycle, Repetition, Resource};
pub use variable::{Provenance, Variable};
pub use version::TERRAFORM_VERSION;
pub use wiring::provider_not_present;
