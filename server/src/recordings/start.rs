//! Asking for a recording.

use std::collections::BTreeMap;

use cuecast_protocol::{Command, RunnerId, Template};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::calls::check_flow_name;
use super::{OPEN_SEQUENCE, Recordings, Ticket, store};
use crate::Result;
use crate::accounts::{Caller, Scope};
use crate::cases::credentials::conceal_start_url;
use crate::cases::plans::cannot_reuse_login;
use crate::cases::rows::{RowTable, TableDraft};
use crate::error::checked_name;
use crate::ids::{GroupId, ProjectId};
use crate::json::schema::Object;
use crate::preparation::Setting;
use crate::projects::urls::{is_loopback, path_under};
use crate::queue::Route;
use crate::tasks::{self, Options, Submission, Submitted, TaskKind};

const DEFAULT_SECONDS: u32 = 900;

/// Serialised, it is what makes two calls the same.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct RecordingRequest {
    /// From list_projects. Needed only if the token reaches several projects.
    pub project_id: Option<ProjectId>,
    /// What the case checks, as a short title.
    pub name: String,
    /// A whole http(s) URL on localhost or on one of the project's allowed origins, or a path under the environment's
    /// base URL.
    pub start_url: String,
    /// The group to save the case in, from list_groups.
    pub group_id: Option<GroupId>,
    /// Record and replay in a clean incognito session.
    #[serde(default)]
    pub incognito: bool,
    /// An environment's name, from list_projects. It gives the base URL, variables, secrets and login.
    pub environment: Option<String>,
    /// Test data, each row as {column: value}. The case runs once for each, and is recorded with the first. Use a
    /// column as {{column}}.
    #[serde(default, skip_serializing)]
    pub rows: Vec<Object>,
    /// The columns to encrypt. By default, those whose names say that they hold a credential, such as password.
    #[serde(skip_serializing)]
    pub secret_columns: Option<Vec<String>>,
    /// Records a flow, which cases call, in place of a case: {input: sample}, or {} for none. Use an input as {{input}}.
    #[serde(skip_serializing)]
    pub inputs: Option<Object>,
    /// For a flow: {input: default}. A call must give each input that has none.
    #[serde(default, skip_serializing)]
    #[schemars(with = "Option<Object>")]
    pub defaults: BTreeMap<String, String>,
    /// From list_runners. Needed for localhost when several runners are online.
    pub runner_id: Option<RunnerId>,
    /// Limit for the whole recording: 300 to 3600, default 900.
    #[serde(skip_serializing)]
    pub timeout_seconds: Option<u32>,
    /// Any unique text. Repeating the call with it returns the first call's result, and does nothing twice.
    #[serde(skip_serializing)]
    pub idempotency_key: Option<String>,
}

impl Recordings {
    /// Queues the recording. The ticket is for the command that opens its page.
    pub(crate) async fn start_recording(&self, caller: &Caller, request: RecordingRequest) -> Result<Ticket> {
        let Submitted { id, joined } = self.submit_recording(caller, request).await?;
        Ok(Ticket { recording: id, sequence: OPEN_SEQUENCE, idempotency_key: None, joined })
    }

    async fn submit_recording(&self, caller: &Caller, request: RecordingRequest) -> Result<Submitted> {
        let project =
            self.projects.meant_project(caller, Scope::RunCreate, request.project_id.as_ref()).await?;
        let timeout_ms = tasks::time_limit(request.timeout_seconds.unwrap_or(DEFAULT_SECONDS), 300..=3600)?;
        let (none, flow) = (RowTable::default(), request.signature()?);
        let draft = TableDraft::of_json(request.rows_or_samples(), &none)?;
        let mut table =
            TableDraft { secret_columns: request.secret_columns.clone(), ..draft }.checked(&none)?;
        let fingerprint = self
            .vault()
            .fingerprint("start_recording", &(&request, timeout_ms, table.without_keys(), &flow))?;
        let key = request.idempotency_key.as_deref();
        if let Some(task) = self.tasks.repeated(self.db().reader(), caller, key, &fingerprint).await? {
            return Ok(task);
        }

        let name = checked_name("name", &request.name)?;
        self.projects.check_group(caller, &project.id, request.group_id.as_ref()).await?;
        let setting = self.preparation.setting(caller, project, request.environment.as_deref(), None).await?;
        if request.incognito && setting.login.is_some() {
            return Err(cannot_reuse_login(&name));
        }
        let url = self.start_address(caller, &setting, &request.start_url)?;
        let submission = Submission {
            kind: TaskKind::Recording,
            name,
            subject: None,
            options: Options { incognito: request.incognito, flow, ..setting.options() },
            route: Route {
                project: setting.project.id.clone(),
                runner: request.runner_id,
                reservation: None,
                on_loopback: self.preparation.check_addresses(caller, &setting, &[])? || is_loopback(&url),
            },
            job_sizes: vec![0],
            timeout_ms,
            idempotency_key: request.idempotency_key,
            fingerprint,
        };

        let mut tx = self.tasks.begin_submission(caller, &submission).await?;
        setting.check_login(&mut tx).await?;
        if submission.options.flow.is_some() {
            check_flow_name(&mut tx, &setting.project.id, &submission.name).await?;
        }
        let task = self.tasks.submit(&mut tx, caller, &submission).await?;
        if !task.joined {
            let (base_url, path) = split(&url, setting.base_url.as_deref());
            // The runner reads it as a template, and braces in an address are only text.
            let (start_url, secrets) = conceal_start_url(&base_url, Template::literal(&path).source());
            self.projects.seal_secrets(&mut tx, &caller.org, task.id.as_str(), &secrets).await?;
            let recording = store::Recording {
                base_url,
                start_url,
                group_id: request.group_id,
                case_id: None,
                revision: None,
            };
            store::insert(&mut tx, &caller.org, &task.id, &recording).await?;
            let origins = [url.origin().ascii_serialization()];
            let columns =
                self.cases.seal_cells(&mut tx, task.id.as_str(), (&none, &mut table), &origins).await?;
            self.projects.seal_secrets(&mut tx, &caller.org, task.id.as_str(), &columns).await?;
            store::set_row_table(&mut tx, &task.id, &table).await?;
            setting.attach(&mut tx, caller, &task.id).await?;
            self.enqueue(&mut tx, &caller.org, &task.id, &Command::Open, None).await?;
        }
        tx.commit().await?;
        Ok(task)
    }

    pub(super) fn start_address(&self, caller: &Caller, setting: &Setting, text: &str) -> Result<Url> {
        let base_url = setting.base_url.as_deref().filter(|_| text.starts_with('/')).unwrap_or_default();
        self.projects.checked_url(
            caller,
            &setting.project.settings.0,
            "start_url",
            &format!("{base_url}{text}"),
        )
    }
}

/// The case's base URL and its start path: under the environment's base URL if possible, or else under the origin.
pub(super) fn split(url: &Url, environment_base: Option<&str>) -> (String, String) {
    let under_environment =
        environment_base.and_then(|base| Some((base.to_owned(), path_under(base, url.as_str())?)));
    under_environment
        .unwrap_or_else(|| (url.origin().ascii_serialization(), url[Position::BeforePath..].to_owned()))
}
