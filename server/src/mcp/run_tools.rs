//! The tools that replay, and read reports.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use cuecast_protocol::CaseId;
use rmcp::model::{CallToolResult, ContentBlock};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::list_tools::OfPlan;
use super::tool::Effect::{Discards, DrivesTheApp, Reads};
use super::{Call, Deadline, Tool, report, views};
use crate::accounts::Scope;
use crate::cases::subject::Subject;
use crate::ids::{GroupId, ProjectId, TaskId};
use crate::page::offset_in;
use crate::runs::request::{Detail, RunRequest, Waiting};
use crate::runs::summary::ReportView;
use crate::runs::{Item, Progress, Report, RunView, StepsOf};
use crate::text::text;
use crate::{Error, Result};

const STILL_GOING: &str = "Call get_run with this run_id and wait_seconds. Do not start it again.";

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            run_case,
            DrivesTheApp,
            "Replay one saved case in real Chrome and return its status and report. Its steps really happen. \
             report.failure names the step and the cause, and report.url is a page to show to a person.",
        )
        .without("reservation"),
        Tool::new(
            run_cases,
            DrivesTheApp,
            "Replay several cases as one run, going on after failures, and return a summary report. Give one of \
             case_ids, tags and all. The steps really happen.",
        )
        .without("reservation")
        .without("proposal_id"),
        Tool::new(
            run_group,
            DrivesTheApp,
            "Replay every case of a group and its subgroups as one run, going on after failures, and return a \
             summary report. The steps really happen.",
        )
        .without("reservation")
        .without("proposal_id"),
        Tool::new(
            run_plan,
            DrivesTheApp,
            "Replay a saved plan: its login preparation, then its cases in order under its policy on failure. \
             Returns a summary report. The steps really happen.",
        )
        .without("reservation")
        .without("proposal_id"),
        Tool::new(
            cancel_run,
            Discards,
            "Stop a queued or running run. Only its clean-up steps still run. With may_act_until in the \
             reply, its runner may still be acting.",
        ),
        Tool::new(
            get_run,
            Reads,
            "Check on, or wait for, a run that was already started. Gives its progress, and its report once it has ended.",
        ),
        Tool::new(
            get_report,
            Reads,
            "Read a run's saved report: the verdict, the failure, and a link to a page with every step's screenshot.",
        ),
        Tool::new(
            get_screenshot,
            Reads,
            "See the screenshot of one step of a run, by default the last one taken, which shows a failure. With \
             recording_id, see an open recording's page as it is now.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct CaseToRun {
    /// From list_cases or finish_recording. It may be left out with proposal_id.
    case_id: Option<CaseId>,
}

#[derive(Deserialize, JsonSchema)]
struct OfGroup {
    /// From list_groups.
    group_id: GroupId,
}

#[derive(Deserialize, JsonSchema)]
struct OfCases {
    /// Up to 500, in the order to run them.
    #[serde(default)]
    case_ids: Vec<CaseId>,
    /// The cases that have any of these tags.
    #[serde(default)]
    tags: Vec<String>,
    /// true: every case of the project.
    #[serde(default)]
    all: bool,
    /// With tags or all, if the token reaches several projects.
    project_id: Option<ProjectId>,
}

#[derive(Deserialize, JsonSchema)]
struct OfRun {
    /// From run_case, run_cases, run_group, run_plan or list_runs.
    run_id: TaskId,
}

