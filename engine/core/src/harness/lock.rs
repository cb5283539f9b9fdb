//! The one way in which the harness takes a lock.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic under one of the harness's locks leaves nothing half done, and clean-up must still run.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
