//! Asking for a recording.

use std::collections::BTreeMap;

use cuecast_protocol::{CaseId, Command, RunnerId, Secret, Template};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::calls::check_flow_name;
use super::finish::replaceable;
use super::{OPEN_SEQUENCE, Recordings, Ticket, store};
use crate::accounts::{Caller, Scope};
use crate::cases::credentials::conceal_start_url;
use crate::cases::plans::cannot_reuse_login;
use crate::cases::rows::{RowTable, TableDraft};
use crate::error::checked_name;
use crate::ids::{GroupId, ProjectId, ProposalId, TaskId};
use crate::json::schema::Object;
use crate::preparation::Setting;
use crate::projects::Project;
use crate::projects::urls::{is_loopback, path_under};
use crate::queue::Route;
use crate::tasks::{self, Options, Resumed, Submission, Submitted, TaskKind};
use crate::text::text;
use crate::{Error, Result, cases};

const DEFAULT_SECONDS: u32 = 900;

/// Serialised, it is what makes two calls the same.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct RecordingRequest {
    /// From list_projects. Needed only if the token reaches several projects.
    pub project_id: Option<ProjectId>,
    /// What the case checks, as a short title. Required for a new case, as start_url is.
    pub name: Option<String>,
    /// A whole http(s) URL on localhost or on one of the project's allowed origins, or a path under the environment's
    /// base URL.
    pub start_url: Option<String>,
    /// Goes on from a step of this case or flow, which gives the name, start URL, environment and rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_id: Option<CaseId>,
    /// With case_id: the steps before this one are replayed, and new ones go in front of it. The later ones are kept,
    /// unless finish_recording replaces them. By default, after the last step that is not clean-up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_step: Option<u32>,
    /// In place of case_id: goes on from the case as this waiting proposal has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal_id: Option<ProposalId>,
    /// With case_id: replay and record against this URL, e.g. http://localhost:5173.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// Records this case or flow again from the start, rather than adding one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replace_case_id: Option<CaseId>,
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

/// Where a recording begins.
pub(super) struct Origin {
    pub setting: Setting,
    pub name: String,
    pub url: Url,
    pub base_url: String,
    /// A template, under `base_url`.
    pub start_url: String,
    /// Those that were made of its credentials.
    pub secrets: Vec<Secret>,
    pub incognito: bool,
}

/// What an agent should know of a recording that it has just started.
pub(crate) struct Outset {
    pub name: String,
    /// Another case that has this name.
    pub namesake: Option<CaseId>,
    pub resumed: Option<Resumed>,
    /// The number and the sentence of each of the case's steps that are not replayed.
    pub later_steps: Vec<(u32, String)>,
}

impl Recordings {
    /// Queues the recording. The ticket is for the command that opens its page.
    pub(crate) async fn start_recording(&self, caller: &Caller, request: RecordingRequest) -> Result<Ticket> {
        let Submitted { id, joined } = self.submit_recording(caller, request).await?;
        Ok(Ticket { recording: id, sequence: OPEN_SEQUENCE, idempotency_key: None, joined })
    }

    /// For a caller who has just been given the recording.
    pub(crate) async fn outset(&self, id: &TaskId) -> Result<Outset> {
        let db = self.db().reader();
        let task = tasks::store::reload(db, id).await?;
        let Options { resumed, replaces, flow, .. } = task.options.0;
        let (mut namesake, mut later_steps) = (None, Vec::new());
        if let Some(Resumed { case_id, source, replayed, .. }) = &resumed {
            let mut steps = cases::store::script(db, case_id, *source).await?.steps;
            cases::flows::show_names(db, &task.project_id, &mut steps).await?;
            let sentences = steps.iter().map(|step| step.action.to_string());
            later_steps = (1..).zip(sentences).skip(*replayed as usize).collect();
        } else {
            let named = (task.name.as_str(), flow.is_some());
            namesake = cases::store::namesake(db, &task.project_id, named, replaces.as_ref()).await?;
        }
        Ok(Outset { name: task.name, namesake, resumed, later_steps })
    }

    async fn submit_recording(&self, caller: &Caller, request: RecordingRequest) -> Result<Submitted> {
        caller.authorise(Scope::RunCreate, None)?;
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

        let (case, resumed) = self.case_to_resume(caller, &request).await?.unzip();
        let Origin { mut setting, name, url, base_url, start_url, secrets, incognito } =
            self.origin(caller, &request, case.as_ref()).await?;
        let (flow, replaces) = if case.is_some() { (None, None) } else { (flow, request.replace_case_id) };
        // The login case is there to sign in, so it is not signed in for.
        let changed = case.as_ref().map(|case| &case.id).or(replaces.as_ref());
        setting.login.take_if(|(login, _)| Some(&login.case_id) == changed);
        if incognito && setting.login.is_some() {
            return Err(cannot_reuse_login(&name));
        }
        let submission = Submission {
            kind: TaskKind::Recording,
            name,
            subject: None,
            options: Options { incognito, flow, replaces, resumed, ..setting.options() },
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
        let (project, Options { flow, replaces, .. }) = (&setting.project.id, &submission.options);
        if let Some(id) = replaces {
            replaceable(&mut tx, (&caller.org, project), flow.is_some(), id).await?;
        }
        if flow.is_some() {
            check_flow_name(&mut tx, project, &submission.name, replaces.as_ref()).await?;
        }
        let task = self.tasks.submit(&mut tx, caller, &submission).await?;
        if !task.joined {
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
            if let Some(case) = &case {
                self.attach_case(&mut tx, &task.id, &setting, case).await?;
            }
            setting.attach(&mut tx, caller, &task.id).await?;
            self.enqueue(&mut tx, &caller.org, &task.id, &Command::Open, None).await?;
        }
        tx.commit().await?;
        Ok(task)
    }

    /// `resumed` is the case that the recording goes on from.
    async fn origin(
        &self,
        caller: &Caller,
        request: &RecordingRequest,
        resumed: Option<&cases::Case>,
    ) -> Result<Origin> {
        let replaced = match &request.replace_case_id {
            Some(id) => cases::store::case(self.db().reader(), &caller.org, id).await?,
            None => None,
        };
        let replaced =
            replaced.filter(|case| caller.authorise(Scope::RunCreate, Some(&case.project_id)).is_ok());
        let project =
            request.project_id.as_ref().or(resumed.or(replaced.as_ref()).map(|case| &case.project_id));
        let project = self.projects.meant_project(caller, Scope::RunCreate, project).await?;
        match resumed {
            Some(case) => self.origin_of_case(caller, project, request, case).await,
            None => self.origin_of_url(caller, project, request).await,
        }
    }

    async fn origin_of_url(
        &self,
        caller: &Caller,
        project: Project,
        request: &RecordingRequest,
    ) -> Result<Origin> {
        let missing = |field: &str| Error::invalid(field, text!("required-without", other = "case_id"));
        let name = checked_name("name", request.name.as_deref().ok_or_else(|| missing("name"))?)?;
        let written = request.start_url.as_deref().ok_or_else(|| missing("start_url"))?;
        self.projects.check_group(caller, &project.id, request.group_id.as_ref()).await?;
        let setting = self.preparation.setting(caller, project, request.environment.as_deref(), None).await?;
        let url = self.start_address(caller, &setting, written)?;
        let (base_url, path) = split(&url, setting.base_url.as_deref());
        // The runner reads it as a template, and braces in an address are only text.
        let (start_url, secrets) = conceal_start_url(&base_url, Template::literal(&path).source());
        Ok(Origin { setting, name, url, base_url, start_url, secrets, incognito: request.incognito })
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
