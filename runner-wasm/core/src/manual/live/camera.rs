//! A person does not wait for a screenshot, so one is taken whenever the page rests, ready for the next step.

use cuecast_protocol::{Rect, Screenshot};

use super::Live;
use crate::host::{Host, Millis};
use crate::manual::api::StepId;
use crate::manual::engine::Panel;
use crate::session::{Exposure, Zoom};

const REST: Millis = 150;

#[derive(Default)]
pub struct Camera {
    ready: Option<Shot>,
    /// A screenshot from before this shows a page that is no more.
    stirred_at: Millis,
    /// When to take the next.
    due_at: Option<Millis>,
    /// The step that gets the next screenshot, and its element's box.
    awaiting: Option<(StepId, Option<Rect>)>,
}

struct Shot {
    screenshot: Screenshot,
    /// Masked already.
    jpeg: Vec<u8>,
    zoom: Zoom,
    text: String,
    ended_at: Millis,
}

impl Camera {
    /// The page has changed.
    pub fn stir(&mut self, at: Millis) {
        (self.ready, self.stirred_at) = (None, at.max(self.stirred_at));
        self.refresh(at);
    }

    /// The page may have changed a little.
    pub fn refresh(&mut self, at: Millis) {
        self.due_at = Some(at + REST);
    }

    pub fn await_screenshot(&mut self, step: Option<StepId>, target: Option<Rect>) {
        self.awaiting = step.map(|id| (id, target));
    }
}

impl<H: Host + Panel> Live<'_, H> {
    /// Gives a step the screenshot from before its input. One that `shows_result`, or that came too soon, gets the next.
    pub(super) fn illustrate(&self, at: Millis, id: StepId, target: Option<Rect>, shows_result: bool) {
        let has_screenshot =
            self.draft.borrow_mut().entry(id).is_some_and(|entry| entry.step.screenshot.is_some());
        let ready = self.camera.borrow_mut().ready.take().filter(|shot| shot.ended_at <= at);
        let is_served = !shows_result && (has_screenshot || ready.is_some());
        self.camera
            .borrow_mut()
            .await_screenshot(Some(id).filter(|_| !is_served), target.filter(|_| shows_result));
        if let Some(shot) = ready.filter(|_| !shows_result && !has_screenshot) {
            self.give_screenshot(id, &shot, target);
        }
    }

    fn give_screenshot(&self, id: StepId, shot: &Shot, target: Option<Rect>) {
        let mut draft = self.draft.borrow_mut();
        draft.shown.insert(shot.screenshot.id.clone(), shot.text.clone());
        if let Some(entry) = draft.entry(id) {
            let target = target.filter(|_| !entry.step.effects.moves()).map(|target| shot.zoom.place(target));
            entry.step.screenshot = Some(Screenshot { target, ..shot.screenshot.clone() });
            self.unshelved.borrow_mut().push((shot.screenshot.id.to_string(), shot.jpeg.clone()));
            self.touch();
        }
    }

    pub(super) async fn keep_photographing(&self) {
        let host = self.session.host;
        loop {
            host.sleep(REST / 3).await;
            let is_due = self.camera.borrow().due_at.is_some_and(|at| at <= host.now());
            if is_due && !self.draft.borrow().paused && self.picking.get().is_none() {
                self.confirm_toggle().await;
                self.photograph().await;
            }
        }
    }

    /// For the last step, which the person may save straight after.
    pub(super) async fn take_awaited_screenshot(&self) {
        if self.camera.borrow().awaiting.is_some() && !self.draft.borrow().paused {
            self.photograph().await;
        }
    }

    async fn photograph(&self) {
        let began_at = self.session.host.now();
        self.camera.borrow_mut().due_at = None;
        let Some(shot) = self.shoot().await else { return };
        let mut camera = self.camera.borrow_mut();
        if camera.stirred_at < began_at {
            if let Some((id, target)) = camera.awaiting.take() {
                self.give_screenshot(id, &shot, target);
            }
            camera.ready = Some(shot);
        }
    }

    async fn shoot(&self) -> Option<Shot> {
        let Exposure { screenshot, raw, zoom, text } = self.session.expose().await?;
        let ended_at = self.session.host.now();
        Some(Shot {
            screenshot,
            jpeg: raw.take()?.masked(self.session.host).await.ok()?,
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
        let control = self.session.inspect(&frame, gesture.element.subject.control.handle).await.ok()?;
        let (checked, setting) = (control.field?.checked?, self.setting_of(&frame.document).await);
        self.draft
            .borrow_mut()
            .change_gestures(&setting, |gestures| gestures.confirm_toggle(gesture.id, checked));
        self.touch();
        Some(())
    }
}
