//! Takes in what the probes and the browser report, in the order in which it happened.

use cuecast_protocol::{Action, CLOSE_TAB, DialogAnswer, DialogKind, UploadFile};

use super::{Departure, Recorder};
use crate::host::{BrowserEvent, Document, Host, InputEvent, InputReport, Millis, ProbeEvent, TabId};
use crate::recording::GestureKind;
use crate::recording::manual::api::{EntryId, Problem, Warning};
use crate::recording::manual::controller::Panel;
use crate::recording::manual::draft::Entry;
use crate::recording::manual::steps::UPLOAD_TOO_LARGE;
use crate::recording::manual::timeline::UserAction;

/// Longest delay between a navigation starting and the page reporting that it called `history.back()` or the like.
const TRAVERSAL_LAG: Millis = 2_000;
/// Longest delay between `pagehide` and the tab closing.
const CLOSING_LAG: Millis = 3_000;

impl<H: Host + Panel> Recorder<'_, H> {
    /// Leaves the events of the last `hold_back` for the next time.
    pub(super) async fn take_events(&self, hold_back: Millis) {
        self.queue_events();
        let due = self.page.host.now().saturating_sub(hold_back);
        let count = self.queue.borrow().partition_point(|(at, ..)| *at <= due || hold_back == 0);
        let events: Vec<_> = self.queue.borrow_mut().drain(..count).collect();
        for (at, tab, event) in events {
            self.write_effects(at);
            match event {
                BrowserEvent::Probe(document, ProbeEvent::Input(seen)) => {
                    self.take_input_report(at, &document, *seen).await
                }
                event => self.take_browser_event(at, tab, event),
            }
        }
        self.write_effects(due);
    }

    /// Queues new events by their time. Those that change which tabs and frames are followed take effect at once.
    fn queue_events(&self) {
        let (mut queue, mut draft) = (self.queue.borrow_mut(), self.draft.borrow_mut());
        for (arrived_at, tab, event) in self.page.tabs.take_followed_events() {
            let event = match event {
                BrowserEvent::InputPosted(document, seen)
                    if self.recall_page(&draft, &document).is_some() =>
                {
                    BrowserEvent::Probe(document, ProbeEvent::Input(seen))
                }
                event => event,
            };
            let mut at = arrived_at;
            match &event {
                BrowserEvent::Probe(_, ProbeEvent::Input(seen)) => at = at.min(seen.at),
                BrowserEvent::TabOpened { .. } => draft.tabs.push(tab),
                BrowserEvent::DebuggerDetached { by_user: true } => {
                    (draft.detached, draft.paused) = (true, true);
                    self.mark_changed();
                }
                _ => {}
            }
            if matches!(
                event,
                BrowserEvent::FrameCommitted
                    | BrowserEvent::TabOpened { .. }
                    | BrowserEvent::DebuggerDetached { .. }
            ) {
                self.frame_change.raise();
            }
            queue.push((at, tab, event));
        }
        queue.sort_by_key(|(at, ..)| *at);
    }

    fn write_effects(&self, now: Millis) {
        self.take_looks(now);
        let (mut timeline, mut draft) = (self.timeline.borrow_mut(), self.draft.borrow_mut());
        let Some(entry) = timeline.owner().and_then(|id| draft.entry(id)) else { return };
        let before = entry.step.effects.clone();
        timeline.write(now, &mut entry.step);
        self.write_outcome(&mut timeline, entry);
        if entry.step.effects != before {
            self.mark_changed();
        }
    }

    fn take_browser_event(&self, at: Millis, tab: TabId, event: BrowserEvent) {
        match event {
            BrowserEvent::TabClosed => self.close_tab(at, tab),
            BrowserEvent::DownloadBegan { ref name } => self.offer_download_check(Some(name)),
            BrowserEvent::NavigationCommitted | BrowserEvent::Routed | BrowserEvent::TabOpened { .. } => {
                self.screenshots.borrow_mut().invalidate(at)
            }
            BrowserEvent::DialogOpened { kind: DialogKind::Alert, ref message, ref url }
                if self.page.is_allowed(url) =>
            {
                self.timeline.borrow_mut().observer().screen.note_alert(at, message)
            }
            BrowserEvent::RequestEnded { .. } if !self.timeline.borrow().is_quiet() => {
                self.screenshots.borrow_mut().refresh(at)
            }
            _ => {}
        }
        let has_downloaded = || self.timeline.borrow_mut().observer().download;
        let is_unannounced = event == BrowserEvent::TabClosed && !has_downloaded();
        let action = self.timeline.borrow_mut().apply(at, tab, event);
        if is_unannounced && has_downloaded() {
            self.offer_download_check(None);
        }
        match action.filter(|_| self.draft.borrow().takes_steps()) {
            Some(UserAction::Navigated(url)) => self.go_to(at, url),
            Some(UserAction::Answered { kind, answer, is_credential }) => {
                self.answer(kind, answer, is_credential)
            }
            None => {}
        }
    }

    fn close_tab(&self, at: Millis, tab: TabId) {
        let mut draft = self.draft.borrow_mut();
        let was_newest = draft.tabs.last() == Some(&tab);
        let left = self
            .left_page
            .take()
            .filter(|(left_at, frame)| frame.document.tab == tab && at < left_at + CLOSING_LAG);
        draft.tabs.retain(|each| *each != tab);
        if draft.tabs.is_empty() {
            draft.paused = true;
            self.timeline.borrow_mut().begin(at, None);
        } else if let Some((_, frame)) = left {
            let closing = Action::Press { target: None, key: CLOSE_TAB.into() };
            let step = (was_newest && draft.takes_steps()).then(|| draft.add(closing, &frame.url));
            self.timeline.borrow_mut().begin(at, step);
        }
        self.screenshots.borrow_mut().invalidate(at);
        self.mark_changed();
    }

    pub(super) fn go_to(&self, at: Millis, url: String) {
        let step = self.page.is_allowed(&url).then(|| self.draft.borrow_mut().add_navigation(&url));
        let owner_before = self.timeline.borrow().owner();
        self.timeline.borrow_mut().begin(at, step);
        self.screenshots.borrow_mut().await_screenshot(step, None);
        self.departure.replace(Some(Departure { url, at, step, owner_before }));
        self.mark_changed();
    }

    /// Removes the last navigation step, because the page made that navigation or the user cancelled it.
    fn take_departure_back(&self, is_meant: impl FnOnce(&mut Departure) -> bool) -> bool {
        let Some(Departure { step, owner_before, .. }) = self.departure.borrow_mut().take_if(is_meant) else {
            return false;
        };
        step.and_then(|id| self.draft.borrow_mut().remove(id));
        self.timeline.borrow_mut().give_back(owner_before);
        self.mark_changed();
        true
    }

    fn answer(&self, kind: DialogKind, answer: DialogAnswer, is_credential: bool) {
        let owner = self.timeline.borrow().owner();
        if kind == DialogKind::BeforeUnload
            && (answer.accept || self.take_departure_back(|last| last.step == owner))
        {
            return;
        }
        if let Some(entry) = owner.and_then(|id| self.draft.borrow().index_of(id)) {
            let Entry { step, warnings, has_secret_answer, .. } = &mut self.draft.borrow_mut().entries[entry];
            if step.dialog.is_some()
                && kind != DialogKind::Alert
                && !warnings.contains(&Warning::SecondQuestion)
            {
                warnings.push(Warning::SecondQuestion);
            }
            *has_secret_answer |= is_credential && step.dialog.is_none();
            step.effects.dialogs.push(kind);
            step.dialog = step.dialog.take().or(Some(answer).filter(|_| kind != DialogKind::Alert));
        }
        self.refresh_values();
        self.mark_changed();
    }

    async fn take_input_report(&self, at: Millis, document: &Document, seen: InputReport) {
        let last = self.draft.borrow().last_reports.get(&document.id).copied().unwrap_or(0);
        if seen.number <= last {
            return;
        }
        match seen.input {
            InputEvent::Rest { scrolled: true } => self.screenshots.borrow_mut().invalidate(at),
            InputEvent::Rest { .. } => self.screenshots.borrow_mut().refresh(at),
            InputEvent::Motion => self.note_motion(at),
            InputEvent::PageTraverses => {
                self.take_departure_back(|last| at < last.at + TRAVERSAL_LAG);
                self.timeline.borrow_mut().note_page_traversal(at);
            }
            InputEvent::Left if self.timeline.borrow().is_travelling(at) => {}
            InputEvent::Left => {
                *self.left_page.borrow_mut() = self.frame_of(&document.id).map(|frame| (at, frame))
            }
            InputEvent::EnterFrame { ref src } => {
                let origin_problem =
                    self.controller.origin_problem(&self.page.tabs.policy.borrow(), src, true);
                self.frame_problem.replace(origin_problem.filter(|problem| *problem != Problem::NotAWebPage));
            }
            InputEvent::FileContents { files } => self.attach_files(files),
            InputEvent::Pick { .. } => self.take_pick(document, &seen).await,
            InputEvent::PickCancelled => self.end_picking(),
            _ => self.record_input(at, document, &seen).await,
        }
        self.draft.borrow_mut().last_reports.insert(document.id.clone(), seen.number);
        self.mark_changed();
    }

    fn note_motion(&self, at: Millis) {
        let (timeline, mut draft) = (self.timeline.borrow(), self.draft.borrow_mut());
        if let Some(entry) = timeline.owner().filter(|_| !timeline.is_quiet()).and_then(|id| draft.entry(id))
        {
            entry.step.effects.animates = true;
            self.screenshots.borrow_mut().refresh(at);
        }
    }

    async fn record_input(&self, at: Millis, document: &Document, seen: &InputReport) {
        let context = self.context_of(document).await;
        let resolved =
            self.resolver.borrow_mut().resolve(&document.id, seen, self.page.values.borrow().plain_secrets());
        let changed =
            self.draft.borrow_mut().change_gestures(&context, |gestures| gestures.observe(resolved));
        self.refresh_values();
        if let Some(gesture) = changed.last() {
            self.frame_problem.take();
            // The page acts on these at once, while a press is acted on at any time up to its click.
            if matches!(
                seen.input,
                InputEvent::Press { .. }
                    | InputEvent::Key(_)
                    | InputEvent::Choose { .. }
                    | InputEvent::Files { .. }
            ) {
                self.timeline.borrow_mut().begin(at, Some(gesture.id));
            }
            self.timeline.borrow_mut().prolong(at, gesture.id);
            let shows_result = matches!(gesture.kind, GestureKind::Typing(_) | GestureKind::Choose { .. });
            self.assign_screenshot(
                at,
                gesture.id,
                self.rect_in_top(&document.id, gesture.element.rect),
                shows_result,
            );
        }
        self.screenshots.borrow_mut().invalidate(at);
    }

    fn attach_files(&self, files: Vec<UploadFile>) {
        let mut draft = self.draft.borrow_mut();
        let upload = draft.gestures.open().iter().rfind(|gesture| gesture.kind == GestureKind::Upload);
        let id: Option<EntryId> = upload.map(|gesture| gesture.id);
        let Some(entry) = id.and_then(|id| draft.entry(id)) else { return };
        if let Action::Click { target } = entry.step.action.clone() {
            entry.step.action = Action::Upload { target, files };
            entry.warnings.retain(|warning| *warning != UPLOAD_TOO_LARGE);
            self.store_files(entry.id, &mut entry.step.action);
        }
    }
}
