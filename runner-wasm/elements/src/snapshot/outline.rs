//! Writes one frame's outline in a single walk: a line for each control, text and part of the page.

use super::phrase::{self, MAX_TEXT_CHARS};
use super::{REF_MARK, Rank};
use crate::aria::{Names, is_named_from_content, is_nesting_item, role};
use crate::control::{self, field_kind, is_called, is_dismiss_icon, is_icon, is_semantic_control};
use crate::dom::{Edge, Flag, Node};
use crate::text::{self, TextIndex};
use crate::{Outline, OutlineLine, read};

/// A row that would be longer keeps a line for each thing in it.
const MAX_FOLDED_BYTES: usize = 1200;
const MAX_FOLDED_LINES: usize = 60;
const POPUP_WORDS: [&str; 7] = ["dialog", "drawer", "dropdown", "modal", "popover", "popper", "popup"];

/// The roles that always get a line, with their content beneath it.
#[rustfmt::skip]
const PART_ROLES: [&str; 24] = [
    "alert", "alertdialog", "article", "banner", "complementary", "contentinfo", "dialog", "form", "grid", "listbox",
    "main", "menu", "menubar", "navigation", "radiogroup", "region", "search", "status", "table", "tablist",
    "tabpanel", "tooltip", "tree", "treegrid",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Control,
    Text,
    /// A heading or a picture.
    Content,
    Frame,
    /// Groups the lines beneath it, and is dropped if there are none.
    Part,
    /// A part that is folded into one line where that is short enough.
    Record,
}

struct Line<'a> {
    node: Node<'a>,
    kind: Kind,
    depth: usize,
    rank: Rank,
    text: String,
}

/// An element whose line is written, and whose content is still being walked.
#[derive(Clone, Copy)]
struct Open<'a> {
    node: Node<'a>,
    line: usize,
    in_popup: bool,
    /// The line has said the text beneath it.
    says_text: bool,
}

struct Writer<'a, 'n> {
    names: &'n Names,
    texts: TextIndex,
    /// For each node, whether it is in a label or widget that a field's line speaks for.
    spoken_for: Vec<bool>,
    lines: Vec<Line<'a>>,
    open: Vec<Open<'a>>,
    /// Text that has no line yet, and the element that holds all of it.
    run: Option<(Node<'a>, String)>,
}

/// The outline of an element and all that is visible in it. The page must have been masked.
pub fn outline(root: Node, names: &Names) -> Outline {
    let (texts, spoken_for) = (TextIndex::new(root), spoken_for(root, names));
    let mut writer = Writer { names, texts, spoken_for, lines: Vec::new(), open: Vec::new(), run: None };
    for edge in root.edges() {
        match edge {
            Edge::Open(node) if node.is_element() => writer.enter(node),
            Edge::Open(node) => writer.read(node),
            Edge::Close(node) => writer.leave(node),
        }
    }
    writer.end_run();
    if root.tag() == "select" {
        writer.list_options(root);
    }
    let publish = |line: Line| OutlineLine {
        depth: line.depth.try_into().unwrap_or(u16::MAX),
        handle: Some(line.node.handle()),
        rank: line.rank as u8,
        frame: line.kind == Kind::Frame,
        text: line.text,
    };
    Outline { lines: writer.lines.into_iter().map(publish).collect() }
}

fn spoken_for(root: Node, names: &Names) -> Vec<bool> {
    let mut marks = vec![false; root.dom().root().subtree().len()];
    for field in root.subtree().filter(|node| field_kind(*node).is_some() && control::is_shown(*node, names))
    {
        let widget = control::widget_frame(field, names);
        let is_named_otherwise = field.attribute("aria-label").is_some();
        let labels = names.labels(field).into_iter().filter(|_| !is_named_otherwise);
        labels.chain(widget).flat_map(Node::subtree).for_each(|node| marks[node.index()] = true);
    }
    marks
}

impl<'a> Writer<'a, '_> {
    fn says_text(&self) -> bool {
        self.open.last().is_some_and(|open| open.says_text)
    }

    fn read(&mut self, node: Node<'a>) {
        let (Some(text), Some(parent)) = (node.text(), node.parent()) else { return };
        if !node.is_visible() || self.says_text() || self.spoken_for[node.index()] {
            return;
        }
        match &mut self.run {
            Some((holder, run)) => {
                run.push_str(text);
                if phrase::is_readable(text) {
                    *holder = holder.lineage().find(|each| each.contains(node)).unwrap_or(parent);
                }
            }
            None if phrase::is_readable(text) => self.run = Some((parent, text.to_owned())),
            None => {}
        }
    }

    fn end_run(&mut self) {
        if let Some((holder, run)) = self.run.take() {
            let text = format!("{} {}", phrase::quoted(&run, MAX_TEXT_CHARS), phrase::marked_ref(holder));
            self.write(holder, Kind::Text, text);
        }
    }

