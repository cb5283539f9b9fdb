//! Terraform's engine as a library: load, validate, plan, apply, import and refresh, over a state and some providers.
//!
//! It destroys nothing by itself and asserts nothing. Its futures are `Send`, and need a tokio runtime with timers only
//! if an ephemeral resource asks to be renewed. For tests there is the `Harness` of the crate `planproof`, which has
//! this crate as `planproof::engine`.
//!
//! ```
//! use planproof_engine::{Configuration, Engine, Factories, LiveState, Plan, PlanOptions};
//!
//! # tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
//! # let folder = tempfile::tempdir()?;
//! # let folder = folder.path();
//! std::fs::write(folder.join("main.tf"), r#"resource "terraform_data" "a" { input = "one" }"#)?;
//! let engine = Engine::new(Factories::new()); // add your own with .with("cloud", Cloud::default)
//! let (configuration, state) = (Configuration::load(folder)?, LiveState::default());
//!
//! let (plan, report) = engine.plan(&configuration, &state.get(), PlanOptions::default()).await;
//! plan.ok_or(report.diagnostics)?.save(folder.join("saved.plan"))?;
//!
//! let plan = Plan::load(folder.join("saved.plan"), folder)?;
//! assert!(engine.apply(&plan, &state).await.diagnostics.is_empty());
//! assert_eq!(state.get().get("terraform_data.a.output"), Some("one".into()));
//! assert!(engine.apply(&plan, &state).await.diagnostics.has_errors(), "it is stale now");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! # })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each module depends only on those in the groups above its own.

mod action;
mod checks;
pub mod locator;
mod options;
#[doc(hidden)] // for our other crates
pub mod private_file;
mod providers;
mod provisioner;
mod schemas;

mod state;

mod builtin;

mod edges;
mod engine;

mod connections;

mod graph;
mod snapshot;

mod configuration;

mod plan;
mod values;

pub mod explain;
mod report;
mod tasks;

mod context;

mod instance;

mod moves;
mod walk;

mod operations;
mod state_store;

pub use action::{Action, Reason};
pub use builtin::builtin_provider;
pub use checks::{CheckResult, CheckStatus};
pub use configuration::Configuration;
#[doc(hidden)] // for test files
pub use context::message_text;
pub use engine::{Engine, Event, Progress, Work};
pub use options::{PlanMode, PlanOptions};
pub use plan::{Change, DeferredChange, Invocation, OutputChange, Plan, Relocations, Trigger};
pub use planproof_lang::config::{Inputs, LoadOptions, RootValues, TERRAFORM_VERSION};
pub use providers::{Factories, Overrides, Providers};
pub use report::{Generated, Report};
pub use schemas::ProviderSchemas;
pub use state::{Instance, LiveState, Object, Output, Place, State};
pub use state_store::StateStore;
pub use values::Values;

/// How many resource and module instances one configuration may have.
const MAX_INSTANCES: usize = 250_000;
