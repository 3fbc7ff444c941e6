//! Reading requests, with refusals in the API's own form.

use axum::body::{Body, Bytes};
use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use super::{MAX_BODY_BYTES, bearer_token};
use crate::accounts::store::people::Person;
use crate::accounts::{Caller, RunnerCaller, Source};
use crate::{Error, Result, Server};

pub(crate) const USUAL_BODY_BYTES: usize = 2 << 20;
/// A command-line client sends `cli` here, for its runs to be listed under that source.
const SOURCE_HEADER: &str = "x-cuecast-source";

/// The service layer, and who is asking it.
pub(super) struct Api(pub Server, pub Caller);

/// A JSON body.
pub(super) struct Payload<T>(pub T);
/// A JSON body that may hold steps, with their files.
pub(super) struct LargePayload<T>(pub T);
pub(super) struct Path<T>(pub T);
pub(super) struct Query<T>(pub T);

impl FromRequestParts<Server> for Api {
    type Rejection = Error;

    async fn from_request_parts(Parts { headers, .. }: &mut Parts, server: &Server) -> Result<Self> {
        let source = if headers.get(SOURCE_HEADER).is_some_and(|value| value == "cli") {
            Source::Cli
        } else {
            Source::Api
        };
        Ok(Self(
            server.clone(),
            server.authenticate(&bearer_token(headers)?, source, server.url_for(headers)?).await?,
        ))
    }
}

impl FromRequestParts<Server> for Person {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        server.authenticate_person(&bearer_token(&parts.headers)?).await
    }
}

impl FromRequestParts<Server> for RunnerCaller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        server.authenticate_runner(&bearer_token(&parts.headers)?).await
    }
}

impl<T: DeserializeOwned + Send> FromRequestParts<Server> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, server: &Server) -> Result<Self> {
        let path = extract::Path::from_request_parts(parts, server).await;
        path.map(|path| Self(path.0)).map_err(|error| Error::invalid("path", error.body_text()))
    }
}

impl<T: DeserializeOwned> FromRequestParts<Server> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &Server) -> Result<Self> {
        let query = extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|error| Error::invalid("query", error.body_text()))
    }
}

impl<T: DeserializeOwned> FromRequest<Server> for Payload<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &Server) -> Result<Self> {
        parse(&read_body(request.into_body(), USUAL_BODY_BYTES).await?).map(Self)
    }
}

impl<T: DeserializeOwned> FromRequest<Server> for LargePayload<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &Server) -> Result<Self> {
        parse(&read_body(request.into_body(), MAX_BODY_BYTES).await?).map(Self)
    }
}

pub(crate) async fn read_body(body: Body, limit: usize) -> Result<Bytes> {
    let problem = |_| Error::invalid("body", format!("was cut short, or is larger than {} MB", limit >> 20));
    axum::body::to_bytes(body, limit).await.map_err(problem)
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_slice(json);
    let value =
        serde_path_to_error::deserialize(&mut reader).map_err(|error| Error::malformed("", &error))?;
    reader.end().map_err(|_| Error::invalid("body", "has more after its JSON"))?;
    Ok(value)
}
