//! Cases by name alone, for the console's forms.

use cuecast_protocol::CaseId;

use super::plans::MAX_CASES;
use super::store::choices::{self as store, CaseChoice};
use crate::accounts::{Caller, Scope};
use crate::ids::ProjectId;
use crate::{Result, Server};

impl Server {
    pub(crate) async fn case_choices(
        &self,
        caller: &Caller,
        project: &ProjectId,
        text: &str,
    ) -> Result<Vec<CaseChoice>> {
        self.project(caller, Scope::TestRead, project).await?;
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
        self.project(caller, Scope::TestRead, project).await?;
        let mut cases = Vec::new();
        for id in ids.iter().take(2 * MAX_CASES) {
            cases.extend(store::by_id(self.db().reader(), project, id).await?);
        }
        Ok(cases)
    }
}
