//! Ties each form to the person and the organisation that its page was drawn for.
//!
//! A browser's tabs share one session, so switching organisation or signing in again in one changes it for all. A form
//! from an older page would then act on the wrong organisation. Handlers need do nothing about it: every form is
//! marked as its page is sent, and checked before its handler runs.

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use maud::{Markup, PreEscaped, html};

use super::{Viewer, Visitor};
use crate::text::t;
use crate::{Result, http};

/// Holds the ids of the user and the organisation.
const FIELD: &str = "acting";
const FORM_END: &str = "</form>";

/// Adds the field to each form that posts. maud escapes `<` and `"` in all text, so only real tags match.
pub(super) fn mark_forms(viewer: &Viewer, content: Markup) -> Markup {
    let field =
        html! { input type="hidden" name=(FIELD) value={ (viewer.person.user_id) " " (viewer.caller.org) }; };
    html! {
        @for piece in content.0.split_inclusive(FORM_END) {
            @match piece.strip_suffix(FORM_END).filter(|form| form.contains(r#" method="post""#)) {
                Some(form) => { (PreEscaped(form)) (field) (PreEscaped(FORM_END)) },
                None => (PreEscaped(piece)),
            }
        }
    }
}

pub(super) enum Checked {
    Passed(Body),
    Refused(Response),
}

pub(super) async fn check(visitor: &Visitor, body: Body) -> Result<Checked> {
    // An upload is too large to hold here, and its address names its project.
    let is_upload = visitor.header(CONTENT_TYPE).is_some_and(|kind| kind.starts_with("multipart/"));
    if visitor.method.is_safe() || is_upload {
        return Ok(Checked::Passed(body));
    }
    let body = http::read_body(body, http::USUAL_BODY_BYTES).await?;
    let field =
        url::form_urlencoded::parse(&body).find(|(name, _)| name == FIELD).map(|(_, ids)| ids.into_owned());
    let Some((user, org)) = field.as_deref().and_then(|ids| ids.split_once(' ')) else {
        return Ok(Checked::Passed(body.into()));
    };
    let session = visitor.services.accounts.session(visitor.person().await?).await?;
    let named = session.organisations.iter().find(|each| each.id.as_str() == org);
    let advice = match named {
        _ if session.user_id.as_str() != user => {
            html! { p { (t!(visitor, "acting-other-user", email = &session.email)) } }
        }
        Some(named) if session.organisation_id.as_ref() == Some(&named.id) => {
            return Ok(Checked::Passed(body.into()));
        }
        Some(named) => html! {
            p { (t!(visitor, "acting-other-organisation", organisation = &named.name)) }
            // In another tab, since this one still holds what was typed.
            form.form method="post" action="/organisation" target="_blank" {
                button.primary name="id" value=(named.id) { (t!(visitor, "acting-switch-back", organisation = &named.name)) }
            }
        },
        None => html! { p { (t!(visitor, "acting-not-member")) } },
    };
    let content = html! { (advice) a.button href="/" { (t!(visitor, "go-back")) } };
    let page = visitor.card_page(&t!(visitor, "acting-refused"), content);
    Ok(Checked::Refused((StatusCode::CONFLICT, page).into_response()))
}
