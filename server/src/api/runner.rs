//! The routes of the runner protocol, which [`cuecast_protocol::runner`] describes.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::routing::{post, put};
use axum::{Json, Router};
use cuecast_protocol::footprint::{BreakpointPlan, MappedScript};
use cuecast_protocol::runner::{
    AskStanding, Check, Claim, Claimed, Finish, Heartbeat, NextCommand, NextCommandReply, Pair, Paired,
    Register, Registered, Results, Standing, Versions, Wait,
};
use cuecast_protocol::{CommandReply, LeaseId, ScreenshotId};
use serde::Serialize;

use super::extract::{self, LargePayload as Payload};
use crate::Result;
use crate::accounts::RunnerCaller;
use crate::http::read_body;
use crate::screenshots::MAX_SCREENSHOT_BYTES;
use crate::services::Services;

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/versions", post(async || Json(Versions::ACCEPTED)))
        .route("/pair", post(pair))
        .route("/unpair", post(unpair))
        .route("/check", post(check))
        .route("/register", post(register))
        .route("/standing", post(standing))
        .route("/claim", post(claim))
        .route("/leases/{lease}/heartbeat", post(heartbeat))
        .route("/leases/{lease}/results", post(results))
        .route("/leases/{lease}/breakpoints", post(plan_breakpoints))
        .route("/leases/{lease}/pictures/{picture}", put(screenshot))
        .route("/leases/{lease}/commands/next", post(next_command))
        .route("/leases/{lease}/commands/{sequence}/reply", post(reply))
        .route("/leases/{lease}/stop", post(stop))
        .route("/leases/{lease}/finish", post(finish))
        .nest("/manual", super::manual::browser_routes())
}

#[derive(Serialize)]
struct Done {}

async fn pair(State(services): State<Services>, pair: extract::Payload<Pair>) -> Result<Json<Paired>> {
    services.queue.pair_runner(pair.0).await.map(Json)
}

async fn unpair(State(services): State<Services>, caller: RunnerCaller) -> Result<Json<Done>> {
    services.accounts.unpair_browser(&caller).await?;
    Ok(Json(Done {}))
}

async fn standing(
    State(services): State<Services>,
    caller: RunnerCaller,
    Payload(ask): Payload<AskStanding>,
) -> Result<Json<Standing>> {
    services.queue.runner_standing(&caller, &ask).await.map(Json)
}

async fn check(
    State(services): State<Services>,
    caller: RunnerCaller,
    Payload(check): Payload<Check>,
) -> Result<Json<Done>> {
    services.queue.check_runner(&caller, &check).await?;
    Ok(Json(Done {}))
}

async fn register(
    State(services): State<Services>,
    caller: RunnerCaller,
    Payload(device): Payload<Register>,
) -> Result<Json<Registered>> {
    services.queue.register_runner(&caller, device).await.map(Json)
}

async fn claim(
    State(services): State<Services>,
    caller: RunnerCaller,
    Payload(claim): Payload<Claim>,
) -> Result<Json<Claimed>> {
    services.queue.claim(&caller, &claim).await.map(Json)
}

async fn heartbeat(
    State(services): State<Services>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(wait): Payload<Wait>,
) -> Result<Json<Heartbeat>> {
    services.queue.heartbeat(&caller, &lease, wait.wait_ms).await.map(Json)
}

async fn results(
    State(services): State<Services>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(batch): Payload<Results>,
) -> Result<Json<Done>> {
    services.runs.save_results(&caller, &lease, &batch.results, &services).await?;
    Ok(Json(Done {}))
}

async fn plan_breakpoints(
    State(services): State<Services>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(script): Payload<MappedScript>,
) -> Result<Json<BreakpointPlan>> {
    services.coverage.plan_breakpoints(&caller, &lease, script).await.map(Json)
}

async fn screenshot(
    State(services): State<Services>,
    caller: RunnerCaller,
    Path((lease, id)): Path<(LeaseId, ScreenshotId)>,
    body: Body,
) -> Result<Json<Done>> {
    let jpeg = read_body(body, MAX_SCREENSHOT_BYTES).await?;
    let task = services.queue.leased(services.db().reader(), &caller, &lease).await?;
    services.screenshots.keep_screenshot(&task.org_id, &task.id, &id, jpeg).await?;
    Ok(Json(Done {}))
}

async fn next_command(
    State(services): State<Services>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(poll): Payload<NextCommand>,
) -> Result<Json<NextCommandReply>> {
    services.recordings.next_command(&caller, &lease, &poll).await.map(Json)
}

async fn reply(
    State(services): State<Services>,
    caller: RunnerCaller,
    Path((lease, sequence)): Path<(LeaseId, u32)>,
    Payload(reply): Payload<CommandReply>,
) -> Result<Json<Done>> {
    services.recordings.answer_command(&caller, &lease, sequence, reply).await?;
    Ok(Json(Done {}))
}

async fn stop(
    State(services): State<Services>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
) -> Result<Json<Done>> {
    services.queue.stop_lease(&caller, &lease).await?;
    Ok(Json(Done {}))
}

async fn finish(
    State(services): State<Services>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(finish): Payload<Finish>,
) -> Result<Json<Done>> {
    services.queue.finish_lease(&caller, &lease, finish).await?;
    Ok(Json(Done {}))
}
