//! Notes the text that a case shows in a mapping run, so that a reworded message can be traced to it.

use super::Page;
use super::probe::GetText;
use crate::host::{Host, Millis, within};

/// A page that is busy or paused is read before the next step instead.
const READING_LIMIT: Millis = 2_000;

impl<H: Host> Page<'_, H> {
    /// Does nothing outside a mapping run.
    pub async fn note_shown_text(&self) {
        if self.shown.borrow().is_none() || !self.is_usable() {
            return;
        }
        let read = async {
            let Ok(tree) = self.frame_tree().await else { return };
            for frame in tree.frames {
                let Ok(text) = self.probe(&frame.document, GetText).await else { continue };
                let text = self.redact(&text);
                if let Some(shown) = self.shown.borrow_mut().as_mut() {
                    shown.add(&text);
                }
            }
        };
        within(self.host, READING_LIMIT, Box::pin(read)).await;
    }
}
