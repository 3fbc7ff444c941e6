//! Makes step results.

use cuecast_protocol::{FailedRequest, Failure, FailureKind, KeptFile, ScreenshotId, StepResult, StepStatus};

use super::results::Results;
use crate::executor::{FailedFile, StepScreenshot, Trace};
use crate::host::{Host, Millis};

const MAX_NOTES: usize = 20;

impl<H: Host> Results<'_, H> {
    /// With the screenshots to try for it, best first. It is not redacted yet.
    pub(super) fn step_result(
        &self,
        index: usize,
        mut trace: Trace,
        failure: Option<Failure>,
        began_at: Millis,
    ) -> (StepResult, Vec<StepScreenshot>) {
        let screenshots = match &failure {
            None => [Some(trace.take_screenshot(self.page)), None],
            Some(failure) => [
                (failure.kind != FailureKind::Stopped).then(|| StepScreenshot::of_page(self.page)),
                trace.screenshot.take(),
            ],
        };
        self.keep_exceptions(index, trace.spelt_secret);
        let skip_reason = trace.skip_reason.filter(|_| failure.is_none());
        let status = match (&failure, &skip_reason) {
            (Some(_), _) => StepStatus::Failed,
            (None, Some(_)) => StepStatus::Skipped,
            (None, None) => StepStatus::Passed,
        };
        let result = StepResult {
            index: index as u32,
            status,
            skip_reason,
            duration_ms: self.page.host.now().saturating_sub(began_at) as u32,
            url: self.page.last_url.borrow().clone(),
            file: trace.file.map(|file| self.keep_file(file)),
            request: trace.request,
            log: trace.log,
            console_errors: self.console_errors(trace.spelt_secret),
            failed_requests: self.failed_requests(),
            failure,
            repairs: trace.repairs.into_iter().flatten().collect(),
            observed: trace.effects,
            warnings: trace.interruptions,
            answered_by: self.page.answered_by.get(),
            ..StepResult::default()
        };
        (result, screenshots.into_iter().flatten().collect())
    }

    fn keep_file(&self, FailedFile { name, contents }: FailedFile) -> KeptFile {
        let (id, bytes) = (ScreenshotId::from(self.page.host.random_id()), contents.len() as u32);
        self.reporter.upload_file(id.clone(), contents);
        KeptFile { id, name, bytes }
    }

    /// What has been logged, or has failed, since the step's result was first sent.
    pub(super) fn add_late_notes(&self, result: &mut StepResult) {
        let spelt_secret = self.page.activity().observer.hides_text;
        result.console_errors.extend(self.console_errors(spelt_secret));
        result.failed_requests.extend(self.failed_requests());
    }

    /// While a secret is typed key by key, a page may log any start of it, which no redactor would know.
    fn console_errors(&self, spelt_secret: bool) -> Vec<String> {
        let errors = std::mem::take(&mut self.page.activity().console_errors);
        let readable = errors.iter().filter(|(origin, _)| !spelt_secret && self.page.is_allowed(origin));
        readable.take(MAX_NOTES).map(|(_, text)| text.clone()).collect()
    }

    fn failed_requests(&self) -> Vec<FailedRequest> {
        let requests = self.page.activity().requests.take_failed();
        let readable = requests.into_iter().filter(|(page, _)| self.page.is_allowed(page));
        readable.take(MAX_NOTES).map(|(_, request)| request).collect()
    }
}
