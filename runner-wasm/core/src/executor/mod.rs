//! Carries out one step: finds its element, waits until that can be used, sends the input once, and waits for
//! what the input set off. Replay and recording share all of it.

mod aim;
mod assertions;
mod calendar;
mod clipboard;
mod code_editor;
mod credentials;
mod dates;
mod dialog_answers;
mod dialogs;
mod downloads;
mod drag;
mod evidence;
mod fields;
mod find;
mod guard;
mod interruptions;
mod judging;
mod keys;
mod navigation;
mod one_time_codes;
mod optional;
mod permit;
mod pointer;
mod rejections;
mod request;
mod request_holds;
mod screenshots;
mod search;
mod selectors;
mod sent;
mod settle;
mod skipping;
mod step;
mod trace;
mod typing;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cuecast_protocol::footprint::{MappedFrames, SourceLines};
use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{
    Action, Effects, Failure, FailureKind, ScreenshotId, Secret, Section, Settings, Step, Template, text,
};
use futures::future::{LocalBoxFuture, join3};

pub use self::assertions::part_of;
pub use self::clipboard::is_paste;
use self::dialog_answers::DialogAnswerer;
pub use self::downloads::FailedFile;
pub use self::evidence::TargetEvidence;
pub use self::find::Found;
use self::interruptions::Interruptions;
use self::judging::Judge;
pub use self::judging::Review;
pub use self::keys::is_chord;
pub use self::permit::Permit;
use self::request_holds::RequestHolds;
pub use self::screenshots::StepScreenshot;
pub use self::search::search;
pub use self::step::waited;
pub use self::trace::{ElementId, InputState, Mode, Notes, Recording, Replaying, Trace};
use crate::host::{Host, Millis, alongside};
use crate::oracle::Oracle;
use crate::page::{Page, RawScreenshot};
use crate::urls::OwnServer;

/// Takes results and screenshots to the server, without making a step wait for the network.
pub trait Reporter {
    fn report(&self, outcome: Outcome);
    fn upload(&self, screenshot: RawScreenshot);
    fn upload_file(&self, id: ScreenshotId, contents: Vec<u8>);
    /// `None` if the server could not read the map.
    fn source_lines(&self, frames: MappedFrames) -> LocalBoxFuture<'_, Option<SourceLines>>;
}

/// Runs the steps of one case after another. Call [`Self::open`] and then [`Self::run_step`], inside [`Self::drive`].
pub struct Executor<'a, H> {
    pub page: Rc<Page<'a, H>>,
    pub settings: Settings,
    pub judge: Judge<'a, H>,
    pub holds: Rc<RequestHolds<'a, H>>,
    dialogs: DialogAnswerer<'a, H>,
    /// Without one, nothing stops a step but its own timeout.
    permit: Option<&'a Permit>,
    pub base_url: RefCell<String>,
    /// A step of this case has put text on the clipboard.
    has_copied: Cell<bool>,
    interruptions: Interruptions,
}

/// Where a case or a recording begins.
pub struct Start<'a> {
    pub base_url: &'a str,
    pub start_url: &'a str,
    pub incognito: bool,
    pub variables: &'a BTreeMap<String, String>,
    pub secrets: &'a [Secret],
    /// What opening the start URL is expected to set off.
    pub opening: &'a Effects,
    /// The steps to replay. A recording has none.
    pub steps: &'a [Step],
}

struct StepRun<'a, H> {
    executor: &'a Executor<'a, H>,
    page: &'a Page<'a, H>,
    step: &'a Step,
    mode: Mode,
    wait: Millis,
    trace: RefCell<Trace>,
}

impl<'a, H: Host> Executor<'a, H> {
    pub fn new(host: &'a H, settings: Settings, own_server: OwnServer, permit: Option<&'a Permit>) -> Self {
        let page = Rc::new(Page::new(host, &settings.allowed_origins, own_server));
        let holds = Rc::new(RequestHolds::new(page.clone(), &settings));
        let (judge, dialogs) = (Judge::new(page.clone(), holds.clone()), DialogAnswerer::new(page.clone()));
        let (base_url, has_copied, interruptions) = Default::default();
        Self { page, settings, judge, holds, dialogs, permit, base_url, has_copied, interruptions }
    }

