//! Makes results and verdicts. Every text that came from a page is redacted here, on its way out.

use cuecast_protocol::runner::Outcome;
use cuecast_protocol::{Effects, FailedRequest, Failure, FailureKind, Slot, StepResult, StepStatus, Verdict};

use crate::executor::{StepScreenshot, Trace};
use crate::host::{Host, Millis};
use crate::page::Session;

const MAX_NOTES: usize = 20;
const MAX_NOTE_CHARS: usize = 1_000;

impl<H: Host> Session<'_, H> {
    pub fn report_verdict(&self, slot: Slot, verdict: Verdict, began_at: Millis) {
        self.outbox.push_outcome(Outcome::Case { slot, verdict, duration_ms: self.elapsed(began_at) });
    }

    /// With the screenshots to try for it, best first. It is not redacted yet.
    pub(super) fn step_result(
        &self,
        index: usize,
        mut trace: Trace,
        failure: Option<Failure>,
        began_at: Millis,
    ) -> (StepResult, Vec<StepScreenshot>) {
        let screenshots = match &failure {
            None => [Some(trace.take_screenshot(self)), None],
            Some(failure) => [
                (failure.kind != FailureKind::Stopped).then(|| StepScreenshot::of_page(self)),
                trace.screenshot.take(),
            ],
        };
        let result = StepResult {
            status: if failure.is_some() { StepStatus::Failed } else { StepStatus::Passed },
            duration_ms: self.elapsed(began_at),
            url: self.last_url.borrow().clone(),
            log: trace.log,
            console_errors: self.console_errors(trace.spelt_secret),
            failed_requests: self.failed_requests(),
            failure,
            repairs: trace.repairs.into_iter().flatten().collect(),
            observed: trace.effects,
            answered_by: self.answered_by.get(),
            ..self.skipped_step(index)
        };
        (result, screenshots.into_iter().flatten().collect())
    }

    pub(super) fn skipped_step(&self, index: usize) -> StepResult {
        StepResult {
            index: index as u32,
            status: StepStatus::Skipped,
            duration_ms: 0,
            url: String::new(),
            screenshot: None,
            log: Vec::new(),
            console_errors: Vec::new(),
            failed_requests: Vec::new(),
            failure: None,
            repairs: Vec::new(),
            observed: Effects::default(),
            warnings: Vec::new(),
            answered_by: None,
        }
    }

    /// What has been logged, or has failed, since the step's result was first sent.
    pub(super) fn add_late_notes(&self, result: &mut StepResult) {
        let spelt_secret = self.activity().observer.hides_text;
        result.console_errors.extend(self.console_errors(spelt_secret));
        result.failed_requests.extend(self.failed_requests());
    }

    pub(super) fn redact_result(&self, result: &mut StepResult) {
        let requests = result.failed_requests.iter_mut().map(|request| &mut request.url);
        let warnings = result.warnings.iter_mut().map(|warning| &mut warning.message);
        let lines = result.log.iter_mut().chain(&mut result.console_errors).chain([&mut result.url]);
        lines.chain(requests).chain(warnings).for_each(|text| *text = self.note(text));
        self.redact_effects(&mut result.observed);
    }

    pub fn redact_effects(&self, effects: &mut Effects) {
        effects.texts_mut().for_each(|text| *text = self.note(text));
    }

    /// While a secret is typed key by key, a page may log any start of it, which no redactor would know.
    fn console_errors(&self, spelt_secret: bool) -> Vec<String> {
        let errors = std::mem::take(&mut self.activity().console_errors);
        let readable =
            errors.iter().filter(|(origin, _)| !spelt_secret && self.policy.borrow().admit(origin).is_ok());
        readable.take(MAX_NOTES).map(|(_, text)| text.clone()).collect()
    }

    fn failed_requests(&self) -> Vec<FailedRequest> {
        let requests = self.activity().requests.take_failed();
        let readable = requests.into_iter().filter(|(page, _)| self.policy.borrow().admit(page).is_ok());
        readable.take(MAX_NOTES).map(|(_, request)| request).collect()
    }

    pub fn redact_failure(&self, mut failure: Failure) -> Failure {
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
