//! The routes of the runner protocol, which [`cuecast_protocol::runner`] describes.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::routing::{post, put};
use axum::{Json, Router};
use cuecast_protocol::footprint::{BreakpointPlan, MappedFrames, MappedScript, SourceLines};
use cuecast_protocol::runner::{
    AskStanding, Check, Claim, Claimed, Finish, Heartbeat, NextCommand, NextCommandReply, Pair, Paired,
    Register, Registered, Results, Standing, Versions, Wait,
};
use cuecast_protocol::{CommandReply, FileText, FileView, LeaseId, MAX_FILE_BYTES, ScreenshotId};
use serde::Serialize;

use super::extract::{self, LargePayload as Payload, Runner};
use super::reply::Reply;
use crate::downloads;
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
        .route("/leases/{lease}/source-lines", post(source_lines))
        .route("/leases/{lease}/pictures/{picture}", put(screenshot))
        .route("/leases/{lease}/files/{file}", put(keep_file))
        .route("/files/{view}", put(read_file))
        .route("/leases/{lease}/commands/next", post(next_command))
        .route("/leases/{lease}/commands/{sequence}/reply", post(reply))
        .route("/leases/{lease}/stop", post(stop))
        .route("/leases/{lease}/finish", post(finish))
        .nest("/manual", super::manual::browser_routes())
}

#[derive(Serialize)]
struct Done {}

fn done((): ()) -> Json<Done> {
    Json(Done {})
}

async fn pair(State(services): State<Services>, pair: extract::Payload<Pair>) -> Reply<Paired> {
    services.queue.pair_runner(pair.0).await.map(Json)
}

async fn unpair(Runner(services, caller): Runner) -> Reply<Done> {
    services.accounts.unpair_browser(&caller).await.map(done)
}

async fn standing(Runner(services, caller): Runner, Payload(ask): Payload<AskStanding>) -> Reply<Standing> {
    services.queue.runner_standing(&caller, &ask).await.map(Json)
}

async fn check(Runner(services, caller): Runner, Payload(check): Payload<Check>) -> Reply<Done> {
    services.queue.check_runner(&caller, &check).await.map(done)
}

async fn register(Runner(services, caller): Runner, Payload(device): Payload<Register>) -> Reply<Registered> {
    services.queue.register_runner(&caller, device).await.map(Json)
}

async fn claim(Runner(services, caller): Runner, Payload(claim): Payload<Claim>) -> Reply<Claimed> {
    services.queue.claim(&caller, &claim).await.map(Json)
}

async fn heartbeat(
    Runner(services, caller): Runner,
    Path(lease): Path<LeaseId>,
    Payload(wait): Payload<Wait>,
) -> Reply<Heartbeat> {
    services.queue.heartbeat(&caller, &lease, wait.wait_ms).await.map(Json)
}

async fn results(
    Runner(services, caller): Runner,
    Path(lease): Path<LeaseId>,
    Payload(batch): Payload<Results>,
) -> Reply<Done> {
    services.runs.save_results(&caller, &lease, &batch.results, &services).await.map(done)
}

async fn plan_breakpoints(
    Runner(services, caller): Runner,
    Path(lease): Path<LeaseId>,
    Payload(script): Payload<MappedScript>,
) -> Reply<BreakpointPlan> {
    services.coverage.plan_breakpoints(&caller, &lease, script).await.map(Json)
}

async fn source_lines(
    Runner(services, caller): Runner,
    Path(lease): Path<LeaseId>,
    Payload(frames): Payload<MappedFrames>,
) -> Reply<SourceLines> {
    services.coverage.source_lines(&caller, &lease, frames).await.map(Json)
}

async fn screenshot(
    Runner(services, caller): Runner,
    Path((lease, id)): Path<(LeaseId, ScreenshotId)>,
    body: Body,
) -> Reply<Done> {
    let jpeg = read_body(body, MAX_SCREENSHOT_BYTES).await?;
    let job = services.queue.leased(services.db().reader(), &caller, &lease).await?;
    services.screenshots.keep_screenshot(&job.org_id, &job.task_id, &id, jpeg).await.map(done)
}

async fn keep_file(
    Runner(services, caller): Runner,
    Path((lease, id)): Path<(LeaseId, ScreenshotId)>,
    body: Body,
) -> Reply<Done> {
    let file = read_body(body, MAX_FILE_BYTES).await?;
    let job = services.queue.leased(services.db().reader(), &caller, &lease).await?;
    services.screenshots.keep_file(&job.org_id, &job.task_id, &id, file).await.map(done)
}

async fn read_file(_: Runner, Path(view): Path<FileView>, body: Body) -> Reply<FileText> {
    Ok(Json(downloads::file_text(read_body(body, MAX_FILE_BYTES).await?, view).await))
}

async fn next_command(
    Runner(services, caller): Runner,
    Path(lease): Path<LeaseId>,
    Payload(poll): Payload<NextCommand>,
) -> Reply<NextCommandReply> {
    services.recordings.next_command(&caller, &lease, &poll).await.map(Json)
}

async fn reply(
    Runner(services, caller): Runner,
    Path((lease, sequence)): Path<(LeaseId, u32)>,
    Payload(reply): Payload<CommandReply>,
) -> Reply<Done> {
    services.recordings.answer_command(&caller, &lease, sequence, reply).await.map(done)
}

async fn stop(Runner(services, caller): Runner, Path(lease): Path<LeaseId>) -> Reply<Done> {
    services.queue.stop_lease(&caller, &lease).await.map(done)
}

async fn finish(
    Runner(services, caller): Runner,
    Path(lease): Path<LeaseId>,
    Payload(finish): Payload<Finish>,
) -> Reply<Done> {
    services.queue.finish_lease(&caller, &lease, finish).await.map(done)
}