    fn enter(&mut self, node: Node<'a>) {
        if node.has(Flag::Rendered) && (text::is_block(node) || node.has(Flag::InlineBox)) {
            self.end_run();
        }
        let Some((kind, text, says_text)) = self.classify(node) else { return };
        self.end_run();
        let in_popup = self.open.last().is_some_and(|open| open.in_popup) || is_popup(node);
        let says_text = says_text || (self.says_text() && kind != Kind::Part && !is_nesting_item(node));
        self.write(node, kind, text);
        self.open.push(Open { node, line: self.lines.len() - 1, in_popup, says_text });
    }

    fn leave(&mut self, node: Node<'a>) {
        let is_open = self.open.last().is_some_and(|open| open.node == node);
        if is_open || (node.has(Flag::Rendered) && (text::is_block(node) || node.has(Flag::InlineBox))) {
            self.end_run();
        }
        let Some(Open { line, .. }) = self.open.pop_if(|_| is_open) else { return };
        let (kind, depth) = (self.lines[line].kind, self.lines[line].depth);
        let content = &self.lines[line + 1..];
        let first_rank = content.iter().filter(|each| each.depth == depth + 1).map(|each| each.rank).min();
        match (kind, first_rank) {
            (Kind::Part | Kind::Record, None) => self.lines.truncate(line),
            (Kind::Record, _) if content.len() == 1 && role(node) != "row" => {
                self.lines.swap_remove(line);
                self.lines[line].depth = depth;
            }
            (Kind::Part, Some(rank)) => self.lines[line].rank = rank,
            (Kind::Record, Some(rank)) => {
                self.lines[line].rank = rank;
                self.fold(line);
            }
            _ => {}
        }
    }

    fn write(&mut self, node: Node<'a>, kind: Kind, text: String) {
        let in_popup = self.open.last().is_some_and(|open| open.in_popup);
        let is_control = matches!(kind, Kind::Control | Kind::Frame);
        // The controls of a long table must not push those after it, such as its pager, onto the last page.
        let is_repeated = || self.open.iter().rev().take(4).any(|open| role(open.node) == "row");
        let drawn = if node.is_visible() {
            node
        } else {
            node.ancestors().find(|each| each.is_visible()).unwrap_or(node)
        };
        let rank = match (in_popup, is_in_view(drawn), is_control) {
            (true, true, _) => Rank::PopupInView,
            (true, false, true) if !is_repeated() => Rank::PopupControl,
            (true, false, _) => Rank::Popup,
            (false, true, true) => Rank::ControlInView,
            (false, true, false) => Rank::InView,
            (false, false, true) if !is_repeated() => Rank::Control,
            (false, false, _) => Rank::Rest,
        };
        self.lines.push(Line { node, kind, depth: self.open.len(), rank, text });
    }

    /// The line that an element gets, if any, and whether that says the text in it.
    fn classify(&self, node: Node<'a>) -> Option<(Kind, String, bool)> {
        let role = role(node);
        if is_semantic_control(node) {
            let is_native_option = node.tag() == "option" && !node.is_visible();
            return (!is_native_option && control::is_shown(node, self.names)).then(|| self.control(node));
        }
        // A dialog's element may have no box, when all in it is positioned.
        if !node.is_visible() && !(node.is_displayed() && (PART_ROLES.contains(&role) || role == "row")) {
            return None;
        }
        let name = || self.names.name(node);
        let headed = |kind, word: &str, name: &str| Some((kind, phrase::heading(word, name, node), false));
        match role {
            _ if read::is_frame(node) => headed(Kind::Frame, "iframe", &name()),
            "heading" => Some((Kind::Content, phrase::heading(role, &name(), node), true)),
            "row" => Some((Kind::Record, self.with_states("row", node), false)),
            "table" | "grid" | "treegrid" => {
                let rows =
                    node.subtree().filter(|each| crate::aria::role(*each) == "row" && each.is_visible());
                Some((
                    Kind::Part,
                    format!("{} rows={}", phrase::heading(role, &name(), node), rows.count()),
                    false,
                ))
            }
            _ if PART_ROLES.contains(&role) => {
                headed(Kind::Part, role, &if is_named_from_content(role) { String::new() } else { name() })
            }
            "group" | "list" | "toolbar" if !name().is_empty() => headed(Kind::Part, role, &name()),
            _ if is_popup(node) && !self.open.last().is_some_and(|open| open.in_popup) => {
                headed(Kind::Part, "popup", "")
            }
            _ if node.has(Flag::Scrolls) && node.rect().height > 100.0 && node.tag() != "html" => {
                headed(Kind::Part, "scrollable", "")
            }
            _ => self.classify_plain(node),
        }
    }

