//! The organisation: its name, its members and its open invitations.

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use maud::{Markup, html};

use super::{Tab, page, removal, shown_once};
use crate::Result;
use crate::accounts::Role;
use crate::accounts::store::people::{Invitation, Member};
use crate::console::ui::{self, Icon};
use crate::console::{Form, Viewer};
use crate::ids::{InvitationId, UserId};
use crate::services::Services;
use crate::text::t;

pub(super) const HERE: &str = "/settings/members";

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route(HERE, get(show).post(invite))
        .route("/settings/organisation", post(rename))
        .route("/members/{user}/role", post(set_role))
        .route("/members/{user}/remove", post(removal::remove))
        .route("/invitations/{invitation}/withdraw", post(withdraw))
}

async fn show(viewer: Viewer) -> Result<Response> {
    show_under(&viewer, html! {}).await
}

async fn show_under(viewer: &Viewer, news: Markup) -> Result<Response> {
    let Viewer { caller, .. } = viewer;
    let members = viewer.services.accounts.list_members(caller).await?;
    let invitations =
        if viewer.is_admin() { viewer.services.accounts.list_invitations(caller).await? } else { Vec::new() };
    let (organisation, tokens) =
        (viewer.organisation_name().await?, viewer.services.accounts.tokens_at_stake(caller).await?);
    let list = html! {
        ul.rows {
            @for member in &members { (member_row(viewer, member, removal::dialog(viewer, &organisation, member, &tokens))) }
            @for invitation in &invitations { (invitation_row(viewer, invitation)) }
        }
    };
    let hint = t!(viewer, if viewer.is_admin() { "members-hint" } else { "members-ask-admin" });
    let content = html! {
        (news)
        (ui::card(&t!(viewer, "members"), &hint, html! { @if viewer.is_admin() { (inviting(viewer, &organisation)) } }, list))
        @if viewer.is_admin() { (naming(viewer, organisation)) }
    };
    page(viewer, None, Tab::Members, content).await
}

/// The roles that the viewer may give, and take.
fn roles_in_reach(viewer: &Viewer) -> Vec<Role> {
    let may = |role: &Role| viewer.is_admin() && viewer.caller.authorise(*role, None).is_ok();
    [Role::Member, Role::Admin, Role::Owner].into_iter().filter(may).collect()
}

fn role_choices(viewer: &Viewer, form: &Form) -> Markup {
    let label = |role| html! { (t!(form, format!("role-{role}"))) (ui::note(Some(&t!(form, format!("role-hint-{role}"))))) };
    form.control("role", t!(form, "role"))
        .choices(roles_in_reach(viewer).into_iter().map(|role| (role.to_string(), label(role))))
}

fn member_row(viewer: &Viewer, member: &Member, removing: Markup) -> Markup {
    let Member { id, email, role } = member;
    let (is_self, is_in_reach) = (*id == viewer.person.user_id, roles_in_reach(viewer).contains(role));
    let form = viewer.form(&format!("/members/{id}/role"), [("role", role.to_string())]);
    let items = html! {
        @if is_in_reach { button type="button" data-opens=(id) { (t!(viewer, "member-change-role")) } }
        button.danger type="button" data-opens=(removal::dialog_id(member)) { (t!(viewer, if is_self { "member-leave" } else { "remove" })) }
    };
    html! {
        li {
            div { (email) @if is_self { " " span.mark.quiet { (t!(viewer, "member-you")) } } }
            span.muted { (t!(viewer, format!("role-{role}"))) }
            div.slot { @if is_self || is_in_reach { (ui::menu(&t!(viewer, "actions-for", name = email), items)) } }
            @if is_in_reach { (ui::dialog(id.as_str(), email, &form, role_choices(viewer, &form), &t!(viewer, "save"))) }
            @if is_self || is_in_reach { (removing) }
        }
    }
}

fn invitation_row(viewer: &Viewer, Invitation { id, email, role, expires_at, .. }: &Invitation) -> Markup {
    let withdraw = ui::post_button(
        &format!("/invitations/{id}/withdraw"),
        "danger",
        t!(viewer, "invitation-withdraw"),
        None,
    );
    html! {
        li {
            div { (email) " " span.mark.active { (t!(viewer, "invitation-open")) } p.hint { (t!(viewer, "invitation-expires")) " " (ui::moment(*expires_at)) } }
            span.muted { (t!(viewer, format!("role-{role}"))) }
            div.slot { @if roles_in_reach(viewer).contains(role) { (ui::menu(&t!(viewer, "actions-for", name = email), withdraw)) } }
        }
    }
}

fn inviting(viewer: &Viewer, organisation: &str) -> Markup {
    let (form, title) = (viewer.form(HERE, [("role", Role::Member.to_string())]), t!(viewer, "invite"));
    let controls = html! { (form.control("email", t!(form, "email")).kind("email").required()) (role_choices(viewer, &form)) };
    html! {
        button.primary type="button" data-opens="invite" { (Icon::PLUS) (title) }
        (ui::dialog("invite", &t!(form, "invite-title", organisation = organisation), &form, controls, &t!(form, "invite-submit")))
    }
}

fn naming(viewer: &Viewer, name: String) -> Markup {
    let form = viewer.form("/settings/organisation", [("name", name)]);
    let controls = html! { (form.control("name", t!(form, "name")).required()) div.actions { button { (t!(form, "save")) } } };
    ui::form_card(&t!(form, "organisation"), "", &form, controls)
}

async fn invite(viewer: Viewer, form: Form) -> Result<Response> {
    match async {
        viewer.services.accounts.invite(&viewer.caller, form.text("email"), form.choice("role")?).await
    }
    .await
    {
        Ok(issued) => {
            let title = t!(viewer, "invitation-made", email = &issued.invitation.email);
            let advice = html! { p { (t!(viewer, "invitation-made-advice")) } };
            show_under(&viewer, shown_once(&viewer, HERE, &title, issued.url.expose(), advice)).await
        }
        Err(error) => show(viewer.refused(form, error)).await,
    }
}

async fn rename(viewer: Viewer, form: Form) -> Result<Response> {
    match viewer.services.accounts.rename_organisation(&viewer.caller, form.text("name")).await {
        Ok(()) => Ok(viewer.done(HERE, "saved")),
        Err(error) => show(viewer.refused(form, error)).await,
    }
}

async fn set_role(viewer: Viewer, Path(user): Path<UserId>, form: Form) -> Result<Response> {
    viewer.caller.authorise(Role::Admin, None)?;
    match async { viewer.services.accounts.set_role(&viewer.caller, &user, form.choice("role")?).await }.await
    {
        Ok(()) => Ok(viewer.done(HERE, "saved")),
        Err(error) => show(viewer.refused(form, error)).await,
    }
}

async fn withdraw(viewer: Viewer, Path(id): Path<InvitationId>) -> Result<Response> {
    viewer.services.accounts.withdraw_invitation(&viewer.caller, &id).await?;
    Ok(viewer.done(HERE, "saved"))
}
