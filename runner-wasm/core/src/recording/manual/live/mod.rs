//! An open manual recording. One loop takes events and commands in turn, while background tasks follow frames and take
//! screenshots.

mod commands;
mod downloads;
mod events;
mod frames;
mod observing;
mod picking;
mod screenshots;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

use cuecast_protocol::{Action, MAX_STEPS};
use futures::FutureExt;
use futures::future::join3;

use self::frames::KnownFrame;
use self::picking::Pick;
use self::screenshots::ScreenshotSchedule;
use super::Draft;
use super::api::{DownloadOffer, Editing, EntryId, Phase, PickPurpose, Problem, Recording, Saved};
use super::calling::Calling;
use super::controller::{Controller, Panel};
use super::saving::file_name;
use super::timeline::Timeline;
use crate::host::{BrowserEvent, Document, Host, Millis, Signal, TabId, alongside, race, within};
use crate::oracle::Looks;
use crate::page::{Frame, Page};
use crate::recording::InputResolver;
use crate::urls;

/// How long an event waits for one that happened before it and is still on its way.
const HOLD_BACK: Millis = 60;
const TICK: Millis = 250;

/// No borrow is held across an `await`.
struct Recorder<'a, H> {
    controller: &'a Controller<'a, H>,
    page: Page<'a, H>,
    draft: RefCell<Draft>,
    timeline: RefCell<Timeline>,
    resolver: RefCell<InputResolver>,
    screenshots: RefCell<ScreenshotSchedule>,
    known_frames: RefCell<HashMap<Document, KnownFrame>>,
    /// In the order in which they happened.
    queue: RefCell<Vec<(Millis, TabId, BrowserEvent)>>,
    /// What was read from the frames, and when. Each is applied in order with the events.
    looks: RefCell<Vec<(Millis, Looks)>>,
    /// [`Draft::last_reports`] as it has been stored, which is what a probe may forget.
    stored: RefCell<BTreeMap<String, u32>>,
    unstored_blobs: RefCell<Vec<(String, Vec<u8>)>>,
    picking: Cell<Option<PickPurpose>>,
    pick: RefCell<Option<Pick>>,
    download_offer: RefCell<Option<DownloadOffer>>,
    departure: RefCell<Option<Departure>>,
    /// A page that went with no navigation and no script to close it, and when.
    left_page: RefCell<Option<(Millis, Frame)>>,
    /// Why the last command was refused, why the newest tab is not recorded, and why a frame of it is not.
    refusal: RefCell<Option<Problem>>,
    page_problem: RefCell<Option<Problem>>,
    frame_problem: RefCell<Option<Problem>>,
    is_saving: Cell<bool>,
    is_unpublished: Cell<bool>,
    change: Signal,
    frame_change: Signal,
}

/// The user's last move to another URL.
struct Departure {
    url: String,
    at: Millis,
    /// Absent while its origin is not allowed.
    step: Option<EntryId>,
    owner_before: Option<EntryId>,
}

/// Why a recording lets go of its tabs.
pub(super) enum Ending {
    Saved(Saved),
    Discarded,
    /// It goes on once a job has replayed the call.
    Calling(Box<Calling>),
}

/// `refusal` is shown until the next command.
pub(super) async fn record<H: Host + Panel>(
    controller: &Controller<'_, H>,
    draft: Draft,
    refusal: Option<Problem>,
) -> (Draft, Ending) {
    let live = Recorder {
        controller,
        page: Page::new(controller.host, &draft.allowed_origins, draft.server.clone()),
        timeline: Timeline::new(&[]).into(),
        stored: draft.last_reports.clone().into(),
        picking: draft
            .retargets()
            .then_some(PickPurpose::Retarget)
            .filter(|_| draft.last_page.is_none())
            .into(),
        draft: draft.into(),
        resolver: RefCell::default(),
        screenshots: RefCell::default(),
        known_frames: RefCell::default(),
        queue: RefCell::default(),
        looks: RefCell::default(),
        unstored_blobs: RefCell::default(),
        pick: RefCell::default(),
        download_offer: RefCell::default(),
        departure: RefCell::default(),
        left_page: RefCell::default(),
        refusal: refusal.into(),
        page_problem: RefCell::default(),
        frame_problem: RefCell::default(),
        is_saving: Cell::default(),
        is_unpublished: Cell::new(true),
        change: Signal::default(),
        frame_change: Signal::default(),
    };
    live.page.screenshots.reads_text.set(true);
    live.store_inherited_files();
    live.connect(|(_, document), top| *document != top.document.id).await;
    let ending = alongside(
        live.take_turns(),
        join3(live.keep_following(), live.keep_taking_screenshots(), live.keep_looking()),
    )
    .await;
    live.disconnect().await;
    (live.draft.take(), ending)
}

