//! Flows. The routes for a case also read, edit, delete and restore one.

use axum::Json;
use cuecast_protocol::CaseId;

use super::cases::LatestRevision;
use super::extract::{Api, Path, Payload, Query};
use super::openapi::Routes;
use super::reply::Reply;
use crate::cases::Case;
use crate::cases::flows::store::FlowCaller;
use crate::cases::flows::{Extraction, FlowFilter, FlowSummary};
use crate::ids::ProjectId;
use crate::page::Page;

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /projects/{project_id}/flows", list_flows, "List a project's flows by name.");
    api.add("GET /cases/{case_id}/callers", list_callers, "List the cases and flows that call a flow.");
    api.add(
        "POST /cases/{case_id}/flows",
        extract_flow,
        "Make a flow of some steps, and call it in their place.",
    );
    api.add(
        "POST /cases/{case_id}/steps/{step}/inline",
        inline_flow,
        "Replace a call with its flow's steps.",
    );
}

async fn list_flows(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<FlowFilter>,
) -> Reply<Page<FlowSummary>> {
    services.cases.list_flows(&caller, Some(&project), &query).await.map(Json)
}

async fn list_callers(Api(services, caller): Api, Path(flow): Path<CaseId>) -> Reply<Vec<FlowCaller>> {
    services.cases.flow_callers(&caller, &flow).await.map(Json)
}

async fn extract_flow(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Payload(body): Payload<Extraction>,
) -> Reply<Case> {
    services.cases.extract_flow(&caller, &case, body).await.map(Json)
}

async fn inline_flow(
    Api(services, caller): Api,
    Path((case, step)): Path<(CaseId, u32)>,
    Payload(body): Payload<LatestRevision>,
) -> Reply<Case> {
    services.cases.inline_flow(&caller, &case, step as usize, body.revision).await.map(Json)
}
