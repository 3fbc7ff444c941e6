//! Runs and their reports.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use cuecast_protocol::{CaseId, ScreenshotId};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Api, Path, Payload, Query};
use super::openapi::{Reply, Routes, jpeg, no_content};
use crate::accounts::{Caller, Scope};
use crate::cases::Case;
use crate::cases::subject::Subject;
use crate::ids::{GroupId, JobId, PlanId, ProjectId};
use crate::page::Page;
use crate::queue::{Cancellation, Submitted};
use crate::runs::overview::{Overview, Span};
use crate::runs::summary::ReportView;
use crate::runs::{Progress, RunFilter, RunRequest, RunState, RunSummary, StepsOf};
use crate::services::Services;
use crate::{Error, Result, Timestamp};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(run_case))
        .routes(routes!(run_group))
        .routes(routes!(run_plan))
        .routes(routes!(run_cases))
        .routes(routes!(list_runs))
        .routes(routes!(get_run))
        .routes(routes!(cancel_run))
        .routes(routes!(get_report))
        .routes(routes!(withdraw_links))
        .routes(routes!(get_screenshot))
        .routes(routes!(run_again))
        .routes(routes!(accept_regression))
        .routes(routes!(refresh_case))
        .routes(routes!(get_overview))
        .merge(super::repairs::routes())
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Waiting {
    /// Wait up to this long, at most 3600 s, for the run to end. By default, not at all.
    #[serde(default)]
    wait_seconds: u32,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Detail {
    /// Adds each step's result.
    #[serde(default)]
    detail: bool,
}

#[derive(Serialize, ToSchema)]
struct Run {
    #[serde(flatten)]
    summary: RunSummary,
    reason: Option<String>,
    progress: Progress,
    /// The call repeated an earlier one, and this is that call's run.
    joined: bool,
    /// The run has ended, but its runner has not confirmed that it stopped, and may act until then.
    may_act_until: Option<Timestamp>,
    /// The server cannot read its database, and this is the last that it knew.
    stale: bool,
    /// Says either of those in words.
    warning: Option<String>,
}

impl Waiting {
    fn patience(&self) -> Result<Duration> {
        if self.wait_seconds > 3600 {
            return Err(Error::invalid("wait_seconds", "must be from 0 to 3600"));
        }
        Ok(Duration::from_secs(self.wait_seconds.into()))
    }
}

async fn start(
    services: &Services,
    caller: &Caller,
    subject: Subject,
    request: RunRequest,
    waiting: &Waiting,
) -> Result<Run> {
    // Asked first, so that a refusal never follows a run that did start.
    let patience = waiting.patience()?;
    caller.authorise(Scope::RunRead, None)?;
    follow_started(services, caller, services.runs.start_run(caller, &subject, request).await?, patience)
        .await
}

async fn follow_started(
    services: &Services,
    caller: &Caller,
    run: Submitted,
    patience: Duration,
) -> Result<Run> {
    let followed = follow(services, caller, &run.id, patience).await;
    Ok(Run { joined: run.joined, ..followed.map_err(|error| error.naming_run(&run.id, true))? })
}

async fn follow(services: &Services, caller: &Caller, id: &JobId, patience: Duration) -> Result<Run> {
    let mut follower = services.runs.follow_run(caller, id, Some(patience)).await?;
    while follower.advance().await? {}
    let warning = follower.state.warning();
    let RunState { mut job, progress, may_act_until, is_stale: stale } = follower.state;
    let reason = job.reason.take();
    Ok(Run { summary: job.into(), reason, progress, joined: false, may_act_until, stale, warning })
}

/// Run a case.
#[utoipa::path(
    post, path = "/cases/{case_id}/runs", params(Waiting), request_body = RunRequest,
    responses((status = 200, body = Run))
)]
async fn run_case(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<RunRequest>,
) -> Reply<Run> {
    start(&services, &caller, Subject::Case(case), body, &query).await.map(Json)
}

/// Run a group.
#[utoipa::path(
    post, path = "/groups/{group_id}/runs", params(Waiting), request_body = RunRequest,
    responses((status = 200, body = Run))
)]
async fn run_group(
    Api(services, caller): Api,
    Path(group): Path<GroupId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<RunRequest>,
) -> Reply<Run> {
    start(&services, &caller, Subject::Group(group), body, &query).await.map(Json)
}

