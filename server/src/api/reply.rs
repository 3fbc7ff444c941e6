//! The kinds of reply that a route can give.

use axum::Json;
use axum::body::Bytes;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, NoContent, Response};
use serde::Serialize;

use crate::Result;

pub(super) type Reply<T> = Result<Json<T>>;

/// JSON, or status 204 for `None`.
pub(super) struct JsonOrEmpty<T>(pub Option<T>);
/// JSON that is already written.
pub(super) struct JsonFile(pub Bytes);
pub(super) struct Jpeg(pub Bytes);

pub(super) fn no_content((): ()) -> NoContent {
    NoContent
}

impl<T: Serialize> IntoResponse for JsonOrEmpty<T> {
    fn into_response(self) -> Response {
        self.0.map(Json).ok_or(NoContent).into_response()
    }
}

impl IntoResponse for JsonFile {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "application/json")], self.0).into_response()
    }
}

impl IntoResponse for Jpeg {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "image/jpeg"), (CACHE_CONTROL, "private, no-cache")], self.0).into_response()
    }
}
