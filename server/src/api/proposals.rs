//! Reading, accepting and rejecting proposals.

use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::{Api, OptionalPayload, Path, Query};
use super::openapi::Routes;
use super::reply::Reply;
use crate::cases::proposals::{Proposal, ProposalDetail, ProposalFilter, review_url};
use crate::cases::store::revisions::Content;
use crate::cases::weakening::Weakening;
use crate::ids::{ProjectId, ProposalId};
use crate::page::Page;

pub(super) fn routes(api: &mut Routes) {
    api.add(
        "GET /projects/{project_id}/proposals",
        list_proposals,
        "List a project's proposals, newest first.",
    );
    api.add(
        "GET /proposals/{proposal_id}",
        get_proposal,
        "Read a proposal, with its case before and after it.",
    );
    api.add("POST /proposals/{proposal_id}/accept", accept_proposal, "Accept a proposal. No token can.");
    api.add("POST /proposals/{proposal_id}/reject", reject_proposal, "Reject a proposal. No token can.");
}

#[derive(Serialize, JsonSchema)]
struct ProposalView {
    #[serde(flatten)]
    proposal: Proposal,
    review_url: String,
    /// The revision that it was made on.
    before: Content,
    after: Content,
    weakenings: Vec<WeakeningView>,
}

#[derive(Serialize, JsonSchema)]
struct WeakeningView {
    /// Its number in `before`. Absent for what is not about one step.
    step: Option<u32>,
    what: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rejection {
    /// For the proposal's author to read.
    #[serde(default)]
    comment: String,
}

async fn list_proposals(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Query(query): Query<ProposalFilter>,
) -> Reply<Page<Proposal>> {
    services.cases.list_proposals(&caller, Some(&project), &query).await.map(Json)
}

async fn get_proposal(Api(services, caller): Api, Path(id): Path<ProposalId>) -> Reply<ProposalView> {
    let ProposalDetail { proposal, before, after, weakenings } =
        services.cases.proposal_detail(&caller, &id).await?;
    let view = |Weakening { step, what }| WeakeningView { step, what: what.to_string() };
    let weakenings = weakenings.into_iter().map(view).collect();
    Ok(Json(ProposalView { proposal, review_url: review_url(&caller, &id), before, after, weakenings }))
}

async fn accept_proposal(Api(services, caller): Api, Path(id): Path<ProposalId>) -> Reply<Proposal> {
    services.cases.accept_proposal(&caller, &id).await.map(Json)
}

async fn reject_proposal(
    Api(services, caller): Api,
    Path(id): Path<ProposalId>,
    OptionalPayload(body): OptionalPayload<Rejection>,
) -> Reply<Proposal> {
    services.cases.reject_proposal(&caller, &id, &body.comment).await.map(Json)
}
