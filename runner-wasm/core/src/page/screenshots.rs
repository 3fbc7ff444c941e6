//! A screenshot of the current tab, with whatever must not be seen marked for masking.

use std::cell::Cell;
use std::collections::BTreeMap;

use cuecast_elements::{Answer, ContentQuestion, Question};
use cuecast_protocol::redact::Redactor;
use cuecast_protocol::{Rect, Screenshot, ScreenshotId, credential};
use futures::future::join;

use super::probe::{GetText, GetVisualState, VisualState, Zoom};
use super::{AttemptError, FrameTree, Page};
use crate::host::{Browser, BrowserResult, Document, Host, Millis, within};

/// A minimised window draws nothing, and its steps go on without screenshots.
const SCREENSHOT_LIMIT: Millis = 3_000;

const MAX_ATTEMPTS: usize = 3;

/// A screenshot that may still show secrets.
pub struct RawScreenshot {
    pub id: ScreenshotId,
    pub jpeg: Vec<u8>,
    pub viewport_width: f64,
    pub masks: Vec<Rect>,
}

impl RawScreenshot {
    pub async fn masked(self, browser: &impl Browser) -> BrowserResult<Vec<u8>> {
        match self.masks.as_slice() {
            [] => Ok(self.jpeg),
            masks => browser.paint_over(&self.jpeg, self.viewport_width, masks).await,
        }
    }
}

pub struct CapturedScreenshot {
    pub screenshot: Screenshot,
    /// Gone once it is on its way to the server.
    pub raw: Cell<Option<RawScreenshot>>,
    pub zoom: Zoom,
    /// While recording: the text that it shows unmasked.
    pub text: String,
}

/// The state of the page from which a screenshot's masks were computed.
struct View {
    top: Document,
    viewport: [f64; 2],
    zoom: Zoom,
    masks: Vec<Rect>,
    text: String,
}

impl View {
    fn is_masked_like(&self, other: &Self) -> bool {
        (&self.top, self.viewport, self.zoom, &self.masks)
            == (&other.top, other.viewport, other.zoom, &other.masks)
    }
}

/// The text in each of a recording's screenshots, since a later step may turn some of it into a secret.
#[derive(Default)]
pub struct ShownTexts(BTreeMap<ScreenshotId, String>);

impl ShownTexts {
    pub fn insert(&mut self, id: ScreenshotId, text: String) {
        self.0.insert(id, text);
    }

    /// `None` if its text is not known.
    pub fn shows_secret(&self, screenshot: &Screenshot, redactor: &Redactor) -> Option<bool> {
        let (text, unspaced) = (self.0.get(&screenshot.id)?, redactor.unspaced(char::is_whitespace));
        Some(
            redactor.holds_secret(text)
                || (!unspaced.is_empty() && unspaced.holds_secret(&text.replace(char::is_whitespace, ""))),
        )
    }
}

impl<H: Host> Page<'_, H> {
    /// `None` where the page cannot be read, since it then cannot be masked either.
    pub async fn capture_screenshot(&self) -> Option<CapturedScreenshot> {
        within(self.host, SCREENSHOT_LIMIT, self.try_capture()).await?.ok()?
    }

    async fn try_capture(&self) -> Result<Option<CapturedScreenshot>, AttemptError> {
        if !self.has_secrets()
            && !self.screenshots.has_masked.get()
            && let Some(captured) = self.capture_unmasked().await?
        {
            return Ok(Some(captured));
        }
        let mut view = self.view().await?;
        self.screenshots.has_masked.set(!view.masks.is_empty());
        for _ in 0..MAX_ATTEMPTS {
            let jpeg = self.host.screenshot(view.top.tab).await?;
            // Masks hold only if the page kept still while the screenshot was taken.
            let first = std::mem::replace(&mut view, self.view().await?);
            if first.is_masked_like(&view) {
                return Ok(Some(self.captured(jpeg, first, view)));
            }
        }
        Ok(None)
    }

    /// With no mask to place, the screenshot need not wait for the first view. `None` if one is needed after all.
    async fn capture_unmasked(&self) -> Result<Option<CapturedScreenshot>, AttemptError> {
        let tab = self.top_frame().await?.document.tab;
        let (first, jpeg) = join(self.view(), self.host.screenshot(tab)).await;
        let (first, jpeg, view) = (first?, jpeg?, self.view().await?);
        let holds = first.is_masked_like(&view)
            && view.top.tab == tab
            && view.masks.is_empty()
            && !self.has_secrets();
        Ok(holds.then(|| self.captured(jpeg, first, view)))
    }

    /// `first` and `last` are from before and after the screenshot.
    fn captured(&self, jpeg: Vec<u8>, first: View, last: View) -> CapturedScreenshot {
        let View { viewport: [width, height], zoom, masks, text, .. } = last;
        let (id, masks) = (
            ScreenshotId::from(self.host.random_id()),
            masks.into_iter().map(|mask| zoom.to_screenshot(mask)),
        );
        let raw = RawScreenshot { id: id.clone(), jpeg, viewport_width: width, masks: masks.collect() };
        let screenshot = Screenshot { id, width: width as u32, height: height as u32, target: None };
        let text = if first.text == text { text } else { first.text + &text };
        CapturedScreenshot { screenshot, raw: Cell::new(Some(raw)), zoom, text }
    }

    fn has_secrets(&self) -> bool {
        !self.values.borrow().redactor().is_empty()
    }

    /// Placing masks needs a description of the whole page, which most screenshots can do without.
    async fn may_show_credential(
        &self,
        document: &Document,
        state: &VisualState,
    ) -> Result<bool, AttemptError> {
        Ok(self.has_secrets()
            || state.has_secret_fields
            || state.filled_fields.iter().any(|name| credential::is_named(name))
            || (state.has_long_word
                && !credential::shown_tokens(&self.probe(document, GetText).await?).is_empty()))
    }

    async fn view(&self) -> Result<View, AttemptError> {
        let FrameTree { frames, unread } = self.frame_tree().await?;
        let (top, zoom) = (frames[0].document.clone(), Zoom::default());
        let mut view = View { top, viewport: [0.0; 2], zoom, masks: unread, text: String::new() };
        // Use the secrets known now: one that is learnt during the capture may get no mask, and so must stay in the
        // text.
        let redactor = self.screenshots.reads_text.get().then(|| self.values.borrow().redactor().clone());
        for frame in frames {
            let state = self.probe(&frame.document, GetVisualState).await?;
            if frame.embedding.is_none() {
                (view.viewport, view.zoom) = (state.viewport, state.zoom);
            }
            if let Some(redactor) = &redactor {
                view.text += &redactor.redact(&self.probe(&frame.document, GetText).await?);
                view.text.push('\n');
            }
            if !self.may_show_credential(&frame.document, &state).await? {
                continue;
            }
            match self.ask(&frame, Question::Content(ContentQuestion::Masks)).await? {
                Answer::Masks(rects) => {
                    view.masks.extend(rects.into_iter().map(|rect| frame.rect_in_top(rect)))
                }
                other => return Err(other.into()),
            }
        }
        Ok(view)
    }
}
