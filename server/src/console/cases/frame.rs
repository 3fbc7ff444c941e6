//! What surrounds each page of a case, and what is done to a case as a whole.

use axum::extract::Path;
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, Response};
use cuecast_protocol::CaseId;
use maud::{Markup, html};

use super::list::Filter;
use super::{group_options, recorder, steps, unverified_mark};
use crate::Result;
use crate::accounts::Scope;
use crate::cases::Case;
use crate::cases::listing::{CaseChange, GroupTree};
use crate::cases::store::listing::CaseSummary;
use crate::cases::subject::Subject;
use crate::console::run::{self, RunChoices};
use crate::console::{Form, Section, Viewer, ui};
use crate::projects::{Environment, Project};
use crate::text::{Reads, t};

const TABS: [(Tab, &str, &str); 5] = [
    (Tab::Steps, "", "case-steps"),
    (Tab::Rows, "/rows", "rows-tab"),
    (Tab::Revisions, "/revisions", "case-revisions"),
    (Tab::Secrets, "/secrets", "secrets"),
    (Tab::Settings, "/settings", "nav-settings"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Steps,
    Rows,
    Revisions,
    Secrets,
    Settings,
}

pub(super) struct Frame<'a> {
    pub viewer: &'a Viewer,
    pub case: Case,
    pub project: Project,
    pub environments: Vec<Environment>,
    /// The address of its first page.
    pub path: String,
}

impl<'a> Frame<'a> {
    pub async fn load(viewer: &'a Viewer, id: &CaseId) -> Result<Self> {
        let (services, caller) = (&viewer.services, &viewer.caller);
        let case = services.cases.case(caller, Scope::TestRead, id).await?;
        let project = services.projects.project(caller, Scope::TestRead, &case.project_id).await?;
        let environments = services.projects.list_environments(caller, &project.id).await?;
        Ok(Self { viewer, path: format!("/cases/{}", case.id), case, project, environments })
    }

    pub fn is_editable(&self) -> bool {
        self.case.deleted_at.is_none()
    }

    pub async fn page(&self, tab: Tab, content: Markup) -> Result<Response> {
        let (viewer, case) = (self.viewer, &self.case);
        let listed = viewer.services.cases.listed_case(&viewer.caller, &case.id).await?;
        let tree = viewer.services.cases.group_tree(&viewer.caller, &case.project_id).await?;
        let link = |group: &str, name| (Filter::of_group(group).address(&case.project_id), name);
        let mut trail = vec![link("", t!(viewer, "nav-cases"))];
        trail
            .extend(tree.path(case.group_id.as_ref()).iter().map(|it| link(it.id.as_str(), it.name.clone())));
        let actions = match self.is_editable() {
            true => self.actions(&tree, &RunChoices::load(viewer, &case.project_id).await?),
            false => ui::post_button(
                &format!("{}/restore", self.path),
                "primary",
                t!(viewer, "case-restore"),
                None,
            ),
        };
        let content = html! {
            div.stack {
                (ui::heading(&trail, &case.name, actions))
                (self.facts(&listed))
                @if !self.is_editable() { p.callout.warn { (t!(viewer, "case-deleted-note")) } }
                nav.tabs aria-label=(t!(viewer, "case-tabs")) {
                    @for (each, path, key) in TABS.into_iter().filter(|(each, ..)| *each != Tab::Rows || !case.is_flow()) {
                        a href={ (self.path) (path) } aria-current=[(each == tab).then_some("page")] { (t!(viewer, key)) }
                    }
                    a href={ "/projects/" (case.project_id) "/runs?case=" (case.id) } { (t!(viewer, "nav-history")) }
                }
            }
            (content)
        };
        viewer.page(Some(&case.project_id), Section::Cases, &case.name, content).await
    }

