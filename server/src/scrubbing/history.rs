//! The one place where revisions and reports are rewritten.

use std::collections::{BTreeMap, HashSet};

use cuecast_protocol::template::Reference;
use cuecast_protocol::{Action, Failure, MASK, ScreenshotId, Scrubber, Secret, Step, Text, Verdict};

use super::places::{PlaceKind, SecretPlace, identity};
use super::store;
use crate::cases::credentials::plain_text;
use crate::cases::flows::{self, Frozen, Signature};
use crate::cases::store::revisions::{self, Content};
use crate::cases::{Case, proposals, repairs};
use crate::db::{Db, Json, Tx};
use crate::ids::{OrgId, TaskId};
use crate::screenshots::store::drop_screenshot;
use crate::tasks::TaskKind;
use crate::{Result, runs, screenshots};

const JOBS_AT_A_TIME: usize = 10;

/// Takes secrets out of the chosen places of one case.
pub(super) struct Scrub<'a> {
    org: &'a OrgId,
    case: &'a Case,
    secrets: &'a [Secret],
    scrubber: Scrubber,
    chosen: HashSet<(PlaceKind, String)>,
    /// The marked step, and the name of its secret.
    marked: Option<(&'a Step, String)>,
}

/// The revision and the index of each step whose value was taken.
type Takers = HashSet<(u32, u32)>;

impl<'a> Scrub<'a> {
    pub fn new(org: &'a OrgId, case: &'a Case, secrets: &'a [Secret], places: &'a [SecretPlace]) -> Self {
        let chosen = places.iter().map(|place| (place.kind, place.identity()));
        let marked = places.iter().find(|place| place.required).and_then(|place| place.at.as_ref());
        let marked = marked.map(|step| (step, secrets[0].name.clone()));
        Self { org, case, secrets, scrubber: Scrubber::new(secrets), chosen: chosen.collect(), marked }
    }

    fn has(&self, kind: PlaceKind) -> bool {
        self.chosen.contains(&(kind, String::new()))
    }

    /// Scrubs the jobs that have ended, which can be most of the database, without holding up other writers. If it is
    /// cut short, the step still has its value, and marking it again finishes the work. No runner may hold a job of the case.
    pub async fn ended_tasks(&self, db: &Db, mut tx: Tx) -> Result<HashSet<TaskId>> {
        let (takers, _) = self.revisions(&mut tx).await?;
        let mut tasks = store::tasks_of(&mut tx, &self.case.id).await?;
        drop(tx);
        tasks.retain(|task| task.finished_at.is_some());
        for batch in tasks.chunks(JOBS_AT_A_TIME) {
            let mut tx = db.begin().await?;
            for task in batch {
                self.task(&mut tx, &task.id, &takers).await?;
            }
            tx.commit().await?;
        }
        Ok(tasks.into_iter().map(|task| task.id).collect())
    }

    /// Scrubs everything but the jobs that are `done`.
    pub async fn the_rest(&self, tx: &mut Tx, done: &HashSet<TaskId>) -> Result<()> {
        let Self { org, case, scrubber, .. } = self;
        let (takers, screenshots) = self.revisions(tx).await?;
        for screenshot in &screenshots {
            drop_screenshot(tx, org, screenshot).await?;
        }
        for task in store::tasks_of(tx, &case.id).await?.iter().filter(|task| !done.contains(&task.id)) {
            self.task(tx, &task.id, &takers).await?;
        }
        if self.has(PlaceKind::Reports) {
            repairs::rewrite_locators(tx, org, &case.id, |locator| scrubber.locator(locator)).await?;
            proposals::secrets::scrub_remarks(tx, &case.id, scrubber).await?;
            crate::coverage::scrub(tx, org, case, scrubber).await?;
        }
        for mut recording in store::recordings_of(tx, &case.id).await? {
            if self.has(PlaceKind::StartUrl) {
                scrubber.text(&mut recording.start_url);
            }
            store::rewrite_recording(tx, &recording).await?;
        }
        Ok(())
    }

