//! The install guide and the skill. They hold no secret, so an agent reads them with no session, under any host name.

use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Extension, Router};

use crate::console::Visitor;
use crate::services::Services;

pub(super) const GUIDE_PATH: &str = "/agent/install.md";
pub const SKILL_PATH: &str = "/agent/skills/cuecast-regression/SKILL.md";

const GUIDE: &str = include_str!("../../../assets/agent/install.md");
const SKILL: &str = include_str!("../../../assets/agent/SKILL.md");

pub(super) fn routes() -> Router<Services> {
    Router::new().route(GUIDE_PATH, get(guide)).route(SKILL_PATH, get(async || markdown(SKILL)))
}

async fn guide(Extension(visitor): Extension<Visitor>) -> impl IntoResponse {
    let server = visitor.server_url();
    markdown(GUIDE.replace("{skill}", &format!("{server}{SKILL_PATH}")).replace("{server}", &server))
}

fn markdown(text: impl Into<String>) -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/markdown; charset=utf-8")], text.into())
}
