//! The REST API, and the routes of the runner protocol.

mod accounts;
mod audit;
mod cases;
mod extract;
mod flows;
mod manual;
mod matching;
mod openapi;
mod projects;
mod proposals;
mod repairs;
mod reply;
mod rows;
mod runner;
mod runs;
mod secrets;
mod storage;
mod tokens;
mod transfer;

use std::sync::LazyLock;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use cuecast_protocol::runner::PREFIX;

use crate::services::Services;
use crate::transfer::{SCHEMA, SCHEMA_PATH};

pub(crate) fn routes() -> Router<Services> {
    // They hold no state, and deriving their schemas is slow, so the servers of one process share them.
    static ROUTES: LazyLock<Router<Services>> = LazyLock::new(build_routes);
    ROUTES.clone()
}

fn build_routes() -> Router<Services> {
    let domains = [
        accounts::routes,
        tokens::routes,
        audit::routes,
        storage::routes,
        projects::routes,
        cases::routes,
        flows::routes,
        rows::routes,
        secrets::routes,
        runs::routes,
        repairs::routes,
        proposals::routes,
        matching::routes,
        manual::routes,
        transfer::routes,
    ];
    let mut rest = openapi::Routes::new();
    domains.into_iter().for_each(|add_routes| add_routes(&mut rest));
    let export_schema = ([(CONTENT_TYPE, "application/schema+json")], format!("{:#}\n", *SCHEMA));
    rest.into_router()
        .route(&format!("{}{SCHEMA_PATH}", openapi::PREFIX), get(export_schema))
        .nest(PREFIX, runner::routes())
}
