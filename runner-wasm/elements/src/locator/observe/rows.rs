//! The rows, list items and cards around an element.

use std::rc::Rc;

use cuecast_protocol::{Cell, ElementKind, Scope, ScopeKind};

use super::Page;
use super::element::is_part_of_control;
use super::pieces::{Part, Piece, after, before, pieces, tidy};
use super::{stable, tables, trees};
use crate::aria::is_credential;
use crate::control::is_interactive;
use crate::dom::{Flag, Node};
use crate::libraries::{Marker, is_a};
use crate::locator::language::cells::{CellKind, cell_kind, cell_kind_of_text, without_changing_tail};
use crate::locator::language::terms::is_command;
use crate::locator::language::{has_digit, same};
use crate::structure::rows::is_row;
use crate::structure::trees::is_item as is_tree_item;

const MAX_ITEM_NODES: usize = 600;
const MAX_ITEM_PIECES: usize = 16;
/// A block with more texts than this is a part of the page, not one record.
const MAX_BLOCK_PIECES: usize = 8;
const LEAST_PHOTO_SIDE: f64 = 32.0;
const MAX_LEVELS: usize = 4;
#[rustfmt::skip]
const NEVER_ITEMS: [&str; 20] = [
    "html", "body", "main", "nav", "header", "footer", "aside", "dialog", "table", "thead", "tbody", "tfoot", "td", "th",
    "ul", "ol", "dl", "label", "select", "fieldset",
];

/// One text of a row.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub cell: Cell,
    pub holder: Node<'a>,
    pub part: Part,
}

/// Something around an element that may be one record.
pub struct Row<'a> {
    pub node: Node<'a>,
    pub kind: ScopeKind,
    pub entries: Vec<Entry<'a>>,
}

impl<'a> Entry<'a> {
    pub fn new(piece: Piece<'a>, column: &str, place: usize) -> Self {
        let text = without_changing_tail(&piece.text).to_owned();
        Self { cell: Cell { text, column: column.to_owned(), place }, holder: piece.holder, part: piece.part }
    }

    pub fn kind(&self) -> CellKind {
        match (self.part, cell_kind(&self.cell)) {
            (Part::Control, CellKind::Words | CellKind::State) if self.is_action() => CellKind::Blank,
            (Part::Aside, kind) => kind.min(CellKind::State),
            (_, kind) => kind,
        }
    }

    /// A link whose URL has a number in it, and whose text is then the record's name.
    pub fn links_to_record(&self) -> bool {
        let url = self.holder.lineage().take(3).find_map(|each| each.attribute("href"));
        let path = url.and_then(|url| stable::url(url, &self.holder.dom().url));
        path.is_some_and(|path| has_digit(&path)) && !is_command(&self.cell.text)
    }

    /// A link such as "Edit", as against one that is the record's name.
    fn is_action(&self) -> bool {
        let is_button = self.holder.lineage().take(3).any(|each| each.tag() == "button");
        is_command(&self.cell.text)
            && (is_button || crate::locator::language::terms::is_common(&self.cell.text))
    }
}

impl Row<'_> {
    /// With every text, for a recorded key to be looked up in.
    pub fn scope(&self) -> Scope {
        let is_data =
            |entry: &&Entry| self.kind == ScopeKind::Row || entry.part != Part::Aside || !self.has_name();
        let cells = self.entries.iter().filter(is_data).map(|entry| entry.cell.clone());
        Scope { width: self.width(), ..Scope::new(self.kind, cells.collect()) }
    }

    pub fn width(&self) -> usize {
        self.entries.last().map_or(0, |last| last.cell.place + 1)
    }

    pub fn is_typed(&self) -> bool {
        self.entries.iter().any(|entry| entry.holder.tag() == "input")
    }

    fn has_name(&self) -> bool {
        self.entries.iter().any(|entry| entry.kind().identifies())
    }
}

