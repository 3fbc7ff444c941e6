//! What surrounds every page: the document, the navigation and the switchers.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use cuecast_protocol::Language;
use maud::{DOCTYPE, Markup, html};

use super::cookies::Kept;
use super::ui::{self, Icon};
use super::{Viewer, Visitor, acting, assets};
use crate::accounts::Scope;
use crate::accounts::store::people::Membership;
use crate::ids::ProjectId;
use crate::projects::Project;
use crate::text::{self, Reads, t};
use crate::{Error, Result};

pub(super) const THEMES: [&str; 3] = ["system", "light", "dark"];

/// The entry of the navigation that a page belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Overview,
    Cases,
    Flows,
    Plans,
    History,
    Review,
    Settings,
    Other,
}

const NAVIGATION: [(Section, &str, &str, Icon); 7] = [
    (Section::Overview, "", "nav-overview", Icon::OVERVIEW),
    (Section::Cases, "/cases", "nav-cases", Icon::CASES),
    (Section::Flows, "/flows", "nav-flows", Icon::FLOWS),
    (Section::Plans, "/plans", "nav-plans", Icon::PLANS),
    (Section::History, "/runs", "nav-history", Icon::HISTORY),
    (Section::Review, "/review", "nav-review", Icon::REVIEW),
    (Section::Settings, "/settings", "nav-settings", Icon::SETTINGS),
];

impl Viewer {
    /// A page that belongs to no project is shown in the one that the viewer last looked at.
    pub async fn page(
        &self,
        project: Option<&ProjectId>,
        section: Section,
        title: &str,
        content: Markup,
    ) -> Result<Response> {
        let projects = self.services.projects.projects(&self.caller, Scope::TestRead).await?;
        let current = self.current_among(&projects, project)?;
        let organisations = self.services.accounts.session(self.person.clone()).await?.organisations;
        let waiting = self.services.cases.count_to_review(&self.caller, &current.id).await?;
        let body = html! {
            a.skip href="#content" { (t!(self, "skip-to-content")) }
            div.app {
                header.sidebar {
                    div.switchers { (self.organisation_switcher(&organisations)) (self.project_switcher(&projects, current, section)) }
                    (self.navigation(current, section, waiting))
                    (self.account_menu())
                }
                main #content tabindex="-1" {
                    @if self.services.disk().is_full() { p.callout.bad.disk-full role="alert" { (t!(self, "error-disk-full")) } }
                    (acting::mark_forms(self, content))
                }
            }
        };
        let response = self.document(title, body);
        let is_remembered = self.cookie(Kept::Project).as_deref() == Some(current.id.as_str());
        Ok(if is_remembered { response } else { self.keep(Kept::Project, current.id.as_str(), response) })
    }

    /// The one that the viewer last looked at, or else the first.
    pub async fn current_project(&self) -> Result<Project> {
        self.current_among(&self.services.projects.projects(&self.caller, Scope::TestRead).await?, None)
            .cloned()
    }

    fn current_among<'a>(&self, projects: &'a [Project], wanted: Option<&ProjectId>) -> Result<&'a Project> {
        let wanted = wanted.map(ProjectId::to_string).or_else(|| self.cookie(Kept::Project));
        let named = projects.iter().find(|project| Some(project.id.as_str()) == wanted.as_deref());
        named.or(projects.first()).ok_or_else(|| Error::unknown("project"))
    }

    /// `waiting` counts the proposals and repairs to review.
    fn navigation(&self, project: &Project, current: Section, waiting: u32) -> Markup {
        html! {
            nav.sections aria-label=(t!(self, "nav-label")) {
                @for (section, path, key, icon) in NAVIGATION {
                    a href={ "/projects/" (project.id) (path) } aria-current=[(section == current).then_some("page")] {
                        (icon) (t!(self, key))
                        @if section == Section::Review && waiting > 0 {
                            " " span.count role="img" aria-label=(t!(self, "review-waiting-count", count = waiting)) { (waiting) }
                        }
                    }
                }
            }
        }
    }

    fn organisation_switcher(&self, organisations: &[Membership]) -> Markup {
        let current = organisations.iter().find(|each| each.id == self.caller.org);
        html! {
            details.menu.start.organisation {
                summary {
                    img src=(assets::url("icon.svg")) alt=(t!(self, "organisation")) width="20" height="20";
                    span { (current.map_or("", |each| &each.name)) } (Icon::SWITCH)
                }
                form.items method="post" action="/organisation" {
                    p.caption { (t!(self, "organisations")) }
                    @for each in organisations { (option("id", each.id.as_str(), &each.name, each.id == self.caller.org)) }
                }
            }
        }
    }

    fn project_switcher(&self, projects: &[Project], current: &Project, section: Section) -> Markup {
        let path = NAVIGATION.iter().find(|entry| entry.0 == section).map_or("", |entry| entry.1);
        html! {
            details.menu.start.project {
                summary { span { small { (t!(self, "project")) " " } (current.name) } (Icon::SWITCH) }
                div.items {
                    p.caption { (t!(self, "projects")) }
                    @for each in projects {
                        a href={ "/projects/" (each.id) (path) } aria-current=[(each.id == current.id).then_some("true")] {
                            span { (each.name) } @if each.id == current.id { (Icon::CHECK) }
                        }
                    }
                    @if self.is_admin() { hr; a href="/projects/new" { (Icon::PLUS) (t!(self, "project-new")) } }
                }
            }
        }
    }

    fn account_menu(&self) -> Markup {
        html! {
            details.menu.start.account {
                summary aria-label=(t!(self, "account-menu", email = &self.person.email)) { (Icon::PERSON) span { (self.person.email) } }
                div.items {
                    form method="post" action="/preferences" {
                        input type="hidden" name="back" value=(self.here());
                        p.caption { (t!(self, "language")) }
                        (self.languages())
                        p.caption { (t!(self, "theme")) }
                        @for theme in THEMES { (option("theme", theme, &t!(self, format!("theme-{theme}")), theme == self.theme())) }
                    }
                    hr;
                    a href="/settings/account" { (t!(self, "account")) }
                    form method="post" action="/sign-out" { button { (t!(self, "sign-out")) } }
                }
            }
        }
    }
}

