//! What an element is and what it is called, and the clues in its own attributes.

use cuecast_protocol::{Clue, ClueKind, ElementKind, Evidence, ScopeKind};

use super::pieces::{
    Part, Piece, has_own_text, is_chooser, is_ligature, is_select, pieces, plain_text, tidy,
};
use super::stable::{self, is_chosen};
use super::{Page, captions, icons, keys};
use crate::control::{is_interactive, is_semantic_control};
use crate::dom::{Flag, Node};
use crate::field_kind::field_kind;
use crate::libraries::{Marker, is_a, is_called};
use crate::locator::language::lexicon::List;
use crate::locator::language::terms::tokens;
use crate::locator::language::{fold, same};
use crate::question::FieldKind;
use crate::role::role;
use crate::structure::rows::is_row;
use crate::text;

const MAX_CLASSES: usize = 3;
/// Text in more nodes than this is a region's content, not an element's name.
const MAX_NAMED_NODES: usize = 80;
const MAX_CHOICE_BYTES: usize = 200;

#[derive(Clone, Copy)]
pub enum Trait {
    OnlySubmit,
    /// One of many options or items, whose text is data.
    Listed,
    Danger,
    /// Its name is not the text that it shows.
    Tooltip,
    /// A heading over it has the date of the day on which it was seen.
    DatedToday,
    OpensTab,
}

