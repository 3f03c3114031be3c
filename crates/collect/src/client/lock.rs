//! Locking without a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing that these locks guard is ever left half changed, so poisoning is ignored.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
