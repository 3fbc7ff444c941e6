//! What a proposal's card and a repair's have in common.

use std::collections::HashSet;

use cuecast_protocol::CaseId;
use maud::{Markup, html};

use crate::console::Viewer;
use crate::text::t;

/// With more cases than this, their list starts folded.
const MAX_UNFOLDED: usize = 8;

/// One change, to one case or several.
pub(super) struct Item<'a> {
    pub id: &'a str,
    pub title: String,
    pub marks: Markup,
    /// Who made it, and when.
    pub byline: Markup,
    /// Why, and what changes.
    pub change: Markup,
    /// One for each proposal or repair: its name, and its run with any buttons.
    pub members: Vec<(Markup, Markup)>,
    /// The buttons that decide all of it.
    pub decision: Markup,
}

/// The first case's name, and how many others there are.
pub(super) fn title<'a>(viewer: &Viewer, first: &str, cases: impl Iterator<Item = &'a CaseId>) -> String {
    match cases.collect::<HashSet<_>>().len() {
        1 => first.to_owned(),
        count => t!(viewer, "review-and-others", name = first, count = count - 1),
    }
}

impl Item<'_> {
    pub fn card(&self, viewer: &Viewer) -> Markup {
        let members = html! {
            ul.review-members { @for (name, run) in &self.members { li { div { (name) } div.actions { (run) } } } }
        };
        html! {
            section.card.review-item id=(self.id) aria-labelledby={ (self.id) "-title" } {
                header {
                    div { h2 id={ (self.id) "-title" } { (self.title) } p { (self.byline) } }
                    div.actions { (self.marks) }
                }
                (self.change)
                @if self.members.len() == 1 { (members) } @else {
                    details open[self.members.len() <= MAX_UNFOLDED] {
                        summary { (t!(viewer, "review-same-change", count = self.members.len())) }
                        (members)
                    }
                }
                @if !self.decision.0.is_empty() { footer.actions { (self.decision) } }
            }
        }
    }
}
