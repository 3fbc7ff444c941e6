//! Gathers what a step sets off, and makes an outcome of it.

use cuecast_protocol::{MASK, PageError, PageKind, RequestOutcome, RequestRole, StepOutcome};
use percent_encoding::percent_decode_str;
use url::Url;

use super::calls::{Call, calls, went_alike};
use super::choices::MAX_KEPT_CHOICES;
use super::exchange::Exchange;
use super::expectation::Expectation;
use super::ignored::Ignored;
use super::proof::Held;
use super::purpose::is_same_site;
use super::screen::{Looks, Screen};
use super::traffic::Traffic;
use crate::host::{Millis, NewRequest, TabId};

const MAX_REQUESTS: usize = 60;
const MAX_TEXTS: usize = 10;
const MAX_TEXT_CHARS: usize = 200;

#[derive(Default)]
pub struct Observer {
    pub traffic: Traffic,
    pub screen: Screen,
    /// With the origin that threw each, and when.
    exceptions: Vec<(String, String, Millis)>,
    pub download: bool,
    /// The step types a secret key by key, so any text may hold a start of it, which no redactor would know.
    pub hides_text: bool,
}

/// What may be read of a page.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// Whether a URL is on an allowed origin.
    pub admits: &'a dyn Fn(&str) -> bool,
    pub redact: &'a dyn Fn(&str) -> String,
}

/// A step's outcome so far, with what judging it needs besides.
#[derive(Default)]
pub struct Observation {
    pub outcome: StepOutcome,
    pub(super) calls: Vec<Call>,
    /// Those of the outcome's errors that have stood for long enough to be sure of.
    pub(super) sure_errors: Vec<PageError>,
    /// Those on the page now, whenever they came.
    pub present_errors: Vec<PageError>,
    pub(super) page_before: Option<PageKind>,
    pub(super) has_moved: bool,
    pub(super) is_new_page: bool,
    /// The first exception that the recording did not see, and when it was thrown.
    pub(super) thrown: Option<(Millis, String)>,
    pub(super) awaits_body_since: Option<Millis>,
    /// The page's origin, which a recorded request's URL leaves out.
    pub(super) origin: String,
}

impl Observer {
    pub fn begin_step(&mut self) {
        self.traffic.begin_step();
        self.screen.begin_step();
        self.exceptions.clear();
        (self.download, self.hides_text) = (false, false);
    }

    /// `looks` are those of every frame, and `replies` the bodies that were asked for, each by its id.
    pub fn take_in(&mut self, now: Millis, looks: Option<Looks>, replies: Vec<(String, String)>) {
        looks.into_iter().for_each(|looks| self.screen.take_in(now, looks));
        replies.iter().for_each(|(id, text)| self.traffic.read(now, id, text));
    }

    /// Attributes what the page shows now to the step, and nothing that it sends from now on.
    pub fn stop_listening(&mut self) {
        self.traffic.listen(false);
        self.screen.keep_present();
    }

    pub fn note_exception(&mut self, at: Millis, origin: &str, text: &str) {
        if self.exceptions.len() < MAX_TEXTS && self.exceptions.iter().all(|(_, known, _)| known != text) {
            self.exceptions.push((origin.to_owned(), text.to_owned(), at));
        }
    }

    /// `has_moved` is whether the step has led to another URL or tab.
    pub fn observe(
        &self,
        expected: &Expectation,
        reader: Reader<'_>,
        has_moved: bool,
        origin: String,
    ) -> Observation {
        let hidden = |_: &str| "*".to_owned();
        let reader = if self.hides_text { Reader { redact: &hidden, ..reader } } else { reader };
        let ignored = &expected.baseline.ignored;
        let calls = calls(&self.traffic, expected, &reader, has_moved);
        let errors = || self.screen.errors().filter(|(error, _)| !ignored.has_message(&error.message));
        let mask_error = |error: &PageError| reader.mask_error(error);
        let notices = self.screen.notices().filter(|text| !ignored.has_message(text));
        let exceptions = self
            .exceptions
            .iter()
            .filter(|(origin, text, _)| (reader.admits)(origin) && !ignored.has_message(text));
        let exceptions = exceptions.map(|(_, text, at)| (*at, reader.mask_exception(text)));
        let outcome = StepOutcome {
            requests: kept_requests(&calls),
            errors: distinct(errors().map(|(error, _)| mask_error(error))),
            notices: distinct(notices.map(|text| reader.mask(text))),
            exceptions: distinct(exceptions.clone().map(|(_, text)| text)),
            page: self.screen.kind,
            download: self.download,
            bypass: self.traffic.bypass,
        };
        Observation {
            outcome,
            calls,
            sure_errors: errors()
                .filter(|(_, is_sure)| *is_sure)
                .map(|(error, _)| mask_error(error))
                .collect(),
            present_errors: self.screen.present_errors().iter().map(mask_error).collect(),
            page_before: self.screen.kind_before,
            has_moved,
            is_new_page: self.traffic.has_new_page(),
            thrown: exceptions.into_iter().find(|(_, text)| expected.baseline.is_new_exception(text)),
            awaits_body_since: self.traffic.awaits_body_since(),
            origin,
        }
    }
}

