//! The requests that a step set off, and which of them are worth waiting for.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};

use cuecast_protocol::{FailedRequest, RequestEffect};

use crate::host::{Millis, NewRequest, RequestKind, TabId};
use crate::urls::path_pattern;

/// A body that stays silent for this long is a stream, or one that the page never reads.
const SILENT_BODY: Millis = 500;

/// Asked for this often, with pauses between, after the input has ended: the page is polling.
const POLLING_STARTS: usize = 3;
const POLLING_GAP: Millis = 40;

const MAX_RECORDED: usize = 20;
const MAX_CALLS: usize = 300;

/// A method and a path pattern.
type Key = (String, String);

#[derive(Debug)]
struct Request {
    tab: TabId,
    key: Key,
    /// A hash of its URL and body without their digits, which the repeats of a poll share.
    likeness: u64,
    /// Its URL and its page's. Absent where they must not be reported.
    urls: Option<(String, String)>,
    kind: RequestKind,
    started_at: Millis,
    /// It began before the input had been handled, so the input is its likely cause.
    immediate: bool,
    /// When its headers, or the latest part of its body, arrived.
    heard_at: Option<Millis>,
    ended_at: Option<Millis>,
    /// It began during the current step.
    current: bool,
}

#[derive(Default)]
pub struct Requests {
    by_id: HashMap<String, Request>,
    /// The key of each poll, by [`Request::likeness`].
    polls: HashMap<u64, Key>,
    /// With the URL of the page that made each.
    failed: Vec<(String, FailedRequest)>,
    hides_urls: bool,
    /// The first of each kind that the case has made.
    calls: HashMap<Key, Call>,
}

pub struct Call {
    pub method: String,
    pub url: String,
    /// The URL of the document that made it.
    pub page: String,
}

/// A request that holds a step up.
#[derive(Debug, PartialEq)]
pub struct Outstanding {
    pub name: String,
    /// The recording showed it to finish.
    pub recorded: bool,
    /// When it stops counting even if it has not ended.
    pub lapses_at: Option<Millis>,
}

impl Requests {
    pub fn begin_step(&mut self) {
        self.hides_urls = false;
        self.by_id.retain(|_, request| request.ended_at.is_none());
        self.by_id.values_mut().for_each(|request| request.current = false);
    }

    /// While a secret is typed key by key, a URL may hold any start of it, which no redactor would know.
    pub fn hide_urls_in_this_step(&mut self) {
        self.hides_urls = true;
    }

    /// A redirect starts its request again, under the same id and the first URL's key.
    pub fn started(&mut self, at: Millis, tab: TabId, id: String, request: NewRequest, immediate: bool) {
        let NewRequest { method, url, body, kind, page, .. } = request;
        let Some(path) = path_pattern(&url) else { return };
        let likeness = likeness([&method, &url, &body]);
        // Chrome asks for the icon by itself.
        let urls = (!self.hides_urls && path != "/favicon.ico").then_some((url, page));
        let key = (method, if self.hides_urls { "*".into() } else { path });
        if let Some((url, page)) = urls.clone().filter(|_| kind.is_data())
            && self.calls.len() < MAX_CALLS
        {
            self.calls.entry(key.clone()).or_insert(Call { method: key.0.clone(), url, page });
        }
        let request = Request {
            tab,
            key: key.clone(),
            likeness,
            urls,
            kind,
            started_at: at,
            immediate,
            heard_at: None,
            ended_at: None,
            current: true,
        };
        self.by_id.entry(id).or_insert(request);
        // A long poll is asked again when the one from before the step ends.
        let resumes = || self.by_id.values().any(|earlier| !earlier.current && earlier.likeness == likeness);
        if kind.is_data() && !immediate && (resumes() || self.separate_starts(likeness) >= POLLING_STARTS) {
            self.polls.insert(likeness, key);
        }
    }

    fn separate_starts(&self, likeness: u64) -> usize {
        let repeats = self.current().filter(|request| request.likeness == likeness && !request.immediate);
        let mut starts: Vec<_> = repeats.map(|request| request.started_at).collect();
        starts.sort_unstable();
        starts.dedup_by(|later, earlier| *later - *earlier < POLLING_GAP);
        starts.len()
    }

