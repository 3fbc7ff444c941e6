//! Tokens and runners.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use cuecast_protocol::RunnerId;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Api, Path, Payload};
use super::openapi::{Reply, Routes, no_content};
use crate::Result;
use crate::accounts::store::tokens::Token;
use crate::accounts::tokens::{IssuedToken, NewToken};
use crate::http::bearer_token;
use crate::ids::TokenId;
use crate::queue::store::runners::Runner;
use crate::services::Services;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(own_token))
        .routes(routes!(list_tokens))
        .routes(routes!(create_token))
        .routes(routes!(rotate_token))
        .routes(routes!(set_default_runner))
        .routes(routes!(revoke_token))
        .routes(routes!(list_runners))
        .routes(routes!(rename_runner))
        .routes(routes!(revoke_runner))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RunnerChoice {
    #[schema(value_type = Option<String>)]
    runner_id: Option<RunnerId>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RunnerName {
    name: String,
}

#[derive(Serialize, ToSchema)]
struct ListedToken {
    #[serde(flatten)]
    token: Token,
    created_by_email: Option<String>,
}

/// Describe the API token that asks.
#[utoipa::path(get, path = "/token", responses((status = 200, body = Token)))]
async fn own_token(State(services): State<Services>, headers: HeaderMap) -> Reply<Token> {
    services.accounts.own_token(&bearer_token(&headers)?).await.map(Json)
}

/// List the API and runner tokens.
#[utoipa::path(get, path = "/tokens", responses((status = 200, body = Vec<ListedToken>)))]
async fn list_tokens(Api(services, caller): Api) -> Reply<Vec<ListedToken>> {
    let (tokens, makers) =
        (services.accounts.list_tokens(&caller).await?, services.accounts.token_makers(&caller).await?);
    let listed = |token: Token| {
        let maker = makers.iter().find(|maker| maker.id == token.created_by);
        ListedToken { created_by_email: maker.map(|maker| maker.email.clone()), token }
    };
    Ok(Json(tokens.into_iter().map(listed).collect()))
}

/// Make a token.
#[utoipa::path(
    post, path = "/tokens", request_body = NewToken,
    responses((status = 200, body = IssuedToken))
)]
async fn create_token(Api(services, caller): Api, Payload(body): Payload<NewToken>) -> Reply<IssuedToken> {
    services.accounts.create_token(&caller, body).await.map(Json)
}

/// Replace a token's plain text.
#[utoipa::path(post, path = "/tokens/{token_id}/rotate", responses((status = 200, body = IssuedToken)))]
async fn rotate_token(Api(services, caller): Api, Path(token): Path<TokenId>) -> Reply<IssuedToken> {
    services.accounts.rotate_token(&caller, &token).await.map(Json)
}

/// Set or clear a token's default runner.
#[utoipa::path(
    put, path = "/tokens/{token_id}/default-runner", request_body = RunnerChoice,
    responses((status = 204))
)]
async fn set_default_runner(
    Api(services, caller): Api,
    Path(token): Path<TokenId>,
    Payload(body): Payload<RunnerChoice>,
) -> Result<StatusCode> {
    services.accounts.set_default_runner(&caller, &token, body.runner_id.as_ref()).await.map(no_content)
}

/// Revoke a token.
#[utoipa::path(delete, path = "/tokens/{token_id}", responses((status = 204)))]
async fn revoke_token(Api(services, caller): Api, Path(token): Path<TokenId>) -> Result<StatusCode> {
    services.accounts.revoke_token(&caller, &token).await.map(no_content)
}

/// List the runners.
#[utoipa::path(get, path = "/runners", responses((status = 200, body = Vec<Runner>)))]
async fn list_runners(Api(services, caller): Api) -> Reply<Vec<Runner>> {
    services.queue.list_runners(&caller).await.map(Json)
}

/// Rename a runner.
#[utoipa::path(
    patch, path = "/runners/{runner_id}", request_body = RunnerName,
    responses((status = 200, body = Runner))
)]
async fn rename_runner(
    Api(services, caller): Api,
    Path(runner): Path<RunnerId>,
    Payload(body): Payload<RunnerName>,
) -> Reply<Runner> {
    services.queue.rename_runner(&caller, &runner, &body.name).await.map(Json)
}

/// Revoke a runner, and cancel the job that it holds.
#[utoipa::path(delete, path = "/runners/{runner_id}", responses((status = 204)))]
async fn revoke_runner(Api(services, caller): Api, Path(runner): Path<RunnerId>) -> Result<StatusCode> {
    services.queue.revoke_runner(&caller, &runner).await.map(no_content)
}
