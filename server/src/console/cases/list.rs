//! The list of a project's cases, with its filters in the address.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;

use super::{BIN, FOLDER, bulk, group_path, groups, hidden, recorder, tags, unverified_mark};
use crate::accounts::Scope;
use crate::cases::listing::{CaseFilter, GroupTree, Standing};
use crate::cases::store::listing::CaseSummary;
use crate::cases::tags::has_tag;
use crate::console::form::Params;
use crate::console::run::RunChoices;
use crate::console::ui::{self, Icon};
use crate::console::{Form, Section, Viewer, record};
use crate::ids::{GroupId, ProjectId};
use crate::page::{PAGE_SIZE, Page};
use crate::text::{Reads, t};
use crate::{Error, Result};

const STANDINGS: [Standing; 5] =
    [Standing::Passed, Standing::Failed, Standing::Unfinished, Standing::NeverRun, Standing::Unverified];

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    /// A group's id, `none` or `deleted`.
    pub group: String,
    pub search: String,
    pub tag: String,
    pub status: Option<Standing>,
    pub page: u32,
}

#[derive(PartialEq)]
pub(super) enum Place {
    All,
    /// With its subgroups.
    Group(GroupId),
    Ungrouped,
    Deleted,
}

pub(super) struct ListPage<'a> {
    pub viewer: &'a Viewer,
    pub project: &'a ProjectId,
    pub filter: &'a Filter,
    pub place: Place,
    pub tree: GroupTree,
    pub choices: RunChoices,
}

impl Filter {
    pub fn of_group(group: impl ToString) -> Self {
        Self { group: group.to_string(), ..Self::default() }
    }

    pub fn address(&self, project: &ProjectId) -> String {
        let status = self.status.map(|status| status.to_string()).unwrap_or_default();
        let page = if self.page > 1 { self.page.to_string() } else { String::new() };
        let pairs = [
            ("group", &self.group),
            ("search", &self.search),
            ("tag", &self.tag),
            ("status", &status),
            ("page", &page),
        ];
        ui::address(&format!("/projects/{project}/cases"), pairs.map(|(name, value)| (name, value.as_str())))
    }

    fn place(&self) -> Place {
        match self.group.as_str() {
            "" => Place::All,
            "none" => Place::Ungrouped,
            "deleted" => Place::Deleted,
            id => Place::Group(id.into()),
        }
    }

    fn offset(&self) -> u32 {
        self.page.saturating_sub(1).saturating_mul(PAGE_SIZE as u32)
    }

    fn cases(&self) -> CaseFilter {
        let place = self.place();
        CaseFilter {
            search: Some(self.search.trim().to_owned()),
            tag: Some(self.tag.clone()).filter(|tag| !tag.is_empty()),
            standing: self.status,
            offset: self.offset(),
            ungrouped: place == Place::Ungrouped,
            deleted: place == Place::Deleted,
            group_id: if let Place::Group(id) = place { Some(id) } else { None },
            ..CaseFilter::default()
        }
    }
}

pub(super) async fn show(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(filter): Params<Filter>,
) -> Result<Response> {
    draw(&viewer, &project, &filter).await
}

pub(super) async fn draw(viewer: &Viewer, project: &ProjectId, filter: &Filter) -> Result<Response> {
    let (services, caller, place) = (&viewer.services, &viewer.caller, filter.place());
    let found = services.projects.project(caller, Scope::TestRead, project).await?;
    let choices = RunChoices::load(viewer, project).await?;
    let tree = services.cases.group_tree(caller, project).await?;
    let title = match &place {
        Place::All => t!(viewer, "nav-cases"),
        Place::Ungrouped => t!(viewer, "cases-ungrouped"),
        Place::Deleted => t!(viewer, "cases-deleted"),
        Place::Group(id) => tree.branch(id).ok_or_else(|| Error::unknown("group"))?.group.name.clone(),
    };
    let listed = services.cases.list_cases(caller, Some(project), &filter.cases()).await?;
    let tags = services.cases.tags_in_use(caller, project).await?;
    let page = ListPage { viewer, project, filter, place, tree, choices };
    let content = html! {
        (ui::heading(&page.trail(&found.name), &title, groups::actions(&page)))
        div.case-browser {
            (groups::tree(&page))
            div.stack {
                @if page.tree.all + page.tree.deleted > 0 { (page.filters(tags)) }
                div.stack #case-results { (page.results(&listed)) }
            }
        }
        (ui::script("case-list.js"))
    };
    viewer.page(Some(project), Section::Cases, &title, content).await
}

