//! What the HTTP entrances share: reading a request, and answering with an error.

use axum::body::{Body, Bytes};
use axum::http::header::{ACCEPT_LANGUAGE, AUTHORIZATION, HOST, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use cuecast_protocol::runner::{ErrorBody, ErrorReply, RUNNER_OUTDATED};
use cuecast_protocol::{Language, PlainSecret};
use url::Url;

use crate::context::Context;
use crate::text::text;
use crate::{Error, Result};

pub(crate) const USUAL_BODY_BYTES: usize = 2 << 20;

/// Room for a few uploads of the largest size, in base64.
pub(crate) const MAX_BODY_BYTES: usize = 64 << 20;

/// Browsers resolve it to loopback by themselves.
pub(crate) const LOCAL_HOST: &str = "cuecast.localhost";

/// Where the console of the server at `server_url` lives. Cookies ignore ports, so under `localhost` the session
/// would be sent to every app that is tested on this machine.
pub fn console_url(server_url: &Url) -> Url {
    let mut url = server_url.clone();
    if url.scheme() == "http"
        && matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]" | "0.0.0.0" | "[::]"))
    {
        url.set_host(Some(LOCAL_HOST)).ok();
    }
    url
}

pub(crate) async fn read_body(body: Body, limit: usize) -> Result<Bytes> {
    let problem = |_| Error::invalid("body", text!("body-too-large", most = limit >> 20));
    axum::body::to_bytes(body, limit).await.map_err(problem)
}

/// A file from an application under test. It may be HTML, so a browser must save it and never show it.
pub(crate) struct Attachment(pub Bytes);

impl IntoResponse for Attachment {
    fn into_response(self) -> Response {
        let headers = [
            (header::CONTENT_TYPE, "application/octet-stream"),
            (header::CONTENT_DISPOSITION, "attachment"),
            (header::CACHE_CONTROL, "private, no-cache"),
        ];
        (headers, self.0).into_response()
    }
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

impl Context {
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

pub(crate) fn accepted_language(headers: &HeaderMap) -> Language {
    let header = headers.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    accept_language::parse(header).iter().find_map(|tag| Language::for_tag(tag)).unwrap_or_default()
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        self.response_in(Language::English)
    }
}

impl Error {
    pub(crate) fn response_in(self, language: Language) -> Response {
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
        let error = ErrorBody { code: code.to_owned(), message: self.message_in(language), run_id };
        // The console makes a page of the error itself.
        (status, challenge, pause, Extension(self), Json(ErrorReply { error })).into_response()
    }
}
