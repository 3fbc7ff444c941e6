//! Counting and logging requests, and the check that a load balancer makes.

use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cuecast_protocol::runner::SERVER_HEADER;
use tokio::time::timeout;
use tracing::Instrument;
use tracing::field::Empty;

use crate::Error;
use crate::key::store::installation;
use crate::services::Services;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const READY_WITHIN: Duration = Duration::from_secs(2);
const WRITE_WITHIN: Duration = Duration::from_millis(500);

/// Nothing that the client wrote is noted, only the route's pattern. An address can hold an invitation's code, and a
/// stranger could make up labels without end.
pub(super) async fn observe(State(services): State<Services>, request: Request, next: Next) -> Response {
    let method = METHODS.into_iter().find(|known| request.method() == known).unwrap_or("other");
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("other", MatchedPath::as_str);
    // At this level, so that an error names its request even when nothing else is logged.
    let span = tracing::error_span!("request", method, route, caller = Empty);
    let began = Instant::now();
    let response = next.run(request).instrument(span.clone()).await;
    let (status, took) = (response.status(), began.elapsed());
    services.metrics().note_request(method, route, status, took);
    tracing::info!(parent: &span, status = status.as_u16(), ms = took.as_millis() as u64, "answered");
    response
}

/// A request step carries the cookies of whoever owns the runner, and may reach this server under an address that the
/// runner does not know to be its own. So it names the runner's server.
pub(super) async fn refuse_request_steps(
    State(services): State<Services>,
    request: Request,
    next: Next,
) -> Response {
    if request.headers().get_all(SERVER_HEADER).iter().any(|named| named == services.id()) {
        return (StatusCode::FORBIDDEN, "A request step may not call its runner's own server.\n")
            .into_response();
    }
    next.run(request).await
}

pub(super) async fn ready(State(services): State<Services>) -> (StatusCode, String) {
    let problem = if services.disk().check() {
        Error::DiskFull.to_string()
    } else if !matches!(timeout(READY_WITHIN, installation(services.db().reader())).await, Ok(Ok(_))) {
        "The database does not answer.".into()
    // A write that is only waiting its turn is no fault.
    } else if let Ok(Err(_)) = timeout(WRITE_WITHIN, services.db().try_writing()).await {
        "The database cannot be written to. Its disk may be full, over a quota or read-only.".into()
    } else {
        return (StatusCode::OK, "ok\n".into());
    };
    (StatusCode::SERVICE_UNAVAILABLE, problem + "\n")
}
