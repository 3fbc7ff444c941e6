//! The current tab's frames: which may be used, and where each lies in its parent.

use std::rc::Rc;

use cuecast_elements::Handle;
use cuecast_protocol::{Failure, FailureKind, Rect, text};
use futures::future::join_all;

use super::probe::{FrameElement, FrameState, GetFrameState, Inset, ListFrames};
use super::{AttemptError, Page};
use crate::host::{BrowserError, Document, FrameInfo, Host, Millis, within};
use crate::urls::{is_blank, origin_of};

/// The timeout for other frames than the step's, so that one which hangs does not block the step.
pub const SIDE_FRAME_LIMIT: Millis = 2_000;

/// A frame on an allowed origin.
#[derive(Clone, Debug)]
pub struct Frame {
    pub document: Document,
    pub url: String,
    pub origin: String,
    pub embedding: Option<Rc<Embedding>>,
}

#[derive(Debug)]
pub struct Embedding {
    pub parent: Frame,
    pub iframe: Handle,
    /// As it was when the frame was listed.
    pub inset: Inset,
}

/// An iframe element, and the frame in it or why that cannot be used.
pub struct Child {
    pub element: FrameElement,
    pub frame: Result<Frame, AttemptError>,
}

/// Every visible frame of a tab.
pub struct FrameTree {
    /// The top frame first, and each frame before its children.
    pub frames: Vec<Frame>,
    /// The boxes, in the top viewport, of frames that may not or cannot be read.
    pub unread: Vec<Rect>,
}

impl Frame {
    /// From its own iframe outwards.
    pub fn embeddings(&self) -> impl Iterator<Item = &Embedding> {
        std::iter::successors(self.embedding.as_deref(), |embedding| embedding.parent.embedding.as_deref())
    }

    pub fn rect_in_top(&self, rect: Rect) -> Rect {
        self.embeddings().fold(rect, |rect, embedding| embedding.inset.rect(rect))
    }

    /// Whether it is, at any depth, inside one of `iframes` of `outer`.
    pub fn lies_in(&self, outer: &Frame, iframes: &[Handle]) -> bool {
        self.embeddings().any(|each| each.parent.document == outer.document && iframes.contains(&each.iframe))
    }
}

