//! The server's part in a schedule. While it is down it does nothing, and connections to it break.

use std::time::Duration;

use cuecast_core::host::Response;
use cuecast_protocol::runner::{Outcome, Results, Wait};
use cuecast_protocol::{LeaseId, RunnerId};
use serde_json::{Value, from_str, json};

use super::{LAST_RUN, Schedule};
use crate::Error;
use crate::simulation::rules::{Run, Verdict};
use crate::simulation::site::route;
use crate::simulation::world::{Event, Request};

impl Schedule<'_> {
    pub(super) async fn submit(&mut self, number: usize, seconds: u32, runner: Option<RunnerId>) -> Verdict {
        if !self.is_serving() {
            return Ok(());
        }
        let id = self.site.submit(number, seconds, runner).await.unwrap();
        self.tell(format!("run {number} is submitted, with {seconds} s"));
        self.runs.insert(number, Run::new(id));
        for claim in self.take_polls(|(name, _)| name == "claim") {
            Box::pin(self.serve(claim)).await?;
        }
        Ok(())
    }

    pub(super) async fn cancel(&mut self, number: usize) -> Verdict {
        let Some(run) = self.runs.get(&number).filter(|_| self.is_serving()) else { return Ok(()) };
        self.site.services.runs.cancel_run(&self.site.agent, &run.id).await.unwrap();
        self.note_endings(false).await
    }

    /// Left out while no run is open, when it has nothing to do but cost time.
    pub(super) async fn sweep(&mut self) -> Verdict {
        if !self.is_serving() || self.runs.values().all(|run| run.ending.is_some()) {
            return Ok(());
        }
        let services = &self.site.services;
        let mut uptime =
            services.queue.uptime_since(self.began_at + Duration::from_millis(self.serving_since));
        services.queue.sweep(&mut uptime, true).await.unwrap();
        self.note_endings(true).await
    }

    async fn note_endings(&mut self, has_swept: bool) -> Verdict {
        let open = self.runs.iter().filter(|(_, run)| run.ending.is_none());
        for number in open.map(|(number, _)| *number).collect::<Vec<_>>() {
            let run = self.runs.get_mut(&number).unwrap();
            let (task, job) = (self.site.task(&run.id).await, self.site.job(&run.id).await);
            run.seen(&task, &job)?;
            if has_swept {
                run.swept(&job, self.site.services.now())?;
            }
            let Some(stop) = task.status.stop_reason() else { continue };
            self.tell(format!("run {number} is {}: {}", task.status, task.reason.unwrap_or_default()));
            for heartbeat in self.take_polls(|(_, lease)| lease.is_some() && lease == job.lease_id) {
                self.reply(
                    heartbeat,
                    200,
                    &json!({"stop": stop, "cleanup_ms": job.cleanup_ms(self.site.services.now())}),
                );
            }
        }
        Ok(())
    }

    pub(super) async fn serve(&mut self, request: Request) -> Verdict {
        if !self.is_serving() {
            return Ok(());
        }
        let (name, lease) = route(&request.path);
        let (status, reply) = match self.site.answer(&request.path, &request.body).await {
            Err(refusal @ Error::Conflict(_)) => (refusal.http_status().0.as_u16(), Value::Null),
            answer => (200, answer.unwrap()),
        };
        self.tell(format!("machine {}'s {name} gets {status}", request.machine));
        match (name, status) {
            ("claim", 200) if reply["lease"].is_null() => return self.hold_claim(request, reply).await,
            ("heartbeat", 200) if reply["stop"].is_null() => {
                self.hold(request, reply);
                return Ok(());
            }
            ("register", 200) => {
                self.runner_ids.insert(request.machine, reply["runner_id"].as_str().unwrap().into());
            }
            ("claim", 200) => self.note_lease(&reply["lease"])?,
            ("results", 200) => self.note_results(lease, from_str(&request.body).unwrap()),
            ("finish", 200) => self.note_endings(false).await?,
            _ => {}
        }
        self.reply(request, status, &reply);
        Ok(())
    }

    fn note_lease(&mut self, lease: &Value) -> Verdict {
        let base_url = lease["job"]["work"]["run"]["cases"][0]["base_url"].as_str().unwrap();
        let number: usize = base_url.rsplit('/').next().unwrap().parse().unwrap();
        self.runs.get_mut(&number).unwrap().leased(lease["id"].as_str().unwrap().into())
    }

    fn note_results(&mut self, lease: Option<LeaseId>, Results { results }: Results) {
        let run = self.runs.values_mut().find(|run| run.lease == lease).unwrap();
        for outcome in results {
            if let Outcome::Step { result, .. } = outcome {
                run.acknowledged.insert(result.index);
            }
        }
    }

    /// In the calm, the seed says which runner gets the last run.
    async fn hold_claim(&mut self, claim: Request, reply: Value) -> Verdict {
        let machine = claim.machine;
        self.hold(claim, reply);
        let is_chosen = machine == self.seed as usize % self.machines.len();
        if self.is_calm && is_chosen && !self.runs.contains_key(&LAST_RUN) {
            self.submit(LAST_RUN, 200, Some(self.runner_ids[&machine].clone())).await?;
        }
        Ok(())
    }

    fn hold(&mut self, poll: Request, reply: Value) {
        let Wait { wait_ms } = from_str(&poll.body).unwrap();
        self.world.plan(wait_ms.into(), Event::PollOver(self.story.len()));
        self.polls.insert(self.story.len(), (poll, reply));
    }

    fn take_polls(&mut self, chooses: impl Fn((&str, Option<LeaseId>)) -> bool) -> Vec<Request> {
        let chosen = self.polls.extract_if(.., |_, (poll, _)| chooses(route(&poll.path)));
        chosen.map(|(_, (poll, _))| poll).collect()
    }

    pub(super) fn reply(&self, request: Request, status: u16, body: &Value) {
        self.world.answer(request, Response { status, body: body.to_string() });
    }
}
