//! Keeps a probe following the user in every allowed frame, and knows where each frame lies.

use cuecast_protocol::{Evidence, MAX_UPLOAD_BYTES, Rect, StepContext};
use futures::future::{join, join_all};

use super::Recorder;
use crate::host::{BrowserError, BrowserResult, Document, FrameInfo, Host, Millis, TabId, race, within};
use crate::page::probe::{Follow, FollowMode};
use crate::page::{AttemptError, Frame};
use crate::recording::manual::controller::Panel;
use crate::recording::manual::draft::Draft;
use crate::recording::manual::steps::FrameContext;
use crate::recording::manual::timeline::Timeline;
use crate::urls::origin_of;

/// Not every new document is announced: a script may write a frame anew.
const SYNC_PAUSE: Millis = 500;

/// A page that shows a dialog answers nothing, for as long as the user takes.
const ANSWER_LIMIT: Millis = 3_000;

/// A frame's path, read in advance, since the recorded click may close the dialog that holds the frame.
#[derive(Clone)]
pub struct KnownFrame {
    frame: Frame,
    path: Vec<Evidence>,
    title: String,
}

impl KnownFrame {
    fn new(frame: Frame, path: Vec<Evidence>) -> Self {
        Self { frame, path, title: String::new() }
    }
}

impl<H: Host + Panel> Recorder<'_, H> {
    /// Follows the draft's tabs. If the newest `has_moved` from the last recorded URL and document while nothing was
    /// recording, a navigation step is added.
    pub(super) async fn connect(&self, has_moved: impl Fn(&(String, String), &FrameInfo) -> bool) {
        let tabs = self.draft.borrow().tabs.clone();
        let tops: Vec<_> = join_all(tabs.iter().map(|tab| self.page.host.top_frame(*tab)))
            .await
            .into_iter()
            .flatten()
            .collect();
        let tabs: Vec<_> = tops.iter().map(|top| top.document.tab).collect();
        self.page.tabs.follow(&tabs);
        self.timeline.replace(Timeline::new(&tabs));
        self.refresh_values();
        let moved = {
            let mut draft = self.draft.borrow_mut();
            draft.paused |= tabs.is_empty();
            draft.tabs = tabs.clone();
            tops.last().filter(|top| draft.last_page.as_ref().is_some_and(|last| has_moved(last, top)))
        };
        self.take_events(0).await;
        moved.into_iter().for_each(|top| self.account_for_move(&top.url));
        join_all(tabs.into_iter().map(|tab| self.sync_tab(tab, true))).await;
        self.screenshots.borrow_mut().invalidate(self.page.host.now());
    }

    /// Input that the last page reported while the worker was away is what left that page. With none, the user did.
    fn account_for_move(&self, url: &str) {
        let mut draft = self.draft.borrow_mut();
        if let Some(entry) = self.timeline.borrow().owner().and_then(|id| draft.entry(id)) {
            entry.step.effects.navigates = true;
        } else if draft.takes_steps() && self.page.is_allowed(url) {
            draft.add_navigation(url);
        }
    }

    /// Makes `document` a known frame if it is the page that was last recorded on, though it may have gone since.
    pub(super) fn recall_page(&self, draft: &Draft, document: &Document) -> Option<()> {
        let (url, _) = draft.last_page.clone().filter(|(_, id)| *id == document.id)?;
        let frame = Frame { document: document.clone(), origin: origin_of(&url)?, url, embedding: None };
        self.known_frames.borrow_mut().entry(document.clone()).or_insert(KnownFrame::new(frame, Vec::new()));
        Some(())
    }

    pub(super) async fn keep_following(&self) {
        loop {
            // A sync that a dialog or a navigation blocks must not delay the next page's.
            let round = async {
                self.sync_probes().await;
                self.page.host.sleep(SYNC_PAUSE).await;
            };
            race(self.frame_change.raised(), round).await;
        }
    }

    /// When it returns, every probe that answers is in the present mode and has reported all that it has seen.
    pub(super) async fn sync_probes(&self) {
        let tabs = self.draft.borrow().tabs.clone();
        join_all(tabs.into_iter().map(|tab| self.sync_tab(tab, false))).await;
    }

    /// When it returns, the debugger's events so far have arrived too.
    pub(super) async fn flush_debugger(&self) {
        let (host, tabs) = (self.page.host, self.draft.borrow().tabs.clone());
        within(host, ANSWER_LIMIT / 3, join_all(tabs.into_iter().map(|tab| host.flush_events(tab)))).await;
    }

    async fn sync_tab(&self, tab: TabId, injects: bool) {
        let host = self.page.host;
        // Without the debugger, as when a password manager's frame keeps it out, the probes still see the input.
        let attach = async {
            if !self.draft.borrow().detached {
                host.follow_tab(tab).await.ok();
            }
        };
        within(host, ANSWER_LIMIT, join(attach, self.follow_frames(tab, injects))).await;
    }

    async fn follow_frames(&self, tab: TabId, injects: bool) -> Result<(), AttemptError> {
        let top = self.admit_top(tab).await?;
        let known = KnownFrame::new(top.clone(), Vec::new());
        self.known_frames.borrow_mut().entry(top.document.clone()).or_insert(known).frame = top.clone();
        let documents = self.page.allowed_documents(&top).await?;
        let follow = async |document: &Document| {
            let mut title = self.follow(document, true).await;
            if injects
                && title == Err(BrowserError::Gone)
                && self.page.host.inject_probe(document).await.is_ok()
            {
                title = self.follow(document, true).await;
            }
            if let Some((known, title)) = self.known_frames.borrow_mut().get_mut(document).zip(title.ok()) {
                known.title = title;
            }
        };
        join_all(documents.iter().map(follow)).await;
        if documents.iter().any(|document| !self.known_frames.borrow().contains_key(document)) {
            self.locate_frames_under(top).await?;
        }
        Ok(())
    }

    async fn admit_top(&self, tab: TabId) -> Result<Frame, AttemptError> {
        let top = self.page.host.top_frame(tab).await.map_err(|_| BrowserError::Gone)?;
        let (origin_url, FrameInfo { document, url, .. }) = (self.page.origin_url(&top).await?, top);
        // The response that brought the page says whether it is the console under another name.
        drop(self.page.activity());
        let (policy, mut draft) = (self.page.tabs.policy.borrow(), self.draft.borrow_mut());
        if draft.tabs.last() == Some(&tab) {
            let origin_problem = self.controller.origin_problem(&policy, &origin_url, false);
            let current = Some((url.clone(), document.id.clone()))
                .filter(|_| origin_problem.is_none() && !draft.paused);
            let has_moved =
                current.is_some() && std::mem::replace(&mut draft.last_page, current.clone()) != current;
            if self.page_problem.replace(origin_problem.clone()) != origin_problem || has_moved {
                self.mark_changed();
            }
        }
        Ok(Frame { document, url, origin: policy.admit(&origin_url)?, embedding: None })
    }

    async fn follow(&self, document: &Document, goes_on: bool) -> BrowserResult<String> {
        let (id, mode) = {
            let draft = self.draft.borrow();
            let unless_picking = if draft.takes_steps() { FollowMode::Record } else { FollowMode::Pause };
            (draft.id.clone(), self.picking.get().map_or(unless_picking, |_| FollowMode::Pick))
        };
        let stored = self.stored.borrow().get(&document.id).copied().unwrap_or(0);
        let recording = goes_on.then_some(id.as_str());
        self.page.probe(document, Follow { recording, mode, stored, max_file_bytes: MAX_UPLOAD_BYTES }).await
    }

    async fn locate_frames_under(&self, top: Frame) -> Result<(), AttemptError> {
        let mut parents = vec![top];
        while let Some(parent) = parents.pop() {
            let children = self.page.children(&parent).await?.into_iter();
            for frame in children.filter(|child| child.element.visible).filter_map(|child| child.frame.ok()) {
                if !self.known_frames.borrow().contains_key(&frame.document) {
                    let known = KnownFrame::new(frame.clone(), self.page.path_to(&frame).await?);
                    self.known_frames.borrow_mut().insert(frame.document.clone(), known);
                }
                parents.push(frame);
            }
        }
        Ok(())
    }

    pub(super) async fn context_of(&self, document: &Document) -> FrameContext {
        if !self.known_frames.borrow().contains_key(document) {
            self.sync_tab(document.tab, false).await;
        }
        let (known_frames, draft) = (self.known_frames.borrow(), self.draft.borrow());
        let in_earlier_tab = self.timeline.borrow().newest_tab().is_some_and(|newest| newest != document.tab);
        let Some(KnownFrame { frame, path, .. }) = known_frames.get(document) else {
            let origin = origin_of(&draft.base_url).unwrap_or_default();
            return FrameContext { origin, in_earlier_tab, ..FrameContext::default() };
        };
        let top =
            frame.embeddings().last().and_then(|outermost| known_frames.get(&outermost.parent.document));
        let top = top.map(|top| StepContext { url: top.frame.url.clone(), title: top.title.clone() });
        FrameContext { origin: frame.origin.clone(), frames: Some(path.clone()), top, in_earlier_tab }
    }

    pub(super) fn frame_of(&self, document: &str) -> Option<Frame> {
        self.known_frames
            .borrow()
            .values()
            .map(|known| &known.frame)
            .find(|it| it.document.id == document)
            .cloned()
    }

    pub(super) fn rect_in_top(&self, document: &str, rect: Rect) -> Option<Rect> {
        Some(self.frame_of(document)?.rect_in_top(rect))
    }

    pub(super) async fn disconnect(&self) {
        let tabs = self.draft.borrow().tabs.clone();
        let release = async |tab: TabId| {
            let top = self.admit_top(tab).await.ok()?;
            let documents = self.page.allowed_documents(&top).await.ok()?;
            Some(join_all(documents.iter().map(|document| self.follow(document, false))).await)
        };
        within(self.page.host, ANSWER_LIMIT, join_all(tabs.into_iter().map(release))).await;
        self.page.host.release_tabs().await;
        self.page.tabs.take_followed_events();
    }
}