#[derive(Deserialize, JsonSchema)]
struct Wait {
    /// false returns the run_id at once. Default true.
    wait: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct ReportPart {
    /// List only this case of the run, with its detail.
    case_id: Option<CaseId>,
    /// In place of case_id: its position in the report, where 0 is the login.
    position: Option<u32>,
    /// A case's next_step, for the steps whose detail did not fit.
    from_step: Option<u32>,
    /// report.next_cursor, for the cases that did not fit.
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct OfStep {
    /// From run_case, run_group, run_plan or list_runs.
    run_id: Option<TaskId>,
    /// In place of all the other arguments: an open recording.
    recording_id: Option<TaskId>,
    /// One of the run's cases.
    case_id: Option<CaseId>,
    /// In place of case_id: its position in the report, where 0 is the login.
    position: Option<u32>,
    /// Counted from 1.
    step: Option<u32>,
}

async fn run_case(
    call: Call,
    (of, request, wait, deadline): (CaseToRun, RunRequest, Wait, Deadline),
) -> Result<Value> {
    let subject = match (of.case_id, &request.proposal_id) {
        (Some(case), _) => Subject::Case(case),
        (None, Some(proposal)) => call.services.runs.subject_of_proposal(&call.caller, proposal).await?,
        (None, None) => {
            return Err(Error::invalid("case_id", text!("required-without", other = "proposal_id")));
        }
    };
    call.run(subject, request, wait, deadline).await
}

async fn run_cases(
    call: Call,
    (of, request, wait, deadline): (OfCases, RunRequest, Wait, Deadline),
) -> Result<Value> {
    let (Call { services, caller, .. }, OfCases { case_ids, tags, all, project_id }) = (&call, of);
    if [!case_ids.is_empty(), !tags.is_empty(), all].into_iter().filter(|is_given| *is_given).count() != 1 {
        return Err(Error::invalid("case_ids", text!("must-choose-cases-once")));
    }
    let project = match (case_ids.first(), &project_id) {
        (Some(first), None) => services.cases.case(caller, Scope::RunCreate, first).await?.project_id,
        _ => services.projects.meant_project(caller, Scope::RunCreate, project_id.as_ref()).await?.id,
    };
    let ids = match case_ids.is_empty() {
        true => services.cases.cases_to_run(caller, &project, (!all).then_some(&tags[..])).await?,
        false => case_ids,
    };
    call.run(Subject::Cases(project, ids), request, wait, deadline).await
}

async fn run_group(
    call: Call,
    (of, request, wait, deadline): (OfGroup, RunRequest, Wait, Deadline),
) -> Result<Value> {
    call.run(Subject::Group(of.group_id), request, wait, deadline).await
}

async fn run_plan(
    call: Call,
    (of, request, wait, deadline): (OfPlan, RunRequest, Wait, Deadline),
) -> Result<Value> {
    call.run(Subject::Plan(of.plan_id), request, wait, deadline).await
}

async fn get_run(call: Call, (of, waiting): (OfRun, Waiting)) -> Result<Value> {
    call.await_run(&of.run_id, Some(waiting.timeout()?)).await
}

async fn cancel_run(Call { services, caller, .. }: Call, (of,): (OfRun,)) -> Result<Value> {
    services.runs.cancel_run(&caller, &of.run_id).await?;
    let mut reply = json!(services.runs.await_stop(&of.run_id).await?);
    reply["run_id"] = json!(of.run_id);
    Ok(reply)
}

async fn get_report(call: Call, (of, Detail { detail }, part): (OfRun, Detail, ReportPart)) -> Result<Value> {
    let ReportPart { case_id, position, from_step, cursor } = part;
    let item = Item::named(position, case_id);
    let steps = item.clone().map_or(if detail { StepsOf::All } else { StepsOf::Cause }, StepsOf::Item);
    let report = call.services.runs.report(&call.caller, &of.run_id, steps).await?;
    let mut view = call.view(&report, detail && item.is_none())?;
    if let Some(item) = &item {
        view.cases = vec![report.case_view(report.item(item)?, true)];
    }
    let status = view.status;
    let report = report::fitted(view, offset_in(cursor.as_deref())?, from_step.unwrap_or(1));
    let next = (!status.is_final()).then_some(STILL_GOING);
    Ok(json!({"run_id": of.run_id, "status": status, "report": report, "next": next}))
}

async fn get_screenshot(call: Call, (at,): (OfStep,)) -> Result<CallToolResult> {
    let item = Item::named(at.position, at.case_id);
    let jpeg = match (at.run_id, at.recording_id) {
        (Some(run), None) => call.services.runs.screenshot(&call.caller, &run, item, at.step).await?,
        (None, Some(recording)) if item.is_none() && at.step.is_none() => {
            call.services.recordings.screenshot(&call.caller, &recording).await?
        }
        (_, Some(_)) => return Err(Error::invalid("recording_id", text!("recording-screenshot-alone"))),
        (None, None) => {
            return Err(Error::invalid("run_id", text!("required-without", other = "recording_id")));
        }
    };
    Ok(CallToolResult::success(vec![ContentBlock::image(BASE64_STANDARD.encode(jpeg), "image/jpeg")]))
}

impl Call {
    async fn run(
        &self,
        subject: Subject,
        request: RunRequest,
        Wait { wait }: Wait,
        deadline: Deadline,
    ) -> Result<Value> {
        // Checked first, so that a refusal never follows a run that did start.
        let timeout = deadline.timeout()?;
        self.caller.authorise(Scope::RunRead, None)?;
        let run = self.services.runs.start_run(&self.caller, &subject, request).await?;
        let reply =
            self.await_run(&run.id, if wait == Some(false) { Some(Duration::ZERO) } else { timeout }).await;
        Ok(views::noting_join(reply.map_err(|error| error.naming_run(&run.id, true))?, run.joined))
    }

    async fn await_run(&self, id: &TaskId, timeout: Option<Duration>) -> Result<Value> {
        let run = self.follow(id, timeout).await?;
        let mut reply = json!({
            "run_id": id,
            "status": run.summary.status,
            "progress": run.progress,
            "may_act_until": run.may_act_until,
            "cleaning_up": run.cleaning_up.then_some(true),
            "stale": run.stale.then_some(true),
            "warning": run.warning,
        });
        if !run.summary.status.is_final() {
            reply["next"] = STILL_GOING.into();
            return Ok(reply);
        }
        match self.services.runs.report(&self.caller, id, StepsOf::Cause).await {
            Ok(report) => reply["report"] = report::fitted(self.view(&report, false)?, 0, 1),
            Err(Error::Forbidden(why)) => reply["next"] = format!("The report is left out. {why}").into(),
            Err(error) => {
                let why = error.public_message();
                reply["next"] = format!("The report is left out. {why} Call get_report later.").into();
            }
        }
        Ok(reply)
    }

    async fn follow(&self, id: &TaskId, timeout: Option<Duration>) -> Result<RunView> {
        let mut follower = self.services.runs.follow_run(&self.caller, id, timeout).await?;
        let mut reported = None;
        loop {
            let Progress { steps_done, steps_total, .. } = follower.state.progress;
            if !follower.state.task.status.is_final() && reported.replace(steps_done) != Some(steps_done) {
                let message = format!("{steps_done} of {steps_total} steps done");
                self.report_progress(steps_done.into(), steps_total.into(), message).await;
            }
            if !follower.advance().await? {
                return Ok(follower.state.into());
            }
        }
    }

    fn view(&self, report: &Report, detail: bool) -> Result<ReportView> {
        Ok(report.view(self.services.runs.report_links(&self.caller, &report.task)?, detail))
    }
}
