//! The HTTP entrances, and what they share.

mod accounts;
mod audit;
mod cases;
mod extract;
mod manual;
mod matching;
mod openapi;
mod projects;
mod repairs;
mod runner;
mod runs;
mod schemas;
mod secrets;
mod storage;
mod tokens;
mod transfer;

use axum::http::header::{AUTHORIZATION, HOST, RETRY_AFTER, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use cuecast_protocol::PlainSecret;
use cuecast_protocol::runner::{ErrorBody, ErrorReply, PREFIX, RUNNER_OUTDATED, SERVER_HEADER};
use tower_http::set_header::SetResponseHeaderLayer;
use url::Url;

pub(crate) use self::extract::{USUAL_BODY_BYTES, read_body};
use crate::{Error, Result, Server, console, mcp, operating};

/// Room for a few uploads of the largest size, in base64.
pub(crate) const MAX_BODY_BYTES: usize = 64 << 20;

pub(crate) fn router(server: &Server) -> Router {
    let server_id = HeaderValue::from_str(server.id()).ok();
    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(operating::ready))
        .nest(PREFIX, runner::routes())
        .merge(openapi::rest_routes())
        .merge(mcp::routes(server))
        .merge(console::routes(server))
        .layer(SetResponseHeaderLayer::overriding(HeaderName::from_static(SERVER_HEADER), server_id))
        .layer(SetResponseHeaderLayer::overriding(
            X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .layer(from_fn_with_state(server.clone(), operating::observe))
        .with_state(server.clone())
}

pub(crate) fn bearer_token(headers: &HeaderMap) -> Result<PlainSecret> {
    let credential = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match credential {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(PlainSecret::new(token.trim())),
        _ => Err(Error::Unauthenticated(
            "No token was sent. Send one as `Authorization: Bearer <token>`.".into(),
        )),
    }
}

impl Server {
    /// This server, as the request reached it.
    pub(crate) fn url_for(&self, headers: &HeaderMap) -> Result<Url> {
        // A URL's host may hold `$(` and quotes, and this address is put in commands that people and agents run.
        let is_plain =
            |host: &&str| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
        let host = headers.get(HOST).and_then(|host| host.to_str().ok()).filter(is_plain);
        let url = self.public_url().cloned().or_else(|| Url::parse(&format!("http://{}/", host?)).ok());
        url.ok_or_else(|| Error::invalid("Host", "must name this server"))
    }
}

impl Error {
    pub(crate) fn http_status(&self) -> (StatusCode, &'static str) {
        match self {
            Self::Unauthenticated(_) => (StatusCode::UNAUTHORIZED, "unauthenticated"),
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
            Self::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            Self::Invalid { .. } => (StatusCode::BAD_REQUEST, "invalid"),
            Self::RunnerOutdated(_) => (StatusCode::BAD_REQUEST, RUNNER_OUTDATED),
            Self::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Self::TooManyAttempts(_) => (StatusCode::TOO_MANY_REQUESTS, "too_many_attempts"),
            Self::TooManyRequests { .. } => (StatusCode::TOO_MANY_REQUESTS, "too_many_requests"),
            Self::Storage(_) => (StatusCode::INTERNAL_SERVER_ERROR, "storage"),
            Self::DiskFull => (StatusCode::INSUFFICIENT_STORAGE, "storage"),
            Self::Unreachable(_) => (StatusCode::SERVICE_UNAVAILABLE, "storage"),
            Self::AfterRun { cause, .. } => cause.http_status(),
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, code) = self.http_status();
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        let pause = match self {
            Self::TooManyRequests { retry_seconds } => Some([(RETRY_AFTER, retry_seconds)]),
            _ => None,
        };
        let run_id = match &self {
            Self::AfterRun { run_id, .. } => Some(run_id.clone()),
            _ => None,
        };
        let error = ErrorBody { code: code.to_owned(), message: self.public_message(), run_id };
        // The console makes a page of the error itself.
        (status, challenge, pause, Extension(self), Json(ErrorReply { error })).into_response()
    }
}
