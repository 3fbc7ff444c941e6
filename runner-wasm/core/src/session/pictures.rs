//! A picture of the current tab, with whatever must not be seen marked for masking.

use cuecast_elements::{Answer, Question};
use cuecast_protocol::{Picture, PictureId, Rect};

use super::probe::{Place, Request};
use super::{FrameTree, Halt, Session};
use crate::host::{Host, Millis, within};
use crate::lease::RawPicture;

/// A minimised window draws nothing, and its steps go on without pictures.
const PICTURE_LIMIT: Millis = 3_000;

const MAX_ATTEMPTS: usize = 3;

impl<H: Host> Session<'_, H> {
    /// `None` where the page cannot be read, since it then cannot be masked either.
    pub async fn take_picture(&self, target: Option<Rect>) -> Option<Picture> {
        within(self.host, PICTURE_LIMIT, self.try_picture(target)).await?.ok()?
    }

    async fn try_picture(&self, target: Option<Rect>) -> Result<Option<Picture>, Halt> {
        let tree = self.frame_tree().await?;
        let top = tree.frames[0].document.clone();
        let Place { viewport: [width, height], .. } = self.probe(&top, Request::Place).await?;
        let mut masks = self.masks(tree).await?;
        for _ in 0..MAX_ATTEMPTS {
            let jpeg = self.host.screenshot(top.tab).await?;
            // Masks hold only if the page kept still while the picture was taken.
            let tree = self.frame_tree().await?;
            let is_same_page = tree.frames[0].document == top;
            let before = std::mem::replace(&mut masks, self.masks(tree).await?);
            if is_same_page && before == masks {
                let id = PictureId::from(self.host.random_id());
                self.outbox.push_picture(RawPicture { id: id.clone(), jpeg, viewport_width: width, masks });
                return Ok(Some(Picture { id, width: width as u32, height: height as u32, target }));
            }
        }
        Ok(None)
    }

    async fn masks(&self, FrameTree { frames, unread: mut masks }: FrameTree) -> Result<Vec<Rect>, Halt> {
        let has_secrets = !self.values.borrow().redactor().is_empty();
        for frame in frames {
            if !has_secrets && !self.probe::<Place>(&frame.document, Request::Place).await?.has_secret_fields
            {
                continue;
            }
            match self.ask(&frame, Question::Masks).await? {
                Answer::Masks(rects) => masks.extend(rects.into_iter().map(|rect| frame.rect_in_top(rect))),
                other => return Err(other.into()),
            }
        }
        Ok(masks)
    }
}
