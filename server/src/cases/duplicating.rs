//! Copying a case.

use cuecast_protocol::CaseId;

use super::{Case, Cases, flows, store};
use crate::accounts::Caller;
use crate::error::checked_name;
use crate::ids::new_id;
use crate::text::text;
use crate::{Result, projects};

/// Leaves room for the word that marks a copy.
const MAX_KEPT_CHARS: usize = 190;

impl Case {
    pub fn name_of_copy(&self) -> cuecast_protocol::Text {
        text!("case-copy-name", name = self.name.chars().take(MAX_KEPT_CHARS).collect::<String>())
    }
}

impl Cases {
    /// The copy has the latest steps, rows and secrets, and no history. The screenshots stay with the original, whose
    /// recording owns them.
    pub(crate) async fn duplicate_case(
        &self,
        caller: &Caller,
        id: &CaseId,
        name: Option<&str>,
    ) -> Result<Case> {
        let original = self.editable_case(caller, id).await?;
        let name =
            checked_name("name", &name.map_or_else(|| original.name_of_copy().to_string(), str::to_owned))?;
        let mut copy = Case {
            id: new_id(if original.is_flow() { "flow" } else { "case" }),
            name,
            revision: 1,
            verified_at: None,
            last_status: None,
            ..original
        };
        copy.script.0.steps.iter_mut().for_each(|step| (step.id, step.screenshot) = (None, None));
        let mut tx = self.db().begin().await?;
        flows::check(&mut tx, &copy).await?;
        store::insert(&mut tx, caller, &mut copy, self.now()).await?;
        let secrets = self.projects.open_secrets_and_columns(&mut *tx, id.as_str()).await?;
        self.projects.save_secrets(&mut tx, caller, copy.id.as_str(), &secrets).await?;
        projects::store::copy_awaited(&mut tx, id.as_str(), copy.id.as_str()).await?;
        tx.commit().await?;
        Ok(copy)
    }
}
