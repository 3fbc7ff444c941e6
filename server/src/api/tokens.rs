//! Tokens and runners.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use cuecast_protocol::RunnerId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::{Api, BearerToken, Path, Payload};
use super::openapi::Routes;
use super::projects::Name;
use super::reply::{Reply, no_content};
use crate::Result;
use crate::accounts::store::tokens::Token;
use crate::accounts::tokens::{IssuedToken, NewToken};
use crate::ids::TokenId;
use crate::queue::store::runners::Runner;
use crate::services::Services;

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /token", own_token, "Describe the API token that asks.");
    api.add("GET /tokens", list_tokens, "List the API and runner tokens.");
    api.add("POST /tokens", create_token, "Make a token.");
    api.add("POST /tokens/{token_id}/rotate", rotate_token, "Replace a token's plain text.");
    api.add(
        "PUT /tokens/{token_id}/default-runner",
        set_default_runner,
        "Set or clear a token's default runner.",
    );
    api.add("DELETE /tokens/{token_id}", revoke_token, "Revoke a token.");
    api.add("GET /runners", list_runners, "List the runners.");
    api.add("PATCH /runners/{runner_id}", rename_runner, "Rename a runner.");
    api.add(
        "DELETE /runners/{runner_id}",
        revoke_runner,
        "Revoke a runner, and cancel the job that it holds.",
    );
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RunnerChoice {
    runner_id: Option<RunnerId>,
}

#[derive(Serialize, JsonSchema)]
struct ListedToken {
    #[serde(flatten)]
    token: Token,
    created_by_email: Option<String>,
}

async fn own_token(State(services): State<Services>, BearerToken(token): BearerToken) -> Reply<Token> {
    services.accounts.own_token(&token).await.map(Json)
}

async fn list_tokens(Api(services, caller): Api) -> Reply<Vec<ListedToken>> {
    let (tokens, makers) =
        (services.accounts.list_tokens(&caller).await?, services.accounts.token_makers(&caller).await?);
    let listed = |token: Token| {
        let maker = makers.iter().find(|maker| maker.id == token.created_by);
        ListedToken { created_by_email: maker.map(|maker| maker.email.clone()), token }
    };
    Ok(Json(tokens.into_iter().map(listed).collect()))
}

async fn create_token(Api(services, caller): Api, Payload(body): Payload<NewToken>) -> Reply<IssuedToken> {
    services.accounts.create_token(&caller, body).await.map(Json)
}

async fn rotate_token(Api(services, caller): Api, Path(token): Path<TokenId>) -> Reply<IssuedToken> {
    services.accounts.rotate_token(&caller, &token).await.map(Json)
}

async fn set_default_runner(
    Api(services, caller): Api,
    Path(token): Path<TokenId>,
    Payload(body): Payload<RunnerChoice>,
) -> Result<NoContent> {
    services.accounts.set_default_runner(&caller, &token, body.runner_id.as_ref()).await.map(no_content)
}

async fn revoke_token(Api(services, caller): Api, Path(token): Path<TokenId>) -> Result<NoContent> {
    services.accounts.revoke_token(&caller, &token).await.map(no_content)
}

async fn list_runners(Api(services, caller): Api) -> Reply<Vec<Runner>> {
    services.queue.list_runners(&caller).await.map(Json)
}

async fn rename_runner(
    Api(services, caller): Api,
    Path(runner): Path<RunnerId>,
    Payload(body): Payload<Name>,
) -> Reply<Runner> {
    services.queue.rename_runner(&caller, &runner, &body.name).await.map(Json)
}

async fn revoke_runner(Api(services, caller): Api, Path(runner): Path<RunnerId>) -> Result<NoContent> {
    services.queue.revoke_runner(&caller, &runner).await.map(no_content)
}
