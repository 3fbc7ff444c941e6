//! Reviewing repairs.

use axum::Json;

use super::extract::{Api, Path, Query};
use super::openapi::Routes;
use super::reply::Reply;
use crate::cases::repairs::{RepairFilter, RepairItem};
use crate::ids::{ProjectId, RepairId};
use crate::page::Page;

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /projects/{project_id}/repairs", list_repairs, "List a project's repairs, newest first.");
    api.add(
        "POST /repairs/{repair_id}/accept",
        accept_repair,
        "Accept a repair, as a new revision of its case.",
    );
    api.add(
        "POST /repairs/{repair_id}/reject",
        reject_repair,
        "Reject a repair, so that it is not made again.",
    );
    api.add("POST /repairs/{repair_id}/reopen", reopen_repair, "Take back the rejection of a repair.");
}

async fn list_repairs(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<RepairFilter>,
) -> Reply<Page<RepairItem>> {
    services.cases.list_repairs(&caller, &project, &query).await.map(Json)
}

async fn accept_repair(Api(services, caller): Api, Path(repair): Path<RepairId>) -> Reply<RepairItem> {
    services.cases.accept_repair(&caller, &repair).await.map(Json)
}

async fn reject_repair(Api(services, caller): Api, Path(repair): Path<RepairId>) -> Reply<RepairItem> {
    services.cases.reject_repair(&caller, &repair).await.map(Json)
}

async fn reopen_repair(Api(services, caller): Api, Path(repair): Path<RepairId>) -> Reply<RepairItem> {
    services.cases.reopen_repair(&caller, &repair).await.map(Json)
}
