//! Submitting runs, following them to their ends, and cancelling one that nobody will wait for.

use std::future::pending;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};

use super::progress::{ProgressDisplay, State};
use super::{Reports, Run, Suite};
use crate::client::retry::InDoubt;
use crate::runner::chrome::Chrome;
use crate::terminal::errln;

/// How long each poll waits on the server, unless the run ends first.
const POLL_SECONDS: u32 = 1;

/// One run to ask for.
pub struct Submission {
    pub title: String,
    pub route: String,
    /// For the route that takes a list of cases.
    pub case_ids: Option<Value>,
    pub option: Option<(&'static str, Value)>,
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
            let started: State = match self.api.submit(&submission.route, &self.body(&submission)).await {
                Ok(started) => started,
                Err(error) if self.api.is_stopped() => return Err(error),
                Err(refusal) => {
                    let id = refusal.downcast_ref().and_then(|InDoubt(id)| id.clone());
                    reports.runs.push(Run::unfinished(id, submission.title, &refusal));
                    continue;
                }
            };
            let (id, name) = (started.id.clone(), started.name.clone());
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

    fn body(&self, submission: &Submission) -> Value {
        let mut options = self.options.clone();
        if let Some((name, value)) = &submission.option {
            options[name] = value.clone();
        }
        if let Some(local) = &self.local {
            options["reservation"] = local.reservation.as_str().into();
        }
        // The key lets it be sent again. With none it could also join another caller's like run, and then cancel that.
        options["idempotency_key"] = format!("{:032x}", rand::random::<u128>()).into();
        match &submission.case_ids {
            Some(case_ids) => json!({"case_ids": case_ids, "options": options}),
            None => options,
        }
    }

    async fn follow(&self, mut state: State) -> Result<Run> {
        let mut display = ProgressDisplay::new();
        while !state.has_ended() {
            display.show(&state);
            state = self.api.get(&format!("/runs/{}?wait_seconds={POLL_SECONDS}", state.id)).await?;
        }
        drop(display);
        self.read(&state.id, state.name, async |path| self.api.get(path).await).await
    }

    async fn read(&self, id: &str, name: String, get: impl AsyncFn(&str) -> Result<Value>) -> Result<Run> {
        let mut run = Run::read(id, name, get).await?;
        // More people can read a CI job's log and files than may read the report.
        if !self.share {
            run.report["url"] = run.report["console_url"].clone();
        }
        Ok(run)
    }

    /// Cancels the run. Returns its partial result, and the error that the command ends with.
    async fn abandon(&self, id: &str, name: String, why: &anyhow::Error) -> (Run, anyhow::Error) {
        let (route, nothing) = (format!("/runs/{id}/cancel"), json!({}));
        let cancelled = self.api.before_exit(async |api| api.post::<Value>(&route, &nothing).await).await;
        let warning = || format!("{why:#}, and {id} could not be cancelled, so the run may go on");
        let error = match cancelled.with_context(warning) {
            Ok(answer) if answer["status"] == "cancelled" => {
                let warning = answer["warning"].as_str().map(|text| format!(". {text}")).unwrap_or_default();
                anyhow!("{why:#}, so {id} was cancelled. What its steps did is not undone{warning}")
            }
            Ok(_) => anyhow!("{why:#} just after {id} had ended"),
            Err(error) => return (Run::unfinished(Some(id.into()), name, &error), error),
        };
        let read = async |path: &str| self.api.before_exit(async |api| api.get(path).await).await;
        let run = self.read(id, name.clone(), read).await;
        (run.unwrap_or_else(|_| Run::unfinished(Some(id.into()), name, &error)), error)
    }
}

async fn exit_of(chrome: Option<&mut Chrome>) {
    match chrome {
        Some(chrome) => drop(chrome.ended().await),
        None => pending().await,
    }
}
