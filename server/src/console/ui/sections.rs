//! Set-up, main steps and clean-up, wherever steps or a plan's cases are listed.

use cuecast_protocol::{Language, Section};
use maud::{Markup, html};

use crate::text::t;

pub(crate) fn section_name(language: Language, section: Section) -> String {
    t!(language, format!("section-{}", section.name()))
}

/// Nothing for the main section.
pub(crate) fn section_mark(language: Language, section: Section) -> Markup {
    html! { @if section != Section::Main { " " span.mark.quiet { (section_name(language, section)) } } }
}

/// The heading to put above a step, if it is the first of its section. Steps that are all main steps have none.
pub(crate) fn section_heading(language: Language, previous: Option<Section>, own: Section) -> Option<String> {
    (own != previous.unwrap_or(Section::Main)).then(|| section_name(language, own))
}
