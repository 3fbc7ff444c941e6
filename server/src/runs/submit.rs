//! Asking for a run of a case, a group or a plan.

use cuecast_protocol::{CaseId, RunnerId, Section};

use super::{RunRequest, Runs, store};
use crate::accounts::{Caller, Scope};
use crate::cases::plans::{MAX_CASES, Policy};
use crate::cases::subject::{Asked, Subject};
use crate::cases::{self, Plan};
use crate::changes;
use crate::db::Json;
use crate::ids::{ProjectId, TaskId};
use crate::preparation::Overrides;
use crate::projects::login::Login;
use crate::projects::{self, Group, groups};
use crate::queue::{self, Route};
use crate::tasks::{self, Options, Submission, Submitted, TaskKind};
use crate::text::text;
use crate::{Error, Result};

const DEFAULT_CASE_SECONDS: u32 = 600;
const MAX_SECONDS: u32 = 3600;
/// What each row after a case's first adds to the default.
const ROW_SECONDS: u32 = 120;
const MAX_SECONDS_WITH_ROWS: u32 = 86_400;

impl Runs {
    pub(crate) async fn start_run(
        &self,
        caller: &Caller,
        subject: &Subject,
        request: RunRequest,
    ) -> Result<Submitted> {
        caller.authorise(Scope::RunCreate, None)?;
        let default_seconds =
            if matches!(subject, Subject::Case(_)) { DEFAULT_CASE_SECONDS } else { MAX_SECONDS };
        let watch = changes::watch_for(request.watch_diff.as_deref(), &request.watch_files)?;
        let map = request.map || watch.is_some();
        let RunRequest {
            timeout_seconds,
            healing,
            step_timeout_ms,
            environment,
            base_url,
            runner_id,
            reservation,
            idempotency_key,
            incognito,
            proposal_id,
            ..
        } = request;
        projects::settings::check_limits(None, step_timeout_ms)?;
        if runner_id.is_some() && reservation.is_some() {
            return Err(Error::invalid("reservation", "cannot be given with runner_id"));
        }
        if proposal_id.is_some() && !matches!(subject, Subject::Case(_)) {
            return Err(Error::invalid("proposal_id", text!("must-be-absent")));
        }
        let runner = runner_id.as_ref().map(RunnerId::as_str).or(reservation.as_deref());
        let asked_ms = u64::from(timeout_seconds.unwrap_or(default_seconds)) * 1000;
        let fingerprint = self.vault().fingerprint(
            &proposal_id.as_ref().map_or("run".into(), |id| format!("run of {id}")),
            &(subject, asked_ms, healing, step_timeout_ms, &environment, &base_url, runner, map, &watch),
        )?;
        // Taken before the search for a repeat, so that calls which queue here join the run of the first.
        let _turn = match subject {
            Subject::Case(_) => None,
            _ => self.traffic.submissions.acquire().await.ok(),
        };
        // Asked first, since a repeat gets its run even if the plan has changed or gone.
        if let Some(run) =
            self.tasks.repeated(self.db().reader(), caller, idempotency_key.as_deref(), &fingerprint).await?
        {
            return Ok(run);
        }

        let plan = self.plan_for(caller, subject).await?;
        let mut cases = self.cases.cases_of_plan(caller, &plan).await?;
        let (proposal, flows) = match &proposal_id {
            Some(id) => Some(self.put_in_draft(caller, id, &mut cases).await?),
            None => None,
        }
        .unzip();
        let project = self.projects.project(caller, Scope::RunCreate, &plan.project_id).await?;
        let names_environment = environment.is_some();
        let named = environment.or(plan.environment_id.map(|id| id.to_string()));
        let overrides = Overrides {
            environment: named.as_deref(),
            base_url: base_url.as_deref(),
            login: plan.login.map(|login| login.0),
            // The login case is there to sign in, so on its own it is not signed in for.
            skips_login: &|login: &Login| {
                incognito || matches!(subject, Subject::Case(id) if *id == login.case_id)
            },
        };
        let lineup = self.preparation.lineup(caller, &project, cases, overrides).await?;
        let (items, options) = (lineup.items(), lineup.options());
        let environment = options.environment.clone().filter(|_| names_environment);
        let items_in = |section| items.iter().filter(|item| item.section == section).count() as u32;
        let submission = Submission {
            kind: TaskKind::Run,
            name: plan.name,
            subject: proposal_id
                .map(|id| id.to_string())
                .or((!matches!(subject, Subject::Cases(..))).then(|| plan.id.to_string())),
            options: Options {
                healing,
                step_timeout_ms,
                map,
                asked: Some(Asked { subject: subject.clone(), environment, base_url, timeout_seconds }),
                incognito,
                proposal,
                stop_on_failure: plan.policy == Policy::StopOnFirstFailure,
                setup_items: items_in(Section::Setup),
                cleanup_items: items_in(Section::Cleanup),
                ..options
            },
            route: Route {
                project: plan.project_id,
                runner: runner_id,
                reservation,
                on_loopback: self.preparation.check_lineup(caller, &lineup)?,
            },
            job_sizes: vec![items.len() as u32],
            timeout_ms: time_limit(timeout_seconds, default_seconds, lineup.further_rows() as u32)?,
            idempotency_key,
            fingerprint,
        };

        let mut tx = self.tasks.begin_submission(caller, &submission).await?;
        self.preparation.check_values(&mut tx, &lineup).await?;
        let run = self.tasks.submit(&mut tx, caller, &submission).await?;
        if !run.joined {
            lineup.attach(&mut tx, caller, &run.id, &items, flows.unwrap_or_default()).await?;
            if let Some(watch) = &watch {
                store::set_watch(&mut tx, &caller.org, &run.id, watch).await?;
            }
        }
        // Only the answer to the commit may have been lost.
        tx.commit().await.map_err(|error| Error::from(error).naming_run(&run.id, run.joined))?;
        Ok(run)
    }

