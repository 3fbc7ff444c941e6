//! Changing a case. Every change is a new revision, made on the latest or not at all.

mod carrying;
mod codes;
mod flow;
mod ids;
mod merging;
mod rebase;
mod sections;
mod updates;

use cuecast_protocol::{CaseId, Secret, Step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::carrying::{Doubts, ensure_no_doubts};
pub(crate) use self::codes::typed_secret;
pub(crate) use self::flow::{forget_edited_outcomes, mark_cut_off};
pub(crate) use self::ids::{assign_ids, first_revision, inherit_ids};
pub(crate) use self::merging::{Basis, Edited, SettingsChange};
pub(crate) use self::rebase::StepChange;
pub(crate) use self::sections::sort_sections;
pub(crate) use self::updates::CaseUpdate;
use super::store::revisions::{self, Content, Revision};
use super::store::{self};
use super::{Case, Cases, Script, flows, rows};
use crate::accounts::{Caller, Scope};
use crate::db::Tx;
use crate::ids::{ProposalId, TaskId};
use crate::projects::references::Given;
use crate::projects::store::suites;
use crate::text::text;
use crate::{Error, Result};

/// Why a revision was made, where its changes do not show it.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Note {
    /// It is a copy of this revision.
    Restored(u32),
    /// A value became the secret of this name.
    Secret(String),
    /// A repair of the step with this number was accepted.
    Repaired(u32),
    /// It came from a file.
    Imported,
    /// A passing replay gave steps the outcomes that they lacked, or evidence in place of selectors or queries.
    Learnt,
    /// What failed this run as a regression is now expected. `step` counts from 1, and is absent for the start URL.
    Expected { run_id: TaskId, step: Option<u32> },
    /// The steps now wait for, and expect, what this passing run saw.
    Refreshed { run_id: TaskId },
    /// Its author accepted this proposal. `by` names the token that made it.
    Proposed { proposal_id: ProposalId, by: String },
}

pub(crate) fn overtaken(revision: u32) -> Error {
    Error::Conflict(text!("case-overtaken", revision = revision))
}

impl Case {
    pub fn content(&self) -> Content {
        Content {
            name: self.name.clone(),
            environment_id: self.environment_id.clone(),
            keeps_base_url: self.keeps_base_url,
            script: self.script.clone(),
            row_table: self.row_table.clone(),
        }
    }

    /// Its next revision, if that holds `content`.
    pub fn revised(&self, content: Content) -> Self {
        let Content { name, environment_id, keeps_base_url, script, row_table } = content;
        let revision = self.revision + 1;
        Self { name, environment_id, keeps_base_url, script, row_table, revision, ..self.clone() }
    }
}

impl Script {
    /// Whether a pass of one says that the other passes.
    pub fn acts_like(&self, other: &Self) -> bool {
        self.flow == other.flow
            && self.start_url == other.start_url
            && self.opening == other.opening
            && self.steps == other.steps
    }
}

impl Cases {
    pub(crate) async fn revisions(&self, caller: &Caller, id: &CaseId) -> Result<Vec<Revision>> {
        self.case(caller, Scope::TestRead, id).await?;
        revisions::all(self.db().reader(), id).await
    }

    pub(crate) async fn revision(&self, caller: &Caller, id: &CaseId, revision: u32) -> Result<Content> {
        self.content_of(&self.case(caller, Scope::TestRead, id).await?, revision).await
    }

    pub(super) async fn content_of(&self, case: &Case, revision: u32) -> Result<Content> {
        let content = revisions::content(self.db().reader(), &case.id, revision).await?;
        content
            .filter(|_| !revisions::is_draft(revision))
            .ok_or_else(|| Error::NotFound(text!("case-lacks-revision")))
    }

    /// A case that the caller may change.
    pub(crate) async fn editable_case(&self, caller: &Caller, id: &CaseId) -> Result<Case> {
        let case = self.case(caller, Scope::TestWrite, id).await?;
        case.ensure_not_deleted().map(|()| case)
    }

    /// What a passing run has learnt is nobody's edit.
    pub(crate) async fn is_edited_since(&self, case: &Case, revision: u32) -> Result<bool> {
        Ok(revision != case.revision
            && revisions::after_learning(self.db().reader(), &case.id, revision).await? != case.revision)
    }

    /// For a change that was made on `revision`.
    pub(crate) async fn ensure_unedited_since(&self, case: &Case, revision: u32) -> Result<()> {
        if self.is_edited_since(case, revision).await? { Err(overtaken(revision)) } else { Ok(()) }
    }

    /// Makes a copy of `wanted` the latest revision, if that is still `latest`.
    pub(crate) async fn restore_revision(
        &self,
        caller: &Caller,
        id: &CaseId,
        wanted: u32,
        latest: u32,
    ) -> Result<Case> {
        let case = self.editable_case(caller, id).await?;
        let content = self.content_of(&case, wanted).await?;
        self.ensure_unedited_since(&case, latest).await?;
        let saved = self.save_revision(caller, &case, content, Some(Note::Restored(wanted))).await?;
        saved.ok_or_else(|| overtaken(latest))
    }

