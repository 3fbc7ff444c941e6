//! Writes one frame's outline in a single walk: a line for each control, text and part of the page.

use std::collections::HashMap;

use super::Rank;
use super::folding::{self, Cells};
use super::phrase::{self, MAX_TEXT_CHARS};
use crate::aria::Names;
use crate::control::{self, is_called, is_dismiss_icon, is_icon, is_semantic_control};
use crate::dom::{Edge, Flag, Node};
use crate::field_kind::field_kind;
use crate::libraries::Marker;
use crate::question::{Outline, OutlineLine};
use crate::read;
use crate::role::{is_named_from_content, is_nesting_item, role};
use crate::structure::rows::SplitRows;
use crate::structure::trees;
use crate::text::{self, TextIndex};

/// The roles that always get a line, with their content beneath it.
#[rustfmt::skip]
const PART_ROLES: [&str; 24] = [
    "alert", "alertdialog", "article", "banner", "complementary", "contentinfo", "dialog", "form", "grid", "listbox",
    "main", "menu", "menubar", "navigation", "radiogroup", "region", "search", "status", "table", "tablist",
    "tabpanel", "tooltip", "tree", "treegrid",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Control,
    Text,
    /// A heading or an image.
    Content,
    Frame,
    /// Groups the lines beneath it, and is dropped if there are none.
    Part,
    /// A part that is folded into one line where that is short enough.
    Record,
}

pub(super) struct Line<'a> {
    pub node: Node<'a>,
    pub kind: Kind,
    pub depth: usize,
    pub rank: Rank,
    pub text: String,
    /// What was beneath a row, a list item or a card, once that is folded into its line.
    pub cells: Cells<'a>,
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
    split_rows: SplitRows<'a>,
    /// The items of each flat tree with their parents, by the tree's index.
    flat_trees: HashMap<usize, Vec<(Node<'a>, Node<'a>)>>,
    lines: Vec<Line<'a>>,
    open: Vec<Open<'a>>,
    /// Text that has no line yet, and the element that holds all of it.
    run: Option<(Node<'a>, String)>,
}

