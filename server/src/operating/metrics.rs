//! The page that Prometheus reads. Its figures span organisations, so it has a listener of its own.

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::gauge::ConstGauge;

use super::Operating;
use super::store::{self, Load};
use crate::{Error, Result};

impl Operating {
    pub(crate) async fn metrics_page(&self) -> Result<String> {
        let now = self.now();
        let Load { queued, running, oldest_queued_at, runners } =
            store::load(self.db().reader(), now).await?;
        let waited = oldest_queued_at.map_or(0, |since| now.millis_since(since) / 1000);
        let mut registry = self.metrics().registry();
        for (name, help, value) in [
            ("jobs_queued", "Jobs that wait for a runner", queued),
            ("jobs_running", "Jobs that a runner has taken", running),
            ("queue_wait_seconds", "How long the oldest queued job has waited", waited),
            ("runners_online", "Runners that are polling or hold a lease", runners),
        ] {
            registry.register(name, help, ConstGauge::new(value));
        }
        if let Some(free) = self.disk().free_bytes() {
            registry.register("disk_free_bytes", "Free space on SQLite's disk", ConstGauge::new(free));
        }
        let mut text = String::new();
        encode(&mut text, &registry)
            .map_err(|_| Error::Storage("The metrics could not be written.".into()))?;
        Ok(text)
    }
}
