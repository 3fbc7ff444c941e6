//! Runs and their reports.

use std::time::Duration;

use axum::Json;
use axum::response::NoContent;
use cuecast_protocol::{CaseId, ScreenshotId};

use super::extract::{Api, Path, Payload, Query};
use super::openapi::Routes;
use super::reply::{Jpeg, Reply, no_content};
use crate::Result;
use crate::accounts::{Caller, Scope};
use crate::cases::Case;
use crate::cases::subject::Subject;
use crate::http::Attachment;
use crate::ids::{GroupId, PlanId, ProjectId, ProposalId, TaskId};
use crate::page::Page;
use crate::runs::overview::{Overview, Span};
use crate::runs::request::{CasesToRun, Detail, RunRequest, Waiting};
use crate::runs::summary::ReportView;
use crate::runs::{Item, RunFilter, RunSummary, RunView, StepsOf};
use crate::services::Services;
use crate::tasks::{Cancellation, Submitted};

pub(super) fn routes(api: &mut Routes) {
    api.add("POST /cases/{case_id}/runs", run_case, "Run a case.");
    api.add("POST /proposals/{proposal_id}/runs", run_proposal, "Run a case as a proposal would leave it.");
    api.add("POST /groups/{group_id}/runs", run_group, "Run a group.");
    api.add("POST /plans/{plan_id}/runs", run_plan, "Run a plan.");
    api.add("POST /projects/{project_id}/runs", run_cases, "Run several cases, as one run.");
    api.add("GET /projects/{project_id}/runs", list_runs, "List a project's runs, newest first.");
    api.add("GET /runs/{run_id}", get_run, "Read, or wait for, a run.");
    api.add("POST /runs/{run_id}/cancel", cancel_run, "Cancel a queued or running run.");
    api.add("GET /runs/{run_id}/report", get_report, "Read a run's report.");
    api.add(
        "DELETE /runs/{run_id}/links",
        withdraw_links,
        "Withdraw every link that lets a run's report be read without signing in.",
    );
    api.add("GET /runs/{run_id}/pictures/{picture_id}", get_screenshot, "Read a screenshot that a run took.");
    api.add(
        "GET /runs/{run_id}/files/{file_id}",
        get_file,
        "Read the downloaded file that a check failed on.",
    );
    api.add("POST /runs/{run_id}/again", run_again, "Run the same case, group or plan again, as it is now.");
    api.add(
        "POST /runs/{run_id}/cases/{case_id}/accept",
        accept_regression,
        "Accept the regression that failed a case in this run as expected, in a new revision of the case.",
    );
    api.add(
        "POST /runs/{run_id}/cases/{case_id}/refresh",
        refresh_case,
        "Make a case that passed in this run wait for and expect what the run saw, in a new revision.",
    );
    api.add(
        "GET /projects/{project_id}/overview",
        get_overview,
        "Read a project's results by day, its failing and flaky cases, and its repairs that wait for review.",
    );
}

async fn start(
    services: &Services,
    caller: &Caller,
    subject: Subject,
    request: RunRequest,
    waiting: &Waiting,
) -> Result<RunView> {
    // Asked first, so that a refusal never follows a run that did start.
    let timeout = waiting.timeout()?;
    caller.authorise(Scope::RunRead, None)?;
    follow_started(services, caller, services.runs.start_run(caller, &subject, request).await?, timeout).await
}

async fn follow_started(
    services: &Services,
    caller: &Caller,
    run: Submitted,
    timeout: Duration,
) -> Result<RunView> {
    let followed = follow(services, caller, &run.id, timeout).await;
    Ok(RunView { joined: run.joined, ..followed.map_err(|error| error.naming_run(&run.id, true))? })
}

async fn follow(services: &Services, caller: &Caller, id: &TaskId, timeout: Duration) -> Result<RunView> {
    let mut follower = services.runs.follow_run(caller, id, Some(timeout)).await?;
    while follower.advance().await? {}
    Ok(follower.state.into())
}

