//! Terraform's plan and apply lifecycle inside a test process.
//!
//! A [`Harness`] takes HCL and a provider, in-process or a binary, and does what Terraform would:
//! the same plan, the same calls, the same state and the same errors, each with its likely cause.
//!
//! ```
//! use planproof::Harness;
//!
//! let mut tf = Harness::new(); // add your own with .provider("cloud", Cloud::default)
//! tf.apply(r#"resource "terraform_data" "a" { input = "sales" }"#); // also proves the next plan empty
//! tf.plan(r#"resource "terraform_data" "a" { input = "support" }"#)
//!     .expect_update("terraform_data.a")
//!     .expect_known("terraform_data.a.id")
//!     .apply()
//!     .expect_value("terraform_data.a.output", "support");
//! // Dropping the harness destroys what is left.
//! ```

mod harness;
#[doc(hidden)] // for the fuzzer and the command
pub mod leftovers;
mod migration;
#[doc(hidden)] // for the command
pub mod render;
pub mod suite;

pub use harness::{Call, Failure, Harness, Import, Match, Mismatch, Outcome, Plan, Step, Trace};
#[doc(hidden)] // for the fuzzer
pub use migration::lacks_upgrader;
pub use migration::{Migration, MigrationReport};
pub use planproof_engine as engine;
use planproof_engine::locator;
#[doc(hidden)] // for the fuzzer and the command
pub use planproof_engine::private_file;
pub use planproof_engine::{Action, Change, DeferredChange, Invocation, OutputChange, Reason, State, Trigger, explain};
pub use planproof_lang::config::TERRAFORM_VERSION;
pub use planproof_model as model;
pub use planproof_model::provider::{Deferred, ProviderFactory};
pub use planproof_model::{Diagnostic, Diagnostics, Dialect, Origin, Severity, Type, Value};
pub use render::Renderer;
