//! Sends a step's request, and then each redirect as a request of its own, so that every one is checked first.

use cuecast_protocol::redact::Redactor;
use cuecast_protocol::request::{MAX_REDIRECTS, REDIRECTS, SentRequest};
use cuecast_protocol::runner::SERVER_HEADER;
use cuecast_protocol::{Failure, FailureKind, PageKind, PlainSecret, Template, Text, text};
use url::Url;

use super::RequestRun;
use crate::executor::InputState;
use crate::host::{BrowserError, Host, IncomingReply, OutgoingRequest, RequestTab, within};
use crate::oracle::kind_by_url;
use crate::page::AttemptError;
use crate::urls::{origin_of, without_credentials};

/// As `fetch` sends it.
const USUAL_ACCEPT: &str = "*/*";
/// After these errors the app cannot have got the request.
const UNSENT: [&str; 4] =
    ["ConnectionRefused", "NameNotResolved", "AddressUnreachable", "InternetDisconnected"];

impl<H: Host> RequestRun<'_, H> {
    /// Gives the last reply.
    pub(super) async fn send(&mut self, mut request: OutgoingRequest) -> Result<IncomingReply, Failure> {
        let (run, page) = (self.run, self.run.page);
        // The request changes what the page gets from now on, which is not the earlier step's doing.
        run.executor.judge.finish_step(|line| run.log(line)).await?;
        let tab = page.host.open_request_tab().await.map_err(|error| self.unsent(error))?;
        let mut visited = String::new();
        for hop in 0..=MAX_REDIRECTS {
            let origin = page.admit(&request.url)?;
            if origin != visited {
                tab.visit(&origin).await.map_err(|error| self.unsent(error))?;
                visited = origin;
            }
            if hop == 0 && self.written.signed {
                self.sign(&tab, &mut request, &visited).await?;
            }
            let reply = self.send_once(&tab, &request, &visited).await?;
            let Some(location) = redirect_of(&request, &reply) else { return Ok(reply) };
            self.check_redirect_page(&request, &location)?;
            if !self.written.follows_redirects() {
                // Where it leads is all that a redirect says, and often has the id of a new record.
                return Ok(IncomingReply { body: Some(location), ..reply });
            }
            request = self.redirected(request, reply.status, location).map_err(|failure| {
                let message =
                    text!("failed-request-redirect", request = &self.name, reason = failure.message);
                Failure { message, ..failure }
            })?;
        }
        let message = text!("failed-request-redirects", request = &self.name, most = MAX_REDIRECTS);
        Err(Failure::new(FailureKind::Assertion, message))
    }

    /// A header that the step gives itself stays.
    async fn sign(
        &mut self,
        tab: &impl RequestTab,
        request: &mut OutgoingRequest,
        origin: &str,
    ) -> Result<(), Failure> {
        let (run, url) = (self.run, &request.url);
        let attempt = async || {
            let signature = run.page.signature_for(origin, &tab.cookies(url).await?).await;
            match signature.is_empty() {
                true => Err(AttemptError::retry(
                    FailureKind::NotFound,
                    text!("found-no-signature", origin = origin),
                )),
                false => Ok(signature),
            }
        };
        let mut signature = run.until(text!("awaited-signature"), attempt).await?;
        signature.retain(|name, _| self.written.header(name).is_none());
        if !signature.is_empty() {
            run.log(text!("log-request-signed", headers = Text::join("join-comma", signature.keys())));
        }
        self.note_credentials(signature.values().cloned());
        request.headers.extend(signature);
        Ok(())
    }

    async fn send_once(
        &mut self,
        tab: &impl RequestTab,
        request: &OutgoingRequest,
        origin: &str,
    ) -> Result<IncomingReply, Failure> {
        let (run, page) = (self.run, self.run.page);
        let request = self.addressed(request, origin);
        let known = page.signatures().credentials();
        self.note_credentials(known);
        self.note_cookies(tab, &request.url).await;
        run.executor.check_permit()?;
        let (method, url) = (request.method.clone(), self.redact(&request.url));
        let is_first = run.trace().request.is_none();
        run.trace().request.get_or_insert(SentRequest { method, url, ..SentRequest::default() });
        run.trace().input = InputState::Sent;
        let answer = within(page.host, run.wait, tab.send(&request)).await;
        // A recording keeps only a request that passes.
        run.trace().input = InputState::Miscarried;
        let reply = match answer {
            Some(Ok(Ok(reply))) => reply,
            Some(Ok(Err(cause))) if is_first && UNSENT.contains(&cause.as_str()) => {
                let message = text!("failed-request-unsent", request = &self.name, cause = cause);
                return Err(Failure::new(FailureKind::Navigation, message));
            }
            Some(Ok(Err(cause))) => return Err(self.unanswered(cause.into())),
            Some(Err(error)) => return Err(self.unanswered(error.into())),
            None => {
                return Err(self.unanswered(text!("request-timed-out", seconds = run.wait as f64 / 1000.0)));
            }
        };
        if let Some(server_id) = &reply.server_id {
            page.tabs.policy.borrow_mut().note_response(origin, server_id);
            page.admit(origin)?;
        }
        self.note_cookies(tab, &request.url).await;
        self.note_sent(|sent| sent.status = Some(reply.status));
        let shown = format!("{} {}", request.method, self.redact(&request.url));
        run.log(text!("log-request-answered", request = shown, status = reply.status));
        Ok(reply)
    }

    /// Says where the request is from, as the page's own to that origin do. It also names the runner's server, which
    /// refuses it under any address that the runner does not know to be its own.
    fn addressed(&self, request: &OutgoingRequest, origin: &str) -> OutgoingRequest {
        let (page, mut request) = (self.run.page, request.clone());
        let caller = page.caller_of(origin).unwrap_or_else(|| origin.to_owned());
        let names_origin = caller != origin || !matches!(request.method.as_str(), "GET" | "HEAD");
        let usual = [("accept", USUAL_ACCEPT.to_owned()), ("referer", format!("{caller}/"))];
        for (name, value) in usual.into_iter().chain(names_origin.then_some(("origin", caller))) {
            if request.headers.iter().all(|(given, _)| given != name) {
                request.headers.push((name.into(), value));
            }
        }
        request.headers.retain(|(name, _)| name != SERVER_HEADER);
        request.headers.push((SERVER_HEADER.into(), page.tabs.policy.borrow().own_server_id().into()));
        request
    }

    async fn note_cookies(&mut self, tab: &impl RequestTab, url: &str) {
        let cookies = tab.cookies(url).await.unwrap_or_default();
        self.note_credentials(cookies.into_iter().map(|(_, value)| value));
    }

    /// An app answers a request that is not signed in with its sign-in page, and a success.
    fn check_redirect_page(&self, request: &OutgoingRequest, location: &str) -> Result<(), Failure> {
        let own = request.url.to_ascii_lowercase().replace(['-', '_'], "");
        let signs_out = own.contains("logout") || own.contains("signout");
        let kind = kind_by_url(location).filter(|&kind| {
            let was_asked_for = request.method == "GET" && kind_by_url(&request.url) == Some(kind);
            !(was_asked_for || self.run.step.ignore_outcome || (signs_out && kind == PageKind::SignIn))
        });
        let Some(kind) = kind else { return Ok(()) };
        let message = text!(
            if kind == PageKind::SignIn { "failed-request-sign-in" } else { "failed-request-error-page" },
            request = &self.name,
            url = self.redact(location)
        );
        Err(Failure::new(FailureKind::Assertion, message))
    }

    /// The next request, by the rules of `fetch`. No header that could be a credential goes on to another origin.
    fn redirected(
        &self,
        mut request: OutgoingRequest,
        status: u16,
        url: String,
    ) -> Result<OutgoingRequest, Failure> {
        let origin = self.run.page.admit(&url)?;
        if (status == 303 && request.method != "HEAD") || (status < 303 && request.method == "POST") {
            (request.method, request.body) = ("GET".into(), None);
            request.headers.retain(|(name, _)| !name.starts_with("content-"));
        }
        if origin_of(&request.url).as_ref() != Some(&origin) {
            request.headers.retain(|(name, _)| name == "accept" || name == "content-type");
            let carried = format!("{url}\n{}", request.body.as_deref().unwrap_or_default());
            self.check_secrets_in(&carried, &origin)?;
        }
        Ok(OutgoingRequest { url, ..request })
    }

    /// Refuses to let a secret of the step's that `text` holds go to `origin`, unless it was saved for that.
    fn check_secrets_in(&self, text: &str, origin: &str) -> Result<(), Failure> {
        let (page, written) = (self.run.page, &self.written);
        let templates = written.headers.values().chain(&written.body).chain([&written.url]);
        // A one-time code is masked once it is made, and may not be the present one any more.
        for template in templates.clone().filter(|template| template.seeds().next().is_some()) {
            let values = page.values.borrow();
            if values.redactor().holds_secret(text) {
                values.check_destination(template, origin)?;
            }
        }
        for reference in templates.flat_map(Template::references).map(Template::from) {
            let refusal = page.values.borrow().check_destination(&reference, origin);
            if refusal.is_err()
                && Redactor::new([&PlainSecret::new(page.expand(&reference)?)]).holds_secret(text)
            {
                return refusal;
            }
        }
        Ok(())
    }

    fn unsent(&self, error: BrowserError) -> Failure {
        let cause = if error == BrowserError::Gone { text!("request-no-window") } else { error.into() };
        let has_begun = self.run.trace().request.is_some();
        match has_begun {
            true => self.unanswered(cause),
            false => Failure::new(
                FailureKind::Browser,
                text!("failed-request-unsent", request = &self.name, cause = cause),
            ),
        }
    }

    fn unanswered(&self, cause: Text) -> Failure {
        let is_write = self.written.is_write();
        let message = text!(
            if is_write { "failed-request-in-doubt" } else { "failed-request-unanswered" },
            request = &self.name,
            cause = cause
        );
        Failure::new(if is_write { FailureKind::OutcomeUnknown } else { FailureKind::Navigation }, message)
    }
}

/// The whole URL that `reply` redirects to.
fn redirect_of(request: &OutgoingRequest, reply: &IncomingReply) -> Option<String> {
    let location = reply.location.as_ref().filter(|_| REDIRECTS.contains(&reply.status))?;
    Some(without_credentials(Url::parse(&request.url).ok()?.join(location).ok()?.into()))
}
