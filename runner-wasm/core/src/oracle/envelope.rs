//! A reply's own verdict, as in `{"code": 500, "msg": "库存不足"}`, `{"success": false}` or GraphQL's `errors`.
//!
//! An envelope is told from a record by its other fields: a record has an id, a name or several values of its own,
//! and its `code` or `status` is then business data.

use serde_json::{Map, Value};

use super::wording::{Tone, any_among, is_among, tone, words_of};

const CODE_NAMES: &str = "code errcode retcode errorcode resultcode statuscode errno ret rc err error";
/// These are as often a record's state, so they count only beside a message or with a word for a verdict.
const STATE_NAMES: &str = "status state stat result flag";
const CODE_PREFIXES: &str = "err error ret return rtn result res resp rsp response status state biz business api app sub msg op http service";
const SUCCESS_FLAGS: &str = "success succ succeed succeeded successful ok";
const FAILURE_FLAGS: &str = "error errors err fail failed";
const MESSAGE_NAMES: &str =
    "msg message messages errmsg retmsg desc description info tip tips reason detail text";
const PAYLOAD_NAMES: &str =
    "data result results rows list items records content body payload obj object value";
const TRACING_NAMES: &str = "trace request req log span correlation time timestamp ts date at path url sign signature nonce instance version \
    jsonrpc cost elapsed type level total count page size extensions ext extra stack exception";
const RECORD_NAMES: &str = "id uuid name no sku";
/// Where some APIs keep their code and message.
const HEADER_NAMES: &str = "meta head header status result response resp error notice d";

const SUCCESS_CODES: &str = "true ok success succeed succeeded successful 1000 2000 10000 20000";
const FAILURE_CODES: &str = "error err fail failed failure";
const ONE_TIME_CODE_CHARS: usize = 6;
const MAX_CODE_CHARS: usize = 40;

/// What a reply says about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Envelope {
    /// By a flag or a list of errors.
    succeeded: Option<bool>,
    code: Option<String>,
    pub message: Option<String>,
    has_payload: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Success,
    Failure,
    /// Its code is one of the app's own, and its message says neither.
    Unclear,
}

impl Envelope {
    /// `None` for a record, a list, or anything else that states no verdict. What a write answers is about that write,
    /// while a read may tell of another thing that failed.
    pub fn read(reply: &Value, is_write: bool) -> Option<Self> {
        match reply {
            Value::Object(fields) => {
                Self::of_fields(fields, is_write).or_else(|| Self::of_header(fields, is_write))
            }
            // A batch of GraphQL or JSON-RPC calls.
            Value::Array(replies) => replies
                .iter()
                .filter_map(Value::as_object)
                .filter(|fields| ["data", "errors", "jsonrpc"].iter().any(|name| fields.contains_key(*name)))
                .filter_map(|fields| Self::of_fields(fields, false))
                .find(|envelope| envelope.succeeded == Some(false)),
            Value::String(text) if is_write && tone(text) == Tone::Failure => {
                Some(Self { message: Some(text.clone()), ..Self::default() })
            }
            _ => None,
        }
    }

    fn of_header(fields: &Map<String, Value>, is_write: bool) -> Option<Self> {
        let is_header = |name: &str| words_of(name).last().is_some_and(|word| is_among(word, HEADER_NAMES));
        let mut headers = fields.iter().filter(|(name, _)| is_header(name));
        let (name, header) =
            headers.find_map(|(name, value)| Some((name, Self::of_fields(value.as_object()?, is_write)?)))?;
        let has_payload = fields.iter().any(|(other, value)| other != name && !is_empty(value));
        (!is_record(fields)).then_some(Self { has_payload: header.has_payload || has_payload, ..header })
    }

