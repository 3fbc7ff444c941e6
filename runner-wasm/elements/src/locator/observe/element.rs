//! What an element is and what it is called, and the clues in its own attributes.

use cuecast_protocol::{Clue, ClueKind, ElementKind, ScopeKind};

use super::pieces::{Part, Piece, has_own_text, is_ligature, pieces, plain_text, tidy};
use super::stable::{self, is_chosen};
use super::tables::is_row;
use super::{Page, captions, icons, keys};
use crate::FieldKind;
use crate::aria::role;
use crate::control::{field_kind, is_interactive, is_semantic_control};
use crate::dom::{Flag, Node};
use crate::locator::language::terms::tokens;
use crate::locator::language::{among, fold, same};
use crate::text;

pub const ONLY_SUBMIT: &str = "only submit";
/// One of many options or items, whose text is data.
pub const LISTED: &str = "listed";
pub const DANGER: &str = "danger";

const MAX_CLASSES: usize = 3;
/// Text in more nodes than this is a region's content, not an element's name.
const MAX_NAMED_NODES: usize = 80;
const PURPOSES: [&str; 6] =
    ["data-action", "data-command", "data-field", "data-name", "formcontrolname", "formaction"];
/// The words of a placeholder that would fit any field.
const PROMPTS: &str =
    "please enter type select choose input pick a an one option value text here 请 输 入 选 择 填 写 内 容";

impl<'a> Page<'a> {
    /// The kind of an element that is operated.
    pub fn kind(&self, node: Node<'a>) -> ElementKind {
        match field_kind(node) {
            Some(FieldKind::Checkbox | FieldKind::Radio) => ElementKind::Toggle,
            Some(_) => ElementKind::Field,
            None if matches!(node.tag(), "iframe" | "frame") => ElementKind::Frame,
            None if matches!(role(node), "combobox" | "textbox" | "searchbox" | "spinbutton" | "slider") => {
                ElementKind::Field
            }
            None if is_semantic_control(node) => ElementKind::Command,
            None if is_part_of_control(node) => ElementKind::Text,
            None if node.has(Flag::Scrolls) && node.subtree().len() > 4 => ElementKind::Region,
            None if is_interactive(node) || node.has(Flag::PointerCursor) => ElementKind::Command,
            None if is_row(node) || has_own_text(node) => ElementKind::Text,
            None if node.subtree().len() > MAX_NAMED_NODES => ElementKind::Region,
            None if pieces(node, 2).len() < 2 || self.is_record(node) => ElementKind::Text,
            None => ElementKind::Region,
        }
    }

    /// What a person calls it.
    pub fn name(&self, node: Node<'a>, kind: ElementKind) -> String {
        let caption = |piece: Option<Piece>| piece.map(|piece| piece.text).unwrap_or_default();
        match kind {
            ElementKind::Field | ElementKind::Toggle => self.field_name(node, kind),
            ElementKind::Command | ElementKind::Text => self.shown_name(node),
            ElementKind::Frame => tidy(&self.names.name(node)),
            ElementKind::Region => self.label(node).unwrap_or_else(|| {
                caption(
                    pieces(node, 1)
                        .pop()
                        .filter(|piece| piece.part == Part::Heading && !node.has(Flag::Scrolls)),
                )
            }),
            ElementKind::Content if self.column(node).is_some() || self.is_record(node) => String::new(),
            ElementKind::Content => {
                let label = self.label(node).filter(|label| !same(label, &plain_text(node)));
                label.or_else(|| captions::lead_in(node)).unwrap_or_else(|| caption(captions::of_value(node)))
            }
        }
    }

    /// The name that markup gives it, apart from its content, placeholder and title.
    fn label(&self, node: Node<'a>) -> Option<String> {
        // A select widget may list itself among its labels, to have its choice read out.
        let is_self = |each: &Node| each.contains(node) || node.contains(*each);
        let others: Vec<_> = node
            .referenced_by("aria-labelledby")
            .filter(|each| !is_self(each))
            .map(text::label_text)
            .collect();
        let own = || self.names.labels(node).first().map(|label| label_of(*label));
        let stated = Some(others.join(" ")).filter(|text| !text.trim().is_empty());
        let label = stated
            .or_else(|| node.attribute("aria-label").map(str::to_owned))
            .filter(|text| !text.trim().is_empty());
        label.or_else(own).map(|text| tidy(&text)).filter(|text| !text.is_empty())
    }

