//! Installs modules and providers as `terraform init` does, and finds the providers again for the commands that follow.
//!
//! The lock file and the `.terraform` folder are Terraform's, so either program accepts what the other wrote.
//!
//! ```no_run
//! use std::sync::Arc;
//! use planproof_install::{Options, Request, install, installed};
//! use planproof_lang::{config, files::Disk};
//!
//! let config = config::load(Arc::new(Disk::new(".")), &Default::default())?;
//! let request = Request { folder: ".".as_ref(), config: &config, stored: [].into(), attached: [].into() };
//! let mut diagnostics = install(&request, &Options::default(), &mut |line| println!("{line}"));
//! for (provider, executable) in installed(&request, &mut diagnostics)? {
//!     println!("{provider} is {}", executable.display());
//! }
//! # Ok::<(), planproof_model::Diagnostics>(())
//! ```

mod choose;
mod environment;
mod fetch;
mod install;
mod installed;
mod lock_file;
mod modules;
mod package;
mod public_file;
mod request;
mod settings;
mod source;
mod version;

pub use choose::choose;
pub use environment::{Environment, platform};
pub use install::{Options, install, install_for_tests, install_in};
pub use installed::{check_lock_file, installed, installed_in, selections};
pub use modules::Modules;
pub use request::Request;
