//! People's edits, which may have been made on a revision that is no longer the latest.

use cuecast_protocol::{CaseId, Scrubber, Step};

use super::rebase::{Rebased, StepChange};
use super::sections::{join_neighbours, sort_sections, sorted_index};
use super::{Content, Doubts, forget_edited_outcomes, mark_cut_off};
use crate::accounts::Caller;
use crate::cases::steps::{self, MAX_STEPS};
use crate::cases::{Case, CaseEdit, Cases, Script, flows};
use crate::text::text;
use crate::{Error, Result};

/// What the person had seen when they made an edit.
#[derive(Clone, Copy)]
pub(crate) struct Basis {
    pub revision: u32,
    /// The later revision whose clash they were shown, and chose to edit on top of.
    pub on_top_of: Option<u32>,
}

pub(crate) enum Edited {
    Saved {
        /// The index of the step that was changed, or of its place.
        step: Option<usize>,
        /// Someone else's edit came between, and both are kept.
        merged: bool,
    },
    /// Nothing was saved. It holds the latest revision.
    Clash(Box<Case>),
    /// Nothing was saved, since later steps may show a value that was edited.
    Doubtful {
        /// The latest.
        revision: u32,
        /// Its steps, with the edit.
        steps: Vec<Step>,
        doubts: Doubts,
    },
}

/// Every field, as the person left it.
pub(crate) struct SettingsChange {
    pub name: String,
    pub base_url: String,
    pub start_url: String,
    pub incognito: bool,
    /// An id, or `""` for none.
    pub environment: String,
}

impl Cases {
    /// `carry` answers [`Edited::Doubtful`], with its revision and the numbers of the steps that follow.
    pub(crate) async fn change_step(
        &self,
        caller: &Caller,
        id: &CaseId,
        basis: Basis,
        change: StepChange,
        carry: Option<(u32, Vec<usize>)>,
    ) -> Result<Edited> {
        loop {
            let case = self.editable_case(caller, id).await?;
            let base = self.content_of(&case, basis.revision).await?.script.0;
            if !change.fits(base.steps.len()) {
                return Err(Error::NotFound(text!("case-lacks-step")));
            }
            let merged = case.revision != basis.revision;
            let change = self.checked_change(&case, &base, change.clone()).await?;
            let Rebased { change, clashes } = match merged {
                true => change.rebase(&base.steps, &case.script.0.steps),
                false => Rebased { change: Some(change), clashes: false },
            };
            if clashes && basis.on_top_of != Some(case.revision) {
                return Ok(Edited::Clash(Box::new(case)));
            }
            let Some(change) = change else { return Ok(Edited::Saved { step: None, merged: false }) };
            let mut content = case.content();
            let is_move = matches!(change, StepChange::Move { .. });
            let index = change.apply(&mut content.script.0.steps);
            if is_move {
                join_neighbours(&mut content.script.0.steps, index);
            }
            let step = Some(sorted_index(&content.script.0.steps, index));
            sort_sections(&mut content.script.0.steps);
            if content.script.0.steps.len() > MAX_STEPS {
                return Err(Error::invalid("steps", text!("case-too-long", most = MAX_STEPS)));
            }
            forget_edited_outcomes(&case.script.0.steps, &mut content.script.0.steps);
            mark_cut_off(&case.script.0.steps, &mut content.script.0.steps);
            let chosen = carry
                .as_ref()
                .filter(|(revision, _)| *revision == case.revision)
                .map(|(_, steps)| &steps[..]);
            let doubts = self.carry_edits(&case, &mut content.script.0, chosen).await?;
            if !doubts.is_empty() {
                return Ok(Edited::Doubtful {
                    revision: case.revision,
                    steps: content.script.0.steps,
                    doubts,
                });
            }
            if self.save_revision(caller, &case, content, None).await?.is_some() {
                return Ok(Edited::Saved { step, merged });
            }
        }
    }

    /// A form that was opened before its value became a secret would bring the plain text back.
    async fn checked_change(&self, case: &Case, base: &Script, mut change: StepChange) -> Result<StepChange> {
        if let StepChange::Replace(index, step) = &mut change {
            let mut secrets = self.projects.open_secrets(self.db().reader(), case.id.as_str()).await?;
            secrets.retain(|secret| base.steps[*index].uses_secret(&secret.name));
            Scrubber::new(&secrets).values(step);
        }
        if let StepChange::Insert(index, step) | StepChange::Replace(index, step) = &mut change {
            flows::resolve(self.db().reader(), &case.project_id, "steps", [&mut **step]).await?;
            **step = steps::accepted(*index, (**step).clone(), base)?;
        }
        Ok(change)
    }

    pub(crate) async fn change_settings(
        &self,
        caller: &Caller,
        id: &CaseId,
        basis: Basis,
        ours: &SettingsChange,
    ) -> Result<Edited> {
        loop {
            let case = self.editable_case(caller, id).await?;
            let base = SettingsChange::from(&self.content_of(&case, basis.revision).await?);
            let theirs = SettingsChange::from(&case.content());
            let mut clashes = false;
            let edit = CaseEdit {
                revision: case.revision,
                name: changed(&base.name, &ours.name, &theirs.name, &mut clashes),
                base_url: changed(&base.base_url, &ours.base_url, &theirs.base_url, &mut clashes),
                start_url: changed(&base.start_url, &ours.start_url, &theirs.start_url, &mut clashes),
                incognito: changed(&base.incognito, &ours.incognito, &theirs.incognito, &mut clashes),
                environment: changed(&base.environment, &ours.environment, &theirs.environment, &mut clashes),
                flow: None,
                steps: None,
                carry: None,
                rows: None,
                secret_columns: None,
            };
            if clashes && basis.on_top_of != Some(case.revision) {
                return Ok(Edited::Clash(Box::new(case)));
            }
            let mut content = self.edited_content(caller, &case, &edit).await?;
            let secrets = self.projects.open_secrets(self.db().reader(), id.as_str()).await?;
            Scrubber::new(&secrets).name(&mut content.name);
            if edit.start_url.is_some() {
                Scrubber::of_distinctive(&secrets).url(&mut content.script.0.start_url);
            }
            if let Some(saved) = self.save_revision(caller, &case, content, None).await? {
                let merged = case.revision != basis.revision && saved.revision != case.revision;
                return Ok(Edited::Saved { step: None, merged });
            }
        }
    }
}

fn changed<T: Clone + PartialEq>(base: &T, ours: &T, theirs: &T, clashes: &mut bool) -> Option<T> {
    let is_news = ours != base && ours != theirs;
    *clashes |= is_news && theirs != base;
    is_news.then(|| ours.clone())
}

impl From<&Content> for SettingsChange {
    fn from(content: &Content) -> Self {
        let script = &content.script.0;
        Self {
            name: content.name.clone(),
            base_url: script.base_url.clone(),
            start_url: script.start_url.clone(),
            incognito: script.incognito,
            environment: content.environment_id.as_ref().map(ToString::to_string).unwrap_or_default(),
        }
    }
}
