//! Steps that move the view: navigating, closing a tab and scrolling.

use cuecast_elements::Purpose;
use cuecast_protocol::{Failure, FailureKind, Target, Template, text};

use super::{InputState, StepRun};
use crate::host::{BrowserEvent, Host, Millis};
use crate::page::AttemptError;
use crate::page::probe::Scroll;
use crate::urls;

/// How long a list that is still filling gets to grow to the place that a step scrolls to.
const GROWING_TIME: Millis = 1_500;

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn navigate(&self, written: &Template) -> Result<(), Failure> {
        let page = self.page;
        let url = urls::resolve(&self.executor.base_url.borrow(), &page.expand(written)?);
        let origin = page.admit(&url)?;
        page.values.borrow().check_destination(written, &origin)?;
        let tab = page.tabs.current().await.map_err(AttemptError::into_failure)?;
        self.begin_input().await?;
        page.last_url.replace(url.clone());
        if let Err(cause) = page.host.navigate(tab, &url).await? {
            return Err(Failure::new(
                FailureKind::Navigation,
                text!("failed-opening", url = url, cause = cause),
            ));
        }
        self.trace().input = InputState::Arrived;
        self.log(text!("log-opened", url = url));
        self.settle().await
    }

    pub(super) fn has_opened_tab(&self) -> bool {
        self.page.activity().tabs().count() > 1
    }

    pub(super) async fn close_tab(&self) -> Result<(), Failure> {
        let tab = self.page.tabs.current().await.map_err(AttemptError::into_failure)?;
        self.begin_input().await?;
        self.page.host.close_tab(tab).await;
        self.page.activity().apply(self.now(), tab, BrowserEvent::TabClosed);
        self.trace().input = InputState::Arrived;
        self.log(text!("log-closed-tab"));
        self.settle().await
    }

    pub(super) async fn scroll(&self, target: Option<&Target>, top: u32) -> Result<(), Failure> {
        let lookup = target.map(|target| self.lookup(target, 0)).transpose()?;
        let patient_until = self.now() + GROWING_TIME.min(self.wait);
        let attempt = async || {
            let (frame, found) = match &lookup {
                Some(lookup) => {
                    let found = self.find_operable(lookup).await?;
                    self.note(lookup, &found, Purpose::Itself).await?;
                    (found.frame.clone(), Some(found))
                }
                None => (self.page.top_frame().await?, None),
            };
            self.begin_input().await?;
            let request =
                Scroll { handle: found.as_ref().map(|found| found.control.handle), top: Some(top.into()) };
            let scrolled =
                self.page.probe(&frame.document, request).await?.ok_or_else(AttemptError::replaced)?;
            let falls_short = scrolled.top + 1.0 < f64::from(top);
            let cannot_scroll = self.recording().is_some() && scrolled.height <= scrolled.shown;
            if falls_short && (cannot_scroll || self.now() < patient_until) {
                return Err(AttemptError::not_actionable(text!(
                    "found-short-scroll",
                    top = scrolled.top.round()
                )));
            }
            self.log(text!("log-scrolled", top = scrolled.top.round()));
            Ok(found)
        };
        let found = self.until(Target::or_page(target), attempt).await?;
        self.trace().input = InputState::Arrived;
        self.settle().await?;
        self.show_found(found.as_ref()).await;
        Ok(())
    }
}
