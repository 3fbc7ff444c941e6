//! The tree beside the list, and what is done to a group.

use axum::extract::Path;
use axum::response::Response;
use maud::{Markup, html};

use super::list::{self, Filter, ListPage, Place};
use super::{BIN, FOLDER, group_options};
use crate::accounts::Scope;
use crate::cases::listing::Branch;
use crate::cases::subject::Subject;
use crate::console::form::Params;
use crate::console::merging::{merged, opened_on};
use crate::console::ui::{self, Icon};
use crate::console::{Form, Viewer, record, run};
use crate::ids::{GroupId, ProjectId};
use crate::projects::groups::GroupDraft;
use crate::projects::{Group, SaveAs};
use crate::text::t;
use crate::{Error, Result};

const CHEVRON: Icon = Icon("M6 4l4 4-4 4");
/// With more groups than this, the tree opens only the way to the current one.
const MOST_SHOWN_OPEN: usize = 30;

pub(super) fn tree(page: &ListPage<'_>) -> Markup {
    let (viewer, tree) = (page.viewer, &page.tree);
    html! {
        nav.group-tree aria-label=(t!(viewer, "cases-groups")) {
            (entry(page, "", Icon::CASES, &t!(viewer, "cases-all"), tree.all))
            (level(page, &tree.branches))
            @if !tree.branches.is_empty() { (entry(page, "none", Icon("M3.5 8h9"), &t!(viewer, "cases-ungrouped"), tree.ungrouped)) }
            (entry(page, "deleted", BIN, &t!(viewer, "cases-deleted"), tree.deleted))
        }
    }
}

/// `branches` are some groups of one depth, each followed by all that lies under it.
fn level(page: &ListPage<'_>, branches: &[Branch]) -> Markup {
    let depth = branches.first().map_or(0, |first| first.depth);
    let families = branches.chunk_by(|_, next| next.depth > depth);
    html! {
        @if !branches.is_empty() { ul {
            @for family in families {
                @let (Branch { group, cases, .. }, under) = (&family[0], &family[1..]);
                @let is_on_the_way = family.iter().any(|branch| branch.group.id.as_str() == page.filter.group);
                li {
                    (entry(page, group.id.as_str(), FOLDER, &group.name, *cases))
                    @if !under.is_empty() {
                        details open[is_on_the_way || page.tree.branches.len() <= MOST_SHOWN_OPEN] {
                            summary aria-label=(t!(page.viewer, "group-subgroups", name = &group.name)) { (CHEVRON) }
                            (level(page, under))
                        }
                    }
                }
            }
        } }
    }
}

fn entry(page: &ListPage<'_>, group: &str, icon: Icon, name: &str, count: u32) -> Markup {
    html! {
        a href=(Filter::of_group(group).address(page.project)) title=(name) aria-current=[(page.filter.group == group).then_some("page")] {
            (icon) span { (name) } small { (count) }
        }
    }
}

/// The buttons of the list's heading.
pub(super) fn actions(page: &ListPage<'_>) -> Markup {
    let viewer = page.viewer;
    let current = match &page.place {
        Place::Group(id) => page.tree.branch(id),
        _ => None,
    };
    let parent = current.map(|branch| branch.group.id.to_string()).unwrap_or_default();
    let action = ui::address(&format!("/projects/{}/groups", page.project), [("group", parent.as_str())]);
    let form = viewer.form(&action, [("parent_id", parent.clone())]);
    html! {
        (record::button(viewer, if current.is_some() { "" } else { "primary" }, page.project, &parent))
        button type="button" data-opens="new-group" { (Icon::PLUS) (t!(viewer, "group-new")) }
        (ui::dialog("new-group", &t!(viewer, "group-new"), &form, controls(page, &form, None), &t!(viewer, "create")))
        @if let Some(branch) = current { (own_actions(page, branch)) }
        @else { (crate::console::transfer::link(viewer, page.project)) }
    }
}

