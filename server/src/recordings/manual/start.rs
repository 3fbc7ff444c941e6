//! Jobs that prepare a window in the caller's own browser, and then hand it over to them.

use cuecast_protocol::manual::{CallFlow, Destination, Handover, Rerecording};
use cuecast_protocol::{CaseId, Rules, Secret, Step, Template};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::accounts::{Caller, Scope};
use crate::cases::credentials::conceal_start_url;
use crate::cases::flows::{self, Flows};
use crate::cases::plans::cannot_reuse_login;
use crate::cases::{self, repairs};
use crate::error::checked_name;
use crate::ids::{GroupId, ProjectId, TaskId};
use crate::preparation::{Setting, check_calls, refuse_unsupported};
use crate::projects::urls::is_loopback;
use crate::queue::Route;
use crate::recordings::Recordings;
use crate::recordings::calls::blank_call;
use crate::recordings::start::split;
use crate::recordings::store::{self, Recording};
use crate::tasks::{Options, Submission, TaskKind, TaskRow};
use crate::{Error, Result, actions};

/// For preparing alone. The recording itself has no limit.
const PREPARATION_LIMIT_MS: u32 = 900_000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ManualRequest {
    /// A whole URL, or a path under the environment's base URL.
    pub start_url: String,
    /// What the side panel offers on saving.
    pub name: Option<String>,
    pub group_id: Option<GroupId>,
    /// An environment's name or id.
    pub environment: Option<String>,
    #[serde(default)]
    pub incognito: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RerecordRequest {
    /// From 1. The steps before it are replayed, and new ones go in front of it. One past the last adds at the end.
    pub step: u32,
    /// That step gets a new element instead, and nothing is recorded.
    #[serde(default)]
    pub retarget: bool,
}

impl Recordings {
    pub(crate) async fn record_manually(
        &self,
        caller: &Caller,
        project: &ProjectId,
        request: ManualRequest,
    ) -> Result<TaskId> {
        let project = self.projects.project(caller, Scope::TestWrite, project).await?;
        let name = request.name.filter(|name| !name.trim().is_empty());
        let name = name.map(|name| checked_name("name", &name)).transpose()?;
        self.projects.check_group(caller, &project.id, request.group_id.as_ref()).await?;
        let setting = self.preparation.setting(caller, project, request.environment.as_deref(), None).await?;
        let url = self.start_address(caller, &setting, request.start_url.trim())?;
        let (base_url, path) = split(&url, setting.base_url.as_deref());
        let start_url = Template::literal(&path).source().to_owned();
        let destination = Destination {
            name: name.unwrap_or_default(),
            group: request.group_id.map(|id| id.to_string()),
            ..destination_in(&setting)
        };
        let recording = Recording { base_url, start_url, group_id: None, case_id: None, revision: None };
        self.submit_handover(caller, &setting, destination, recording, request.incognito).await
    }

    pub(crate) async fn rerecord(
        &self,
        caller: &Caller,
        id: &CaseId,
        request: RerecordRequest,
    ) -> Result<TaskId> {
        let case = self.cases.editable_case(caller, id).await?;
        let script = &case.script.0;
        let last = script.steps.len() + usize::from(!request.retarget);
        if !(1..=last).contains(&(request.step as usize)) {
            return Err(Error::invalid("step", format!("must be from 1 to {last}")));
        }
        let replayed = request.step - 1;
        if request.retarget && script.steps[replayed as usize].action.clone().targets_mut().is_empty() {
            return Err(Error::invalid("step", "has no element to replace"));
        }
        refuse_unsupported(&script.steps[..replayed as usize], &case.name)?;
        let project = self.projects.project(caller, Scope::TestWrite, &case.project_id).await?;
        let environment = case.environment_id.as_ref().map(|id| id.as_str());
        let mut setting = self.preparation.setting(caller, project, environment, None).await?;
        // The login case is there to sign in, so it is not signed in for.
        setting.login.take_if(|(login, _)| login.case_id == *id);
        setting.base_url.take_if(|_| case.keeps_base_url);
        self.check_replayable(&setting, &case.name, &script.steps[..replayed as usize]).await?;
        let base_url = setting.base_url.clone().unwrap_or_else(|| script.base_url.clone());
        let edit = Rerecording {
            case_id: id.clone(),
            revision: case.revision,
            replayed,
            retargets: request.retarget,
        };
        let destination =
            Destination { name: case.name.clone(), rerecording: Some(edit), ..destination_in(&setting) };
        let start_url = script.start_url.clone();
        let recording = Recording { base_url, start_url, group_id: None, case_id: None, revision: None };
        self.submit_handover(caller, &setting, destination, recording, script.incognito).await
    }

    /// For the caller's open recording. Its browser is signed in already.
    pub(crate) async fn call_flow(&self, caller: &Caller, request: CallFlow) -> Result<()> {
        let CallFlow { project, environment, base_url, call } = request;
        let project = self.projects.project(caller, Scope::TestWrite, &project.into()).await?;
        let mut setting = self.preparation.setting(caller, project, environment.as_deref(), None).await?;
        setting.login = None;
        let (flow, step) = (self.cases.editable_case(caller, &call.flow).await?, blank_call(&call));
        step.validate(Rules::Written).map_err(|invalid| actions::refusal("call", invalid))?;
        checked_name("call.key", &call.key)?;
        self.check_replayable(&setting, &flow.name, &[step]).await?;
        let destination = Destination { name: flow.name, call: Some(call), ..destination_in(&setting) };
        let recording =
            Recording { base_url, start_url: "/".into(), group_id: None, case_id: None, revision: None };
        self.submit_handover(caller, &setting, destination, recording, false).await.map(drop)
    }

    async fn check_replayable(&self, setting: &Setting, name: &str, steps: &[Step]) -> Result<()> {
        let (mut tx, environment) = (self.db().begin().await?, setting.environment.as_slice());
        check_calls(&mut tx, &setting.project.id, environment, &[(name, steps)]).await.map(drop)
    }

    async fn submit_handover(
        &self,
        caller: &Caller,
        setting: &Setting,
        destination: Destination,
        recording: Recording,
        incognito: bool,
    ) -> Result<TaskId> {
        let url: Url = self.projects.checked_url(
            caller,
            &setting.project.settings.0,
            "base_url",
            &recording.base_url,
        )?;
        let name = Some(destination.name.clone()).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| url.authority().to_owned());
        if incognito && setting.login.is_some() {
            return Err(cannot_reuse_login(&name));
        }
        let is_rerecording = destination.rerecording.is_some();
        let submission = Submission {
            kind: TaskKind::Recording,
            name,
            subject: None,
            route: Route {
                project: setting.project.id.clone(),
                runner: Some(self.queue.own_browser(caller).await?),
                reservation: None,
                on_loopback: self.preparation.check_addresses(caller, setting, &[])? || is_loopback(&url),
            },
            job_sizes: vec![0],
            timeout_ms: PREPARATION_LIMIT_MS,
            idempotency_key: None,
            // A second press of the button joins the first, and does not replay the case again.
            fingerprint: self.vault().fingerprint(
                "by hand",
                &(&destination, &recording.base_url, &recording.start_url, incognito),
            )?,
            options: Options { incognito, manual: Some(destination), ..setting.options() },
        };
        let mut tx = self.tasks.begin_submission(caller, &submission).await?;
        setting.check_login(&mut tx).await?;
        let task = self.tasks.submit(&mut tx, caller, &submission).await?;
        if !task.joined {
            let (start_url, secrets) = match is_rerecording {
                true => (recording.start_url, Vec::new()),
                false => conceal_start_url(&recording.base_url, &recording.start_url),
            };
            self.projects.seal_secrets(&mut tx, &caller.org, task.id.as_str(), &secrets).await?;
            store::insert(&mut tx, &caller.org, &task.id, &Recording { start_url, ..recording }).await?;
            setting.attach(&mut tx, caller, &task.id).await?;
        }
        tx.commit().await?;
        Ok(task.id)
    }

    /// Adds the secrets of the case to re-record to `secrets`.
    pub(in crate::recordings) async fn handover(
        &self,
        task: &TaskRow,
        secrets: &mut Vec<Secret>,
    ) -> Result<Option<Box<Handover>>> {
        let Some(destination) = task.options.0.manual.clone() else { return Ok(None) };
        let (db, options) = (self.db().reader(), &task.options.0);
        let (mut opening, mut rejected, mut defaults) = Default::default();
        let mut steps: Vec<Step> = Vec::new();
        let mut replayed = Vec::from_iter(destination.call.as_ref().map(blank_call));
        if let Some(edit) = &destination.rerecording {
            let script = cases::store::script(db, &edit.case_id, edit.revision).await?;
            defaults = script.flow.map(|signature| signature.defaults()).unwrap_or_default();
            replayed = script.steps.iter().take(edit.replayed as usize).cloned().collect();
            (opening, steps) = (script.opening, script.steps);
            rejected = repairs::rejections(db, &edit.case_id, &steps).await?;
            flows::show_names(db, &task.project_id, &mut steps).await?;
            secrets.extend(self.projects.open_secrets(db, edit.case_id.as_str()).await?);
        }
        let (mut db, mut flows) = (db.acquire().await?, Flows::default());
        flows.load(&mut db, &task.project_id, &replayed).await?;
        let environment = (options.environment.as_ref(), &options.variables);
        let replayed = self.cases.expand_for_job(&mut db, &flows, (replayed, rejected), environment).await?;
        Ok(Some(Box::new(Handover { destination, opening, steps, replayed, defaults })))
    }
}

fn destination_in(setting: &Setting) -> Destination {
    let environment = setting.environment.as_ref().map(|environment| environment.id.to_string());
    Destination { project: setting.project.id.to_string(), environment, ..Destination::default() }
}
