//! Groups a step's requests into calls: a request and its retries, with a role, a verdict and the recorded counterpart.

use cuecast_protocol::{RequestOutcome, RequestProblem, RequestRole};
use url::Url;

use super::envelope::Verdict;
use super::exchange::Exchange;
use super::expectation::{Expectation, success_code};
use super::observer::Reader;
use super::purpose::is_same_site;
use super::traffic::Traffic;
use crate::host::Millis;

/// After these an app signs the request anew, so its retry may differ from it.
const SIGNING_FAILURES: [u16; 3] = [401, 403, 419];

/// These mean that something is broken. Other statuses below 500 are refusals.
const BROKEN_STATUSES: [u16; 4] = [404, 405, 408, 429];

#[derive(Clone, Debug)]
pub struct Call {
    /// The first attempt's request, with the last reply.
    pub outcome: RequestOutcome,
    /// The same call in the recording or, if its path has changed, the call that it replaces.
    pub recorded: Option<RequestOutcome>,
    /// An attempt that failed before one that did not.
    pub made_good: Option<RequestOutcome>,
    pub is_ignored: bool,
    /// The app can retry it, which it cannot do for a page load.
    pub may_be_retried: bool,
    pub began_at: Millis,
    /// When its first attempt was answered, or else began.
    pub first_at: Millis,
    /// When its latest attempt began, or was answered.
    pub last_at: Millis,
    pub is_being_retried: bool,
}

pub fn calls(traffic: &Traffic, expected: &Expectation, reader: &Reader<'_>, has_moved: bool) -> Vec<Call> {
    let readable =
        traffic.exchanges().iter().filter(|each| (reader.admits)(&each.page) && each.is_of_interest());
    let mut attempts: Vec<_> =
        readable.map(|exchange| (exchange, reader.mask_request(&exchange.outcome))).collect();
    let all_recorded = || expected.recorded.iter().flat_map(|outcome| &outcome.requests);
    let recorded: Vec<_> = all_recorded().filter(|request| request.role.is_the_steps_own()).collect();
    let mut missing = recorded.clone();
    missing.retain(|request| attempts.iter().all(|(_, made)| !made.is_same_call(request)));

    let has_other_write =
        attempts.iter().any(|(each, made)| made.role == RequestRole::Write && !each.may_be_analytics);
    let mut calls: Vec<(&Exchange, Call)> = Vec::new();
    for (exchange, mut outcome) in attempts.drain(..) {
        if let Some((_, call)) =
            calls.iter_mut().find(|(first, call)| is_retry(exchange, &outcome, first, call))
        {
            state_verdict(&mut outcome, exchange, call.recorded.as_ref(), expected, reader);
            call.retry(exchange, outcome);
            continue;
        }
        let same: Vec<_> =
            recorded.iter().copied().filter(|request| request.is_same_call(&outcome)).collect();
        let replaced = missing.iter().position(|request| same.is_empty() && request.role == outcome.role);
        let signs = Signs {
            is_recorded: !same.is_empty(),
            may_have_moved: replaced.is_some(),
            has_moved,
            has_other_write,
        };
        outcome.role = role_of(exchange, &outcome, traffic.is_polled(exchange), signs, expected, reader);
        let replaced =
            replaced.filter(|_| outcome.role.is_the_steps_own()).map(|index| missing.remove(index));
        let succeeded = same.iter().copied().find(|request| !request.has_failed()).or(replaced);
        state_verdict(&mut outcome, exchange, succeeded, expected, reader);
        let counterpart = succeeded.or(same.first().copied()).cloned();
        if !exchange.late || outcome.has_failed() || outcome.role == RequestRole::Poll {
            calls.push((exchange, Call::new(exchange, outcome, counterpart, expected)));
        }
    }
    // A step may make one call for several records, and the recording may have seen each go another way.
    let with_closest = |(_, call): (_, Call)| {
        let is_alike = |request: &&RequestOutcome| {
            request.is_same_call(&call.outcome) && went_alike(request, &call.outcome)
        };
        let closest =
            all_recorded().filter(is_alike).find(|each| each.has_failed() || each.role.is_the_steps_own());
        Call { recorded: closest.cloned().or(call.recorded), ..call }
    };
    calls.into_iter().map(with_closest).collect()
}

#[derive(Clone, Copy)]
struct Signs {
    /// The recording saw this step make the call.
    is_recorded: bool,
    /// A call of its kind that the recording saw has not been made.
    may_have_moved: bool,
    /// The step led to another page, which starts its polls.
    has_moved: bool,
    /// The step has a write that cannot be analytics.
    has_other_write: bool,
}

