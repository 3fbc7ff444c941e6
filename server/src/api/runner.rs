//! The routes of the runner protocol, which [`cuecast_protocol::runner`] describes.

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Path, Request, State};
use axum::http::request::Parts;
use axum::routing::{post, put};
use axum::{Json, Router};
use cuecast_protocol::runner::{
    Claim, Claimed, Finish, Heartbeat, NextCommand, NextCommandReply, Register, Registered, Results, Wait,
};
use cuecast_protocol::{CommandReply, LeaseId, PictureId};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{MAX_BODY_BYTES, bearer_token};
use crate::accounts::RunnerCaller;
use crate::assets::pictures::MAX_PICTURE_BYTES;
use crate::{Error, Result, Server};

pub(super) fn routes() -> Router<Server> {
    Router::new()
        .route("/register", post(register))
        .route("/claim", post(claim))
        .route("/leases/{lease}/heartbeat", post(heartbeat))
        .route("/leases/{lease}/results", post(results))
        .route("/leases/{lease}/pictures/{picture}", put(picture))
        .route("/leases/{lease}/commands/next", post(next_command))
        .route("/leases/{lease}/commands/{sequence}/reply", post(reply))
        .route("/leases/{lease}/finish", post(finish))
}

#[derive(Serialize)]
struct Done {}

/// A JSON body whose refusal names the field and, unlike axum's, quotes nothing from it.
struct Payload<T>(T);

impl<T: DeserializeOwned> FromRequest<Server> for Payload<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &Server) -> Result<Self> {
        let bytes = read_body(request.into_body(), MAX_BODY_BYTES).await?;
        let parsed = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(&bytes));
        parsed.map(Self).map_err(|error| {
            let problem = format!("does not follow the runner protocol at `{}`", error.path());
            Error::invalid("body", problem)
        })
    }
}

impl FromRequestParts<Server> for RunnerCaller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        server.authenticate_runner(&bearer_token(&parts.headers)?).await
    }
}

async fn read_body(body: Body, limit: usize) -> Result<axum::body::Bytes> {
    let problem = |_| Error::invalid("body", format!("was cut short, or is larger than {} MB", limit >> 20));
    axum::body::to_bytes(body, limit).await.map_err(problem)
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

async fn picture(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path((lease, id)): Path<(LeaseId, PictureId)>,
    body: Body,
) -> Result<Json<Done>> {
    server.save_picture(&caller, &lease, &id, read_body(body, MAX_PICTURE_BYTES).await?).await?;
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

async fn finish(
    State(server): State<Server>,
    caller: RunnerCaller,
    Path(lease): Path<LeaseId>,
    Payload(finish): Payload<Finish>,
) -> Result<Json<Done>> {
    server.finish_lease(&caller, &lease, finish).await?;
    Ok(Json(Done {}))
}
