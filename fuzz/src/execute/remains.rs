//! Objects that could not be destroyed.

use planproof::suite::Messages;
use planproof::{Failure, State};

pub(crate) struct Remains {
    /// Each one's address or type, and its id.
    pub objects: Vec<String>,
    pub reason: String,
    /// A state that holds them, unless the provider lost them.
    pub state: Option<State>,
}

impl Remains {
    pub(super) fn in_state(state: State, failure: &Failure) -> Self {
        Self { objects: describe(&state, |_| true), reason: first_error(failure), state: Some(state) }
    }
}

pub(super) fn describe(state: &State, is_listed: impl Fn(&str) -> bool) -> Vec<String> {
    let describe = |address: String| match state.get(&address).as_ref().and_then(|object| object.get("id")) {
        Some(id) => format!("{address} (id {id})"),
        None => address,
    };
    state.addresses().map(ToString::to_string).filter(|it| is_listed(it)).map(describe).collect()
}

pub(super) fn first_error(failure: &Failure) -> String {
    Messages::of(failure).errors().next().map(|error| error.summary.clone()).unwrap_or_default()
}
