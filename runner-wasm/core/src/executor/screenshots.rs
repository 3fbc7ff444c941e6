//! When a step's screenshot is taken, and which box it marks.

use cuecast_protocol::{Failure, Rect, Screenshot};

use super::{Found, Reporter, StepRun, Trace};
use crate::host::Host;
use crate::page::{Page, PendingScreenshot};

/// A step's screenshot, which may not have been taken yet.
pub struct StepScreenshot {
    pending: PendingScreenshot,
    target: Option<Rect>,
}

impl StepScreenshot {
    pub fn of_page<H>(page: &Page<'_, H>) -> Self {
        Self { pending: page.screenshots.order(), target: None }
    }

    pub async fn keep<H: Host>(self, page: &Page<'_, H>, reporter: &dyn Reporter) -> Option<Screenshot> {
        page.keep_screenshot(self.pending, self.target, |raw| reporter.upload(raw)).await
    }
}

impl Trace {
    /// The step's own screenshot or, if it has none, one of the page as it is now.
    pub fn take_screenshot<H>(&mut self, page: &Page<'_, H>) -> StepScreenshot {
        self.screenshot.take().unwrap_or_else(|| StepScreenshot::of_page(page))
    }
}

impl<H: Host> StepRun<'_, H> {
    /// A retry keeps the first screenshot while the target stays put, so that a restless page can still be hit.
    pub(super) fn order_screenshot(&self, target: Option<Rect>) {
        let is_current =
            self.trace().screenshot.as_ref().is_some_and(|screenshot| screenshot.target == target);
        if !is_current {
            self.show_in(self.page.screenshots.order(), target);
        }
    }

    pub(super) fn show_in(&self, pending: PendingScreenshot, target: Option<Rect>) {
        self.trace().screenshot = Some(StepScreenshot { pending, target });
    }

    /// For a step whose screenshot shows its result.
    pub(super) async fn settle_and_show(&self, target: Rect) -> Result<(), Failure> {
        self.settle().await?;
        self.show(target);
        Ok(())
    }

    pub(super) fn show(&self, target: Rect) {
        let has_moved = self.trace().effects.moves();
        self.order_screenshot((!has_moved).then_some(target));
    }

    pub(super) async fn show_found(&self, found: Option<&Found>) {
        let target = match found {
            Some(found) => self.box_of(found).await,
            None => None,
        };
        self.order_screenshot(target);
    }
}
