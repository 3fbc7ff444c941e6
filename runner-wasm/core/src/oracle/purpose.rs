//! What a request is for, as far as its method, URL and body say.

use std::hash::{DefaultHasher, Hash, Hasher};

use cuecast_protocol::RequestRole;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::choices::{self, Choice};
use super::wording::{any_among, is_among, words_of};

/// The fields in which an API with one path names the operation.
const OPERATION_FIELDS: [&str; 10] =
    ["operationName", "method", "action", "act", "op", "cmd", "command", "operation", "intent", "_action"];
const MAX_OPERATION_CHARS: usize = 60;
/// An app gives these a new value for each attempt.
const ONE_TIME_FIELDS: &str =
    "t ts time timestamp r rand random nonce noncestr sign signature requestid traceid";

/// Many back ends take every request by `POST`. A name with one of these, and none of the writing words, only reads.
const READING_WORDS: &str = "list query search find get fetch load count lookup suggest autocomplete exists validate \
    refresh ping heartbeat keepalive poll";
/// These read too, unless the request carries what the case has typed.
const NOUNS_OF_READS: &str = "page detail details info tree options preview";
const WRITING_WORDS: &str = "add create new insert save update edit modify change set put delete del remove submit \
    send import upload publish approve cancel reset move copy sort bind";
/// A page asks for these as it loads, and then perhaps once a minute.
const POLLED_WORDS: &str = "unread heartbeat ping poll polling keepalive health healthz";
const ASSET_ENDINGS: &str = "png jpg jpeg gif webp avif svg ico woff woff2 ttf mp3 mp4";

const ANALYTICS_HOSTS: &str = "google-analytics.com analytics.google.com googletagmanager.com doubleclick.net \
    hm.baidu.com cnzz.com umeng.com growingio.com sensorsdata.cn mmstat.com log.aliyuncs.com aegis.qq.com \
    sentry.io bugsnag.com rollbar.com segment.io segment.com mixpanel.com amplitude.com posthog.com hotjar.com \
    hotjar.io clarity.ms fullstory.com nr-data.net datadoghq.com browser-intake-datadoghq.com plausible.io";
/// Each of the next three lists counts only as all that a path says: `/articles/collect` is an app's own.
const ANALYTICS_WORDS: &str = "analytics telemetry beacon beacons rum sentry matomo piwik gtag gtm pageview pageviews \
    vitals envelope collect track tracking tracker pixel";
/// An app may have records of these names.
const REPORTING_WORDS: &str = "event events log logs stat stats metric metrics activity errors ingest";
const FILLER_WORDS: &str = "api client web js gif php report batch";
/// What a report of an event says, and a record seldom does.
const EVENT_FIELDS: &str = "event events eventname eventtype";

/// A request's URL, and the fields of its query and body.
pub struct Request<'a> {
    method: &'a str,
    url: &'a Url,
    body: &'a str,
    json: Value,
    pairs: Vec<(String, String)>,
}

pub struct Purpose {
    pub role: RequestRole,
    /// It is analytics if the step has another write.
    pub may_be_analytics: bool,
}

impl<'a> Request<'a> {
    pub fn new(method: &'a str, url: &'a Url, body: &'a str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let form = form_urlencoded::parse(if json.is_null() { body.as_bytes() } else { &[] });
        let mut pairs: Vec<_> = url.query_pairs().into_owned().collect();
        if body.starts_with("--") {
            pairs.extend(multipart_fields(body));
        } else {
            pairs.extend(form.into_owned());
        }
        Self { method, url, body, json, pairs }
    }

    pub fn path(&self) -> &str {
        self.url.path()
    }

    /// The first of a batch.
    fn first(&self) -> &Value {
        self.json.get(0).unwrap_or(&self.json)
    }