impl Observer {
    /// What is known of a request that the browser holds. `None` if it is nothing to the oracle, as a preflight is.
    pub fn held(
        &self,
        tab: TabId,
        id: &str,
        request: &NewRequest,
        ignored: &Ignored,
        reader: Reader<'_>,
    ) -> Option<Held> {
        let exchange =
            self.traffic.exchange(id).cloned().or_else(|| self.traffic.exchange_for(0, tab, id, request))?;
        let Exchange { url, outcome, page, identity, .. } = &exchange;
        let is_the_apps =
            (reader.admits)(url.as_str()) || Url::parse(page).is_ok_and(|page| is_same_site(&page, url));
        let shown = RequestOutcome {
            path: percent_decode_str(url.path()).decode_utf8_lossy().into(),
            ..outcome.clone()
        };
        (!ignored.has_url(url.as_str())).then(|| Held {
            outcome: reader.mask_request(outcome),
            shown: reader.mask_request(&shown).to_string(),
            choices: exchange.choices.clone(),
            identity: *identity,
            page: page.clone(),
            is_immediate: exchange.immediate,
            may_be_analytics: exchange.may_be_analytics || !is_the_apps,
        })
    }
}

impl Reader<'_> {
    /// Its first line. Masked first and cut second, so that no part of a secret survives the cut.
    pub fn mask(&self, text: &str) -> String {
        without_tokens(&(self.redact)(text))
            .trim()
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(MAX_TEXT_CHARS)
            .collect()
    }

    pub fn mask_exception(&self, text: &str) -> String {
        self.mask(&without_excerpts(text))
    }

    pub fn mask_error(&self, PageError { field, message }: &PageError) -> PageError {
        PageError { field: field.as_deref().map(|label| self.mask(label)), message: self.mask(message) }
    }

    pub(super) fn mask_request(&self, request: &RequestOutcome) -> RequestOutcome {
        let mut request = request.clone();
        request.texts_mut().for_each(|text| *text = self.mask(text));
        request
    }
}

/// An error may quote the session's token, which is no secret that the case knows.
fn without_tokens(text: &str) -> String {
    const TOKEN_CHARS: usize = 20;
    let is_of_a_token = |c: char| c.is_ascii_alphanumeric() || "_-+=".contains(c);
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_of_a_token(c));
        let is_token = word.len() >= TOKEN_CHARS && word.contains(|c: char| c.is_ascii_digit());
        if is_token { format!("{MASK}{}", &piece[word.len()..]) } else { piece.to_owned() }
    };
    text.split_inclusive(|c| !is_of_a_token(c)).map(mask).collect()
}

/// A parser's exception quotes a few characters of its input, too few for a secret among them to be known.
fn without_excerpts(exception: &str) -> String {
    let line = exception.lines().next().unwrap_or_default();
    match line.find('"').zip(line.rfind('"')).filter(|_| line.contains("SyntaxError")) {
        Some((start, end)) => format!("{}…{}", &line[..start], &line[end + 1..]),
        None => exception.to_owned(),
    }
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    first_distinct(items, MAX_TEXTS)
}

pub fn first_distinct<T: PartialEq>(items: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if kept.len() < most && !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// One of each call that went alike. Where there are too many, plain reads and the background go first.
fn kept_requests(calls: &[Call]) -> Vec<RequestOutcome> {
    let rank = |request: &RequestOutcome| {
        let is_own = request.role.is_the_steps_own();
        let is_read = request.role == RequestRole::Read;
        (!is_own || is_read && !request.has_failed(), !is_own)
    };
    let mut ranked: Vec<_> = calls.iter().map(|call| &call.outcome).enumerate().collect();
    ranked.sort_by_key(|(_, request)| (rank(request), request.problem.is_some() && !request.has_failed()));
    let mut kept: Vec<(usize, &RequestOutcome)> = Vec::new();
    for (index, request) in ranked {
        let is_alike = |(_, other): &(_, &RequestOutcome)| {
            other.is_same_call(request) && other.role == request.role && went_alike(other, request)
        };
        if kept.len() < MAX_REQUESTS && !kept.iter().any(is_alike) {
            kept.push((index, request));
        }
    }
    kept.sort_by_key(|(index, _)| *index);
    let counted = |(_, request): (_, &RequestOutcome)| {
        let like = calls
            .iter()
            .filter(|call| request.role == RequestRole::Write && call.outcome.is_same_call(request));
        let mut kept = RequestOutcome { more: like.clone().skip(1).count() as u16, ..request.clone() };
        for choice in like.flat_map(|call| &call.outcome.choices) {
            if !kept.choices.contains(choice) && kept.choices.len() < 2 * MAX_KEPT_CHOICES {
                kept.choices.push(*choice);
            }
        }
        kept
    };
    kept.into_iter().map(counted).collect()
}
