//! The audit log.

use axum::Json;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::extract::{Api, Query};
use super::openapi::{Reply, Routes};
use crate::accounts::audit::AuditEvent;
use crate::page::Page;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit_events))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Place {
    cursor: Option<String>,
}

/// List the changes to tokens, members and secrets, newest first.
#[utoipa::path(get, path = "/audit-events", params(Place), responses((status = 200, body = Page<AuditEvent>)))]
async fn list_audit_events(
    Api(services, caller): Api,
    Query(place): Query<Place>,
) -> Reply<Page<AuditEvent>> {
    services.accounts.audit_events(&caller, place.cursor.as_deref()).await.map(Json)
}
