//! Recording by hand: the REST routes that start it, and a browser's own, which [`cuecast_protocol::manual`] describes.

use axum::body::Body;
use axum::extract::{FromRequestParts, Request};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{post, put};
use axum::{Json, Router};
use cuecast_protocol::manual::{
    AllowOrigin, CallFlow, SaveDraft, SavedDraft, Verification, Verify, Workspace,
};
use cuecast_protocol::{CaseId, ScreenshotId};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::extract::{Api, LargePayload, Path, Payload, Runner};
use super::openapi::Routes;
use super::reply::Reply;
use crate::accounts::Caller;
use crate::http::{accepted_language, read_body};
use crate::ids::{ProjectId, TaskId};
use crate::recordings::{ManualRequest, RerecordRequest};
use crate::screenshots::MAX_SCREENSHOT_BYTES;
use crate::services::Services;
use crate::{Error, Result};

pub(super) fn routes(api: &mut Routes) {
    api.add(
        "POST /projects/{project_id}/recordings",
        record_manually,
        "Open a page in the caller's own browser, for them to record on.",
    );
    api.add(
        "POST /cases/{case_id}/mend",
        rerecord,
        "Replay a case up to a step in the caller's own browser, for them to record on from there or pick another element.",
    );
}

pub(super) fn browser_routes() -> Router<Services> {
    Router::new()
        .route("/workspace", post(workspace))
        .route("/origins", post(allow_origin))
        .route("/drafts/{draft}", post(save_draft))
        .route("/drafts/{draft}/pictures/{picture}", put(save_screenshot))
        .route("/calls", post(call_flow))
        .route("/verify", post(verify))
        .route("/runs/{run}", post(verification))
        .layer(middleware::from_fn(translate_refusal))
}

/// The side panel shows it.
async fn translate_refusal(request: Request, next: Next) -> Response {
    let language = accepted_language(request.headers());
    let mut response = next.run(request).await;
    response.extensions_mut().remove::<Error>().map_or(response, |error| error.response_in(language))
}

#[derive(Serialize, JsonSchema)]
struct Preparation {
    /// The job that prepares the window. The side panel takes over from there.
    recording_id: TaskId,
}

async fn record_manually(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<ManualRequest>,
) -> Reply<Preparation> {
    Ok(Json(Preparation {
        recording_id: services.recordings.record_manually(&caller, &project, body).await?,
    }))
}

async fn rerecord(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Payload(body): Payload<RerecordRequest>,
) -> Reply<Preparation> {
    Ok(Json(Preparation { recording_id: services.recordings.rerecord(&caller, &case, body).await? }))
}

/// The service layer, and the person whose browser is asking it.
struct Owner(Services, Caller);

impl FromRequestParts<Services> for Owner {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self> {
        let Runner(services, browser) = Runner::from_request_parts(parts, services).await?;
        let caller = services.accounts.browser_owner(&browser, services.url_for(&parts.headers)?).await?;
        Ok(Self(services, caller))
    }
}

async fn workspace(Owner(services, caller): Owner) -> Reply<Workspace> {
    services.recordings.workspace(&caller).await.map(Json)
}

async fn allow_origin(
    Owner(services, caller): Owner,
    Payload(wish): Payload<AllowOrigin>,
) -> Reply<Workspace> {
    services.recordings.allow_for_recording(&caller, wish).await.map(Json)
}

async fn save_draft(
    Owner(services, caller): Owner,
    Path(draft): Path<String>,
    LargePayload(request): LargePayload<SaveDraft>,
) -> Reply<SavedDraft> {
    services.recordings.save_draft(&caller, &draft, request).await.map(Json)
}

async fn save_screenshot(
    Owner(services, caller): Owner,
    Path((draft, id)): Path<(String, ScreenshotId)>,
    body: Body,
) -> Reply<Value> {
    services
        .recordings
        .save_draft_screenshot(&caller, &draft, &id, read_body(body, MAX_SCREENSHOT_BYTES).await?)
        .await?;
    Ok(Json(json!({})))
}

async fn call_flow(Owner(services, caller): Owner, Payload(request): Payload<CallFlow>) -> Reply<Value> {
    services.recordings.call_flow(&caller, request).await.map(|()| Json(json!({})))
}

async fn verify(
    Owner(services, caller): Owner,
    headers: HeaderMap,
    Payload(wish): Payload<Verify>,
) -> Reply<Verification> {
    services.runs.verify_case(&caller, wish, accepted_language(&headers)).await.map(Json)
}

async fn verification(
    Owner(services, caller): Owner,
    headers: HeaderMap,
    Path(run): Path<TaskId>,
) -> Reply<Verification> {
    services.runs.verification(&caller, &run, accepted_language(&headers)).await.map(Json)
}
