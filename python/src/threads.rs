//! The threads that compile. Python programs fork, and a child has none of its parent's.

use std::process;
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// With the process that it belongs to. A child must not drop its parent's, so none is ever dropped.
static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);

pub(crate) fn pool() -> Result<&'static ThreadPool, ThreadPoolBuildError> {
    let mut current = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match *current {
        Some((owner, pool)) if owner == process::id() => Ok(pool),
        _ => Ok(current.insert((process::id(), Box::leak(Box::new(ThreadPoolBuilder::new().build()?)))).1),
    }
}
