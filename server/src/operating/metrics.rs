//! Figures for Prometheus. They span organisations, so they have a listener of their own.

use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

use super::store::{self, Load};
use crate::db::Tx;
use crate::jobs::{JobRow, Status};
use crate::{Error, Result, Server};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// In seconds. The last is past the longest poll.
const DURATIONS: [f64; 10] = [0.001, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 25.0];

type Labels<const N: usize> = [(&'static str, String); N];

/// What this server has done since it started.
pub(crate) struct Metrics {
    requests: Family<Labels<3>, Counter>,
    durations: Family<Labels<2>, Histogram>,
    ended_jobs: Family<Labels<2>, Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(DURATIONS)),
            ended_jobs: Family::default(),
        }
    }
}

impl Metrics {
    pub(super) fn note_request(&self, method: &str, route: &str, status: StatusCode, took: Duration) {
        let labels = [("method", method.to_owned()), ("route", route.to_owned())];
        self.durations.get_or_create(&labels).observe(took.as_secs_f64());
        let [method, route] = labels;
        self.requests.get_or_create(&[method, route, ("status", status.as_str().to_owned())]).inc();
    }

    fn registry(&self) -> Registry {
        let mut registry = Registry::with_prefix("cuecast");
        // A gauge, since readers of Prometheus's older text format refuse the type "info".
        let release = registry.sub_registry_with_label(("version".into(), env!("CARGO_PKG_VERSION").into()));
        release.register("build_info", "The release", ConstGauge::new(1_u64));
        registry.register("http_requests", "Requests that were answered", self.requests.clone());
        registry.register(
            "http_request_duration_seconds",
            "Time until a reply began",
            self.durations.clone(),
        );
        registry.register(
            "jobs_ended",
            "Runs and recordings that this server ended",
            self.ended_jobs.clone(),
        );
        registry
    }
}

impl Server {
    /// Serves `/metrics`, to anyone who can connect, until [`Server::serve`] is told to stop.
    pub async fn serve_metrics(&self, listener: TcpListener) -> std::io::Result<()> {
        let routes = Router::new().route("/metrics", get(scrape)).with_state(self.clone());
        tokio::select! {
            result = axum::serve(listener, routes).into_future() => result,
            () = self.wakeups().closed() => Ok(()),
        }
    }

    pub(crate) fn observe_ending(&self, tx: &mut Tx, job: &JobRow, status: Status) {
        let (server, id, kind) = (self.clone(), job.id.clone(), job.kind);
        tx.after_commit(move || {
            tracing::info!(job = %id, %kind, %status, "job ended");
            let labels = [("kind", kind.to_string()), ("status", status.to_string())];
            server.metrics().ended_jobs.get_or_create(&labels).inc();
        });
    }
}

async fn scrape(State(server): State<Server>) -> Result<impl IntoResponse> {
    let now = server.now();
    let Load { queued, running, oldest_queued_at, runners } = store::load(server.db().reader(), now).await?;
    let waited = oldest_queued_at.map_or(0, |since| now.millis_since(since) / 1000);
    let mut registry = server.metrics().registry();
    for (name, help, value) in [
        ("jobs_queued", "Jobs that wait for a runner", queued),
        ("jobs_running", "Jobs that a runner has taken", running),
        ("queue_wait_seconds", "How long the oldest queued job has waited", waited),
        ("runners_online", "Runners that are polling or hold a lease", runners),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
    if let Some(free) = server.disk().free_bytes() {
        registry.register("disk_free_bytes", "Free space on SQLite's disk", ConstGauge::new(free));
    }
    let mut text = String::new();
    encode(&mut text, &registry).map_err(|_| Error::Storage("The metrics could not be written.".into()))?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text))
}
