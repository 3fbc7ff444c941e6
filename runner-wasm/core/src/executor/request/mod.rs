//! A request step: the runner sends it from a tab of its own, so the step does not depend on the app's page.

mod reply;
mod sending;

use cuecast_protocol::redact::Redactor;
use cuecast_protocol::request::{SentRequest, Syntax};
use cuecast_protocol::template::Reference;
use cuecast_protocol::{Failure, FailureKind, HttpRequest, PlainSecret, Template, Text, credential, text};

use super::{InputState, StepRun};
use crate::host::{Host, OutgoingRequest};
use crate::urls;

/// A shorter cookie or header, such as a language, is no credential.
const LEAST_CREDENTIAL_CHARS: usize = 8;

/// One request step, while it runs.
struct RequestRun<'a, H> {
    run: &'a StepRun<'a, H>,
    /// With references in place of its credentials.
    written: HttpRequest,
    /// As in `POST /orders/{{id}}`.
    name: Text,
    /// The session's cookies and tokens, which a reply may echo.
    credentials: Vec<PlainSecret>,
}

impl<H: Host> StepRun<'_, H> {
    pub(super) async fn request(&self, written: &HttpRequest) -> Result<(), Failure> {
        let url = self.fill_in(Syntax::Url, &written.url)?;
        let url = urls::without_credentials(urls::resolve(&self.executor.base_url.borrow(), &url));
        let origin = self.page.admit(&url)?;
        let written = self.with_secrets(written, &origin)?;
        let request = self.outgoing(&written, url)?;
        let name = format!("{} {}", written.method, written.url).into();
        let mut run = RequestRun { run: self, written, name, credentials: Vec::new() };
        let expectations = run.expectations()?;
        let reply = run.send(request).await?;
        run.check(&reply, expectations)?;
        self.trace().input = InputState::Arrived;
        Ok(())
    }

    /// A recording makes secrets of the credentials that the request spells out. No secret may go to another origin
    /// than its own.
    fn with_secrets(&self, written: &HttpRequest, origin: &str) -> Result<HttpRequest, Failure> {
        let (mut request, mut values) = (written.clone(), self.page.values.borrow_mut());
        if let Some(recording) = self.recording() {
            request.url = values.learn_secrets_in_url(&request.url, origin);
            request.conceal(recording.sensitive, |plain| values.learn_secret(plain, origin));
            self.trace().notes.request = Some(Box::new(request.clone()));
        }
        request.credentials().iter().for_each(|plain| values.mask_too(plain));
        for template in request.headers.values().chain(&request.body).chain([&request.url]) {
            values.check_destination(template, origin)?;
            values.begin_typing(template);
        }
        Ok(request)
    }

    fn outgoing(&self, written: &HttpRequest, url: String) -> Result<OutgoingRequest, Failure> {
        let mut headers = Vec::new();
        for (name, value) in &written.headers {
            headers.push((name.to_ascii_lowercase(), self.fill_in(Syntax::Header, value)?));
        }
        headers.extend(written.implied_content_type().map(|implied| ("content-type".into(), implied.into())));
        let body = written.body.as_ref().map(|body| self.fill_in(written.body_syntax(), body)).transpose()?;
        Ok(OutgoingRequest { method: written.method.clone(), url, headers, body })
    }

    fn fill_in(&self, syntax: Syntax, template: &Template) -> Result<String, Failure> {
        let unfit = |reference: Reference<'_>| {
            let message = text!("failed-request-value", reference = reference.to_string());
            Failure::new(FailureKind::InvalidStep, message)
        };
        syntax.fill(template, |reference| self.page.expand(&reference.into()), unfit)
    }
}

impl<H: Host> RequestRun<'_, H> {
    fn note_credentials(&mut self, values: impl IntoIterator<Item = String>) {
        let bare = |value: String| PlainSecret::new(credential::header_credential(&value));
        let is_long = |plain: &PlainSecret| plain.expose().len() >= LEAST_CREDENTIAL_CHARS;
        self.credentials.extend(values.into_iter().map(bare).filter(is_long));
    }

    /// Masks the case's secrets and the session's credentials.
    fn redact(&self, text: &str) -> String {
        let text = self.run.page.values.borrow().redactor().redact(text);
        Redactor::new(&self.credentials).redact(&text)
    }

    fn note_sent(&self, change: impl FnOnce(&mut SentRequest)) {
        let mut trace = self.run.trace();
        change(trace.request.get_or_insert_default());
    }
}
