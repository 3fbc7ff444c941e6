//! Skips an optional step whose element is not there once the page is at rest.

use cuecast_protocol::{Failure, FailureKind, Target, Text, text};

use super::find::Lookup;
use super::{InputState, StepRun, search};
use crate::host::{Host, Millis};
use crate::page::AttemptError;
use crate::page::probe::AwaitIdle;

/// The element must have been missing for this long, which is enough to search a list that draws only what is in view.
const STAYS_ABSENT: Millis = 400;
/// The page is at rest this long after its last input, load or request.
const QUIET: Millis = 700;
/// A page that never comes to rest, as with a long poll, is waited for only this long.
const RESTLESS_BUDGET: Millis = 3_000;

impl<H: Host> StepRun<'_, H> {
    /// Once input may have reached the page, the step can no longer be skipped.
    pub(super) fn may_be_skipped(&self) -> bool {
        self.step.optional
            && self.recording().is_none_or(|recording| !recording.needs_element)
            && self.trace().input == InputState::Unsent
    }

    /// Takes in one look for the step's element, which went wrong with `error` if at all.
    pub(super) async fn skip_if_absent(
        &self,
        lookup: &Lookup<'_>,
        error: Option<&AttemptError>,
    ) -> Result<(), AttemptError> {
        if lookup.index != 0 || !self.may_be_skipped() {
            return Ok(());
        }
        let since = self.trace().absent_since.take();
        let Some(AttemptError::Retry(failure)) = error else { return Ok(()) };
        if !self.shows_absence(&lookup.target, failure).await? {
            return Ok(());
        }
        self.trace().absent_since = since;
        self.skip_at_rest(text!("skipped-absent", target = lookup.written)).await
    }

    /// An element that has twins, is being redrawn, or may be in a frame that cannot be read yet, is not absent.
    async fn shows_absence(&self, target: &Target, failure: &Failure) -> Result<bool, AttemptError> {
        let doubts = [text!("found-replaced"), text!("found-frame-unloaded"), text!("found-frame-unusable")];
        if failure.kind != FailureKind::NotFound || doubts.contains(&failure.message) {
            return Ok(false);
        }
        Ok(match target {
            Target::Query(query) => !search(self.page, query).await?.skipped_own_frame,
            Target::Selectors(selectors) => {
                !self.count_by_selectors(selectors, false).await.is_ok_and(|count| count > 0)
            }
            Target::Locator(_) => true,
        })
    }

    /// For a step that has nothing to act on now. Ends its attempts if that has lasted and the page is at rest.
    pub(super) async fn skip_at_rest(&self, reason: Text) -> Result<(), AttemptError> {
        let now = self.page_time();
        let absent_for = now - *self.trace().absent_since.get_or_insert(now);
        let has_waited_enough = absent_for >= RESTLESS_BUDGET.min(self.wait / 2);
        if self.page.activity().leaving(self.now()).is_some()
            || !(has_waited_enough || (absent_for >= STAYS_ABSENT && self.is_at_rest().await?))
        {
            return Ok(());
        }
        // The element may be missing because the step before went wrong.
        self.executor.judge.judge(|line| self.log(line)).await?;
        self.trace().skip_reason = Some(reason.clone());
        Err(Failure::new(FailureKind::NotFound, reason).into())
    }

    async fn is_at_rest(&self) -> Result<bool, AttemptError> {
        let top = self.page.top_frame().await?;
        let idle = self.page.probe(&top.document, AwaitIdle { load_ms: 0, frames: 0 }).await?;
        let is_animating =
            idle.animations.iter().any(|each| each.changes_content() && each.remaining_ms.is_some());
        let (now, activity) = (self.now(), self.page.activity());
        let last_change = activity.step.committed_at.max(activity.requests.last_change()).unwrap_or(0);
        Ok(!is_animating
            && now >= last_change.max(activity.step.began_at) + QUIET
            && activity.requests.outstanding(now, &[]).is_empty())
    }
}
