//! Saves a browser's draft as a case, or as a case's next revision.
//!
//! Saving leaves a recording that has ended, which the draft's id finds again and which owns the screenshots.

use axum::body::Bytes;
use cuecast_protocol::manual::{Destination, SaveDraft, SavedDraft};
use cuecast_protocol::{CaseId, ScreenshotId, Scrubber, Secret, Step, text};

use crate::accounts::{Caller, Scope};
use crate::cases::editing::{self, overtaken};
use crate::cases::{self, Case, Script, steps};
use crate::db::{Json, Reader, Tx};
use crate::error::checked_name;
use crate::ids::{GroupId, TaskId, new_id};
use crate::projects::urls::checked_origins;
use crate::queue::Route;
use crate::recordings::Recordings;
use crate::recordings::finish::used_by;
use crate::recordings::store::{self, Recording};
use crate::status::Status;
use crate::tasks::{self, Options, Submission, TaskKind, TaskRow};
use crate::{Error, Result, actions};

impl Recordings {
    /// Saving the same draft again gives the same case, with a new revision if the draft has changed meanwhile.
    pub(crate) async fn save_draft(
        &self,
        caller: &Caller,
        draft: &str,
        request: SaveDraft,
    ) -> Result<SavedDraft> {
        let SaveDraft { mut destination, base_url, start_url, incognito, opening, mut steps, secrets } =
            request;
        editing::sort_sections(&mut steps);
        Scrubber::new(&secrets).name(&mut destination.name);
        let earlier = saved_job(self.db().reader(), caller, draft).await?;
        let old = match self.basis(earlier.as_ref(), &destination).await? {
            Some((id, revision)) => Some(self.editable_at(caller, &id, revision).await?),
            None => None,
        };
        opening.validate_size().map_err(|invalid| actions::refusal("opening", invalid))?;
        let project =
            old.as_ref().map_or_else(|| destination.project.as_str().into(), |old| old.project_id.clone());
        self.projects.project(caller, Scope::TestWrite, &project).await?;
        cases::flows::resolve(self.db().reader(), &project, "steps", &mut steps).await?;
        let script = Script { base_url, start_url, incognito, opening, flow: None, steps };
        let mut case = match &old {
            Some(old) => next_revision(old, script, &destination)?,
            None => self.new_case(caller, script, &destination).await?,
        };
        let saved = SavedDraft {
            case_id: case.id.clone(),
            name: case.name.clone(),
            url: format!("{}cases/{}", caller.server_url, case.id),
        };
        // What the case had before: nothing, for a new one.
        let before = old.clone().unwrap_or_else(|| Case {
            script: Json(Script { steps: Vec::new(), ..case.script.0.clone() }),
            ..case.clone()
        });
        steps::check(&case.script.0.steps, &before.script.0)?;
        self.cases.check_destinations(caller, &before, &case.script.0.steps).await?;
        let secrets = checked_secrets(used_by(&case.script.0.start_url, &case.script.0.steps, secrets))?;

        let mut tx = self.db().begin().await?;
        if earlier.is_none() && saved_job(&mut *tx, caller, draft).await?.is_some() {
            drop(tx);
            return self.saved_draft(caller, draft).await;
        }
        self.projects.save_secrets(&mut tx, caller, case.id.as_str(), &secrets).await?;
        editing::check_steps(&mut tx, &before, &case).await?;
        let revision = match &old {
            None => {
                cases::store::insert(&mut tx, caller, &mut case, self.now()).await.map(|_| case.revision)?
            }
            Some(old) if old.content() == case.content() => old.revision,
            Some(_) if cases::store::revise(&mut tx, caller, &mut case, self.now()).await? => case.revision,
            Some(old) => return Err(overtaken(old.revision)),
        };
        let task = match earlier {
            Some(task) => task.id,
            None => self.insert_saved_job(&mut tx, caller, draft, &case).await?,
        };
        store::set_case(&mut tx, &task, &case.id, revision).await?;
        tx.commit().await?;
        Ok(saved)
    }

    /// For the slower of two saves that crossed.
    async fn saved_draft(&self, caller: &Caller, draft: &str) -> Result<SavedDraft> {
        let task = saved_job(self.db().reader(), caller, draft).await?;
        let basis = self.basis(task.as_ref(), &Destination::default()).await?;
        let case =
            self.cases.editable_case(caller, &basis.ok_or_else(|| Error::unknown("recording"))?.0).await?;
        Ok(SavedDraft {
            url: format!("{}cases/{}", caller.server_url, case.id),
            case_id: case.id,
            name: case.name,
        })
    }

    /// The case and revision that the draft replaces, if any.
    async fn basis(
        &self,
        earlier: Option<&TaskRow>,
        destination: &Destination,
    ) -> Result<Option<(CaseId, u32)>> {
        let Some(task) = earlier else {
            return Ok(destination.rerecording.as_ref().map(|edit| (edit.case_id.clone(), edit.revision)));
        };
        let recording = store::recording(self.db().reader(), &task.id).await?;
        Ok(recording.case_id.zip(recording.revision))
    }

