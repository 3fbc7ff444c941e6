//! Who is looking at a page, and how they like to see it.

use std::ops::Deref;

use axum::extract::FromRequestParts;
use axum::http::header::{HOST, REFERER};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, Method, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use cuecast_protocol::{Language, PlainSecret};
use url::{Position, Url};

use super::Form;
use super::cookies::Kept;
use crate::accounts::store::people::Person;
use crate::accounts::{Caller, Role, Source};
use crate::http::{accepted_language, console_url};
use crate::services::Services;
use crate::text::{Reads, text};
use crate::{Error, Result};

/// Anyone at the console's own address, signed in or not.
#[derive(Clone)]
pub(super) struct Visitor {
    pub services: Services,
    pub console: Url,
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    /// The form that this request sent, if it was refused.
    refused: Option<Form>,
}

/// A member of the session's organisation.
#[derive(Clone)]
pub(super) struct Viewer {
    visitor: Visitor,
    pub person: Person,
    pub caller: Caller,
}

impl Visitor {
    pub fn new(services: Services, parts: &Parts) -> Result<Self> {
        let console = console_url(&services.url_for(&parts.headers)?);
        let (method, uri, headers) = (parts.method.clone(), parts.uri.clone(), parts.headers.clone());
        Ok(Self { services, console, method, uri, headers, refused: None })
    }

    /// The server's address for programs, not all of which can resolve a local console's host name.
    pub fn server_url(&self) -> String {
        self.console
            .origin()
            .ascii_serialization()
            .replace(&format!("//{}", crate::http::LOCAL_HOST), "//localhost")
    }

    pub fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The path and query of the page that is shown, or that sent this form.
    pub fn here(&self) -> String {
        let own = self.uri.path_and_query().map(|path| path.as_str());
        self.own_path(if self.method.is_safe() { own } else { self.header(REFERER) }.unwrap_or("/"))
    }

    /// Makes an address that came with a request safe to send the visitor to.
    pub fn own_path(&self, address: &str) -> String {
        let url = self.console.join(address).ok().filter(|url| url.origin() == self.console.origin());
        let path = url.map(|url| url[Position::BeforePath..].to_owned());
        path.filter(|path| !path.starts_with("//")).unwrap_or_else(|| "/".into())
    }

    /// The form that posts to `action`: as it was typed if it has just been refused, or else with these values.
    pub fn form<'a>(&self, action: &str, values: impl IntoIterator<Item = (&'a str, String)>) -> Form {
        let refused = self.refused.clone().filter(|form| form.posts_to(action));
        refused.unwrap_or_else(|| Form::new(action, self.language(), values))
    }

    pub fn blank_form(&self, action: &str) -> Form {
        self.form(action, [])
    }

    pub fn refused(self, form: Form, error: Error) -> Self {
        Self { refused: Some(form.with_error(error)), ..self }
    }

    pub fn refusal(&self) -> Option<&Error> {
        self.refused.as_ref()?.error()
    }

    /// Goes on to `path`, which shows the message with the key `notice`.
    pub fn done(&self, path: &str, notice: &str) -> Response {
        self.keep(Kept::Notice, notice, Redirect::to(path))
    }

    pub async fn person(&self) -> Result<Person> {
        let session =
            self.cookie(Kept::Session).ok_or_else(|| Error::Unauthenticated(text!("session-ended")))?;
        self.services.accounts.authenticate_person(&PlainSecret::new(session)).await
    }

    pub async fn signed_in(self) -> Result<Viewer> {
        let person = self.person().await?;
        let caller = person.caller(Source::Console, self.console.clone())?;
        Ok(Viewer { visitor: self, person, caller })
    }

    /// Behind a proxy the `Host` may be the proxy's own name for this server, and then says nothing.
    fn is_at_console(&self) -> bool {
        let is_proxied = self.console.scheme() == "https";
        is_proxied || self.header(HOST) == Some(&self.console[Position::BeforeHost..Position::AfterPort])
    }
}

impl Viewer {
    pub fn refused(self, form: Form, error: Error) -> Self {
        Self { visitor: self.visitor.refused(form, error), ..self }
    }

    pub async fn organisation_name(&self) -> Result<String> {
        self.services.accounts.organisation_name(&self.caller.org).await
    }

    pub fn is_admin(&self) -> bool {
        self.caller.authorise(Role::Admin, None).is_ok()
    }
}

impl Reads for Visitor {
    fn language(&self) -> Language {
        let chosen = self.cookie(Kept::Language).and_then(|tag| Language::for_tag(&tag));
        chosen.unwrap_or_else(|| accepted_language(&self.headers))
    }
}

impl Deref for Viewer {
    type Target = Visitor;

    fn deref(&self) -> &Visitor {
        &self.visitor
    }
}

/// Sends a browser that came under another name to the console's own. A page that needs no session can take
/// `Extension<Visitor>`, and is then served under any name.
impl FromRequestParts<Services> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self, Response> {
        let visitor = Self::new(services.clone(), parts).map_err(Error::into_response)?;
        if visitor.is_at_console() {
            return Ok(visitor);
        }
        let origin = visitor.console.origin().ascii_serialization();
        Err(Redirect::to(&format!("{origin}{}", visitor.here())).into_response())
    }
}

impl FromRequestParts<Services> for Viewer {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self, Response> {
        Visitor::from_request_parts(parts, services).await?.signed_in().await.map_err(Error::into_response)
    }
}
