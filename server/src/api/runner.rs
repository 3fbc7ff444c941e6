//! The routes of the runner protocol, which [`cuecast_protocol::runner`] describes.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::routing::{post, put};
use axum::{Json, Router};
use cuecast_protocol::footprint::{Survey, TrapPlan};
use cuecast_protocol::runner::{
    AskStanding, Check, Claim, Claimed, Finish, Heartbeat, NextCommand, NextCommandReply, Pair, Paired,
    Register, Registered, Results, Standing, Versions, Wait,
};
use cuecast_protocol::{CommandReply, LeaseId, ScreenshotId};
use serde::Serialize;

use super::extract::{self, LargePayload as Payload, read_body};
use crate::accounts::RunnerCaller;
use crate::assets::screenshots::MAX_SCREENSHOT_BYTES;
use crate::{Result, Server};

pub(super) fn routes() -> Router<Server> {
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
        .route("/leases/{lease}/survey", post(survey))
        .route("/leases/{lease}/pictures/{picture}", put(screenshot))
        .route("/leases/{lease}/commands/next", post(next_command))
        .route("/leases/{lease}/commands/{sequence}/reply", post(reply))
        .route("/leases/{lease}/stop", post(stop))
        .route("/leases/{lease}/finish", post(finish))
        .nest("/hand", super::manual::browser_routes())
}

#[derive(Serialize)]
struct Done {}

async fn pair(State(server): State<Server>, pair: extract::Payload<Pair>) -> Result<Json<Paired>> {
    server.pair_browser(pair.0).await.map(Json)
}

async fn unpair(State(server): State<Server>, caller: RunnerCaller) -> Result<Json<Done>> {
    server.unpair_browser(&caller).await?;
    Ok(Json(Done {}))
}

async fn standing(
    State(server): State<Server>,
    caller: RunnerCaller,
    Payload(ask): Payload<AskStanding>,
) -> Result<Json<Standing>> {
    server.runner_standing(&caller, &ask).await.map(Json)
}

async fn check(
    State(server): State<Server>,
    caller: RunnerCaller,
    Payload(check): Payload<Check>,
) -> Result<Json<Done>> {
    server.check_runner(&caller, &check).await?;
    Ok(Json(Done {}))
}

async fn register(
    State(server): State<Server>,
    caller: RunnerCaller,
    Payload(device): Payload<Register>,
) -> Result<Json<Registered>> {
    server.register_runner(&caller, device).await.map(Json)
}

async fn claim(
    State(server): State<Server>,
    caller: RunnerCaller,
    Payload(claim): Payload<Claim>,
) -> Result<Json<Claimed>> {
    server.claim(&caller, &claim).await.map(Json)
}

async fn heartbeat(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(wait): Payload<Wait>,
) -> Result<Json<Heartbeat>> {
    server.heartbeat(&caller, &lease, wait.wait_ms).await.map(Json)
}

async fn results(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(batch): Payload<Results>,
) -> Result<Json<Done>> {
    server.save_results(&caller, &lease, &batch.results).await?;
    Ok(Json(Done {}))
}

async fn survey(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(script): Payload<Survey>,
) -> Result<Json<TrapPlan>> {
    server.survey(&caller, &lease, script).await.map(Json)
}

async fn screenshot(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path((lease, id)): Path<(LeaseId, ScreenshotId)>,
    body: Body,
) -> Result<Json<Done>> {
    server.save_screenshot(&caller, &lease, &id, read_body(body, MAX_SCREENSHOT_BYTES).await?).await?;
    Ok(Json(Done {}))
}

async fn next_command(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(poll): Payload<NextCommand>,
) -> Result<Json<NextCommandReply>> {
    server.next_command(&caller, &lease, &poll).await.map(Json)
}

async fn reply(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path((lease, sequence)): Path<(LeaseId, u32)>,
    Payload(reply): Payload<CommandReply>,
) -> Result<Json<Done>> {
    server.answer_command(&caller, &lease, sequence, reply).await?;
    Ok(Json(Done {}))
}

async fn stop(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
) -> Result<Json<Done>> {
    server.stop_lease(&caller, &lease).await?;
    Ok(Json(Done {}))
}

async fn finish(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(finish): Payload<Finish>,
) -> Result<Json<Done>> {
    server.finish_lease(&caller, &lease, finish).await?;
    Ok(Json(Done {}))
}
