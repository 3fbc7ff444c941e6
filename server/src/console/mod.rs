//! Pages for people, rendered on the server.
//!
//! - A handler takes a [`Viewer`], calls services with its `caller`, and answers with [`Viewer::page`]. An `Error` that
//!   it returns becomes a page in the viewer's language, or leads to signing in (`guard`).
//! - A change is a POST, whose origin `guard` has checked. Its handler takes a [`Form`] and ends with [`Viewer::done`],
//!   or draws the page again for [`Viewer::refused`], on which [`Viewer::form`] has what was typed.
//! - `acting` ties every form to its page's organisation, `merging` saves one that someone else's edit has overtaken,
//!   and `edits.js` keeps what was typed into the page's other forms.
//! - Words come from `locales/` through `t!`. A refusal that a person can meet is made with `text!`.
//! - `ui` has the parts that pages share, and `assets/css/base*.css` their classes. maud escapes all text. The policy
//!   allows no inline script or style: a page's behaviour is a module in `assets/js`, added with [`ui::script`].

mod acting;
mod agent;
mod assets;
mod cases;
mod cookies;
mod entry;
mod extension;
mod form;
mod guard;
mod live;
mod login;
mod merging;
mod outcomes;
mod overview;
mod picker;
mod plans;
mod record;
mod review;
mod run;
mod runs;
mod secrets;
mod settings;
mod shell;
mod transfer;
mod ui;
mod viewer;

use axum::Router;
use axum::middleware::from_fn_with_state;

pub use self::agent::SKILL_PATH;
pub use self::extension::zip_extension;
use self::form::Form;
use self::shell::Section;
use self::viewer::{Viewer, Visitor};
use crate::Error;
use crate::services::Services;

pub(crate) fn routes(services: &Services) -> Router<Services> {
    Router::new()
        .merge(agent::routes())
        .merge(assets::routes())
        .merge(cases::routes())
        .merge(entry::routes())
        .merge(extension::routes())
        .merge(record::routes())
        .merge(picker::routes())
        .merge(plans::routes())
        .merge(secrets::routes())
        .merge(settings::routes())
        .merge(transfer::routes())
        .merge(live::routes())
        .merge(overview::routes())
        .merge(review::routes())
        .merge(runs::routes())
        .method_not_allowed_fallback(guard::leave_form_address)
        .fallback(async || Error::NotFound(crate::text::text!("error-no-page")))
        .layer(from_fn_with_state(services.clone(), guard::guard))
}
