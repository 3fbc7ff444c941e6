//! What is wrong with a step as it stands, and how long the app has to put each thing right.

use cuecast_protocol::{
    PageError, PageKind, RequestOutcome, RequestProblem, RequestRole, StepOutcome, Text, text,
};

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
/// How long to wait for a recorded notice. The recording listened for about as long.
const NOTICE_PATIENCE: Millis = 700;
const REFUSAL_PATIENCE: Millis = 2_000;

#[derive(Debug, PartialEq)]
pub struct Finding {
    /// What the step waits for meanwhile.
    pub awaited: Text,
    pub until: Millis,
    /// Why it fails then. Without one it goes on.
    pub failure: Option<Text>,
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
    subject: Text,
}

/// The most telling comes first.
pub fn findings(seen: &Observation, expected: &Expectation, times: Times) -> Vec<Finding> {
    let number = expected.number.clone().or(expected.index.map(|index| (index + 1).into()));
    let subject =
        number.map_or(text!("regressed-opening"), |number| text!("regressed-step", number = number));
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
    findings.extend(
        seen.awaits_body_since.map(|since| Finding::wait(text!("awaited-body"), since + BODY_PATIENCE)),
    );
    findings
}

impl Finding {
    fn wait(awaited: Text, until: Millis) -> Self {
        Self { awaited, until, failure: None }
    }