fn role_of(
    exchange: &Exchange,
    outcome: &RequestOutcome,
    is_polled_now: bool,
    Signs { is_recorded, may_have_moved, has_moved, has_other_write }: Signs,
    expected: &Expectation,
    reader: &Reader<'_>,
) -> RequestRole {
    if !outcome.role.is_the_steps_own() || !exchange.is_fetch() {
        return outcome.role;
    }
    if exchange.may_be_analytics && (has_other_write || expected.baseline.is_beacon(outcome)) {
        return RequestRole::Beacon;
    }
    let is_the_inputs = !outcome.delayed && !has_moved && (exchange.immediate || is_recorded);
    let was_polled = expected.baseline.is_polled(outcome) || exchange.is_named_like_a_poll;
    // Repeats of what the recording saw the step send once are the app's retries, unless an interval sends them.
    let is_polled =
        was_polled || is_polled_now && (!is_recorded || exchange.repeats || exchange.timers.has_interval);
    if is_polled && !is_the_inputs {
        return RequestRole::Poll;
    }
    let is_unforeseen = expected.recorded.is_some() && !is_recorded && !may_have_moved;
    let is_the_apps = (reader.admits)(exchange.url.as_str())
        || Url::parse(&exchange.page).is_ok_and(|page| is_same_site(&page, &exchange.url));
    match outcome.role {
        _ if exchange.late => RequestRole::Beacon,
        role if !is_unforeseen
            || expected.baseline.is_some_steps_own(outcome) && !exchange.timers.has_interval =>
        {
            role
        }
        _ if !is_the_apps => RequestRole::Beacon,
        // A slow poll, which the recording was too short to see.
        RequestRole::Read if outcome.delayed => RequestRole::Poll,
        role => role,
    }
}

/// Adds what the reply's body says of itself. `succeeded` is the same call where it did so at recording.
fn state_verdict(
    outcome: &mut RequestOutcome,
    exchange: &Exchange,
    succeeded: Option<&RequestOutcome>,
    expected: &Expectation,
    reader: &Reader<'_>,
) {
    let Some(envelope) = exchange.envelope.as_ref().filter(|_| outcome.problem.is_none()) else { return };
    let known_elsewhere = envelope.code().filter(|code| expected.baseline.success_codes.contains(*code));
    let verdict = envelope.verdict(succeeded.and_then(success_code).or(known_elsewhere));
    outcome.problem = (verdict == Verdict::Failure).then_some(RequestProblem::Body);
    outcome.code = envelope.kept_code(verdict).map(|code| reader.mask(&code));
    if verdict != Verdict::Success {
        outcome.message = envelope.message.as_deref().map(|message| reader.mask(message));
    }
}

/// Deleting the next record after one has failed is another call, and no retry.
fn is_retry(exchange: &Exchange, outcome: &RequestOutcome, first: &Exchange, call: &Call) -> bool {
    // A GraphQL client first sends a query by its hash, and then whole.
    let is_unknown_query = call.outcome.message.as_deref() == Some("PersistedQueryNotFound");
    let may_differ = is_signing_failure(&call.outcome) || is_unknown_query;
    let is_the_same = exchange.identity == first.identity
        || may_differ
            && exchange.url.path() == first.url.path()
            && outcome.operation == call.outcome.operation;
    call.outcome.has_failed() && exchange.started_at >= call.last_at && is_the_same
}

pub fn is_signing_failure(request: &RequestOutcome) -> bool {
    request.status.is_some_and(|status| SIGNING_FAILURES.contains(&status))
        || request.code.as_deref() == Some("401")
}

/// The app understood the request and said no.
pub fn is_refusal(request: &RequestOutcome) -> bool {
    match (request.problem, request.status) {
        (Some(RequestProblem::Body), _) => true,
        (Some(RequestProblem::Status), Some(status)) => status < 500 && !BROKEN_STATUSES.contains(&status),
        _ => false,
    }
}

/// Both were refused, both were broken, or neither failed.
pub fn went_alike(one: &RequestOutcome, other: &RequestOutcome) -> bool {
    one.has_failed() == other.has_failed() && is_refusal(one) == is_refusal(other)
}

impl Call {
    fn new(
        exchange: &Exchange,
        outcome: RequestOutcome,
        recorded: Option<RequestOutcome>,
        expected: &Expectation,
    ) -> Self {
        let ignored = &expected.baseline.ignored;
        Self {
            is_ignored: ignored.has_url(exchange.url.as_str())
                || outcome.message.as_deref().is_some_and(|message| ignored.has_message(message)),
            outcome,
            recorded,
            made_good: None,
            may_be_retried: !exchange.is_document(),
            began_at: exchange.started_at,
            first_at: exchange.answered_at.unwrap_or(exchange.started_at),
            last_at: exchange.answered_at.unwrap_or(exchange.started_at),
            is_being_retried: false,
        }
    }

    fn retry(&mut self, exchange: &Exchange, attempt: RequestOutcome) {
        self.last_at = exchange.answered_at.unwrap_or(exchange.started_at);
        self.is_being_retried = attempt.problem == Some(RequestProblem::Unanswered);
        if attempt.problem.is_none() || attempt.has_failed() {
            let attempt =
                RequestOutcome { role: self.outcome.role, delayed: self.outcome.delayed, ..attempt };
            let earlier = std::mem::replace(&mut self.outcome, attempt);
            self.made_good = (!self.outcome.has_failed()).then_some(earlier);
        }
    }

    pub fn is_the_steps_own(&self) -> bool {
        self.outcome.role.is_the_steps_own() && !self.is_ignored
    }

    /// The attempt that failed before a retry succeeded. `None` if the retry only needed a fresh token.
    pub fn failed_attempt(&self) -> Option<&RequestOutcome> {
        self.made_good.as_ref().filter(|first| !is_signing_failure(first))
    }
}
