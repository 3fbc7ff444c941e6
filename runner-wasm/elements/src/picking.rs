//! What lies around an element that a person has pointed at: its parent, and the rows of its table or list.

use crate::dom::{Dom, Handle, Node};
use crate::libraries::Marker;
use crate::locator::stable;
use crate::structure::rows::is_row;

/// How far above its rows a table may have the id or class that tells it from others.
const MAX_WRAPPERS: usize = 10;

/// The rows of one table, or the items of one list.
pub struct Rows {
    pub handles: Vec<Handle>,
    /// CSS selectors that may match just those rows, the most lasting first. Only a browser can say which does.
    pub selectors: Vec<String>,
}

/// The nearest element around it that is more than a wrapper of the same size. Never the page itself.
pub fn parent(dom: &Dom, handle: Handle) -> Option<Handle> {
    let node = dom.by_handle(handle)?;
    let mut around = node.ancestors().take_while(|each| !matches!(each.tag(), "body" | "html" | ""));
    around.find(|each| each.is_visible() && each.rect() != node.rect()).map(Node::handle)
}

/// Those of the row or item that the element is in, or else of the first one in it. Header rows are none.
pub fn rows(dom: &Dom, handle: Handle) -> Option<Rows> {
    let node = dom.by_handle(handle)?;
    let row = node.lineage().chain(node.subtree()).find(|each| is_data_row(*each))?;
    let list = row.parent()?;
    let rows: Vec<_> =
        list.child_elements().filter(|each| each.tag() == row.tag() && is_data_row(*each)).collect();
    // A library gives its "No data" row another class.
    let shared =
        plain_classes(row).find(|class| rows.iter().all(|each| each.classes().any(|own| own == *class)));
    let class = shared.map(|class| format!(".{class}")).unwrap_or_default();
    let without_header = if row.tag() == "tr" { ":has(> td)" } else { "" };
    let own = format!("{} > {}{class}{without_header}", list.tag(), row.tag());

    let wrappers = || list.lineage().take(MAX_WRAPPERS);
    let scoped = |wrapper: Node, mark: String| {
        if wrapper == list { own.replacen(" >", &format!("{mark} >"), 1) } else { format!("{mark} {own}") }
    };
    let by_id = wrappers().filter_map(|each| Some(scoped(each, id_of(each)?)));
    let by_class =
        wrappers().filter_map(|each| Some(scoped(each, format!(".{}", plain_classes(each).next()?))));
    let selectors = by_id.chain([own.clone()]).chain(by_class).collect();
    Some(Rows { handles: rows.into_iter().map(Node::handle).collect(), selectors })
}

fn is_data_row(node: Node) -> bool {
    let is_header = |cell: Node| cell.tag() == "th" || cell.states_role(&["columnheader"]);
    let is_item = node.tag() == "li" || node.states_role(&["listitem"]);
    node.is_visible() && (is_item || (is_row(node) && !node.child_elements().all(is_header)))
}

/// It needs no escaping in CSS.
fn is_plain(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|each| each.is_alphanumeric() || "-_".contains(each))
}

fn plain_classes(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.classes().filter(|&class| is_plain(class) && stable::lasting_class(class) == Some(class))
}

fn id_of(node: Node) -> Option<String> {
    let is_test_id =
        |&(name, id): &(&str, &str)| Marker::TestId.has_word(name) && stable::is_chosen(id) && is_plain(id);
    let test_id = node.attributes().find(is_test_id).map(|(name, id)| format!("[{name}=\"{id}\"]"));
    test_id.or_else(|| stable::id(node).filter(|id| is_plain(id)).map(|id| format!("#{id}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_page::page;

    #[test]
    fn a_cell_or_its_table_gives_the_data_rows_and_ways_to_find_them() {
        let dom = page(
            "<div class=orders><table id=open><tr><th>Name<tr class=record><td id=cell>Fir<tr class='record odd'><td>Yew\
             <tr hidden><td>Ash</table></div><ul id=menu><li id=item>Home</ul><p id=note>Note",
        );
        let rows_of = |id| rows(&dom, dom.root().by_id(id).unwrap().handle());
        for id in ["cell", "open"] {
            let Rows { handles, selectors } = rows_of(id).unwrap();
            assert_eq!(handles.len(), 2);
            let own = "tbody > tr.record:has(> td)";
            assert_eq!(selectors, [format!("#open {own}"), own.into(), format!(".orders {own}")]);
        }
        assert_eq!(rows_of("item").unwrap().selectors[0], "ul#menu > li");
        assert!(rows_of("note").is_none());
    }

    #[test]
    fn the_parent_of_a_cell_is_its_row_and_the_page_is_no_parent() {
        let dom = page("<table><tr id=row><td id=cell>Fir<td>3</table><p id=note>Note");
        let handle = |id| dom.root().by_id(id).unwrap().handle();
        assert_eq!(parent(&dom, handle("cell")), Some(handle("row")));
        assert_eq!(parent(&dom, handle("note")), None);
    }
}
