//! The secrets of cases and environments. No route reads a value.

use axum::Json;
use axum::response::NoContent;
use cuecast_protocol::CaseId;

use super::extract::{Api, Path, Payload};
use super::openapi::Routes;
use super::projects::Origins;
use super::reply::{Reply, no_content};
use crate::Result;
use crate::cases::secrets::{Owner, SecretDraft, SecretLabel};
use crate::ids::EnvironmentId;

pub(super) fn routes(api: &mut Routes) {
    api.add(
        "GET /cases/{case_id}/secrets",
        list_case_secrets,
        "List the names and origins of a case's secrets.",
    );
    api.add("PUT /cases/{case_id}/secrets/{name}", set_case_secret, "Set or replace a case's secret.");
    api.add(
        "PUT /cases/{case_id}/secrets/{name}/origins",
        set_case_secret_origins,
        "Set the origins that a case's secret may be typed into.",
    );
    api.add("DELETE /cases/{case_id}/secrets/{name}", delete_case_secret, "Delete a case's secret.");
    api.add(
        "GET /environments/{environment_id}/secrets",
        list_environment_secrets,
        "List the names and origins of an environment's secrets.",
    );
    api.add(
        "PUT /environments/{environment_id}/secrets/{name}",
        set_environment_secret,
        "Set or replace an environment's secret.",
    );
    api.add(
        "PUT /environments/{environment_id}/secrets/{name}/origins",
        set_environment_secret_origins,
        "Set the origins that an environment's secret may be typed into.",
    );
    api.add(
        "DELETE /environments/{environment_id}/secrets/{name}",
        delete_environment_secret,
        "Delete an environment's secret.",
    );
}

async fn list_case_secrets(Api(services, caller): Api, Path(case): Path<CaseId>) -> Reply<Vec<SecretLabel>> {
    services.cases.list_secrets(&caller, &Owner::Case(case)).await.map(Json)
}

async fn set_case_secret(
    Api(services, caller): Api,
    Path((case, name)): Path<(CaseId, String)>,
    Payload(body): Payload<SecretDraft>,
) -> Result<NoContent> {
    services.cases.set_secret(&caller, &Owner::Case(case), &name, body).await.map(no_content)
}

async fn set_case_secret_origins(
    Api(services, caller): Api,
    Path((case, name)): Path<(CaseId, String)>,
    Payload(body): Payload<Origins>,
) -> Result<NoContent> {
    services.cases.set_secret_origins(&caller, &Owner::Case(case), &name, &body.origins).await.map(no_content)
}

async fn delete_case_secret(
    Api(services, caller): Api,
    Path((case, name)): Path<(CaseId, String)>,
) -> Result<NoContent> {
    services.cases.delete_secret(&caller, &Owner::Case(case), &name).await.map(no_content)
}

async fn list_environment_secrets(
    Api(services, caller): Api,
    Path(environment): Path<EnvironmentId>,
) -> Reply<Vec<SecretLabel>> {
    services.cases.list_secrets(&caller, &Owner::Environment(environment)).await.map(Json)
}

async fn set_environment_secret(
    Api(services, caller): Api,
    Path((environment, name)): Path<(EnvironmentId, String)>,
    Payload(body): Payload<SecretDraft>,
) -> Result<NoContent> {
    services.cases.set_secret(&caller, &Owner::Environment(environment), &name, body).await.map(no_content)
}

async fn set_environment_secret_origins(
    Api(services, caller): Api,
    Path((environment, name)): Path<(EnvironmentId, String)>,
    Payload(body): Payload<Origins>,
) -> Result<NoContent> {
    services
        .cases
        .set_secret_origins(&caller, &Owner::Environment(environment), &name, &body.origins)
        .await
        .map(no_content)
}

async fn delete_environment_secret(
    Api(services, caller): Api,
    Path((environment, name)): Path<(EnvironmentId, String)>,
) -> Result<NoContent> {
    services.cases.delete_secret(&caller, &Owner::Environment(environment), &name).await.map(no_content)
}
