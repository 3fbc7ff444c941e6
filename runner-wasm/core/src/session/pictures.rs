//! A picture of the current tab, with whatever must not be seen marked for masking.

use std::cell::Cell;

use cuecast_elements::{Answer, Question, Survey};
use cuecast_protocol::{Picture, PictureId, Rect};
use futures::future::join;

use super::probe::{Request, Scene};
use super::{FrameTree, Halt, Session};
use crate::host::{Document, Host, Millis, within};
use crate::lease::RawPicture;

/// A minimised window draws nothing, and its steps go on without pictures.
const PICTURE_LIMIT: Millis = 3_000;

const MAX_ATTEMPTS: usize = 3;

pub struct Exposure {
    pub picture: Picture,
    /// Gone once it is on its way to the server.
    pub raw: Cell<Option<RawPicture>>,
}

/// What a picture's masks rest on.
#[derive(PartialEq)]
struct View {
    top: Document,
    viewport: [f64; 2],
    masks: Vec<Rect>,
}

impl<H: Host> Session<'_, H> {
    /// `None` where the page cannot be read, since it then cannot be masked either.
    pub async fn expose(&self) -> Option<Exposure> {
        within(self.host, PICTURE_LIMIT, self.try_exposure()).await?.ok()?
    }

    async fn try_exposure(&self) -> Result<Option<Exposure>, Halt> {
        if !self.has_secrets()
            && !self.camera.has_masked.get()
            && let Some(exposure) = self.expose_unmasked().await?
        {
            return Ok(Some(exposure));
        }
        let mut view = self.view().await?;
        self.camera.has_masked.set(!view.masks.is_empty());
        for _ in 0..MAX_ATTEMPTS {
            let jpeg = self.host.screenshot(view.top.tab).await?;
            // Masks hold only if the page kept still while the picture was taken.
            if std::mem::replace(&mut view, self.view().await?) == view {
                return Ok(Some(self.exposure(jpeg, view)));
            }
        }
        Ok(None)
    }

    /// With no mask to place, the picture need not wait for the first view. `None` if one is needed after all.
    async fn expose_unmasked(&self) -> Result<Option<Exposure>, Halt> {
        let tab = self.top_frame().await?.document.tab;
        let (first, jpeg) = join(self.view(), self.host.screenshot(tab)).await;
        let (first, jpeg, view) = (first?, jpeg?, self.view().await?);
        let holds = first == view && view.top.tab == tab && view.masks.is_empty() && !self.has_secrets();
        Ok(holds.then(|| self.exposure(jpeg, view)))
    }

    fn exposure(&self, jpeg: Vec<u8>, View { viewport: [width, height], masks, .. }: View) -> Exposure {
        let id = PictureId::from(self.host.random_id());
        let raw = RawPicture { id: id.clone(), jpeg, viewport_width: width, masks };
        let picture = Picture { id, width: width as u32, height: height as u32, target: None };
        Exposure { picture, raw: Cell::new(Some(raw)) }
    }

    fn has_secrets(&self) -> bool {
        !self.values.borrow().redactor().is_empty()
    }

    async fn view(&self) -> Result<View, Halt> {
        let FrameTree { frames, unread } = self.frame_tree().await?;
        let mut view = View { top: frames[0].document.clone(), viewport: [0.0; 2], masks: unread };
        for frame in frames {
            let Scene { viewport, has_secret_fields } = self.probe(&frame.document, Request::Scene).await?;
            if frame.embedding.is_none() {
                view.viewport = viewport;
            }
            if !self.has_secrets() && !has_secret_fields {
                continue;
            }
            match self.ask(&frame, Question::Survey(Survey::Masks)).await? {
                Answer::Masks(rects) => {
                    view.masks.extend(rects.into_iter().map(|rect| frame.rect_in_top(rect)))
                }
                other => return Err(other.into()),
            }
        }
        Ok(view)
    }
}
