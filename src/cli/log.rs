//! `-v` and `-vv`: what is run and decided, on standard error.

use std::fmt::Debug;

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use super::output;

/// Events quote the repository, so they take the same way out as any other line.
struct Stderr;

impl<S: Subscriber> Layer<S> for Stderr {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let level = event.metadata().level().as_str().to_lowercase();
        event.record(&mut |_: &Field, message: &dyn Debug| output::print_note(&format!("{level}: {message:?}")));
    }
}

pub fn start(verbosity: u8) {
    let level = match verbosity {
        0 => return,
        1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    // It fails only where a program that embeds synclint has its own, which then gets the events.
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Stderr).with(own_events));
}