    async fn editable_at(&self, caller: &Caller, id: &CaseId, revision: u32) -> Result<Case> {
        let case = self.cases.editable_case(caller, id).await?;
        self.cases.ensure_unedited_since(&case, revision).await.map(|()| case)
    }

    async fn new_case(&self, caller: &Caller, mut script: Script, destination: &Destination) -> Result<Case> {
        let project =
            self.projects.project(caller, Scope::TestWrite, &destination.project.as_str().into()).await?;
        let group_id = destination.group.as_deref().map(GroupId::from);
        self.projects.check_group(caller, &project.id, group_id.as_ref()).await?;
        let environment =
            self.projects.environment_in(&project.id, destination.environment.as_deref()).await?;
        script.base_url = self.projects.checked_base_url(caller, &project.settings.0, &script.base_url)?;
        if !script.start_url.starts_with('/') {
            return Err(Error::invalid("start_url", "must be a path under the base URL"));
        }
        let environment_url = environment.as_ref().and_then(|environment| environment.base_url.as_ref());
        Ok(Case {
            id: new_id("case"),
            project_id: project.id,
            group_id,
            tags: Json(Vec::new()),
            keeps_base_url: environment_url.is_some_and(|url| *url != script.base_url),
            environment_id: environment.map(|environment| environment.id),
            name: checked_name("name", &destination.name)?,
            revision: 1,
            verified_at: None,
            deleted_at: None,
            last_status: None,
            row_table: Json(Default::default()),
            script: Json(script),
        })
    }

    async fn insert_saved_job(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        draft: &str,
        case: &Case,
    ) -> Result<TaskId> {
        let submission = Submission {
            kind: TaskKind::Recording,
            name: case.name.clone(),
            subject: None,
            options: Options::default(),
            route: Route {
                project: case.project_id.clone(),
                runner: None,
                reservation: None,
                on_loopback: false,
            },
            job_sizes: Vec::new(),
            timeout_ms: 0,
            idempotency_key: Some(key_of(draft)?),
            fingerprint: String::new(),
        };
        let id: TaskId = new_id("rec");
        tasks::store::insert(tx, caller, &id, &submission, None, self.now()).await?;
        let Script { base_url, start_url, .. } = case.script.0.clone();
        store::insert(
            tx,
            &caller.org,
            &id,
            &Recording { base_url, start_url, group_id: None, case_id: None, revision: None },
        )
        .await?;
        let task = tasks::store::reload(&mut **tx, &id).await?;
        self.tasks
            .end(tx, &task, Status::Passed, &text!("reason-saved", case = case.id.as_str()), None)
            .await?;
        Ok(id)
    }

    /// A screenshot that none of the saved steps refers to is deleted again at once.
    pub(crate) async fn save_draft_screenshot(
        &self,
        caller: &Caller,
        draft: &str,
        id: &ScreenshotId,
        jpeg: Bytes,
    ) -> Result<()> {
        let task =
            saved_job(self.db().reader(), caller, draft).await?.ok_or_else(|| Error::unknown("recording"))?;
        self.screenshots.keep_screenshot(&task.org_id, &task.id, id, jpeg).await?;
        self.tidy_recording(&task.id).await
    }
}

fn key_of(draft: &str) -> Result<String> {
    checked_name("draft", &format!("draft {draft}"))
}

async fn saved_job(db: impl Reader<'_>, caller: &Caller, draft: &str) -> Result<Option<TaskRow>> {
    Ok(tasks::store::by_key(db, caller, &key_of(draft)?)
        .await?
        .filter(|task| task.kind == TaskKind::Recording))
}

/// A re-recorded case keeps its name and its place, whichever environment it was replayed in.
fn next_revision(old: &Case, script: Script, destination: &Destination) -> Result<Case> {
    let name = if destination.rerecording.is_some() {
        old.name.clone()
    } else {
        checked_name("name", &destination.name)?
    };
    let mut script = Script { steps: script.steps, ..old.script.0.clone() };
    editing::inherit_ids(&old.script.0.steps, &mut script.steps);
    editing::mark_cut_off(&old.script.0.steps, &mut script.steps);
    let is_new = |step: &Step| old.script.0.steps.iter().all(|each| each.action != step.action);
    old.row_table.0.follow(0, &mut script.steps, |_| true, is_new);
    Ok(Case { name, revision: old.revision + 1, script: Json(script), ..old.clone() })
}

fn checked_secrets(secrets: Vec<Secret>) -> Result<Vec<Secret>> {
    let check = |secret: Secret| match secret.name.bytes().all(|byte| byte.is_ascii_digit()) {
        true => Ok(Secret { origins: checked_origins(&secret.origins)?, ..secret }),
        false => Err(Error::invalid("secrets", "must be numbered, as the recorder does")),
    };
    secrets.into_iter().map(check).collect()
}
