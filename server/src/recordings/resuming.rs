//! An agent's recording that replays a case up to a step and goes on from there, and where its steps go in that case.

use std::collections::BTreeMap;

use cuecast_protocol::template::Reference;
use cuecast_protocol::{MAX_STEPS, Prelude, Secret, Section, Step, Template, Text};

use super::start::Origin;
use super::{RecordingRequest, Recordings, Saving, given, store};
use crate::accounts::{Caller, Scope};
use crate::cases::editing::{inherit_ids, mark_cut_off, sort_sections};
use crate::cases::flows::Flows;
use crate::cases::proposals::{self, ProposalKind};
use crate::cases::rows::RowTable;
use crate::cases::{self, Case, Script, repairs};
use crate::db::{Reader, Tx};
use crate::ids::TaskId;
use crate::preparation::{Setting, check_calls, refuse_unsupported};
use crate::projects::Project;
use crate::projects::references::Given;
use crate::projects::secrets::column_of;
use crate::tasks::{self, Resumed, TaskRow};
use crate::text::text;
use crate::{Error, Result};

impl Recordings {
    /// The case that `request` goes on from, as it stands or as it is proposed.
    pub(super) async fn case_to_resume(
        &self,
        caller: &Caller,
        request: &RecordingRequest,
    ) -> Result<Option<(Case, Resumed)>> {
        let proposal = match &request.proposal_id {
            Some(id) => Some(self.cases.proposal(caller, Scope::TestRead, id).await?),
            None => None,
        };
        let Some(id) = request.case_id.as_ref().or(proposal.as_ref().map(|it| &it.case_id)) else {
            let stray =
                [("from_step", request.from_step.is_some()), ("base_url", request.base_url.is_some())];
            return refuse_any(&stray, text!("recording-needs-case")).map(|()| None);
        };
        let mut case = self.cases.case(caller, Scope::TestRead, id).await?;
        case.ensure_not_deleted()?;
        let (revision, mut source) = (case.revision, case.revision);
        if let Some(proposal) = proposal {
            proposal.ensure_waiting()?;
            if proposal.case_id != case.id || proposal.kind != ProposalKind::Edit {
                return Err(Error::invalid("proposal_id", text!("recording-proposal-misfit")));
            }
            self.cases.ensure_unedited_since(&case, proposal.base_revision).await?;
            source = proposal.draft;
            let mut db = self.db().reader().acquire().await?;
            case = case.revised(proposals::content(&mut db, &case.id, source).await?);
        }
        request.check_resuming(&case)?;
        let steps = &case.script.0.steps;
        let from_step = request.from_step.unwrap_or(Section::cleanup_start(steps) as u32 + 1);
        if !(1..=steps.len() + 1).contains(&(from_step as usize)) {
            return Err(Error::invalid(
                "from_step",
                text!("must-be-between", least = 1, most = steps.len() + 1),
            ));
        }
        let resumed = Resumed { case_id: case.id.clone(), revision, source, replayed: from_step - 1 };
        Ok(Some((case, resumed)))
    }

    /// Where a run of the case would begin.
    pub(super) async fn origin_of_case(
        &self,
        caller: &Caller,
        project: Project,
        request: &RecordingRequest,
        case: &Case,
    ) -> Result<Origin> {
        let environment =
            request.environment.as_deref().or(case.environment_id.as_ref().map(|id| id.as_str()));
        let mut setting = self.preparation.setting(caller, project, environment, None).await?;
        let settings = &setting.project.settings.0;
        if let Some(url) = &request.base_url {
            setting.base_url = Some(self.projects.checked_base_url(caller, settings, url)?);
        } else if case.keeps_base_url && request.environment.is_none() {
            setting.base_url = None;
        }
        let script = &case.script.0;
        let base_url = setting.base_url.clone().unwrap_or_else(|| script.base_url.clone());
        Ok(Origin {
            url: self.projects.checked_url(caller, settings, "base_url", &base_url)?,
            name: case.name.clone(),
            incognito: script.incognito || request.incognito,
            start_url: script.start_url.clone(),
            secrets: Vec::new(),
            base_url,
            setting,
        })
    }

