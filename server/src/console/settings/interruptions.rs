//! A project's interruptions: the banners and dialogs that its runs dismiss.

use axum::Router;
use axum::extract::Path;
use axum::response::Response;
use axum::routing::{get, post};
use cuecast_protocol::{
    Action, CaseId, ClueKind, Dismissal, Evidence, Interruption, ScopeKind, Selector, Step, Target,
};
use maud::{Markup, html};
use serde::Deserialize;

use super::{Tab, page};
use crate::accounts::Scope;
use crate::console::form::{Params, Values};
use crate::console::{Form, Viewer, ui};
use crate::ids::ProjectId;
use crate::projects::interruptions::checked;
use crate::services::Services;
use crate::text::{t, text};
use crate::{Error, Result};

const WAYS: [&str; 3] = ["name", "test_id", "css"];

/// The step that fills in the form. Its number counts from 1.
#[derive(Default, Deserialize)]
struct Source {
    case: Option<CaseId>,
    step: Option<usize>,
}

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/{project}/interruptions", get(show).post(add))
        .route("/projects/{project}/interruptions/remove", post(remove))
}

pub(super) fn address(project: &ProjectId) -> String {
    format!("/projects/{project}/interruptions")
}

async fn show(viewer: Viewer, Path(id): Path<ProjectId>, Params(source): Params<Source>) -> Result<Response> {
    let project = viewer.services.projects.project(&viewer.caller, Scope::TestRead, &id).await?;
    let mut values = Values::new();
    if let Some((case, number)) = source.case.zip(source.step) {
        let case = viewer.services.cases.case(&viewer.caller, Scope::TestRead, &case).await?;
        let step = number.checked_sub(1).and_then(|index| case.script.0.steps.get(index));
        values.extend(step.into_iter().flat_map(suggested_by));
    }
    let form = viewer.form(&address(&id), values);
    let content = html! { (list(&form, &project.settings.0.interruptions)) (adding(&form)) };
    page(&viewer, Some(&id), Tab::Interruptions, content).await
}

fn list(form: &Form, interruptions: &[Interruption]) -> Markup {
    let body = html! {
        @if interruptions.is_empty() { div.body { p.muted { (t!(form, "interruptions-none")) } } }
        ul.rows {
            @for Interruption { text, click } in interruptions {
                @let key = format!("interruption-by-{}", way_of(click));
                li {
                    span { (t!(form, key, text = text, click = click.text())) }
                    form method="post" action={ (form.action()) "/remove" } {
                        input type="hidden" name="by" value=(way_of(click));
                        input type="hidden" name="click" value=(click.text());
                        button.plain.danger name="text" value=(text) { (t!(form, "remove")) span.unseen { " " (text) } }
                    }
                }
            }
        }
    };
    ui::card(&t!(form, "interruptions"), &t!(form, "interruptions-hint"), html! {}, body)
}

fn adding(form: &Form) -> Markup {
    let ways = WAYS.map(|way| (way.to_owned(), t!(form, format!("interruption-way-{way}"))));
    let controls = html! {
        (form.control("text", t!(form, "interruption-text")).required().hint(t!(form, "interruption-text-hint")))
        div.fields {
            (form.control("by", t!(form, "interruption-way")).select(ways))
            (form.control("click", t!(form, "interruption-click")).required())
        }
        div.actions { button.primary { (t!(form, "interruption-add")) } }
    };
    ui::form_card(&t!(form, "interruption-new"), &t!(form, "interruption-new-hint"), form, controls)
}

fn way_of(click: &Dismissal) -> &'static str {
    match click {
        Dismissal::Name(_) => "name",
        Dismissal::TestId(_) => "test_id",
        Dismissal::Css(_) => "css",
    }
}

fn written_in(form: &Form) -> Result<Interruption> {
    let click = form.text("click").to_owned();
    let click = match form.text("by") {
        "name" => Dismissal::Name(click),
        "test_id" => Dismissal::TestId(click),
        "css" => Dismissal::Css(click),
        _ => return Err(Error::invalid("by", text!("must-be-offered"))),
    };
    checked("", &Interruption { text: form.text("text").to_owned(), click })
}

async fn add(viewer: Viewer, Path(id): Path<ProjectId>, form: Form) -> Result<Response> {
    viewer.services.projects.project(&viewer.caller, Scope::TestWrite, &id).await?;
    let adding = async {
        let new = written_in(&form)?;
        viewer.services.projects.change_interruptions(&viewer.caller, &id, |list| list.push(new)).await
    };
    match adding.await {
        Ok(_) => Ok(viewer.done(&address(&id), "saved")),
        Err(error) => show(viewer.refused(form, error), Path(id), Params(Source::default())).await,
    }
}

/// By what it says, and not by its place, which may have changed since the page was drawn.
async fn remove(viewer: Viewer, Path(id): Path<ProjectId>, form: Form) -> Result<Response> {
    let unwanted = written_in(&form).ok();
    let remove = |list: &mut Vec<Interruption>| list.retain(|each| Some(each) != unwanted.as_ref());
    viewer.services.projects.change_interruptions(&viewer.caller, &id, remove).await?;
    Ok(viewer.done(&address(&id), "saved"))
}

/// What a recorded click says of its banner, for a person to check.
fn suggested_by(step: &Step) -> Values {
    let (text, click) = match &step.action {
        Action::Click { target: Target::Locator(locator) } => {
            (title_around(&locator.element), dismissal_of(&locator.element))
        }
        Action::Click { target: Target::Query(query) } => {
            let click = match query.selector.clone() {
                Selector::Role { name, .. } => name.map(Dismissal::Name),
                Selector::Text(text) | Selector::Label(text) => Some(Dismissal::Name(text)),
                Selector::TestId(id) => Some(Dismissal::TestId(id)),
                Selector::Css(css) => Some(Dismissal::Css(css)),
                Selector::Placeholder(_) | Selector::Ref(_) => None,
            };
            (query.within.as_ref().and_then(|within| within.has_text.clone()), click)
        }
        _ => (None, None),
    };
    let mut values = vec![("text", text.unwrap_or_default())];
    values.extend(
        click.iter().flat_map(|click| [("by", way_of(click).into()), ("click", click.text().into())]),
    );
    values
}

fn title_around(evidence: &Evidence) -> Option<String> {
    let dialog = evidence.scopes.iter().find(|scope| scope.kind == ScopeKind::Dialog);
    dialog.map(|dialog| dialog.label()).or_else(|| evidence.first(ClueKind::Near).map(str::to_owned))
}

fn dismissal_of(evidence: &Evidence) -> Option<Dismissal> {
    let css = |kind, attribute: &str| {
        let value = evidence.first(kind).filter(|value| !value.contains(['"', '\\']))?;
        Some(Dismissal::Css(format!("[{attribute}\"{value}\"]")))
    };
    (evidence.first(ClueKind::TestId).map(|id| Dismissal::TestId(id.into())))
        .or_else(|| (!evidence.name.is_empty()).then(|| Dismissal::Name(evidence.name.clone())))
        .or_else(|| css(ClueKind::Id, "id="))
        .or_else(|| css(ClueKind::Class, "class~="))
}