    /// Answers dialogs and held requests, and takes screenshots, for as long as `work` runs.
    pub async fn drive<T>(&self, work: impl Future<Output = T>) -> T {
        let screenshots = self.page.keep_taking_screenshots();
        alongside(work, join3(self.dialogs.keep_answering(), self.holds.keep_answering(), screenshots)).await
    }

    /// Opens the start URL in a fresh tab, and gives what that set off, whether or not it went well.
    pub async fn open(&self, start: Start<'_>, mode: Mode) -> (Effects, Result<(), Failure>) {
        let Start { base_url, start_url, incognito, variables, secrets, opening, steps } = start;
        self.page.values.borrow_mut().begin_case(variables.clone(), secrets.to_vec(), start_url, steps);
        self.page.values.borrow_mut().today = self.page.host.today(self.settings.time_zone.as_deref());
        self.has_copied.set(false);
        self.interruptions.begin_case(if self.settings.interruptions.is_empty() { &[] } else { steps });
        self.base_url.replace(base_url.to_owned());
        self.judge.begin_case(Oracle::new(opening, steps, &self.settings));
        if let Err(failure) = self.page.reset(incognito, &self.settings).await {
            return (Effects::default(), Err(failure));
        }
        self.page.signatures().clear();
        // A write of the clean-up cannot prove a repair of the case.
        self.holds.begin_case(opening, &steps[..Section::cleanup_start(steps)]).await;
        let step =
            Step { effects: opening.clone(), ..Action::Navigate { url: Template::new(start_url) }.into() };
        let (trace, result) = self.run_step(&step, mode).await;
        (trace.effects, result)
    }

    /// The next steps to run are these, on the page that the tab is on. A recording's own have nothing to expect.
    pub async fn expect_steps(&self, steps: &[Step]) {
        let opening = Effects::default();
        self.interruptions.begin_case(steps);
        self.judge.begin_case(Oracle::new(&opening, steps, &self.settings));
        if self.holds.refusal().is_none() {
            self.holds.begin_case(&opening, steps).await;
        }
    }

    pub async fn run_step(&self, step: &Step, mode: Mode) -> (Trace, Result<(), Failure>) {
        let with_secrets = self.page.values.borrow().with_secret_inputs(step);
        let step = with_secrets.as_ref().unwrap_or(step);
        let wait = step.timeout_ms.unwrap_or(self.settings.step_timeout_ms).into();
        StepRun { executor: self, page: &self.page, step, mode, wait, trace: RefCell::default() }
            .execute()
            .await
    }

    /// Fails if no more input may be sent.
    pub fn check_permit(&self) -> Result<(), Failure> {
        self.permit.map_or(Ok(()), |permit| permit.check(self.page.host.now()))
    }

    /// Lets `cleanup` act even if the job has been cancelled or is out of time, under a limit of its own.
    pub async fn during_cleanup<T>(&self, cleanup: impl Future<Output = T>) -> T {
        let cleanup = Box::pin(cleanup);
        match self.permit {
            Some(permit) => permit.during_cleanup(self.page.host.now(), cleanup).await,
            None => cleanup.await,
        }
    }

    async fn stopped(&self) -> Failure {
        match self.permit {
            Some(permit) => permit.ended(self.page.host).await,
            None => std::future::pending().await,
        }
    }

    /// Blames the runner, and not the tab or the app, if it quit or was frozen since `began_at`.
    pub async fn root_cause(&self, failure: Failure, began_at: Millis) -> Failure {
        let (host, Some(permit)) = (self.page.host, self.permit) else { return failure };
        // Chrome closes every tab before it quits.
        if failure.kind == FailureKind::Browser && host.is_quitting().await {
            permit.revoke(text!("stopped-quitting"));
            return Failure::new(FailureKind::Browser, text!("stopped-quitting"));
        }
        match permit.freeze_since(began_at, host.now()) {
            // Every wait runs out during a freeze, whatever the app would have done.
            Some(seconds) if !failure.kind.blames_the_runner() => {
                let message = text!("failed-after-freeze", seconds = seconds, failure = failure.message);
                Failure { kind: FailureKind::Browser, message, ..failure }
            }
            _ => failure,
        }
    }
}