    fn field_name(&self, node: Node<'a>, kind: ElementKind) -> String {
        if let Some(label) = self.label(node) {
            return label;
        }
        let is_widget = kind == ElementKind::Toggle && node.tag() != "input" && role(node) != "switch";
        let own = if is_widget {
            Some(plain_text(node)).filter(|text| !text.is_empty())
        } else {
            placeholder(node)
        };
        own.or_else(|| self.caption(node, kind))
            .or_else(|| node.attribute("title").map(tidy))
            .unwrap_or_default()
    }

    fn caption(&self, node: Node<'a>, kind: ElementKind) -> Option<String> {
        if let Some(column) = self.column(node) {
            return Some(column);
        }
        let piece =
            if kind == ElementKind::Toggle { captions::of_toggle(node) } else { captions::of_field(node) };
        piece.map(|piece| piece.text)
    }

    fn shown_name(&self, node: Node<'a>) -> String {
        if is_row(node) {
            return String::new();
        }
        let row = self.row(node).filter(|row| row.kind != ScopeKind::Block && row.entries.len() > 1);
        if let Some(entry) = row.as_ref().and_then(|row| keys::naming_entries(row, &|_| true).pop()) {
            return entry.cell.text.clone();
        }
        if node.subtree().len() > MAX_NAMED_NODES {
            return self
                .label(node)
                .or_else(|| pieces(node, 1).pop().map(|piece| piece.text))
                .unwrap_or_default();
        }
        let is_labelled = node.attribute("aria-label").or(node.attribute("aria-labelledby")).is_some();
        if !is_labelled && is_counted_icon(node) {
            return String::new();
        }
        let shown = if node.subtree().any(is_ligature) { plain_text(node) } else { text::visible_text(node) };
        // The text comes first, because the names of icons beside it come and go with a library's releases.
        if !is_labelled && (!fold(&shown).is_empty() || node.subtree().any(is_ligature)) {
            return tidy(&shown);
        }
        let name = self.names.name(node);
        tidy(if name.is_empty() { &shown } else { &name })
    }

    /// Whether the element is a whole row or card.
    pub fn is_record(&self, node: Node<'a>) -> bool {
        self.row(node).is_some_and(|row| {
            row.kind == ScopeKind::Row || (row.kind != ScopeKind::Block && row.entries.len() > 1)
        })
    }

    /// The header of the column that it is in.
    fn column(&self, node: Node<'a>) -> Option<String> {
        let row = node.ancestors().take(12).find(|each| is_row(*each))?;
        self.table(row).column(row, node).map(str::to_owned)
    }

    pub fn own_clues(&self, node: Node<'a>, kind: ElementKind, name: &str) -> Vec<Clue> {
        let mut clues = Vec::new();
        let mut add = |kind, text: Option<&str>| {
            clues.extend(text.filter(|text| !text.is_empty()).map(|text| Clue(kind, text.to_owned())))
        };
        let chosen = |name| node.attribute(name).filter(|value| is_chosen(value));
        add(ClueKind::TestId, stable::test_id(node));
        add(ClueKind::Id, stable::id(node));
        add(ClueKind::Name, chosen("name").filter(|name| !name.starts_with("el-id")));
        let url = node.attribute(if kind == ElementKind::Frame { "src" } else { "href" });
        add(ClueKind::Address, url.and_then(|url| stable::address(url, &self.dom.url)).as_deref());
        let has_fixed_value = kind == ElementKind::Toggle || node.tag() == "button";
        let value = chosen("value").filter(|value| has_fixed_value && !among("on true false", value));
        add(ClueKind::Value, value.or_else(|| PURPOSES.into_iter().find_map(chosen)));
        // A password's type changes when it is revealed.
        add(ClueKind::Type, node.attribute("type").filter(|given| !among("text password button", given)));
        add(ClueKind::Column, self.column(node).as_deref());
        let classes: Vec<_> = stable::classes(node).collect();
        for class in &classes[classes.len().saturating_sub(MAX_CLASSES)..] {
            add(ClueKind::Class, Some(class));
        }
        match kind {
            ElementKind::Field | ElementKind::Toggle => {
                add(ClueKind::Placeholder, placeholder(node).as_deref());
                if self.label(node).is_none() {
                    add(ClueKind::Caption, self.caption(node, kind).as_deref());
                }
            }
            ElementKind::Command | ElementKind::Text if node.subtree().len() <= MAX_NAMED_NODES => {
                add(ClueKind::Stem, Some(stem(node).as_str()).filter(|stem| !same(stem, name)));
                if let Some(form) = form_submitted_only_by(node) {
                    add(ClueKind::Trait, Some(ONLY_SUBMIT));
                    let fields = form.subtree().filter(|each| field_kind(*each).is_some());
                    fields
                        .filter_map(|field| field.attribute("name"))
                        .take(2)
                        .for_each(|name| add(ClueKind::Form, Some(name)));
                }
                add(ClueKind::Trait, is_listed(node).then_some(LISTED));
                add(
                    ClueKind::Trait,
                    stable::is_called(node, "danger dangerous destructive").then_some(DANGER),
                );
                clues.extend(icons::clues(node));
            }
            _ => {}
        }
        clues
    }
}