fn own_actions(page: &ListPage<'_>, Branch { group, cases, .. }: &Branch) -> Markup {
    let (viewer, path) = (page.viewer, format!("/groups/{}", group.id));
    let parent = group.parent_id.as_ref().map(ToString::to_string).unwrap_or_default();
    let editing =
        viewer.form(&path, opened_on(group, vec![("name", group.name.clone()), ("parent_id", parent)]));
    let [running, deleting] = ["run", "delete"].map(|verb| viewer.blank_form(&format!("{path}/{verb}")));
    let run_controls = html! { p.muted { (t!(viewer, "group-run-hint", count = *cases)) } (page.choices.controls(&running)) };
    let warning = html! { p { (t!(viewer, "group-delete-question", name = &group.name)) } };
    html! {
        button.primary type="button" data-opens="run-group" disabled[*cases == 0] { (Icon::PLAY) (t!(viewer, "group-run")) }
        (ui::menu(&t!(viewer, "group-menu"), html! {
            button type="button" data-opens="edit-group" { (t!(viewer, "group-edit")) }
            button.danger type="button" data-opens="delete-group" { (t!(viewer, "group-delete")) }
        }))
        (ui::dialog("run-group", &t!(viewer, "group-run"), &running, run_controls, &t!(viewer, "case-run")))
        (ui::dialog("edit-group", &t!(viewer, "group-edit"), &editing, controls(page, &editing, Some(&group.id)), &t!(viewer, "save")))
        (ui::dialog("delete-group", &t!(viewer, "group-delete"), &deleting, warning, &t!(viewer, "delete")))
    }
}

fn controls(page: &ListPage<'_>, form: &Form, own: Option<&GroupId>) -> Markup {
    html! {
        (form.control("name", t!(form, "name")).required())
        (form.control("parent_id", t!(form, "group-parent")).select(group_options(&page.tree, t!(form, "group-top-level"), own)))
    }
}

fn draft(form: &Form) -> GroupDraft {
    GroupDraft { name: form.text("name").into(), parent_id: form.filled("parent_id").map(Into::into) }
}

async fn refuse(viewer: Viewer, group: &Group, form: Form, error: Error) -> Result<Response> {
    list::draw(&viewer.refused(form, error), &group.project_id, &Filter::of_group(&group.id)).await
}

pub(super) async fn create(
    viewer: Viewer,
    Path(project): Path<ProjectId>,
    Params(filter): Params<Filter>,
    form: Form,
) -> Result<Response> {
    match viewer.services.projects.save_group(&viewer.caller, SaveAs::New(&project), draft(&form)).await {
        Ok(group) => Ok(viewer.done(&Filter::of_group(group.id).address(&project), "group-created")),
        Err(error) => list::draw(&viewer.refused(form, error), &project, &filter).await,
    }
}

pub(super) async fn replace(viewer: Viewer, Path(id): Path<GroupId>, mut form: Form) -> Result<Response> {
    let group = viewer.services.projects.group(&viewer.caller, Scope::TestWrite, &id).await?;
    let saving = async {
        let edited = draft(&form);
        let draft = merged(&viewer, &mut form, &group, edited).await?;
        viewer.services.projects.save_group(&viewer.caller, SaveAs::Existing(&id, Some(&group)), draft).await
    };
    match saving.await {
        Ok(_) => Ok(viewer.done(&Filter::of_group(id).address(&group.project_id), "saved")),
        Err(error) => refuse(viewer, &group, form, error).await,
    }
}

pub(super) async fn delete(viewer: Viewer, Path(id): Path<GroupId>, form: Form) -> Result<Response> {
    let group = viewer.services.projects.group(&viewer.caller, Scope::TestWrite, &id).await?;
    let parent = group.parent_id.as_ref().map(Filter::of_group).unwrap_or_default();
    match viewer.services.projects.dissolve_group(&viewer.caller, &id).await {
        Ok(()) => Ok(viewer.done(&parent.address(&group.project_id), "group-deleted")),
        Err(error) => refuse(viewer, &group, form, error).await,
    }
}

pub(super) async fn run(viewer: Viewer, Path(id): Path<GroupId>, form: Form) -> Result<Response> {
    let group = viewer.services.projects.group(&viewer.caller, Scope::RunCreate, &id).await?;
    match run::start(&viewer, &group.project_id, &Subject::Group(id), &form).await {
        Err(error) => refuse(viewer, &group, form, error).await,
        done => done,
    }
}
