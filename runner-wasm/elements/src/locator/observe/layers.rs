//! Dialogs and popups: what floats above the page, and what opened it.

use std::rc::Rc;

use cuecast_protocol::{Cell, Scope, ScopeKind};

use super::pieces::{Part, before, pieces, tidy};
use super::{Page, keys};
use crate::control::{is_interactive, is_semantic_control};
use crate::dom::{Flag, Node};
use crate::field_kind::field_kind;
use crate::libraries::{Marker, is_a, is_called};
use crate::locator::language::cells::{CellKind, cell_kind_of_text};
use crate::locator::language::lexicon::Meaning;
use crate::locator::language::terms::{is_common, is_consequential, mentions_consequential, says_only};
use crate::locator::language::{is_brief, same};
use crate::role::role;
use crate::text::words;

const REFERENCES: [&str; 3] = ["aria-controls", "aria-owns", "aria-describedby"];
/// How many texts of a dialog are compared with a recorded title and question.
const DIALOG_TEXTS: usize = 30;
/// Only the first few say what it is about, apart from a list of the records that it acts on.
const MAX_STATEMENTS: usize = 4;
const MAX_TRIGGER_NODES: usize = 40;

impl<'a> Page<'a> {
    /// Whether the element is itself a dialog or a popup.
    pub fn layer(&self, node: Node<'a>) -> Option<ScopeKind> {
        let role = node.attribute("role").unwrap_or_default();
        let is_dialog = node.tag() == "dialog" || role.ends_with("dialog") || node.is_true("aria-modal");
        if !is_dialog && !node.has(Flag::Floating) {
            return None;
        }
        self.known.layers.get(node, || {
            let is_modal = node.has(Flag::Modal) || node.is_true("aria-modal");
            if is_dialog {
                let is_bubble =
                    !is_modal && (is_called(node, Marker::Popup) || self.trigger(node).is_some_and(is_field));
                Some(if is_bubble { ScopeKind::Popup } else { ScopeKind::Dialog })
            } else if looks_like_dialog(node) {
                Some(ScopeKind::Dialog)
            } else {
                looks_like_popup(node).then_some(ScopeKind::Popup)
            }
        })
    }

    /// The innermost dialog or popup that the element is in.
    pub fn layer_around(&self, node: Node<'a>) -> Option<(Node<'a>, ScopeKind)> {
        let (mut layer, kind) = node.lineage().find_map(|each| Some((each, self.layer(each)?)))?;
        // A popup's positioned wrapper, its frame and its list may each look like a popup.
        while let Some(outer) = layer.ancestors().take(3).find(|each| {
            kind == ScopeKind::Popup && self.layer(*each) == Some(kind) && self.trigger(layer).is_none()
        }) {
            layer = outer;
        }
        Some((layer, kind))
    }

    pub fn layer_scope(&self, node: Node<'a>) -> Option<Rc<Scope>> {
        let (layer, kind) = self.layer_around(node)?;
        Some(self.known.layer_scopes.get(layer, || {
            Rc::new(if kind == ScopeKind::Dialog {
                self.dialog_scope(layer)
            } else {
                self.popup_scope(layer)
            })
        }))
    }

    /// The key is the title, and `also` has the first texts.
    fn dialog_scope(&self, dialog: Node<'a>) -> Scope {
        let mut texts = pieces(dialog, DIALOG_TEXTS + 2);
        texts.retain(|piece| piece.part != Part::Control);
        let heading = texts.iter().find(|piece| piece.part == Part::Heading);
        let name = Some(tidy(&self.names.name(dialog))).filter(|name| !name.is_empty());
        let is_label = |holder: Node| holder.lineage().take(3).any(|each| each.tag() == "label");
        let first = texts.first().filter(|piece| !is_label(piece.holder));
        let title = name.or_else(|| heading.or(first).map(|piece| piece.text.clone()));
        let also = texts.into_iter().filter(|piece| Some(&piece.text) != title.as_ref());
        let also = also
            .take(DIALOG_TEXTS)
            .enumerate()
            .map(|(place, piece)| Cell { place, ..piece.text.into() })
            .collect();
        Scope { also, ..Scope::new(ScopeKind::Dialog, title.into_iter().map(Cell::from).collect()) }
    }

