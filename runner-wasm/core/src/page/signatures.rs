//! The credentials that a page adds to its own requests. They stay in memory, and only until the case ends.

use std::collections::{BTreeMap, HashMap};

use cuecast_protocol::credential::is_credential_header;
use percent_encoding::percent_decode_str;

use super::Page;
use super::probe::GetCsrfHeaders;
use crate::host::{BrowserEvent, Host, Millis, NewRequest, RequestKind, within};
use crate::urls::origin_of;

/// They are no secret, but say whom a credential is for.
const SCOPE_HEADERS: [&str; 5] = ["tenant-id", "x-tenant-id", "tenantid", "clientid", "x-client-id"];
/// A cookie, and the header in which its framework expects it back: Django, Angular and Laravel, Egg, Flask, Tornado.
const CSRF_COOKIES: [(&str, &str); 5] = [
    ("csrftoken", "x-csrftoken"),
    ("XSRF-TOKEN", "x-xsrf-token"),
    ("csrfToken", "x-csrf-token"),
    ("csrf_access_token", "x-csrf-token"),
    ("_xsrf", "x-xsrftoken"),
];
const MAX_ORIGINS: usize = 100;
const MAX_HEADERS: usize = 20;
/// Clean-up must not wait for a page that hangs.
const FIELD_LIMIT: Millis = 1_000;

/// By their names in lower case.
pub type Headers = BTreeMap<String, String>;

/// For each origin that pages have called, and each origin of such a page.
#[derive(Default)]
pub struct Signatures(HashMap<String, BTreeMap<String, Signature>>);

#[derive(Default)]
struct Signature {
    of_earlier_pages: Headers,
    of_this_page: Headers,
}

impl Signatures {
    pub(super) fn note(&mut self, event: &BrowserEvent) {
        match event {
            BrowserEvent::RequestStarted { request, .. } => self.note_request(request),
            BrowserEvent::DocumentReplaced => self.note_new_page(),
            _ => {}
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn note_request(&mut self, request: &NewRequest) {
        if request.kind != RequestKind::Fetch {
            return;
        }
        let Some((origin, caller)) = origin_of(&request.url).zip(origin_of(&request.page)) else { return };
        if self.0.len() >= MAX_ORIGINS && !self.0.contains_key(&origin) {
            return;
        }
        let known = &mut self.0.entry(origin).or_default().entry(caller).or_default().of_this_page;
        let headers = request.headers.iter().map(|(name, value)| (name.to_ascii_lowercase(), value.clone()));
        let signs =
            |(name, _): &(String, _)| is_credential_header(name) || SCOPE_HEADERS.contains(&name.as_str());
        known.extend(headers.filter(signs).take(MAX_HEADERS));
    }

    fn note_new_page(&mut self) {
        for signature in self.0.values_mut().flat_map(BTreeMap::values_mut) {
            signature.of_earlier_pages.append(&mut signature.of_this_page);
        }
    }

    /// Every credential among them.
    pub fn credentials(&self) -> Vec<String> {
        let signatures = self.0.values().flat_map(BTreeMap::values);
        let headers = signatures.flat_map(|each| each.of_earlier_pages.iter().chain(&each.of_this_page));
        headers.filter(|(name, _)| is_credential_header(name)).map(|(_, value)| value.clone()).collect()
    }
}

impl<H: Host> Page<'_, H> {
    /// The allowed origin whose pages call `origin`, unless its own do.
    pub fn caller_of(&self, origin: &str) -> Option<String> {
        let callers: Vec<_> = self.signatures().0.get(origin)?.keys().cloned().collect();
        let is_own = callers.iter().any(|caller| caller == origin);
        callers.into_iter().find(|caller| !is_own && self.is_allowed(caller))
    }

    /// What the page would sign a request to `origin` with. A token changes at sign-in, so the freshest source of each
    /// header comes last.
    pub async fn signature_for(&self, origin: &str, cookies: &[(String, String)]) -> Headers {
        let in_page = within(self.host, FIELD_LIMIT, self.csrf_fields(origin)).await.flatten();
        let caller = self.caller_of(origin).unwrap_or_else(|| origin.to_owned());
        let mut signatures = self.signatures();
        let callers = signatures.0.entry(origin.to_owned()).or_default();
        if let Some(in_page) = in_page {
            // Kept, for clean-up on a page that has no such field.
            callers.entry(caller.clone()).or_default().of_earlier_pages.extend(in_page);
        }
        let seen =
            callers.get(&caller).into_iter().flat_map(|seen| [&seen.of_earlier_pages, &seen.of_this_page]);
        let mut headers = Headers::new();
        seen.for_each(|fresher| headers.extend(fresher.clone()));
        for (name, value) in cookies {
            let name = name.trim_start_matches("__Host-").trim_start_matches("__Secure-");
            let header = CSRF_COOKIES.into_iter().find(|(cookie, _)| *cookie == name);
            let token = percent_decode_str(value).decode_utf8_lossy();
            headers.extend(header.map(|(_, header)| (header.to_owned(), token.into_owned())));
        }
        headers.retain(|_, value| !value.is_empty() && !value.contains(char::is_control));
        headers
    }

    async fn csrf_fields(&self, origin: &str) -> Option<Headers> {
        let top = self.top_frame().await.ok().filter(|top| top.origin == origin)?;
        let mut headers = self.probe(&top.document, GetCsrfHeaders).await.ok()?;
        headers.retain(|name, _| is_credential_header(name));
        Some(headers)
    }
}
