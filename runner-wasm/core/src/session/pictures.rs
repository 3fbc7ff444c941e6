//! A picture of the current tab, with whatever must not be seen marked for masking.

use std::cell::Cell;

use cuecast_elements::{Answer, Question, Survey};
use cuecast_protocol::{Picture, PictureId, Rect};

use super::probe::{Place, Request};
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
        let mut view = self.view().await?;
        for _ in 0..MAX_ATTEMPTS {
            let jpeg = self.host.screenshot(view.top.tab).await?;
            // Masks hold only if the page kept still while the picture was taken.
            if std::mem::replace(&mut view, self.view().await?) == view {
                let (id, [width, height]) = (PictureId::from(self.host.random_id()), view.viewport);
                let raw = RawPicture { id: id.clone(), jpeg, viewport_width: width, masks: view.masks };
                let picture = Picture { id, width: width as u32, height: height as u32, target: None };
                return Ok(Some(Exposure { picture, raw: Cell::new(Some(raw)) }));
            }
        }
        Ok(None)
    }

    async fn view(&self) -> Result<View, Halt> {
        let FrameTree { frames, unread } = self.frame_tree().await?;
        let mut view = View { top: frames[0].document.clone(), viewport: [0.0; 2], masks: unread };
        let has_secrets = !self.values.borrow().redactor().is_empty();
        for frame in frames {
            let place: Place = self.probe(&frame.document, Request::Place).await?;
            if frame.embedding.is_none() {
                view.viewport = place.viewport;
            }
            if !has_secrets && !place.has_secret_fields {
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