/// Run a plan.
#[utoipa::path(
    post, path = "/plans/{plan_id}/runs", params(Waiting), request_body = RunRequest,
    responses((status = 200, body = Run))
)]
async fn run_plan(
    Api(services, caller): Api,
    Path(plan): Path<PlanId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<RunRequest>,
) -> Reply<Run> {
    start(&services, &caller, Subject::Plan(plan), body, &query).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CasesToRun {
    /// Up to 500, in the order to run them.
    #[schema(value_type = Vec<String>)]
    case_ids: Vec<CaseId>,
    #[serde(default)]
    options: RunRequest,
}

/// Run several cases, as one run.
#[utoipa::path(
    post, path = "/projects/{project_id}/runs", params(Waiting), request_body = CasesToRun,
    responses((status = 200, body = Run))
)]
async fn run_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<CasesToRun>,
) -> Reply<Run> {
    start(&services, &caller, Subject::Cases(project, body.case_ids), body.options, &query).await.map(Json)
}

/// List a project's runs, newest first.
#[utoipa::path(
    get, path = "/projects/{project_id}/runs", params(RunFilter),
    responses((status = 200, body = Page<RunSummary>))
)]
async fn list_runs(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<RunFilter>,
) -> Reply<Page<RunSummary>> {
    services.runs.list_runs(&caller, Some(&project), &query).await.map(Json)
}

/// Read, or wait for, a run.
#[utoipa::path(get, path = "/runs/{run_id}", params(Waiting), responses((status = 200, body = Run)))]
async fn get_run(
    Api(services, caller): Api,
    Path(run): Path<JobId>,
    Query(query): Query<Waiting>,
) -> Reply<Run> {
    follow(&services, &caller, &run, query.patience()?).await.map(Json)
}

/// Cancel a queued or running run.
#[utoipa::path(post, path = "/runs/{run_id}/cancel", responses((status = 200, body = Cancellation)))]
async fn cancel_run(Api(services, caller): Api, Path(run): Path<JobId>) -> Reply<Cancellation> {
    services.runs.cancel_run(&caller, &run).await?;
    services.queue.await_stop(&run).await.map(Json)
}

/// Read a run's report.
#[utoipa::path(
    get, path = "/runs/{run_id}/report", params(Detail),
    responses((status = 200, body = ReportView))
)]
async fn get_report(
    Api(services, caller): Api,
    Path(run): Path<JobId>,
    Query(query): Query<Detail>,
) -> Reply<ReportView> {
    let report =
        services.runs.report(&caller, &run, if query.detail { StepsOf::All } else { StepsOf::Cause }).await?;
    Ok(Json(report.view(services.runs.report_links(&caller, &report.job)?, query.detail)))
}

/// Withdraw every link that lets a run's report be read without signing in.
#[utoipa::path(delete, path = "/runs/{run_id}/links", responses((status = 204)))]
async fn withdraw_links(Api(services, caller): Api, Path(run): Path<JobId>) -> Result<StatusCode> {
    services.runs.withdraw_links(&caller, &run).await.map(no_content)
}

/// Read a screenshot that a run took.
#[utoipa::path(
    get, path = "/runs/{run_id}/pictures/{picture_id}",
    responses((status = 200, content_type = "image/jpeg"))
)]
async fn get_screenshot(
    Api(services, caller): Api,
    Path((run, screenshot)): Path<(JobId, ScreenshotId)>,
) -> Result<Response> {
    services.runs.run_screenshot(&caller, &run, &screenshot).await.map(jpeg)
}

/// Run the same case, group or plan again, as it is now.
#[utoipa::path(post, path = "/runs/{run_id}/again", params(Waiting), responses((status = 200, body = Run)))]
async fn run_again(
    Api(services, caller): Api,
    Path(run): Path<JobId>,
    Query(query): Query<Waiting>,
) -> Reply<Run> {
    let patience = query.patience()?;
    caller.authorise(Scope::RunRead, None)?;
    follow_started(&services, &caller, services.runs.run_again(&caller, &run).await?, patience)
        .await
        .map(Json)
}

/// Accept the regression that failed a case in this run as expected, in a new revision of the case.
#[utoipa::path(post, path = "/runs/{run_id}/cases/{case_id}/accept", responses((status = 200, body = Case)))]
async fn accept_regression(
    Api(services, caller): Api,
    Path((run, case)): Path<(JobId, CaseId)>,
) -> Reply<Case> {
    services.runs.accept_regression(&caller, &run, &case).await.map(Json)
}

/// Make a case that passed in this run wait for and expect what the run saw, in a new revision.
#[utoipa::path(post, path = "/runs/{run_id}/cases/{case_id}/refresh", responses((status = 200, body = Case)))]
async fn refresh_case(Api(services, caller): Api, Path((run, case)): Path<(JobId, CaseId)>) -> Reply<Case> {
    services.runs.refresh_case(&caller, &run, &case).await.map(Json)
}

/// Read a project's results by day, its failing and flaky cases, and its repairs that wait for review.
#[utoipa::path(
    get, path = "/projects/{project_id}/overview", params(Span), responses((status = 200, body = Overview))
)]
async fn get_overview(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(span): Query<Span>,
) -> Reply<Overview> {
    services.runs.overview(&caller, &project, span).await.map(Json)
}
