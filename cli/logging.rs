//! Logs, on standard error, filtered by `RUST_LOG`.

use std::io::IsTerminal;

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::{LevelFilter, filter_fn};
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn start(format: Format) {
    let chosen = EnvFilter::builder().with_default_directive(LevelFilter::WARN.into()).from_env_lossy();
    // It logs a refused certificate, which the request's own error tells again.
    let chosen = chosen.add_directive("rustls_platform_verifier=off".parse().expect("it is a directive"));
    let output = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let output = match format {
        Format::Text => output.with_ansi(std::io::stderr().is_terminal()).boxed(),
        Format::Json => output.json().flatten_event(true).with_span_list(false).boxed(),
    };
    // A filter of its own, because a longer target in `RUST_LOG` would outrank a directive.
    tracing_subscriber::registry().with(chosen).with(filter_fn(cuecast_server::may_log)).with(output).init();
}
