//! The changes that people make to steps.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::{CaseId, Step, StepKind};

use super::clash::{self, basis};
use super::frame::Tab;
use super::step_values::{self, chosen_kind};
use super::steps::{self, Panel};
use super::{carrying, varying};
use crate::cases::editing::{Edited, StepChange};
use crate::console::{Form, Viewer};
use crate::text::{Reads, text};
use crate::{Error, Result};

type StepPath = Path<(CaseId, usize)>;

pub(super) async fn add(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let after = form.number("after")?;
    let panel = Panel::New { after, assertion: chosen_kind(&form).is_some_and(StepKind::is_assertion) };
    edit(viewer, &id, form, panel, |form, steps| {
        Ok(StepChange::Insert(after, Box::new(step_values::read(form, steps, None)?)))
    })
    .await
}

pub(super) async fn replace(viewer: Viewer, Path((id, number)): StepPath, form: Form) -> Result<Response> {
    edit(viewer, &id, form, Panel::Step(number), |form, steps| {
        let index = index_of(number, steps)?;
        let step = step_values::read(form, steps, Some(&steps[index]))?;
        Ok(StepChange::Replace(index, Box::new(varying::unique_if_asked(form, steps, index, step)?)))
    })
    .await
}

pub(super) async fn reorder(viewer: Viewer, Path((id, number)): StepPath, form: Form) -> Result<Response> {
    edit(viewer, &id, form, Panel::Beside(number), |form, steps| {
        Ok(StepChange::Move { from: index_of(number, steps)?, to: index_of(form.number("to")?, steps)? })
    })
    .await
}

/// Disables a step that was enabled in the form's revision, and the other way round.
pub(super) async fn switch(viewer: Viewer, Path((id, number)): StepPath, form: Form) -> Result<Response> {
    edit(viewer, &id, form, Panel::Beside(number), |_, steps| {
        let index = index_of(number, steps)?;
        Ok(StepChange::Replace(
            index,
            Box::new(Step { disabled: !steps[index].disabled, ..steps[index].clone() }),
        ))
    })
    .await
}

pub(super) async fn delete(viewer: Viewer, Path((id, number)): StepPath, form: Form) -> Result<Response> {
    edit(viewer, &id, form, Panel::Beside(number), |_, steps| {
        Ok(StepChange::Remove(index_of(number, steps)?))
    })
    .await
}

pub(super) fn index_of(number: usize, steps: &[Step]) -> Result<usize> {
    number
        .checked_sub(1)
        .filter(|&index| index < steps.len())
        .ok_or_else(|| Error::NotFound(text!("case-lacks-step")))
}

/// `panel` is where the form is drawn again if it is refused.
pub(super) async fn edit(
    viewer: Viewer,
    id: &CaseId,
    form: Form,
    panel: Panel,
    read: impl FnOnce(&Form, &[Step]) -> Result<StepChange>,
) -> Result<Response> {
    let (services, caller, basis) = (&viewer.services, &viewer.caller, basis(&form)?);
    let base = services.cases.revision(caller, id, basis.revision).await?;
    let edited = match read(&form, &base.script.0.steps) {
        Ok(change) => services
            .cases
            .change_step(caller, id, basis, change.clone(), carrying::chosen(&form))
            .await
            .map(|edited| (edited, change)),
        Err(error) => Err(error),
    };
    match edited {
        Ok((Edited::Saved { step, merged }, _)) => {
            // A phone shows the list or the panel, and someone who used the list's menu stays in the list.
            let stay = if panel.is_asked() { "" } else { "&list=true" };
            let place = step.map(|index| format!("?step={0}{stay}#step-{0}", index + 1)).unwrap_or_default();
            Ok(viewer.done(&format!("/cases/{id}{place}"), if merged { "case-merged" } else { "saved" }))
        }
        Ok((Edited::Doubtful { revision, steps, doubts }, _)) => {
            carrying::page(viewer, form, (id, revision), &steps, &doubts).await
        }
        Ok((Edited::Clash(latest), change)) => {
            let mut ours = base.clone();
            change.apply(&mut ours.script.0.steps);
            clash::page(viewer, Tab::Steps, form, &latest, [&base, &ours]).await
        }
        Err(error) => {
            let error = for_a_person(&viewer, error, panel.is_asked());
            steps::draw(&viewer.refused(form, error), id, Some(basis.revision), panel).await
        }
    }
}

/// The service names a field as a program wrote it, such as `steps[2].value`.
pub(super) fn for_a_person(viewer: &Viewer, error: Error, has_form: bool) -> Error {
    let Error::Invalid { field, problem } = &error else { return error };
    let Some(place) = field.strip_prefix("steps") else { return error };
    let (index, part) = place.trim_start_matches('[').split_once(']').unwrap_or_default();
    let said = problem.say(viewer.language());
    let Ok(index) = index.parse::<usize>() else {
        return Error::Conflict(text!("step-list-problem", problem = said));
    };
    let control = match part.split('.').nth(1).filter(|_| has_form) {
        Some(name @ ("value" | "pattern")) => name,
        Some("target") => "target_by",
        Some("to") => "to_by",
        Some(name) if name.starts_with("files") => "files",
        Some("dialog") => "answer",
        _ => return Error::Conflict(text!("step-problem", number = index + 1, problem = said)),
    };
    Error::invalid(control, problem.clone())
}
