//! The pool of threads that reads, renders and checks.

use rayon::ThreadPoolBuilder;

use crate::limits;
use crate::source::Problem;

const MOST_THREADS: usize = 256;

/// Without `jobs`, one thread for each core.
pub fn pool(jobs: Option<usize>) -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().num_threads(jobs.unwrap_or(0).min(MOST_THREADS)).stack_size(limits::STACK_BYTES)
}

/// Starts the pool that all parallel work uses by default. The calling thread is one of it.
pub fn start(jobs: Option<usize>) -> Result<(), Problem> {
    pool(jobs)
        .use_current_thread()
        .build_global()
        .map_err(|error| Problem::new(format!("cannot start threads: {error}")))
}