impl Visitor {
    /// A small page with no navigation, for someone who is not signed in.
    pub fn card_page(&self, title: &str, content: Markup) -> Response {
        let body = html! {
            main.entry {
                p.brand { img src=(assets::url("icon.svg")) alt="" width="28" height="28"; "CueCast" }
                div.card { h1 { (title) } (content) }
                form.languages method="post" action="/preferences" {
                    input type="hidden" name="back" value=(self.here());
                    (self.languages())
                }
            }
        };
        self.document(title, body)
    }

    pub fn document(&self, title: &str, body: Markup) -> Response {
        let notice = self.cookie(Kept::Notice).filter(|key| text::is_key(key));
        let page = html! {
            (DOCTYPE)
            html lang=(self.language().tag()) data-theme=(self.theme()) {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) " · CueCast" }
                    link rel="icon" href=(assets::url("icon.svg"));
                    link rel="stylesheet" href=(assets::url("console.css"));
                    (ui::script("console.js"))
                }
                body {
                    (body)
                    @if let Some(key) = notice.clone() { p.toast role="status" { (Icon::CHECK) (t!(self, key)) } }
                    (self.confirmation())
                }
            }
        };
        let response = (self.refusal().map_or(StatusCode::OK, page_status), page);
        if notice.is_some() { self.keep(Kept::Notice, "", response) } else { response.into_response() }
    }

    fn theme(&self) -> &'static str {
        let chosen = self.cookie(Kept::Theme);
        THEMES.into_iter().find(|theme| chosen.as_deref() == Some(theme)).unwrap_or(THEMES[0])
    }

    fn languages(&self) -> Markup {
        html! { @for each in Language::ALL { (option("language", each.tag(), &t!(each, "own-name"), each == self.language())) } }
    }

    /// `console.js` puts a form's `data-confirm` question into it.
    fn confirmation(&self) -> Markup {
        html! {
            dialog #confirmation role="alertdialog" aria-labelledby="question" {
                form.form method="dialog" {
                    p #question {}
                    div.actions.end { button value="" { (t!(self, "cancel")) } button.primary value="yes" { (t!(self, "confirm")) } }
                }
            }
        }
    }
}

fn option(name: &str, value: &str, label: &str, is_current: bool) -> Markup {
    html! {
        button name=(name) value=(value) aria-current=[is_current.then_some("true")] { span { (label) } @if is_current { (Icon::CHECK) } }
    }
}

/// 401 is for HTTP's own authentication, which a page does not use.
fn page_status(error: &Error) -> StatusCode {
    Some(error.http_status().0)
        .filter(|status| *status != StatusCode::UNAUTHORIZED)
        .unwrap_or(StatusCode::FORBIDDEN)
}

/// The page for an error that no form has a place for.
pub(super) async fn refusal(visitor: Visitor, error: &Error) -> Response {
    let title = t!(visitor, format!("refusal-{}", error.http_status().1));
    let message = error.message_in(visitor.language());
    let back = html! { a.button href=(if visitor.method.is_safe() { "/".into() } else { visitor.here() }) { (t!(visitor, "go-back")) } };
    let within_console = async {
        let content = html! { div.empty { h1 { (title) } p { (message) } div.actions { (back) } } };
        visitor.clone().signed_in().await?.page(None, Section::Other, &title, content).await
    };
    let page = within_console.await.unwrap_or_else(|_| {
        let content = html! {
            p { (message) }
            // The browser still has what was typed, and sends it again on a reload.
            @if matches!(error, Error::Unauthenticated(_)) {
                p { (t!(visitor, "sign-in-and-resend")) }
                a.button.primary href="/sign-in" target="_blank" { (t!(visitor, "sign-in")) }
            } @else { (back) }
        };
        visitor.card_page(&title, content)
    });
    (page_status(error), page).into_response()
}
