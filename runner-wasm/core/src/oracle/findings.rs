//! What is wrong with a step as it stands, and how long the app has to put each thing right.

use cuecast_protocol::{PageError, PageKind, RequestOutcome, RequestProblem, RequestRole, StepOutcome};

use super::calls::{Call, is_refusal};
use super::envelope::is_success_code;
use super::expectation::{Expectation, is_among, writes};
use super::observer::Observation;
use super::traffic::BODY_PATIENCE;
use super::wording::{Tone, tells_of_a_crash, tone};
use crate::host::Millis;

/// Libraries try again after one, two and four seconds.
const RETRY_PATIENCE: Millis = 5_000;
/// For a write that no timer sent at recording, and for the reply to one that got none then.
const WRITE_PATIENCE: Millis = 3_000;
/// For a notice that the recording saw, which listened for about as long.
const NOTICE_PATIENCE: Millis = 700;
const REFUSAL_PATIENCE: Millis = 2_000;

#[derive(Debug, PartialEq)]
pub struct Finding {
    /// What the step waits for meanwhile.
    pub awaited: String,
    pub until: Millis,
    /// Why it fails then. Without one it goes on.
    pub failure: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Times {
    pub now: Millis,
    pub input_at: Millis,
    /// When the page last loaded, or one of the step's requests began or ended.
    pub last_change: Millis,
    /// When this judging began.
    pub judged_from: Millis,
    /// The step's wait, which bounds each patience.
    pub wait: Millis,
}

struct Judge<'a> {
    seen: &'a Observation,
    expected: &'a Expectation,
    times: Times,
    subject: String,
}

/// The most telling comes first.
pub fn findings(seen: &Observation, expected: &Expectation, times: Times) -> Vec<Finding> {
    let subject =
        expected.index.map_or("Opening the start page".into(), |index| format!("Step {}", index + 1));
    let judge = Judge { seen, expected, times, subject };
    let own = || seen.calls.iter().filter(|call| call.is_the_steps_own());
    let mut findings: Vec<_> = own().filter_map(|call| judge.failed_call(call)).collect();
    if let Some(recorded) = &expected.recorded {
        let checks = [
            Judge::wrong_page,
            Judge::new_errors,
            Judge::missing_write,
            Judge::missing_download,
            Judge::accepted_refusal,
            Judge::missing_notice,
        ];
        findings.extend(checks.into_iter().filter_map(|check| check(&judge, recorded)));
    }
    findings.extend(own().filter_map(|call| judge.unanswered_write(call)));
    findings
        .extend(seen.awaits_body_since.map(|since| Finding::wait("a reply's body", since + BODY_PATIENCE)));
    findings
}

impl Finding {
    fn wait(awaited: impl Into<String>, until: Millis) -> Self {
        Self { awaited: awaited.into(), until, failure: None }
    }

    fn or_fail(self, failure: String) -> Self {
        Self { failure: Some(failure), ..self }
    }
}

