//! A bound on work that threads share.

use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Budget {
    limit: usize,
    spent: AtomicUsize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: AtomicUsize::new(0) }
    }

    /// Tells whether it sufficed.
    pub fn spend(&self, amount: usize) -> bool {
        self.spent.fetch_add(amount, Ordering::Relaxed);
        !self.is_exceeded()
    }

    pub fn is_exceeded(&self) -> bool {
        self.spent.load(Ordering::Relaxed) > self.limit
    }
}
