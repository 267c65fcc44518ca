//! Stopping work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// A flag that stops an experiment or a fit, which then gives [`Error::Cancelled`]. Clones share it.
///
/// ```
/// use xigua_core::{CancellationToken, Error};
///
/// let token = CancellationToken::default();
/// token.clone().cancel();
/// assert_eq!(token.check(), Err(Error::Cancelled));
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

impl CancellationToken {
    /// Asks all work that has this token to stop. It cannot be undone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the work may go on.
    ///
    /// # Errors
    /// [`Error::Cancelled`], once [`cancel`](Self::cancel) has been called.
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
