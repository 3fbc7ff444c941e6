//! Logs, on standard error, filtered by `RUST_LOG`.

use std::io::IsTerminal;

use tracing::{Level, Metadata};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::{LevelFilter, filter_fn};
use tracing_subscriber::prelude::*;

pub fn start() {
    let chosen = EnvFilter::builder().with_default_directive(LevelFilter::WARN.into()).from_env_lossy();
    let output = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal());
    tracing_subscriber::registry().with(chosen).with(filter_fn(is_safe)).with(output).init();
}

/// Below a warning, rmcp logs whole requests, and a tool's arguments may be secrets. This is a filter of its own
/// because a longer target in `RUST_LOG` would outrank a directive.
fn is_safe(event: &Metadata<'_>) -> bool {
    !event.target().starts_with("rmcp") || *event.level() <= Level::WARN
}
