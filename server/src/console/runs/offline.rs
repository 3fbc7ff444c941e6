//! A report as one HTML file, which has no script and asks the network for nothing.

use std::collections::HashMap;

use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use cuecast_protocol::ScreenshotId;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::access::Access;
use super::report::{Medium, Sheet};
use super::{calls, cases, step, steps, summary, warnings, watched};
use crate::console::{assets, ui};
use crate::runs::{Reading, StepReport};
use crate::services::Services;
use crate::status::Status;
use crate::text::{Reads, t};
use crate::{Error, Result};

const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// The bytes of screenshots that a file has room for. Failed and healed steps have their own, so that the many steps
/// before them cannot use it up.
struct Room {
    notable: usize,
    ordinary: usize,
}

const ROOM: Room = Room { notable: 16 << 20, ordinary: 32 << 20 };

pub(super) async fn download(access: Access) -> Result<Response> {
    let (services, language) = (&access.visitor.services, access.language());
    let mut reading = services.runs.reading(access.open().await?.0, None).await?;
    let nothing = HashMap::new();
    let sheet = Sheet { language, reading: &reading, medium: Medium::File(&nothing) };
    let top = html! {
        (ui::heading(&[], &sheet.task().name, html! {})) (summary::facts(sheet)) (summary::ending(sheet))
        (watched::warning(sheet)) (watched::table(sheet)) (cases::table(sheet)) (warnings::of_run(sheet))
    };
    let (title, run) = (sheet.title(), sheet.task().id.clone());

    let mut order: Vec<_> =
        reading.all().map(|case| (case.position, reading.report.status_of(case))).collect();
    order.sort_by_key(|(_, status)| matches!(status, None | Some(Status::Passed)));
    let (mut room, mut sections) = (ROOM, Vec::new());
    for (position, _) in order {
        services.runs.open_case(&mut reading, position).await?;
        let screenshots = embed_screenshots(services, &reading, &mut room).await?;
        sections.push(case(Sheet { language, reading: &reading, medium: Medium::File(&screenshots) }));
    }
    let file = html! {
        (DOCTYPE)
        html lang=(language.tag()) {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · CueCast" }
                style { (PreEscaped(assets::STYLESHEET.as_str())) }
            }
            body {
                main.offline {
                    (top)
                    @for section in sections { (section) }
                    p.hint { (t!(language, "report-saved")) " " (ui::moment(services.now())) " · " (run) }
                }
            }
        }
    };
    let name = format!("attachment; filename=\"cuecast-{}.html\"", ui::segment(run.as_str()));
    Ok(([(CONTENT_DISPOSITION, name)], file).into_response())
}

async fn embed_screenshots(
    services: &Services,
    reading: &Reading,
    room: &mut Room,
) -> Result<HashMap<ScreenshotId, String>> {
    let mut sources = HashMap::new();
    for step in &reading.case().steps {
        let left = if step.is_notable() { &mut room.notable } else { &mut room.ordinary };
        let replayed = step.result.as_ref().and_then(|result| result.screenshot.as_ref());
        for screenshot in [step.step.screenshot.as_ref(), replayed].into_iter().flatten() {
            if *left == 0 {
                break;
            }
            let jpeg = match services.runs.report_screenshot(&reading.report.task, &screenshot.id).await {
                Err(Error::NotFound(_)) => continue,
                jpeg => jpeg?,
            };
            *left = left.saturating_sub(jpeg.len());
            sources.insert(
                screenshot.id.clone(),
                format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)),
            );
        }
    }
    Ok(sources)
}

/// The step that it stopped at, and then all of them.
fn case(sheet: Sheet<'_>) -> Markup {
    let case = sheet.reading.case();
    let stopped_at = sheet.reading.cause().and_then(|cause| cause.step).map(|step| step.number);
    let steps: Vec<_> = case.steps.iter().zip(steps::statuses(sheet)).collect();
    let in_full = |step: &StepReport, status, is_open: bool| {
        html! {
            details open[is_open] {
                summary.step-line { (steps::line(sheet, step, status)) }
                div.stack.step-evidence { (step::evidence(sheet, step, status)) }
            }
        }
    };
    let item = |step: &StepReport| {
        let status = steps[step.number as usize - 1].1;
        html! {
            (steps::section_heading(sheet, step))
            @if Some(step.number) == stopped_at {
                a.step-line href={ "#stop-" (case.position) } { (steps::line(sheet, step, status)) }
            } @else { (in_full(step, status, step.is_notable())) }
        }
    };
    html! {
        section.card id={ "case-" (case.position) } {
            (steps::case_header(sheet, None))
            (steps::outside_steps(sheet))
            @if let Some((step, status)) = steps.iter().find(|(step, _)| Some(step.number) == stopped_at) {
                div.stopped-at id={ "stop-" (case.position) } { (in_full(step, *status, true)) }
            }
            (calls::folded(sheet, &case.steps, &item, &StepReport::is_notable))
        }
    }
}