impl Judge<'_> {
    fn after_last_change(&self, patience: Millis) -> Millis {
        let Times { input_at, last_change, wait, .. } = self.times;
        last_change.min(input_at + wait) + patience.min(wait)
    }

    fn failed_call(&self, call: &Call) -> Option<Finding> {
        let (Self { subject, times, .. }, request) = (self, &call.outcome);
        let then = match (&self.expected.recorded, &call.recorded) {
            _ if !self.expected.is_replay => return None,
            (None, _) => {
                let is_down = request.problem == Some(RequestProblem::Network) || request.status >= Some(500);
                (is_down && matches!(request.role, RequestRole::Write | RequestRole::Page))
                    .then(String::new)?
            }
            (_, Some(recorded)) => is_worse(request, recorded)
                .then(|| format!(" At recording it {}.", contrast(recorded, request)))?,
            (_, None) if !request.has_failed() || self.expected.baseline.has_failed(request) => return None,
            // A page may load a script that it can do without. One that the input asks for is needed.
            (_, None)
                if request.role == RequestRole::Script
                    && self.seen.is_new_page
                    && self.seen.thrown.is_none() =>
            {
                return None;
            }
            (_, None) if request.role == RequestRole::Script => " At recording no script failed.".into(),
            (_, None) => " The recording made no such request.".into(),
        };
        let until = match (call.may_be_retried, call.is_being_retried) {
            (false, _) => 0,
            (true, true) => call.first_at + times.wait,
            (true, false) => (call.last_at + RETRY_PATIENCE).min(call.first_at + times.wait),
        };
        let is_a_page = request.html && request.problem != Some(RequestProblem::Status);
        let now = if !is_a_page { result_of(request) } else { "answered with a web page".into() };
        let failure = format!("{subject} sent {request}, which {now}.{then}");
        Some(Finding::wait(format!("the app to try {request} again"), until).or_fail(failure))
    }

    /// Green must not rest on a write whose end nobody saw.
    fn unanswered_write(&self, call: &Call) -> Option<Finding> {
        let (Self { subject, times, .. }, request) = (self, &call.outcome);
        if request.role != RequestRole::Write || request.problem != Some(RequestProblem::Unanswered) {
            return None;
        }
        let wait =
            |patience: Millis| Finding::wait(request.to_string(), call.first_at + patience.min(times.wait));
        match call.recorded.as_ref().filter(|recorded| recorded.status.is_some()) {
            Some(recorded) => Some(wait(times.wait).or_fail(format!(
                "{subject} sent {request}, which got no reply in time. At recording it {}.",
                result_of(recorded)
            ))),
            // A new page may open a long poll.
            None if self.seen.has_moved => None,
            None => Some(wait(if self.expected.recorded.is_none() { times.wait } else { WRITE_PATIENCE })),
        }
    }

    fn wrong_page(&self, recorded: &StepOutcome) -> Option<Finding> {
        let Self { seen, subject, times, .. } = self;
        let kind = seen.outcome.page.filter(|kind| recorded.page != Some(*kind))?;
        // A step that changed nothing, on a page that only this run takes for such a page, is not to blame.
        if seen.page_before == Some(kind) && !seen.has_moved && writes(recorded).next().is_none() {
            return None;
        }
        let what = match kind {
            PageKind::Blank => "left the page blank",
            PageKind::Error => "led to an error page",
            PageKind::SignIn => "ended at a sign-in page",
        };
        let failure = format!("{subject} {what}. At recording it did not.");
        Some(Finding::wait("the page to show the app", times.judged_from + times.wait).or_fail(failure))
    }

    fn new_errors(&self, recorded: &StepOutcome) -> Option<Finding> {
        let Self { seen, expected, subject, times } = self;
        let is_foreseen = |error: &PageError| {
            [&recorded.errors, &expected.carried.owed_errors, &expected.next_errors]
                .into_iter()
                .any(|errors| is_among(error, errors))
                || expected.baseline.is_banner(error)
                || expected.baseline.has_field_error(error)
        };
        let is_left_over = |error: &&PageError| {
            is_among(error, &expected.carried.invalid_fields) && !is_among(error, &seen.outcome.errors)
        };
        let shown = seen.outcome.errors.iter().chain(seen.present_errors.iter().filter(is_left_over));
        let new: Vec<_> = shown
            .filter(|error| !(is_foreseen(error) || expected.is_mid_form && error.field.is_some()))
            .collect();
        // A refusal may be put in other words, or shown in another way.
        let is_reworded =
            |error| !expected.baseline.is_banner(error) && !is_among(error, &seen.outcome.errors);
        if new.is_empty() || recorded.errors.iter().any(is_reworded) || writes(recorded).any(is_refusal) {
            return None;
        }
        let is_sure = new.iter().any(|error| seen.sure_errors.contains(error));
        let until = if is_sure { 0 } else { (times.now + 1).min(times.judged_from + REFUSAL_PATIENCE) };
        let then = if recorded.errors.is_empty() { "there was no error" } else { "it did not" };
        let failure = format!("{subject} {}. At recording {then}.", showing(&new));
        Some(Finding::wait("an error to go away", until).or_fail(failure))
    }

    fn missing_write(&self, recorded: &StepOutcome) -> Option<Finding> {
        let Self { seen, expected, subject, times } = self;
        let is_due = |write: &&RequestOutcome| {
            let url = format!("{}{}", write.origin.as_ref().unwrap_or(&seen.origin), write.path);
            !write.has_failed()
                && !expected.baseline.is_polled(write)
                && !expected.baseline.ignored.has_url(&url)
        };
        let made = || seen.calls.iter().map(|call| &call.outcome).chain(&expected.carried.early_writes);
        let write =
            writes(recorded).filter(is_due).find(|write| !made().any(|made| made.is_same_call(write)))?;
        // It has moved or been merged, unless the page threw before it got that far.
        let is_recorded = |made: &RequestOutcome| writes(recorded).any(|write| write.is_same_call(made));
        let stands_in = |call: &Call| match &seen.thrown {
            Some((at, _)) => {
                call.outcome.role == RequestRole::Write && !is_recorded(&call.outcome) && call.began_at < *at
            }
            None => call.outcome.role == RequestRole::Write,
        };
        if seen.calls.iter().any(stands_in) || seen.thrown.is_none() && made().any(is_recorded) {
            return None;
        }
        let failure = match &seen.thrown {
            Some((_, text)) => format!(
                "{subject} threw \"{text}\", and did not send {write}. At recording that {}.",
                result_of(write)
            ),
            None => format!(
                "{subject} sent nothing that could change data. At recording it sent {write}, which {}.",
                result_of(write)
            ),
        };
        let until = self.after_last_change(if write.delayed { times.wait } else { WRITE_PATIENCE });
        Some(Finding::wait(format!("{write} to begin"), until).or_fail(failure))
    }

    fn missing_download(&self, recorded: &StepOutcome) -> Option<Finding> {
        let failure = format!("{} brought no download. At recording it did.", self.subject);
        (recorded.download && !self.seen.outcome.download)
            .then(|| Finding::wait("a download", self.after_last_change(self.times.wait)).or_fail(failure))
    }

    fn accepted_refusal(&self, recorded: &StepOutcome) -> Option<Finding> {
        let Self { seen, expected, subject, .. } = self;
        let is_an_answer = |error: &&PageError| !expected.baseline.is_banner(error);
        let is_still_refused = seen.outcome.errors.iter().any(|error| is_an_answer(&error))
            || seen.calls.iter().any(|call| call.is_the_steps_own() && is_refusal(&call.outcome));
        if is_still_refused || recorded.notices.iter().any(|notice| seen.outcome.notices.contains(notice)) {
            return None;
        }
        let failure = match seen.calls.iter().find(|call| self.was_refused(call)) {
            Some(Call { outcome, recorded: Some(then), .. }) => format!(
                "{subject} sent {outcome}, which {}. At recording the app refused it: it {}.",
                result_of(outcome),
                result_of(then)
            ),
            _ => {
                let acceptance = self.acceptance(recorded)?;
                let errors: Vec<_> = self.refusing_errors(recorded).filter(is_an_answer).collect();
                errors.first()?;
                format!("{subject} {acceptance}. At recording the app refused it: it {}.", showing(&errors))
            }
        };
        Some(Finding::wait("the app to refuse", self.after_last_change(REFUSAL_PATIENCE)).or_fail(failure))
    }

    fn was_refused(&self, call: &Call) -> bool {
        let (now, Some(then)) = (&call.outcome, &call.recorded) else { return false };
        let is_now_a_success = now.code.as_deref().is_some_and(is_success_code) && now.code != then.code;
        let was_refused = match now.role {
            RequestRole::Write => {
                is_refusal(then) || then.message.is_some() && then.problem.is_none() && is_now_a_success
            }
            // A start page asks who is signed in, which depends on the browser.
            RequestRole::Read if self.expected.index.is_none() => false,
            _ => matches!(then.status, Some(401 | 403)),
        };
        was_refused && now.problem.is_none() && call.is_the_steps_own()
    }

    /// What shows that the app has taken the input.
    fn acceptance(&self, recorded: &StepOutcome) -> Option<String> {
        self.expected.index?;
        let write = writes(&self.seen.outcome).find(|write| write.problem.is_none());
        let notice = self.seen.outcome.notices.first().filter(|_| recorded.notices.is_empty());
        let notice = notice.filter(|text| tone(text) == Tone::Success);
        let sent = write.map(|write| format!("sent {write}, which {}", result_of(write)));
        sent.or(notice.map(|text| format!("showed \"{text}\"")))
    }

    /// The recorded errors that refused this step's input, and that the page does not show now.
    fn refusing_errors<'r>(&'r self, recorded: &'r StepOutcome) -> impl Iterator<Item = &'r PageError> {
        let Self { seen, expected, .. } = self;
        // A notice beside a failed read is about that.
        let is_explained = recorded.requests.iter().any(|each| each.has_failed() && !is_refusal(each));
        let own = recorded.errors.iter().filter(move |error| error.field.is_some() || !is_explained);
        // A field that was found invalid as it was typed kept a later step from sending its form.
        let has_sent_nothing = writes(recorded).next().is_none() && recorded.notices.is_empty();
        let earlier = expected
            .carried
            .owed_errors
            .iter()
            .filter(move |error| has_sent_nothing && error.field.is_some());
        let is_gone = |error: &&PageError| {
            !is_among(error, &seen.present_errors) && !is_among(error, &expected.carried.early_errors)
        };
        own.chain(earlier).filter(is_gone)
    }

    /// An error may come in its place, and the next step must not act before that.
    fn missing_notice(&self, recorded: &StepOutcome) -> Option<Finding> {
        let shows_any = |outcome: &StepOutcome| !outcome.errors.is_empty() || !outcome.notices.is_empty();
        (shows_any(recorded) && !shows_any(&self.seen.outcome))
            .then(|| Finding::wait("a notice", self.after_last_change(NOTICE_PATIENCE)))
    }
}

