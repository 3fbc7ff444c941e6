//! Sessions, members and invitations.

use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use cuecast_protocol::PlainSecret;
use schemars::JsonSchema;
use secrecy::SecretString;
use serde::Deserialize;

use super::extract::{Api, Path, Payload, Query};
use super::openapi::Routes;
use super::reply::{JsonOrEmpty, Reply, no_content};
use crate::Result;
use crate::accounts::Role;
use crate::accounts::invitations::IssuedInvitation;
use crate::accounts::members::Removal;
use crate::accounts::sessions::{Session, SignedIn};
use crate::accounts::store::people::{Invitation, Member, Person};
use crate::ids::{InvitationId, OrgId, TokenId, UserId};
use crate::services::Services;

pub(super) fn routes(api: &mut Routes) {
    api.add("POST /session", sign_in, "Sign in.");
    api.add("GET /session", get_session, "Read who is signed in, and their organisations.");
    api.add("PUT /session/organisation", switch_organisation, "Switch the session to another organisation.");
    api.add("PUT /session/password", change_password, "Change one's password, and end one's other sessions.");
    api.add("DELETE /session", sign_out, "Sign out.");
    api.add("GET /members", list_members, "List the members.");
    api.add("PUT /members/{user_id}", set_role, "Change a member's role.");
    api.add(
        "DELETE /members/{user_id}",
        remove_member,
        "Remove a member, or leave, and revoke the tokens that they made. The reply is empty if none \
         of those worked.",
    );
    api.add("GET /invitations", list_invitations, "List the open invitations.");
    api.add("POST /invitations", invite, "Make an invitation link.");
    api.add("DELETE /invitations/{invitation_id}", withdraw_invitation, "Withdraw an invitation.");
    api.add(
        "POST /join",
        join,
        "Accept an invitation, with the password of an existing account or for a new one.",
    );
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Credentials {
    email: String,
    #[schemars(with = "String", extend("format" = "password"))]
    password: SecretString,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OrganisationChoice {
    organisation_id: OrgId,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    #[schemars(with = "String", extend("format" = "password"))]
    current_password: SecretString,
    #[schemars(with = "String", extend("format" = "password"))]
    new_password: SecretString,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RoleChoice {
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewInvitation {
    email: String,
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Acceptance {
    #[schemars(with = "String", extend("format" = "password"))]
    code: PlainSecret,
    #[schemars(with = "String", extend("format" = "password"))]
    password: SecretString,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct KeptTokens {
    /// The ids, with commas between them, of the member's tokens that must go on working. Only an admin may keep one.
    keep_tokens: Option<String>,
}

async fn sign_in(State(services): State<Services>, Payload(body): Payload<Credentials>) -> Reply<SignedIn> {
    services.accounts.sign_in(&body.email, &body.password).await.map(Json)
}

async fn get_session(State(services): State<Services>, person: Person) -> Reply<Session> {
    services.accounts.session(person).await.map(Json)
}

async fn switch_organisation(
    State(services): State<Services>,
    person: Person,
    Payload(body): Payload<OrganisationChoice>,
) -> Reply<Session> {
    services.accounts.switch_organisation(person, body.organisation_id).await.map(Json)
}

async fn change_password(
    State(services): State<Services>,
    person: Person,
    Payload(body): Payload<PasswordChange>,
) -> Result<NoContent> {
    services
        .accounts
        .change_password(&person, &body.current_password, &body.new_password)
        .await
        .map(no_content)
}

async fn sign_out(State(services): State<Services>, person: Person) -> Result<NoContent> {
    services.accounts.sign_out(&person).await.map(no_content)
}

async fn list_members(Api(services, caller): Api) -> Reply<Vec<Member>> {
    services.accounts.list_members(&caller).await.map(Json)
}

async fn set_role(
    Api(services, caller): Api,
    Path(user): Path<UserId>,
    Payload(body): Payload<RoleChoice>,
) -> Result<NoContent> {
    services.accounts.set_role(&caller, &user, body.role).await.map(no_content)
}

async fn remove_member(
    Api(services, caller): Api,
    Path(user): Path<UserId>,
    Query(query): Query<KeptTokens>,
) -> Result<JsonOrEmpty<Removal>> {
    let kept: Vec<TokenId> =
        query.keep_tokens.iter().flat_map(|ids| ids.split_terminator(',')).map(Into::into).collect();
    let removal = services.accounts.remove_member(&caller, &user, &kept).await?;
    let had_none = removal.revoked_tokens.is_empty() && removal.kept_tokens.is_empty();
    Ok(JsonOrEmpty((!had_none).then_some(removal)))
}

async fn list_invitations(Api(services, caller): Api) -> Reply<Vec<Invitation>> {
    services.accounts.list_invitations(&caller).await.map(Json)
}

async fn invite(
    Api(services, caller): Api,
    Payload(body): Payload<NewInvitation>,
) -> Reply<IssuedInvitation> {
    services.accounts.invite(&caller, &body.email, body.role).await.map(Json)
}

async fn withdraw_invitation(
    Api(services, caller): Api,
    Path(invitation): Path<InvitationId>,
) -> Result<NoContent> {
    services.accounts.withdraw_invitation(&caller, &invitation).await.map(no_content)
}

async fn join(State(services): State<Services>, Payload(body): Payload<Acceptance>) -> Reply<SignedIn> {
    services.accounts.accept_invitation(&body.code, &body.password).await.map(Json)
}