    /// `None` if `case` is no longer the latest. Content that changes nothing makes no revision.
    pub(super) async fn save_revision(
        &self,
        caller: &Caller,
        case: &Case,
        content: Content,
        note: Option<Note>,
    ) -> Result<Option<Case>> {
        if content == case.content() {
            return Ok(Some(case.clone()));
        }
        // With a note, its steps come from an earlier revision or from a run, and not from a person.
        let (mut tx, mut new) =
            self.begin_revision(caller, case, content, note.is_none().then(Vec::new)).await?;
        if !store::revise(&mut tx, caller, &mut new, self.now()).await? {
            return Ok(None);
        }
        if let Some(note) = note {
            revisions::set_note(&mut tx, &new.id, new.revision, &note).await?;
        }
        let saved = store::case(&mut *tx, &caller.org, &new.id).await?;
        tx.commit().await?;
        Ok(saved)
    }

    /// Checks the revision that would hold `content`, and saves its new secrets. `written` is present if someone wrote
    /// its steps, so that they may spell out credentials, and holds any secrets that came with them.
    pub(super) async fn begin_revision(
        &self,
        caller: &Caller,
        case: &Case,
        content: Content,
        written: Option<Vec<Secret>>,
    ) -> Result<(Tx, Case)> {
        let mut new = case.revised(content);
        if new.script.0.steps != case.script.0.steps {
            self.check_destinations(caller, case, &new.script.0.steps).await?;
        }
        let credentials = match written {
            Some(_) => Some(self.edited_credentials(case, &new.script.0).await?),
            None => None,
        };
        let origins = self.column_origins(case, &new.row_table.0).await?;
        let mut tx = self.db().begin().await?;
        self.adopt_secrets(&mut tx, caller, (case, &mut new.script.0), written.unwrap_or_default()).await?;
        self.save_table(&mut tx, caller, (case, &mut new), &origins).await?;
        if let Some(credentials) = credentials {
            self.conceal_edit(&mut tx, caller, (case, &mut new.script.0), credentials).await?;
        }
        check_steps(&mut tx, case, &new).await?;
        Ok((tx, new))
    }

    /// For a caller who is known to reach the case.
    pub(crate) async fn check_destinations(
        &self,
        caller: &Caller,
        case: &Case,
        steps: &[Step],
    ) -> Result<()> {
        let project =
            crate::projects::store::project(self.db().reader(), &caller.org, &case.project_id).await?;
        let settings = project.ok_or_else(|| Error::unknown("project"))?.settings.0;
        for (index, step) in steps.iter().enumerate() {
            if let Some(url) = step.action.destination()
                && case.script.0.steps.iter().all(|old| old.action != step.action)
            {
                self.projects.check_destination(caller, &settings, &format!("steps[{index}]"), url)?;
            }
        }
        Ok(())
    }
}

pub(crate) async fn check_steps(tx: &mut Tx, case: &Case, new: &Case) -> Result<()> {
    let steps = &new.script.0.steps;
    if steps.iter().all(|step| step.disabled) {
        return Err(Error::invalid("steps", text!("case-needs-a-step")));
    }
    flows::check(tx, new).await?;
    flows::check_edited_values(tx, case, &new.script.0).await?;
    rows::ensure_own_records(tx, Some(case), new).await?;
    let environments = suites::environments(&mut **tx, &case.project_id).await?;
    let of_setup = super::plans::setup_variables(tx, &case.project_id).await?.remove(&case.id);
    let given = Given::to(tx, case.id.as_str(), &environments).await?.and(of_setup.unwrap_or_default());
    if let Some(signature) = new.script.0.flow.as_ref().filter(|_| new.script.0.flow != case.script.0.flow)
        && let Some((_, name)) = given.first_unknown([&signature.defaults_as_step()])
    {
        return Err(Error::invalid("inputs", text!("case-unknown-name", name = name)));
    }
    // A case that has lost a name, as with its environment, can still be fixed one step at a time.
    let was_whole = given.clone().with_own_of(case).first_unknown(&case.script.0.steps).is_none();
    match given.with_own_of(new).first_unknown(steps).filter(|_| was_whole) {
        Some((index, name)) => {
            Err(Error::invalid(format!("steps[{index}]"), text!("case-unknown-name", name = name)))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use serde_json::json;

    use super::*;

    /// A letter is a click on the element of that name, and a capital is the same step with a timeout. A digit is a
    /// click on `a` too, as a step of its own.
    pub fn step(letter: char) -> Step {
        let id = letter.to_ascii_lowercase();
        let target = json!({"query": {"selector": {"css": if id.is_numeric() { 'a' } else { id }}}});
        let timeout = letter.is_uppercase().then_some(5);
        serde_json::from_value(json!({"id": id, "action": "click", "target": target, "timeout_ms": timeout}))
            .unwrap()
    }

    pub fn steps(letters: &str) -> Vec<Step> {
        letters.chars().map(step).collect()
    }
}
