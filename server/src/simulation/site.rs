//! The server that schedules take turns on, with one saved case.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use cuecast_protocol::runner::{Claim, PREFIX, Results};
use cuecast_protocol::{CaseId, Effects, LeaseId, RunnerId, Section, Settings, Step};
use serde_json::{Value, from_str, json};
use tempfile::TempDir;

use crate::accounts::{Caller, RunnerCaller, Source};
use crate::cases::subject::Subject;
use crate::cases::{self, Case, Script};
use crate::config::Config;
use crate::db::{Json, sql};
use crate::ids::{TaskId, new_id};
use crate::queue::{self, JobRow};
use crate::runs::RunRequest;
use crate::services::Services;
use crate::tasks::{self, TaskRow};
use crate::{Clock, Result, Server, Timestamp};

/// Both are only ever named: nothing here opens a socket.
pub const SERVER: &str = "https://cuecast.test";
pub const SHOP: &str = "https://shop.test";

/// The last is the case's clean-up.
pub const STEPS: usize = 3;
pub const CLEANUP_STEP: usize = STEPS - 1;

#[derive(Default)]
pub struct VirtualClock(AtomicI64);

impl Clock for VirtualClock {
    fn now(&self) -> Timestamp {
        Timestamp(self.0.load(Ordering::Relaxed))
    }
}

impl VirtualClock {
    pub fn set(&self, now: Timestamp) {
        self.0.store(now.0, Ordering::Relaxed);
    }
}

pub struct Site {
    pub services: Services,
    pub clock: Arc<VirtualClock>,
    pub agent: Caller,
    runners: RunnerCaller,
    case: CaseId,
    _data: TempDir,
}

impl Site {
    pub async fn open() -> Self {
        // In memory where the system offers that, since flushing each commit would take most of the time.
        let data = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap();
        let (config, clock) = (Config { data_dir: data.path().into(), ..Config::default() }, Arc::default());
        let services = Server::open_with_clock(config, Arc::<VirtualClock>::clone(&clock)).await.unwrap().0;
        let setup = services
            .accounts
            .init("owner@example.test", &"long enough to pass".into(), "Shop")
            .await
            .unwrap();
        let agent = services
            .accounts
            .authenticate(&setup.api_token, Source::Api, SERVER.parse().unwrap())
            .await
            .unwrap();
        let runners = services.accounts.authenticate_runner(&setup.runner_token).await.unwrap();

        // Without outcomes the case would learn them in its first passing run, and take less time in later ones.
        let effects = Effects { outcome: Some(Box::default()), ..Effects::default() };
        let section = |step| if step == CLEANUP_STEP { Section::Cleanup } else { Section::Main };
        let order = |step| Step {
            effects: effects.clone(),
            section: section(step),
            ..super::shop::click_to_order(step).into()
        };
        let steps = (0..STEPS).map(order).collect();
        let mut case = Case {
            id: new_id("case"),
            project_id: setup.project_id,
            group_id: None,
            tags: Json(Vec::new()),
            environment_id: None,
            keeps_base_url: false,
            name: "Order".into(),
            revision: 1,
            verified_at: None,
            deleted_at: None,
            last_status: None,
            row_table: Json(Default::default()),
            script: Json(Script {
                base_url: SHOP.into(),
                start_url: "/".into(),
                incognito: false,
                opening: effects,
                flow: None,
                steps,
            }),
        };
        // A freeze that is too short to be noticed must not use up a step's wait.
        let settings =
            Settings { step_timeout_ms: 60_000, allowed_origins: vec![SHOP.into()], ..Settings::default() };
        let mut tx = services.db().begin().await.unwrap();
        sql!("UPDATE projects SET settings = $1", Json(&settings)).run(&mut tx).await.unwrap();
        cases::store::insert(&mut tx, &agent, &mut case, services.now()).await.unwrap();
        tx.commit().await.unwrap();
        Self { services, clock, agent, runners, case: case.id, _data: data }
    }

    /// The run's orders carry its `number`.
    pub async fn submit(&self, number: usize, seconds: u32, runner_id: Option<RunnerId>) -> Result<TaskId> {
        let (base_url, timeout_seconds) = (Some(format!("{SHOP}/{number}")), Some(seconds));
        let request = RunRequest { base_url, timeout_seconds, runner_id, ..RunRequest::default() };
        Ok(self.services.runs.start_run(&self.agent, &Subject::Case(self.case.clone()), request).await?.id)
    }

    pub async fn task(&self, id: &TaskId) -> TaskRow {
        tasks::store::reload(self.services.db().reader(), id).await.unwrap()
    }

    /// A run of one case has one job.
    pub async fn job(&self, run: &TaskId) -> JobRow {
        queue::store::jobs_of(self.services.db().reader(), run).await.unwrap().remove(0)
    }

    /// As the runner's routes do, except that no poll waits.
    pub async fn answer(&self, path: &str, body: &str) -> Result<Value> {
        let (services, caller) = (&self.services, &self.runners);
        Ok(match route(path) {
            ("register", _) => json!(services.queue.register_runner(caller, from_str(body)?).await?),
            ("claim", _) => {
                json!(services.queue.claim(caller, &Claim { wait_ms: 0, ..from_str(body)? }).await?)
            }
            ("heartbeat", Some(lease)) => json!(services.queue.heartbeat(caller, &lease, 0).await?),
            ("results", Some(lease)) => {
                json!(
                    services
                        .runs
                        .save_results(caller, &lease, &from_str::<Results>(body)?.results, services)
                        .await?
                )
            }
            ("finish", Some(lease)) => {
                json!(services.queue.finish_lease(caller, &lease, from_str(body)?).await?)
            }
            _ => unreachable!("{path}"),
        })
    }
}

pub fn route(path: &str) -> (&str, Option<LeaseId>) {
    match path[PREFIX.len()..].split('/').collect::<Vec<_>>()[..] {
        ["", "leases", lease, route] => (route, Some(lease.into())),
        ["", route] => (route, None),
        _ => unreachable!("{path}"),
    }
}
