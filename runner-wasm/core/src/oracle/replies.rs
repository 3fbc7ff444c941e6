//! What the oracle knows of replies, for the steps that send a request or check one.

use cuecast_protocol::{PageKind, RequestOutcome};
use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use serde_json::Value;
use url::Position;

use super::envelope::{Envelope, Verdict};
use super::exchange::{Body, Exchange};
use super::expectation::Oracle;
use super::pages::PageFacts;
use super::traffic::{MAX_PLAIN_MESSAGE_BYTES, Traffic};

impl Oracle {
    /// If the body of a success says that it is none: the words in which it says so, which are its code, its message and
    /// a flag's `false`.
    pub fn stated_error(&self, body: &str, json: Option<&Value>, is_write: bool) -> Option<Vec<String>> {
        let envelope = match json {
            Some(json) => Envelope::read(json, is_write)?,
            None if body.contains('<') || body.len() > MAX_PLAIN_MESSAGE_BYTES => return None,
            None => Envelope::read(&body.trim().into(), is_write)?,
        };
        let words = envelope.code().into_iter().chain(envelope.message.as_deref()).chain(["false"]);
        self.is_error(&envelope).then(|| words.map(str::to_owned).collect())
    }

    /// The codes with which the app succeeded at recording tell what its other codes mean.
    fn is_error(&self, envelope: &Envelope) -> bool {
        let known = self.success_codes();
        let usual =
            envelope.code().filter(|code| known.contains(*code)).or(known.iter().min().map(String::as_str));
        envelope.verdict(usual) == Verdict::Failure
    }

    /// The requests since the last input whose URLs hold `part`, in which `*` stands for a segment. One whose body is
    /// still to be read has no status yet.
    pub fn sent(&self, traffic: &Traffic, part: &str, admits: impl Fn(&str) -> bool) -> Vec<SentByPage> {
        let pattern = part.split('*').map(regex_lite::escape).collect::<Vec<_>>().join("[^/?#]*");
        // `/orders/1` is no part of `/orders/17`.
        let end = if part.ends_with(|last: char| last.is_ascii_digit()) { r"(?:\D|$)" } else { "" };
        let Ok(pattern) = Regex::new(&(pattern + end)) else { return Vec::new() };
        let is_meant = |each: &&Exchange| {
            // A path is no part of a host's name.
            let url =
                if part.starts_with('/') { &each.url[Position::BeforePath..] } else { each.url.as_str() };
            each.kind.is_data()
                && admits(&each.page)
                && (pattern.is_match(url) || pattern.is_match(&percent_decode_str(url).decode_utf8_lossy()))
        };
        let seen = |each: &Exchange| SentByPage {
            outcome: RequestOutcome {
                status: each.outcome.status.filter(|_| each.body == Body::Unwanted),
                ..each.outcome.clone()
            },
            states_error: each.envelope.as_ref().is_some_and(|envelope| self.is_error(envelope)),
        };
        traffic.exchanges().iter().filter(is_meant).map(seen).collect()
    }
}

pub struct SentByPage {
    pub outcome: RequestOutcome,
    pub states_error: bool,
}

/// Whether a URL alone shows its page to be an error page or a sign-in page.
pub fn kind_by_url(url: &str) -> Option<PageKind> {
    PageFacts { url: url.to_owned(), ..PageFacts::default() }.kind().filter(|kind| *kind != PageKind::Blank)
}
