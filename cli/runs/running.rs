//! Submitting runs, following them to their ends, and cancelling one that nobody will wait for.

use std::future::pending;

use anyhow::{Context, Result, anyhow};
use cuecast_protocol::CaseId;
use cuecast_server::wire::{
    Cancellation, CasesToRun, ReportView, RunRequest, RunView, Status, TaskId, Waiting,
};
use serde_json::json;

use super::progress::ProgressDisplay;
use super::results::RunReport;
use super::{Reports, Run, Suite};
use crate::client::retry::InDoubt;
use crate::client::with_query;
use crate::runner::chrome::Chrome;
use crate::terminal::errln;

/// How long each poll waits on the server, unless the run ends first.
const POLL_SECONDS: u32 = 1;

/// One run to ask for.
pub struct Submission {
    pub title: String,
    pub route: String,
    /// For the route that takes a list of cases.
    pub case_ids: Option<Vec<CaseId>>,
}

impl Suite {
    /// Adds each run to `reports`. It fails only where the rest cannot go on, as after Ctrl-C.
    pub async fn run(&self, submissions: Vec<Submission>, reports: &mut Reports) -> Result<()> {
        reports.project = Some(self.project.clone());
        let Some(local) = &self.local else { return self.run_on(None, submissions, reports).await };
        local.reserve(&self.api).await?;
        let mut chrome = local.spawn()?;
        let work = async {
            self.api.unless_stopped(local.pair(&mut chrome)).await?;
            self.run_on(Some(&mut chrome), submissions, reports).await
        };
        let outcome = work.await;
        chrome.close().await;
        outcome
    }

    async fn run_on(
        &self,
        mut chrome: Option<&mut Chrome>,
        submissions: Vec<Submission>,
        reports: &mut Reports,
    ) -> Result<()> {
        for submission in submissions {
            let started = match self.submit(&submission).await {
                Ok(started) => started,
                Err(error) if self.api.is_stopped() => return Err(error),
                Err(refusal) => {
                    let id = refusal.downcast_ref().and_then(|InDoubt(id)| id.clone()).map(Into::into);
                    reports.runs.push(Run::unfinished(id, submission.title, &refusal));
                    continue;
                }
            };
            let (id, name) = (started.summary.id.clone(), started.summary.name.clone());
            errln!("Running {} as {id}", submission.title);
            let followed = tokio::select! {
                followed = self.follow(started) => followed,
                () = exit_of(chrome.as_deref_mut()) => Err(anyhow!("the local Chrome died")),
            };
            match followed {
                Ok(run) => reports.runs.push(run),
                // Only a shared runner goes on without this command.
                Err(error) if self.api.is_stopped() || chrome.is_some() => {
                    let (run, error) = self.abandon(&id, name, &error).await;
                    reports.runs.push(run);
                    return Err(error);
                }
                Err(error) => {
                    let error =
                        error.context(format!("{id} may still be going, so do not start it again yet"));
                    reports.runs.push(Run::unfinished(Some(id), name, &error));
                }
            }
        }
        Ok(())
    }

    async fn submit(&self, submission: &Submission) -> Result<RunView> {
        let options = RunRequest {
            reservation: self.local.as_ref().map(|local| local.reservation.clone()),
            // The key lets it be sent again. With none it could also join another caller's like run, and then cancel that.
            idempotency_key: Some(format!("{:032x}", rand::random::<u128>())),
            ..self.options.clone()
        };
        match submission.case_ids.clone() {
            Some(case_ids) => self.api.submit(&submission.route, &CasesToRun { case_ids, options }).await,
            None => self.api.submit(&submission.route, &options).await,
        }
    }

    async fn follow(&self, mut run: RunView) -> Result<Run> {
        let poll = with_query(&format!("/runs/{}", run.summary.id), &Waiting { wait_seconds: POLL_SECONDS })?;
        let mut display = ProgressDisplay::new();
        while !run.summary.status.is_final() || run.cleaning_up {
            display.show(&run);
            run = self.api.get(&poll).await?;
        }
        drop(display);
        self.read(&run.summary.id, run.summary.name, async |path| self.api.get(path).await).await
    }

    async fn read(
        &self,
        id: &TaskId,
        name: String,
        get: impl AsyncFn(&str) -> Result<ReportView>,
    ) -> Result<Run> {
        let mut run = Run::read(id, name, get).await?;
        // More people can read a CI job's log and files than may read the report.
        if !self.share
            && let RunReport::Complete(report) = &mut run.report
        {
            report.links.url = report.links.console_url.clone();
        }
        Ok(run)
    }

    /// Cancels the run. Returns its partial result, and the error that the command ends with.
    async fn abandon(&self, id: &TaskId, name: String, why: &anyhow::Error) -> (Run, anyhow::Error) {
        let (route, nothing) = (format!("/runs/{id}/cancel"), json!({}));
        let cancel =
            async || self.api.before_exit(async |api| api.post::<Cancellation>(&route, &nothing).await).await;
        let mut cancelled = cancel().await;
        let is_cleaning_up = |answer: &Result<Cancellation>| answer.as_ref().is_ok_and(|it| it.cleaning_up);
        // The local Chrome closes with this command, which would cut its clean-up short.
        if self.api.is_stopped() && self.local.is_some() && is_cleaning_up(&cancelled) {
            errln!(
                "Waiting for the clean-up of {id}, for two minutes at most. Press Ctrl-C again to leave it"
            );
            let waiting = async {
                while is_cleaning_up(&cancelled) {
                    cancelled = cancel().await;
                }
            };
            tokio::select! {
                () = waiting => {}
                _ = tokio::signal::ctrl_c() => {}
            }
        }
        let warning = || format!("{why:#}, and {id} could not be cancelled, so the run may go on");
        let error = match cancelled.with_context(warning) {
            Ok(answer) if answer.status == Status::Cancelled => {
                let warning = answer.warning.map(|text| format!(". {text}")).unwrap_or_default();
                anyhow!("{why:#}, so {id} was cancelled. What its steps did is not undone{warning}")
            }
            Ok(_) => anyhow!("{why:#} just after {id} had ended"),
            Err(error) => return (Run::unfinished(Some(id.clone()), name, &error), error),
        };
        let read = async |path: &str| self.api.before_exit(async |api| api.get(path).await).await;
        let run = self.read(id, name.clone(), read).await;
        (run.unwrap_or_else(|_| Run::unfinished(Some(id.clone()), name, &error)), error)
    }
}

async fn exit_of(chrome: Option<&mut Chrome>) {
    match chrome {
        Some(chrome) => drop(chrome.ended().await),
        None => pending().await,
    }
}
