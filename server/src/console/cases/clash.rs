//! The page for an edit that clashes with someone else's: both are shown, and neither is lost.

use axum::response::Response;
use maud::html;

use super::frame::{Frame, Tab};
use super::{changes, hidden};
use crate::cases::Case;
use crate::cases::editing::Basis;
use crate::cases::store::revisions::Content;
use crate::console::{Form, Viewer};
use crate::text::{t, text};
use crate::{Error, Result};

pub(super) fn basis(form: &Form) -> Result<Basis> {
    Ok(Basis { revision: form.number("revision")?, on_top_of: form.number("on_top_of").ok() })
}

/// `ours` is `base` with the form's edit.
pub(super) async fn page(
    viewer: Viewer,
    tab: Tab,
    form: Form,
    latest: &Case,
    [base, ours]: [&Content; 2],
) -> Result<Response> {
    let seen = basis(&form)?.revision;
    let revisions = viewer.services.cases.revisions(&viewer.caller, &latest.id).await?;
    let mut authors: Vec<_> =
        revisions.iter().filter(|it| it.revision > seen).map(|it| it.author_name.as_str()).collect();
    authors.sort_unstable();
    authors.dedup();
    let message = text!("clash-message", who = authors.join(", "));
    let form = form.with_error(Error::Conflict(message.clone()));
    let viewer = viewer.refused(form.clone(), Error::Conflict(message));
    let frame = Frame::load(&viewer, &latest.id).await?;
    let content = html! {
        (form.alert())
        section.card {
            header { h2 { (t!(viewer, "clash-theirs")) } p { (t!(viewer, "revision-span", from = seen, to = latest.revision)) } }
            (changes::between(&frame, base, &latest.content()))
        }
        section.card { header { h2 { (t!(viewer, "clash-ours")) } } (changes::between(&frame, base, ours)) }
        form.actions method="post" action=(form.action()) {
            @for (name, value) in form.pairs().filter(|(name, _)| *name != "on_top_of") { (hidden(name, value)) }
            (hidden("on_top_of", latest.revision))
            button.primary { (t!(viewer, "clash-apply")) }
            a.button href=(frame.path) { (t!(viewer, "clash-discard")) }
            p.hint { (t!(viewer, "clash-hint")) }
        }
    };
    frame.page(tab, content).await
}
