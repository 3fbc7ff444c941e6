//! Reviewing repairs.

use axum::Json;
use utoipa_axum::routes;

use super::extract::{Api, Path, Query};
use super::openapi::{Reply, Routes};
use crate::cases::repairs::{RepairFilter, RepairItem};
use crate::ids::{ProjectId, RepairId};
use crate::page::Page;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_repairs))
        .routes(routes!(accept_repair))
        .routes(routes!(reject_repair))
        .routes(routes!(reopen_repair))
}

/// List a project's repairs, newest first.
#[utoipa::path(
    get, path = "/projects/{project_id}/repairs", params(RepairFilter),
    responses((status = 200, body = Page<RepairItem>))
)]
async fn list_repairs(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<RepairFilter>,
) -> Reply<Page<RepairItem>> {
    services.cases.list_repairs(&caller, &project, &query).await.map(Json)
}

/// Accept a repair, as a new revision of its case.
#[utoipa::path(post, path = "/repairs/{repair_id}/accept", responses((status = 200, body = RepairItem)))]
async fn accept_repair(Api(services, caller): Api, Path(repair): Path<RepairId>) -> Reply<RepairItem> {
    services.cases.accept_repair(&caller, &repair).await.map(Json)
}

/// Reject a repair, so that it is not made again.
#[utoipa::path(post, path = "/repairs/{repair_id}/reject", responses((status = 200, body = RepairItem)))]
async fn reject_repair(Api(services, caller): Api, Path(repair): Path<RepairId>) -> Reply<RepairItem> {
    services.cases.reject_repair(&caller, &repair).await.map(Json)
}

/// Take back the rejection of a repair.
#[utoipa::path(post, path = "/repairs/{repair_id}/reopen", responses((status = 200, body = RepairItem)))]
async fn reopen_repair(Api(services, caller): Api, Path(repair): Path<RepairId>) -> Reply<RepairItem> {
    services.cases.reopen_repair(&caller, &repair).await.map(Json)
}
