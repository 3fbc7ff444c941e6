//! Puts results in the outbox. Every text that came from a page is redacted here, on its way out.

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{FailedRequest, Failure, FailureKind, Slot, StepResult, StepStatus, Verdict};

use crate::executor::{Showing, Trace};
use crate::host::{Host, Millis};
use crate::session::Session;

const MAX_NOTES: usize = 20;
const MAX_NOTE_CHARS: usize = 1_000;

impl<H: Host> Session<'_, H> {
    pub(super) fn report_verdict(&self, slot: Slot, verdict: Verdict, began_at: Millis) {
        self.outbox.push_outcome(Outcome::Case { slot, verdict, duration_ms: self.elapsed(began_at) });
    }

    /// Takes stock at once. What it returns queues the result when the picture is there, so the next step can begin.
    pub(super) fn report_step(
        &self,
        slot: Slot,
        index: usize,
        mut trace: Trace,
        failure: Option<Failure>,
        began_at: Millis,
    ) -> impl Future<Output = ()> {
        let (duration_ms, answered_by) = (self.elapsed(began_at), self.answered_by.get());
        let showings = match &failure {
            None => [Some(trace.take_showing(self)), None],
            Some(failure) => {
                [(failure.kind != FailureKind::Stopped).then(|| Showing::of_page(self)), trace.showing.take()]
            }
        };
        let mut result = StepResult {
            index: index as u32,
            status: if failure.is_some() { StepStatus::Failed } else { StepStatus::Passed },
            duration_ms,
            url: self.note(&self.last_url.borrow()),
            picture: None,
            log: trace.log.iter().map(|line| self.note(line)).collect(),
            console_errors: self.console_errors(trace.spelt_secret),
            failed_requests: self.failed_requests(),
            failure,
            repairs: trace.repairs.into_iter().flatten().collect(),
            answered_by,
        };
        async move {
            for showing in showings.into_iter().flatten() {
                if result.picture.is_none() {
                    result.picture = showing.keep(self).await;
                }
            }
            self.outbox.push_outcome(Outcome::Step { slot, result: Box::new(result) });
        }
    }

    pub(super) fn report_skipped_step(&self, slot: Slot, index: usize) {
        let result = StepResult {
            index: index as u32,
            status: StepStatus::Skipped,
            duration_ms: 0,
            url: String::new(),
            picture: None,
            log: Vec::new(),
            console_errors: Vec::new(),
            failed_requests: Vec::new(),
            failure: None,
            repairs: Vec::new(),
            answered_by: None,
        };
        self.outbox.push_outcome(Outcome::Step { slot, result: Box::new(result) });
    }

    /// While a secret is typed key by key, a page may log any start of it, which no redactor would know.
    fn console_errors(&self, spelt_secret: bool) -> Vec<String> {
        let errors = std::mem::take(&mut self.activity().console_errors);
        let readable =
            errors.iter().filter(|(origin, _)| !spelt_secret && self.policy.borrow().admit(origin).is_ok());
        readable.take(MAX_NOTES).map(|(_, text)| self.note(text)).collect()
    }

    fn failed_requests(&self) -> Vec<FailedRequest> {
        let requests = self.activity().requests.take_failed();
        let readable = requests.into_iter().filter(|(page, _)| self.policy.borrow().admit(page).is_ok());
        readable
            .take(MAX_NOTES)
            .map(|(_, request)| FailedRequest { url: self.note(&request.url), ..request })
            .collect()
    }

    pub(super) fn redact_failure(&self, mut failure: Failure) -> Failure {
        let candidates = failure
            .candidates
            .iter_mut()
            .flat_map(|each| std::iter::once(&mut each.description).chain(&mut each.rejected));
        for text in
            candidates.chain([&mut failure.message]).chain(&mut failure.expected).chain(&mut failure.actual)
        {
            *text = self.note(text);
        }
        failure
    }

    /// Masked first and cut second, so that no part of a secret survives the cut.
    fn note(&self, text: &str) -> String {
        self.redact(text).chars().take(MAX_NOTE_CHARS).collect()
    }

    fn elapsed(&self, since: Millis) -> u32 {
        self.host.now().saturating_sub(since) as u32
    }
}
