//! Bounds the work that a schema can ask for one object. Counting steps gives the same result on every machine.

use std::cell::Cell;

use crate::limits;

pub struct Budget(Cell<usize>);

/// No steps are left.
pub struct Spent;

impl Budget {
    pub fn for_bytes(bytes: usize) -> Self {
        let steps = limits::SCHEMA_STEPS.saturating_add(bytes.saturating_mul(limits::SCHEMA_STEPS_PER_BYTE));
        Self(Cell::new(steps))
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Spent> {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or(Spent)
    }

    /// For reading or making so much text.
    pub fn spend_bytes(&self, bytes: usize) -> Result<(), Spent> {
        self.spend(1 + bytes / 4)
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
