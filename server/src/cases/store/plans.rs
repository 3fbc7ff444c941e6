use cuecast_protocol::{CaseId, Section};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::cases::plans::Policy;
use crate::db::{Json, Reader, Tx, row, sql};
use crate::ids::{EnvironmentId, OrgId, PlanId, ProjectId};
use crate::projects::login::Login;

row!(
    #[derive(Serialize, Deserialize, JsonSchema)]
    Plan {
        id: PlanId,
        project_id: ProjectId,
        name: String,
        case_ids: Json<Vec<CaseId>>,
        /// They run first. If one fails, `case_ids` are skipped.
        setup_case_ids: Json<Vec<CaseId>>,
        /// They run last, even after a failure, a time-out or a cancel.
        cleanup_case_ids: Json<Vec<CaseId>>,
        policy: Policy,
        login: Option<Json<Login>>,
        environment_id: Option<EnvironmentId>,
    }
);

impl Plan {
    /// Every case that it runs, in order.
    pub(crate) fn all_cases(&self) -> impl Iterator<Item = (Section, &CaseId)> {
        let lists = [&self.setup_case_ids, &self.case_ids, &self.cleanup_case_ids];
        Section::ALL
            .into_iter()
            .zip(lists)
            .flat_map(|(section, ids)| ids.0.iter().map(move |id| (section, id)))
    }
}

pub(crate) async fn plan(db: impl Reader<'_>, org: &OrgId, id: &PlanId) -> Result<Option<Plan>> {
    sql!("SELECT * FROM plans WHERE org_id = $1 AND id = $2", org, id).optional(db).await
}

pub(crate) async fn plans(db: impl Reader<'_>, project: &ProjectId) -> Result<Vec<Plan>> {
    sql!("SELECT * FROM plans WHERE project_id = $1 ORDER BY name, id", project).all(db).await
}

pub(crate) async fn put_plan(tx: &mut Tx, org: &OrgId, plan: &Plan) -> Result<bool> {
    sql!(
        "INSERT INTO plans (id, org_id, project_id, name, case_ids, policy, login, environment_id, setup_case_ids,
                            cleanup_case_ids)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
         ON CONFLICT (id) DO UPDATE SET name = $4, case_ids = $5, policy = $6, login = $7, environment_id = $8,
             setup_case_ids = $9, cleanup_case_ids = $10",
        plan.id, org, plan.project_id, plan.name, plan.case_ids, plan.policy, plan.login, plan.environment_id,
        plan.setup_case_ids, plan.cleanup_case_ids
    ).run(tx).await
}

pub(crate) async fn delete_plan(tx: &mut Tx, id: &PlanId) -> Result<bool> {
    sql!("DELETE FROM plans WHERE id = $1", id).run(tx).await
}
