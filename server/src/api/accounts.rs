//! Sessions, members and invitations.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use cuecast_protocol::PlainSecret;
use secrecy::SecretString;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{Api, Path, Payload, Query};
use super::openapi::{Reply, Routes, no_content};
use crate::Result;
use crate::accounts::Role;
use crate::accounts::invitations::IssuedInvitation;
use crate::accounts::members::Removal;
use crate::accounts::sessions::{Session, SignedIn};
use crate::accounts::store::people::{Invitation, Member, Person};
use crate::ids::{InvitationId, OrgId, TokenId, UserId};
use crate::services::Services;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_in))
        .routes(routes!(get_session))
        .routes(routes!(switch_organisation))
        .routes(routes!(change_password))
        .routes(routes!(sign_out))
        .routes(routes!(list_members))
        .routes(routes!(set_role))
        .routes(routes!(remove_member))
        .routes(routes!(list_invitations))
        .routes(routes!(invite))
        .routes(routes!(withdraw_invitation))
        .routes(routes!(join))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Credentials {
    email: String,
    #[schema(value_type = String, format = Password)]
    password: SecretString,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OrganisationChoice {
    organisation_id: OrgId,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    #[schema(value_type = String, format = Password)]
    current_password: SecretString,
    #[schema(value_type = String, format = Password)]
    new_password: SecretString,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RoleChoice {
    role: Role,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewInvitation {
    email: String,
    role: Role,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Acceptance {
    #[schema(value_type = String, format = Password)]
    code: PlainSecret,
    #[schema(value_type = String, format = Password)]
    password: SecretString,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct KeptTokens {
    /// The ids, with commas between them, of the member's tokens that must go on working. Only an admin may keep one.
    keep_tokens: Option<String>,
}

/// Sign in.
#[utoipa::path(
    post, path = "/session", security(()), request_body = Credentials,
    responses((status = 200, body = SignedIn))
)]
async fn sign_in(State(services): State<Services>, Payload(body): Payload<Credentials>) -> Reply<SignedIn> {
    services.accounts.sign_in(&body.email, &body.password).await.map(Json)
}

/// Read who is signed in, and their organisations.
#[utoipa::path(get, path = "/session", responses((status = 200, body = Session)))]
async fn get_session(State(services): State<Services>, person: Person) -> Reply<Session> {
    services.accounts.session(person).await.map(Json)
}

/// Switch the session to another organisation.
#[utoipa::path(
    put, path = "/session/organisation", request_body = OrganisationChoice,
    responses((status = 200, body = Session))
)]
async fn switch_organisation(
    State(services): State<Services>,
    person: Person,
    Payload(body): Payload<OrganisationChoice>,
) -> Reply<Session> {
    services.accounts.switch_organisation(person, body.organisation_id).await.map(Json)
}

/// Change one's password, and end one's other sessions.
#[utoipa::path(put, path = "/session/password", request_body = PasswordChange, responses((status = 204)))]
async fn change_password(
    State(services): State<Services>,
    person: Person,
    Payload(body): Payload<PasswordChange>,
) -> Result<StatusCode> {
    services
        .accounts
        .change_password(&person, &body.current_password, &body.new_password)
        .await
        .map(no_content)
}

/// Sign out.
#[utoipa::path(delete, path = "/session", responses((status = 204)))]
async fn sign_out(State(services): State<Services>, person: Person) -> Result<StatusCode> {
    services.accounts.sign_out(&person).await.map(no_content)
}

/// List the members.
#[utoipa::path(get, path = "/members", responses((status = 200, body = Vec<Member>)))]
async fn list_members(Api(services, caller): Api) -> Reply<Vec<Member>> {
    services.accounts.list_members(&caller).await.map(Json)
}

/// Change a member's role.
#[utoipa::path(put, path = "/members/{user_id}", request_body = RoleChoice, responses((status = 204)))]
async fn set_role(
    Api(services, caller): Api,
    Path(user): Path<UserId>,
    Payload(body): Payload<RoleChoice>,
) -> Result<StatusCode> {
    services.accounts.set_role(&caller, &user, body.role).await.map(no_content)
}

/// Remove a member, or leave, and revoke the tokens that they made. The reply is empty if none of those worked.
#[utoipa::path(
    delete, path = "/members/{user_id}", params(KeptTokens),
    responses((status = 200, body = Removal), (status = 204))
)]
async fn remove_member(
    Api(services, caller): Api,
    Path(user): Path<UserId>,
    Query(query): Query<KeptTokens>,
) -> Result<Response> {
    let kept: Vec<TokenId> =
        query.keep_tokens.iter().flat_map(|ids| ids.split_terminator(',')).map(Into::into).collect();
    let removal = services.accounts.remove_member(&caller, &user, &kept).await?;
    let had_none = removal.revoked_tokens.is_empty() && removal.kept_tokens.is_empty();
    Ok(if had_none { StatusCode::NO_CONTENT.into_response() } else { Json(removal).into_response() })
}

/// List the open invitations.
#[utoipa::path(get, path = "/invitations", responses((status = 200, body = Vec<Invitation>)))]
async fn list_invitations(Api(services, caller): Api) -> Reply<Vec<Invitation>> {
    services.accounts.list_invitations(&caller).await.map(Json)
}

/// Make an invitation link.
#[utoipa::path(
    post, path = "/invitations", request_body = NewInvitation,
    responses((status = 200, body = IssuedInvitation))
)]
async fn invite(
    Api(services, caller): Api,
    Payload(body): Payload<NewInvitation>,
) -> Reply<IssuedInvitation> {
    services.accounts.invite(&caller, &body.email, body.role).await.map(Json)
}

/// Withdraw an invitation.
#[utoipa::path(delete, path = "/invitations/{invitation_id}", responses((status = 204)))]
async fn withdraw_invitation(
    Api(services, caller): Api,
    Path(invitation): Path<InvitationId>,
) -> Result<StatusCode> {
    services.accounts.withdraw_invitation(&caller, &invitation).await.map(no_content)
}

/// Accept an invitation, with the password of an existing account or for a new one.
#[utoipa::path(
    post, path = "/join", security(()), request_body = Acceptance,
    responses((status = 200, body = SignedIn))
)]
async fn join(State(services): State<Services>, Payload(body): Payload<Acceptance>) -> Reply<SignedIn> {
    services.accounts.accept_invitation(&body.code, &body.password).await.map(Json)
}
