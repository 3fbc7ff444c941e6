//! The failing and the flaky cases, what waits for review, and the runners.

use cuecast_protocol::Language;
use cuecast_protocol::runner::Takes;
use maud::{Markup, html};

use crate::Timestamp;
use crate::cases::proposals::ReviewItem;
use crate::console::{Viewer, review, ui};
use crate::ids::ProjectId;
use crate::queue::store::runners::Runner;
use crate::runs::overview::{MAX_LISTED, Overview, Span};
use crate::status::Status;
use crate::text::t;

pub(super) struct Lists<'a> {
    pub language: Language,
    pub project: &'a ProjectId,
    pub span: Span,
    pub now: Timestamp,
    pub overview: &'a Overview,
}

impl Lists<'_> {
    pub fn failing(&self) -> Markup {
        let Overview { failing, failing_total, .. } = self.overview;
        let rows = html! {
            ul.glance {
                @for case in failing {
                    li {
                        (ui::status_icon(self.language, Some(case.last_status)))
                        a.name href={ "/runs/" (case.last_run_id) "?case=" (case.position) } { (case.name) }
                        span.muted { (ui::ago(self.language, case.last_run_at, self.now)) }
                    }
                }
            }
        };
        self.card("failing", *failing_total, self.more("failing", *failing_total), rows)
    }

    pub fn flaky(&self) -> Markup {
        let Overview { flaky, flaky_total, .. } = self.overview;
        let rows = html! {
            ul.glance {
                @for case in flaky {
                    @let said = t!(self.language, "overview-streak", failed = case.recent.matches('F').count(), total = case.recent.len());
                    li {
                        a.name href={ "/projects/" (self.project) "/runs?case=" (case.id) } { (case.name) }
                        span.streak role="img" aria-label=(said) title=(said) {
                            @for result in case.recent.chars() {
                                (ui::status_icon(self.language, Some(if result == 'P' { Status::Passed } else { Status::Failed })))
                            }
                        }
                    }
                }
            }
        };
        self.card("flaky", *flaky_total, self.more("flaky", *flaky_total), rows)
    }

    pub fn review(&self, viewer: &Viewer, waiting: &[ReviewItem]) -> Markup {
        let all =
            html! { a href=(review::address(self.project)) { (t!(self.language, "overview-all-review")) } };
        let rows = review::at_a_glance(viewer, &waiting[..waiting.len().min(self.span.limit as usize)]);
        self.card("review", waiting.len() as u32, all, rows)
    }

    pub fn runners(&self, runners: &[Runner]) -> Markup {
        let online: Vec<_> = runners.iter().filter(|runner| runner.online).collect();
        let rows = html! {
            ul.glance {
                @for runner in &online {
                    li {
                        span.name { (runner.name) }
                        @match runner.takes {
                            Takes::All => {},
                            Takes::Own => span.muted { (t!(self.language, "overview-takes-own")) },
                            Takes::None => span.muted { (t!(self.language, "overview-takes-none")) },
                        }
                        @if runner.busy { span.mark.active { (t!(self.language, "overview-busy")) } }
                        @else { span.mark.good { (t!(self.language, "overview-idle")) } }
                    }
                }
            }
        };
        let all = html! { a href="/settings/runners" { (t!(self.language, "overview-all-runners")) } };
        self.card("runners", online.len() as u32, all, rows)
    }

    fn more(&self, id: &str, total: u32) -> Markup {
        html! {
            @if total > self.span.limit && self.span.limit < MAX_LISTED {
                a href={ "?days=" (self.span.days) "&limit=" (MAX_LISTED) "#" (id) } { (t!(self.language, "overview-more")) }
            }
        }
    }

    fn card(&self, id: &str, count: u32, link: Markup, rows: Markup) -> Markup {
        html! {
            section.card.overview-list id=(id) aria-labelledby={ (id) "-title" } {
                header { h2 id={ (id) "-title" } { (t!(self.language, format!("overview-list-{id}"))) " " span.muted { (count) } } (link) }
                @if count == 0 { p.body.muted { (t!(self.language, format!("overview-empty-{id}"))) } } @else { (rows) }
            }
        }
    }
}