    pub fn heard(&mut self, at: Millis, id: &str, status: Option<u16>) {
        let Some(request) = self.by_id.get_mut(id) else { return };
        request.heard_at = Some(at);
        if let Some(status @ 400..) = status {
            self.failed.extend(request.as_failed(status.to_string()));
        }
    }

    pub fn ended(&mut self, at: Millis, id: &str, error: Option<String>) {
        let Some(request) = self.by_id.get_mut(id) else { return };
        request.ended_at = Some(at);
        self.failed.extend(error.and_then(|error| request.as_failed(error)));
    }

    /// Chrome reports nothing more about the requests of a document that has gone, save the one that replaced it.
    pub fn abandon(&mut self, at: Millis, tab: TabId, except: Option<&str>) {
        let left_behind =
            self.by_id.iter_mut().filter(|(id, request)| request.tab == tab && Some(id.as_str()) != except);
        left_behind.for_each(|(_, request)| request.ended_at = request.ended_at.or(Some(at)));
    }

    /// Each with the URL of the page that made it.
    pub fn take_failed(&mut self) -> Vec<(String, FailedRequest)> {
        std::mem::take(&mut self.failed)
    }

    pub fn take_calls(&mut self) -> Vec<Call> {
        self.calls.drain().map(|(_, call)| call).collect()
    }

    fn current(&self) -> impl Iterator<Item = &Request> {
        self.by_id.values().filter(|request| request.current && request.kind.is_awaited())
    }

    /// The current step's requests, without a poll's repeats.
    fn caused(&self) -> impl Iterator<Item = &Request> {
        self.current().filter(|request| !self.is_poll(request))
    }

    fn is_poll(&self, request: &Request) -> bool {
        !request.immediate && self.polls.contains_key(&request.likeness)
    }

    pub fn any_writes(&self) -> bool {
        self.caused().any(|request| request.key.0 != "GET")
    }

    /// One of the step's writes has had no reply yet.
    pub fn is_writing(&self) -> bool {
        self.caused().any(|request| request.key.0 != "GET" && request.heard_at.or(request.ended_at).is_none())
    }

    /// When the step's requests last began or ended.
    pub fn last_change(&self) -> Option<Millis> {
        self.caused().map(|request| request.ended_at.unwrap_or(request.started_at)).max()
    }

    pub fn outstanding(&self, now: Millis, recorded: &[RequestEffect]) -> Vec<Outstanding> {
        let hold = |request: &Request| {
            let effect = recorded.iter().find(|effect| is_effect_of(effect, &request.key));
            let lapses_at = match effect {
                Some(effect) if !effect.finishes => return None,
                Some(effect) if effect.headers_only => request.heard_at,
                Some(_) => None,
                None => request.heard_at.map(|heard_at| heard_at + SILENT_BODY),
            };
            let name = format!("{} {}", request.key.0, request.key.1);
            lapses_at.is_none_or(|at| now < at).then_some(Outstanding {
                name,
                recorded: effect.is_some(),
                lapses_at,
            })
        };
        self.caused().filter(|request| request.ended_at.is_none()).filter_map(hold).collect()
    }

    /// The recorded requests that finish, and that this step has not made yet.
    pub fn not_begun<'a>(&self, recorded: &'a [RequestEffect]) -> impl Iterator<Item = &'a RequestEffect> {
        recorded.iter().filter(|effect| {
            let has_begun = || self.current().any(|request| is_effect_of(effect, &request.key));
            effect.finishes && (effect.among_polls || !has_begun())
        })
    }

    /// The step's requests for the recording, once for each key. The input began at `began_at`.
    pub fn effects(&self, began_at: Millis) -> Vec<RequestEffect> {
        let mut requests: Vec<_> = self.current().filter(|request| request.kind.is_data()).collect();
        // A poll that happened to begin with the input must not stand for another request to its path.
        let is_like_a_poll = |request: &Request| self.polls.contains_key(&request.likeness);
        requests.sort_by_key(|request| (is_like_a_poll(request), request.started_at, &request.key));
        let mut seen = HashSet::new();
        requests.retain(|request| seen.insert(&request.key));
        let effect = |request: &Request| {
            let is_poll = self.is_poll(request);
            let is_other_poll =
                |(likeness, key): (&u64, &Key)| *key == request.key && *likeness != request.likeness;
            RequestEffect {
                method: request.key.0.clone(),
                path: request.key.1.clone(),
                after_ms: request.started_at.saturating_sub(began_at) as u32,
                finishes: !is_poll && (request.ended_at.is_some() || request.heard_at.is_some()),
                headers_only: !is_poll && request.ended_at.is_none() && request.heard_at.is_some(),
                among_polls: !request.immediate && self.polls.iter().any(is_other_poll),
            }
        };
        requests.into_iter().take(MAX_RECORDED).map(effect).collect()
    }
}