impl<H: Host> Page<'_, H> {
    /// The current tab's top frame, unless it is on its way to another document.
    pub async fn top_frame(&self) -> Result<Frame, AttemptError> {
        let tab = self.tabs.current().await?;
        // Chrome's list of frames is out of date if a navigation was under way at any time while it was asked for.
        let at_rest = || {
            let activity = self.activity();
            let still_loading =
                || AttemptError::retry(FailureKind::Navigation, text!("found-next-page-loading"));
            activity.leaving(self.host.now()).map_or(Ok(activity.step.committed_at), |_| Err(still_loading()))
        };
        let (last_commit, top) = (at_rest()?, self.host.top_frame(tab).await?);
        if at_rest()? != last_commit {
            return Err(BrowserError::Gone.into());
        }
        let origin_url = self.origin_url(&top).await?;
        let admitted = self.admit(&origin_url);
        self.last_url.replace(if admitted.is_ok() {
            origin_url
        } else {
            origin_of(&origin_url).unwrap_or_default()
        });
        let origin = admitted?;
        if top.failed {
            return Err(Failure::new(FailureKind::Navigation, text!("failed-loading", url = top.url)).into());
        }
        Ok(Frame { document: top.document, url: top.url, origin, embedding: None })
    }

    /// A blank popup has the origin of whichever frame opened it.
    pub async fn origin_url(&self, top: &FrameInfo) -> Result<String, BrowserError> {
        match is_blank(&top.url) {
            true => Ok(self.probe(&top.document, GetFrameState).await?.origin),
            false => Ok(top.url.clone()),
        }
    }

    fn admit_child(&self, info: &FrameInfo, parent_origin: &str) -> Result<String, Failure> {
        if is_blank(&info.url) { Ok(parent_origin.to_owned()) } else { self.admit(&info.url) }
    }

    /// The documents of all allowed frames under `top`, visible or not.
    pub async fn allowed_documents(&self, top: &Frame) -> Result<Vec<Document>, AttemptError> {
        let infos = self.host.frames(top.document.tab).await?;
        let mut documents = vec![top.document.clone()];
        let mut next = 0;
        while let Some(parent) = documents.get(next).map(|document| document.id.clone()) {
            let children = infos.iter().filter(|info| info.parent.as_ref() == Some(&parent));
            documents.extend(
                children
                    .filter(|info| self.admit_child(info, &top.origin).is_ok())
                    .map(|info| info.document.clone()),
            );
            next += 1;
        }
        Ok(documents)
    }

    pub async fn children(&self, parent: &Frame) -> Result<Vec<Child>, AttemptError> {
        let mut infos = self.host.frames(parent.document.tab).await?;
        infos.retain(|info| info.parent.as_ref() == Some(&parent.document.id));
        if infos.is_empty() {
            return Ok(Vec::new());
        }
        let elements = self.probe(&parent.document, ListFrames).await?;
        let admitted =
            infos.iter().filter_map(|info| Some((info, self.admit_child(info, &parent.origin).ok()?)));
        let placed = join_all(admitted.map(async |(info, origin)| {
            let state = within(self.host, SIDE_FRAME_LIMIT, self.probe(&info.document, GetFrameState)).await;
            Some((element_of(&elements, &state?.ok()?, &info.url)?, info, origin))
        }));
        let placed: Vec<_> = placed.await.into_iter().flatten().collect();
        let child = |element: FrameElement| {
            let frame = match placed.iter().find(|(handle, ..)| *handle == element.handle) {
                Some((iframe, info, origin)) => {
                    let embedding =
                        Embedding { parent: parent.clone(), iframe: *iframe, inset: element.inset };
                    let (document, url) = (info.document.clone(), info.url.clone());
                    Ok(Frame { document, url, origin: origin.clone(), embedding: Some(Rc::new(embedding)) })
                }
                None => Err(self.why_unusable(&element)),
            };
            Child { element, frame }
        };
        Ok(elements.into_iter().map(child).collect())
    }

    fn why_unusable(&self, element: &FrameElement) -> AttemptError {
        match self.admit(&element.src) {
            Err(refusal) if element.src.starts_with("http") => refusal.into(),
            _ => AttemptError::retry(FailureKind::NotFound, text!("found-frame-unusable")),
        }
    }

    pub async fn frame_tree(&self) -> Result<FrameTree, AttemptError> {
        let mut tree = FrameTree { frames: vec![self.top_frame().await?], unread: Vec::new() };
        let mut next = 0;
        while let Some(parent) = tree.frames.get(next).cloned() {
            for child in self.children(&parent).await?.into_iter().filter(|child| child.element.visible) {
                match child.frame {
                    Ok(frame) => tree.frames.push(frame),
                    Err(_) => tree.unread.push(parent.rect_in_top(child.element.inset.rect)),
                }
            }
            next += 1;
        }
        Ok(tree)
    }

    /// The number that a document has in refs. No two documents of a job share one, so an old ref finds nothing.
    pub fn number_of(&self, document: &Document) -> u32 {
        let mut numbers = self.document_numbers.borrow_mut();
        let next = numbers.len() as u32 + 1;
        *numbers.entry(document.clone()).or_insert(next)
    }
}

/// The one iframe element that holds the frame at `state`. Frames in shadow trees have no index to go by.
fn element_of(elements: &[FrameElement], state: &FrameState, url: &str) -> Option<Handle> {
    let tests: [&dyn Fn(&FrameElement) -> bool; 3] = [&|_| true, &|element| element.src == url, &|element| {
        !state.name.is_empty() && element.name == state.name
    }];
    tests.into_iter().find_map(|test| {
        let mut fitting = elements.iter().filter(|element| element.index == state.index && test(element));
        fitting.next().filter(|_| fitting.next().is_none()).map(|element| element.handle)
    })
}
