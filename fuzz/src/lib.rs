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

// Each module uses only those above it.
mod error;

mod lock;

mod pattern;

mod property;

mod dice;

mod interrupt;

mod case;

mod settings;

mod trace;

mod knowledge;

mod generate;

mod execute;

mod properties;

mod findings;

mod search;

mod report;

mod builder;

pub use builder::Fuzz;
pub use error::Error;
pub use execute::{Swept, sweep};
pub use findings::{
    CodeReached, Coverage, Finding, Leftover, Message, Report, Request, Severity, Sighting, Step, Usage,
};
#[doc(hidden)] // for the `planproof` command
pub use interrupt::Interrupts;
pub use property::Property;
pub use settings::{Exemption, Hooks, Progress};
pub use trace::Action;
