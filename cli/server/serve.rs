//! `cuecast serve`: the server.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::num::{NonZeroU16, NonZeroU32};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use cuecast_server::{
    Config, DEFAULT_LEASE_SECONDS, DISK_RESERVE_BYTES, Limits, Retention, Server, console_url,
};
use tokio::net::TcpListener;
use url::Url;

use super::Storage;
use crate::{logging, os};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    storage: Storage,
    /// The address and port. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7420")]
    listen: String,
    /// The URL that people use, such as https://cuecast.example.com, if a proxy is in front
    #[arg(long, value_name = "URL", env = "CUECAST_PUBLIC_URL", value_parser = public_url)]
    public_url: Option<Url>,
    /// An address of its own on which to serve /metrics for Prometheus. It asks for no token
    #[arg(long, value_name = "ADDR", env = "CUECAST_METRICS_LISTEN")]
    metrics_listen: Option<SocketAddr>,
    /// The form of the log, whose level RUST_LOG sets
    #[arg(long, value_name = "FORMAT", env = "CUECAST_LOG_FORMAT", default_value = "text")]
    pub log_format: logging::Format,
    /// Delete runs this many days after they ended. By default they are kept
    #[arg(long, value_name = "DAYS", env = "CUECAST_KEEP_RUNS", value_parser = days)]
    keep_runs: Option<NonZeroU16>,
    /// Delete all runs' screenshots this many days after they ended. By default Settings > Storage decides
    #[arg(long, value_name = "DAYS", env = "CUECAST_KEEP_PICTURES", value_parser = days)]
    keep_pictures: Option<NonZeroU16>,
    /// How many requests each person and each API token may make. A runner token may make ten times as many
    #[arg(long, value_name = "N", env = "CUECAST_REQUESTS_PER_MINUTE", default_value_t = Limits::default().requests_per_minute)]
    requests_per_minute: NonZeroU32,
    /// How many of an organisation's jobs may wait for a runner
    #[arg(long, value_name = "N", env = "CUECAST_MAX_QUEUED", default_value_t = Limits::default().queued_jobs)]
    max_queued: NonZeroU32,
    /// How long a runner may be silent before its job is lost, from 5 to 75
    // A heartbeat may take a third of it, and Chrome ends a service worker whose request takes 30 s.
    #[arg(long, value_name = "SECONDS", env = "CUECAST_LEASE_SECONDS", default_value_t = DEFAULT_LEASE_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(5..=75))]
    lease_seconds: u64,
}

pub async fn run(args: Args) -> Result<()> {
    os::allow_many_connections();
    os::return_large_blocks();
    os::outlive_file_size_limit()?;
    let (listener, url) = listen(&args.listen).await?;
    let console = console_url(&args.public_url.clone().map_or_else(|| url.parse(), Ok)?);
    let metrics = listen_for_metrics(args.metrics_listen).await?;
    let config = Config {
        public_url: args.public_url,
        lease: Duration::from_secs(args.lease_seconds),
        limits: Limits { requests_per_minute: args.requests_per_minute, queued_jobs: args.max_queued },
        retention: Retention { runs: args.keep_runs, screenshots: args.keep_pictures },
        disk_reserve: DISK_RESERVE_BYTES,
        ..args.storage.into()
    };
    let server = Server::open(config).await?;
    let stop = os::stop_requested()?;
    println!("CueCast is listening on {url}");
    match server.set_up_link(&console).await? {
        Some(link) => println!("To create the owner's account, open this link. It works once.\n  {link}"),
        None => println!("The console is at {console}"),
    }
    if let Some(metrics) = metrics {
        println!("Metrics are at http://{}/metrics", metrics.local_addr()?);
        let server = server.clone();
        tokio::spawn(async move { server.serve_metrics(metrics).await });
    }
    server.serve(listener, stop).await?;
    Ok(())
}

async fn listen_for_metrics(address: Option<SocketAddr>) -> Result<Option<TcpListener>> {
    let Some(address) = address else { return Ok(None) };
    TcpListener::bind(address)
        .await
        .map(Some)
        .with_context(|| format!("cannot use {address} for --metrics-listen"))
}

fn days(text: &str) -> Result<NonZeroU16, &'static str> {
    text.parse().map_err(|_| "give a whole number of days from 1 to 65535, or leave it out to keep them")
}

fn public_url(text: &str) -> Result<Url, &'static str> {
    let is_origin = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_origin(url));
    url.ok_or("give an http or https URL with no path")
}

/// Also returns the URL of the address that was really bound.
pub async fn listen(address: &str) -> Result<(TcpListener, String)> {
    let listener = TcpListener::bind(address).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("{address} is in use. Stop what listens there, or change --listen"),
        _ => anyhow!("cannot listen on {address}: {error}. --listen takes an address like 127.0.0.1:7420"),
    })?;
    let url = format!("http://{}", listener.local_addr()?);
    Ok((listener, url))
}