    fn facts(&self, listed: &CaseSummary) -> Markup {
        let (viewer, language, now) = (self.viewer, self.viewer.language(), self.viewer.services.now());
        html! {
            div.case-facts {
                @if let (Some(run), Some(time)) = (&listed.last_run_id, listed.last_run_at) {
                    a href={ "/runs/" (run) } { (ui::status(language, listed.last_status)) (ui::ago(language, time, now)) }
                } @else { span { (t!(viewer, "cases-standing-never_run")) } }
                (unverified_mark(viewer, listed))
                span { (t!(viewer, "case-recorded-by")) (recorder(viewer, listed)) (ui::ago(language, listed.created_at, now)) }
                span { (t!(viewer, "revision-number", number = self.case.revision)) }
                @if !self.case.row_table.0.is_empty() {
                    a href={ (self.path) "/rows" } { (t!(viewer, "rows-count", count = self.case.row_table.0.rows.len())) }
                }
                @if self.case.script.0.incognito { span.mark.quiet { (t!(viewer, "case-incognito")) } }
            }
        }
    }

    fn actions(&self, tree: &GroupTree, choices: &RunChoices) -> Markup {
        let (viewer, path) = (self.viewer, &self.path);
        let running = viewer.blank_form(&format!("{path}/run"));
        let group = self.case.group_id.as_ref().map(ToString::to_string).unwrap_or_default();
        let moving = viewer.form(&format!("{path}/move"), [("group_id", group)]);
        let groups = group_options(tree, t!(viewer, "cases-ungrouped"), None);
        let duplicate = t!(viewer, "case-duplicate");
        let copy_name = self.case.name_of_copy().say(viewer.language());
        let duplicating = viewer.form(&format!("{path}/duplicate"), [("name", copy_name)]);
        let move_title = t!(viewer, "case-move-to-group");
        html! {
            (choices.button("run-case", &t!(viewer, "case-run-title"), &running, "primary"))
            (ui::menu(&t!(viewer, "case-menu"), html! {
                a href={ (path) "/settings" } { (t!(viewer, "rename")) }
                button type="button" data-opens="duplicate-case" { (duplicate) }
                button type="button" data-opens="move-case" { (move_title) }
                a href={ (path) "/playwright" } { (t!(viewer, "case-export-playwright")) }
                hr;
                (ui::post_button(&format!("{path}/delete"), "danger", t!(viewer, "delete"), Some(t!(viewer, "case-delete-question"))))
            }))
            (ui::dialog("duplicate-case", &duplicate, &duplicating, html! { (duplicating.control("name", t!(viewer, "name")).required()) }, &duplicate))
            (ui::dialog("move-case", &move_title, &moving, moving.control("group_id", t!(viewer, "case-group")).select(groups), &t!(viewer, "case-move")))
        }
    }
}

pub(super) async fn run(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let project = Frame::load(&viewer, &id).await?.project.id;
    match run::start(&viewer, &project, &Subject::Case(id.clone()), &form).await {
        Err(error) => steps::draw_latest(&viewer.refused(form, error), &id).await,
        done => done,
    }
}

pub(super) async fn download_playwright_test(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    let test = viewer.services.transfer.playwright_test(&viewer.caller, &id, None).await?;
    let name = format!("attachment; filename*=UTF-8''{}", ui::segment(&test.file_name));
    Ok(([(CONTENT_DISPOSITION, name)], test.code).into_response())
}

pub(super) async fn duplicate(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    match viewer.services.cases.duplicate_case(&viewer.caller, &id, Some(form.text("name"))).await {
        Ok(copy) => Ok(viewer.done(&format!("/cases/{}", copy.id), "case-duplicated")),
        Err(error) => steps::draw_latest(&viewer.refused(form, error), &id).await,
    }
}

pub(super) async fn move_to_group(viewer: Viewer, Path(id): Path<CaseId>, form: Form) -> Result<Response> {
    let group = form.filled("group_id").map(Into::into);
    match viewer.services.cases.change_case(&viewer.caller, id.clone(), CaseChange::Move(group)).await {
        Ok(()) => Ok(viewer.done(&format!("/cases/{id}"), "cases-were-moved")),
        Err(error) => steps::draw_latest(&viewer.refused(form, error), &id).await,
    }
}

pub(super) async fn delete(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    viewer.services.cases.change_case(&viewer.caller, id.clone(), CaseChange::Delete).await?;
    Ok(viewer.done(&format!("/cases/{id}"), "cases-were-deleted"))
}

pub(super) async fn restore(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    viewer.services.cases.change_case(&viewer.caller, id.clone(), CaseChange::Restore).await?;
    Ok(viewer.done(&format!("/cases/{id}"), "cases-were-restored"))
}