impl<H: Host + Panel> Recorder<'_, H> {
    async fn take_turns(&self) -> Ending {
        let host = self.controller.host;
        loop {
            let woken = race(host.inbox().next_arrival(), self.change.raised());
            self.take_events(HOLD_BACK).await;
            self.publish().await;
            let pause = if self.queue.borrow().is_empty() { TICK } else { HOLD_BACK / 2 };
            let next = race(host.next_command().map(Some), woken.map(|()| None));
            let Some(command) = within(host, pause, next).await.flatten() else { continue };
            self.refusal.take();
            match self.obey(command).await {
                Ok(Some(ending)) => return ending,
                outcome => drop(self.refusal.replace(outcome.err())),
            }
            self.mark_changed();
        }
    }

    /// Something has changed that must be stored and shown.
    fn mark_changed(&self) {
        self.is_unpublished.set(true);
        self.change.raise();
    }

    /// Stores first, so that a step which the panel shows can no longer be lost.
    async fn publish(&self) {
        if !self.is_unpublished.take() {
            return;
        }
        for (name, bytes) in self.unstored_blobs.take() {
            self.controller.host.store_blob(&name, &bytes).await;
        }
        let (phase, problem, last_reports) =
            (self.phase(), self.problem(), self.draft.borrow().last_reports.clone());
        let keeping = self.controller.keep(Some(&self.draft.borrow()));
        keeping.await;
        self.stored.replace(last_reports);
        self.controller.show(phase, problem);
    }

    /// The draft is stored again on every change, so it holds no file itself.
    fn store_files(&self, id: EntryId, action: &mut Action) {
        let Action::Upload { files, .. } = action else { return };
        let contents = files.iter_mut().map(|file| std::mem::take(&mut file.base64).into_bytes());
        self.unstored_blobs
            .borrow_mut()
            .extend(contents.enumerate().map(|(index, bytes)| (file_name(id, index), bytes)));
    }

    fn store_inherited_files(&self) {
        let mut draft = self.draft.borrow_mut();
        if draft.last_page.is_none() {
            draft.entries.iter_mut().for_each(|entry| self.store_files(entry.id, &mut entry.step.action));
        }
    }

    fn phase(&self) -> Phase {
        let draft = self.draft.borrow();
        let destination = draft.destination.clone();
        let start_url = self.page.redact(&draft.start_url.to_string());
        Phase::Recording(Recording {
            paused: draft.paused,
            awaits_flow: draft.awaits_flow,
            saving: self.is_saving.get(),
            start_url: urls::resolve(&draft.base_url, &start_url),
            name: destination.name,
            project: destination.project,
            group: destination.group,
            editing: destination.rerecording.map(|edit| Editing {
                case_id: edit.case_id,
                retargets: edit.retargets.then_some(draft.cursor as u32 + 1),
            }),
            steps: draft.step_views(self.page.host.today(None)),
            missing_secrets: draft.missing_secrets(),
            download: self.download_offer.borrow().clone(),
            picking: self.picking.get(),
            picked: self.pick.borrow().as_ref().map(|pick| pick.shown.clone()),
        })
    }

    fn problem(&self) -> Option<Problem> {
        let draft = self.draft.borrow();
        let standing = [
            draft.ensure_secrets().err(),
            draft.has_lost_job_secrets.then_some(Problem::JobSecretsLost),
            draft.tabs.is_empty().then_some(Problem::TabClosed),
            draft.detached.then_some(Problem::DebuggerDetached),
            self.page_problem.borrow().clone().filter(|_| !draft.paused),
            self.frame_problem.borrow().clone(),
            (draft.entries.len() > MAX_STEPS).then_some(Problem::TooManySteps { limit: MAX_STEPS as u32 }),
        ];
        self.refusal.borrow().clone().or(standing.into_iter().flatten().next())
    }

    /// Screenshots and evidence are masked with the secrets that the steps have by now.
    fn refresh_values(&self) {
        self.page.values.replace(self.draft.borrow().values());
    }
}
