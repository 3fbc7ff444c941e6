//! The HTTP entrances.

use axum::Router;
use axum::routing::get;

use crate::Server;

pub(crate) fn router(_server: &Server) -> Router {
    Router::new().route("/healthz", get("ok\n"))
}
