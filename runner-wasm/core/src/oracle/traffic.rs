//! Each request of a step with its reply, and the signs of whether the step caused it.

use std::collections::{HashMap, HashSet};

use cuecast_protocol::{Bypass, RequestOutcome, RequestProblem, RequestRole};
use serde_json::Value;
use url::Url;

use super::calls::is_signing_failure;
use super::choices::{Choice, MAX_KEPT_CHOICES};
use super::envelope::{Envelope, message_in};
use super::exchange::{Body, Exchange};
use super::purpose::{self, Purpose};
use crate::host::{Millis, NewRequest, Process, Reply, RequestKind, TabId, Timers};
use crate::urls::path_pattern;

const MAX_EXCHANGES: usize = 500;
const MAX_TYPED: usize = 30;
const MAX_REMEMBERED: usize = 2_000;
/// An error is short, and a larger body is data.
pub const MAX_REPLY_BYTES: usize = 256 << 10;
/// The shortest that could state a verdict, as `fail` does.
const MIN_REPLY_BYTES: usize = 4;
/// A body that has not come whole by then is a stream.
pub const BODY_PATIENCE: Millis = 500;
pub(super) const MAX_PLAIN_MESSAGE_BYTES: usize = 300;

/// Sent this often in one step, with pauses between: the page is polling, whatever drives it.
const POLLING_STARTS: usize = 3;
const POLLING_GAP: Millis = 40;

#[derive(Default)]
pub struct Traffic {
    /// The current step's, in the order in which they began.
    exchanges: Vec<Exchange>,
    /// How many timeouts led to the last request of each identity.
    earlier: HashMap<u64, u8>,
    /// Those from before the step that were still unanswered when it began, as a long poll is.
    open: Vec<Exchange>,
    polls: HashSet<u64>,
    is_late: bool,
    /// The step has loaded a document, whose requests are not the input's.
    has_new_page: bool,
    /// What the case has typed lately, which tells a save from a request of the same name.
    typed: Vec<String>,
    pub bypass: Option<Bypass>,
}

impl Traffic {
    pub fn begin_step(&mut self) {
        if self.earlier.len().max(self.open.len()) > MAX_REMEMBERED {
            (self.earlier, self.open) = Default::default();
        }
        self.open.append(&mut self.exchanges);
        self.open.retain(|each| each.answered_at.is_none());
        (self.is_late, self.has_new_page) = (false, false);
        self.bypass = self.bypass.and(Some(Bypass::Open));
    }

    pub fn note_bypass(&mut self, bypass: Bypass) {
        self.bypass = self.bypass.max(Some(if self.is_late { Bypass::Open } else { bypass }));
    }

    /// The request with this id, once the page has reported it.
    pub fn exchange(&self, id: &str) -> Option<&Exchange> {
        self.exchanges.iter().rfind(|each| each.id == id)
    }

    pub fn note_typed(&mut self, text: &str) {
        if text.chars().count() > 1 && !self.typed.iter().any(|each| each == text) {
            // A person's text grows key by key.
            self.typed.retain(|each| !text.starts_with(each));
            self.typed.truncate(MAX_TYPED);
            self.typed.insert(0, text.to_owned());
        }
    }

    pub fn has_new_page(&self) -> bool {
        self.has_new_page
    }

    pub fn note_new_page(&mut self) {
        self.has_new_page = true;
    }

    /// A request that begins while this is off is not attributed to the step.
    pub fn listen(&mut self, listens: bool) {
        self.is_late = !listens;
    }

    pub fn exchanges(&self) -> &[Exchange] {
        &self.exchanges
    }

    pub fn awaits_write(&self) -> bool {
        let is_open = |each: &&Exchange| each.answered_at.is_none() && !each.late && !each.repeats;
        self.exchanges.iter().filter(is_open).any(|each| each.outcome.role == RequestRole::Write)
    }

    pub fn is_polled(&self, exchange: &Exchange) -> bool {
        self.polls.contains(&exchange.identity)
    }

    pub fn started(&mut self, at: Millis, tab: TabId, id: &str, request: &NewRequest, immediate: bool) {
        // A form's redirect is a page of its own. To a script, only the last reply exists.
        if request.redirected.is_some() && request.kind != RequestKind::Document {
            return;
        }
        let redirected = request.redirected.and_then(|status| {
            let hop = self.find(id)?;
            hop.answer(at, status);
            hop.id.clear();
            Some(hop.clone())
        });
        let Some(mut exchange) = self.exchange_for(at, tab, id, request) else { return };
        (exchange.immediate, exchange.late) = (immediate, self.is_late);
        exchange.repeats = self.note_repeat(&exchange);
        if let Some(hop) = redirected {
            (exchange.late, exchange.outcome.delayed) = (hop.late, hop.outcome.delayed);
        }
        if self.exchanges.len() >= MAX_EXCHANGES {
            self.exchanges.retain(|each| !each.repeats);
        }
        if self.exchanges.len() < MAX_EXCHANGES || exchange.outcome.role == RequestRole::Write {
            self.exchanges.push(exchange);
        }
    }

