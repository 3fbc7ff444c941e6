//! The server's API for long commands: it retries during an outage, and stops on Ctrl-C.

use std::cell::Cell;
use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use cuecast_server::wire::{CaseFilter, CaseSummary, Page, ProjectId};
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use reqwest::StatusCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::{sleep, timeout};

use super::connection::Connection;
use super::{Api, RequestError, with_query};
use crate::os;
use crate::terminal::errln;

const PAUSE: Duration = Duration::from_secs(1);
/// What a request still gets after Ctrl-C. CI systems kill a step within about ten seconds of asking it to stop.
const EXIT_GRACE: Duration = Duration::from_secs(3);
/// How long runners may take to report in after an outage.
const RECOVERY: Duration = Duration::from_secs(10);

pub struct RetryingApi {
    api: Api,
    url: String,
    patience: Duration,
    stop: Shared<BoxFuture<'static, ()>>,
    /// Until the server has answered, a wrong URL is likelier than an outage.
    expects_server: Cell<bool>,
    last_outage: Cell<Option<Instant>>,
}

/// A submission that may have started a run, with the run's id if the server gave that.
#[derive(Debug)]
pub struct InDoubt(pub Option<String>);

impl fmt::Display for InDoubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.0.as_ref().map(|id| format!(", as {id}")).unwrap_or_default();
        write!(out, "the run may have started all the same{named}. See the project's history")
    }
}

impl RetryingApi {
    pub fn new(connection: Connection, patience: Duration) -> Result<Self> {
        Ok(Self {
            url: connection.url.clone(),
            api: Api::new(connection)?,
            patience,
            stop: os::stop_requested()?.boxed().shared(),
            expects_server: false.into(),
            last_outage: None.into(),
        })
    }

    /// Also waits for a server that is down from the start.
    pub fn expecting_server(self) -> Self {
        Self { expects_server: true.into(), ..self }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.clone().now_or_never().is_some()
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.stop.clone() => Err(anyhow!("the command was stopped")),
            result = work => result,
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.unless_stopped(self.with_retries(async || self.api.get(path).await)).await
    }

    /// For a request that changes nothing.
    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.unless_stopped(self.with_retries(async || self.api.post(path, body).await)).await
    }

    /// Every page of a list. `query` is given each page's cursor.
    pub async fn list<T: DeserializeOwned, Q: Serialize>(
        &self,
        path: &str,
        query: impl Fn(Option<String>) -> Q,
    ) -> Result<Vec<T>> {
        let (mut items, mut cursor) = (Vec::new(), None);
        loop {
            let page: Page<T> = self.get(&with_query(path, &query(cursor))?).await?;
            items.extend(page.items);
            cursor = page.next_cursor;
            if cursor.is_none() {
                return Ok(items);
            }
        }
    }

    pub async fn cases(&self, project: &ProjectId, search: Option<&str>) -> Result<Vec<CaseSummary>> {
        let filter = |cursor| CaseFilter { search: search.map(Into::into), cursor, ..CaseFilter::default() };
        self.list(&format!("/projects/{project}/cases"), filter).await
    }

    /// `body` must hold an idempotency key. On Ctrl-C it sends nothing more, but waits for the reply to what it has sent, since only
    /// the answer names the run to cancel.
    pub async fn submit<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let (is_in_doubt, named) = (Cell::new(false), Cell::new(None));
        let attempt = async || loop {
            ensure!(!self.is_stopped(), "the command was stopped");
            let was_in_doubt = is_in_doubt.replace(true);
            let answer: Result<T> = self.api.post(path, body).await;
            let failure = answer.as_ref().err().and_then(anyhow::Error::downcast_ref::<RequestError>);
            named.set(failure.and_then(|failure| failure.run_id.clone()).or(named.take()));
            is_in_doubt.set(was_in_doubt || answer.as_ref().is_err_and(is_transient));
            if !answer.as_ref().is_err_and(|error| self.is_too_early(error)) {
                break answer;
            }
            sleep(PAUSE).await;
        };
        let answer = tokio::select! {
            answer = self.with_retries(attempt) => answer,
            () = self.stop.clone().then(|()| sleep(EXIT_GRACE)) => Err(anyhow!("the command was stopped")),
        };
        answer.map_err(|error| if is_in_doubt.get() { error.context(InDoubt(named.take())) } else { error })
    }

    /// For cleaning up: Ctrl-C does not interrupt it, and it has a short timeout.
    pub async fn before_exit<T>(&self, request: impl AsyncFn(&Api) -> Result<T>) -> Result<T> {
        let answer = timeout(EXIT_GRACE, self.with_retries(async || request(&self.api).await)).await;
        answer.unwrap_or_else(|_| Err(anyhow!("{} does not answer", self.url)))
    }

    pub async fn with_retries<T>(&self, request: impl AsyncFn() -> Result<T>) -> Result<T> {
        let mut down_since = None;
        loop {
            let error = match request().await {
                Err(error) if self.expects_server.get() && is_transient(&error) => error,
                answer => {
                    self.expects_server.set(true);
                    return answer;
                }
            };
            if down_since.is_none() && !self.patience.is_zero() {
                errln!("warning: {error:#}. Trying again for {} s", self.patience.as_secs());
            }
            if down_since.get_or_insert_with(Instant::now).elapsed() >= self.patience {
                return Err(error);
            }
            sleep(PAUSE).await;
            self.last_outage.set(Some(Instant::now()));
        }
    }

    /// A server that is just back refuses runs until a runner has found it again.
    fn is_too_early(&self, error: &anyhow::Error) -> bool {
        error
            .downcast_ref::<RequestError>()
            .is_some_and(|failure| failure.status == Some(StatusCode::CONFLICT))
            && self.last_outage.get().is_some_and(|time| time.elapsed() < RECOVERY)
    }
}

fn is_transient(error: &anyhow::Error) -> bool {
    let is_passing = |status: StatusCode| status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
    error.downcast_ref::<RequestError>().is_some_and(|failure| failure.status.is_none_or(is_passing))
}
