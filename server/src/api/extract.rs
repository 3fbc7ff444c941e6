//! Reading requests, with refusals in the API's own form.

use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use cuecast_protocol::PlainSecret;
use serde::de::DeserializeOwned;

use crate::accounts::store::people::Person;
use crate::accounts::{Caller, RunnerCaller, Source};
use crate::http::{MAX_BODY_BYTES, USUAL_BODY_BYTES, bearer_token, read_body};
use crate::json::schema::Object;
use crate::services::Services;
use crate::{Error, Result, json};

/// A command-line client sends `cli` here, for its runs to be listed under that source.
const SOURCE_HEADER: &str = "x-cuecast-source";

/// The service layer, and who is asking it.
pub(super) struct Api(pub Services, pub Caller);

/// The same for a runner.
pub(super) struct Runner(pub Services, pub RunnerCaller);

/// The credential as it was sent.
pub(super) struct BearerToken(pub PlainSecret);

/// A JSON body.
pub(super) struct Payload<T>(pub T);
/// A JSON body that may be left out.
pub(super) struct OptionalPayload<T>(pub T);
/// A JSON body that may hold steps, with their files.
pub(super) struct LargePayload<T>(pub T);
pub(super) struct Path<T>(pub T);
pub(super) struct Query<T>(pub T);

impl FromRequestParts<Services> for Api {
    type Rejection = Error;

    async fn from_request_parts(Parts { headers, .. }: &mut Parts, services: &Services) -> Result<Self> {
        let source = if headers.get(SOURCE_HEADER).is_some_and(|value| value == "cli") {
            Source::Cli
        } else {
            Source::Api
        };
        let (token, url) = (bearer_token(headers)?, services.url_for(headers)?);
        Ok(Self(services.clone(), services.accounts.authenticate(&token, source, url).await?))
    }
}

impl FromRequestParts<Services> for BearerToken {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &Services) -> Result<Self> {
        bearer_token(&parts.headers).map(Self)
    }
}

impl FromRequestParts<Services> for Person {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self> {
        services.accounts.authenticate_person(&bearer_token(&parts.headers)?).await
    }
}

impl FromRequestParts<Services> for Runner {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self> {
        Ok(Self(
            services.clone(),
            services.accounts.authenticate_runner(&bearer_token(&parts.headers)?).await?,
        ))
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<Services> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self> {
        let path = extract::Path::from_request_parts(parts, services).await;
        path.map(|path| Self(path.0)).map_err(|error| Error::invalid("path", error.body_text()))
    }
}

impl<T: DeserializeOwned> FromRequestParts<Services> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &Services) -> Result<Self> {
        let mut fields = Object::new();
        for (name, value) in url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()) {
            if fields.insert(name.into(), value.into()).is_some() {
                return Err(Error::invalid("query", "gives a parameter twice"));
            }
        }
        json::read_leniently("", &fields, &[]).map(Self)
    }
}

impl<T: DeserializeOwned> FromRequest<Services> for Payload<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &Services) -> Result<Self> {
        json::parse("", &read_body(request.into_body(), USUAL_BODY_BYTES).await?).map(Self)
    }
}

impl<T: DeserializeOwned + Default> FromRequest<Services> for OptionalPayload<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &Services) -> Result<Self> {
        let body = read_body(request.into_body(), USUAL_BODY_BYTES).await?;
        if body.is_empty() { Ok(Self(T::default())) } else { json::parse("", &body).map(Self) }
    }
}

impl<T: DeserializeOwned> FromRequest<Services> for LargePayload<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &Services) -> Result<Self> {
        json::parse("", &read_body(request.into_body(), MAX_BODY_BYTES).await?).map(Self)
    }
}