fn is_worse(now: &RequestOutcome, then: &RequestOutcome) -> bool {
    match (now.has_failed(), then.has_failed()) {
        (true, false) => true,
        (true, true) => is_refusal(then) && (!is_refusal(now) || has_come_to_crash(now, then)),
        // As when a session has ended, or a server answers every unknown path with the app's page.
        (false, _) => now.html && !then.html && then.problem.is_none(),
    }
}

/// Inside a 200, a crash looks like a refusal but for its code or its words. Some apps refuse with the code 500.
fn has_come_to_crash(now: &RequestOutcome, then: &RequestOutcome) -> bool {
    let has_its_code =
        |request: &RequestOutcome| matches!(request.code.as_deref().map(str::parse), Some(Ok(500..=599)));
    let has_its_words = |request: &RequestOutcome| request.message.as_deref().is_some_and(tells_of_a_crash);
    has_its_code(now) && !has_its_code(then) || has_its_words(now) && !has_its_words(then)
}

/// Completes "It ...".
pub(super) fn result_of(request: &RequestOutcome) -> String {
    let status = request.status.unwrap_or_default();
    let message = request.message.as_ref().map(|message| format!(" \"{message}\"")).unwrap_or_default();
    match (request.problem, &request.code) {
        (Some(RequestProblem::Network), _) => {
            format!("lost its connection ({})", request.message.as_deref().unwrap_or_default())
        }
        (Some(RequestProblem::Body), Some(code)) => {
            format!("answered {status} with the error code {code}{message}")
        }
        (Some(RequestProblem::Body), None) => format!("answered {status} with an error{message}"),
        (Some(RequestProblem::Aborted), _) => "was aborted".into(),
        (Some(RequestProblem::Unanswered), _) => "had no reply yet".into(),
        (None, Some(code)) => format!("answered {status} with the code {code}{message}"),
        (Some(RequestProblem::Status) | None, _) => format!("answered {status}{message}"),
    }
}

