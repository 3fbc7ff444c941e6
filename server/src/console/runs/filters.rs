//! The history's filter: as it stands in the URL, and as a form.

use chrono::{NaiveDate, NaiveTime};
use cuecast_protocol::CaseId;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::accounts::{Scope, Source};
use crate::cases::listing::CaseFilter;
use crate::console::Viewer;
use crate::console::ui::{self, Icon};
use crate::ids::{PlanId, ProjectId};
use crate::runs::RunFilter;
use crate::runs::overview::DAY_MS;
use crate::status::Status;
use crate::text::{Reads, t, text};
use crate::{Error, Result, Timestamp};

const STATUSES: [Status; 8] = {
    use Status::*;
    [Queued, Running, Passed, Failed, Error, TimedOut, Lost, Cancelled]
};
const SOURCES: [Source; 4] = [Source::Console, Source::Mcp, Source::Api, Source::Cli];
const MAX_SUGGESTIONS: usize = 12;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Filters {
    status: Option<Status>,
    source: Option<Source>,
    case: Option<CaseId>,
    plan: Option<PlanId>,
    /// The first and the last day, in the reader's time zone.
    from: Option<String>,
    to: Option<String>,
    /// Part of a name, to choose `case` by. There are too many cases for a list.
    find: Option<String>,
    pub cursor: Option<String>,
}

impl Filters {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn for_service(&self, viewer: &Viewer) -> Result<RunFilter> {
        let midnight = |day: &Option<String>, days_later: i64| -> Result<Option<Timestamp>> {
            let Some(day) = day else { return Ok(None) };
            let day = NaiveDate::parse_from_str(day, "%Y-%m-%d");
            let day = day.map_err(|_| Error::NotFound(text!("error-bad-address")))?;
            let in_utc = day.and_time(NaiveTime::MIN).and_utc().timestamp_millis() + days_later * DAY_MS;
            Ok(Some(Timestamp(in_utc - i64::from(viewer.utc_offset_minutes()) * 60_000)))
        };
        Ok(RunFilter {
            status: self.status,
            source: self.source,
            case_id: self.case.clone(),
            plan_id: self.plan.clone(),
            since: midnight(&self.from, 0)?,
            until: midnight(&self.to, 1)?,
            cursor: self.cursor.clone(),
        })
    }

    /// An empty `cursor` is the first page.
    pub fn address(&self, project: &ProjectId, cursor: &str) -> String {
        let fields = serde_json::json!(Self { cursor: Some(cursor.into()), ..self.clone() });
        let pairs = fields.as_object().into_iter().flatten();
        let pairs = pairs.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
        ui::address(&format!("/projects/{project}/runs"), pairs)
    }

    pub async fn form(&self, viewer: &Viewer, project: &ProjectId) -> Result<Markup> {
        let (services, language) = (&viewer.services, viewer.language());
        let mut plans = services.cases.plan_names(&viewer.caller, project).await?;
        if let Some(gone) = self.plan.clone().filter(|id| plans.iter().all(|(plan, _)| plan != id)) {
            plans.push((gone, t!(viewer, "history-deleted-plan")));
        }
        let case = match &self.case {
            Some(id) => Some(services.cases.case(&viewer.caller, Scope::RunRead, id).await?),
            None => None,
        };
        let statuses = STATUSES.map(|status| (status, ui::status_name(language, Some(status))));
        let sources = SOURCES.map(|source| (source, t!(viewer, format!("run-source-{source}"))));
        let day = |name: &str, key: &'static str, value: &Option<String>| {
            html! { label { span { (t!(viewer, key)) } input type="date" name=(name) value=[value] max="9999-12-31"; } }
        };
        Ok(html! {
            form #filters .run-filters role="search" action={ "/projects/" (project) "/runs" } {
                (choice(viewer, "status", "run-status", self.status.as_ref(), &statuses))
                (choice(viewer, "source", "run-source", self.source.as_ref(), &sources))
                (choice(viewer, "plan", "history-plan", self.plan.as_ref(), &plans))
                @if let Some(case) = case {
                    div {
                        span { (t!(viewer, "report-case")) }
                        input type="hidden" name="case" value=(case.id);
                        a.button.chosen-case href=(Self { case: None, ..self.clone() }.address(project, ""))
                            aria-label=(t!(viewer, "history-any-case", name = &case.name)) { span { (case.name) } (Icon::CLOSE) }
                    }
                } @else {
                    label {
                        span { (t!(viewer, "report-case")) }
                        input type="search" name="find" value=[&self.find] maxlength="200" autocomplete="off"
                            placeholder=(t!(viewer, "history-find-case"));
                    }
                }
                (day("from", "history-from", &self.from))
                (day("to", "history-to", &self.to))
                noscript { button { (t!(viewer, "history-apply")) } }
            }
        })
    }

    /// The cases that `find` may mean, each as a link that filters by it.
    pub async fn suggestions(&self, viewer: &Viewer, project: &ProjectId) -> Result<Markup> {
        let Some(search) = &self.find else { return Ok(html! {}) };
        let filter = CaseFilter { search: Some(search.trim().into()), ..CaseFilter::default() };
        let cases = viewer.services.cases.list_cases(&viewer.caller, Some(project), &filter).await?.items;
        let advice = match cases.len() {
            0 => "history-no-such-case",
            1..=MAX_SUGGESTIONS => "history-choose-case",
            _ => "history-many-cases",
        };
        Ok(html! {
            div #suggestions .actions {
                span.muted { (t!(viewer, advice)) }
                @for case in cases.into_iter().take(MAX_SUGGESTIONS) {
                    a.button.chosen-case href=(Self { case: Some(case.id), find: None, ..self.clone() }.address(project, "")) { span { (case.name) } }
                }
            }
        })
    }
}

fn choice<T: PartialEq + ToString>(
    viewer: &Viewer,
    name: &str,
    key: &'static str,
    chosen: Option<&T>,
    options: &[(T, String)],
) -> Markup {
    html! {
        div {
            label for={ "filter-" (name) } { (t!(viewer, key)) }
            select id={ "filter-" (name) } name=(name) {
                option value="" { (t!(viewer, "history-any")) }
                @for (value, label) in options { option value=(value.to_string()) selected[chosen == Some(value)] { (label) } }
            }
        }
    }
}
