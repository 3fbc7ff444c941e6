//! What surrounds each page of a case, and what is done to a case as a whole.

use std::collections::HashMap;

use axum::extract::Path;
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, Response};
use cuecast_protocol::{CaseId, Step};
use maud::{Markup, html};

use super::list::Filter;
use super::{group_options, proposed, recorder, steps, tags, unverified_mark};
use crate::accounts::Scope;
use crate::cases::Case;
use crate::cases::flows::{called, flow_mut};
use crate::cases::listing::{CaseChange, GroupTree};
use crate::cases::store::listing::CaseSummary;
use crate::cases::subject::Subject;
use crate::console::run::{self, RunChoices};
use crate::console::{Form, Section, Viewer, ui};
use crate::projects::{Environment, Project};
use crate::text::{Reads, t};
use crate::{Error, Result};

const TABS: [(Tab, &str, &str); 6] = [
    (Tab::Steps, "", "case-steps"),
    (Tab::Rows, "/rows", "rows-tab"),
    (Tab::Inputs, "/inputs", "flow-tab"),
    (Tab::Revisions, "/revisions", "case-revisions"),
    (Tab::Secrets, "/secrets", "secrets"),
    (Tab::Settings, "/settings", "nav-settings"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Steps,
    Rows,
    Inputs,
    Revisions,
    Secrets,
    Settings,
}

pub(super) struct Frame<'a> {
    pub viewer: &'a Viewer,
    pub case: Case,
    pub project: Project,
    pub environments: Vec<Environment>,
    /// By id.
    flow_names: HashMap<String, String>,
    /// The address of its first page.
    pub path: String,
}

impl<'a> Frame<'a> {
    pub async fn load(viewer: &'a Viewer, id: &CaseId) -> Result<Self> {
        let (services, caller) = (&viewer.services, &viewer.caller);
        let case = services.cases.case(caller, Scope::TestRead, id).await?;
        let project = services.projects.project(caller, Scope::TestRead, &case.project_id).await?;
        let environments = services.projects.list_environments(caller, &project.id).await?;
        let flow_names = services.cases.flow_names(&project.id).await?;
        Ok(Self { viewer, path: format!("/cases/{}", case.id), case, project, environments, flow_names })
    }

    /// Copies, in which each call has its flow's name.
    pub fn with_flow_names(&self, steps: &[Step]) -> Vec<Step> {
        let mut steps = steps.to_vec();
        for flow in steps.iter_mut().filter_map(flow_mut) {
            if let Some(name) = self.flow_names.get(flow) {
                flow.clone_from(name);
            }
        }
        steps
    }

    pub fn sentence(&self, step: &Step) -> String {
        match called(step) {
            Some(_) => {
                self.with_flow_names(std::slice::from_ref(step))[0].action.sentence(self.viewer.language())
            }
            None => step.action.sentence(self.viewer.language()),
        }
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
        if case.is_flow() {
            trail = vec![(format!("/projects/{}/flows", case.project_id), t!(viewer, "nav-flows"))];
        }
        let (section, lacking) =
            if case.is_flow() { (Section::Flows, Tab::Rows) } else { (Section::Cases, Tab::Inputs) };
        let actions = match self.is_editable() {
            true if case.is_flow() => self.flow_actions(),
            true => self.actions(&tree, &RunChoices::load(viewer, &case.project_id).await?),
            false => ui::post_button(
                &format!("{}/restore", self.path),
                "primary",
                t!(viewer, "case-restore"),
                None,
            ),
        };
        let proposals = proposed::waiting(self).await?;
        let content = html! {
            div.stack {
                (ui::heading(&trail, &case.name, actions))
                (self.facts(&listed))
                (proposals)
                @if !self.is_editable() { p.callout.warn { (t!(viewer, if case.is_flow() { "flow-deleted-note" } else { "case-deleted-note" })) } }
                nav.tabs aria-label=(t!(viewer, "case-tabs")) {
                    @for (each, path, key) in TABS.into_iter().filter(|(each, ..)| *each != lacking) {
                        a href={ (self.path) (path) } aria-current=[(each == tab).then_some("page")] { (t!(viewer, key)) }
                    }
                    @if !case.is_flow() { a href={ "/projects/" (case.project_id) "/runs?case=" (case.id) } { (t!(viewer, "nav-history")) } }
                }
            }
            (content)
        };
        viewer.page(Some(&case.project_id), section, &case.name, content).await
    }

