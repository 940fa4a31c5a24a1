//! The progress bar of a slow run.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// By default it shows nothing.
#[derive(Default)]
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn on_stderr() -> Self {
        let style = ProgressStyle::with_template("Rendering {bar:30} {pos}/{len}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(Some(ProgressBar::hidden().with_style(style)))
    }

    pub(super) fn expect(&self, applications: usize) {
        if let Some(bar) = &self.0 {
            bar.set_length(bar.length().unwrap_or(0) + applications as u64);
        }
    }

    pub(super) fn counted<T>(&self, work: impl FnOnce() -> T) -> T {
        let result = work();
        if let Some(bar) = &self.0 {
            if bar.is_hidden() && bar.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.inc(1);
        }
        result
    }

    pub(super) fn finish(&self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
