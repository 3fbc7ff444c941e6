//! The parts that pages share.

mod control;
mod icons;
mod sections;
mod status;
mod time;

use cuecast_protocol::{Language, Screenshot};
use maud::{Markup, Render, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub(super) use self::control::{Control, note};
pub(super) use self::icons::Icon;
pub(super) use self::sections::{section_heading, section_mark, section_name};
pub(super) use self::status::{
    named_status, named_status_icon, status, status_icon, status_name, tone, unknown_icon,
};
pub(super) use self::time::{ago, duration, moment};
use super::{Form, assets};
use crate::text::t;

/// `path` with a query of the pairs that have a value.
pub(super) fn address<'a>(path: &str, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let filled = pairs.into_iter().filter(|(_, value)| !value.is_empty());
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(filled).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

/// Any text, as one segment of a path.
pub(super) fn segment(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// A module of `assets/js`, by its file's name.
pub(super) fn script(name: &str) -> Markup {
    html! { script type="module" src=(assets::url(name)) {} }
}

/// The top of a page. Each of `trail` is the address and the name of a page above this one.
pub(super) fn heading(trail: &[(String, String)], title: &str, actions: Markup) -> Markup {
    html! {
        header.heading {
            div {
                @if !trail.is_empty() { p.trail { @for (href, name) in trail { a href=(href) { (name) } } } }
                h1 { (title) }
            }
            div.actions { (actions) }
        }
    }
}

pub(super) fn card(title: &str, hint: &str, actions: Markup, body: Markup) -> Markup {
    html! {
        section.card {
            header { div { h2 { (title) } @if !hint.is_empty() { p { (hint) } } } div.actions { (actions) } }
            (body)
        }
    }
}

/// A card that is one form.
pub(super) fn form_card(title: &str, hint: &str, form: &Form, controls: Markup) -> Markup {
    card(title, hint, html! {}, html! { div.body { div.narrow { (form.around(controls)) } } })
}

/// Sets what stands between backticks as code.
pub(super) fn with_code(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// A page of settings. Its forms keep their edits while another form is sent, in the tab's storage, so a secret may be
/// typed only into a password field there.
pub(super) fn settings(language: Language, content: Markup) -> Markup {
    html! { div.settings data-keeps-edits=(t!(language, "form-unsaved")) { (content) } }
}

/// In place of a list that has nothing in it: what is missing, and what to do about it.
pub(super) fn empty(icon: Icon, title: &str, advice: &str, actions: Markup) -> Markup {
    html! { div.empty { (icon) h2 { (title) } p { (advice) } div.actions { (actions) } } }
}

/// A button that posts to `action`, after asking `question` if there is one. `class` is `primary`, `danger`, `plain` or
/// empty.
pub(super) fn post_button(action: &str, class: &str, label: impl Render, question: Option<String>) -> Markup {
    html! { form.inline method="post" action=(action) data-confirm=[question] { button.(class) { (label) } } }
}

/// A modal form, which a button with `data-opens=(id)` opens. It is open from the start if it was just refused.
pub(super) fn dialog(id: &str, title: &str, form: &Form, controls: Markup, submit: &str) -> Markup {
    let buttons = html! {
        div.actions.end { button type="button" data-closes { (t!(form, "cancel")) } button.primary { (submit) } }
    };
    html! {
        dialog id=(id) aria-label=(title) data-open[form.error().is_some()] {
            h2 { (title) }
            (form.around(html! { (controls) (buttons) }))
        }
    }
}

/// Links and buttons behind a "more" button. `label` says whose they are.
pub(super) fn menu(label: &str, items: Markup) -> Markup {
    html! { details.menu { summary.button.plain.square aria-label=(label) { (Icon::MORE) } div.items { (items) } } }
}

/// Text to take elsewhere, with a button that copies it.
pub(super) fn copyable(language: Language, text: &str) -> Markup {
    html! {
        div.copyable {
            code { (text) }
            button type="button" data-copy=(t!(language, "copied")) { (Icon::COPY) span aria-live="polite" { (t!(language, "copy")) } }
        }
    }
}

/// A screenshot with its target marked. The box is SVG because its place is then an attribute, and the policy forbids
/// inline styles.
pub(super) fn screenshot(screenshot: &Screenshot, source: &str, description: &str) -> Markup {
    html! {
        span.shot {
            img src=(source) alt=(description) width=(screenshot.width) height=(screenshot.height) loading="lazy";
            @if let Some(target) = screenshot.target {
                svg viewBox={ "0 0 " (screenshot.width) " " (screenshot.height) } preserveAspectRatio="none" aria-hidden="true" {
                    rect x=(target.x) y=(target.y) width=(target.width) height=(target.height) rx="4" {}
                }
            }
        }
    }
}

/// `address` takes a cursor, which is empty for the first page.
pub(super) fn pager(
    language: Language,
    cursor: Option<&str>,
    next: Option<&str>,
    address: impl Fn(&str) -> String,
) -> Markup {
    html! {
        @if cursor.is_some() || next.is_some() {
            nav #pager .actions.end aria-label=(t!(language, "history-pages")) {
                @if cursor.is_some() { a.button href=(address("")) { (t!(language, "history-newest")) } }
                @if let Some(next) = next { a.button href=(address(next)) rel="next" { (t!(language, "history-older")) } }
            }
        }
    }
}
