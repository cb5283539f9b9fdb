//! The `expect_` methods of plans, outcomes and failures.

mod diagnostics;
mod matcher;
mod outcome;
mod plan;
mod values;

use std::fmt;

pub use matcher::Match;

/// An expectation that does not hold.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

impl fmt::Debug for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

type Verdict = Result<(), Mismatch>;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(Mismatch(otherwise())) }
}

/// The first few of some things, for a message.
fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    const MAX_LISTED: usize = 12;
    let mut shown: Vec<_> = items.into_iter().take(MAX_LISTED + 1).map(|item| item.to_string()).collect();
    shown.get_mut(MAX_LISTED).into_iter().for_each(|last| *last = "...".into());
    if shown.is_empty() { "none".into() } else { shown.join(", ") }
}

/// Defines each check twice: once to return its mismatch, and once to panic with it.
macro_rules! checks {
    ($($(#[$doc:meta])* fn $name:ident / $try_name:ident(&$this:ident $(, $argument:ident: $ty:ty)*) $body:block)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&self $(, $argument: $ty)*) -> Self {
            match self.$try_name($($argument),*) {
                Ok(this) => this,
                Err(mismatch) => panic!("{mismatch}"),
            }
        }

        #[doc = concat!("As [`", stringify!($name), "`](Self::", stringify!($name), "), returning the mismatch.")]
        pub fn $try_name(&$this $(, $argument: $ty)*) -> Result<Self, $crate::Mismatch> {
            let verdict: $crate::harness::checks::Verdict = $body;
            verdict.map(|()| $this.clone())
        }
    )*};
}
use checks;