/// Inside a button or link, which is what a pointer means.
pub fn is_part_of_control(node: Node) -> bool {
    node.ancestors().take(5).any(|each| {
        matches!(each.tag(), "button" | "summary")
            || (each.tag() == "a" && each.has(Flag::PointerCursor))
            || (each.tag() == "label" && node.has(Flag::PointerCursor))
            || each.attribute("role").is_some_and(|role| among("button link tab option", role))
    })
}

/// An icon whose only text is the number on its badge.
fn is_counted_icon(node: Node) -> bool {
    let is_count =
        |piece: &Piece| piece.part == Part::Aside && piece.text.trim_end_matches('+').parse::<u16>().is_ok();
    matches!(&pieces(node, 2)[..], [only] if is_count(only)) && !icons::clues(node).is_empty()
}

/// A label's text, without the choice of a select widget inside it.
fn label_of(label: Node) -> String {
    if label.subtree().any(super::pieces::is_chooser) { plain_text(label) } else { text::label_text(label) }
}

fn placeholder(node: Node) -> Option<String> {
    // A select widget shows its choice as the placeholder while it is open.
    let shows_choice = node.ancestors().take(5).any(super::pieces::is_select);
    let given =
        node.attribute("placeholder").or(node.attribute("aria-placeholder")).filter(|_| !shows_choice)?;
    tokens(given).iter().any(|word| !among(PROMPTS, word)).then(|| tidy(given))
}

/// The text without badges. A small number in an element of its own, after words, is a badge too.
fn stem(node: Node) -> String {
    let is_badge = |each: Node| {
        let is_count =
            |text: &str| text.trim().trim_end_matches('+').parse::<u16>().is_ok_and(|count| count < 1000);
        let is_set_apart =
            each.attribute("class").is_some() || !each.has(Flag::Inline) || among("sup small", each.tag());
        each != node
            && (stable::is_a(each, "badge count counter pill")
                || (is_set_apart && is_count(&text::visible_text(each))))
    };
    let is_plain =
        |each: &Node| each.is_visible() && !each.ancestors().take_while(|outer| *outer != node).any(is_badge);
    let texts: Vec<_> =
        node.subtree().filter(|each| !each.is_element() && is_plain(each)).filter_map(Node::text).collect();
    tidy(&texts.join(" "))
}

fn form_submitted_only_by(node: Node<'_>) -> Option<Node<'_>> {
    let submits = |each: &Node| match each.tag() {
        "button" => !matches!(each.attribute("type"), Some("button" | "reset")),
        _ => matches!(each.input_type(), "submit" | "image"),
    };
    let form = node.ancestors().find(|each| each.tag() == "form").filter(|_| submits(&node));
    form.filter(|form| form.subtree().filter(submits).all(|each| each == node || !each.is_visible()))
}

fn is_listed(node: Node) -> bool {
    node.lineage().take(3).any(|each| {
        matches!(each.tag(), "li" | "td")
            || among("option treeitem listitem gridcell", role(each))
            || stable::is_a(each, "option")
    })
}
