//! Finds a Terraform provider's lifecycle bugs from its schema, and shrinks each to the shortest
//! history that shows it.
//!
//! ```no_run
//! # fn fuzz(cloud: impl planproof_model::provider::ProviderFactory) {
//! use planproof_fuzz::Fuzz;
//!
//! Fuzz::new(cloud).resource("cloud_queue").values("cloud_queue.name", "[a-z]{1,8}").run();
//! # }
//! ```
//!
//! The provider is a function that makes an in-process one, or a binary: `planproof_plugin::Plugin::at(path)`.
//! [`Property`] lists what is checked, and [`Hooks`] what the fuzzer can do with access to the API.

mod error;
mod lock;
mod pattern;
mod property;

// What a case is.
mod conceal;
mod hcl;
mod history;
mod input;
mod outline;

// Making, running and shrinking cases.
mod execute;
mod generate;
mod shrink;

// A whole run.
mod builder;
mod campaign;
mod causes;
mod explore;
mod interrupt;
mod investigate;
mod report;
mod settings;
mod subject;

pub use builder::Fuzz;
pub use error::Error;
#[doc(hidden)] // for the `planproof` command
pub use interrupt::Interrupts;
pub use property::Property;
pub use report::{Action, Coverage, Finding, Leftover, Message, Progress, Report, Severity, Step};
pub use settings::{Exemption, Hooks};