async fn run_case(
    Api(services, caller): Api,
    Path(case): Path<CaseId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<RunRequest>,
) -> Reply<RunView> {
    start(&services, &caller, Subject::Case(case), body, &query).await.map(Json)
}

async fn run_proposal(
    Api(services, caller): Api,
    Path(proposal): Path<ProposalId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<RunRequest>,
) -> Reply<RunView> {
    let subject = services.runs.subject_of_proposal(&caller, &proposal).await?;
    start(&services, &caller, subject, RunRequest { proposal_id: Some(proposal), ..body }, &query)
        .await
        .map(Json)
}

async fn run_group(
    Api(services, caller): Api,
    Path(group): Path<GroupId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<RunRequest>,
) -> Reply<RunView> {
    start(&services, &caller, Subject::Group(group), body, &query).await.map(Json)
}

async fn run_plan(
    Api(services, caller): Api,
    Path(plan): Path<PlanId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<RunRequest>,
) -> Reply<RunView> {
    start(&services, &caller, Subject::Plan(plan), body, &query).await.map(Json)
}

async fn run_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<Waiting>,
    Payload(body): Payload<CasesToRun>,
) -> Reply<RunView> {
    start(&services, &caller, Subject::Cases(project, body.case_ids), body.options, &query).await.map(Json)
}

async fn list_runs(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<RunFilter>,
) -> Reply<Page<RunSummary>> {
    services.runs.list_runs(&caller, Some(&project), &query).await.map(Json)
}

async fn get_run(
    Api(services, caller): Api,
    Path(run): Path<TaskId>,
    Query(query): Query<Waiting>,
) -> Reply<RunView> {
    follow(&services, &caller, &run, query.timeout()?).await.map(Json)
}

async fn cancel_run(Api(services, caller): Api, Path(run): Path<TaskId>) -> Reply<Cancellation> {
    services.runs.cancel_run(&caller, &run).await?;
    services.runs.await_stop(&run).await.map(Json)
}

async fn get_report(
    Api(services, caller): Api,
    Path(run): Path<TaskId>,
    Query(query): Query<Detail>,
) -> Reply<ReportView> {
    let report =
        services.runs.report(&caller, &run, if query.detail { StepsOf::All } else { StepsOf::Cause }).await?;
    Ok(Json(report.view(services.runs.report_links(&caller, &report.task)?, query.detail)))
}

async fn withdraw_links(Api(services, caller): Api, Path(run): Path<TaskId>) -> Result<NoContent> {
    services.runs.withdraw_links(&caller, &run).await.map(no_content)
}

async fn get_screenshot(
    Api(services, caller): Api,
    Path((run, screenshot)): Path<(TaskId, ScreenshotId)>,
) -> Result<Jpeg> {
    services.runs.run_screenshot(&caller, &run, &screenshot).await.map(Jpeg)
}

async fn get_file(
    Api(services, caller): Api,
    Path((run, file)): Path<(TaskId, ScreenshotId)>,
) -> Result<Attachment> {
    services.runs.run_screenshot(&caller, &run, &file).await.map(Attachment)
}

async fn run_again(
    Api(services, caller): Api,
    Path(run): Path<TaskId>,
    Query(query): Query<Waiting>,
) -> Reply<RunView> {
    let timeout = query.timeout()?;
    caller.authorise(Scope::RunRead, None)?;
    follow_started(&services, &caller, services.runs.run_again(&caller, &run).await?, timeout).await.map(Json)
}

async fn accept_regression(
    Api(services, caller): Api,
    Path((run, case)): Path<(TaskId, CaseId)>,
) -> Reply<Case> {
    services.runs.accept_regression(&caller, &run, &Item::OfCase(case)).await.map(Json)
}

async fn refresh_case(Api(services, caller): Api, Path((run, case)): Path<(TaskId, CaseId)>) -> Reply<Case> {
    services.runs.refresh_case(&caller, &run, &Item::OfCase(case)).await.map(Json)
}

async fn get_overview(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(span): Query<Span>,
) -> Reply<Overview> {
    services.runs.overview(&caller, &project, span).await.map(Json)
}
