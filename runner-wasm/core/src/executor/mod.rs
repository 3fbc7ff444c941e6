//! Carries out one step: finds its element, waits until that can be used, sends the input once, and waits for
//! what the input set off. Replay and recording share all of it.

mod aim;
mod assertions;
mod calendar;
mod clipboard;
mod code_editor;
mod credentials;
mod dialogs;
mod drag;
mod evidence;
mod fields;
mod find;
mod guard;
mod judging;
mod keys;
mod navigation;
mod pointer;
mod rejections;
mod screenshots;
mod search;
mod selectors;
mod settle;
mod skipping;
mod typing;

use std::cell::{RefCell, RefMut};
use std::fmt::Display;

use cuecast_elements::Handle;
use cuecast_elements::text::normalise;
use cuecast_protocol::{Action, CLOSE_TAB, Effects, Failure, RejectedRepair, Repair, Step, Target, Template};
use futures::future::{OptionFuture, join};

pub use self::assertions::part_of;
pub use self::clipboard::is_paste;
pub use self::evidence::TargetEvidence;
pub use self::find::Found;
pub use self::judging::{Judging, Review};
pub use self::keys::is_chord;
pub use self::screenshots::StepScreenshot;
pub use self::search::search;
use crate::host::{Button, Document, Host, Millis, ProbeEvent, race};
use crate::oracle::{Change, Expectation};
use crate::page::probe::Request;
use crate::page::{AttemptError, DialogPlan, Session};

const FIRST_PAUSE: Millis = 8;
const LONGEST_PAUSE: Millis = 100;
const MAX_LOG_LINES: usize = 40;

/// An element, across frames.
pub type ElementId = (Document, Handle);

pub enum Mode {
    Replay(Box<Replaying>),
    Record(Recording),
}

#[derive(Clone, Default)]
pub struct Replaying {
    /// An earlier step of the case was healed, so the page is known to have changed.
    pub healed_before: bool,
    /// The last step should have left this document and did not. Its elements up to this handle are off limits.
    pub left_behind: Option<ElementId>,
    /// The index of a disabled step that would have left its page, and that page's recorded URL.
    pub skipped_move: Option<(usize, String)>,
    /// Those of this step.
    pub rejected: Vec<RejectedRepair>,
    pub expected: Expectation,
    /// The step has no outcome yet and is to learn it, so it listens as a recording does.
    pub learns: bool,
}

#[derive(Clone, Default)]
pub struct Recording {
    /// The index that the step will have. The opening has none.
    pub index: Option<usize>,
    /// No other action of the agent's call follows it.
    pub is_last: bool,
    pub sensitive: bool,
    /// Matches that do not count, since they were there before the popup that holds the target opened.
    pub except: Vec<ElementId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputState {
    #[default]
    Unsent,
    /// Sent, with no word yet of where it landed.
    Sent,
    Arrived,
    /// It reached the page, but did not come to what the step means. A recording does not keep it.
    Miscarried,
}

/// What a step did and saw, whether or not it passed.
#[derive(Default)]
pub struct Trace {
    pub log: Vec<String>,
    pub screenshot: Option<StepScreenshot>,
    /// How many screenshots were ordered before it was known that the target could be hit.
    early_screenshots: u8,
    /// For each target, in order.
    pub repairs: [Option<Repair>; 2],
    /// Only the request that the step leads to can justify one of them.
    needs_proof: [bool; 2],
    pub input: InputState,
    /// The frame that got the input, and the newest handle that it had then.
    pub acted_in: Option<ElementId>,
    pub effects: Effects,
    /// The step has begun its input, so the tab's activity is its own.
    pub began: bool,
    /// The step typed a secret key by key, so the page may have logged any part of it.
    pub spelt_secret: bool,
    pub notes: Notes,
}

impl Trace {
    /// The noun for the element that the step was healed to, and how far that is from the recorded one.
    fn repair(&self) -> Option<(String, Change)> {
        let Repair { old, new, .. } = self.repairs.iter().flatten().next()?;
        let change = match () {
            () if self.needs_proof.contains(&true) => Change::OnTrial,
            () if normalise(&old.element.name) == normalise(&new.element.name) => Change::SameName,
            () => Change::Renamed,
        };
        Some((new.element.noun().to_owned(), change))
    }
}

/// What the executor tells the recorder.
#[derive(Default)]
pub struct Notes {
    /// Each target, as it was just before the input.
    pub targets: [Option<TargetEvidence>; 2],
    /// What the probes saw of the input.
    pub seen: Vec<ProbeEvent>,
    /// The step's value, once it has turned out to be a secret.
    pub secret_value: Option<Template>,
    /// The same for what it answered a prompt with.
    pub secret_answer: Option<Template>,
    pub held: Option<Template>,
    /// A `select` met a widget, and only opened it. These matches of the option's text were there before.
    pub opened_widget: Option<Vec<ElementId>>,
    /// The state in which a click left a checkbox, once the page had settled.
    pub checked_after: Option<bool>,
    /// A question had no answer, and came too late for the action to be taken back.
    pub dismissed: bool,
    /// Alerts that the step before raised after it had seemed to be over.
    pub late_alerts: usize,
    /// An imported fill met a native select, and chose the option with this label.
    pub option: Option<Template>,
    /// A replayed step gave plain text to a credential's field or prompt of this origin.
    pub password_origin: Option<String>,
}

struct StepRun<'a, H> {
    session: &'a Session<'a, H>,
    step: &'a Step,
    mode: Mode,
    wait: Millis,
    trace: RefCell<Trace>,
}

