//! Refuses a repair that a person has rejected.

use cuecast_elements::{Healing, Located};
use cuecast_protocol::{Candidate, FailureKind, Locator, Template, text};

use super::find::Lookup;
use super::{Found, Mode, StepRun};
use crate::host::Host;
use crate::page::AttemptError;

impl<H: Host> StepRun<'_, H> {
    /// The step goes on waiting, since the recorded element may yet appear.
    pub(super) async fn refuse_rejected(
        &self,
        lookup: &Lookup<'_>,
        healed: &Locator,
        found: &Found,
    ) -> Result<(), AttemptError> {
        let Mode::Replay(replaying) = &self.mode else { return Ok(()) };
        for rejected in replaying.rejected.iter().filter(|each| each.target as usize == lookup.index) {
            if self.is_same_repair(&rejected.new, healed, found).await? {
                let candidate = Candidate::new(healed.into(), Some(text!("candidate-rejected")));
                let finding = text!("found-rejected-repair", element = healed);
                return Err(AttemptError::retry_among(vec![candidate], FailureKind::RepairRejected, finding));
            }
        }
        Ok(())
    }

    /// It reads the same, or it is what the step would act on had the repair been accepted.
    async fn is_same_repair(
        &self,
        rejected: &Locator,
        healed: &Locator,
        found: &Found,
    ) -> Result<bool, AttemptError> {
        let mut rejected = rejected.clone();
        for text in rejected.texts_mut() {
            // A name that the case no longer defines stays as it is written.
            if let Ok(expanded) = self.page.expand(&Template::new(text.as_str())) {
                *text = self.page.values.borrow().redactor().redact(&expanded);
            }
        }
        if rejected.reads_like(healed) {
            return Ok(true);
        }
        let located = self.ask_for(&found.frame, &rejected.element, Healing::Off).await?;
        Ok(rejected.is_in_frames_like(healed)
            && matches!(located, Located::Exact(control) if control.handle == found.control.handle))
    }
}
