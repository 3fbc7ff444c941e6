//! Pages for people, rendered on the server. maud escapes all text, and the policy below allows no script.

mod format;
mod join;
mod report;
mod step;

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use cuecast_protocol::PictureId;
use maud::{DOCTYPE, Markup, html};
use serde::Deserialize;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::ids::JobId;
use crate::{Result, Server};

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub(crate) fn routes() -> Router<Server> {
    let always = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    Router::new()
        .route("/", get(home))
        .route("/join", get(join::form).post(join::accept))
        .route("/reports/{run}", get(report_page))
        .route("/reports/{run}/pictures/{picture}", get(picture))
        .route(
            "/assets/console.css",
            get(([(CONTENT_TYPE, "text/css; charset=utf-8")], include_str!("console.css"))),
        )
        .route("/assets/icon.svg", get(([(CONTENT_TYPE, "image/svg+xml")], include_str!("icon.svg"))))
        .layer(always(CONTENT_SECURITY_POLICY, POLICY))
        // A report's address is its key, so it must not travel on or be kept by a shared cache.
        .layer(always(REFERRER_POLICY, "no-referrer"))
        .layer(always(CACHE_CONTROL, "private, no-cache"))
}

#[derive(Deserialize)]
struct Link {
    #[serde(default)]
    pass: String,
}

async fn home() -> Markup {
    let advice =
        "Connect an MCP client to /mcp with an API token. Each run that it starts links to its report.";
    notice("CueCast is running", advice)
}

async fn report_page(
    State(server): State<Server>,
    Path(run): Path<JobId>,
    Query(link): Query<Link>,
) -> Response {
    match async { server.load_report(server.linked_run(&run, &link.pass).await?).await }.await {
        Ok(report) => report::render(&report, &link.pass).into_response(),
        Err(error) => (error.http_status().0, notice("This report cannot be shown", &error.public_message()))
            .into_response(),
    }
}

async fn picture(
    State(server): State<Server>,
    Path((run, id)): Path<(JobId, PictureId)>,
    Query(link): Query<Link>,
) -> Result<impl IntoResponse> {
    let run = server.linked_run(&run, &link.pass).await?;
    Ok(([(CONTENT_TYPE, "image/jpeg")], server.picture(&run, &id).await?))
}

fn notice(title: &str, text: &str) -> Markup {
    page(title, html! { section.notice { h1 { (title) } p { (text) } } })
}

fn page(title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · CueCast" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/console.css";
            }
            body {
                header.bar { div { img src="/assets/icon.svg" alt="" width="20" height="20"; "CueCast" } }
                main { (content) }
            }
        }
    }
}