/// The outline of an element and all that is visible in it. The page must have been masked.
pub fn outline(root: Node, names: &Names) -> Outline {
    let (texts, spoken_for) = (TextIndex::new(root), spoken_for(root, names));
    let (split_rows, (flat_trees, lines, open, run)) = (SplitRows::new(root.dom()), Default::default());
    let mut writer = Writer { names, texts, spoken_for, split_rows, flat_trees, lines, open, run };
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
    folding::join_split_rows(&mut writer.lines, &writer.split_rows);
    let publish = |line: Line| OutlineLine {
        depth: line.depth.try_into().unwrap_or(u16::MAX),
        iframe: (line.kind == Kind::Frame).then(|| line.node.handle()),
        rank: line.rank as u8,
        text: folding::whole_text(&line),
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
        let level = if node.is_visible() { self.flat_level(node) } else { None };
        let as_item = || level.map(|_| (Kind::Record, phrase::heading("item", "", node), false));
        let Some((kind, mut text, says_text)) = self.classify(node).or_else(as_item) else { return };
        text.extend(level.map(|level| format!(" level={level}")));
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
            (Kind::Record, _) if content.len() == 1 && role(node) != "row" && !trees::is_item(node) => {
                self.lines.swap_remove(line);
                self.lines[line].depth = depth;
            }
            (Kind::Part, Some(rank)) => self.lines[line].rank = rank,
            (Kind::Record, Some(rank)) => {
                self.lines[line].rank = rank;
                folding::fold(&mut self.lines, line);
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
        self.lines.push(Line { node, kind, depth: self.open.len(), rank, text, cells: Vec::new() });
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
        let sized =
            |size| Some((Kind::Part, format!("{} {size}", phrase::heading(role, &name(), node)), false));
        match role {
            _ if read::is_frame(node) => headed(Kind::Frame, "iframe", &name()),
            "heading" => Some((Kind::Content, phrase::heading(role, &name(), node), true)),
            "row" => Some((Kind::Record, self.with_states("row", node), false)),
            "table" | "grid" | "treegrid" => sized(self.size_of_table(node)),
            "listbox" | "tree" | "menu" | "list" | "feed" if size_of_list(node).is_some() => {
                sized(size_of_list(node)?)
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

    /// An element that has no role to speak of, but may be clickable or an image.
    fn classify_plain(&self, node: Node<'a>) -> Option<(Kind, String, bool)> {
        let parent = self.open.last().map(|open| (self.lines[open.line].kind, open.node));
        let control = parent.filter(|(kind, _)| *kind == Kind::Control).map(|(_, control)| control);
        let is_in_whole = control.is_some_and(|control| role(control) != "treeitem");
        let is_accessory = is_dismiss_icon(node)
            && !control.is_some_and(|control| is_dismiss_icon(control) || role(control) == "button");
        if (is_in_whole || self.spoken_for[node.index()]) && !is_accessory {
            return None;
        }
        if let Some(is_checked) = control::drawn_checkbox(node) {
            let text = phrase::heading("checkbox", self.texts.of(node), node);
            return Some((Kind::Control, text + if is_checked { " checked" } else { "" }, true));
        }
        let is_clickable =
            control::is_interactive(node) && (!self.says_text() || self.texts.of(node).is_empty());
        if is_accessory || is_clickable || (is_icon(node) && node.has(Flag::PointerCursor)) {
            if control::count_parts(node) > 1
                || node
                    .subtree()
                    .any(|each| is_semantic_control(each) || control::drawn_checkbox(each).is_some())
            {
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

    /// How deep an item of a flat tree lies, counted from 1. Those of a nested tree show it by their lines' indents.
    fn flat_level(&mut self, item: Node<'a>) -> Option<usize> {
        let list = trees::flat_list(item).filter(|_| trees::is_item(item))?;
        let parents = self.flat_trees.entry(list.index()).or_insert_with(|| trees::flat_parents(list));
        let stated = item.attribute("aria-level").and_then(|level| level.parse().ok());
        let counted =
            || std::iter::successors(Some(item), |each| trees::parent_among(parents, *each)).count();
        (!parents.is_empty()).then(|| stated.unwrap_or_else(counted))
    }

    /// How many rows a table has, of which a virtual one draws only some.
    fn size_of_table(&self, table: Node<'a>) -> String {
        let rows = table.subtree().filter(|each| role(*each) == "row" && each.is_visible());
        let is_first_in_table = |row: &Node<'a>| {
            !self
                .split_rows
                .parts(*row)
                .iter()
                .any(|part| part.index() < row.index() && table.contains(*part))
        };
        let drawn = rows.filter(is_first_in_table).count();
        match table.attribute("aria-rowcount").and_then(|count| count.parse::<usize>().ok()) {
            Some(stated) if stated > drawn => format!("rows={stated} drawn={drawn}"),
            _ => format!("rows={drawn}"),
        }
    }

    /// A select's own line names only its first options.
    fn list_options(&mut self, select: Node<'a>) {
        for option in select.subtree().filter(|node| node.tag() == "option" && !node.is_visible()) {
            let text = format!("option {}", phrase::quoted(&text::option_label(option), MAX_TEXT_CHARS));
            self.lines.push(Line {
                node: option,
                kind: Kind::Text,
                depth: 1,
                rank: Rank::Rest,
                text,
                cells: Vec::new(),
            });
        }
    }
}

/// For a virtual list whose items say how many there are. In a tree they count only their own siblings.
fn size_of_list(list: Node) -> Option<String> {
    let items = || list.subtree().filter(|each| each.attribute("aria-setsize").is_some());
    let stated: usize = items().next()?.attribute("aria-setsize")?.parse().ok()?;
    let drawn = items().count();
    (stated > drawn).then(|| format!("items={stated} drawn={drawn}"))
}

fn is_popup(node: Node) -> bool {
    let floats = || node.lineage().take(4).any(|each| each.has(Flag::Floating) && !each.has(Flag::Fixed));
    match role(node) {
        "dialog" | "alertdialog" | "alert" => true,
        "listbox" | "menu" | "tooltip" => floats(),
        _ => node.has(Flag::Floating) && (is_called(node, Marker::Popup) || is_called(node, Marker::Dialog)),
    }
}

fn is_in_view(node: Node) -> bool {
    let ([width, height], rect) = (node.dom().viewport, node.rect());
    rect.x < width && rect.y < height && rect.x + rect.width > 0.0 && rect.y + rect.height > 0.0
}
