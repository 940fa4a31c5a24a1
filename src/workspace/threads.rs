//! The pool of threads that reads, renders and checks.

use rayon::ThreadPoolBuilder;

use crate::span::InputError;
use crate::{knowledge, limits};

const MAX_THREADS: usize = 256;

/// Without `jobs`, one thread for each core.
pub fn pool(jobs: Option<usize>) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0).min(MAX_THREADS)).stack_size(limits::STACK_BYTES)
}

/// Starts the pool that all parallel work uses by default. The calling thread is one of it.
pub fn start(jobs: Option<usize>) -> Result<(), InputError> {
    pool(jobs)
        .use_current_thread()
        .build_global()
        .map_err(|error| InputError::new(format!("cannot start threads: {error}")))?;
    rayon::spawn(knowledge::preload);
    Ok(())
}