    pub fn operation(&self) -> Option<String> {
        let field = |name: &str| {
            let pair = || self.pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str());
            self.first()[name].as_str().or_else(pair)
        };
        let is_name = |name: &&str| {
            (1..=MAX_OPERATION_CHARS).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-./".contains(&byte))
        };
        // A mutation that has no name of its own goes by its first field.
        let mutation =
            self.first()["query"].as_str().filter(|query| query.trim_start().starts_with("mutation"));
        let first_field = mutation.and_then(|query| choices::mutated_fields(query).first().copied());
        OPERATION_FIELDS.into_iter().filter_map(field).chain(first_field).find(is_name).map(str::to_owned)
    }

    pub fn choices(&self) -> Vec<Choice> {
        choices::among(self.url.path(), &self.pairs, &self.json)
    }

    /// What its attempts, and a poll's repeats, have in common. An id stays, since it tells records apart.
    pub fn identity(&self) -> u64 {
        let lasts = |name: &str| {
            let name = words_of(name).concat();
            // A bare number in a query is there to get past a cache.
            !is_among(&name, ONE_TIME_FIELDS) && name.contains(char::is_alphabetic)
        };
        let mut hasher = DefaultHasher::new();
        (self.method, self.url.origin(), self.url.path()).hash(&mut hasher);
        self.pairs.iter().filter(|(name, _)| lasts(name)).for_each(|pair| pair.hash(&mut hasher));
        match &self.json {
            Value::Object(fields) => {
                fields.iter().filter(|(name, _)| lasts(name)).for_each(|field| field.hash(&mut hasher))
            }
            other => other.hash(&mut hasher),
        }
        hasher.finish()
    }

    pub fn carries_any(&self, texts: &[String]) -> bool {
        let carries = |text: &String| {
            self.body.contains(text) || self.pairs.iter().any(|(_, value)| value.contains(text))
        };
        self.method != "GET" && texts.iter().any(carries)
    }

    /// Of a script's request. `is_typed` is whether it carries what the case has typed.
    pub fn purpose(&self, is_typed: bool) -> Purpose {
        let is_event = || {
            let names = self.first().as_object().into_iter().flat_map(|fields| fields.keys());
            names
                .chain(self.pairs.iter().map(|(name, _)| name))
                .any(|name| is_among(&words_of(name).concat(), EVENT_FIELDS))
        };
        let may_be_analytics =
            self.method == "POST" && !is_typed && self.path_says_only(&[ANALYTICS_WORDS, REPORTING_WORDS]);
        let ending = self.url.path().rsplit_once('.').map_or("", |(_, ending)| ending);
        let role = match () {
            () if self.is_analytics() || may_be_analytics && is_event() => RequestRole::Beacon,
            () if self.method == "GET" && is_among(ending, ASSET_ENDINGS) => RequestRole::Asset,
            () if self.only_reads(is_typed) => RequestRole::Read,
            () => RequestRole::Write,
        };
        Purpose { role, may_be_analytics }
    }

    pub fn only_reads(&self, is_typed: bool) -> bool {
        let calls = self.json.as_array().map_or(std::slice::from_ref(&self.json), Vec::as_slice);
        let graphql =
            calls.iter().filter_map(|call| call["query"].as_str().filter(|text| text.contains('{')));
        let is_query = |text: &str| !text.lines().any(|line| line.trim_start().starts_with("mutation"));
        graphql.map(is_query).reduce(|one, other| one && other).unwrap_or_else(|| {
            let words = self.name();
            let says_so = any_among(&words, READING_WORDS) || any_among(&words, NOUNS_OF_READS) && !is_typed;
            matches!(self.method, "GET" | "HEAD")
                || self.method == "POST" && says_so && !any_among(&words, WRITING_WORDS)
        })
    }

    pub fn is_named_like_a_poll(&self) -> bool {
        any_among(&self.name(), POLLED_WORDS)
    }

    /// The words of its operation, or else of its path's last segment.
    fn name(&self) -> Vec<String> {
        let last_segment =
            || self.url.path().rsplit('/').find(|segment| !segment.is_empty()).map(str::to_owned);
        words_of(&self.operation().or_else(last_segment).unwrap_or_default())
    }

    pub fn is_analytics(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default();
        let is_under = |domain: &str| {
            host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        // An app's own dashboard reads `/analytics/events`.
        let lists: &[_] =
            if self.method == "GET" { &[ANALYTICS_WORDS] } else { &[ANALYTICS_WORDS, REPORTING_WORDS] };
        ANALYTICS_HOSTS.split_ascii_whitespace().any(is_under)
            || self.url.path().ends_with("/envelope/")
            || matches!(self.method, "GET" | "POST")
                && self.path_says_only(lists)
                && any_among(&words_of(self.url.path()), ANALYTICS_WORDS)
                && (self.method == "POST" || !self.url.path().ends_with("/analytics"))
    }

    fn path_says_only(&self, lists: &[&str]) -> bool {
        let is_filler = |word: &String| {
            word.len() == 1 && word.starts_with(char::is_alphabetic)
                || word.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok())
                || is_among(word, FILLER_WORDS)
        };
        let mut telling = words_of(self.url.path()).into_iter().filter(|word| !is_filler(word)).peekable();
        telling.peek().is_some() && telling.all(|word| lists.iter().any(|list| is_among(&word, list)))
    }
}

