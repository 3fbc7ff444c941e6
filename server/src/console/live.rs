//! Pages that keep themselves up to date.
//!
//! A page carries the version of what it shows. Its event stream sends the present version, and `live.js` fetches the
//! page again when the two differ. So there is one way to draw a page, and a missed event loses nothing.

use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures::{StreamExt, stream};
use maud::{Markup, html};

use super::cookies::Kept;
use super::{Viewer, Visitor, ui};
use crate::Result;
use crate::db::wakeups::{Topic, Watch};
use crate::ids::ProjectId;
use crate::runs::overview::MAX_OFFSET_MINUTES;
use crate::services::Services;

/// A fast run's steps are told a few at a time.
const PAUSE: Duration = Duration::from_millis(250);
/// A page is drawn whole, so one with many rows is drawn less often. Watching a plan then costs the same each second,
/// whatever its size.
const PAUSE_FOR_EACH_ROW: Duration = Duration::from_millis(5);
/// How soon a browser asks again after a stream has ended.
const RETRY: Duration = Duration::from_secs(2);

pub(super) fn routes() -> Router<Services> {
    Router::new()
        .route("/projects/{project}/events", get(project_events))
        .route("/time-zone/{minutes}", post(keep_zone))
}

/// The part of a page that is kept up to date for as long as there are `events`. Take `version` before reading what
/// the page shows, so that no change falls between the two.
pub(super) fn region(events: Option<&str>, version: u64, content: Markup) -> Markup {
    html! { div #live data-events=[events] data-version=(version) { (content) } (ui::script("live.js")) }
}

pub(super) fn version(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

/// `look` authorises afresh each time, so the stream ends with the session or the link. With `once` in the query it
/// ends after its first event, which leaves the browser's connection free. `rows` is how long the page's list is.
pub(super) fn events<Look, Looking>(visitor: &Visitor, topic: Topic, rows: u32, look: Look) -> Response
where
    Look: Fn() -> Looking + Send + 'static,
    Looking: Future<Output = Result<u64>> + Send,
{
    let is_once = visitor.uri.query().is_some_and(|query| query.split('&').any(|pair| pair == "once"));
    let watch = visitor.services.wakeups().watch(topic, None);
    let pause = PAUSE.max(PAUSE_FOR_EACH_ROW * rows);
    let versions =
        stream::unfold((watch, look, None), move |(mut watch, look, sent): (Watch, Look, _)| async move {
            loop {
                if sent.is_some() {
                    tokio::time::sleep(pause).await;
                    watch.next().await.then_some(())?;
                }
                let looking = look();
                let version = looking.await.ok()?;
                if sent != Some(version) {
                    return Some((version, (watch, look, Some(version))));
                }
            }
        });
    let events = versions
        .take(if is_once { 1 } else { usize::MAX })
        .map(|version| Ok::<_, Infallible>(Event::default().retry(RETRY).data(version.to_string())));
    // The header stops nginx from holding events back.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}

/// Changes with the project's runs and runners, and each minute for the times that are told as "5 min ago".
pub(super) async fn project_version(viewer: &Viewer, project: &ProjectId) -> Result<u64> {
    let Viewer { caller, .. } = viewer;
    let pulse = viewer.services.runs.pulse(caller, project).await?;
    let runners = viewer.services.queue.list_runners(caller).await?;
    let runners: Vec<_> = runners.iter().map(|runner| (&runner.id, runner.online, runner.busy)).collect();
    Ok(version((pulse, runners, viewer.services.now().0 / 60_000)))
}

/// A [`region`] of a project's page. It also has the reader's time zone sent, for pages that count in days.
pub(super) fn project_region(viewer: &Viewer, project: &ProjectId, version: u64, content: Markup) -> Markup {
    html! {
        (region(Some(&format!("/projects/{project}/events")), version, content))
        data #zone hidden value=(viewer.utc_offset_minutes()) {}
    }
}

async fn project_events(viewer: Viewer, Path(project): Path<ProjectId>) -> Result<Response> {
    project_version(&viewer, &project).await?;
    let visitor = Visitor::clone(&viewer);
    Ok(events(&viewer, Topic::Queue(viewer.caller.org.clone()), 0, move || {
        let (visitor, project) = (visitor.clone(), project.clone());
        async move { project_version(&visitor.signed_in().await?, &project).await }
    }))
}

async fn keep_zone(visitor: Visitor, Path(minutes): Path<i32>) -> Response {
    visitor.keep(Kept::Zone, &minutes.to_string(), StatusCode::NO_CONTENT)
}

impl Visitor {
    /// How far the reader's clock is ahead of UTC.
    pub(super) fn utc_offset_minutes(&self) -> i32 {
        let minutes = self.cookie(Kept::Zone).and_then(|minutes| minutes.parse().ok());
        minutes.unwrap_or(0).clamp(-MAX_OFFSET_MINUTES, MAX_OFFSET_MINUTES)
    }
}