    /// A timer that sends what was sent before is a poll, unless it only reloads once after a write.
    fn note_repeat(&mut self, new: &Exchange) -> bool {
        if !new.is_fetch() {
            return false;
        }
        let Timers { timeouts, has_interval } = new.timers;
        let before = self.earlier.insert(new.identity, timeouts);
        let follows_a_write = || {
            let is_write =
                |each: &Exchange| each.outcome.role == RequestRole::Write && each.identity != new.identity;
            self.exchanges.iter().any(|each| is_write(each) && !each.outcome.delayed)
        };
        let is_chained =
            before.is_some_and(|before| before > 0 && timeouts >= before.max(2)) && !follows_a_write();
        let resumes = !new.immediate && self.open.iter().any(|each| each.identity == new.identity);
        if has_interval && before.is_some() || is_chained || resumes || self.is_regular(new) {
            self.polls.insert(new.identity);
        }
        self.polls.contains(&new.identity) && (new.outcome.delayed || !new.immediate && before.is_some())
    }

    fn is_regular(&self, new: &Exchange) -> bool {
        let all = self.exchanges.iter().chain([new]);
        let mut starts: Vec<_> = all
            .filter(|each| each.identity == new.identity && !each.immediate)
            .map(|each| each.started_at)
            .collect();
        starts.dedup_by(|later, earlier| later.saturating_sub(*earlier) < POLLING_GAP);
        starts.len() >= POLLING_STARTS
    }

    pub fn answered(&mut self, at: Millis, id: &str, reply: &Reply) {
        if reply.is_from_service_worker {
            let is_write = self.exchange(id).is_some_and(|each| each.outcome.role == RequestRole::Write);
            self.note_bypass(if is_write { Bypass::Used } else { Bypass::Open });
        }
        let Some(exchange) = self.find(id) else { return };
        exchange.answer(at, reply.status);
        let Reply { media_type, length, .. } = reply;
        // A server that answers every unknown path with the app's page does so for a script of an older build too.
        if exchange.kind == RequestKind::Script && media_type == "text/html" && reply.status == 200 {
            (exchange.outcome.problem, exchange.outcome.html) = (Some(RequestProblem::Body), true);
        }
        // Older back ends send JSON as text or as HTML.
        let may_be_json = media_type.contains("json") || matches!(&**media_type, "text/plain" | "text/html");
        let is_empty = reply.status == 204 || length.is_some_and(|length| length < MIN_REPLY_BYTES);
        if exchange.is_fetch() && may_be_json && !is_empty {
            (exchange.outcome.html, exchange.body) =
                (media_type == "text/html", Body::Unread(reply.process.clone()));
        }
    }

    pub fn received(&mut self, id: &str, bytes: usize) {
        self.find(id).into_iter().for_each(|exchange| exchange.bytes += bytes);
    }

    pub fn ended(&mut self, at: Millis, id: &str, error: Option<&str>) {
        let Some(exchange) = self.find(id) else { return };
        exchange.end(at, error);
        if !exchange.is_of_interest() {
            self.exchanges.retain(|each| each.id != id);
        }
    }

    /// Chrome reports nothing more about the requests of a document that has gone, save the one that replaced it.
    pub fn abandon(&mut self, at: Millis, tab: TabId, except: Option<&str>) {
        self.open.retain(|each| each.tab != tab);
        let left_behind =
            self.exchanges.iter_mut().filter(|each| each.tab == tab && Some(&*each.id) != except);
        left_behind.filter(|each| !each.has_ended).for_each(|each| each.end(at, None));
    }

    /// The replies whose bodies may state a verdict, by their process and id.
    pub fn unread(&mut self) -> Vec<(Process, String)> {
        for exchange in self.exchanges.iter_mut().filter(|each| each.body != Body::Unwanted) {
            // A body that the page leaves unread has no size here.
            let is_short = exchange.has_ended && (1..MIN_REPLY_BYTES).contains(&exchange.bytes);
            if is_short || exchange.bytes > MAX_REPLY_BYTES {
                exchange.outcome.html &= !is_short;
                exchange.body = Body::Unwanted;
            }
        }
        let unread = |each: &Exchange| match &each.body {
            Body::Unread(process) => Some((process.clone(), each.id.clone())),
            Body::Unwanted => None,
        };
        self.exchanges.iter().filter_map(unread).collect()
    }

    /// When the newest reply began whose body has not arrived whole.
    pub fn awaits_body_since(&self) -> Option<Millis> {
        let awaited = self.exchanges.iter().filter(|each| each.body != Body::Unwanted && !each.repeats);
        awaited.filter_map(|each| each.answered_at).max()
    }

