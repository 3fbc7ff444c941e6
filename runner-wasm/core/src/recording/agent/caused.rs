//! Tells an agent what its actions did to the page, so that it seldom needs a snapshot.

use cuecast_elements::snapshot::{self, Changes, Readiness};
use cuecast_protocol::{Caused, RequestOutcome, Text};

use super::Agent;
use crate::host::Host;
use crate::oracle::Expectation;
use crate::page::View;

/// Of each kind of message. The latest are kept.
const MAX_MESSAGES: usize = 10;

impl<H: Host> Agent<'_, H> {
    /// For the steps from the index `first` on. `None` if the page cannot be read.
    pub(super) async fn caused_from(&mut self, first: usize) -> Option<Caused> {
        let view = self.view_after_actions().await?;
        let Changes { appeared, is_cut, mut gone } = snapshot::changes(&self.seen.frames, &view.frames);
        if view.url != self.seen.url {
            gone.clear();
        }
        let outcomes = || self.steps.outcomes_from(first);
        let errors = outcomes().flat_map(|outcome| &outcome.errors).filter(|error| error.field.is_none());
        let alerts =
            errors.map(|error| error.message.clone()).chain(self.dialogs.iter().map(Text::to_string));
        let alerts = self.told(alerts);
        let mut notices = self.told(outcomes().flat_map(|outcome| outcome.notices.clone()));
        notices.retain(|notice| !alerts.contains(notice));
        let requests = outcomes().flat_map(|outcome| &outcome.requests);
        let failed = requests.filter(|request| request.role.is_the_steps_own() && request.has_failed());
        let mut invalid_fields =
            self.page.observe(&self.page.activity().observer, &Expectation::default(), false).present_errors;
        invalid_fields.retain(|error| error.field.is_some());
        let caused = Caused {
            url: view.short_url(),
            title: view.short_title(),
            loading: view.readiness() != Readiness::Drawn,
            appeared: view.masked(&appeared),
            is_cut,
            gone: self.told(gone.iter().map(|line| self.seen.masked(line))),
            notices,
            alerts,
            invalid_fields,
            failed_requests: self.told(failed.map(failure_of)),
            exceptions: self.told(outcomes().flat_map(|outcome| outcome.exceptions.clone())),
        };
        self.seen = view;
        Some(caused)
    }

    /// Only what the actions began to load is waited for, so that a page with a spinner does not slow every call.
    async fn view_after_actions(&self) -> Option<View> {
        let was_drawn = self.seen.readiness() == Readiness::Drawn;
        match self.view(None).await {
            Ok(view) if view.readiness() == Readiness::Drawn || (!was_drawn && view.url == self.seen.url) => {
                Some(view)
            }
            _ => self.await_app().await,
        }
    }

    /// Masked, since a later action may have made a secret of some part, and each only once.
    fn told(&self, texts: impl Iterator<Item = String>) -> Vec<String> {
        let mut told = Vec::new();
        for text in texts.map(|text| self.page.redact_message(text.into()).to_string()) {
            if !told.contains(&text) {
                told.push(text);
            }
        }
        told.split_off(told.len().saturating_sub(MAX_MESSAGES))
    }
}

fn failure_of(request: &RequestOutcome) -> String {
    let parts = [Some(request.to_string()), request.status.map(|it| it.to_string()), request.message.clone()];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