    /// `also` has the key of the trigger's row, and `beside` the popup's question.
    fn popup_scope(&self, popup: Node<'a>) -> Scope {
        let mut scope = Scope::new(ScopeKind::Popup, Vec::new());
        // A bubble that asks before it acts has a question or a statement or two, and then its buttons.
        let texts = pieces(popup, 6);
        let is_bubble =
            texts.iter().any(|piece| piece.holder.lineage().take(3).any(|each| each.tag() == "button"));
        let stated =
            texts.iter().take_while(|piece| piece.part != Part::Control).take(2).map(|piece| &*piece.text);
        let asked = stated.enumerate().filter(|(index, text)| {
            (*index == 0 && text.contains(['?', '？']))
                || (is_bubble && mentions_consequential(text) && !is_common(text))
        });
        scope.beside = asked.last().map(|(_, text)| text.to_owned()).unwrap_or_default();
        let trigger = self.trigger(popup).or_else(|| trigger_beside(popup)).or_else(|| open_combobox(popup));
        let name = trigger.map(|trigger| self.name(trigger, self.kind(trigger))).unwrap_or_default();
        // A popup that is written inside a row is that row's, whichever control opened it.
        let Some(owner) = trigger.or(popup.parent()) else { return scope };
        scope.key.extend((!name.is_empty()).then(|| Cell::from(name)));
        if let Some(row) = self
            .rows_around(owner)
            .iter()
            .find(|row| row.kind == ScopeKind::Row || row.kind == ScopeKind::Item)
        {
            let first = keys::naming_entries(row, &|entry| !popup.contains(entry.holder));
            scope.also = first.into_iter().map(|entry| entry.cell.clone()).collect();
        }
        scope
    }

