//! What holds for every request to the console: its host name, the origin of a change, its policy and its refusals.

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{ACCEPT, CACHE_CONTROL, CONTENT_SECURITY_POLICY, ORIGIN, REFERRER_POLICY};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::acting::{self, Checked};
use super::{Visitor, ui};
use crate::services::Services;
use crate::text::text;
use crate::{Error, Result};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 5] = [
    (CONTENT_SECURITY_POLICY, POLICY),
    // An address can hold a code, so it must not travel on. With no referrer at all, a form would send no origin.
    (REFERRER_POLICY, "same-origin"),
    (CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (HeaderName::from_static("x-frame-options"), "DENY"),
];

pub(super) async fn guard(
    State(services): State<Services>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    let visitor = Visitor::new(services, &parts)?;
    parts.extensions.insert(visitor.clone());
    // A program that mistypes a route should hear that, and not about its origin.
    let is_route = parts.extensions.get::<MatchedPath>().is_some();
    let mut response = match if is_route { check(&visitor, body).await } else { Ok(Checked::Passed(body)) } {
        Ok(Checked::Passed(body)) => next.run(Request::from_parts(parts, body)).await,
        Ok(Checked::Refused(page)) => page,
        Err(refusal) => refusal.into_response(),
    };
    let wants_page = visitor.header(ACCEPT).is_some_and(|kinds| kinds.contains("text/html"));
    if let Some(error) = response.extensions_mut().remove::<Error>().filter(|_| wants_page) {
        response = explain(visitor, error).await;
    }
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    Ok(response)
}

/// A refused form leaves its own address in the browser's bar, from where people open it again.
pub(super) async fn leave_form_address(method: Method, uri: Uri) -> Response {
    match uri.path().split('/').collect::<Vec<_>>()[..] {
        _ if !method.is_safe() => StatusCode::METHOD_NOT_ALLOWED.into_response(),
        ["", kind @ ("cases" | "environments" | "plans" | "projects" | "proposals" | "runs"), id, _, ..] => {
            Redirect::to(&format!("/{kind}/{id}")).into_response()
        }
        _ => Redirect::to("/").into_response(),
    }
}

async fn check(visitor: &Visitor, body: Body) -> Result<Checked> {
    check_origin(visitor)?;
    acting::check(visitor, body).await
}

fn check_origin(visitor: &Visitor) -> Result<()> {
    let own = visitor.console.origin().ascii_serialization();
    if visitor.method.is_safe() || visitor.header(ORIGIN) == Some(&own) {
        return Ok(());
    }
    Err(Error::Forbidden(text!("error-foreign-origin", origin = own)))
}

async fn explain(visitor: Visitor, error: Error) -> Response {
    if matches!(error, Error::Unauthenticated(_)) && visitor.method.is_safe() {
        return Redirect::to(&ui::address("/sign-in", [("next", visitor.here().as_str())])).into_response();
    }
    super::shell::refusal(visitor, &error).await
}
