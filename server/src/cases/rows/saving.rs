//! What a new table does to the revision that it is saved in.

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Secret, Step, Template};

use super::RowTable;
use crate::Result;
use crate::accounts::Caller;
use crate::cases::{Case, Cases};
use crate::db::Tx;

impl Cases {
    /// Where a new secret column may be typed. Ask before the transaction begins.
    pub(crate) async fn column_origins(&self, old: &Case, table: &RowTable) -> Result<Vec<String>> {
        if table.secret_columns.is_empty() { Ok(Vec::new()) } else { self.usual_origins(old, "").await }
    }

    /// Ties the steps to each new column whose first cell they hold, and encrypts the new secret cells.
    pub(crate) async fn save_table(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        (old, new): (&Case, &mut Case),
        origins: &[String],
    ) -> Result<()> {
        let (before, table, script) = (&old.row_table.0, &mut new.row_table.0, &mut new.script.0);
        if table.is_empty() {
            return Ok(());
        }
        script.steps.iter_mut().for_each(|step| table.respell(before, step));
        table.respell_text(before, &mut script.start_url);
        table.follow(0, &mut script.steps, |column| !before.has_column(column), |_| true);
        let secrets = self.projects.open_secrets(&mut **tx, old.id.as_str()).await?;
        for column in table.secret_columns.iter().filter(|column| !before.has_column(column)) {
            follow_secret(column, &table.rows[0][column], &secrets, &mut script.steps);
        }
        let sealed = self.seal_cells(tx, old.id.as_str(), (before, table), origins).await?;
        self.projects.save_secrets(tx, caller, old.id.as_str(), &sealed).await
    }
}

/// A step that was recorded with the first row's password has it as a secret of the case.
fn follow_secret(column: &str, first: &str, secrets: &[Secret], steps: &mut [Step]) {
    let equal = secrets.iter().filter(|secret| secret.value.expose() == first);
    let mut spellings: Vec<_> = equal.map(|secret| Template::from(Reference::Secret(&secret.name))).collect();
    spellings.extend((!first.is_empty()).then(|| Template::literal(first)));
    for (kind, source) in steps.iter_mut().flat_map(Step::texts_mut) {
        if kind.is_value() && spellings.iter().any(|spelling| spelling.source() == source) {
            *source = Reference::Secret(column).to_string();
        }
    }
}
