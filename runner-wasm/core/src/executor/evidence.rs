//! Evidence about a target, taken just before its input: for the recorder, or in place of imported selectors.

use cuecast_elements::{Answer, Healing, Located, Purpose, Question, Subject};
use cuecast_protocol::{Evidence, Locator, StepContext, text};

use super::find::Lookup;
use super::{Found, StepRun};
use crate::host::Host;
use crate::page::{AttemptError, Frame};

pub struct TargetEvidence {
    /// Evidence for each iframe that leads to the element's frame, outermost first.
    pub frames: Vec<Evidence>,
    pub context: StepContext,
    /// Absent for a key that goes to whatever has the focus.
    pub subject: Option<Subject>,
    /// Locating by its evidence, as replay will, finds this same element.
    pub is_sound: bool,
    /// It has twins, from which only its order tells it.
    pub lacks_identity: bool,
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn note(
        &self,
        lookup: &Lookup<'_>,
        found: &Found,
        purpose: Purpose,
    ) -> Result<(), AttemptError> {
        // A retry keeps the first note, so that a restless page can still be hit.
        let is_noted = |noted: &TargetEvidence| {
            noted.subject.as_ref().is_some_and(|each| each.control.description == found.control.description)
        };
        if !self.takes_evidence() || self.trace().notes.targets[lookup.index].as_ref().is_some_and(is_noted) {
            return Ok(());
        }
        let subject = self.page.identify(&found.frame, found.control.handle, purpose).await?;
        self.refuse_flows_record(&subject.evidence)?;
        let question =
            Question::Locate { evidence: Box::new(subject.evidence.clone()), healing: Healing::Off };
        let answer = self.page.ask(&found.frame, question).await?;
        let lacks_identity = matches!(answer, Answer::Located(Located::Ambiguous { .. }))
            && subject.evidence.among_twins.is_some();
        let is_sound = match answer {
            Answer::Located(Located::Exact(control)) if control.handle == subject.control.handle => true,
            // A page that keeps redrawing the element has replaced it by now.
            Answer::Located(Located::Exact(control)) => {
                control.description == subject.control.description && self.box_of(found).await.is_none()
            }
            _ => false,
        };
        let noted = TargetEvidence {
            subject: Some(subject),
            is_sound,
            lacks_identity,
            ..self.noted_frame(&found.frame).await?
        };
        self.trace().notes.targets[lookup.index] = Some(noted);
        Ok(())
    }

    fn refuse_flows_record(&self, evidence: &Evidence) -> Result<(), AttemptError> {
        if self.recording().is_none() || self.page.values.borrow().made_by_flows.is_empty() {
            return Ok(());
        }
        let mut locator = Locator { frames: Vec::new(), element: evidence.clone() };
        self.generalise(&mut locator);
        let value = self.page.values.borrow().flows_value_naming(&locator);
        value.map_or(Ok(()), |value| Err(AttemptError::invalid(text!("flow-made-value", value = value))))
    }

    pub(super) fn noted_evidence(&self, lookup: &Lookup<'_>) -> Option<Evidence> {
        Some(self.trace().notes.targets[lookup.index].as_ref()?.subject.as_ref()?.evidence.clone())
    }

    pub(super) async fn note_frame(&self, frame: &Frame) -> Result<(), AttemptError> {
        if self.recording().is_some() {
            let noted = self.noted_frame(frame).await?;
            self.trace().notes.targets[0] = Some(noted);
        }
        Ok(())
    }

    async fn noted_frame(&self, frame: &Frame) -> Result<TargetEvidence, AttemptError> {
        let frames = self.page.path_to(frame).await?;
        Ok(TargetEvidence {
            frames,
            context: self.page.context().await?,
            subject: None,
            is_sound: false,
            lacks_identity: false,
        })
    }

    pub(super) fn generalise(&self, locator: &mut Locator) {
        self.page.generalise(locator, self.step);
    }
}
