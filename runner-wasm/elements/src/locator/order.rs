//! Whether twins may be told apart by their order: only where no record could have taken another's place.

use cuecast_protocol::{ElementKind, Evidence};

use super::observe::Page;
use super::observe::lines::held_by;
use super::observe::pieces::{Part, pieces};
use super::observe::rows::is_listed;
use crate::control::is_interactive;
use crate::dom::Node;
use crate::field_kind::field_kind;
use crate::question::FieldKind;
use crate::structure::rows::is_row;

/// `twins` are in document order, and `chosen` is one of them.
pub fn may_decide<'a>(page: &Page<'a>, recorded: &Evidence, chosen: Node<'a>, twins: &[Node<'a>]) -> bool {
    let is_only_read =
        matches!(recorded.kind, ElementKind::Content | ElementKind::Region | ElementKind::Frame);
    let branches: Vec<_> = (0..twins.len()).map(|index| own_branch(twins, index)).collect();
    let Some(&branch) = branches.iter().find(|branch| branch.contains(chosen)) else { return true };
    is_only_read
        || are_in_one_row(page, twins)
        || are_one_widget(twins, &branches)
        || is_blank_form_row(branch, chosen, &branches)
        || flank_their_content(twins, &branches)
}

/// The widest element around a twin that holds no other.
fn own_branch<'a>(twins: &[Node<'a>], index: usize) -> Node<'a> {
    let neighbours = [index.wrapping_sub(1), index + 1].map(|at| twins.get(at).copied());
    let is_alone = |each: &Node| !neighbours.iter().flatten().any(|other| each.contains(*other));
    twins[index].lineage().take_while(is_alone).last().unwrap_or(twins[index])
}

/// As a fixed column's copy of a button is.
fn are_in_one_row<'a>(page: &Page<'a>, twins: &[Node<'a>]) -> bool {
    let row = |twin: &Node<'a>| twin.ancestors().find(|each| is_row(*each));
    let parts = row(&twins[0]).map(|row| page.split_rows().parts(row)).unwrap_or_default();
    twins.iter().all(|twin| row(twin).is_some_and(|row| parts.contains(&row)))
}

/// The stars of a rating and the boxes of a code stand in one line, with nothing of their own around them.
fn are_one_widget(twins: &[Node], branches: &[Node]) -> bool {
    let first = twins[0].rect();
    let is_level = |twin: &Node| (twin.rect().y - first.y).abs() < first.height.max(1.0);
    let is_bare = |(twin, branch): (&Node, &Node)| {
        let is_more = |each: Node| matches!(each.tag(), "img" | "canvas" | "video") && !twin.contains(each);
        let is_snug = branch.rect().height <= 3.0 * twin.rect().height.max(16.0);
        is_snug
            && !branch.subtree().any(is_more)
            && pieces(*branch, 4).iter().all(|piece| twin.contains(piece.holder))
    };
    twins.iter().all(is_level) && twins.iter().zip(branches).all(is_bare)
}

/// A row that is being filled in is no record yet. Its only texts are the captions that every such row has.
fn is_blank_form_row(branch: Node, chosen: Node, branches: &[Node]) -> bool {
    let takes_entry = |each: &Node| {
        use FieldKind::{Line, Picker, RichText, Select, TextArea};
        matches!(field_kind(*each), Some(Line | TextArea | RichText | Select | Picker))
            || each.attribute("role") == Some("combobox")
    };
    let is_row_of_data = is_row(branch)
        && pieces(branch, 8).iter().any(|piece| {
            piece.part == Part::Plain
                && piece.text.contains(char::is_alphabetic)
                && !piece.holder.lineage().take(3).any(is_interactive)
        });
    (takes_entry(&chosen) || branch.subtree().any(|each| takes_entry(&each) && each.is_displayed()))
        && !is_row_of_data
        && !holds_a_name(branch, chosen, branches)
}

/// Whether another of its fields holds words that not every row has as a default.
fn holds_a_name(branch: Node, chosen: Node, branches: &[Node]) -> bool {
    let values = |row: Node<'_>| -> Vec<String> {
        row.subtree().filter(|each| each.index() != chosen.index()).filter_map(held_by).collect()
    };
    let others: Vec<_> =
        branches.iter().filter(|other| **other != branch).flat_map(|other| values(*other)).collect();
    values(branch).iter().any(|value| value.contains(char::is_alphabetic) && !others.contains(value))
}

/// A form may have its buttons above it and again below, and a list its pager.
fn flank_their_content(twins: &[Node], branches: &[Node]) -> bool {
    let ([_, _], &[above, below]) = (twins, branches) else { return false };
    let between = (above.index() + above.subtree().len()..below.index()).map(|index| above.dom().node(index));
    let mut content = between.filter(|each| {
        each.is_visible() && (field_kind(*each).is_some() || is_row(*each) || is_listed(*each))
    });
    content.next().is_some() && ![above, below].into_iter().any(|branch| is_row(branch) || is_listed(branch))
}