/// Without its files.
fn multipart_fields(body: &str) -> impl Iterator<Item = (String, String)> {
    body.split("; name=\"").skip(1).filter_map(|part| {
        let (name, rest) = part.split_once("\"\r\n\r\n")?;
        Some((name.to_owned(), rest.split_once("\r\n--")?.0.to_owned()))
    })
}

/// Whether both are under one registered domain, as an app and its API usually are.
pub fn is_same_site(one: &Url, other: &Url) -> bool {
    let site = |url: &Url| -> Vec<String> {
        let labels: Vec<_> = url.host_str().unwrap_or_default().rsplit('.').map(str::to_owned).collect();
        let is_under_a_country = labels.get(1).is_some_and(|label| is_among(label, "com co net org gov edu"));
        labels.into_iter().take(if is_under_a_country { 3 } else { 2 }).collect()
    };
    site(one) == site(other)
}

#[cfg(test)]
mod tests {
    use RequestRole::*;

    use super::*;

    fn with_request<T>(line: &str, read: impl Fn(Request<'_>) -> T) -> T {
        let parts: Vec<_> = line.splitn(3, ' ').collect();
        let url = Url::parse("http://shop.example/").unwrap().join(parts[1]).unwrap();
        read(Request::new(parts[0], &url, parts.get(2).unwrap_or(&"")))
    }

    #[test]
    fn a_requests_role_goes_by_its_name_and_by_what_it_carries() {
        for (line, expected) in [
            ("POST https://region1.google-analytics.com/x", Beacon),
            ("POST /g/collect", Beacon),
            ("GET /collect?e=saved", Beacon),
            (r#"POST /api/v1/track {"name":"Acme"}"#, Beacon),
            ("POST /analytics/events", Beacon),
            ("POST /api/4/envelope/", Beacon),
            (r#"POST /api/events {"event":"saved"}"#, Beacon),
            (r#"POST /api/events {"event":"Acme day"}"#, Write),
            ("POST /api/events {}", Write),
            ("POST /articles/collect", Write),
            ("POST /api/7/track", Write),
            ("POST /api/analytics/dashboards", Write),
            ("GET /api/analytics", Read),
            ("GET /api/stats", Read),
            ("GET /files/avatar.png", Asset),
            ("POST /user/pageList name=Acme", Read),
            (r#"POST /rpc {"method":"user.get"}"#, Read),
            ("POST /user/info id=7", Read),
            ("POST /user/info name=Acme+Ltd", Write),
            ("POST /user/updateInfo", Write),
            (r#"POST /graphql {"query":"query A { a }"}"#, Read),
            (r#"POST /graphql [{"query":"{ a }"},{"query":"mutation { b }"}]"#, Write),
        ] {
            let role =
                with_request(line, |request| request.purpose(request.carries_any(&["Acme".into()])).role);
            assert_eq!(role, expected, "{line}");
        }
    }

    #[test]
    fn an_operation_is_read_from_the_query_a_form_or_json() {
        for line in [
            "POST /a.php?action=save",
            "POST /a.php id=7&action=save",
            r#"POST /a [{"operationName":"save"}]"#,
            r#"POST /a {"query":"mutation { save(id: 7) { id } }"}"#,
            "POST /a --x\r\nContent-Disposition: form-data; name=\"action\"\r\n\r\nsave\r\n--x--",
        ] {
            assert_eq!(with_request(line, |request| request.operation()).as_deref(), Some("save"), "{line}");
        }
    }

    #[test]
    fn a_new_nonce_makes_no_other_request_and_another_id_does() {
        let identity = |line| with_request(line, |request| request.identity());
        assert_eq!(
            identity(r#"POST /a?_=1&0.5 {"id":7,"nonce":"a"}"#),
            identity(r#"POST /a?_=2&0.7 {"id":7,"nonce":"b"}"#)
        );
        assert_ne!(identity(r#"POST /a {"id":7}"#), identity(r#"POST /a {"id":8}"#));
        assert_ne!(identity("POST /a [7]"), identity("POST /a [8]"));
    }
}
