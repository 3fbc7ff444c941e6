//! Takes screenshots beside the steps, so that a step waits for one only when it is about to change the page.
//!
//! A step orders a screenshot and goes on. Steps with no input between them share an order that has not begun, as a
//! fill and the click after it do. A screenshot is thus never older than a step that has it, and no later step's input
//! is in it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cuecast_protocol::{Rect, Screenshot};
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;

use super::Page;
use super::screenshots::{CapturedScreenshot, RawScreenshot, ShownTexts};
use crate::host::{Host, Millis, Signal, within};

/// How long an order waits for the next step to share it.
const SHARING_TIME: Millis = 16;

/// A screenshot that has been ordered.
#[derive(Clone)]
pub struct PendingScreenshot(Shared<oneshot::Receiver<Rc<CapturedScreenshot>>>);

#[derive(Default)]
pub struct ScreenshotQueue {
    order: RefCell<Option<(PendingScreenshot, oneshot::Sender<Rc<CapturedScreenshot>>)>>,
    is_urgent: Cell<bool>,
    /// The newest order, which ends last.
    latest: RefCell<Option<PendingScreenshot>>,
    change: Signal,
    /// The last screenshot needed masks, so the next is likely to.
    pub(super) has_masked: Cell<bool>,
    /// Set while recording, when a secret may be learnt after a screenshot has shown it.
    pub reads_text: Cell<bool>,
    /// Of the screenshots that an agent's recording keeps.
    pub texts: RefCell<ShownTexts>,
}

impl ScreenshotQueue {
    /// A screenshot of the page as it is from now until the next input.
    pub fn order(&self) -> PendingScreenshot {
        let mut order = self.order.borrow_mut();
        let (pending, _) = order.get_or_insert_with(|| {
            let (sender, receiver) = oneshot::channel();
            (PendingScreenshot(receiver.shared()), sender)
        });
        self.latest.replace(Some(pending.clone()));
        self.change.raise();
        pending.clone()
    }

    /// Begins on what has been ordered, since no later step will share it.
    pub fn hurry(&self) {
        self.is_urgent.set(self.order.borrow().is_some());
        self.change.raise();
    }

    /// Returns once the page may be changed. Input that does not wait for this gets its own result into about one
    /// screenshot in ten. Waiting only for the frame gains nothing, since Chrome queues input behind the encoding.
    pub async fn finish(&self) {
        self.hurry();
        let latest = self.latest.borrow().clone();
        if let Some(PendingScreenshot(taken)) = latest {
            taken.await.ok();
        }
    }

    async fn until(&self, holds: impl Fn() -> bool) {
        while !holds() {
            self.change.raised().await;
        }
    }
}

impl<H: Host> Page<'_, H> {
    /// Takes the screenshots that are ordered, for ever.
    pub async fn keep_taking_screenshots(&self) {
        let screenshots = &self.screenshots;
        loop {
            screenshots.until(|| screenshots.order.borrow().is_some()).await;
            within(self.host, SHARING_TIME, screenshots.until(|| screenshots.is_urgent.get())).await;
            screenshots.is_urgent.set(false);
            let order = screenshots.order.take();
            if let Some(((_, sender), captured)) = order.zip(self.capture_screenshot().await) {
                sender.send(Rc::new(captured)).ok();
            }
        }
    }

    /// Waits for the screenshot, and queues its upload. One that no step keeps is never uploaded.
    pub async fn keep_screenshot(
        &self,
        PendingScreenshot(taken): PendingScreenshot,
        target: Option<Rect>,
        upload: impl FnOnce(RawScreenshot),
    ) -> Option<Screenshot> {
        let captured = taken.await.ok()?;
        if let Some(raw) = captured.raw.take() {
            upload(raw);
        }
        if self.screenshots.reads_text.get() {
            self.screenshots.texts.borrow_mut().insert(captured.screenshot.id.clone(), captured.text.clone());
        }
        Some(Screenshot {
            target: target.map(|target| captured.zoom.to_screenshot(target)),
            ..captured.screenshot.clone()
        })
    }
}
