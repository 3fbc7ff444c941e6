//! Rewrites the cases of an earlier format, with their results and repairs, before the server serves.

mod store;

use std::collections::BTreeMap;

use cuecast_protocol::{CaseId, Step, StepId, upgrade};
use serde::Deserialize;
use serde_json::json;

use crate::cases::editing::{assign_ids, inherit_ids};
use crate::cases::repairs::RepairItem;
use crate::db::{Db, Tx};
use crate::{Error, Result};

/// The steps of each revision of a case.
type History = BTreeMap<u32, Vec<Step>>;

/// Each case has a transaction of its own, so an upgrade that is cut short goes on at the next start.
pub(crate) async fn upgrade_cases(db: &Db) -> Result<()> {
    upgrade::check_version(store::newest_format(db.reader()).await?)
        .map_err(|problem| Error::Storage(format!("A case in the database {problem}.")))?;
    let outdated = store::outdated_cases(db.reader()).await?;
    if !outdated.is_empty() {
        tracing::info!("Upgrading {} cases to this release's format.", outdated.len());
    }
    for case in &outdated {
        let mut tx = db.begin().await?;
        upgrade_case(&mut tx, case).await?;
        tx.commit().await?;
    }
    Ok(())
}

async fn upgrade_case(tx: &mut Tx, case: &CaseId) -> Result<()> {
    let history = upgrade_revisions(tx, case).await?;
    // Another server has been quicker.
    if history.is_empty() {
        return Ok(());
    }
    for mut row in store::results_with_openings(tx, case).await? {
        upgrade::result(&mut row.result.0);
        store::rewrite_result(tx, &row).await?;
    }
    for item in store::repairs(tx, case).await? {
        let Some(healed) = store::healed_step(tx, &item).await? else { continue };
        store::set_step_id(tx, &item.id, repaired_step(&history, &item, healed)).await?;
    }
    Ok(())
}

/// A step's id passes from each revision to the next.
async fn upgrade_revisions(tx: &mut Tx, case: &CaseId) -> Result<History> {
    let mut history = History::new();
    for revision in store::outdated_revisions(tx, case).await? {
        let mut script = store::script(tx, case, revision).await?;
        upgrade::case(&mut script);
        // A revision that cannot be read must not keep the server from starting.
        if let Ok(mut steps) = Vec::<Step>::deserialize(&script["steps"]) {
            inherit_ids(history.values().next_back().map_or(&[], Vec::as_slice), &mut steps);
            assign_ids(&mut steps, revision);
            script["steps"] = json!(steps);
            history.insert(revision, steps);
        }
        store::rewrite_revision(tx, case, revision, script).await?;
    }
    Ok(history)
}

/// The healed step may have been deleted and brought back since, under another id. So its revision is also held
/// directly against the latest.
fn repaired_step(history: &History, item: &RepairItem, healed: store::HealedStep) -> Option<StepId> {
    let (then, latest) = (history.get(&healed.revision)?, history.values().next_back()?);
    let mut matched: Vec<_> = then.iter().map(|step| Step { id: None, ..step.clone() }).collect();
    inherit_ids(latest, &mut matched);
    let now = matched.get(healed.step as usize)?.index_in(latest).map(|index| &latest[index]);
    now.filter(|step| item.is_aimed_at_by(step)).or(then.get(healed.step as usize))?.id.clone()
}
