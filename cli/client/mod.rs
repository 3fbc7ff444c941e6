//! A server's REST API, as the commands use it.

pub mod connection;
pub mod http;
pub mod lookup;
pub mod retry;
pub mod version;

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cuecast_protocol::runner::{ErrorReply, SERVER_HEADER};
use reqwest::header::LOCATION;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::connection::Connection;

const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
const FILE_TIMEOUT: Duration = Duration::from_secs(600);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Api {
    http: reqwest::Client,
    connection: Connection,
}

/// A request that the server refused, or did not answer.
#[derive(Debug)]
pub struct RequestError {
    /// `None` if no answer of its own came.
    pub status: Option<StatusCode>,
    /// The run that the request started, or may have.
    pub run_id: Option<String>,
    message: String,
}

impl fmt::Display for RequestError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for RequestError {}

impl Api {
    pub fn new(connection: Connection) -> Result<Self> {
        Ok(Self { http: http::client(&connection.url)?, connection })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.answer(self.request(Method::GET, path)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.answer(self.request(Method::POST, path).json(body)).await
    }

    pub async fn get_file(&self, path: &str) -> Result<Vec<u8>> {
        self.body(self.request(Method::GET, path).timeout(FILE_TIMEOUT)).await
    }

    pub async fn post_file<T: DeserializeOwned>(&self, path: &str, file: Vec<u8>) -> Result<T> {
        self.answer(self.request(Method::POST, path).timeout(FILE_TIMEOUT).body(file)).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let Connection { url, token } = &self.connection;
        let request = self.http.request(method, format!("{url}/api/v1{path}")).timeout(REQUEST_TIMEOUT);
        request.bearer_auth(token.expose()).header("x-cuecast-source", "cli")
    }

    async fn answer<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let body = self.body(request).await?;
        serde_json::from_slice(&body)
            .with_context(|| format!("cannot read the answer of {}", self.connection.url))
    }

    async fn body(&self, request: RequestBuilder) -> Result<Vec<u8>> {
        let url = &self.connection.url;
        let reply = send(url, request).await?;
        if !reply.status().is_success() {
            let status = reply.status();
            let (message, run_id) = match reply.json().await {
                Ok(ErrorReply { error }) => (error.message, error.run_id),
                Err(_) => (format!("{url} answered {status}"), None),
            };
            bail!(RequestError { status: Some(status), run_id, message });
        }
        Ok(reply.bytes().await.map_err(|_| unreachable(url, "its answer broke off"))?.into())
    }
}

pub fn with_query(path: &str, query: &impl Serialize) -> Result<String> {
    Ok(format!("{path}?{}", serde_html_form::to_string(query)?))
}

/// What the server gives to anyone. No token is sent, so this is also how to learn that one may be.
pub async fn public_text(url: &str, path: &str) -> Result<String> {
    let reply = send(url, http::client(url)?.get(format!("{url}{path}")).timeout(PROBE_TIMEOUT)).await?;
    ensure!(reply.status().is_success(), "{url}{path} answered {}. Check the URL", reply.status());
    Ok(reply.text().await?)
}

/// Fails unless a CueCast server answers, whatever it says.
pub async fn send(url: &str, request: RequestBuilder) -> Result<Response> {
    let reply = request.send().await;
    let reply = reply.map_err(|error| unreachable(url, anyhow::Error::new(error).root_cause()))?;
    let status = reply.status();
    if reply.headers().contains_key(SERVER_HEADER) {
        return Ok(reply);
    }
    match reply.headers().get(LOCATION).and_then(|location| location.to_str().ok()) {
        Some(location) => bail!("{url} redirects to {location}. Give the server's own URL"),
        None if status.is_server_error() => {
            Err(unreachable(url, format!("something before it answered {status}")))
        }
        None => bail!("{url} is not a CueCast server: it answered {status}. Check the URL"),
    }
}

fn unreachable(url: &str, why: impl fmt::Display) -> anyhow::Error {
    let advice = http::certificate_advice(&why.to_string()).unwrap_or("Check that the server is running");
    RequestError { status: None, run_id: None, message: format!("cannot reach {url}: {why}. {advice}") }
        .into()
}