impl Trait {
    /// As a locator stores it.
    pub fn text(self) -> &'static str {
        match self {
            Self::OnlySubmit => "only submit",
            Self::Listed => "listed",
            Self::Danger => "danger",
            Self::Tooltip => "tooltip",
            Self::DatedToday => "dated today",
            Self::OpensTab => "opens tab",
        }
    }

    pub fn of(self, evidence: &Evidence) -> bool {
        evidence.all(ClueKind::Trait).any(|each| each == self.text())
    }
}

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
            // A select loses its placeholder once it has a choice, and keeps its caption.
            self.placeholder(node).filter(|_| select_around(node).is_none())
        };
        own.or_else(|| self.caption(node, kind))
            .or_else(|| self.placeholder(node))
            .or_else(|| node.attribute("title").map(tidy))
            .unwrap_or_default()
    }

    fn placeholder(&self, node: Node<'a>) -> Option<String> {
        let given = node
            .attribute("placeholder")
            .or(node.attribute("aria-placeholder"))
            .filter(|text| !text.is_empty());
        let text = match select_around(node) {
            // While it is open, a select may show its choice as the placeholder. That is one of its options too.
            Some(select) => {
                given.filter(|text| !self.shows(text)).map(tidy).or_else(|| drawn_placeholder(select))
            }
            None => given.map(tidy),
        };
        text.filter(|text| tokens(text).iter().any(|word| !List::BarePrompts.has(word)))
    }

    /// A script may submit any form of the page.
    fn may_open_tab(&self, node: Node) -> bool {
        let targets_tab =
            |each: Node| each.attribute("target").or(each.attribute("formtarget")) == Some("_blank");
        let has_such_form = || self.dom.elements().any(|each| each.tag() == "form" && targets_tab(each));
        targets_tab(node) || *self.known.has_form_for_new_tab.get_or_init(has_such_form)
    }

    fn shows(&self, text: &str) -> bool {
        let texts = || self.dom.root().subtree().filter_map(Node::text).map(str::trim);
        self.known
            .short_texts
            .get_or_init(|| texts().filter(|text| text.len() <= MAX_CHOICE_BYTES).collect())
            .contains(text.trim())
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
        // An icon font's glyph is in the accessible name, and says nothing.
        if !name.is_empty() && fold(&name).is_empty() {
            return node.attribute("title").map(tidy).unwrap_or_default();
        }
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
        add(ClueKind::Url, url.and_then(|url| stable::url(url, &self.dom.url)).as_deref());
        let has_fixed_value = kind == ElementKind::Toggle || node.tag() == "button";
        let value =
            chosen("value").filter(|value| has_fixed_value && !matches!(*value, "on" | "true" | "false"));
        add(ClueKind::Value, value.or_else(|| Marker::Purpose.words().find_map(chosen)));
        // A password's type changes when it is revealed.
        add(
            ClueKind::Type,
            node.attribute("type").filter(|given| !matches!(*given, "text" | "password" | "button")),
        );
        add(ClueKind::Column, self.column(node).as_deref());
        let classes: Vec<_> = stable::classes(node).collect();
        for class in &classes[classes.len().saturating_sub(MAX_CLASSES)..] {
            add(ClueKind::Class, Some(class));
        }
        match kind {
            ElementKind::Field | ElementKind::Toggle => {
                add(ClueKind::Placeholder, self.placeholder(node).as_deref());
                if self.label(node).is_none() {
                    add(ClueKind::Caption, self.caption(node, kind).as_deref());
                }
            }
            ElementKind::Command | ElementKind::Text if node.subtree().len() <= MAX_NAMED_NODES => {
                add(ClueKind::Stem, Some(stem(node).as_str()).filter(|stem| !same(stem, name)));
                if let Some(form) = form_submitted_only_by(node) {
                    add(ClueKind::Trait, Some(Trait::OnlySubmit.text()));
                    let fields = form.subtree().filter(|each| field_kind(*each).is_some());
                    fields
                        .filter_map(|field| field.attribute("name"))
                        .take(2)
                        .for_each(|name| add(ClueKind::Form, Some(name)));
                }
                add(ClueKind::Trait, is_listed(node).then_some(Trait::Listed.text()));
                add(ClueKind::Trait, is_called(node, Marker::Danger).then_some(Trait::Danger.text()));
                let is_unseen =
                    !name.is_empty() && !same(&text::visible_text(node), name) && self.row(node).is_none();
                add(ClueKind::Trait, is_unseen.then_some(Trait::Tooltip.text()));
                add(ClueKind::Trait, self.may_open_tab(node).then_some(Trait::OpensTab.text()));
                let icon = icons::clues(node);
                add(ClueKind::Shape, colour(node).filter(|_| name.is_empty() && icon.is_empty()));
                clues.extend(icon);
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
            || each.states_role(&["button", "link", "tab", "option"])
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
    if label.subtree().any(is_chooser) { plain_text(label) } else { text::label_text(label) }
}

fn select_around(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().take(5).filter(|each| is_select(*each)).last()
}

/// Element Plus shows a select's choice in the element of its placeholder, which it then no longer calls transparent.
fn drawn_placeholder(select: Node) -> Option<String> {
    let is_choice = |each: Node| {
        each.classes().any(|class| class.ends_with("selected-item"))
            && !each.classes().any(|class| class == "is-transparent")
    };
    let drawn = select
        .subtree()
        .find(|each| is_a(*each, Marker::Placeholder) && each.is_visible() && !is_choice(*each))?;
    Some(tidy(&text::visible_text(drawn)))
}

/// The text without badges. A small number in an element of its own, after words, is a badge too.
fn stem(node: Node) -> String {
    let is_badge = |each: Node| {
        let is_count =
            |text: &str| text.trim().trim_end_matches('+').parse::<u16>().is_ok_and(|count| count < 1000);
        let is_set_apart = each.attribute("class").is_some()
            || !each.has(Flag::Inline)
            || matches!(each.tag(), "sup" | "small");
        each != node && (is_a(each, Marker::Counter) || (is_set_apart && is_count(&text::visible_text(each))))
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

/// A swatch is known by nothing else.
fn colour(node: Node<'_>) -> Option<&str> {
    node.subtree().take(3).find_map(|each| each.extra()?.colour.as_deref())
}

fn is_listed(node: Node) -> bool {
    node.lineage().take(3).any(|each| {
        matches!(each.tag(), "li" | "td")
            || matches!(role(each), "option" | "treeitem" | "listitem" | "gridcell")
            || is_a(each, Marker::Option)
    })
}
