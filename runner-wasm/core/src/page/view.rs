//! Reads the outline that snapshots are cut from.

use cuecast_elements::snapshot::{self, FrameOutline, Readiness};
use cuecast_elements::{Answer, ContentQuestion, Handle, Question};
use cuecast_protocol::credential;

use super::{AttemptError, Frame, Page};
use crate::host::Host;

/// The tab's outline, before it is cut to a reply's size.
#[derive(Default, PartialEq)]
pub struct View {
    pub url: String,
    pub title: String,
    pub frames: Vec<FrameOutline>,
}

impl View {
    pub fn readiness(&self) -> Readiness {
        snapshot::readiness(&self.frames)
    }

    /// The title may be all that says that the page lists tokens.
    pub fn masked(&self, lines: &str) -> String {
        let titled = credential::mask(&format!("{}\n{lines}", self.title));
        titled.split_once('\n').unwrap_or_default().1.to_owned()
    }

    pub fn short_url(&self) -> String {
        self.url.chars().take(300).collect()
    }

    pub fn short_title(&self) -> String {
        self.title.chars().take(100).collect()
    }
}

impl<H: Host> Page<'_, H> {
    /// The lines of a snapshot that matter most, without refs.
    pub async fn brief_snapshot(&self, max_bytes: usize) -> Result<Vec<String>, AttemptError> {
        let mut view = self.read_outline(&self.frame_tree().await?.frames, None).await?;
        let outline = snapshot::brief(std::mem::take(&mut view.frames), max_bytes);
        Ok(view.masked(&outline).lines().map(str::to_owned).collect())
    }

    /// `root` is the element of the first frame that its outline keeps to.
    pub async fn read_outline(
        &self,
        frames: &[Frame],
        mut root: Option<Handle>,
    ) -> Result<View, AttemptError> {
        let mut outlines = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let question = Question::Content(ContentQuestion::Outline { within: root.take() });
            let outline = match self.ask(frame, question).await? {
                Answer::Outline(outline) => outline,
                other => return Err(other.into()),
            };
            let embedding = frame.embedding.as_ref().filter(|_| index > 0);
            let parent =
                embedding.map(|embedding| (self.number_of(&embedding.parent.document), embedding.iframe));
            outlines.push(FrameOutline { number: self.number_of(&frame.document), parent, outline });
        }
        let context = self.context().await?;
        Ok(View { url: context.url, title: context.title, frames: outlines })
    }
}
