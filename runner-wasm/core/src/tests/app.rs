//! Records and replays on a fake page, as an agent's recording and a run do.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Deref;

use cuecast_protocol::footprint::{MappedFrames, SourceLines};
use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{
    CaseJob, CommandOutcome, CommandReply, Effects, Expanded, Failure, LearntStep, Prelude, RecordingJob,
    Secret, Settings, Slot, Snapshot, Step, StepResult, Verdict,
};
use futures::future::LocalBoxFuture;

use super::clock::VirtualMachine;
use super::steps::actions;
use crate::executor::{Executor, Reporter};
use crate::fake::{FakeHost, FakePage};
use crate::host::{Clock, Millis};
use crate::page::RawScreenshot;
use crate::recording::Agent;
use crate::replay::{replay_call, replay_case, replay_prelude};
use crate::urls::OwnServer;

/// Only ever named: nothing here opens a socket.
pub const BASE_URL: &str = "https://app.test";

/// It dereferences to its page, which starts at `/`.
pub struct App {
    host: FakeHost<VirtualMachine>,
    pub settings: Settings,
    /// Those of a replay.
    pub secrets: Vec<Secret>,
    /// What opening the start page set off in the last recording. Replays are judged against it.
    opening: RefCell<Effects>,
}

pub struct Run {
    pub verdict: Verdict,
    pub captured: BTreeMap<String, String>,
    /// The last that was sent for each step.
    pub steps: Vec<StepResult>,
    pub learnt: Vec<LearntStep>,
}

#[derive(Default)]
struct Results(RefCell<BTreeMap<u32, StepResult>>, RefCell<Vec<LearntStep>>);

impl Reporter for Results {
    fn report(&self, outcome: Outcome) {
        match outcome {
            Outcome::Step { result, .. } => drop(self.0.borrow_mut().insert(result.index, *result)),
            Outcome::Learnt { steps, .. } => self.1.borrow_mut().extend(steps),
            _ => {}
        }
    }

    fn upload(&self, _: RawScreenshot) {}

    fn upload_file(&self, _: cuecast_protocol::ScreenshotId, _: Vec<u8>) {}

    fn source_lines(&self, _: MappedFrames) -> LocalBoxFuture<'_, Option<SourceLines>> {
        Box::pin(async { None })
    }
}

impl Deref for App {
    type Target = FakePage;

    fn deref(&self) -> &FakePage {
        self.host.page()
    }
}

impl App {
    /// Serves `html` at `/`.
    pub fn new(html: &str, script: impl Fn(&FakePage) + 'static) -> Self {
        let settings = Settings { allowed_origins: vec![BASE_URL.into()], ..Settings::default() };
        let app = Self {
            host: FakeHost::new(VirtualMachine::default()),
            settings,
            secrets: Vec::new(),
            opening: RefCell::default(),
        };
        app.serve("/", html, script);
        app
    }

    /// Records actions that must all go through.
    #[track_caller]
    pub fn record(&self, actions: impl IntoIterator<Item = Step>) -> Vec<Step> {
        let CommandReply { outcome, steps, .. } = self.try_record(actions);
        assert!(matches!(outcome, CommandOutcome::Ok { .. }), "{outcome:?}");
        steps
    }

    pub fn try_record(&self, steps: impl IntoIterator<Item = Step>) -> CommandReply {
        self.with_agent(async |agent, _| agent.act(&actions(steps)).await)
    }

