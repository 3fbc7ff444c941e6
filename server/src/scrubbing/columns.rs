//! Makes a secret of a column whose values have been stored as plain text.

use std::collections::{BTreeSet, HashMap};

use cuecast_protocol::vocabulary::could_be_a_word;
use cuecast_protocol::{CaseId, MASK, PlainSecret, Secret};

use super::history::Scrub;
use super::{PlaceKind, Scrubbing, SecretPlace, store};
use crate::accounts::{Caller, Scope};
use crate::cases::editing::{Note, overtaken};
use crate::cases::rows::{RowTable, TableDraft};
use crate::cases::store::revisions;
use crate::cases::{self, Case};
use crate::db::Tx;
use crate::text::text;
use crate::{Error, Result};

impl Scrubbing {
    /// Encrypts the column, and takes its values out of the case's revisions, reports and screenshots.
    pub(crate) async fn mark_column(
        &self,
        caller: &Caller,
        id: &CaseId,
        column: &str,
        revision: u32,
    ) -> Result<Case> {
        let case = self.cases.editable_case(caller, id).await?;
        self.cases.ensure_unedited_since(&case, revision).await?;
        let mut table = case.row_table.0.clone();
        if !is_plain(&table, column) {
            return Err(Error::NotFound(text!("rows-no-plain-column", column = column)));
        }
        table.secret_columns.push(column.to_owned());
        TableDraft::from(table.clone()).checked(&table)?;
        let origins = self.cases.column_origins(&case, &table).await?;

        let mut tx = self.db().begin().await?;
        if let Some(task) = store::leased_task_with(&mut tx, id, self.now()).await? {
            return Err(Error::Conflict(text!("case-in-flight", job = task.as_str())));
        }
        scrub_echoes(&mut tx, caller, &case, column).await?;
        let sealed =
            self.cases.seal_cells(&mut tx, id.as_str(), (&case.row_table.0, &mut table), &origins).await?;
        self.projects.save_secrets(&mut tx, caller, id.as_str(), &sealed).await?;
        let masks =
            case.row_table.0.rows.iter().zip(&table.rows).map(|(old, new)| (&old[column], &new[column]));
        rewrite_tables(&mut tx, &case, column, masks.collect()).await?;

        let scrubbed =
            cases::store::case(&mut *tx, &caller.org, id).await?.ok_or_else(|| Error::unknown("case"))?;
        let mut marked = Case { revision: case.revision + 1, ..scrubbed };
        if !cases::store::revise(&mut tx, caller, &mut marked, self.now()).await? {
            return Err(overtaken(case.revision));
        }
        revisions::set_note(&mut tx, id, marked.revision, &Note::Secret(column.to_owned())).await?;
        tx.commit().await?;
        self.erase_scrubbed().await?;
        self.cases.case(caller, Scope::TestWrite, id).await
    }
}

fn is_plain(table: &RowTable, column: &str) -> bool {
    table.plain_columns().any(|each| each == column)
}

/// Of what the column has held in any revision.
async fn scrub_echoes(tx: &mut Tx, caller: &Caller, case: &Case, column: &str) -> Result<()> {
    let mut values = BTreeSet::new();
    for revision in revisions::numbers(&mut **tx, &case.id).await? {
        let table = cases::store::row_table(&mut **tx, &case.id, revision).await?;
        if is_plain(&table, column) {
            values.extend(table.rows.into_iter().filter_map(|mut row| row.remove(column)));
        }
    }
    let secret =
        |value| Secret { name: column.to_owned(), value: PlainSecret::new(value), origins: Vec::new() };
    let mut secrets: Vec<_> = values.into_iter().map(secret).collect();
    let place = |kind| SecretPlace { kind, ..SecretPlace::reports_of(&case.id) };
    let (places, done) = ([place(PlaceKind::Reports), place(PlaceKind::Name)], Default::default());
    Scrub::new(&caller.org, case, &secrets, &places).the_rest(tx, &done).await?;
    // A step needs the ordinary words of its page to find its element.
    secrets.retain(|secret| !could_be_a_word(secret.value.expose()));
    let steps = case
        .script
        .0
        .steps
        .iter()
        .map(|step| SecretPlace { at: Some(step.clone()), ..place(PlaceKind::Details) });
    Scrub::new(&caller.org, case, &secrets, &Vec::from_iter(steps)).the_rest(tx, &done).await
}

/// `masks` has one for each value of the latest revision. Any other value is lost.
async fn rewrite_tables(
    tx: &mut Tx,
    case: &Case,
    column: &str,
    masks: HashMap<&String, &String>,
) -> Result<()> {
    for revision in revisions::numbers(&mut **tx, &case.id).await? {
        let content = revisions::content(&mut **tx, &case.id, revision).await?;
        let Some(mut content) = content.filter(|it| is_plain(&it.row_table.0, column)) else { continue };
        let (table, script) = (&mut content.row_table.0, &mut content.script.0);
        for cell in
            table.rows.iter_mut().filter_map(|row| row.get_mut(column)).filter(|cell| !cell.is_empty())
        {
            *cell = masks.get(&*cell).map_or(MASK, |mask| mask.as_str()).to_owned();
        }
        let is_secret = |name: &&String| *name == column || table.is_secret(name);
        table.secret_columns = table.columns.iter().filter(is_secret).cloned().collect();
        script.steps.iter_mut().for_each(|step| table.respell(table, step));
        table.respell_text(table, &mut script.start_url);
        store::rewrite_revision(tx, &case.id, revision, &content).await?;
    }
    Ok(())
}