    fn of_fields(fields: &Map<String, Value>, is_write: bool) -> Option<Self> {
        let (mut envelope, mut state, mut own_values) = (Self::default(), None, 0);
        for (name, value) in fields {
            let words = words_of(name);
            let Some(last) = words.last() else { continue };
            let is_plain = words.len() == 1 || is_among(&words[0], "is has");
            match value {
                Value::Bool(flag) if is_plain && is_among(last, SUCCESS_FLAGS) => envelope.state(*flag),
                Value::Bool(flag) if is_plain && is_among(last, FAILURE_FLAGS) => envelope.state(!flag),
                _ if is_plain && is_among(last, "error errors err") && lists_an_error(value) => {
                    envelope.state(false);
                    envelope.message = envelope.message.take().or_else(|| message_in(value));
                }
                Value::String(text) if is_among(last, MESSAGE_NAMES) && !text.trim().is_empty() => {
                    // Beside `"error": "Bad Request"`, this is the text that says more.
                    envelope.message = Some(text.clone());
                }
                _ if names_a_code(&words, CODE_NAMES, fields) && code_in(value).is_some() => {
                    envelope.code =
                        envelope.code.take().filter(|code| !is_success_code(code)).or(code_in(value));
                }
                _ if names_a_code(&words, STATE_NAMES, fields) && code_in(value).is_some() => {
                    state = code_in(value)
                }
                _ if is_empty(value) || any_among(&words, TRACING_NAMES) => {}
                _ if is_among(last, PAYLOAD_NAMES) || is_among(last, MESSAGE_NAMES) => {
                    envelope.has_payload = true
                }
                _ => (envelope.has_payload, own_values) = (true, own_values + 1),
            }
        }
        let has_field =
            |names| fields.keys().any(|name| words_of(name).last().is_some_and(|word| is_among(word, names)));
        let has_message = envelope.message.is_some() || has_field("msg message");
        let is_a_verdict = |state: &String| match state.as_str() {
            "true" | "false" => has_message || has_field("data"),
            word if word.contains(char::is_alphabetic) => {
                (is_success_code(word) || is_failure_code(word))
                    && (is_write || has_message || has_field("data") || fields.len() == 1)
            }
            _ => has_message,
        };
        envelope.code = envelope.code.take().or(state.filter(is_a_verdict));
        envelope.unless_business(is_record(fields), own_values, is_write)
    }

    fn unless_business(self, is_record: bool, own_values: usize, is_write: bool) -> Option<Self> {
        let says_it_failed = self.message.as_deref().is_some_and(|text| tone(text) == Tone::Failure);
        let is_bare_failure = says_it_failed && (!self.has_payload || is_write && own_values == 0);
        let states_a_verdict = self.succeeded.is_some() || self.code.is_some() || is_bare_failure;
        let is_flagged = self.succeeded == Some(false) && self.message.is_some();
        // Two signs of failure outweigh an id or a signature beside them.
        let is_plain_failure = is_flagged && (is_write || !is_record && own_values <= 2)
            || says_it_failed
                && self
                    .code
                    .as_deref()
                    .is_some_and(|code| code.parse::<i64>().is_ok() && is_failure_code(code));
        (is_plain_failure || states_a_verdict && !is_record && own_values <= 1).then_some(self)
    }

    pub fn code(&self) -> Option<&str> {
        self.code.as_deref()
    }

    fn state(&mut self, succeeded: bool) {
        self.succeeded = Some(succeeded && self.succeeded != Some(false));
    }

    /// `recorded` is the code with which the same call succeeded at recording.
    pub fn verdict(&self, recorded: Option<&str>) -> Verdict {
        let tone = self.message.as_deref().map_or(Tone::Neutral, tone);
        let code = match (self.succeeded, self.code.as_deref()) {
            (Some(false), _) | (None, None) => return Verdict::Failure,
            (Some(true), code) if tone != Tone::Failure || !code.is_some_and(is_failure_code) => {
                return Verdict::Success;
            }
            (_, code) => code.unwrap_or_default(),
        };
        // Where 1 is success, as in ThinkPHP, 0 is failure.
        let is_usual_success = is_success_code(code) && !(code == "0" && recorded == Some("1"));
        let is_bare = self.message.is_some() || !self.has_payload;
        match tone {
            _ if is_failure_code(code) && recorded != Some(code) => Verdict::Failure,
            Tone::Success => Verdict::Success,
            Tone::Failure if !self.has_payload => Verdict::Failure,
            _ if is_usual_success || recorded == Some(code) => Verdict::Success,
            _ if recorded.is_some() && is_bare => Verdict::Failure,
            _ if self.has_payload || self.message.is_none() && code == "1" => Verdict::Success,
            _ => Verdict::Unclear,
        }
    }

    /// The code to keep. That of a success must look like a constant, since `{"code": "482913", "msg": "sent"}`
    /// gives out a value, which is neither a verdict nor ours to store.
    pub fn kept_code(&self, verdict: Verdict) -> Option<String> {
        let is_constant =
            |code: &str| code.len() <= 3 || code.matches(|c| matches!(c, '1'..='9')).count() <= 2;
        self.code.clone().filter(|code| match verdict {
            Verdict::Success => self.succeeded.is_none() && is_constant(code),
            Verdict::Failure => true,
            Verdict::Unclear => {
                self.message.is_some() && (code.len() < ONE_TIME_CODE_CHARS || is_constant(code))
            }
        })
    }
}

