//! Checks the reply to a step's request, and captures from it.

use cuecast_protocol::redact::Redactor;
use cuecast_protocol::request::{MAX_BODY_BYTES, ReplyPath};
use cuecast_protocol::{Failure, FailureKind, MASK, Template, Text, credential, text};
use serde_json::Value;

use super::RequestRun;
use crate::host::{Host, IncomingReply};

const CREATED: u16 = 201;
const SHOWN_CHARS: usize = 1_000;
/// Credentials that are known only by their look are searched for this far, which is well past what is shown.
const SEARCHED_BYTES: usize = 32 << 10;

struct Path {
    parsed: ReplyPath,
    /// As the step wrote it.
    shown: String,
}

/// Made before the request is sent, so that a step that cannot check its reply changes nothing.
pub(super) struct Expectations {
    values: Vec<(Path, String)>,
    /// Each with its variable.
    captures: Vec<(Path, String)>,
}

struct Reply<'a> {
    status: u16,
    body: &'a str,
    json: Option<Value>,
    /// Its status and the start of its body, masked.
    shown: Text,
}

impl<H: Host> RequestRun<'_, H> {
    pub(super) fn expectations(&self) -> Result<Expectations, Failure> {
        let (mut values, mut captures) = (Vec::new(), Vec::new());
        for expected in &self.written.expect {
            values.push((self.path(&expected.path)?, self.run.page.expand(&expected.value)?));
        }
        for (variable, path) in &self.written.captures {
            captures.push((self.path(path)?, variable.clone()));
        }
        Ok(Expectations { values, captures })
    }

    fn path(&self, written: &Template) -> Result<Path, Failure> {
        let (source, shown) =
            (self.run.fill_in(ReplyPath::syntax_of(written), written)?, written.to_string());
        let parsed = ReplyPath::parse(&source).map_err(|problem| {
            Failure::new(
                FailureKind::InvalidStep,
                text!("failed-request-path", path = &shown, problem = problem),
            )
        })?;
        Ok(Path { parsed, shown })
    }

    pub(super) fn check(&self, reply: &IncomingReply, expected: Expectations) -> Result<(), Failure> {
        let Some(body) = &reply.body else {
            return Err(failed(text!(
                "failed-request-large",
                request = &self.name,
                most = MAX_BODY_BYTES >> 20
            )));
        };
        let mut reply = Reply {
            status: reply.status,
            body,
            json: serde_json::from_str(body).ok(),
            shown: Text::default(),
        };
        // Captures come before the reply is shown, since one may be a token.
        let is_own = self.is_about_own_record(&reply, &expected);
        let captured: Vec<_> = (expected.captures.iter())
            .map(|(path, variable)| self.capture(&reply, (path, variable), is_own))
            .collect();
        let start = self.shown(body);
        reply.shown = text!("request-reply", status = reply.status, body = &start);
        self.note_sent(|sent| sent.reply = start);

        self.check_status(&reply)?;
        self.check_verdict(&reply, &expected)?;
        expected.values.iter().try_for_each(|(path, value)| self.check_value(&reply, path, value))?;
        let missed = captured.into_iter().find_map(Result::err);
        missed.map_or(Ok(()), |message| Err(reply.failure(message)))
    }

    /// A write that the app took may fail a check, and clean-up must still be able to remove what it made. A search that
    /// found something else, or a refusal that names the record in its way, has another record's id.
    fn is_about_own_record(&self, reply: &Reply<'_>, expected: &Expectations) -> bool {
        // A write's reply that differs only from a fixed value, such as a state, still has the case's own record.
        // A search may be a POST too, and then answers with a list.
        let is_list = expected.captures.iter().any(|(path, _)| path.shown.contains('['));
        let is_telling =
            |value: &Template| !self.written.is_write() || is_list || value.references().next().is_some();
        let has_values = (expected.values.iter().zip(&self.written.expect))
            .filter(|(_, written)| is_telling(&written.value))
            .all(|((path, value), _)| self.check_value(reply, path, value).is_ok());
        let has_status = self.check_status(reply).is_ok();
        let is_created = self.written.is_write() && reply.status == CREATED;
        // Only a repeated write is answered 200 where 201 is expected.
        let is_taken =
            self.written.is_write() && reply.status < 300 && self.written.status != Some(CREATED.into());
        self.check_verdict(reply, expected).is_ok()
            && (is_created || (has_values && (has_status || is_taken)))
    }

    fn check_status(&self, reply: &Reply<'_>) -> Result<(), Failure> {
        let expected = match self.written.status {
            Some(status) if status != u32::from(reply.status) => status.to_string().into(),
            None if !(200..300).contains(&reply.status) => text!("request-any-success"),
            _ => return Ok(()),
        };
        let message = text!("failed-request-status", request = &self.name, status = reply.status);
        Err(Failure { expected: Some(expected), ..reply.failure(message) })
    }

    /// A step that expects the error's own code, message or flag is about that error.
    fn check_verdict(&self, reply: &Reply<'_>, expected: &Expectations) -> Result<(), Failure> {
        if reply.status >= 300 || self.run.step.ignore_outcome {
            return Ok(());
        }
        let error = self.run.executor.judge.oracle().stated_error(
            reply.body,
            reply.json.as_ref(),
            self.written.is_write(),
        );
        let is_expected = |words: &Vec<String>| {
            expected.values.iter().any(|(_, value)| words.iter().any(|word| word.eq_ignore_ascii_case(value)))
        };
        match error.is_none_or(|words| is_expected(&words)) {
            true => Ok(()),
            false => {
                Err(reply.failure(text!("failed-request-error", request = &self.name, status = reply.status)))
            }
        }
    }

    fn check_value(&self, reply: &Reply<'_>, path: &Path, expected: &str) -> Result<(), Failure> {
        let actual = self.only_value(reply, path).map_err(|message| reply.failure(message))?;
        if is_same_value(&actual, expected) {
            return Ok(());
        }
        let message = text!(
            "failed-request-other-value",
            request = &self.name,
            status = reply.status,
            path = &path.shown
        );
        let shown =
            |value: &str| if credential::is_named(&path.shown) { MASK.into() } else { self.shown(value) };
        Err(failed(message).with_values(shown(expected), shown(&text_of(&actual))))
    }

    /// A value that is not kept is still masked, if it is a credential.
    fn capture(&self, reply: &Reply<'_>, (path, variable): (&Path, &str), is_kept: bool) -> Result<(), Text> {
        // A later step would act on whatever has no id.
        let value = Some(self.only_value(reply, path)?).filter(|value| !value.is_null() && *value != "");
        let value = text_of(&value.ok_or_else(|| self.no_value(reply, path))?);
        let is_credential = credential::is_named(&path.shown)
            || credential::is_named(variable)
            || Redactor::new(&self.credentials).holds_secret(&value);
        let values = &self.run.page.values;
        if is_credential {
            values.borrow_mut().mask_too(&value);
        }
        if is_kept {
            let shown = if is_credential { MASK.into() } else { self.shown(&value) };
            self.run.log(text!("log-request-captured", value = shown, variable = variable));
            values.borrow_mut().capture(variable, value);
        }
        Ok(())
    }

    fn only_value(&self, reply: &Reply<'_>, path: &Path) -> Result<Value, Text> {
        let mut values = path.parsed.pick(reply.body, reply.json.as_ref());
        match values.len() {
            0 => Err(self.no_value(reply, path)),
            1 => Ok(values.remove(0)),
            count => Err(text!(
                "failed-request-several",
                request = &self.name,
                status = reply.status,
                count = count,
                path = &path.shown
            )),
        }
    }

    fn no_value(&self, reply: &Reply<'_>, path: &Path) -> Text {
        text!("failed-request-no-value", request = &self.name, status = reply.status, path = &path.shown)
    }

    /// Masked first and cut second, so that no part of a secret survives the cut.
    fn shown(&self, text: &str) -> String {
        let text = self.redact(text.trim());
        let start = credential::mask_credential_fields(&text[..text.floor_char_boundary(SEARCHED_BYTES)]);
        let start = credential::mask(&start);
        match start.chars().count() > SHOWN_CHARS {
            true => start.chars().take(SHOWN_CHARS - 1).chain(['…']).collect(),
            false => start,
        }
    }
}

impl Reply<'_> {
    fn failure(&self, message: Text) -> Failure {
        Failure { actual: Some(self.shown.clone()), ..failed(message) }
    }
}

fn failed(message: Text) -> Failure {
    Failure::new(FailureKind::Assertion, message)
}

/// A string is its own text, and any other value is as JSON writes it.
fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// JSON has one number for `88.5` and `88.50`. Whole numbers are compared as text, since an id may not fit a float.
fn is_same_value(actual: &Value, expected: &str) -> bool {
    let has_fraction = actual.is_f64() || expected.contains('.');
    text_of(actual) == expected
        || (has_fraction && actual.as_f64().is_some_and(|number| expected.parse() == Ok(number)))
}