    /// Gives a new recording a copy of its case's rows, and refuses steps that a run could not replay either.
    pub(super) async fn attach_case(
        &self,
        tx: &mut Tx,
        task: &TaskId,
        setting: &Setting,
        case: &Case,
    ) -> Result<()> {
        let task = tasks::store::reload(&mut **tx, task).await?;
        if !case.is_flow() {
            let mut columns = self.projects.open_secrets_and_columns(&mut **tx, case.id.as_str()).await?;
            columns.retain(|secret| column_of(&secret.name).is_some());
            self.projects.seal_secrets(tx, &task.org_id, task.id.as_str(), &columns).await?;
            store::set_row_table(tx, &task.id, &case.row_table.0).await?;
        }
        let steps = replayed_steps(&mut **tx, &task).await?;
        refuse_unsupported(&steps, &case.name)?;
        let callers = [(case.name.as_str(), steps.as_slice())];
        check_calls(tx, &case.project_id, setting.environment.as_slice(), &callers).await?;
        match given(tx, &task).await?.first_unknown(&steps) {
            Some((index, name)) if case.is_flow() => {
                Err(Error::invalid("inputs", text!("recording-needs-sample", step = index + 1, name = name)))
            }
            Some((index, name)) => Err(Error::Conflict(text!(
                "run-unknown-name",
                step = index + 1,
                title = &case.name,
                name = name
            ))),
            None => Ok(()),
        }
    }

    /// Adds the secrets that the case uses to `secrets`.
    pub(super) async fn prelude(
        &self,
        task: &TaskRow,
        secrets: &mut Vec<Secret>,
    ) -> Result<Option<Box<Prelude>>> {
        let (db, options) = (self.db().reader(), &task.options.0);
        let Some(Resumed { case_id, source, replayed, .. }) = &options.resumed else { return Ok(None) };
        let script = cases::store::script(db, case_id, *source).await?;
        let own = self.projects.open_secrets(db, case_id.as_str()).await?;
        secrets.extend(own.into_iter().filter(|secret| script.uses_secret(&secret.name)));
        let table = store::row_table(db, &task.id).await?;
        let defaults = usable_defaults(&script, &table);
        let mut steps = script.steps;
        steps.truncate(*replayed as usize);
        let rejected = repairs::rejections(db, case_id, &steps).await?;
        steps.iter_mut().for_each(|step| table.respell(&table, step));
        let (mut db, mut flows) = (db.acquire().await?, Flows::default());
        flows.load(&mut db, &task.project_id, &steps).await?;
        let environment = (options.environment.as_ref(), &options.variables);
        let replayed = self.cases.expand_for_job(&mut db, &flows, (steps, rejected), environment).await?;
        Ok(Some(Box::new(Prelude { opening: script.opening, replayed, defaults })))
    }
}

impl RecordingRequest {
    fn check_resuming(&self, case: &Case) -> Result<()> {
        let names = case.script.0.input_names();
        let is_no_input = |name: &String| !names.contains(name);
        let unfit = [
            ("project_id", self.project_id.as_ref().is_some_and(|id| *id != case.project_id)),
            ("replace_case_id", self.replace_case_id.as_ref().is_some_and(|id| *id != case.id)),
            ("group_id", self.group_id.is_some() && self.group_id != case.group_id),
            ("rows", !self.rows.is_empty()),
            ("defaults", !self.defaults.is_empty()),
            ("inputs", self.inputs.as_ref().is_some_and(|inputs| inputs.keys().any(is_no_input))),
        ];
        refuse_any(&unfit, text!("recording-comes-from-case"))
    }
}

fn refuse_any(fields: &[(&str, bool)], problem: Text) -> Result<()> {
    fields
        .iter()
        .find(|(_, is_unfit)| *is_unfit)
        .map_or(Ok(()), |(field, _)| Err(Error::invalid(*field, problem)))
}

/// The defaults of a flow's inputs that have no sample, and need no other value.
fn usable_defaults(script: &Script, samples: &RowTable) -> BTreeMap<String, Template> {
    let mut defaults = script.flow.as_ref().map(|signature| signature.defaults()).unwrap_or_default();
    defaults.retain(|name, default| {
        !samples.has_column(name) && default.references().all(|it| matches!(it, Reference::Generated(_)))
    });
    defaults
}

/// None unless the recording goes on from a case.
pub(super) async fn replayed_steps(db: impl Reader<'_>, task: &TaskRow) -> Result<Vec<Step>> {
    let Some(Resumed { case_id, source, replayed, .. }) = &task.options.0.resumed else {
        return Ok(Vec::new());
    };
    let mut steps = cases::store::script(db, case_id, *source).await?.steps;
    steps.truncate(*replayed as usize);
    Ok(steps)
}

