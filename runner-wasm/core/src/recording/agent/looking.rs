//! Snapshots and screenshots of a recording's page, and waiting for its app to be drawn.

use cuecast_elements::snapshot::{self, Readiness};
use cuecast_protocol::{CommandOutcome, Query, Snapshot, SnapshotRequest};

use super::Agent;
use crate::executor::{StepScreenshot, search, waited};
use crate::host::{Host, Millis};
use crate::page::{AttemptError, View};

/// How long a snapshot waits for a page that is being replaced.
const SNAPSHOT_WAIT: Millis = 3_000;
const SNAPSHOT_PAUSE: Millis = 50;

/// A development server may first have to compile the app.
const APP_WAIT: Millis = 30_000;
/// A page that shows and fetches nothing for this long may be meant to be blank.
const BLANK_PATIENCE: Millis = 5_000;
/// An app fills in its parts after its frame, and some never stop.
const FILLING_WAIT: Millis = 3_000;
const DRAWING_PAUSE: Millis = 400;

impl<H: Host> Agent<'_, H> {
    pub async fn look(&mut self, request: &SnapshotRequest) -> CommandOutcome {
        let usual = request.wait_for.as_ref().map(|_| self.executor.settings.step_timeout_ms);
        let wait = request.wait_ms.or(usual).map(Millis::from);
        let began_at = self.page.host.now();
        let deadline = began_at + wait.unwrap_or(SNAPSHOT_WAIT);
        let looked = loop {
            match self.try_look(request, began_at + wait.unwrap_or(0)).await {
                Err(AttemptError::Retry(_)) if self.may_wait_until(deadline) => {
                    self.page.host.sleep(if wait.is_some() { DRAWING_PAUSE } else { SNAPSHOT_PAUSE }).await
                }
                looked => break looked,
            }
        };
        match (looked, request.wait_for.as_deref()) {
            (Ok(snapshot), _) => {
                CommandOutcome::Ok { snapshot: Some(snapshot), warnings: Vec::new(), caused: None }
            }
            (Err(AttemptError::Retry(mut failure)), Some(query)) => {
                failure.message = waited(deadline - began_at, query.into(), failure.message);
                self.needs_attention(0, failure, None)
            }
            (Err(error), _) => self.needs_attention(0, error.into_failure(), None),
        }
    }

    /// A page that is loading is worth another try until `patient_until`.
    async fn try_look(
        &mut self,
        request: &SnapshotRequest,
        patient_until: Millis,
    ) -> Result<Snapshot, AttemptError> {
        if let Some(query) = &request.wait_for {
            let found = search(self.page, query).await?;
            if found.matches.is_empty() {
                found.only()?;
            }
        }
        let view = self.view(request.within.as_ref()).await?;
        let is_whole = request.within.is_none();
        let loading = is_whole && view.readiness() != Readiness::Drawn;
        if loading && request.wait_for.is_none() && self.may_wait_until(patient_until) {
            return Err(AttemptError::replaced());
        }
        let part = snapshot::page(&view.frames, request.cursor.as_deref()).map_err(AttemptError::invalid)?;
        let snapshot = Snapshot {
            url: view.short_url(),
            title: view.short_title(),
            outline: view.masked(&part.outline),
            next_cursor: part.next_cursor,
            loading,
        };
        if is_whole {
            self.seen = view;
        }
        Ok(snapshot)
    }

    /// The page as it is, beside a failure.
    pub(super) async fn glance(&mut self) -> Option<Snapshot> {
        self.try_look(&SnapshotRequest::default(), 0).await.ok()
    }

    pub(super) async fn look_at_start(&mut self) -> CommandOutcome {
        self.await_app().await;
        self.look(&SnapshotRequest::default()).await
    }

    pub async fn take_screenshot(&self) -> CommandOutcome {
        let screenshot = StepScreenshot::of_page(self.page).keep(self.page, self.reporter).await;
        CommandOutcome::Screenshot { id: screenshot.map(|screenshot| screenshot.id) }
    }

    /// Waits while the page is blank or loading, and then until it stops changing. Gives the last view of it.
    pub(super) async fn await_app(&self) -> Option<View> {
        let host = self.page.host;
        let (began_at, mut earlier) = (host.now(), None::<View>);
        let mut blank_at = began_at;
        loop {
            let view = match self.view(None).await {
                Ok(view) => view,
                Err(AttemptError::Retry(_)) => View::default(),
                Err(AttemptError::Fatal(_)) => return None,
            };
            let until = match view.readiness() {
                Readiness::Blank => {
                    blank_at = host.now();
                    self.last_fetch().max(began_at) + BLANK_PATIENCE
                }
                Readiness::Drawn if earlier.as_ref().is_none_or(|earlier| *earlier == view) => 0,
                Readiness::Busy | Readiness::Drawn => blank_at + FILLING_WAIT,
            };
            if !self.may_wait_until(until.min(began_at + APP_WAIT)) {
                return Some(view).filter(|view| !view.frames.is_empty());
            }
            earlier = Some(view);
            host.sleep(DRAWING_PAUSE).await;
        }
    }

    fn last_fetch(&self) -> Millis {
        let (now, activity) = (self.page.host.now(), self.page.activity());
        let is_fetching = !activity.requests.outstanding(now, &[]).is_empty();
        if is_fetching { now } else { activity.requests.last_change().unwrap_or(0) }
    }

    fn may_wait_until(&self, deadline: Millis) -> bool {
        self.page.host.now() < deadline && self.executor.check_permit().is_ok()
    }

    pub(super) async fn view(&self, within: Option<&Query>) -> Result<View, AttemptError> {
        let page = self.page;
        let mut frames = page.frame_tree().await?.frames;
        let mut root = None;
        if let Some(query) = within {
            let (frame, handle) = search(page, query).await?.only()?;
            frames.retain(|inner| {
                inner.embeddings().any(|embedding| embedding.parent.document == frame.document)
            });
            frames.insert(0, frame);
            root = Some(handle);
        }
        page.read_outline(&frames, root).await
    }
}