impl ListPage<'_> {
    fn trail(&self, project: &str) -> Vec<(String, String)> {
        let link = |group: &str, name| (Filter::of_group(group).address(self.project), name);
        let mut trail = vec![link("", t!(self.viewer, "nav-cases"))];
        match &self.place {
            Place::All => return vec![(format!("/projects/{}", self.project), project.to_owned())],
            Place::Group(id) => {
                trail.extend(self.tree.path(Some(id)).iter().map(|it| link(it.id.as_str(), it.name.clone())));
                trail.pop();
            }
            Place::Ungrouped | Place::Deleted => {}
        }
        trail
    }

    fn filters(&self, mut tags: Vec<String>) -> Markup {
        let (viewer, filter) = (self.viewer, self.filter);
        if !filter.tag.is_empty() && !has_tag(&tags, &filter.tag) {
            tags.push(filter.tag.clone());
        }
        html! {
            form.case-filters role="search" action=(Filter::default().address(self.project)) {
                @if !filter.group.is_empty() { (hidden("group", &filter.group)) }
                input type="search" name="search" value=(filter.search) maxlength="200" autocomplete="off" aria-keyshortcuts="/"
                    aria-label=(t!(viewer, "cases-search")) placeholder=(t!(viewer, "cases-search"));
                @if !tags.is_empty() {
                    select name="tag" aria-label=(t!(viewer, "case-tags")) {
                        option value="" { (t!(viewer, "cases-any-tag")) }
                        @for tag in &tags { option value=(tag) selected[tag.eq_ignore_ascii_case(&filter.tag)] { (tag) } }
                    }
                }
                select name="status" aria-label=(t!(viewer, "cases-last-result")) {
                    option value="" { (t!(viewer, "cases-any-status")) }
                    @for standing in STANDINGS {
                        option value=(standing) selected[filter.status == Some(standing)] {
                            (t!(viewer, format!("cases-standing-{standing}")))
                        }
                    }
                }
            }
        }
    }

    fn results(&self, listed: &Page<CaseSummary>) -> Markup {
        let viewer = self.viewer;
        let form = viewer.blank_form(&self.filter.address(self.project));
        if listed.items.is_empty() {
            return html! { (form.alert()) div.card { (self.nothing()) } };
        }
        let is_bin = self.place == Place::Deleted;
        html! {
            form.stack #selection method="post" action=(self.filter.address(self.project)) autocomplete="off" {
                (bulk::bar(self, &form))
                div.card {
                    table.cases {
                        thead { tr {
                            th.fit { input type="checkbox" #select-all aria-label=(t!(viewer, "cases-select-all")); }
                            th { (t!(viewer, "name")) }
                            th.fit { (t!(viewer, "cases-last-result")) }
                            th.fit.wide { (t!(viewer, if is_bin { "cases-deleted-at" } else { "cases-last-run" })) }
                            th.fit.wide { (t!(viewer, "case-recorded-by")) }
                        } }
                        tbody { @for case in &listed.items { (self.row(case, &form)) } }
                    }
                }
            }
            (self.pager(listed))
        }
    }

    fn row(&self, case: &CaseSummary, form: &Form) -> Markup {
        let (viewer, language) = (self.viewer, self.viewer.language());
        let group = case.group_id.as_ref().filter(|&id| self.place != Place::Group(id.clone()));
        html! {
            tr {
                td.fit {
                    input type="checkbox" name="case_ids" value=(case.id) aria-label=(case.name)
                        checked[form.all("case_ids").any(|id| id == case.id.as_str())];
                }
                td { div.case-title {
                    a.name href={ "/cases/" (case.id) } { (case.name) }
                    (unverified_mark(viewer, case))
                    (tags::links(self.project, &case.tags.0))
                    @if group.is_some() { span.hint.wide { (group_path(&self.tree, group)) } }
                } }
                td.fit {
                    @if let Some(run) = &case.last_run_id { a href={ "/runs/" (run) } { (ui::status(language, case.last_status)) } }
                    @else { span.muted { (t!(viewer, "cases-standing-never_run")) } }
                }
                td.fit.wide.muted {
                    @if let Some(time) = case.deleted_at.or(case.last_run_at) { (ui::ago(language, time, viewer.services.now())) }
                }
                td.fit.wide.muted { (recorder(viewer, case)) }
            }
        }
    }

    fn pager(&self, listed: &Page<CaseSummary>) -> Markup {
        let (viewer, page, skipped) = (self.viewer, self.filter.page, self.filter.offset() as usize);
        let to = |page| Filter { page, ..self.filter.clone() }.address(self.project);
        html! {
            @if page > 1 || listed.next_cursor.is_some() {
                nav.actions.end aria-label=(t!(viewer, "cases-pages")) {
                    span.hint { (skipped + 1) "–" (skipped + listed.items.len()) }
                    @if page > 1 { a.button rel="prev" href=(to(page - 1)) { (t!(viewer, "cases-previous")) } }
                    @if listed.next_cursor.is_some() { a.button rel="next" href=(to(page + 1)) { (t!(viewer, "cases-next")) } }
                }
            }
        }
    }

    fn nothing(&self) -> Markup {
        let (viewer, filter) = (self.viewer, self.filter);
        let link = |class: &str, href: String, key: &'static str| html! { a.button.(class) href=(href) { (t!(viewer, key)) } };
        let (icon, kind, action) = match self.place {
            _ if !filter.search.trim().is_empty()
                || !filter.tag.is_empty()
                || filter.status.is_some()
                || filter.page > 1 =>
            {
                let unfiltered = Filter::of_group(&self.filter.group).address(self.project);
                (Icon::CASES, "match", link("", unfiltered, "cases-clear-filters"))
            }
            Place::Deleted => (BIN, "deleted", html! {}),
            _ if self.tree.all == 0 => (
                Icon::CASES,
                "project",
                html! {
                    (record::button(viewer, "primary", self.project, ""))
                    (link("", format!("/projects/{}", self.project), "cases-get-started"))
                },
            ),
            _ => (FOLDER, "group", link("", Filter::default().address(self.project), "cases-all")),
        };
        let [title, advice] =
            ["title", "advice"].map(|part| t!(viewer, format!("cases-empty-{kind}-{part}")));
        ui::empty(icon, &title, &advice, action)
    }
}
