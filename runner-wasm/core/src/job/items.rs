//! A run's cases as the items that get a slot each.

use cuecast_protocol::{CaseJob, PlainSecret};

/// A case without rows is one item. Each row's is made when its turn comes, so that the steps are held only once.
pub(super) fn items(cases: Vec<CaseJob>) -> impl Iterator<Item = CaseJob> {
    cases.into_iter().flat_map(|mut case| {
        let mut rows = std::mem::take(&mut case.rows);
        rows.resize_with(rows.len().max(1), Default::default);
        rows.into_iter().map(move |row| {
            let mut item = case.clone();
            row.add_to(&mut item.variables, &mut item.secrets);
            item
        })
    })
}

pub(super) fn count(cases: &[CaseJob]) -> usize {
    cases.iter().map(|case| case.rows.len().max(1)).sum()
}

/// One row's page may list what another's secret cell holds, from an earlier run.
pub(super) fn secret_cells(cases: &[CaseJob]) -> Vec<PlainSecret> {
    let secrets = cases.iter().flat_map(|case| &case.rows).flat_map(|row| &row.secrets);
    secrets.map(|secret| secret.value.clone()).collect()
}