/// Adds what the case that the recording goes on from defines.
pub(super) async fn add_given(
    tx: &mut Tx,
    task: &TaskRow,
    table: &RowTable,
    mut given: Given,
) -> Result<Given> {
    let Some(Resumed { case_id, source, .. }) = &task.options.0.resumed else { return Ok(given) };
    let script = cases::store::script(&mut **tx, case_id, *source).await?;
    let own = Given::to(tx, case_id.as_str(), &[]).await?.secrets;
    given.secrets.extend(own.into_iter().filter(|name| script.uses_secret(name)));
    // A flow's steps know an input as a variable, even if its sample is a secret.
    let samples = script.input_names().into_iter().filter(|name| table.has_column(name));
    Ok(given.and(samples.chain(usable_defaults(&script, table).into_keys()).collect()))
}

/// The `old` steps with the `new` ones after the first `replayed`. The later ones stay, unless `saving` replaces them.
pub(super) fn spliced(
    old: &[Step],
    replayed: usize,
    mut new: Vec<Step>,
    saving: &Saving,
) -> Result<Vec<Step>> {
    let is_later = |number: &u32| (replayed + 1..=old.len()).contains(&(*number as usize));
    if let Some(index) = saving.replace_steps.iter().position(|number| !is_later(number)) {
        let problem = text!("recording-not-later-step", first = replayed + 1, count = old.len());
        return Err(Error::invalid(format!("replace_steps[{index}]"), problem));
    }
    // Losing the clean-up would leave each run's data behind, so it goes only where a new one takes its place.
    let cleans_up = new.iter().any(|step| step.section == Section::Cleanup);
    let is_replaced = |number: u32, step: &Step| {
        saving.replace_steps.contains(&number)
            || (saving.replace_rest && (cleans_up || step.section != Section::Cleanup))
    };
    let later = (1..).zip(old).skip(replayed).filter(|(number, step)| !is_replaced(*number, step));
    let later: Vec<_> = later.map(|(_, step)| step.clone()).collect();
    // They ran between these two, and must replay there.
    let earliest = old[..replayed].last().map_or(Section::Setup, |step| step.section);
    let latest = later.first().map_or(Section::Cleanup, |step| step.section);
    let section = Section::Main.max(earliest).min(latest);
    new.iter_mut().filter(|step| step.section == Section::Main).for_each(|step| step.section = section);

    let mut steps = [old[..replayed].to_vec(), new, later].concat();
    if steps.len() > MAX_STEPS {
        return Err(Error::invalid("steps", text!("must-be-at-most", most = MAX_STEPS)));
    }
    inherit_ids(old, &mut steps);
    sort_sections(&mut steps);
    mark_cut_off(old, &mut steps);
    Ok(steps)
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::Action;

    use super::*;

    /// Each goes to a page named by its letter. `s` and `t` are set-up, and `y` and `z` clean-up.
    fn steps(letters: &str, are_saved: bool) -> Vec<Step> {
        let step = |letter: char| Step {
            id: are_saved.then(|| letter.to_string().into()),
            section: match letter {
                's' | 't' => Section::Setup,
                'y' | 'z' => Section::Cleanup,
                _ => Section::Main,
            },
            ..Action::Navigate { url: Template::new(letter.to_string()) }.into()
        };
        letters.chars().map(step).collect()
    }

    #[test]
    fn new_steps_go_where_they_were_recorded_and_later_ones_stay_unless_replaced() {
        for (replayed, new, replace_steps, replace_rest, expected) in [
            (3, "n", &[][..], false, "stanbcz"),
            (3, "n", &[4], false, "stancz"),
            (3, "n", &[], true, "stanz"),
            (3, "ny", &[], true, "stany"),
            (1, "n", &[], false, "sntabcz"),
            (6, "n", &[], false, "stabczn"),
        ] {
            let saving = Saving { replace_steps: replace_steps.to_vec(), replace_rest, ..Saving::default() };
            let saved = spliced(&steps("stabcz", true), replayed, steps(new, false), &saving).unwrap();
            let letters: String = saved.iter().map(|step| step.action.value().unwrap().to_string()).collect();
            assert_eq!(letters, expected);
            assert!(saved.is_sorted_by_key(|step| step.section));
        }
    }
}
