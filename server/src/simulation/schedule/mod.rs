//! One seed's story: a run or two in a storm and then, in the calm after it, one that must pass.

mod serving;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use cuecast_core::host::Millis;
use cuecast_protocol::RunnerId;
use serde_json::Value;

use super::machine::Machine;
use super::rules::{Run, Verdict};
use super::site::Site;
use super::storm;
use super::world::{Event, Request, World};
use crate::Timestamp;
use crate::runs::StepsOf;
use crate::status::Status;

const PATIENCE: Millis = 900_000;
/// In the run's number, and so in the addresses of its orders.
const LAST_RUN: usize = 9;

pub struct Played {
    /// The statuses of the runs in the storm, and again for each whose clean-up acted.
    pub endings: Vec<String>,
    pub story: Vec<String>,
}

pub struct Schedule<'a> {
    site: &'a Site,
    seed: u64,
    world: Rc<World>,
    began_at: Timestamp,
    machines: Vec<Machine>,
    runner_ids: BTreeMap<usize, RunnerId>,
    runs: BTreeMap<usize, Run>,
    unsubmitted: usize,
    is_calm: bool,
    /// When the server was last started, or next will be.
    serving_since: Millis,
    /// Claims that have found no job, and heartbeats that have found no reason to stop, by their place in the story.
    polls: BTreeMap<usize, (Request, Value)>,
    story: Vec<String>,
}

impl<'a> Schedule<'a> {
    pub fn new(site: &'a Site, seed: u64) -> Self {
        let world = Rc::new(World::new(seed));
        Self {
            site,
            seed,
            began_at: site.services.now() + Duration::from_millis(PATIENCE),
            machines: (0..world.roll(1..3) as usize)
                .map(|number| Machine::new(number, world.clone()))
                .collect(),
            runner_ids: BTreeMap::new(),
            runs: BTreeMap::new(),
            unsubmitted: if world.chance(0.3) { 2 } else { 1 },
            is_calm: false,
            serving_since: 0,
            polls: BTreeMap::new(),
            story: Vec::new(),
            world,
        }
    }

    pub async fn play(mut self) -> Played {
        storm::brew(&self.world, self.machines.len(), self.unsubmitted);
        if let Err(broken) = self.run_to_end().await {
            panic!("With seed {}, {broken}:\n{}", self.seed, self.story.join("\n"));
        }
        self.runs.remove(&LAST_RUN);
        let endings = self.runs.into_values().flat_map(|run| {
            let status = run.ending.map(|(status, _)| status.to_string());
            let cleaned_up =
                status.as_ref().filter(|_| run.has_cleaned_up).map(|it| format!("{it} and cleaned up"));
            status.into_iter().chain(cleaned_up)
        });
        Played { endings: endings.collect(), story: self.story }
    }

    async fn run_to_end(&mut self) -> Verdict {
        while self.runs.get(&LAST_RUN).is_none_or(|run| run.ending.is_none()) {
            let event = self.world.next_event();
            self.site.clock.set(self.began_at + Duration::from_millis(self.world.now()));
            self.handle(event).await?;
            self.machines.iter_mut().for_each(Machine::work);
            self.check_orders().await?;
            if !self.is_calm && self.unsubmitted == 0 && self.runs.values().all(|run| run.ending.is_some()) {
                self.calm_down().await?;
            }
            if self.world.now() > PATIENCE {
                return Err(if self.is_calm { "the runner took no next job" } else { "a run never ended" });
            }
        }
        for run in self.runs.values() {
            run.reported(
                &self.site.services.runs.report(&self.site.agent, &run.id, StepsOf::All).await.unwrap(),
            )?;
        }
        matches!(self.runs[&LAST_RUN].ending, Some((Status::Passed, _)))
            .then_some(())
            .ok_or("the next job did not pass")
    }

    fn tell(&mut self, line: String) {
        self.story.push(format!("{:>7} ms  {line}", self.world.now()));
    }

    fn is_serving(&self) -> bool {
        self.world.now() >= self.serving_since
    }

    async fn handle(&mut self, event: Event) -> Verdict {
        match event {
            Event::Alarm(alarm) => drop(alarm),
            Event::Request(request) => self.serve(request).await?,
            Event::Reply(reply_to, response) => drop(reply_to.send(response)),
            Event::PollOver(poll) => {
                self.polls
                    .remove(&poll)
                    .into_iter()
                    .for_each(|(request, reply)| self.reply(request, 200, &reply));
            }
            Event::Submit(number) => {
                self.unsubmitted -= 1;
                storm::spoil_weather(&self.world);
                let limit = if self.world.chance(0.2) { self.world.roll(1..30) as u32 } else { 200 };
                self.submit(number, limit, None).await?;
            }
            Event::Cancel(number) => self.cancel(number).await?,
            Event::Sweep => {
                storm::plan_sweep(&self.world);
                self.sweep().await?;
            }
            Event::ServerDown(length) => {
                self.tell(format!("the server is down for {length} ms"));
                self.serving_since = self.world.now() + length;
                self.polls.clear();
            }
            Event::StartWorker(number) => self.machines[number].start_worker(),
            Event::StopWorker(number) => {
                self.tell(format!("machine {number}'s worker is stopped"));
                self.machines[number].stop_worker();
            }
            Event::KillChrome(number) => {
                self.tell(format!("machine {number}'s Chrome is killed"));
                self.machines[number].kill_chrome();
            }
            Event::Suspend(number, length) => {
                self.tell(format!("machine {number} sleeps for {length} ms"));
                self.machines[number].suspended_until = self.world.now() + length;
                self.world.plan(length, Event::Resume);
            }
            Event::Resume => {}
        }
        Ok(())
    }

    async fn calm_down(&mut self) -> Verdict {
        self.tell("the storm is over".into());
        for stray in self.world.calm_down() {
            self.serve(stray).await?;
        }
        // A claim that nobody waits for any more would take the next job, and lose it.
        self.polls.clear();
        self.is_calm = true;
        Ok(())
    }

    async fn check_orders(&mut self) -> Verdict {
        for order in self.world.orders.take() {
            self.tell(format!("machine {} places order {} of run {}", order.machine, order.step, order.run));
            let run = self.runs.get_mut(&order.run).unwrap();
            let job = self.site.job(&run.id).await;
            run.ordered(order.step, self.runner_ids.get(&order.machine), &job, self.site.services.now())?;
        }
        Ok(())
    }
}