    fn or_fail(self, failure: Text) -> Self {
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
                (is_down && matches!(request.role, RequestRole::Write | RequestRole::Page)).then_some(None)?
            }
            (_, Some(recorded)) => is_worse(request, recorded)
                .then(|| Some(text!("recorded-result", result = contrast(recorded, request))))?,
            (_, None) if !request.has_failed() || self.expected.baseline.has_failed(request) => return None,
            // A page may load a script that it can do without. One that the input asks for is needed.
            (_, None)
                if request.role == RequestRole::Script
                    && self.seen.is_new_page
                    && self.seen.thrown.is_none() =>
            {
                return None;
            }
            (_, None) if request.role == RequestRole::Script => Some(text!("recorded-no-script-failure")),
            (_, None) => Some(text!("recorded-no-request")),
        };
        let until = match (call.may_be_retried, call.is_being_retried) {
            (false, _) => 0,
            (true, true) => call.first_at + times.wait,
            (true, false) => (call.last_at + RETRY_PATIENCE).min(call.first_at + times.wait),
        };
        let is_a_page = request.html && request.problem != Some(RequestProblem::Status);
        let now = if !is_a_page { result_of(request) } else { text!("reply-web-page") };
        let sent = text!("regressed-request", step = subject, request = request, result = now);
        let failure = Text::join("join-sentences", [sent].into_iter().chain(then));
        Some(Finding::wait(text!("awaited-retry", request = request), until).or_fail(failure))
    }

    /// A step cannot pass while one of its writes is unanswered.
    fn unanswered_write(&self, call: &Call) -> Option<Finding> {
        let (Self { subject, times, .. }, request) = (self, &call.outcome);
        if request.role != RequestRole::Write || request.problem != Some(RequestProblem::Unanswered) {
            return None;
        }
        let wait = |patience: Millis| {
            Finding::wait(text!("awaited-reply", request = request), call.first_at + patience.min(times.wait))
        };
        match call.recorded.as_ref().filter(|recorded| recorded.status.is_some()) {
            Some(recorded) => Some(wait(times.wait).or_fail(text!(
                "regressed-no-reply",
                step = subject,
                request = request,
                recorded = result_of(recorded)
            ))),
            // A new page may open a long poll.
            None if self.seen.has_moved => None,
            None => Some(wait(if self.expected.recorded.is_none() { times.wait } else { WRITE_PATIENCE })),
        }
    }

    fn wrong_page(&self, recorded: &StepOutcome) -> Option<Finding> {
        let Self { seen, subject, times, .. } = self;
        let kind = seen.outcome.page.filter(|kind| recorded.page != Some(*kind))?;
        // Do not blame a step that changed nothing for a kind of page that was already there before it.
        if seen.page_before == Some(kind) && !seen.has_moved && writes(recorded).next().is_none() {
            return None;
        }
        let failure = match kind {
            PageKind::Blank => text!("regressed-blank-page", step = subject),
            PageKind::Error => text!("regressed-error-page", step = subject),
            PageKind::SignIn => text!("regressed-sign-in-page", step = subject),
        };

        Some(Finding::wait(text!("awaited-app"), times.judged_from + times.wait).or_fail(failure))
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

        let failure = text!(
            if recorded.errors.is_empty() { "regressed-errors" } else { "regressed-other-errors" },
            step = subject,
            errors = showing(&new)
        );
        Some(Finding::wait(text!("awaited-error-gone"), until).or_fail(failure))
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
            Some((_, text)) => text!(
                "regressed-threw",
                step = subject,
                exception = text,
                request = write,
                recorded = result_of(write)
            ),
            None => text!("regressed-no-write", step = subject, request = write, recorded = result_of(write)),
        };
        let until = self.after_last_change(if write.delayed { times.wait } else { WRITE_PATIENCE });
        Some(Finding::wait(text!("awaited-request", request = write), until).or_fail(failure))
    }

    fn missing_download(&self, recorded: &StepOutcome) -> Option<Finding> {
        let failure = text!("regressed-no-download", step = &self.subject);
        (recorded.download && !self.seen.outcome.download).then(|| {
            Finding::wait(text!("awaited-download"), self.after_last_change(self.times.wait)).or_fail(failure)
        })
    }

    fn accepted_refusal(&self, recorded: &StepOutcome) -> Option<Finding> {
        let Self { seen, expected, subject, .. } = self;
        let is_an_answer = |error: &&PageError| !expected.baseline.is_banner(error);
        let is_still_refused = seen.outcome.errors.iter().any(|error| is_an_answer(&error))
            || seen.calls.iter().any(|call| call.is_the_steps_own() && is_refusal(&call.outcome));
        if is_still_refused || recorded.notices.iter().any(|notice| seen.outcome.notices.contains(notice)) {
            return None;
        }
        let (acceptance, refusal) = match seen.calls.iter().find(|call| self.was_refused(call)) {
            Some(Call { outcome, recorded: Some(then), .. }) => (sending(outcome), result_of(then)),
            _ => {
                let acceptance = self.acceptance(recorded)?;
                let errors: Vec<_> = self.refusing_errors(recorded).filter(is_an_answer).collect();
                errors.first()?;
                (acceptance, showing(&errors))
            }
        };
        let failure = text!("regressed-accepted", step = subject, acceptance = acceptance, refusal = refusal);
        Some(
            Finding::wait(text!("awaited-refusal"), self.after_last_change(REFUSAL_PATIENCE))
                .or_fail(failure),
        )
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
    fn acceptance(&self, recorded: &StepOutcome) -> Option<Text> {
        self.expected.index?;
        let write = writes(&self.seen.outcome).find(|write| write.problem.is_none());
        let notice = self.seen.outcome.notices.first().filter(|_| recorded.notices.is_empty());
        let notice = notice.filter(|text| tone(text) == Tone::Success);
        write.map(sending).or(notice.map(|text| text!("did-show", notice = text)))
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

    /// Waits for a recorded notice, since an error may appear instead and the next step must not act before that.
    fn missing_notice(&self, recorded: &StepOutcome) -> Option<Finding> {
        let shows_any = |outcome: &StepOutcome| !outcome.errors.is_empty() || !outcome.notices.is_empty();
        (shows_any(recorded) && !shows_any(&self.seen.outcome))
            .then(|| Finding::wait(text!("awaited-notice"), self.after_last_change(NOTICE_PATIENCE)))
    }
}

fn is_worse(now: &RequestOutcome, then: &RequestOutcome) -> bool {
    match (now.has_failed(), then.has_failed()) {
        (true, false) => true,
        (true, true) => is_refusal(then) && (!is_refusal(now) || has_come_to_crash(now, then)),
        // As when a session has ended, or a server answers every unknown path with the app's page. An app that
        // fetches its own page, to look for an update, gets what the tab got.
        (false, _) => now.html && !then.html && then.problem.is_none() && then.role != RequestRole::Page,
    }
}

/// In a reply with status 200, only the code or the message tells a crash from a refusal. Some apps refuse with the
/// code 500.
fn has_come_to_crash(now: &RequestOutcome, then: &RequestOutcome) -> bool {
    let has_its_code =
        |request: &RequestOutcome| matches!(request.code.as_deref().map(str::parse), Some(Ok(500..=599)));
    let has_its_words = |request: &RequestOutcome| request.message.as_deref().is_some_and(tells_of_a_crash);
    has_its_code(now) && !has_its_code(then) || has_its_words(now) && !has_its_words(then)
}

/// Completes "It ...".
pub(super) fn result_of(request: &RequestOutcome) -> Text {
    let status = request.status.unwrap_or_default();
    let reply = match (request.problem, &request.code) {
        (Some(RequestProblem::Network), _) => {
            return text!("reply-disconnected", cause = request.message.as_deref().unwrap_or_default());
        }
        (Some(RequestProblem::Aborted), _) => return text!("reply-aborted"),
        (Some(RequestProblem::Unanswered), _) => return text!("reply-pending"),
        (Some(RequestProblem::Body), Some(code)) => text!("reply-error-code", status = status, code = code),
        (Some(RequestProblem::Body), None) => text!("reply-error", status = status),
        (None, Some(code)) => text!("reply-code", status = status, code = code),
        (Some(RequestProblem::Status) | None, _) => text!("reply-status", status = status),
    };
    match &request.message {
        Some(message) => text!("reply-with-message", reply = reply, message = message),
        None => reply,
    }
}

/// Completes "It ...".
fn sending(request: &RequestOutcome) -> Text {
    text!("did-send", request = request, result = result_of(request))
}

/// [`result_of`] the recording, so that it differs from that of `now`.
fn contrast(then: &RequestOutcome, now: &RequestOutcome) -> Text {
    match now.problem {
        _ if !then.is_same_call(now) => sending(then),
        Some(RequestProblem::Body) if then.code.is_none() && then.problem.is_none() => {
            text!("reply-without-error", reply = result_of(then))
        }
        None => text!("reply-with-data", reply = result_of(then)),
        _ => result_of(then),
    }
}

/// Completes "Step 4 ...".
fn showing(errors: &[&PageError]) -> Text {
    let quoted = |text: &String| text!("in-quotes", text = text);
    let field = |error: &&PageError| {
        let label = error.field.as_ref()?;
        let name = if label.is_empty() { text!("invalid-unlabelled") } else { quoted(label) };
        let message = &error.message;
        Some(if message.is_empty() {
            name
        } else {
            text!("invalid-with-message", field = name, message = message)
        })
    };
    let fields: Vec<_> = errors.iter().filter_map(field).collect();
    let notices = errors.iter().filter(|error| error.field.is_none());
    let notices: Vec<_> = notices.map(|error| quoted(&error.message)).collect();
    let parts = [
        (!notices.is_empty()).then(|| text!("did-show-errors", errors = Text::join("join-comma", notices))),
        (!fields.is_empty()).then(|| {
            text!("did-invalidate", count = fields.len(), fields = Text::join("join-comma", fields))
        }),
    ];
    Text::join("join-results", parts.into_iter().flatten())
}
