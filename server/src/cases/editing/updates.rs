//! An agent's update of a case: edits that name steps by their numbers in the revision that it read.

use cuecast_protocol::{Section, Step};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Content;
use crate::accounts::Caller;
use crate::cases::steps::MAX_STEPS;
use crate::cases::{Case, CaseEdit, Cases};
use crate::json::schema::Object;
use crate::text::text;
use crate::{Error, Result, actions};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct CaseUpdate {
    /// The revision that get_case gave.
    revision: u32,
    /// Every step number is that of this revision, whatever the other edits do.
    #[serde(default)]
    edits: Vec<StepEdit>,
    /// A new name.
    name: Option<String>,
    /// A new start page.
    start_url: Option<String>,
    /// All of the rows, each as {column: value}.
    rows: Option<Vec<Object>>,
    /// Only when a refusal asks: the later steps that should follow an edited value, numbered as after the edits.
    carry: Option<Vec<usize>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StepEdit {
    op: Operation,
    /// Counted from 1. insert goes before it, and one past the last step appends.
    step: usize,
    /// As in record_actions, with no ref; or a step from get_case, changed. replace keeps the options that are left
    /// out, and the recorded element if target is unchanged.
    action: Option<Object>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Operation {
    Replace,
    Delete,
    Insert,
}

impl Cases {
    /// What the case would hold. Nothing is saved.
    pub(crate) async fn updated_content(
        &self,
        caller: &Caller,
        case: &Case,
        update: CaseUpdate,
    ) -> Result<Content> {
        let CaseUpdate { revision, edits, name, start_url, rows, carry } = update;
        self.ensure_unedited_since(case, revision).await?;
        let mut steps = None;
        if !edits.is_empty() {
            let mut read = self.content_of(case, revision).await?.script.0.steps;
            self.show_flow_names(&case.project_id, &mut read).await?;
            let edited = apply(&edits, &read, &case.script.0.steps)?;
            steps = Some(edited.iter().map(|step| json!(step)).collect::<Vec<Value>>());
        }
        let edit = CaseEdit { revision, name, start_url, steps, carry, rows, ..CaseEdit::default() };
        self.edited_content(caller, case, &edit).await
    }
}

/// `read` are the steps as the agent saw them, and `stored` the same ones with whatever runs have taught them since.
fn apply(edits: &[StepEdit], read: &[Step], stored: &[Step]) -> Result<Vec<Step>> {
    check(edits, stored.len())?;
    let deletions = edits.iter().filter(|edit| edit.op == Operation::Delete);
    let mut deleted: Vec<_> = deletions.map(|edit| edit.step - 1).collect();
    let mut kept: Vec<_> = stored.iter().cloned().map(Some).chain([None]).collect();
    deleted.iter().for_each(|&index| kept[index] = None);
    let mut added = vec![Vec::new(); kept.len()];
    for (number, edit) in edits.iter().enumerate() {
        let (path, index) = (format!("edits[{number}].action"), edit.step - 1);
        let action = || edit.action.as_ref().ok_or_else(|| Error::invalid(&path, text!("is-required")));
        match edit.op {
            Operation::Delete => {}
            Operation::Replace => {
                kept[index] = Some(actions::replaced_step(&path, action()?, &read[index], &stored[index])?)
            }
            Operation::Insert => {
                let action = action()?;
                // Deleting a step and inserting it elsewhere moves it, with its evidence and its outcome.
                let mut step = match deleted.iter().position(|&was| actions::is_as_shown(action, &read[was]))
                {
                    Some(at) => stored[deleted.remove(at)].clone(),
                    None => actions::added_step(&path, action)?,
                };
                if !action.get("section").is_some_and(Value::is_string) {
                    step.section = section_at(stored, index);
                }
                added[index].push(step);
            }
        }
    }
    Ok(added.into_iter().zip(kept).flat_map(|(added, kept)| added.into_iter().chain(kept)).collect())
}

fn check(edits: &[StepEdit], count: usize) -> Result<()> {
    if edits.len() > MAX_STEPS {
        return Err(Error::invalid("edits", text!("must-hold-items", most = MAX_STEPS)));
    }
    for (number, edit) in edits.iter().enumerate() {
        let is_rival = |other: &StepEdit| other.step == edit.step && other.op != Operation::Insert;
        let last = count + usize::from(edit.op == Operation::Insert);
        let problem = if !(1..=last).contains(&edit.step) {
            text!("must-be-step-number", most = last)
        } else if is_rival(edit) && edits[..number].iter().any(is_rival) {
            text!("is-given-twice")
        } else {
            continue;
        };
        return Err(Error::invalid(format!("edits[{number}].step"), problem));
    }
    Ok(())
}

/// The main section, unless the step goes in the middle of the set-up or after the start of the clean-up.
fn section_at(steps: &[Step], index: usize) -> Section {
    let earliest = steps[..index].last().map_or(Section::Setup, |step| step.section);
    let latest = steps.get(index).map_or(Section::Cleanup, |step| step.section);
    Section::Main.max(earliest).min(latest)
}