    /// Also gives the recorded screenshots. All go, since the page may have shown the value before any step typed it.
    async fn revisions(&self, tx: &mut Tx) -> Result<(Takers, HashSet<ScreenshotId>)> {
        let (mut takers, mut screenshots) = (Takers::new(), HashSet::new());
        for revision in revisions::numbers(&mut **tx, &self.case.id).await? {
            let Some(mut content) = revisions::content(&mut **tx, &self.case.id, revision).await? else {
                continue;
            };
            let before = content.clone();
            takers.extend(self.content(&mut content).into_iter().map(|index| (revision, index)));
            screenshots.extend(
                content.script.0.steps.iter_mut().filter_map(|step| Some(step.screenshot.take()?.id)),
            );
            if content != before {
                store::rewrite_revision(tx, &self.case.id, revision, &content).await?;
            }
        }
        Ok((takers, screenshots))
    }

    /// Gives the indexes of the steps whose values it took.
    fn content(&self, content: &mut Content) -> Vec<u32> {
        let script = &mut content.script.0;
        if self.has(PlaceKind::Name) {
            self.scrubber.text(&mut content.name);
        }
        if self.has(PlaceKind::StartUrl) {
            self.scrubber.url(&mut script.start_url);
            self.scrubber.texts(script.opening.texts_mut());
        }
        script.flow.iter_mut().for_each(|signature| self.defaults(signature));
        let mut takers = Vec::new();
        for (index, step) in (0..).zip(&mut script.steps) {
            let [values, details] = [PlaceKind::Value, PlaceKind::Details]
                .map(|kind| self.chosen.contains(&(kind, identity(step))));
            takers.extend(
                ((values && self.scrubber.values(step)) || self.take_former_value(step)).then_some(index),
            );
            if details {
                self.scrubber.details(step);
            }
        }
        takers
    }

    fn defaults(&self, signature: &mut Signature) {
        let (mut scrubbed, mut call) = (signature.clone(), signature.defaults_as_step());
        self.scrubber.values(&mut call);
        scrubbed.take_defaults_from(Some(call));
        for (input, scrubbed) in signature.inputs.iter_mut().zip(scrubbed.inputs) {
            if self.chosen.contains(&(PlaceKind::Default, input.name.clone())) {
                *input = scrubbed;
            }
        }
    }

    /// What the marked field was given in an earlier revision, and is no longer, was as secret.
    fn take_former_value(&self, step: &mut Step) -> bool {
        let Some((Step { action: Action::Fill { target: marked, .. }, .. }, name)) = &self.marked else {
            return false;
        };
        let is_current = self.case.script.0.steps.iter().any(|now| identity(now) == identity(step));
        match &mut step.action {
            Action::Fill { target, value, held, .. }
                if target == marked && !is_current && plain_text(value).is_some() =>
            {
                (*value, *held) = (Reference::Secret(name).into(), None);
                true
            }
            _ => false,
        }
    }

    /// A run's later cases share its browser, and so may show the value too.
    async fn task(&self, tx: &mut Tx, id: &TaskId, takers: &Takers) -> Result<()> {
        // It may have been deleted for its age since the jobs were listed.
        let Some(mut task) = store::task(tx, id).await? else { return Ok(()) };
        let (before, cases) = (task.clone(), store::task_cases(tx, id).await?);
        let own = self.takers_by_position(tx, id, &cases, takers).await?;
        let is_taker =
            |position: u32, step: u32| own.get(&position).is_some_and(|steps| steps.contains(&step));
        if self.has(PlaceKind::Name) && task.kind == TaskKind::Recording {
            self.scrubber.text(&mut task.name);
        }
        let mut has_quoted = false;
        for mut row in cases {
            let before = row.clone();
            if self.has(PlaceKind::Name) && row.case_id == self.case.id {
                self.scrubber.text(&mut row.name);
                task.name = task.name.replace(&before.name, &row.name);
            }
            match &mut row.verdict {
                Some(Json(verdict)) if self.has(PlaceKind::Reports) => {
                    self.scrubber.texts(verdict.texts_mut())
                }
                Some(Json(Verdict::Failed { step: Some(step), failure }))
                    if is_taker(row.position, *step) =>
                {
                    self.quotes(failure);
                    has_quoted = true;
                }
                _ => {}
            }
            let is_exposed = row.verdict != before.verdict || own.keys().any(|first| *first <= row.position);
            if let Some(Json(Verdict::Failed { failure, .. })) = &mut row.verdict
                && is_exposed
            {
                failure.drop_snapshot();
            }
            if row != before {
                store::rewrite_task_case(tx, id, &row).await?;
            }
        }
        self.results(tx, &task, own.keys().next().copied(), is_taker).await?;
        self.reason(&mut task.reason, has_quoted);
        for mut job in store::jobs(tx, id).await? {
            let before = job.clone();
            self.reason(&mut job.reason, has_quoted);
            if job != before {
                store::rewrite_job(tx, &job).await?;
            }
        }
        if task != before {
            store::rewrite_task(tx, &task).await?;
        }
        Ok(())
    }

