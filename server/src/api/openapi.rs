//! The REST API. A route and its documentation are registered together, so the document lists exactly what is served.

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use utoipa_axum::router::OpenApiRouter;

use super::{accounts, audit, cases, manual, matching, projects, runs, schemas, secrets, tokens};
use crate::Result;
use crate::json_schema::schema;
use crate::services::Services;
use crate::transfer::{SCHEMA, SCHEMA_PATH};

pub(super) type Routes = OpenApiRouter<Services>;
pub(super) type Reply<T> = Result<Json<T>>;

const PREFIX: &str = "/api/v1";

pub(super) fn rest_routes() -> Router<Services> {
    let domains = [
        accounts::routes,
        tokens::routes,
        audit::routes,
        super::storage::routes,
        projects::routes,
        cases::routes,
        secrets::routes,
        runs::routes,
        matching::routes,
        manual::routes,
        super::transfer::routes,
    ];
    let routes = domains.into_iter().fold(Routes::new(), |all, domain| all.merge(domain()));
    let (router, document) = Routes::new().nest(PREFIX, routes).split_for_parts();
    let document = completed(json!(document)).to_string();
    let export_schema = ([(CONTENT_TYPE, "application/schema+json")], format!("{:#}\n", *SCHEMA));
    let router = router.route(&format!("{PREFIX}{SCHEMA_PATH}"), get(export_schema));
    router.route(&format!("{PREFIX}/openapi.json"), get(([(CONTENT_TYPE, "application/json")], document)))
}

pub(super) fn no_content((): ()) -> StatusCode {
    StatusCode::NO_CONTENT
}

pub(super) fn jpeg(screenshot: axum::body::Bytes) -> Response {
    ([(CONTENT_TYPE, "image/jpeg"), (CACHE_CONTROL, "private, no-cache")], screenshot).into_response()
}

/// Adds what all routes have in common.
fn completed(mut document: Value) -> Value {
    let text = json!({"type": "string"});
    let error = schema(&["code", "message"], json!({"code": text, "message": text, "run_id": text}));
    document["info"] = json!({"title": "CueCast", "version": env!("CARGO_PKG_VERSION")});
    document["security"] = json!([{"bearer": []}]);
    document["components"]["schemas"]["Refusal"] = schema(&["error"], json!({"error": error}));
    schemas::add_protocol_types(&mut document["components"]["schemas"]);
    document["components"]["securitySchemes"] =
        json!({"bearer": {"type": "http", "scheme": "bearer", "description": "An API token, or a session."}});
    let refusal = json!({
        "description": "A refusal, which says what to do.",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}},
    });
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        for operation in item.as_object_mut().into_iter().flat_map(|methods| methods.values_mut()) {
            for response in
                operation["responses"].as_object_mut().into_iter().flat_map(|all| all.values_mut())
            {
                response["description"] = "It was done.".into();
            }
            operation["responses"]["default"] = refusal.clone();
        }
        let names = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
        item["parameters"] =
            names.map(|name| json!({"name": name, "in": "path", "required": true, "schema": text})).collect();
    }
    document
}
