//! The sample shop's products for programs: a JSON API, and an export.

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::catalogue::{Draft, ProductId};
use super::session::SignedIn;

pub async fn create(SignedIn(mut session): SignedIn, Json(draft): Json<Draft>) -> (StatusCode, Json<Value>) {
    match session.catalogue.save(None, &draft) {
        Ok(id) => (StatusCode::CREATED, Json(json!({ "id": id }))),
        Err(problem) => (StatusCode::UNPROCESSABLE_ENTITY, Json(json!({ "error": problem }))),
    }
}

pub async fn delete(SignedIn(mut session): SignedIn, Path(id): Path<ProductId>) -> StatusCode {
    session.catalogue.remove(id).map_or(StatusCode::NOT_FOUND, |_| StatusCode::NO_CONTENT)
}

pub async fn export(SignedIn(session): SignedIn) -> Result<impl IntoResponse, StatusCode> {
    let mut file = csv::Writer::from_writer(Vec::new());
    for (_, product) in session.catalogue.search("") {
        let cells = [&product.name, &product.category, &product.price()];
        file.write_record(cells).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    }
    let headers = [(CONTENT_TYPE, "text/csv"), (CONTENT_DISPOSITION, "attachment; filename=products.csv")];
    Ok((headers, file.into_inner().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?))
}
