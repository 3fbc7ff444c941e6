//! The audit log.

use axum::Json;

use super::extract::{Api, Query};
use super::openapi::Routes;
use super::reply::Reply;
use crate::accounts::audit::AuditEvent;
use crate::page::{Page, Paging};

pub(super) fn routes(api: &mut Routes) {
    api.add(
        "GET /audit-events",
        list_audit_events,
        "List the changes to tokens, members and secrets, newest first.",
    );
}

async fn list_audit_events(
    Api(services, caller): Api,
    Query(paging): Query<Paging>,
) -> Reply<Page<AuditEvent>> {
    services.accounts.audit_events(&caller, paging.cursor.as_deref()).await.map(Json)
}
