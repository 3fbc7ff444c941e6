//! Finds the element of a query that names a date.

use cuecast_elements::{Healing, Located, Purpose};
use cuecast_protocol::date::DEFAULT_FORMAT;
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, Day, Evidence, FailureKind, Query, ScopeKind, Target, Template, text};

use super::find::Lookup;
use super::{Found, StepRun};
use crate::host::Host;
use crate::page::AttemptError;

impl<H: Host> StepRun<'_, H> {
    /// `query` has its references expanded.
    pub(super) async fn find_minding_dates(
        &self,
        lookup: &Lookup<'_>,
        query: &Query,
    ) -> Result<Found, AttemptError> {
        if let (Target::Query(written), Action::Click { .. }) = (lookup.written, &self.step.action)
            && let Some(day) = written.day()
        {
            return Box::pin(self.find_day(lookup, day)).await;
        }
        let found = self.find_by_query(query).await?;
        self.refuse_other_month(lookup, &found).await?;
        Ok(found)
    }

    async fn find_day(&self, lookup: &Lookup<'_>, day: Day) -> Result<Found, AttemptError> {
        let mut evidence = Evidence::default();
        evidence.set_day(day);
        for text in evidence.texts_mut() {
            *text = self.page.expand(&Template::new(text.as_str()))?;
        }
        let mut frame = self.page.top_frame().await?;
        for other in self.page.frame_tree().await?.frames {
            if !matches!(
                self.ask_for(&other, &evidence, Healing::Off).await?,
                Located::Missing { turn: None, .. }
            ) {
                frame = other;
                break;
            }
        }
        let control = self.locate(lookup, &frame, &mut evidence, &mut Vec::new()).await?;
        Ok(Found { frame, control })
    }

    /// `{{$today+40:D}}` is also the number of a day in the month that the calendar happens to show.
    async fn refuse_other_month(&self, lookup: &Lookup<'_>, found: &Found) -> Result<(), AttemptError> {
        let texts: Vec<_> =
            lookup.written.clone().texts_mut().into_iter().map(|text| Template::new(text.as_str())).collect();
        let Some(named) = texts.iter().flat_map(Template::references).find_map(Reference::date) else {
            return Ok(());
        };
        let reference = Day::Relative(named.offset).written(DEFAULT_FORMAT);
        let date = self.page.expand(&reference)?;
        let seen = self.page.identify(&found.frame, found.control.handle, Purpose::Itself).await?.evidence;
        match seen.scope(ScopeKind::Month).filter(|month| !date.starts_with(&month.label())) {
            Some(month) => {
                let finding =
                    text!("found-other-month", month = month.label(), reference = reference.source());
                Err(AttemptError::retry(FailureKind::NotFound, finding))
            }
            None => Ok(()),
        }
    }
}
