//! Builds a Go provider with coverage, without changing its source, and tells which of its code was reached.
//!
//! ```no_run
//! use planproof_gocover::{Counters, build};
//!
//! let built = build("../terraform-provider-cloud".as_ref(), "out".as_ref())?;
//! let counters = Counters::new(&built.code)?;
//! let (name, value) = counters.variable();
//! // Run `built.binary` with that variable, in any number of processes.
//! let reached = counters.take()?;
//! if let Some(own) = built.code.own_blocks("cloud_queue") {
//!     println!("{} of {} statements", built.code.statements(&own.within(&reached)), built.code.statements(&own));
//! }
//! std::fs::write("out/cover.out", built.code.profile(&reached))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocks;
mod checkout;
mod code;
mod constant;
mod counters;
mod report;

pub use blocks::Blocks;
pub use checkout::{Built, Error, build};
pub use code::{Block, Code, Function, SourceFile};
pub use constant::{Comparison, Constant, Literal};
pub use counters::Counters;
pub use report::Gap;