    /// An element that has no role to speak of, but may be clickable or a picture.
    fn classify_plain(&self, node: Node<'a>) -> Option<(Kind, String, bool)> {
        let parent = self.open.last().map(|open| (self.lines[open.line].kind, open.node));
        let control = parent.filter(|(kind, _)| *kind == Kind::Control).map(|(_, control)| control);
        let is_in_whole = control.is_some_and(|control| role(control) != "treeitem");
        let is_accessory = is_dismiss_icon(node)
            && !control.is_some_and(|control| is_dismiss_icon(control) || role(control) == "button");
        if (is_in_whole || self.spoken_for[node.index()]) && !is_accessory {
            return None;
        }
        let is_clickable =
            control::is_interactive(node) && (!self.says_text() || self.texts.of(node).is_empty());
        if is_accessory || is_clickable || (is_icon(node) && node.has(Flag::PointerCursor)) {
            if control::count_parts(node) > 1 || node.subtree().any(is_semantic_control) {
                return Some((Kind::Record, self.with_states("clickable", node), false));
            }
            let text = self.texts.of(node);
            return Some((Kind::Control, phrase::control("clickable", text, node, self.names), true));
        }
        let name = || self.names.name(node);
        match role(node) {
            "listitem" => Some((Kind::Record, self.with_states("listitem", node), false)),
            "img" if !name().is_empty() && !self.says_text() => {
                Some((Kind::Content, phrase::heading("img", &name(), node), true))
            }
            "progressbar" | "meter" => {
                Some((Kind::Content, phrase::control(role(node), &name(), node, self.names), false))
            }
            _ => None,
        }
    }

    fn control(&self, node: Node<'a>) -> (Kind, String, bool) {
        let (word, name) = match role(node) {
            "" if node.has(Flag::Editable) => ("editor", self.names.name(node)),
            "" => ("clickable", self.texts.of(node).to_owned()),
            role => (role, self.names.name(node)),
        };
        let says_text = name.chars().count() <= phrase::MAX_NAME_CHARS;
        (Kind::Control, phrase::control(word, &name, node, self.names), says_text)
    }

    fn with_states(&self, word: &str, node: Node) -> String {
        phrase::states(node, self.names)
            .fold(phrase::heading(word, "", node), |text, state| text + " " + state)
    }

    /// Moves the lines beneath a row, a list item or a card into its own.
    fn fold(&mut self, line: usize) {
        let (record, content) = (self.lines[line].node, &self.lines[line + 1..]);
        let is_nested = |each: &Line| {
            each.kind == Kind::Frame || (each.kind == Kind::Record && role(each.node) == role(record))
        };
        if content.len() > MAX_FOLDED_LINES || content.iter().any(is_nested) {
            return;
        }
        // A text's ref is worth its bytes only where that text may be what is pressed.
        let word = |each: &Line| match each.text.rsplit_once(&format!(" [{REF_MARK}")) {
            Some((text, _)) if each.kind == Kind::Text && !each.node.has(Flag::PointerCursor) => {
                text.to_owned()
            }
            _ => each.text.clone(),
        };
        let words_in = |part: Node| {
            let lines = content.iter().filter(|each| part.contains(each.node) && each.kind != Kind::Part);
            lines.map(word).collect::<Vec<_>>().join(" ")
        };
        let cells: Vec<_> =
            record.child_elements().filter(|cell| cell.is_visible()).take(MAX_FOLDED_LINES).collect();
        let is_in_cells = role(record) == "row"
            && content.iter().all(|each| cells.iter().any(|cell| cell.contains(each.node)));
        let folded = if is_in_cells {
            cells.into_iter().map(words_in).collect::<Vec<_>>().join(" | ")
        } else {
            words_in(record)
        };
        if folded.len() <= MAX_FOLDED_BYTES {
            self.lines.truncate(line + 1);
            self.lines[line].text.extend([": ", &folded]);
        }
    }

    /// A select's own line names only its first options.
    fn list_options(&mut self, select: Node<'a>) {
        for option in select.subtree().filter(|node| node.tag() == "option" && !node.is_visible()) {
            let text = format!("option {}", phrase::quoted(&text::option_label(option), MAX_TEXT_CHARS));
            self.lines.push(Line { node: option, kind: Kind::Text, depth: 1, rank: Rank::Rest, text });
        }
    }
}

fn is_popup(node: Node) -> bool {
    let floats = || node.lineage().take(4).any(|each| each.has(Flag::Floating) && !each.has(Flag::Fixed));
    match role(node) {
        "dialog" | "alertdialog" | "alert" => true,
        "listbox" | "menu" | "tooltip" => floats(),
        _ => node.has(Flag::Floating) && is_called(node, &POPUP_WORDS),
    }
}

fn is_in_view(node: Node) -> bool {
    let ([width, height], rect) = (node.dom().viewport, node.rect());
    rect.x < width && rect.y < height && rect.x + rect.width > 0.0 && rect.y + rect.height > 0.0
}
