//! Matching cases to a change.

use axum::Json;
use utoipa_axum::routes;

use super::extract::{Api, Path, Payload};
use super::openapi::{Reply, Routes};
use crate::coverage::{MatchRequest, Matches};
use crate::ids::ProjectId;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(match_cases))
}

/// Find the cases that a change touches, and the changes that no case reaches.
#[utoipa::path(
    post, path = "/projects/{project_id}/match", request_body = MatchRequest,
    responses((status = 200, body = Matches))
)]
async fn match_cases(
    Api(services, caller): Api,
    Path(project): Path<ProjectId>,
    Payload(body): Payload<MatchRequest>,
) -> Reply<Matches> {
    services.coverage.match_cases(&caller, Some(&project), body).await.map(Json)
}
