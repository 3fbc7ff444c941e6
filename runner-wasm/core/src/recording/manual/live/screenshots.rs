//! A user does not wait for screenshots, so one is taken whenever the page is at rest, ready for the next step.

use cuecast_protocol::{Rect, Screenshot};

use super::Recorder;
use crate::host::{Host, Millis};
use crate::page::{CapturedScreenshot, Zoom};
use crate::recording::manual::api::EntryId;
use crate::recording::manual::controller::Panel;

const REST: Millis = 150;

#[derive(Default)]
pub struct ScreenshotSchedule {
    ready: Option<ReadyScreenshot>,
    /// A screenshot from before this moment is out of date.
    invalidated_at: Millis,
    /// When to take the next.
    due_at: Option<Millis>,
    /// The step that gets the next screenshot, and its element's box.
    awaiting: Option<(EntryId, Option<Rect>)>,
}

struct ReadyScreenshot {
    screenshot: Screenshot,
    /// Masked already.
    jpeg: Vec<u8>,
    zoom: Zoom,
    text: String,
    ended_at: Millis,
}

impl ScreenshotSchedule {
    /// The page has changed.
    pub fn invalidate(&mut self, at: Millis) {
        (self.ready, self.invalidated_at) = (None, at.max(self.invalidated_at));
        self.refresh(at);
    }

    /// The page may have changed a little.
    pub fn refresh(&mut self, at: Millis) {
        self.due_at = Some(at + REST);
    }

    pub fn await_screenshot(&mut self, step: Option<EntryId>, target: Option<Rect>) {
        self.awaiting = step.map(|id| (id, target));
    }
}

impl<H: Host + Panel> Recorder<'_, H> {
    /// Gives a step the screenshot from before its input. One that `shows_result`, or that came too soon, gets the next.
    pub(super) fn assign_screenshot(
        &self,
        at: Millis,
        id: EntryId,
        target: Option<Rect>,
        shows_result: bool,
    ) {
        let has_screenshot =
            self.draft.borrow_mut().entry(id).is_some_and(|entry| entry.step.screenshot.is_some());
        let ready = self.screenshots.borrow_mut().ready.take().filter(|ready| ready.ended_at <= at);
        let is_served = !shows_result && (has_screenshot || ready.is_some());
        self.screenshots
            .borrow_mut()
            .await_screenshot(Some(id).filter(|_| !is_served), target.filter(|_| shows_result));
        if let Some(ready) = ready.filter(|_| !shows_result && !has_screenshot) {
            self.give_screenshot(id, &ready, target);
        }
    }

    fn give_screenshot(&self, id: EntryId, ready: &ReadyScreenshot, target: Option<Rect>) {
        let mut draft = self.draft.borrow_mut();
        draft.shown.insert(ready.screenshot.id.clone(), ready.text.clone());
        if let Some(entry) = draft.entry(id) {
            let target =
                target.filter(|_| !entry.step.effects.moves()).map(|target| ready.zoom.to_screenshot(target));
            entry.step.screenshot = Some(Screenshot { target, ..ready.screenshot.clone() });
            self.unstored_blobs.borrow_mut().push((ready.screenshot.id.to_string(), ready.jpeg.clone()));
            self.mark_changed();
        }
    }

    pub(super) async fn keep_taking_screenshots(&self) {
        let host = self.page.host;
        loop {
            host.sleep(REST / 3).await;
            let is_due = self.screenshots.borrow().due_at.is_some_and(|at| at <= host.now());
            if is_due && !self.draft.borrow().paused && self.picking.get().is_none() {
                self.confirm_toggle().await;
                self.take_screenshot().await;
            }
        }
    }

    /// For the last step, which the user may save straight after.
    pub(super) async fn take_awaited_screenshot(&self) {
        if self.screenshots.borrow().awaiting.is_some() && !self.draft.borrow().paused {
            self.take_screenshot().await;
        }
    }

    async fn take_screenshot(&self) {
        let began_at = self.page.host.now();
        self.screenshots.borrow_mut().due_at = None;
        let Some(ready) = self.capture().await else { return };
        let mut screenshots = self.screenshots.borrow_mut();
        if screenshots.invalidated_at < began_at {
            if let Some((id, target)) = screenshots.awaiting.take() {
                self.give_screenshot(id, &ready, target);
            }
            screenshots.ready = Some(ready);
        }
    }

    async fn capture(&self) -> Option<ReadyScreenshot> {
        let CapturedScreenshot { screenshot, raw, zoom, text } = self.page.capture_screenshot().await?;
        let ended_at = self.page.host.now();
        Some(ReadyScreenshot {
            screenshot,
            jpeg: raw.take()?.masked(self.page.host).await.ok()?,
            zoom,
            text,
            ended_at,
        })
    }

    /// Only the page at rest shows whether a click left a switch in another state, or a checkbox in the same.
    async fn confirm_toggle(&self) -> Option<()> {
        let gesture = self.draft.borrow().gestures.open().last().cloned()?;
        gesture.field()?.checked?;
        let frame = self.frame_of(&gesture.element.document)?;
        let control = self.page.inspect(&frame, gesture.element.subject.control.handle).await.ok()?;
        let (checked, context) = (control.field?.checked?, self.context_of(&frame.document).await);
        self.draft
            .borrow_mut()
            .change_gestures(&context, |gestures| gestures.confirm_toggle(gesture.id, checked));
        self.mark_changed();
        Some(())
    }
}
