//! The two ways into a report: as a member under `/runs`, and by a signed link under `/reports`.

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use cuecast_protocol::Language;
use serde::Deserialize;

use crate::Result;
use crate::accounts::Scope;
use crate::console::form::Params;
use crate::console::{Viewer, Visitor, ui};
use crate::ids::TaskId;
use crate::services::Services;
use crate::tasks::{TaskKind, TaskRow};
use crate::text::Reads;

#[derive(Clone)]
pub(super) struct Access {
    pub visitor: Visitor,
    run: TaskId,
    /// A link's signature. Without one, the visitor has to be a member.
    pass: Option<String>,
}

#[derive(Deserialize)]
struct InPath {
    run: TaskId,
}

#[derive(Deserialize)]
struct InQuery {
    #[serde(default)]
    pass: String,
}

impl Access {
    /// The only way to the run, for its page, its screenshots, its events and its file alike.
    pub async fn open(&self) -> Result<(TaskRow, Option<Viewer>)> {
        let services = &self.visitor.services;
        if let Some(pass) = &self.pass {
            return Ok((services.runs.linked_run(&self.run, pass).await?, None));
        }
        let viewer = self.visitor.clone().signed_in().await?;
        Ok((
            services.tasks.task(&viewer.caller, Scope::ReportRead, TaskKind::Run, &self.run).await?,
            Some(viewer),
        ))
    }

    pub fn is_member(&self) -> bool {
        self.pass.is_none()
    }

    /// The address of something under the report, by the same way in.
    pub fn address(&self, path: &str, query: &[(&str, &str)]) -> String {
        let root = if self.is_member() { "runs" } else { "reports" };
        let pass = ("pass", self.pass.as_deref().unwrap_or_default());
        ui::address(&format!("/{root}/{}{path}", self.run), query.iter().copied().chain([pass]))
    }
}

impl Reads for Access {
    fn language(&self) -> Language {
        self.visitor.language()
    }
}

impl FromRequestParts<Services> for Access {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self, Response> {
        let Path(InPath { run }) =
            Path::from_request_parts(parts, services).await.map_err(IntoResponse::into_response)?;
        if !parts.uri.path().starts_with("/reports/") {
            return Ok(Self {
                visitor: Visitor::from_request_parts(parts, services).await?,
                run,
                pass: None,
            });
        }
        // A link needs no cookie, so it works under any of the server's names.
        let Params(InQuery { pass }) =
            Params::from_request_parts(parts, services).await.map_err(IntoResponse::into_response)?;
        let visitor = Visitor::new(services.clone(), parts).map_err(IntoResponse::into_response)?;
        Ok(Self { visitor, run, pass: Some(pass) })
    }
}
