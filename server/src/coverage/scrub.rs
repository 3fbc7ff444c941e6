//! Takes a value that has become a secret out of footprints.

use cuecast_protocol::Scrubber;

use super::store;
use crate::cases::Case;
use crate::db::{Json, Tx};
use crate::ids::OrgId;
use crate::{Result, runs};

pub(crate) async fn scrub(tx: &mut Tx, org: &OrgId, case: &Case, scrubber: &Scrubber) -> Result<()> {
    for mut row in store::footprints_near(tx, &case.id).await? {
        let (before, touched) = ((row.touched.clone(), row.mapping.clone()), &mut row.touched.0);
        let scripts =
            row.mapping.iter_mut().flat_map(|Json(it)| it.mapless.iter_mut().chain(&mut it.unreadable));
        let texts = touched.pages.iter_mut().chain(&mut touched.calls).chain(&mut touched.texts);
        texts.chain(scripts).for_each(|text| scrubber.text(text));
        // A guess at the secret could be checked against the filter.
        row.mapping.iter_mut().for_each(|Json(it)| it.shown = None);
        if (&row.touched, &row.mapping) != (&before.0, &before.1) {
            store::rewrite_footprint(tx, &row).await?;
        }
    }
    // A folder or a function may well be called `admin`, so these keep a secret that is a plain word.
    for row in store::sources(tx, &case.project_id).await? {
        let mut source = row.shape.0.clone();
        let mut imports = Vec::from_iter(std::mem::take(&mut source.imports));
        let names = source.functions.iter_mut().map(|function| &mut function.name);
        names.chain(&mut imports).chain([&mut source.path]).for_each(|name| scrubber.name(name));
        source.imports.extend(imports);
        if source != row.shape.0 {
            store::rewrite_source(tx, &row.id, &source).await?;
        }
    }
    for row in store::watches_of(tx, &case.id).await? {
        let mut watch = row.watch.0.clone();
        watch.paths_mut().for_each(|path| scrubber.name(path));
        if watch != row.watch.0 {
            runs::store::set_watch(tx, org, &row.run_id, &watch).await?;
        }
    }
    Ok(())
}