    /// `text` is as much of the body as has arrived.
    pub fn read(&mut self, now: Millis, id: &str, text: &str) {
        let Some(exchange) = self.find(id) else { return };
        let text = text.trim_start_matches('\u{feff}').trim();
        let json = serde_json::from_str::<Value>(text).ok();
        let may_be_partial = json.is_none() && (text.is_empty() || text.starts_with(['{', '[']));
        if may_be_partial
            && !exchange.has_ended
            && exchange.answered_at.is_some_and(|at| now < at + BODY_PATIENCE)
        {
            return;
        }
        exchange.body = Body::Unwanted;
        exchange.outcome.html &= text.starts_with('<');
        let is_write = exchange.outcome.role == RequestRole::Write;
        let is_plain = !text.contains('<') && text.len() <= MAX_PLAIN_MESSAGE_BYTES;
        match (exchange.outcome.problem, json) {
            (None, Some(json)) => exchange.envelope = Envelope::read(&json, is_write),
            (None, None) if is_write && is_plain => {
                exchange.envelope = Envelope::read(&text.into(), is_write)
            }
            (Some(RequestProblem::Status), Some(json)) => exchange.outcome.message = message_in(&json),
            (Some(RequestProblem::Status), None) if is_plain => {
                exchange.outcome.message = Some(text.to_owned()).filter(|text| !text.is_empty());
            }
            _ => {}
        }
    }

    fn find(&mut self, id: &str) -> Option<&mut Exchange> {
        self.open.iter_mut().chain(&mut self.exchanges).rfind(|each| each.id == id)
    }
}

impl Traffic {
    fn purpose_of(&self, request: &NewRequest, read: &purpose::Request<'_>, is_foreign: bool) -> Purpose {
        let is_typed = read.carries_any(&self.typed);
        let role = match request.kind {
            RequestKind::Fetch => {
                let purpose = read.purpose(is_typed);
                // A heartbeat, a new page's own call and a new token come in one run and not in the next, so a replay
                // must not wait for them as for a write.
                let is_unsigned =
                    |each: &Exchange| is_signing_failure(&each.outcome) && each.url.path() != read.path();
                let is_incidental = request.timers.has_interval
                    || !is_typed && (self.has_new_page || self.exchanges.iter().any(is_unsigned));
                if purpose.role != RequestRole::Write || !is_incidental {
                    return purpose;
                }
                return Purpose { role: RequestRole::Read, ..purpose };
            }
            RequestKind::Document if read.only_reads(is_typed) => RequestRole::Page,
            RequestKind::Document => RequestRole::Write,
            RequestKind::Beacon => RequestRole::Beacon,
            _ if read.is_analytics() => RequestRole::Beacon,
            RequestKind::Script if !is_foreign => RequestRole::Script,
            _ => RequestRole::Asset,
        };
        Purpose { role, may_be_analytics: false }
    }

    pub fn exchange_for(&self, at: Millis, tab: TabId, id: &str, request: &NewRequest) -> Option<Exchange> {
        let NewRequest { method, body, kind, page, timers, .. } = request;
        // Chrome sends a preflight, and asks for the icon, by itself.
        let path = path_pattern(&request.url).filter(|path| method != "OPTIONS" && path != "/favicon.ico")?;
        let url = Url::parse(&request.url).ok()?;
        let is_foreign = Url::parse(page).is_ok_and(|page| page.origin() != url.origin());
        let read = purpose::Request::new(method, &url, body);
        let Purpose { role, may_be_analytics } = self.purpose_of(request, &read, is_foreign);
        let operation =
            read.operation().filter(|_| *kind == RequestKind::Fetch || role == RequestRole::Write);
        let choices = if role == RequestRole::Write { read.choices() } else { Vec::new() };
        let outcome = RequestOutcome {
            method: method.clone(),
            origin: is_foreign.then(|| url.origin().ascii_serialization()),
            path,
            operation,
            choices: choices.iter().take(MAX_KEPT_CHOICES).map(Choice::digest).collect(),
            role,
            delayed: *timers != Timers::default(),
            problem: Some(RequestProblem::Unanswered),
            ..RequestOutcome::default()
        };
        Some(Exchange {
            id: id.to_owned(),
            tab,
            outcome,
            envelope: None,
            choices,
            may_be_analytics,
            is_named_like_a_poll: read.is_named_like_a_poll(),
            identity: read.identity(),
            url,
            page: page.clone(),
            kind: *kind,
            timers: *timers,
            immediate: false,
            late: false,
            repeats: false,
            started_at: at,
            answered_at: None,
            body: Body::Unwanted,
            bytes: 0,
            has_ended: false,
        })
    }
}
