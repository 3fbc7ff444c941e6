//! The whole server: opening its data, and serving it.

mod requests;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::serve::ListenerExt;
use cuecast_protocol::runner::SERVER_HEADER;
use secrecy::SecretString;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tower_http::set_header::SetResponseHeaderLayer;
use url::Url;

use crate::accounts::Setup;
use crate::config::Config;
use crate::context::Context;
use crate::services::Services;
use crate::upgrade::upgrade_cases;
use crate::{Clock, Result, SystemClock, api, console, mcp};

/// How long a stalled client can delay shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone)]
pub struct Server(pub(crate) Services);

impl Server {
    pub async fn open(config: Config) -> Result<Self> {
        Self::open_with_clock(config, Arc::new(SystemClock)).await
    }

    pub async fn open_with_clock(config: Config, clock: Arc<dyn Clock>) -> Result<Self> {
        let retention = config.retention;
        let services = Services::new(Context::open(config, clock).await?, retention);
        upgrade_cases(services.db()).await?;
        Ok(Self(services))
    }

    /// Makes an organisation with an owner, a project and two tokens.
    pub async fn init(&self, email: &str, password: &SecretString, project: &str) -> Result<Setup> {
        self.0.accounts.init(email, password, project).await
    }

    /// The link at which a new server's first owner signs up. `None` once it has an organisation.
    pub async fn set_up_link(&self, console: &Url) -> Result<Option<String>> {
        self.0.accounts.set_up_link(console).await
    }

    pub async fn reset_password(&self, email: &str, password: &SecretString) -> Result<()> {
        self.0.accounts.reset_password(email, password).await
    }

    /// Serves until `shutdown` completes. Waiting calls then return at once, and leases stay valid. It stops in the same
    /// way, and fails, once a newer release has migrated the database.
    pub async fn serve(
        &self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> std::io::Result<()> {
        let services = &self.0;
        services.set_port(listener.local_addr()?.port());
        // Replies are small and someone waits on each, so Nagle's algorithm would only add delay.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let (stopping, (outgrown, mut fault)) = (services.clone(), oneshot::channel());
        // Given the router itself, axum would build every route again for each connection.
        let routes = router(services).into_make_service();
        let serving = axum::serve(listener, routes).with_graceful_shutdown(async move {
            tokio::select! {
                () = shutdown => {}
                () = stopping.db().outgrown() => drop(outgrown.send(crate::db::written_by_newer())),
            }
            tracing::info!("stopping");
            stopping.wakeups().close();
        });
        let upkeep = async {
            services.queue.sweep_until_closed().await;
            tokio::time::sleep(SHUTDOWN_GRACE).await;
            tracing::warn!("Some requests were still under way, and were cut off.");
        };
        tokio::select! {
            result = serving.into_future() => result?,
            () = upkeep => {}
            () = services.recordings.tidy_screenshots() => {}
            () = services.db().relay_notices() => {}
            () = services.operating.apply_retention() => {}
            () = services.operating.measure_old_screenshots() => {}
            () = services.operating.watch_disk() => {}
        }
        // Nothing is lost without it: the next start reads the log.
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, services.db().settle()).await;
        fault.try_recv().map_or(Ok(()), |error| Err(std::io::Error::other(error)))
    }

    /// Serves `/metrics`, to anyone who can connect, until [`Server::serve`] is told to stop.
    pub async fn serve_metrics(&self, listener: TcpListener) -> std::io::Result<()> {
        let scrape = async |State(services): State<Services>| {
            services.operating.metrics_page().await.map(|page| ([(CONTENT_TYPE, OPEN_METRICS)], page))
        };
        let routes = Router::new().route("/metrics", get(scrape)).with_state(self.0.clone());
        tokio::select! {
            result = axum::serve(listener, routes).into_future() => result,
            () = self.0.wakeups().closed() => Ok(()),
        }
    }
}

fn router(services: &Services) -> Router {
    let server_id = HeaderValue::from_str(services.id()).ok();
    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(requests::ready))
        .merge(api::routes())
        .merge(mcp::routes(services))
        .merge(console::routes(services))
        .layer(from_fn_with_state(services.clone(), requests::refuse_request_steps))
        .layer(SetResponseHeaderLayer::overriding(HeaderName::from_static(SERVER_HEADER), server_id))
        .layer(SetResponseHeaderLayer::overriding(
            X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .layer(from_fn_with_state(services.clone(), requests::observe))
        .with_state(services.clone())
}
