//! Sign-ins to the sample shop. Each has a catalogue of its own, so any case that signs in can be repeated.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::COOKIE;
use axum::http::request::Parts;
use axum::response::Redirect;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::catalogue::Catalogue;

const COOKIE_PREFIX: &str = "shop_session=";
const MOST_SESSIONS: usize = 200;

pub struct Session {
    pub catalogue: Catalogue,
    /// What the product list says once, about the last change.
    pub notice: Option<String>,
    /// The deliveries page shows its notice on every other visit.
    pub has_seen_notice: bool,
    pub signed_out: bool,
}

struct Entry {
    key: String,
    session: Arc<Mutex<Session>>,
}

#[derive(Clone, Default)]
pub struct Sessions(Arc<Mutex<VecDeque<Entry>>>);

impl Sessions {
    /// Returns the `Set-Cookie` value. The oldest session makes room for the new one.
    pub async fn open(&self) -> String {
        let key = format!("{:032x}", rand::random::<u128>());
        let cookie = format!("{COOKIE_PREFIX}{key}; Path=/; HttpOnly; SameSite=Lax");
        let session = Session {
            catalogue: Catalogue::stocked(),
            notice: None,
            has_seen_notice: false,
            signed_out: false,
        };
        let mut entries = self.0.lock().await;
        entries.push_front(Entry { key, session: Arc::new(Mutex::new(session)) });
        entries.truncate(MOST_SESSIONS);
        cookie
    }

    async fn find(&self, request: &Parts) -> Option<OwnedMutexGuard<Session>> {
        let cookies = String::from_utf8_lossy(request.headers.get(COOKIE)?.as_bytes());
        let key = cookies.split("; ").find_map(|cookie| cookie.strip_prefix(COOKIE_PREFIX))?;
        let session = self.0.lock().await.iter().find(|entry| entry.key == key)?.session.clone();
        Some(session.lock_owned().await).filter(|session| !session.signed_out)
    }
}

/// The request's session. A request without one is sent to sign in.
pub struct SignedIn(pub OwnedMutexGuard<Session>);

impl FromRequestParts<Sessions> for SignedIn {
    type Rejection = Redirect;

    async fn from_request_parts(request: &mut Parts, sessions: &Sessions) -> Result<Self, Redirect> {
        sessions.find(request).await.map(Self).ok_or_else(|| Redirect::to("/login"))
    }
}