    /// Asks for the same again, of the cases as they are now. It goes to the same runner while that is registered,
    /// since another's `localhost` is another app.
    pub(crate) async fn run_again(&self, caller: &Caller, run: &TaskId) -> Result<Submitted> {
        let task = self.tasks.task(caller, Scope::RunCreate, TaskKind::Run, run).await?;
        let Options { proposal, asked, healing, step_timeout_ms, incognito, map, .. } = task.options.0;
        let Asked { subject, environment, base_url, timeout_seconds } =
            asked.ok_or_else(|| Error::unknown("run"))?;
        let runners = queue::store::runners::all(self.db().reader(), &caller.org, self.now()).await?;
        let request = RunRequest {
            timeout_seconds,
            healing,
            step_timeout_ms,
            environment: environment.map(|id| id.to_string()),
            base_url,
            runner_id: task.pinned_runner_id.filter(|id| runners.iter().any(|runner| runner.id == *id)),
            incognito,
            map,
            proposal_id: proposal.map(|it| it.id),
            ..RunRequest::default()
        };
        self.start_run(caller, &subject, request).await
    }

    /// A case or a group runs as an unsaved plan, which takes its id.
    async fn plan_for(&self, caller: &Caller, subject: &Subject) -> Result<Plan> {
        let unsaved = |id: &str, project_id: ProjectId, name, ids| Plan {
            id: id.into(),
            project_id,
            name,
            case_ids: Json(ids),
            setup_case_ids: Json(Vec::new()),
            cleanup_case_ids: Json(Vec::new()),
            policy: Policy::RunAll,
            login: None,
            environment_id: None,
        };
        match subject {
            Subject::Plan(id) => self.cases.plan(caller, Scope::RunCreate, id).await,
            Subject::Case(id) => {
                let case = self.cases.case(caller, Scope::RunCreate, id).await?;
                Ok(unsaved(id.as_str(), case.project_id, case.name, vec![case.id]))
            }
            Subject::Group(id) => {
                let group = self.projects.group(caller, Scope::RunCreate, id).await?;
                let ids = self.cases_under(&group).await?;
                Ok(unsaved(id.as_str(), group.project_id, group.name, ids))
            }
            Subject::Cases(project, ids) => {
                self.projects.project(caller, Scope::RunCreate, project).await?;
                cases::listing::check_selection(ids)?;
                let first = self.cases.case_in(caller, project, "case_ids[0]", &ids[0]).await?.name;
                let name = if ids.len() > 1 { format!("{first} +{}", ids.len() - 1) } else { first };
                Ok(unsaved(project.as_str(), project.clone(), name, ids.clone()))
            }
        }
    }

    /// The group's cases by name, and then those of each subgroup by name.
    async fn cases_under(&self, group: &Group) -> Result<Vec<CaseId>> {
        let db = self.db().reader();
        let all = projects::store::suites::groups(db, &group.project_id).await?;
        let mut ids = Vec::new();
        for (id, _) in groups::subtree(&all, Some(&group.id)) {
            ids.extend(cases::store::ids_in_group(db, id).await?);
        }
        if !(1..=MAX_CASES).contains(&ids.len()) {
            let count = ids.len();
            return Err(Error::Conflict(text!("group-not-runnable", count = count, most = MAX_CASES)));
        }
        Ok(ids)
    }
}

/// In milliseconds.
fn time_limit(asked: Option<u32>, default_seconds: u32, further_rows: u32) -> Result<u32> {
    let most = if further_rows > 0 { MAX_SECONDS_WITH_ROWS } else { MAX_SECONDS };
    tasks::time_limit(asked.unwrap_or(most.min(default_seconds + further_rows * ROW_SECONDS)), 1..=most)
}
