//! Turning a provider's panic into text, without the usual message on standard error.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static WHERE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// The result of `call`, or its panic's message and place.
pub(super) fn catch<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    CATCHING.set(outer);
    result.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        format!("{}{}", message.unwrap_or("(no message)"), WHERE.take())
    })
}

/// Panics anywhere else still go to the hook that was there before.
fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CATCHING.get() {
            return previous(info);
        }
        let place = info.location().map(|place| format!("\nat {place}")).unwrap_or_default();
        let stack = Backtrace::capture();
        WHERE.set(if stack.status() == BacktraceStatus::Captured { format!("{place}\n{stack}") } else { place });
    }));
}
