//! Cases by name alone, for the console's forms.

use cuecast_protocol::CaseId;

use super::Cases;
use super::plans::MAX_CASES;
use super::store::choices as store;
use super::store::choices::CaseChoice;
use crate::Result;
use crate::accounts::{Caller, Scope};
use crate::ids::ProjectId;

impl Cases {
    pub(crate) async fn case_choices(
        &self,
        caller: &Caller,
        project: &ProjectId,
        text: &str,
    ) -> Result<Vec<CaseChoice>> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        store::matching(self.db().reader(), project, text).await
    }

    /// Those of `ids` that are the project's, deleted ones included. A form with more than a plan can take gets
    /// enough of them back for its sender to remove some.
    pub(crate) async fn chosen_cases(
        &self,
        caller: &Caller,
        project: &ProjectId,
        ids: &[CaseId],
    ) -> Result<Vec<CaseChoice>> {
        self.projects.project(caller, Scope::TestRead, project).await?;
        let mut cases = Vec::new();
        for id in ids.iter().take(2 * MAX_CASES) {
            cases.extend(store::by_id(self.db().reader(), project, id).await?);
        }
        Ok(cases)
    }
}