    /// For each item that replayed the case or called the flow, the indexes of the results whose steps are `takers`.
    async fn takers_by_position(
        &self,
        tx: &mut Tx,
        run: &TaskId,
        items: &[store::TaskCase],
        takers: &Takers,
    ) -> Result<BTreeMap<u32, HashSet<u32>>> {
        let callers = flows::store::callers_in_run(&mut **tx, run, &self.case.id).await?;
        let mut by_position = BTreeMap::new();
        for item in items.iter().filter(|it| it.case_id == self.case.id || callers.contains(&it.case_id)) {
            let frozen = Frozen::read(&mut **tx, run, &item.case_id, item.revision).await?;
            let taken = (0_u32..).zip(frozen.origins()?).filter(|(_, (owner, index))| {
                owner.id == self.case.id && takers.contains(&(owner.revision, *index as u32))
            });
            by_position.insert(item.position, taken.map(|(index, _)| index).collect());
        }
        Ok(by_position)
    }

    /// `has_quoted`: a step whose value was taken has failed, and the reason may repeat its message.
    fn reason(&self, reason: &mut Option<Text>, has_quoted: bool) {
        for text in reason.iter_mut().flat_map(Text::texts_mut) {
            if self.has(PlaceKind::Reports) {
                self.scrubber.text(text);
            } else if has_quoted {
                self.mask_quoted(text);
            }
        }
    }

    async fn results(
        &self,
        tx: &mut Tx,
        task: &store::TaskText,
        first_position: Option<u32>,
        is_taker: impl Fn(u32, u32) -> bool,
    ) -> Result<()> {
        let (mut is_exposed, mut kept, mut dropped) = (false, HashSet::new(), HashSet::new());
        for mut row in store::results(tx, &task.id).await? {
            let (before, result) = (row.result.0.clone(), &mut row.result.0);
            if self.has(PlaceKind::Reports) {
                self.scrubber.result(result);
            } else if is_taker(row.position, result.index) {
                result.failure.iter_mut().for_each(|failure| self.quotes(failure));
            }
            is_exposed |= *result != before || first_position.is_some_and(|first| first <= row.position);
            result.failure.iter_mut().filter(|_| is_exposed).for_each(Failure::drop_snapshot);
            dropped.extend(result.screenshot.take_if(|_| is_exposed).map(|screenshot| screenshot.id));
            dropped.extend(result.file.take_if(|_| is_exposed).map(|file| file.id));
            kept.extend(result.file.iter().map(|file| file.id.clone()));
            kept.extend(result.screenshot.iter().map(|screenshot| screenshot.id.clone()));
            if *result != before {
                runs::store::replace_result(tx, &task.id, row.position, result).await?;
            }
        }
        // A run also keeps the screenshots of attempts that no result names. A recording's are another case's.
        for screenshot in screenshots::store::of_job(&mut **tx, &task.id).await? {
            if dropped.contains(&screenshot) || (task.kind == TaskKind::Run && !kept.contains(&screenshot)) {
                drop_screenshot(tx, self.org, &screenshot).await?;
            }
        }
        Ok(())
    }

    /// Masks a secret only where a message quotes it whole, as a step's own failure does.
    fn mask_quoted(&self, text: &mut String) {
        for plain in self.secrets.iter().map(|secret| secret.value.expose()) {
            let quoted = |text| format!("\"{text}\"");
            *text = if text == plain { MASK.into() } else { text.replace(&quoted(plain), &quoted(MASK)) };
        }
    }

    fn quotes(&self, Failure { message, expected, actual, diagnostics, .. }: &mut Failure) {
        diagnostics.iter_mut().flat_map(|it| it.texts_mut()).for_each(|text| self.mask_quoted(text));
        [message]
            .into_iter()
            .chain(expected)
            .chain(actual)
            .flat_map(Text::texts_mut)
            .for_each(|text| self.mask_quoted(text));
    }
}
