//! The one place where revisions and reports are rewritten.

use std::collections::{HashMap, HashSet};

use cuecast_protocol::{Action, PictureId, Step};

use super::Scrubber;
use super::store;
use crate::Result;
use crate::assets::Case;
use crate::assets::store::{drop_picture, revisions};
use crate::db::{Db, Json, Tx};
use crate::ids::{JobId, OrgId};
use crate::jobs::JobKind;
use crate::runs::repairs;

const JOBS_AT_A_TIME: usize = 10;

/// For each revision that held the value: the index of the first step whose picture may show it.
type Exposure = HashMap<u32, usize>;

/// Scrubs the jobs that have ended, which can be most of the database, without holding up other writers. If it is cut
/// short, the step still has its value, and marking it again finishes the work. No runner may hold a job of the case.
pub(super) async fn scrub_ended_jobs(
    db: &Db,
    mut tx: Tx,
    org: &OrgId,
    case: &Case,
    scrubber: &Scrubber,
) -> Result<HashSet<JobId>> {
    let (exposure, _) = scrub_revisions(&mut tx, case, scrubber).await?;
    let mut jobs = store::jobs_of(&mut tx, &case.id).await?;
    drop(tx);
    jobs.retain(|job| job.finished_at.is_some());
    for batch in jobs.chunks(JOBS_AT_A_TIME) {
        let mut tx = db.begin().await?;
        for job in batch {
            scrub_job(&mut tx, org, case, &job.id, &exposure, scrubber).await?;
        }
        tx.commit().await?;
    }
    Ok(jobs.into_iter().map(|job| job.id).collect())
}

/// Scrubs everything but the jobs that are `done`.
pub(super) async fn scrub_the_rest(
    tx: &mut Tx,
    org: &OrgId,
    case: &Case,
    scrubber: &Scrubber,
    done: &HashSet<JobId>,
) -> Result<()> {
    let (exposure, pictures) = scrub_revisions(tx, case, scrubber).await?;
    for picture in &pictures {
        drop_picture(tx, org, picture).await?;
    }
    for job in store::jobs_of(tx, &case.id).await? {
        if !done.contains(&job.id) {
            scrub_job(tx, org, case, &job.id, &exposure, scrubber).await?;
        }
    }
    repairs::rewrite_locators(tx, org, &case.id, |locator| scrubber.locator(locator)).await?;
    crate::matching::scrub(tx, org, case, scrubber).await?;
    for mut recording in store::recordings_of(tx, &case.id).await? {
        scrubber.text(&mut recording.start_url);
        store::rewrite_recording(tx, &recording).await?;
    }
    Ok(())
}

/// Also gives the recorded pictures that no revision shows any more.
async fn scrub_revisions(
    tx: &mut Tx,
    case: &Case,
    scrubber: &Scrubber,
) -> Result<(Exposure, HashSet<PictureId>)> {
    let (mut exposure, mut dropped) = (Exposure::new(), HashSet::new());
    // Twice over, since a picture that one revision gives away may stand at another place in an earlier one.
    for revision in (1..=case.revision).chain(1..=case.revision) {
        let Some(mut content) = revisions::content(&mut **tx, &case.id, revision).await? else { continue };
        let (before, script) = (content.clone(), &mut content.script.0);
        scrubber.name(&mut content.name);
        scrubber.source(&mut script.start_url);
        let held: Vec<_> = script.steps.iter_mut().map(|step| scrubber.step(step)).collect();
        let first = held
            .iter()
            .position(|&held| held)
            .map(|first| first_exposed(&before.script.0.steps, first, scrubber));
        if let Some(first) = (script.start_url != before.script.0.start_url).then_some(0).or(first) {
            exposure.insert(revision, first);
            dropped.extend(script.steps[first..].iter().filter_map(|step| Some(step.picture.clone()?.id)));
        }
        for step in &mut script.steps {
            step.picture.take_if(|picture| dropped.contains(&picture.id));
        }
        if content != before {
            store::rewrite_revision(tx, &case.id, revision, &content).await?;
        }
    }
    Ok((exposure, dropped))
}

/// A value that a step types can show from then on. One that the page brought up may have been there all along.
fn first_exposed(steps: &[Step], first_holder: usize, scrubber: &Scrubber) -> usize {
    let mut untyped = steps[first_holder].clone();
    if let Action::Fill { value, held, .. } = &mut untyped.action {
        (*value, *held) = Default::default();
    }
    untyped.dialog = None;
    if scrubber.step(&mut untyped) { 0 } else { first_holder }
}

/// A run's later cases share its browser, and so may show the value too.
async fn scrub_job(
    tx: &mut Tx,
    org: &OrgId,
    case: &Case,
    id: &JobId,
    exposure: &Exposure,
    scrubber: &Scrubber,
) -> Result<()> {
    // It may have been deleted for its age since the jobs were listed.
    let Some(mut job) = store::job(tx, id).await? else { return Ok(()) };
    let mut exposed_from = None;
    for mut row in store::job_cases(tx, &job.id).await? {
        if row.case_id == case.id && exposed_from.is_none() {
            exposed_from = exposure.get(&row.revision).map(|&step| (row.position, step));
        }
        let before = row.clone();
        scrubber.name(&mut row.name);
        row.verdict.iter_mut().for_each(|Json(verdict)| scrubber.verdict(verdict));
        if row != before {
            store::rewrite_job_case(tx, &job.id, &row).await?;
        }
    }
    let (mut is_exposed, mut kept, mut dropped) = (false, HashSet::new(), HashSet::new());
    for mut row in store::results(tx, &job.id).await? {
        let result = &mut row.result.0;
        let held = scrubber.result(result);
        is_exposed |= held || exposed_from.is_some_and(|from| from <= (row.position, result.index as usize));
        let picture = result.picture.take_if(|_| is_exposed);
        kept.extend(result.picture.iter().map(|picture| picture.id.clone()));
        if held || picture.is_some() {
            store::rewrite_result(tx, &job.id, &row).await?;
        }
        dropped.extend(picture.map(|picture| picture.id));
    }
    // A run also keeps the pictures of attempts that no result names. A recording's are another case's.
    for picture in store::pictures_of(tx, &job.id).await? {
        let is_unnamed = job.kind == JobKind::Run && !kept.contains(&picture);
        if dropped.contains(&picture) || (is_unnamed && (is_exposed || exposed_from.is_some())) {
            drop_picture(tx, org, &picture).await?;
        }
    }
    let before = job.clone();
    scrubber.name(&mut job.name);
    job.reason.iter_mut().for_each(|reason| scrubber.text(reason));
    if job != before {
        store::rewrite_job(tx, &job).await?;
    }
    Ok(())
}
