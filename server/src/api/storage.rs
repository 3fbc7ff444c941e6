//! The space that screenshots take, and how long they are kept.

use axum::Json;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Api, Payload};
use super::openapi::{Reply, Routes};
use crate::operating::Storage;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_storage, set_retention))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RetentionChoice {
    /// Null keeps them for as long as the server keeps any.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required = true)]
    passed_picture_days: Option<u32>,
}

/// Read how much space the organisation's screenshots take, and how long they are kept.
#[utoipa::path(get, path = "/storage", responses((status = 200, body = Storage)))]
async fn get_storage(Api(services, caller): Api) -> Reply<Storage> {
    services.operating.storage(&caller).await.map(Json)
}

/// Choose how long the screenshots of passing runs are kept. Older ones are deleted at once.
#[utoipa::path(put, path = "/storage", request_body = RetentionChoice, responses((status = 200, body = Storage)))]
async fn set_retention(
    Api(services, caller): Api,
    Payload(choice): Payload<RetentionChoice>,
) -> Reply<Storage> {
    services.operating.keep_passed_screenshots(&caller, choice.passed_picture_days).await?;
    services.operating.storage(&caller).await.map(Json)
}
