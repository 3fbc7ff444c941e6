//! The REST API, and the routes of the runner protocol.

mod accounts;
mod audit;
mod cases;
mod extract;
mod manual;
mod matching;
mod openapi;
mod projects;
mod repairs;
mod runner;
mod runs;
mod schemas;
mod secrets;
mod storage;
mod tokens;
mod transfer;

use axum::Router;
use cuecast_protocol::runner::PREFIX;

use crate::services::Services;

pub(crate) fn routes() -> Router<Services> {
    Router::new().nest(PREFIX, runner::routes()).merge(openapi::rest_routes())
}