    /// The element that says it opens `popup`. It may point at any part of it.
    fn trigger(&self, popup: Node<'a>) -> Option<Node<'a>> {
        let references = self.known.references.get_or_init(|| {
            let targets =
                |node: Node<'a>| REFERENCES.into_iter().flat_map(move |name| node.referenced_by(name));
            self.dom.elements().flat_map(|node| targets(node).map(move |target| (node, target))).collect()
        });
        let openers: Vec<_> = (references.iter())
            .filter(|(from, to)| popup.contains(*to) && !popup.contains(*from) && from.is_displayed())
            .map(|&(from, _)| from)
            .collect();
        // Many rows may share one menu.
        let is_alone = openers.iter().all(|each| each.contains(openers[0]) || openers[0].contains(*each));
        let opener = if is_alone {
            openers.first()
        } else {
            openers.iter().find(|each| each.is_true("aria-expanded"))
        };
        let labelled =
            || popup.subtree().take(6).find_map(|each| each.referenced_by("aria-labelledby").next());
        let opener = opener
            .copied()
            .or_else(|| labelled().filter(|each| !popup.contains(*each) && is_interactive(*each)))?;
        // The role may be on a frame, and the label and placeholder on the input inside it.
        let parts = || opener.subtree().take(MAX_TRIGGER_NODES).filter(|each| is_field(*each));
        let is_named =
            |each: &Node| ["aria-label", "aria-labelledby"].iter().any(|name| each.attribute(name).is_some());
        Some(
            parts()
                .find(|each| each.tag() == "input" || is_named(each))
                .or_else(|| parts().next())
                .unwrap_or(opener),
        )
    }
}

/// What a dialog asks or states of the record that a control in it acts on. `has_fields` is whether it is a form,
/// whose short texts are captions.
pub fn statements(dialog: &Scope, name: &str, has_fields: bool) -> Vec<Cell> {
    let texts = || dialog.key.iter().chain(&dialog.also).map(|cell| cell.text.as_str());
    let dismisses = says_only(name, &[Meaning::Cancel, Meaning::Close, Meaning::Not]);
    let may_list_names = !has_fields && texts().chain([name]).any(mentions_consequential);
    let is_telling = |cell: &&Cell| {
        let text = cell.text.as_str();
        let is_question = cell.place < 2 && (text.contains(['?', '？']) || is_consequential(text));
        let is_sentence = !is_brief(text) || mentions_consequential(text) || text.ends_with('.');
        let may_name = !is_common(text)
            && cell_kind_of_text(text) >= CellKind::Number
            && ((is_sentence && cell.place < MAX_STATEMENTS) || (may_list_names && is_brief(text)));
        !same(text, name) && (is_question || (may_name && !dismisses))
    };
    dialog.also.iter().filter(is_telling).cloned().collect()
}

pub fn is_field(node: Node) -> bool {
    field_kind(node).is_some() || role(node) == "combobox"
}

/// The control that shares a wrapper with a popup and with nothing else. Merely standing before it proves nothing.
fn trigger_beside(popup: Node<'_>) -> Option<Node<'_>> {
    let wrapper = popup.parent().filter(|parent| {
        parent.tag() != "body" && parent.subtree().len() < popup.subtree().len() + MAX_TRIGGER_NODES
    })?;
    let sibling = before(popup, 1).next().filter(|each| each.is_element() && !each.has(Flag::Floating))?;
    let outside = || wrapper.subtree().filter(|each| each.is_visible() && !popup.contains(*each));
    let is_list =
        |each: Node| matches!(role(each), "tree" | "treeitem" | "table" | "grid" | "list" | "tablist");
    let first = |test: &dyn Fn(Node) -> bool| sibling.subtree().find(|each| test(*each));
    let trigger = first(&is_field).or_else(|| first(&is_interactive));
    let trigger = trigger.or(Some(sibling).filter(|_| wrapper.child_elements().count() == 2))?;
    let is_rival = |each: Node| {
        (is_field(each) || !is_field(trigger) && is_semantic_control(each))
            && !each.contains(trigger)
            && !trigger.contains(each)
    };
    (!outside().skip(1).any(|each| is_list(each) || is_rival(each))).then_some(trigger)
}

/// The one combobox that says it is open, names no list that exists, and has `popup` hanging from it.
fn open_combobox(popup: Node<'_>) -> Option<Node<'_>> {
    const MAX_GAP: f64 = 24.0;
    let is_open =
        |each: &Node| each.is_true("aria-expanded") && role(*each) == "combobox" && each.is_displayed();
    let mut open = popup.dom().elements().filter(is_open);
    let only = open.next().filter(|_| open.next().is_none())?;
    let names_a_list = REFERENCES.into_iter().any(|name| only.referenced_by(name).next().is_some());
    let (field, list) = (only.rect(), popup.rect());
    let gap = (list.y - field.y - field.height).max(field.y - list.y - list.height);
    (!names_a_list && !popup.contains(only) && gap <= MAX_GAP).then_some(only)
}

fn looks_like_dialog(node: Node) -> bool {
    let frames = || node.subtree().filter(|each| each.is_element()).take(4);
    let is_marked_inside =
        frames().any(|each| each.attribute("role").is_some_and(|role| role.ends_with("dialog")));
    let has_id = |each: Node| {
        each.attribute("id").and_then(|id| words(id).pop()).is_some_and(|word| Marker::Dialog.has_word(&word))
    };
    let is_overlay = node.has(Flag::Fixed) && is_a(node, Marker::PageContext) && !looks_like_popup(node);
    let is_named = is_overlay || frames().any(|each| is_a(each, Marker::Dialog) || has_id(each));
    is_named && !is_marked_inside && !node.subtree().take(12).any(|each| each.tag() == "nav")
}

fn looks_like_popup(node: Node) -> bool {
    let has_role = |each: Node| each.states_role(&["menu", "listbox", "tooltip"]);
    // A side menu is fixed too, but is as tall as the window.
    let is_boilerplate = node.has(Flag::Fixed) && node.rect().height >= node.dom().viewport[1] * 0.8;
    let is_named = is_called(node, Marker::Popup) || (is_a(node, Marker::Menu) && !node.has(Flag::Fixed));
    let holds_list = || node.subtree().filter(|each| each.is_element()).take(4).any(has_role);
    !is_boilerplate && (node.attribute("popover").is_some() || is_named || holds_list())
}
