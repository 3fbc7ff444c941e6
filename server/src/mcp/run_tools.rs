//! The tools that replay, and read reports.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use super::{Call, matching, report, views, wait_seconds};
use crate::accounts::Scope;
use crate::cases::subject::Subject;
use crate::fields::{Field, Fields};
use crate::ids::JobId;
use crate::runs::summary::ReportView;
use crate::runs::{Progress, Report, RunRequest, RunState, StepsOf};
use crate::{Error, Result};

const STILL_GOING: &str = "Call get_run with this run_id and wait_seconds. Do not start it again.";

impl Call<'_> {
    pub(super) async fn run(
        &self,
        mut arguments: Fields,
        field: &'static str,
        subject: fn(String) -> Subject,
    ) -> Result<Value> {
        let subject = subject(arguments.required(field, Field::id)?);
        let request = RunRequest {
            incognito: false,
            reservation: None,
            timeout_seconds: arguments.optional("timeout_seconds", Field::number)?,
            healing: arguments.optional("healing", Field::flag)?,
            environment: arguments.optional("environment", Field::text)?,
            runner_id: arguments.optional("runner_id", Field::id)?,
            base_url: arguments.optional("base_url", Field::text)?,
            idempotency_key: arguments.optional("idempotency_key", Field::id)?,
            map: arguments.optional("map", Field::flag)?.unwrap_or(false),
            watch_diff: arguments.optional("watch_diff", matching::diff)?,
            watch_files: arguments.optional("watch_files", matching::files)?.unwrap_or_default(),
        };
        let waits = arguments.optional("wait", Field::flag)?.unwrap_or(true);
        let patience = wait_seconds(&mut arguments)?;
        arguments.finish()?;

        // Asked first, so that a refusal never follows a run that did start.
        self.caller.authorise(Scope::RunRead, None)?;
        let run = self.services.runs.start_run(self.caller, &subject, request).await?;
        let reply = self.await_run(&run.id, if waits { patience } else { Some(Duration::ZERO) }).await;
        Ok(views::noting_join(reply.map_err(|error| error.naming_run(&run.id, true))?, run.joined))
    }

    pub(super) async fn get_run(&self, mut arguments: Fields) -> Result<Value> {
        let id = arguments.required("run_id", Field::id)?;
        let patience = wait_seconds(&mut arguments)?.unwrap_or_default();
        arguments.finish()?;
        self.await_run(&id, Some(patience)).await
    }

    pub(super) async fn cancel_run(&self, mut arguments: Fields) -> Result<Value> {
        let id: JobId = arguments.required("run_id", Field::id)?;
        arguments.finish()?;
        self.services.runs.cancel_run(self.caller, &id).await?;
        let mut reply = json!(self.services.queue.await_stop(&id).await?);
        reply["run_id"] = json!(id);
        Ok(reply)
    }

    pub(super) async fn get_report(&self, mut arguments: Fields) -> Result<Value> {
        let id = arguments.required("run_id", Field::id)?;
        let case_id = arguments.optional("case_id", Field::id)?;
        let detail = arguments.optional("detail", Field::flag)?.unwrap_or(false);
        let from_step = arguments.optional("from_step", Field::number)?.unwrap_or(1);
        let skip = arguments.optional("cursor", Field::number)?.unwrap_or(0);
        arguments.finish()?;
        let steps = case_id.clone().map_or(if detail { StepsOf::All } else { StepsOf::Cause }, StepsOf::Case);
        let report = self.services.runs.report(self.caller, &id, steps).await?;
        let mut view = self.view(&report, detail && case_id.is_none())?;
        if let Some(case_id) = &case_id {
            view.cases = vec![report.case_view(report.case(case_id)?, true)];
        }
        let (status, report) = (view.status, report::fitted(view, skip as usize, from_step));
        Ok(
            json!({"run_id": id, "status": status, "report": report, "next": (!status.is_final()).then_some(STILL_GOING)}),
        )
    }

    pub(super) async fn get_screenshot(&self, mut arguments: Fields) -> Result<CallToolResult> {
        let id = arguments.required("run_id", Field::id)?;
        let case_id = arguments.optional("case_id", Field::id)?;
        let step = arguments.optional("step", Field::number)?;
        arguments.finish()?;
        let jpeg = self.services.runs.screenshot(self.caller, &id, case_id.as_ref(), step).await?;
        Ok(CallToolResult::success(vec![ContentBlock::image(BASE64_STANDARD.encode(jpeg), "image/jpeg")]))
    }

    async fn await_run(&self, id: &JobId, patience: Option<Duration>) -> Result<Value> {
        let state = self.follow(id, patience).await?;
        let RunState { job, progress, may_act_until, is_stale } = &state;
        let mut reply = json!({
            "run_id": id,
            "status": job.status,
            "progress": progress,
            "may_act_until": may_act_until,
            "stale": is_stale.then_some(true),
            "warning": state.warning(),
        });
        if !job.status.is_final() {
            reply["next"] = STILL_GOING.into();
            return Ok(reply);
        }
        match self.services.runs.report(self.caller, id, StepsOf::Cause).await {
            Ok(report) => reply["report"] = report::fitted(self.view(&report, false)?, 0, 1),
            Err(Error::Forbidden(why)) => reply["next"] = format!("The report is left out. {why}").into(),
            Err(error) => {
                let why = error.public_message();
                reply["next"] = format!("The report is left out. {why} Call get_report later.").into();
            }
        }
        Ok(reply)
    }

    async fn follow(&self, id: &JobId, patience: Option<Duration>) -> Result<RunState> {
        let mut follower = self.services.runs.follow_run(self.caller, id, patience).await?;
        let mut told = None;
        loop {
            let Progress { steps_done, steps_total, .. } = follower.state.progress;
            if !follower.state.job.status.is_final() && told.replace(steps_done) != Some(steps_done) {
                let message = format!("{steps_done} of {steps_total} steps done");
                self.report_progress(steps_done.into(), steps_total.into(), message).await;
            }
            if !follower.advance().await? {
                return Ok(follower.state);
            }
        }
    }

    fn view(&self, report: &Report, detail: bool) -> Result<ReportView> {
        Ok(report.view(self.services.runs.report_links(self.caller, &report.job)?, detail))
    }
}