/// [`result_of`] the recording, so that it differs from that of `now`.
fn contrast(then: &RequestOutcome, now: &RequestOutcome) -> String {
    let result = result_of(then);
    match now.problem {
        _ if !then.is_same_call(now) => format!("sent {then}, which {result}"),
        Some(RequestProblem::Body) if then.code.is_none() && then.problem.is_none() => {
            result + " with no error"
        }
        None => result + " with data",
        _ => result,
    }
}

/// Completes "Step 4 ...".
fn showing(errors: &[&PageError]) -> String {
    let field = |error: &&PageError| {
        let label = error.field.as_ref()?;
        let name = if label.is_empty() { "one with no label".into() } else { format!("\"{label}\"") };
        Some(if error.message.is_empty() { name } else { format!("{name} ({})", error.message) })
    };
    let fields: Vec<_> = errors.iter().filter_map(field).collect();
    let notices = errors.iter().filter(|error| error.field.is_none());
    let notices: Vec<_> = notices.map(|error| format!("\"{}\"", error.message)).collect();
    let parts = [
        (!notices.is_empty()).then(|| format!("showed the error {}", notices.join(", "))),
        (fields.len() == 1).then(|| format!("left a field invalid: {}", fields[0])),
        (fields.len() > 1).then(|| format!("left {} fields invalid: {}", fields.len(), fields.join(", "))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" and ")
}
