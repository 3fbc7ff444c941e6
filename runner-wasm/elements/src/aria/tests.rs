use super::*;
use crate::role::*;
use crate::test_page::{marked, page};

fn name(html: &str) -> String {
    let dom = page(html);
    Names::new(&dom).name(marked(&dom))
}

#[test]
fn a_role_comes_from_the_first_known_token_or_else_from_the_tag() {
    for (html, expected) in [
        ("<div it role='toggle SWITCH checkbox'>", "switch"),
        ("<a it href=#>", "link"),
        ("<a it>", ""),
        ("<input it type=unknown>", "textbox"),
        ("<input it list=l><datalist id=l></datalist>", "combobox"),
        ("<select it size=4>", "listbox"),
        ("<img it alt=''>", ""),
        ("<button it role=none>", "button"),
        ("<article><header it>", ""),
        ("<section it aria-label=Totals>", "region"),
        ("<table role=presentation><tr it><td>", ""),
        ("<table role=grid><tr><td it>", "gridcell"),
        ("<table><tr><th it><td>", "rowheader"),
        ("<table><thead><tr><td><th it>", "columnheader"),
    ] {
        assert_eq!(role(marked(&page(html))), expected, "{html}");
    }
}

#[test]
fn the_sources_of_a_name_are_tried_in_the_order_of_the_specification() {
    let label = "<p id=p>Referenced</p><label for=f>Label</label>";
    let field = |attributes: &str| format!("<input it id=f placeholder=Hint {attributes}>");
    assert_eq!(name(&format!("{label}{}", field("aria-label=Stated aria-labelledby=p"))), "Referenced");
    assert_eq!(name(&format!("{label}{}", field("aria-label=Stated aria-labelledby=absent"))), "Stated");
    assert_eq!(name(&format!("{label}{}", field("aria-label=' ' title=Tip"))), "Label");
    assert_eq!(name(&field("title=Tip")), "Tip");
    assert_eq!(name(&field("")), "Hint");
}

#[test]
fn content_names_a_button_with_its_images_and_generated_text_but_not_what_is_hidden() {
    let content = "<img alt=New> in<b>voice</b><i hidden>x</i><i aria-hidden=true>y</i><div>now</div>";
    assert_eq!(name(&format!("<button it before='+ '>{content}</button>")), "+ New invoice now");
    assert_eq!(name("<nav it>Not named by its content</nav>"), "");
}

#[test]
fn a_hidden_element_that_is_referenced_gives_all_its_text() {
    assert_eq!(
        name("<input it aria-labelledby='a b'><p id=a hidden>Due <b hidden>date</b><p id=b>UTC"),
        "Due date UTC"
    );
}

#[test]
fn a_control_inside_a_label_gives_its_value() {
    let html = "<label><input it type=checkbox>Keep <input value=3> <select><option>days<option selected>weeks</select>";
    assert_eq!(name(html), "Keep 3 weeks");
}

#[test]
fn a_password_is_never_part_of_a_name() {
    for field in ["type=password", "name=user_pwd", "autocomplete=one-time-code"] {
        assert_eq!(name(&format!("<table><tr it><td>PIN<td><input {field} value=4711></table>")), "PIN");
    }
}

#[test]
fn an_open_tree_item_is_not_named_by_the_items_beneath_it() {
    assert_eq!(name("<li it role=treeitem>Depot<ul role=group><li role=treeitem>Bay</ul>"), "Depot");
}

#[test]
fn circular_references_end() {
    assert_eq!(
        name(
            "<button it id=a aria-labelledby=b aria-owns=a>A</button><p id=b aria-labelledby=a aria-owns=b>B"
        ),
        "B"
    );
}

#[test]
fn a_label_belongs_to_the_control_that_it_names_or_else_to_the_first_that_it_holds() {
    let dom =
        page("<label for=b>One <input></label><label>Two <input type=hidden><input it id=b><input></label>");
    let labels = Names::new(&dom).label_texts(marked(&dom));
    assert_eq!(labels, ["One", "Two"]);
}
