//! Matching cases to a change.

use axum::Json;

use super::extract::{Api, Path, Payload};
use super::openapi::Routes;
use super::reply::Reply;
use crate::coverage::{MatchRequest, Matches};
use crate::ids::ProjectId;

pub(super) fn routes(api: &mut Routes) {
    api.add(
        "POST /projects/{project_id}/match",
        match_cases,
        "Find the cases that a change touches, and the changes that no case reaches.",
    );
}

async fn match_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<MatchRequest>,
) -> Reply<Matches> {
    services.coverage.match_cases(&caller, Some(&project), body).await.map(Json)
}