/// The message of a reply whose status has said that it is an error.
pub fn message_in(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty()),
        Value::Array(items) => items.iter().find_map(message_in),
        Value::Object(fields) => {
            let named = |list: &str| {
                let is_named = |name: &str| words_of(name).last().is_some_and(|word| is_among(word, list));
                fields.iter().filter(|(name, _)| is_named(name)).find_map(|(_, value)| message_in(value))
            };
            named(MESSAGE_NAMES).or_else(|| named("error errors title"))
        }
        _ => None,
    }
}

pub fn is_success_code(code: &str) -> bool {
    is_among(code, SUCCESS_CODES) || matches!(code.parse(), Ok(0 | 200..=299_i64))
}

fn is_failure_code(code: &str) -> bool {
    any_among(&words_of(code), FAILURE_CODES) || matches!(code.parse(), Ok(..0 | 400..=599_i64))
}

fn is_record(fields: &Map<String, Value>) -> bool {
    let names_a_record = |(name, value): (&String, &Value)| {
        let words = words_of(name);
        let is_about_the_reply =
            any_among(&words, TRACING_NAMES) || is_among(&words.concat(), "errno errorno");
        !is_empty(value)
            && !is_about_the_reply
            && words.last().is_some_and(|word| is_among(word, RECORD_NAMES))
    };
    !fields.contains_key("jsonrpc") && fields.iter().any(names_a_record)
}

/// `errCode` does and `zipCode` does not, unless there is a `zipMsg` beside it.
fn names_a_code(words: &[String], names: &str, fields: &Map<String, Value>) -> bool {
    let has_message = |prefix: &String| {
        let is_it = |words: Vec<String>| matches!(&words[..], [own, last] if own == prefix && is_among(last, "msg message"));
        fields.keys().map(|name| words_of(name)).any(is_it)
    };
    is_among(&words.concat(), names)
        || matches!(words, [prefix, last] if is_among(last, names) && (is_among(prefix, CODE_PREFIXES) || has_message(prefix)))
}

fn code_in(value: &Value) -> Option<String> {
    let code = match value {
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        Value::String(text) => text.clone(),
        _ => return None,
    };
    let is_code =
        (1..=MAX_CODE_CHARS).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_graphic());
    // A word is the same verdict in any letter case.
    is_code
        .then(|| if code.bytes().all(|byte| byte.is_ascii_alphabetic()) { code.to_lowercase() } else { code })
}

fn lists_an_error(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            !is_empty(value)
                && text.parse::<i64>().is_err()
                && !is_among(&text.to_lowercase(), "ok none success")
        }
        Value::Object(fields) => {
            let code = fields.get("code").and_then(code_in);
            !is_empty(value) && !code.is_some_and(|code| is_success_code(&code))
        }
        Value::Array(items) => !items.is_empty(),
        _ => false,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_empty),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `now` is an error, where the same call answered `recorded`.
    fn fails(recorded: &str, now: &str) -> bool {
        let read = |text| Envelope::read(&serde_json::from_str(text).unwrap(), true);
        let code = read(recorded).and_then(|envelope| {
            let verdict = envelope.verdict(None);
            assert_ne!(verdict, Verdict::Failure, "{recorded}");
            envelope.kept_code(verdict).filter(|_| verdict == Verdict::Success)
        });
        read(now).is_some_and(|envelope| envelope.verdict(code.as_deref()) == Verdict::Failure)
    }

    /// The Playwright export reads replies too, and is tested with the same tables.
    fn pairs(table: &str) -> impl Iterator<Item = (&str, &str)> {
        table.lines().filter_map(|line| line.trim().split_once(" -> "))
    }

    #[test]
    fn an_error_inside_a_success_is_found_under_an_apps_own_names_and_codes() {
        for (recorded, now) in pairs(include_str!("../../../../tests/fixtures/replies-that-fail.txt")) {
            assert!(fails(recorded, now), "{recorded} -> {now}");
        }
    }

    #[test]
    fn business_data_and_other_successes_are_no_error() {
        for (recorded, now) in pairs(include_str!("../../../../tests/fixtures/replies-that-pass.txt")) {
            assert!(!fails(recorded, now), "{recorded} -> {now}");
        }
    }

    #[test]
    fn a_read_may_tell_of_another_thing_that_failed() {
        for reply in [r#"{"status":"failed","count":0}"#, r#"{"id":4,"success":false,"message":"Disk full"}"#]
        {
            assert_eq!(Envelope::read(&serde_json::from_str(reply).unwrap(), false), None, "{reply}");
        }
    }

    #[test]
    fn a_one_time_code_is_not_kept() {
        let envelope = Envelope::read(&serde_json::json!({"code": "74300918", "msg": "sent"}), true).unwrap();
        assert_eq!(envelope.kept_code(envelope.verdict(None)), None);
    }
}
