//! What this server has done since it started, counted for Prometheus.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

/// In seconds. The last is past the longest poll.
const DURATIONS: [f64; 10] = [0.001, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 25.0];

type Labels<const N: usize> = [(&'static str, String); N];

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
    pub fn note_request(&self, method: &str, route: &str, status: StatusCode, took: Duration) {
        let labels = [("method", method.to_owned()), ("route", route.to_owned())];
        self.durations.get_or_create(&labels).observe(took.as_secs_f64());
        let [method, route] = labels;
        self.requests.get_or_create(&[method, route, ("status", status.as_str().to_owned())]).inc();
    }

    pub fn note_ended_job(&self, kind: String, status: String) {
        self.ended_jobs.get_or_create(&[("kind", kind), ("status", status)]).inc();
    }

    pub fn registry(&self) -> Registry {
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
