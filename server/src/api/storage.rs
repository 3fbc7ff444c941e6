//! The space that screenshots take, and how long they are kept.

use axum::Json;
use schemars::JsonSchema;
use serde::Deserialize;

use super::extract::{Api, Payload};
use super::openapi::Routes;
use super::reply::Reply;
use crate::operating::Storage;

pub(super) fn routes(api: &mut Routes) {
    api.add(
        "GET /storage",
        get_storage,
        "Read how much space the organisation's screenshots take, and how long they are kept.",
    );
    api.add(
        "PUT /storage",
        set_retention,
        "Choose how long the screenshots of passing runs are kept. Older ones are deleted at once.",
    );
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["passed_picture_days"]))]
struct RetentionChoice {
    /// Null keeps them for as long as the server keeps any.
    #[serde(deserialize_with = "Option::deserialize")]
    passed_picture_days: Option<u32>,
}

async fn get_storage(Api(services, caller): Api) -> Reply<Storage> {
    services.operating.storage(&caller).await.map(Json)
}

async fn set_retention(
    Api(services, caller): Api,
    Payload(choice): Payload<RetentionChoice>,
) -> Reply<Storage> {
    services.operating.keep_passed_screenshots(&caller, choice.passed_picture_days).await?;
    services.operating.storage(&caller).await.map(Json)
}
