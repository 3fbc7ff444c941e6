//! Describes elements and frames the way that a step stores them.

use cuecast_elements::{Answer, Handle, Purpose, Question, Subject};
use cuecast_protocol::{Evidence, Locator, Step, StepContext};

use super::probe::{FrameState, GetFrameState};
use super::{AttemptError, Frame, Page};
use crate::host::Host;

impl<H: Host> Page<'_, H> {
    pub async fn identify(
        &self,
        frame: &Frame,
        handle: Handle,
        purpose: Purpose,
    ) -> Result<Subject, AttemptError> {
        match self.ask(frame, Question::Identify { handle, purpose }).await? {
            Answer::Subject(subject) => Ok(*subject),
            other => Err(other.into()),
        }
    }

    /// Evidence for each iframe that leads to `frame`, outermost first.
    pub async fn path_to(&self, frame: &Frame) -> Result<Vec<Evidence>, AttemptError> {
        let mut frames = Vec::new();
        for embedding in frame.embeddings() {
            frames.insert(
                0,
                self.identify(&embedding.parent, embedding.iframe, Purpose::Itself).await?.evidence,
            );
        }
        Ok(frames)
    }

    pub async fn context(&self) -> Result<StepContext, AttemptError> {
        let top = self.top_frame().await?;
        let FrameState { title, .. } = self.probe(&top.document, GetFrameState).await?;
        Ok(StepContext { url: self.redact(&top.url), title: self.redact(&title) })
    }

    /// Turns the page's text in `locator` into templates, for the step that names it.
    pub fn generalise(&self, locator: &mut Locator, step: &Step) {
        let templates = step.templates();
        let named: Vec<_> = templates
            .iter()
            .flat_map(|template| template.references())
            .map(|each| each.to_string())
            .collect();
        self.values.borrow().generalise_locator(locator, &named);
    }
}
