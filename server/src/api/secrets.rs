//! The secrets of cases and environments. No route reads a value.

use axum::Json;
use axum::http::StatusCode;
use cuecast_protocol::CaseId;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Api, Path, Payload};
use super::openapi::{Reply, Routes, no_content};
use crate::Result;
use crate::cases::secrets::{Owner, SecretDraft, SecretLabel};
use crate::ids::EnvironmentId;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_case_secrets))
        .routes(routes!(set_case_secret))
        .routes(routes!(set_case_secret_origins))
        .routes(routes!(delete_case_secret))
        .routes(routes!(list_environment_secrets))
        .routes(routes!(set_environment_secret))
        .routes(routes!(set_environment_secret_origins))
        .routes(routes!(delete_environment_secret))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SecretOrigins {
    origins: Vec<String>,
}

/// List the names and origins of a case's secrets.
#[utoipa::path(get, path = "/cases/{case_id}/secrets", responses((status = 200, body = Vec<SecretLabel>)))]
async fn list_case_secrets(Api(services, caller): Api, Path(case): Path<CaseId>) -> Reply<Vec<SecretLabel>> {
    services.cases.list_secrets(&caller, &Owner::Case(case)).await.map(Json)
}

/// Set or replace a case's secret.
#[utoipa::path(
    put, path = "/cases/{case_id}/secrets/{name}", request_body = SecretDraft,
    responses((status = 204))
)]
async fn set_case_secret(
    Api(services, caller): Api,
    Path((case, name)): Path<(CaseId, String)>,
    Payload(body): Payload<SecretDraft>,
) -> Result<StatusCode> {
    services.cases.set_secret(&caller, &Owner::Case(case), &name, body).await.map(no_content)
}

/// Set the origins that a case's secret may be typed into.
#[utoipa::path(
    put, path = "/cases/{case_id}/secrets/{name}/origins", request_body = SecretOrigins,
    responses((status = 204))
)]
async fn set_case_secret_origins(
    Api(services, caller): Api,
    Path((case, name)): Path<(CaseId, String)>,
    Payload(body): Payload<SecretOrigins>,
) -> Result<StatusCode> {
    services.cases.set_secret_origins(&caller, &Owner::Case(case), &name, &body.origins).await.map(no_content)
}

/// Delete a case's secret.
#[utoipa::path(delete, path = "/cases/{case_id}/secrets/{name}", responses((status = 204)))]
async fn delete_case_secret(
    Api(services, caller): Api,
    Path((case, name)): Path<(CaseId, String)>,
) -> Result<StatusCode> {
    services.cases.delete_secret(&caller, &Owner::Case(case), &name).await.map(no_content)
}

/// List the names and origins of an environment's secrets.
#[utoipa::path(
    get, path = "/environments/{environment_id}/secrets",
    responses((status = 200, body = Vec<SecretLabel>))
)]
async fn list_environment_secrets(
    Api(services, caller): Api,
    Path(environment): Path<EnvironmentId>,
) -> Reply<Vec<SecretLabel>> {
    services.cases.list_secrets(&caller, &Owner::Environment(environment)).await.map(Json)
}

/// Set or replace an environment's secret.
#[utoipa::path(
    put, path = "/environments/{environment_id}/secrets/{name}", request_body = SecretDraft,
    responses((status = 204))
)]
async fn set_environment_secret(
    Api(services, caller): Api,
    Path((environment, name)): Path<(EnvironmentId, String)>,
    Payload(body): Payload<SecretDraft>,
) -> Result<StatusCode> {
    services.cases.set_secret(&caller, &Owner::Environment(environment), &name, body).await.map(no_content)
}

/// Set the origins that an environment's secret may be typed into.
#[utoipa::path(
    put, path = "/environments/{environment_id}/secrets/{name}/origins", request_body = SecretOrigins,
    responses((status = 204))
)]
async fn set_environment_secret_origins(
    Api(services, caller): Api,
    Path((environment, name)): Path<(EnvironmentId, String)>,
    Payload(body): Payload<SecretOrigins>,
) -> Result<StatusCode> {
    services
        .cases
        .set_secret_origins(&caller, &Owner::Environment(environment), &name, &body.origins)
        .await
        .map(no_content)
}

/// Delete an environment's secret.
#[utoipa::path(delete, path = "/environments/{environment_id}/secrets/{name}", responses((status = 204)))]
async fn delete_environment_secret(
    Api(services, caller): Api,
    Path((environment, name)): Path<(EnvironmentId, String)>,
) -> Result<StatusCode> {
    services.cases.delete_secret(&caller, &Owner::Environment(environment), &name).await.map(no_content)
}