pub async fn run_step<H: Host>(
    session: &Session<'_, H>,
    step: &Step,
    mode: Mode,
) -> (Trace, Result<(), Failure>) {
    let wait = step.timeout_ms.unwrap_or(session.settings.step_timeout_ms).into();
    session.values.borrow_mut().vocabulary.note_surroundings(step);
    let run = StepRun { session, step, mode, wait, trace: RefCell::default() };
    let began_at = run.now();
    let result = race(async { Err(session.permit.ended(session.host).await) }, Box::pin(run.perform())).await;
    let result = match result.and_then(|()| run.review_dialogs()) {
        Ok(()) => Ok(()),
        Err(failure) => Err(run.explain(failure, began_at).await),
    };
    let (plan, mut trace) = (session.dialog_plan.take(), run.trace.into_inner());
    trace.notes.secret_answer = plan.secret_text;
    trace.notes.password_origin = trace.notes.password_origin.or(plan.password_origin);
    (trace, result)
}

impl<H: Host> StepRun<'_, H> {
    async fn perform(&self) -> Result<(), Failure> {
        self.await_recorded_page().await?;
        match &self.step.action {
            Action::Navigate { url } => self.navigate(url).await,
            Action::Click { target } => self.click(target, Button::Left, 1).await,
            Action::DoubleClick { target } => self.click(target, Button::Left, 2).await,
            Action::RightClick { target } => self.click(target, Button::Right, 1).await,
            Action::Hover { target } => self.hover(target).await,
            Action::Check { target } => self.set_checked(target, true).await,
            Action::Uncheck { target } => self.set_checked(target, false).await,
            Action::Fill { target: target @ Target::Selectors(_), value, keys, held } => {
                self.fill_or_select(target, value, *keys, held.as_ref()).await
            }
            Action::Fill { target, value, keys, held } => {
                self.fill(target, value, *keys, held.as_ref()).await
            }
            Action::Select { target, option } => self.select(target, option).await,
            Action::Press { target: None, key } if key == CLOSE_TAB && self.has_opened_tab() => {
                self.close_tab().await
            }
            Action::Press { target, key } => self.press(target.as_ref(), key).await,
            Action::Scroll { target, top } => self.scroll(target.as_ref(), *top).await,
            Action::Drag { target, to, at } => self.drag(target, to, *at).await,
            Action::Upload { target, files } => self.upload(target, files).await,
            Action::Assert { target, check } => self.assert(target.as_ref(), check).await,
            Action::Capture { target, variable, pattern } => {
                self.capture(target.as_ref(), variable, pattern.as_deref()).await
            }
            Action::Unsupported { .. } => {
                Err(AttemptError::invalid("The imported step has no equivalent. Replace or delete it.")
                    .into_failure())
            }
        }
    }

    fn now(&self) -> Millis {
        self.session.host.now()
    }

    /// Stands still while a coverage run holds the page.
    fn page_time(&self) -> Millis {
        self.now() - self.session.coverage.time_held(self.now())
    }

    fn trace(&self) -> RefMut<'_, Trace> {
        self.trace.borrow_mut()
    }

    fn recording(&self) -> Option<&Recording> {
        match &self.mode {
            Mode::Record(recording) => Some(recording),
            Mode::Replay(_) => None,
        }
    }

    fn expectation(&self) -> Expectation {
        match &self.mode {
            Mode::Replay(replaying) => replaying.expected.clone(),
            Mode::Record(recording) => Expectation::of_recording(recording.index),
        }
    }

    /// The step is recorded, or has selectors and so gets its evidence now.
    fn takes_evidence(&self) -> bool {
        self.recording().is_some()
            || self.step.action.targets().iter().any(|target| matches!(target, Target::Selectors(_)))
    }

    fn log(&self, line: impl Into<String>) {
        let (line, log) = (line.into(), &mut self.trace().log);
        if log.len() < MAX_LOG_LINES && !log.contains(&line) {
            log.push(line);
        }
    }

    /// Repeats `attempt` until it goes through, fails for good, or the step's wait runs out. An attempt that has
    /// sent input may ask to be repeated only if the guard cancelled that input.
    async fn until<T>(
        &self,
        awaited: impl Display,
        mut attempt: impl AsyncFnMut() -> Result<T, AttemptError>,
    ) -> Result<T, Failure> {
        let mut deadline = self.page_time() + self.wait;
        let mut pause = FIRST_PAUSE;
        loop {
            let began_at = self.now();
            let failure = match attempt().await {
                Ok(value) => return Ok(value),
                Err(AttemptError::Fatal(failure)) => return Err(failure),
                Err(AttemptError::Retry(failure)) => failure,
            };
            self.review_dialogs()?;
            self.log(format!("Waiting: {}", failure.message));
            // What this step lacks may be the doing of the one before, whose time is not this one's.
            let judged_from = self.page_time();
            self.session.judge_again(|line| self.log(line)).await?;
            deadline += (self.page_time() - judged_from).saturating_sub(LONGEST_PAUSE);
            if self.page_time() >= deadline {
                let message =
                    format!("Waited {} for {awaited}, but {}.", seconds(self.wait), failure.message);
                return Err(Failure { message, ..failure });
            }
            // A page that never rests still gets as much time for itself as the attempts take.
            let rest = self.now().saturating_sub(began_at).clamp(FIRST_PAUSE, pause);
            join(self.session.host.sleep(rest), self.next_change(pause)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Returns when the top document changes or the tab has news, and after `limit_ms` for what neither shows.
    async fn next_change(&self, limit_ms: Millis) {
        let changed = async {
            if let Ok(top) = self.session.top_frame().await {
                self.session.probe::<()>(&top.document, Request::Change { limit_ms }).await.ok();
            }
        };
        race(changed, self.session.next_event(self.now() + limit_ms)).await;
    }

    /// The last thing before any input: from here on, what the tab does is this step's doing.
    async fn begin_input(&self) -> Result<(), Failure> {
        let has_begun = self.trace().began;
        let last_judging =
            OptionFuture::from((!has_begun).then(|| self.session.judge(|line| self.log(line))));
        join(self.session.screenshots.finish(), last_judging).await.1.transpose()?;
        self.session.permit.check(self.now())?;
        if !has_begun {
            self.review_dialogs()?;
            self.session.open_step(self.expectation(), self.wait);
            self.trace().began = true;
            self.session.dialog_plan.replace(DialogPlan {
                answer: self.step.dialog.clone(),
                says: self.step.dialog_says.clone(),
                recorded: self.step.effects.dialogs.clone(),
                sensitive: self.recording().is_some_and(|recording| recording.sensitive),
                is_recording: self.recording().is_some(),
                ..DialogPlan::default()
            });
        }
        self.hold_requests().await
    }

    async fn hold_requests(&self) -> Result<(), Failure> {
        let Mode::Replay(replaying) = &self.mode else { return Ok(()) };
        let Some(index) = replaying.expected.index else { return Ok(()) };
        let repair = self.trace().repair();
        self.session.hold_for(index, repair.as_ref().map(|(noun, change)| (&**noun, *change))).await
    }

    /// Names the root cause where there is one, and says if input was left in doubt.
    async fn explain(&self, failure: Failure, began_at: Millis) -> Failure {
        let broken = self.session.activity().broken.clone();
        let failure = broken.or_else(|| self.session.refusal()).unwrap_or(failure);
        let mut failure = self.session.root_cause(failure, began_at).await;
        if self.trace().input == InputState::Sent {
            failure.message +=
                " Whether the page received the step's input is unknown, and it was not sent again.";
        }
        failure
    }
}

fn seconds(duration: Millis) -> String {
    match duration % 1_000 / 100 {
        0 => format!("{} s", duration / 1_000),
        tenths => format!("{}.{tenths} s", duration / 1_000),
    }
}