impl<'a> Page<'a> {
    /// Innermost first, from the element itself up to its dialog or popup.
    pub fn rows_around(&self, node: Node<'a>) -> Vec<Rc<Row<'a>>> {
        let mut rows = self.rows_with_typed(node);
        rows.retain(|row| !row.is_typed() || self.kind(node) != ElementKind::Field);
        rows
    }

    /// Also those that are known only by what a field holds. For another field that may change at any step.
    pub fn rows_with_typed(&self, node: Node<'a>) -> Vec<Rc<Row<'a>>> {
        let mut found: Vec<Rc<Row>> = Vec::new();
        let mut takes_blocks = true;
        for each in node.lineage().take_while(|each| self.layer(*each).is_none()) {
            if let Some(row) = self.row(each).filter(|row| takes_blocks || row.kind != ScopeKind::Block) {
                // What a lone element says is its name, and no identity beyond that.
                let says_more = row
                    .entries
                    .iter()
                    .any(|entry| !node.contains(entry.holder) && !entry.cell.text.is_empty());
                if says_more
                    || (row.kind != ScopeKind::Block && row.entries.len() > 1)
                    || row.kind == ScopeKind::Row
                {
                    takes_blocks &= row.kind == ScopeKind::Block && !has_sibling_like(each);
                    found.push(row);
                }
            }
            // The items above a tree item are its branch.
            if found.len() == MAX_LEVELS || trees::is_nested_item(each) {
                break;
            }
        }
        found
    }

    pub fn row(&self, node: Node<'a>) -> Option<Rc<Row<'a>>> {
        self.known.rows.get(node, || self.read_row(node).map(Rc::new))
    }

    /// The other rows of the same table or list.
    pub fn peers(&self, row: &Row<'a>) -> Vec<Rc<Row<'a>>> {
        let nodes: Vec<_> = if is_row(row.node) {
            // One table may hold every part of its rows.
            let is_alike =
                |each: &Node| !self.split_rows().is_split(row.node) || each.rect().x == row.node.rect().x;
            self.table(row.node).rows.iter().map(|each| each.node).filter(is_alike).collect()
        } else {
            let outer = outermost_wrapper(row.node);
            let siblings = outer.parent().into_iter().flat_map(Node::child_elements);
            siblings
                .filter_map(|each| each.subtree().take(8).find(|inner| self.row(*inner).is_some()))
                .collect()
        };
        let others =
            nodes.into_iter().filter(|each| !each.contains(row.node)).filter_map(|each| self.row(each));
        others.filter(|other| other.kind == row.kind).collect()
    }

    fn read_row(&self, node: Node<'a>) -> Option<Row<'a>> {
        if is_row(node) {
            return self.read_table_row(node);
        }
        let size = node.subtree().len();
        let is_listed = is_listed(node);
        if size < 3
            || NEVER_ITEMS.contains(&node.tag())
            || tables::is_cell(node)
            || (size > MAX_ITEM_NODES && !is_listed)
        {
            return None;
        }
        // Of wrappers around the same content, a list item or else the innermost stands for all.
        let is_wrapper = only_child(node).is_some();
        let is_wrapped = node
            .lineage()
            .take_while(|each| outermost_wrapper(node).contains(*each))
            .skip(1)
            .any(self::is_listed);
        if !is_listed && (is_wrapper || is_wrapped) {
            return None;
        }
        let mut found = pieces(node, MAX_ITEM_PIECES);
        found.retain(|piece| !trees::is_in_child_item(piece.holder, node));
        let mut entries: Vec<_> =
            found.into_iter().enumerate().map(|(place, piece)| Entry::new(piece, "", place)).collect();
        if is_listed {
            add_unwritten_name(node, &mut entries);
        }
        let kind = match () {
            () if is_listed => ScopeKind::Item,
            () if is_repeated(outermost_wrapper(node)) => ScopeKind::Card,
            () if entries.len() <= MAX_BLOCK_PIECES && node.tag() != "form" => ScopeKind::Block,
            () => return None,
        };
        // In a strip of actions, a link that the lexicon does not know is still no record's name.
        let is_strip = kind != ScopeKind::Item
            && entries.iter().all(|entry| entry.part == Part::Control && !entry.links_to_record())
            && (kind == ScopeKind::Block
                || entries.first().is_some_and(|first| first.holder.tag() == "button"));
        let least = if kind == ScopeKind::Block { CellKind::Number } else { CellKind::Measure };
        (!is_strip && entries.iter().any(|entry| entry.kind() >= least)).then_some(Row {
            node,
            kind,
            entries,
        })
    }

    fn read_table_row(&self, node: Node<'a>) -> Option<Row<'a>> {
        let table = self.table(node);
        let index = table.row(node)?;
        let mut entries = self.entries_across(node);
        let has_name = entries
            .iter()
            .any(|entry| entry.part != Part::Control && cell_kind_of_text(&entry.cell.text).identifies());
        // A row that opens beneath another, across its columns, says more about that one.
        let spans_table = node.child_elements().any(tables::spans_columns)
            && node
                .child_elements()
                .all(|cell| tables::spans_columns(cell) || cell.children().next().is_none());
        let above = index.checked_sub(1).map(|above| table.rows[above].node).filter(|above| {
            above.child_elements().count() > node.child_elements().count()
                && node.parent().is_some_and(|group| group.tag() != "tfoot")
        });
        if let Some(above) = above.filter(|_| spans_table && !has_name) {
            entries = self.entries_across(above);
        }
        add_unwritten_name(node, &mut entries);
        entries
            .iter()
            .any(|entry| {
                entry.part != Part::Control && !entry.cell.text.is_empty() || entry.kind() > CellKind::Blank
            })
            .then_some(Row { node, kind: ScopeKind::Row, entries })
    }

    /// The texts of a row and of its parts in other tables. A fixed column is often a copy, which is read once.
    fn entries_across(&self, row: Node<'a>) -> Vec<Entry<'a>> {
        let mut entries: Vec<Entry> = Vec::new();
        for part in self.split_rows().parts(row) {
            let table = self.table(part);
            let own = table.row(part).map_or(&[][..], |index| &table.rows[index].entries);
            let is_copy = |entry: &Entry, other: &Entry| {
                other.cell.text == entry.cell.text && other.cell.column == entry.cell.column
            };
            let new: Vec<_> = own
                .iter()
                .filter(|entry| !entries.iter().any(|other| is_copy(entry, other)))
                .cloned()
                .collect();
            entries.extend(new);
        }
        entries
    }
}

/// A row with no name in its text may have one in an image or a field.
fn add_unwritten_name<'a>(row: Node<'a>, entries: &mut Vec<Entry<'a>>) {
    if entries.iter().any(|entry| {
        entry.part != Part::Control && entry.kind() > CellKind::State || entry.kind().identifies()
    }) {
        return;
    }
    let name = |holder: Node<'a>| {
        let text = match holder.input_type() {
            "text" | "email" if !is_credential(holder) && holder.attribute("role").is_none() => {
                holder.value()
            }
            _ => holder.attribute("alt").filter(|_| !is_part_of_control(holder) && !is_interactive(holder)),
        };
        let text = text.filter(|text| cell_kind_of_text(text) >= CellKind::Words && !is_command(text))?;
        Some(Entry::new(Piece { text: tidy(text), holder, part: Part::Plain }, "", 0))
    };
    let shown = || row.subtree().take(MAX_ITEM_NODES).filter(|each| each.is_visible());
    entries.splice(..0, shown().find_map(name).or_else(|| shown().find_map(image_name)));
}

/// A person knows a photo by what it shows, for which its file stands. An icon says nothing of its row.
fn image_name(image: Node<'_>) -> Option<Entry<'_>> {
    let is_photo = image.tag() == "img" && image.rect().width.min(image.rect().height) >= LEAST_PHOTO_SIDE;
    let source = image
        .attribute("src")
        .filter(|source| is_photo && !source.starts_with("data:") && !source.starts_with("blob:"))?;
    let file = source.split(['?', '#']).next()?.rsplit('/').next().filter(|file| !file.is_empty())?;
    Some(Entry::new(Piece { text: tidy(file), holder: image, part: Part::Plain }, "", 0))
}

pub fn is_listed(node: Node) -> bool {
    let is_item = matches!(node.tag(), "li" | "article")
        || node.states_role(&["listitem", "article", "option", "treeitem"])
        || is_tree_item(node);
    let is_menu = |each: Node| {
        each.tag() == "nav" || each.states_role(&["navigation", "menu", "menubar", "tablist", "toolbar"])
    };
    is_item && (is_tree_item(node) || !node.ancestors().take(4).any(is_menu))
}

fn only_child(node: Node<'_>) -> Option<Node<'_>> {
    let mut shown = node.children().filter(|child| child.has(Flag::Rendered) || child.is_filled_text());
    shown.next().filter(|first| first.is_element() && shown.next().is_none() && first.subtree().len() >= 3)
}

fn outermost_wrapper(node: Node<'_>) -> Node<'_> {
    let wrappers = node
        .ancestors()
        .take(4)
        .take_while(|each| only_child(*each).is_some() && !NEVER_ITEMS.contains(&each.tag()));
    wrappers.last().unwrap_or(node)
}

fn neighbours(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    before(node, 2).chain(after(node, 2)).filter(move |each| each.tag() == node.tag())
}

/// Whether a sibling is built as this element is.
fn is_repeated(node: Node) -> bool {
    let class = stable::classes(node).next();
    let is_hinted = is_a(node, Marker::Card);
    neighbours(node).filter(|other| stable::classes(*other).next() == class).any(|other| {
        let is_built_alike = node.child_elements().map(Node::tag).eq(other.child_elements().map(Node::tag));
        let has_controls = node.subtree().skip(1).any(is_interactive);
        is_hinted || shares_control(node, other) || (is_built_alike && (class.is_some() || !has_controls))
    })
}

fn has_sibling_like(node: Node) -> bool {
    let first = |each: Node<'_>| each.child_elements().next().map(|child| child.tag().to_owned());
    let outer = outermost_wrapper(node);
    neighbours(outer)
        .any(|other| other.attribute("class") == outer.attribute("class") && first(other) == first(outer))
}

fn shares_control(one: Node, other: Node) -> bool {
    let controls = |each: Node| -> Vec<String> {
        let found =
            each.subtree().skip(1).take(MAX_ITEM_NODES).filter(|inner| is_interactive(*inner)).take(6);
        found.map(|control| format!("{} {}", control.tag(), super::pieces::plain_text(control))).collect()
    };
    let theirs = controls(other);
    controls(one).iter().any(|own| theirs.iter().any(|their| same(own, their)))
}
