//! The downloaded file that a check failed on.

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use cuecast_protocol::{KeptFile, ScreenshotId};
use maud::{Markup, html};
use serde::Deserialize;

use super::access::Access;
use super::report::{Medium, Sheet};
use crate::Result;
use crate::console::ui;
use crate::http::Attachment;
use crate::text::t;

#[derive(Deserialize)]
pub(super) struct Named {
    file: ScreenshotId,
}

pub(super) async fn download(access: Access, Path(Named { file }): Path<Named>) -> Result<Response> {
    let (task, _) = access.open().await?;
    let contents =
        access.visitor.services.screenshots.screenshot_of_job(&task.org_id, &task.id, &file).await?;
    Ok(Attachment(contents).into_response())
}

pub(super) fn of_step(sheet: Sheet<'_>, KeptFile { id, name, bytes }: &KeptFile) -> Markup {
    let size = t!(sheet, "report-file-size", bytes = *bytes);
    let absent = |why: String| html! { (name) span.muted { " · " (size) " · " (why) } };
    html! {
        section {
            h4 { (t!(sheet, "report-file")) }
            p {
                @match sheet.medium {
                    _ if sheet.task().pictures_expired => (absent(t!(sheet, "report-file-expired"))),
                    Medium::File(_) => (absent(t!(sheet, "report-file-left-out"))),
                    Medium::Page(access) => {
                        @let url = access.address(&format!("/files/{}", ui::segment(id.as_str())), &[]);
                        a href=(url) download=(name) { (name) }
                        span.muted { " · " (size) }
                    },
                }
            }
        }
    }
}
