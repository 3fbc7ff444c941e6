//! What differs between the tables of two revisions.

use cuecast_protocol::Language;
use maud::{Markup, html};
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::cases::rows::RowTable;
use crate::text::t;

const MAX_SHOWN: usize = 50;
/// Past this, more rows are shown as changed than need be.
const COMPARING_TIME: std::time::Duration = std::time::Duration::from_millis(500);

/// Items for the list of a revision's changes.
pub(in crate::console::cases) fn between(language: Language, old: &RowTable, new: &RowTable) -> Markup {
    let deadline = Some(std::time::Instant::now() + COMPARING_TIME);
    let hunks = capture_diff_slices_deadline(Algorithm::Myers, &old.rows, &new.rows, deadline);
    let changed = hunks.iter().filter(|hunk| !matches!(hunk, DiffOp::Equal { .. })).flat_map(|hunk| {
        let removed = hunk.old_range().map(|index| ("removed", old, index));
        removed.chain(hunk.new_range().map(|index| ("added", new, index)))
    });
    let changed: Vec<_> = changed.collect();
    html! {
        @for (kind, table, index) in changed.iter().take(MAX_SHOWN) {
            @let cells = table.shown_row(*index as u32 + 1).into_iter().map(|(name, cell)| format!("{name}: {cell}"));
            li.change.(kind) {
                span.step-index {}
                span { strong { (t!(language, "rows-row", row = index + 1)) } " " (Vec::from_iter(cells).join(" · ")) }
                span.mark { (t!(language, format!("revision-line-{kind}"))) }
            }
        }
        @if changed.len() > MAX_SHOWN {
            li.change.same { span.step-index {} span { (t!(language, "rows-more-changes", count = changed.len() - MAX_SHOWN)) } }
        }
    }
}
