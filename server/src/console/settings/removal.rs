//! Removing a member, or leaving, and what becomes of their tokens.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};

use super::members;
use crate::Result;
use crate::accounts::store::people::Member;
use crate::accounts::store::tokens::Token;
use crate::accounts::tokens::TokenKind;
use crate::console::{Form, Viewer, ui};
use crate::ids::{TokenId, UserId};
use crate::text::{Reads, t};

pub(super) fn dialog_id(member: &Member) -> String {
    format!("remove-{}", member.id)
}

/// `tokens` are those that work, whoever made them.
pub(super) fn dialog(viewer: &Viewer, organisation: &str, member: &Member, tokens: &[Token]) -> Markup {
    let form = viewer.blank_form(&format!("/members/{}/remove", member.id));
    let is_self = member.id == viewer.person.user_id;
    let (title, submit) = match is_self {
        true => (t!(form, "member-leave-title", organisation = organisation), t!(form, "member-leave")),
        false => (
            t!(form, "member-remove-title", email = &member.email, organisation = organisation),
            t!(form, "remove"),
        ),
    };
    let theirs: Vec<_> = tokens.iter().filter(|token| token.created_by == member.id).collect();
    let controls = html! {
        p { (t!(form, "member-remove-advice")) }
        @if !theirs.is_empty() {
            p.callout.warn { (t!(form, "member-tokens-revoked", email = &member.email, count = theirs.len())) }
            @if viewer.is_admin() {
                (form.control("keep_tokens", t!(form, "member-tokens-keep")).kind("checkbox").hint(t!(form, "member-tokens-keep-hint"))
                    .choices(theirs.iter().map(|token| (token.id.to_string(), label(viewer, token)))))
            } @else {
                ul { @for token in &theirs { li { (label(viewer, token)) } } }
            }
        }
    };
    ui::dialog(&dialog_id(member), &title, &form, controls, &submit)
}

fn label(viewer: &Viewer, token: &Token) -> Markup {
    html! {
        (token.name) " "
        small.hint {
            (t!(viewer, if token.kind == TokenKind::Runner { "token-for-runners" } else { "tokens" })) " · "
            (t!(viewer, "token-last-used")) ": "
            @match token.last_seen_at {
                Some(time) => (ui::ago(viewer.language(), time, viewer.services.now())),
                None => (t!(viewer, "token-unused")),
            }
        }
    }
}

pub(super) async fn remove(viewer: Viewer, Path(user): Path<UserId>, form: Form) -> Result<Response> {
    let kept: Vec<TokenId> = form.all("keep_tokens").map(Into::into).collect();
    let removal = viewer.services.accounts.remove_member(&viewer.caller, &user, &kept).await?;
    let notice = if removal.revoked_tokens.is_empty() { "saved" } else { "member-removed-with-tokens" };
    Ok(viewer.done(if user == viewer.person.user_id { "/" } else { members::HERE }, notice))
}
