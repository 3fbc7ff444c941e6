//! What differs from the recording, and is no reason to fail.

use cuecast_protocol::{
    RequestOutcome, RequestProblem, RequestRole, StepOutcome, Warning, WarningKind, text,
};

use super::calls::Call;
use super::expectation::Expectation;
use super::findings::result_of;
use super::observer::Observation;
use super::wording::reads_alike;

const MAX_WARNINGS: usize = 10;

pub fn warnings(seen: &Observation, expected: &Expectation) -> Vec<Warning> {
    let baseline = &expected.baseline;
    let is_new = |text: &&String| !baseline.notices.iter().any(|known| reads_alike(known, text));
    let mut all = Vec::new();
    for request in seen.calls.iter().filter_map(|call| troubled(call, seen, expected)) {
        all.push((
            WarningKind::FailedRequest,
            text!("differs-request", request = request, result = result_of(request)),
        ));
    }
    for text in seen.outcome.exceptions.iter().filter(|text| baseline.is_new_exception(text)) {
        all.push((WarningKind::Exception, text.into()));
    }
    if let Some(recorded) = &expected.recorded {
        for text in seen.outcome.notices.iter().filter(is_new) {
            let message = match recorded.notices.first() {
                Some(then) => text!("differs-notice", notice = text, recorded = then),
                None => text!("differs-new-notice", notice = text),
            };
            all.push((WarningKind::Notice, message));
        }
        for request in missing(recorded, seen, expected) {
            all.push((WarningKind::MissingRequest, text!("differs-missing-request", request = request)));
        }
    }
    let mut warnings = Vec::new();
    for warning in all.into_iter().map(|(kind, message)| Warning { kind, message }) {
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}

/// The attempt to warn about. A failed call of the step's own is not one if the step has a recording, since it then
/// fails the step.
fn troubled<'a>(call: &'a Call, seen: &Observation, expected: &Expectation) -> Option<&'a RequestOutcome> {
    let request = &call.outcome;
    let was_answered = call.recorded.as_ref().is_some_and(|recorded| recorded.status.is_some());
    let is_troubled = match request.problem {
        _ if call.is_ignored || expected.baseline.has_failed(request) => false,
        None => return call.failed_attempt(),
        // Leaving a page gives up all of its requests.
        Some(RequestProblem::Aborted | RequestProblem::Unanswered) => was_answered && !seen.has_moved,
        Some(_) => {
            !call.is_the_steps_own() || request.role == RequestRole::Script || expected.recorded.is_none()
        }
    };
    is_troubled.then_some(request)
}

fn missing<'a>(
    recorded: &'a StepOutcome,
    seen: &'a Observation,
    expected: &'a Expectation,
) -> impl Iterator<Item = &'a RequestOutcome> {
    recorded.requests.iter().filter(|request| {
        let is_made =
            |call: &Call| call.recorded.iter().chain([&call.outcome]).any(|each| each.is_same_call(request));
        let url = format!("{}{}", request.origin.as_ref().unwrap_or(&seen.origin), request.path);
        request.role.is_the_steps_own()
            && request.problem.is_none()
            && !request.delayed
            && !seen.calls.iter().any(is_made)
            && !expected.baseline.is_polled(request)
            && !expected.baseline.ignored.has_url(&url)
    })
}
