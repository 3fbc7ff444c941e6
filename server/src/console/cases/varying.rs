//! A step's value that differs in each run: a unique text, a day that counts from the run's, or a one-time code.

use axum::extract::Path;
use axum::response::Response;
use cuecast_protocol::date::{self, Date, MAX_DAYS, Offset};
use cuecast_protocol::edit::made_unique;
use cuecast_protocol::{CaseId, Day, PlainSecret, Step};
use maud::{Markup, html};

use super::frame::Frame;
use super::hidden;
use super::step_edits::{edit, index_of};
use super::steps::{self, Panel, StepsPage};
use crate::cases::editing::{StepChange, first_revision, typed_secret};
use crate::console::{Form, Viewer};
use crate::projects::time_zones::date_at;
use crate::text::{t, text};
use crate::{Error, Result};

type StepPath = Path<(CaseId, usize)>;

/// For a step's own form, so that its other edits are saved too.
pub(super) fn unique_button(page: &StepsPage<'_>, number: usize) -> Markup {
    let viewer = page.frame.viewer;
    html! {
        @if made_unique(&page.script.steps, number - 1).is_some() {
            button name="unique" value="on" title=(t!(viewer, "unique-hint")) { (t!(viewer, "unique-make")) }
        }
    }
}

/// `step` is what the form makes of the one at `index`.
pub(super) fn unique_if_asked(form: &Form, steps: &[Step], index: usize, step: Step) -> Result<Step> {
    if !form.is_ticked("unique") {
        return Ok(step);
    }
    let mut steps = steps.to_vec();
    steps[index] = step;
    let unique =
        made_unique(&steps, index).ok_or_else(|| Error::invalid("value", text!("unique-impossible")))?;
    steps[index].retype(unique);
    Ok(steps.swap_remove(index))
}

/// For a step that has a day: the day on which it was recorded, which its offset is suggested from.
pub(super) async fn recording_day(frame: &Frame<'_>, step: &Step) -> Result<Option<Date>> {
    if Day::of_step(step).is_none() {
        return Ok(None);
    }
    let revisions = frame.viewer.services.cases.revisions(&frame.viewer.caller, &frame.case.id).await?;
    let own = revisions.iter().find(|it| Some(it.revision) == first_revision(step)).or(revisions.last());
    Ok(own.and_then(|it| date_at(frame.project.settings.0.time_zone.as_deref(), it.created_at)))
}

/// The forms under a step's own.
pub(super) fn forms(page: &StepsPage<'_>, number: usize, step: &Step) -> Markup {
    html! {
        @if let Some(day) = Day::of_step(step) { (day_form(page, number, day)) }
        @if typed_secret(step).is_some() { (seed_form(page, number)) }
    }
}

fn day_form(page: &StepsPage<'_>, number: usize, day: Day) -> Markup {
    let frame = &page.frame;
    let recorded_on = page.recorded_on;
    let date = recorded_on.and_then(|today| day.on(today));
    let days = recorded_on.zip(date).and_then(|(today, date)| Offset::between(today, date));
    let values = [
        ("day", if matches!(day, Day::Fixed(_)) { "fixed" } else { "relative" }.to_owned()),
        ("date", date.map(|date| date.to_string()).unwrap_or_default()),
        ("days", days.map(|offset| offset.days.to_string()).unwrap_or_default()),
    ];
    let form = frame.viewer.form(&format!("{}/steps/{number}/day", frame.path), values);
    let choices =
        ["fixed", "relative"].map(|name| (name.to_owned(), html! { (t!(form, format!("day-{name}"))) }));
    form.around(html! {
        (hidden("revision", page.revision))
        (form.control("day", t!(form, "day-question")).choices(choices))
        div.fields {
            (form.control("date", t!(form, "day-date")).kind("date"))
            (form.control("days", t!(form, "day-days")).kind("number").hint(t!(form, "day-days-hint")))
        }
        div.actions { button { (t!(form, "day-save")) } }
    })
}

fn chosen_day(form: &Form) -> Result<Day> {
    if form.text("day") == "fixed" {
        let date = date::recognised(form.text("date").trim());
        return Ok(Day::Fixed(date.ok_or_else(|| Error::invalid("date", text!("must-be-date")))?.0));
    }
    let out_of_range = || Error::invalid("days", text!("must-be-day-offset", most = MAX_DAYS.unsigned_abs()));
    Offset::days(form.number("days")?).map(Day::Relative).ok_or_else(out_of_range)
}

pub(super) async fn set_day(viewer: Viewer, Path((id, number)): StepPath, form: Form) -> Result<Response> {
    edit(viewer, &id, form, Panel::Step(number), |form, steps| {
        let index = index_of(number, steps)?;
        let mut step = steps[index].clone();
        chosen_day(form)?.put_in(&mut step);
        Ok(StepChange::Replace(index, Box::new(step)))
    })
    .await
}

fn seed_form(page: &StepsPage<'_>, number: usize) -> Markup {
    let form = page.frame.viewer.blank_form(&format!("{}/steps/{number}/seed", page.frame.path));
    let controls = html! {
        (hidden("revision", page.revision))
        (form.control("seed", t!(form, "seed")).kind("password").autocomplete("new-password").required().hint(t!(form, "seed-hint")))
        div.actions { button { (t!(form, "seed-save")) } }
    };
    html! { details.step-more open[form.error().is_some()] { summary { (t!(form, "seed-question")) } (form.around(controls)) } }
}

pub(super) async fn set_seed(viewer: Viewer, Path((id, number)): StepPath, form: Form) -> Result<Response> {
    let (revision, seed) = (form.number("revision")?, PlainSecret::new(form.text("seed").trim()));
    match viewer.services.cases.type_one_time_code(&viewer.caller, &id, revision, number, seed).await {
        Ok(()) => Ok(viewer.done(&format!("/cases/{id}?step={number}#step-{number}"), "saved")),
        Err(error) => {
            let emptied = viewer.blank_form(form.action());
            steps::draw(&viewer.refused(emptied, error), &id, None, Panel::Step(number)).await
        }
    }
}