    fn facts(&self, listed: &CaseSummary) -> Markup {
        let (viewer, language, now) = (self.viewer, self.viewer.language(), self.viewer.services.now());
        html! {
            div.case-facts {
                @if self.case.is_flow() { span.mark.quiet { (t!(viewer, "flow-mark")) } }
                @else if let (Some(run), Some(time)) = (&listed.last_run_id, listed.last_run_at) {
                    a href={ "/runs/" (run) } { (ui::status(language, listed.last_status)) (ui::ago(language, time, now)) }
                } @else { span { (t!(viewer, "cases-standing-never_run")) } }
                @if !self.case.is_flow() { (unverified_mark(viewer, listed)) }
                span { (t!(viewer, "case-recorded-by")) (recorder(viewer, listed)) (ui::ago(language, listed.created_at, now)) }
                span { (t!(viewer, "revision-number", number = self.case.revision)) }
                @if !self.case.row_table.0.is_empty() {
                    a href={ (self.path) "/rows" } { (t!(viewer, "rows-count", count = self.case.row_table.0.rows.len())) }
                }
                @if self.case.script.0.incognito && !self.case.is_flow() { span.mark.quiet { (t!(viewer, "case-incognito")) } }
                @if !self.case.tags.0.is_empty() { span { (tags::links(&self.project.id, &self.case.tags.0)) } }
            }
        }
    }

    fn flow_actions(&self) -> Markup {
        let (viewer, path) = (self.viewer, &self.path);
        html! {
            (ui::menu(&t!(viewer, "case-menu"), html! {
                a href={ (path) "/settings" } { (t!(viewer, "rename")) }
                button type="button" data-opens="duplicate-case" { (t!(viewer, "case-duplicate")) }
                hr;
                (ui::post_button(&format!("{path}/delete"), "danger", t!(viewer, "delete"), Some(t!(viewer, "flow-delete-question"))))
            }))
            (self.duplicate_dialog())
        }
    }

    fn duplicate_dialog(&self) -> Markup {
        let (viewer, name) = (self.viewer, self.case.name_of_copy().say(self.viewer.language()));
        let (title, form) = (
            t!(viewer, "case-duplicate"),
            viewer.form(&format!("{}/duplicate", self.path), [("name", name)]),
        );
        ui::dialog(
            "duplicate-case",
            &title,
            &form,
            html! { (form.control("name", t!(viewer, "name")).required()) },
            &title,
        )
    }

    fn actions(&self, tree: &GroupTree, choices: &RunChoices) -> Markup {
        let (viewer, path) = (self.viewer, &self.path);
        let running = viewer.blank_form(&format!("{path}/run"));
        let group = self.case.group_id.as_ref().map(ToString::to_string).unwrap_or_default();
        let moving = viewer.form(&format!("{path}/move"), [("group_id", group)]);
        let groups = group_options(tree, t!(viewer, "cases-ungrouped"), None);
        let move_title = t!(viewer, "case-move-to-group");
        html! {
            (choices.button("run-case", &t!(viewer, "case-run-title"), &running, "primary"))
            (ui::menu(&t!(viewer, "case-menu"), html! {
                a href={ (path) "/settings" } { (t!(viewer, "rename")) }
                button type="button" data-opens="duplicate-case" { (t!(viewer, "case-duplicate")) }
                button type="button" data-opens="move-case" { (move_title) }
                button type="button" data-opens=(tags::DIALOG) { (t!(viewer, "case-edit-tags")) }
                a href={ (path) "/playwright" } { (t!(viewer, "case-export-playwright")) }
                hr;
                (ui::post_button(&format!("{path}/delete"), "danger", t!(viewer, "delete"), Some(t!(viewer, "case-delete-question"))))
            }))
            (self.duplicate_dialog())
            (tags::dialog(self))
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
    match viewer.services.cases.organise_case(&viewer.caller, id.clone(), CaseChange::Move(group)).await {
        Ok(()) => Ok(viewer.done(&format!("/cases/{id}"), "cases-were-moved")),
        Err(error) => steps::draw_latest(&viewer.refused(form, error), &id).await,
    }
}

pub(super) async fn delete(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    change(viewer, id, CaseChange::Delete, "cases-were-deleted").await
}

pub(super) async fn restore(viewer: Viewer, Path(id): Path<CaseId>) -> Result<Response> {
    change(viewer, id, CaseChange::Restore, "cases-were-restored").await
}

/// A flow's callers, or its namesake, may be in the way.
async fn change(viewer: Viewer, id: CaseId, change: CaseChange, notice: &str) -> Result<Response> {
    match viewer.services.cases.organise_case(&viewer.caller, id.clone(), change).await {
        Ok(()) => Ok(viewer.done(&format!("/cases/{id}"), notice)),
        Err(error @ Error::Conflict(_)) => {
            let form = viewer.blank_form(viewer.uri.path());
            steps::draw_latest(&viewer.refused(form, error), &id).await
        }
        Err(error) => Err(error),
    }
}