    /// Opens a recording, and gives `work` the first snapshot. The reply has every step that it recorded.
    pub fn with_agent(
        &self,
        work: impl AsyncFnOnce(&mut Agent<'_, FakeHost<VirtualMachine>>, Snapshot) -> CommandOutcome,
    ) -> CommandReply {
        self.with_agent_after(None, work)
    }

    /// The same, once the `first` steps of a case have been replayed.
    pub fn with_agent_after(
        &self,
        first: Option<&[Step]>,
        work: impl AsyncFnOnce(&mut Agent<'_, FakeHost<VirtualMachine>>, Snapshot) -> CommandOutcome,
    ) -> CommandReply {
        let (base_url, start_url) = (BASE_URL.into(), "/".into());
        let (variables, secrets, row_cells, other_secrets, handover) = Default::default();
        let prelude = first.map(|steps| {
            let replayed = Expanded { steps: steps.to_vec(), ..Expanded::default() };
            Box::new(Prelude { opening: self.opening.borrow().clone(), replayed, defaults: BTreeMap::new() })
        });
        let job = RecordingJob {
            base_url,
            start_url,
            incognito: false,
            variables,
            secrets,
            row_cells,
            other_secrets,
            handover,
            prelude,
        };
        self.execute(async |executor| {
            let results = Results::default();
            let mut agent = Agent::new(executor, &results, |executor, reporter, call, number| {
                Box::pin(replay_call(executor, reporter, call, number))
            });
            let opened = match &job.prelude {
                Some(prelude) => {
                    let replayed = Box::pin(replay_prelude(executor, &results, &job, prelude)).await;
                    agent.resume(&job, prelude.step_count(), replayed).await
                }
                None => agent.open(&job, Ok(())).await,
            };
            let outcome = match opened {
                CommandOutcome::Ok { snapshot, .. } => work(&mut agent, snapshot.unwrap()).await,
                failed => failed,
            };
            let reply = agent.reply_with(outcome);
            self.opening.replace(reply.opening.clone());
            reply
        })
    }

    pub fn case(&self, steps: &[Step]) -> CaseJob {
        CaseJob {
            opening: self.opening.borrow().clone(),
            case_id: "case".into(),
            rows: Vec::new(),
            setting: 0,
            signed_in_check: None,
            base_url: BASE_URL.into(),
            start_url: "/".into(),
            incognito: false,
            steps: steps.to_vec(),
            variables: BTreeMap::new(),
            secrets: self.secrets.clone(),
            rejected_repairs: Vec::new(),
        }
    }

    pub fn replay(&self, steps: &[Step]) -> Run {
        self.replay_case(&self.case(steps))
    }

    /// First forgets what the app has seen and received so far.
    pub fn replay_case(&self, case: &CaseJob) -> Run {
        self.take_seen();
        self.take_requests();
        let results = Results::default();
        let (captured, verdict) = self.execute(async |executor| {
            let replayed = replay_case(executor, &results, case, Some(Slot::Case(0))).await;
            (replayed.captured(), replayed.finish().await)
        });
        Run { verdict, captured, steps: results.0.take().into_values().collect(), learnt: results.1.take() }
    }

    pub fn pass_time(&self, duration: Millis) {
        self.host.machine.block_on(self.host.machine.sleep(duration));
    }

    pub fn execute<T>(&self, work: impl AsyncFnOnce(&Executor<'_, FakeHost<VirtualMachine>>) -> T) -> T {
        let server = OwnServer { url: "https://cuecast.test".into(), id: "server".into() };
        let executor = Executor::new(&self.host, self.settings.clone(), server, None);
        // Unoptimised, each wrapper would copy the whole future onto the stack.
        let work = Box::pin(executor.drive(Box::pin(work(&executor))));
        self.host.machine.block_on(self.host.drive(work))
    }
}

impl Run {
    #[track_caller]
    pub fn assert_passed(&self) {
        assert_eq!(self.verdict, Verdict::Passed);
    }

    #[track_caller]
    pub fn failure(&self) -> &Failure {
        match &self.verdict {
            Verdict::Failed { failure, .. } => failure,
            verdict => panic!("the run did not fail: {verdict:?}"),
        }
    }

    /// Counted from 1. `None` if the start page failed.
    #[track_caller]
    pub fn failed_step(&self) -> Option<u32> {
        let Verdict::Failed { step, .. } = &self.verdict else {
            panic!("the run did not fail: {:?}", self.verdict)
        };
        step.map(|index| index + 1)
    }

    /// How many steps offer a repair.
    pub fn healed(&self) -> usize {
        self.steps.iter().filter(|step| !step.repairs.is_empty()).count()
    }

    #[track_caller]
    pub fn expected_and_actual(&self) -> (String, String) {
        let Failure { expected, actual, .. } = self.failure();
        [expected, actual].map(|value| value.as_ref().map(ToString::to_string).unwrap_or_default()).into()
    }

    /// The failure's message, in English.
    #[track_caller]
    pub fn message(&self) -> String {
        self.failure().message.to_string()
    }

    /// Every step's log, in English.
    pub fn log(&self) -> String {
        self.steps.iter().flat_map(|step| &step.log).map(|line| format!("{line}\n")).collect()
    }
}

/// How many actions went through, and why the next did not.
#[track_caller]
pub fn attention(outcome: CommandOutcome) -> (u32, Failure) {
    let CommandOutcome::NeedsAttention { completed, failure, .. } = outcome else { panic!("{outcome:?}") };
    (completed, failure)
}