impl Request {
    fn as_failed(&self, problem: String) -> Option<(String, FailedRequest)> {
        let (url, page) = self.urls.clone()?;
        Some((page, FailedRequest { method: self.key.0.clone(), url, problem }))
    }
}

fn likeness(parts: [&str; 3]) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts
        .into_iter()
        .flat_map(str::bytes)
        .filter(|byte| !byte.is_ascii_digit())
        .for_each(|byte| hasher.write_u8(byte));
    hasher.finish()
}

fn is_effect_of(effect: &RequestEffect, (method, path): &Key) -> bool {
    effect.method == *method && effect.path == *path
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(requests: &mut Requests, at: Millis, id: &str, path: &str) {
        requests.started(at, TabId(1), id.into(), NewRequest::get(&format!("http://a.test{path}")), at == 0);
    }

    fn waiting_for(requests: &Requests, now: Millis, recorded: &[RequestEffect]) -> Vec<String> {
        requests.outstanding(now, recorded).into_iter().map(|request| request.name).collect()
    }

    #[test]
    fn a_request_from_before_the_step_does_not_hold_it_up() {
        let mut requests = Requests::default();
        start(&mut requests, 0, "old", "/stream");
        requests.begin_step();
        start(&mut requests, 0, "new", "/save");
        assert_eq!(waiting_for(&requests, 10, &[]), ["GET /save"]);
    }

    #[test]
    fn polling_is_recognised_and_not_waited_for() {
        let mut requests = Requests::default();
        for at in [100, 200, 300] {
            start(&mut requests, at, &at.to_string(), "/ping");
        }
        assert!(waiting_for(&requests, 310, &[]).is_empty());
        assert!(!requests.effects(0)[0].finishes);
    }

    #[test]
    fn a_long_poll_that_starts_again_during_a_step_is_not_its_doing() {
        let mut requests = Requests::default();
        start(&mut requests, 0, "first", "/changes");
        requests.begin_step();
        requests.ended(90, "first", None);
        start(&mut requests, 100, "second", "/changes");
        assert!(waiting_for(&requests, 110, &[]).is_empty());
    }

    #[test]
    fn another_request_to_a_polled_path_is_still_waited_for() {
        let mut requests = Requests::default();
        for at in [0, 100, 200, 300] {
            start(&mut requests, at, &at.to_string(), &format!("/api?op=ping&t={at}"));
        }
        requests.ended(300, "0", None);
        start(&mut requests, 310, "next", "/api?op=next");
        assert_eq!(waiting_for(&requests, 320, &[]), ["GET /api"]);
        requests.ended(330, "next", None);
        assert!(matches!(
            requests.effects(0)[..],
            [RequestEffect { finishes: true, among_polls: true, after_ms: 310, .. }]
        ));
    }

    #[test]
    fn a_burst_of_like_requests_is_not_polling() {
        let mut requests = Requests::default();
        for id in ["1", "2", "3", "4"] {
            start(&mut requests, 50, id, &format!("/items/{id}"));
        }
        assert_eq!(waiting_for(&requests, 60, &[]).len(), 4);
    }

    #[test]
    fn replay_waits_only_as_far_as_each_request_got_at_recording() {
        let play = |saved: bool| {
            let mut requests = Requests::default();
            ["/save", "/long-poll", "/unread"]
                .into_iter()
                .for_each(|path| start(&mut requests, 0, path, path));
            requests.heard(20, "/unread", Some(200));
            if saved {
                requests.ended(30, "/save", None);
            }
            requests
        };
        let recorded = play(true).effects(0);
        assert_eq!(waiting_for(&play(false), 25, &recorded), ["GET /save"]);
    }
}
