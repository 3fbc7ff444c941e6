//! Turns the elements of a page into evidence. Recording and replay look at a page in the same way.

pub mod calendar;
pub mod captions;
pub mod element;
mod icons;
pub mod keys;
pub mod layers;
pub mod lines;
pub mod pieces;
pub mod rows;
mod sections;
pub mod stable;
mod tables;
mod trees;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use cuecast_protocol::{Cell, Clue, ClueKind, ElementKind, Evidence, Scope, ScopeKind};

use self::calendar::Calendar;
use self::rows::Row;
use self::tables::Table;
use crate::aria::Names;
use crate::dom::{Dom, Node};
use crate::role::role;
use crate::structure::rows::SplitRows;

const PATH_STEPS: usize = 6;
/// A place further along than this says nothing, and counting it would take a pass over every sibling.
const MAX_COUNTED_SIBLINGS: usize = 30;

/// A page, with what has been worked out about it, so that a thousand buttons in one table cost one reading of it.
pub struct Page<'a> {
    pub dom: &'a Dom,
    pub names: &'a Names,
    known: Known<'a>,
}

#[derive(Default)]
struct Known<'a> {
    rows: Memo<Option<Rc<Row<'a>>>>,
    tables: Memo<Rc<Table<'a>>>,
    split_rows: OnceCell<SplitRows<'a>>,
    flat_trees: Memo<Rc<Vec<(Node<'a>, Node<'a>)>>>,
    calendars: Memo<Option<Rc<Calendar<'a>>>>,
    layers: Memo<Option<ScopeKind>>,
    layer_scopes: Memo<Rc<Scope>>,
    panels: Memo<String>,
    chosen_tabs: Memo<Option<Node<'a>>>,
    headings: OnceCell<Vec<(Node<'a>, u8)>>,
    /// The element of each visible text, from the top of the page down.
    text_holders: OnceCell<Vec<Node<'a>>>,
    short_texts: OnceCell<HashSet<&'a str>>,
    has_form_for_new_tab: OnceCell<bool>,
    /// Each element that points at another, with that other.
    references: OnceCell<Vec<(Node<'a>, Node<'a>)>>,
}

impl<'a> Page<'a> {
    pub fn new(dom: &'a Dom, names: &'a Names) -> Self {
        Self { dom, names, known: Known::default() }
    }

    /// What is quick to see: what it is and what it is called.
    pub fn glance(&self, node: Node<'a>, kind: ElementKind) -> Evidence {
        Evidence {
            kind,
            tag: node.tag().to_owned(),
            role: role(node).to_owned(),
            name: self.name(node, kind),
            language: self.language().to_owned(),
            ..Evidence::default()
        }
    }

    /// Everything that it is in, each with all its texts.
    pub fn scopes(&self, node: Node<'a>) -> Vec<Scope> {
        let mut scopes = Vec::new();
        match self.month(node) {
            Some(month) => scopes.push(Scope::new(ScopeKind::Month, vec![month.into()])),
            None => {
                scopes.extend(self.day(node).map(|day| Scope::new(ScopeKind::Day, vec![day.into()])));
                scopes.extend(self.rows_around(node).iter().map(|row| row.scope()));
            }
        }
        let branch: Vec<_> = self.branch(node).into_iter().map(Cell::from).collect();
        scopes.extend((!branch.is_empty()).then(|| Scope::new(ScopeKind::Branch, branch)));
        scopes.extend(self.layer_scope(node).as_deref().cloned());
        scopes
    }

    /// Adds its clues, path and box to what a glance gave.
    pub fn examine(&self, node: Node<'a>, evidence: &mut Evidence) {
        evidence.clues = self.own_clues(node, evidence.kind, &evidence.name);
        evidence.clues.extend(self.section_clues(node));
        // In a row, the text nearby is the row's own changing data.
        if !evidence
            .scopes
            .iter()
            .any(|scope| matches!(scope.kind, ScopeKind::Row | ScopeKind::Month | ScopeKind::Day))
        {
            let near = captions::near(node).map(|piece| crate::text::shorten(&piece.text, 48));
            evidence.clues.extend(near.map(|text| Clue(ClueKind::Near, text)));
        }
        evidence.path = path(node);
        let (rect, [right, down]) = (node.rect(), self.dom.scroll);
        evidence.bounds =
            [rect.x + right, rect.y + down, rect.width, rect.height].map(|length| length as i32);
    }

    pub fn has_headers(&self, row: Node<'a>) -> bool {
        !self.table(row).headers.is_empty()
    }

    pub fn headers(&self, row: Node<'a>) -> Vec<String> {
        self.table(row).headers.clone()
    }

    pub fn split_rows(&self) -> &SplitRows<'a> {
        self.known.split_rows.get_or_init(|| SplitRows::new(self.dom))
    }

    fn table(&self, row: Node<'a>) -> Rc<Table<'a>> {
        let table = tables::table_of(row);
        self.known.tables.get(table, || Rc::new(Table::read(table)))
    }

    fn language(&self) -> &'a str {
        let tag = self.dom.root().attribute("lang").unwrap_or_default();
        tag.split('-').next().filter(|language| language.len() <= 3).unwrap_or_default()
    }
}

fn path(node: Node) -> String {
    let step = |each: Node| match pieces::before(each, MAX_COUNTED_SIBLINGS)
        .filter(|other| other.tag() == each.tag())
        .count()
    {
        0 => each.tag().to_owned(),
        earlier => format!("{}{}", each.tag(), earlier + 1),
    };
    let mut steps: Vec<_> =
        node.lineage().take(PATH_STEPS).take_while(|each| each.tag() != "body").map(step).collect();
    steps.reverse();
    steps.join("/")
}

/// What has been worked out for each node.
struct Memo<T>(RefCell<(HashMap<usize, usize>, Vec<T>)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Memo<T> {
    fn get(&self, node: Node, work_out: impl FnOnce() -> T) -> T {
        let known = self.0.borrow().0.get(&node.index()).copied();
        if let Some(slot) = known {
            return self.0.borrow().1[slot].clone();
        }
        let value = work_out();
        // One kind of map for every kind of value keeps the wasm small.
        let (slots, values) = &mut *self.0.borrow_mut();
        slots.insert(node.index(), values.len());
        values.push(value.clone());
        value
    }
}
