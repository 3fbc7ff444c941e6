//! Dialogs, popups and lists that render only a part.

use super::{exact, heals, record, stops};
use crate::aria::Names;
use crate::locator::locate;
use crate::question::{Healing, Located, Purpose};
use crate::test_page::{marked, page};

fn dialog(title: &str, question: &str, it: &str) -> String {
    format!(
        "<button>OK</button><div role=dialog><h2>{title}</h2><p>{question}</p><button {it}>OK</button></div>"
    )
}

#[test]
fn inside_and_outside_a_dialog_are_different_places() {
    assert_eq!(stops(&dialog("Rename", "", "it"), "<button>OK</button>"), r#"no dialog "Rename" is open"#);
    stops("<button it>OK</button>", "<dialog open><button>OK</button></dialog>");
    exact(
        &dialog("Rename", "", "it"),
        "<button>OK</button><div class=modal style=position:fixed><div class=modal-title>Rename</div><button it>OK</button></div>",
    );
}

#[test]
fn another_dialog_is_not_the_recorded_one() {
    stops(&dialog("Rename", "", "it"), &dialog("Delete workspace", "", ""));
    stops(&dialog("Edit Alder", "", "it"), &dialog("Edit Birch", "", ""));
    stops(&dialog("Confirm", "Delete Alder?", "it"), &dialog("Confirm", "Delete Birch?", ""));
    stops(&dialog("Confirm", "Delete this file?", "it"), &dialog("Confirm", "Delete all files?", ""));
    stops(&dialog("Confirm", "Archive this file?", "it"), &dialog("Confirm", "Delete this file?", ""));
    stops(&dialog("提示", "确定删除张三吗？", "it"), &dialog("提示", "确定删除李四吗？", ""));
    exact(
        &dialog("Confirm", "Delete Alder?", "it"),
        &dialog("Confirm", "Do you really want to delete Alder?", "it"),
    );
    assert!(
        heals(&dialog("Add user", "", "it"), &dialog("New member", "", "it"))
            .contains("its dialog is now called")
    );
}

#[test]
fn an_option_belongs_to_the_select_that_opened_it() {
    let selects = |open: &str, tie: &str, it: &str| {
        format!(
            "<label>Fruit <input role=combobox {tie}=fruit></label><label>Juice <input role=combobox {tie}=juice></label>
            <div class=dropdown style=position:absolute><div id={open}></div><div><div {it} style=cursor:pointer>Pear</div></div></div>"
        )
    };
    let before = selects("juice", "aria-controls", "it");
    assert_eq!(record(&before, &Purpose::Pointer).to_string(), r#"the text "Pear" in the popup of "Juice""#);
    exact(&before, &selects("juice", "aria-owns", "it"));
    exact(&before, &selects("juice", "data-for", "it"));
    assert_eq!(stops(&before, &selects("fruit", "aria-controls", "")), r#"no popup of "Juice" is open"#);
    stops(&before, "<a href=#>Pear</a>");
}

#[test]
fn a_rows_menu_belongs_to_its_row() {
    let rows = |open: &str, it: &str| {
        format!(
            "<table><tr><td>Alder<td><button aria-controls=a>More</button><tr><td>Birch<td><button aria-controls=b>More</button></table>
            <div role=menu id={open} style=position:absolute><div {it} role=menuitem>Remove</div></div>"
        )
    };
    stops(&rows("b", "it"), &rows("a", ""));
}

#[test]
fn a_list_that_renders_only_a_part_is_named_for_scrolling() {
    let list = |height: u32, items: &str| {
        format!(
            "<div class=pane style='overflow:auto;height:40px' IT><div style=height:{height}px>{items}</div></div>"
        )
    };
    let evidence =
        record(&list(9000, "<div>Part 71</div><div it>Part 72</div>").replace("IT", ""), &Purpose::Pointer);
    let scroller_of = |height| {
        let dom =
            page(&list(height, "<div>Part 1</div><div>Part 2</div><div>Part 3</div>").replace("IT", "it"));
        let Located::Missing { scroller, .. } =
            locate(&dom, &Names::new(&dom), &evidence, Healing::ByRequest)
        else {
            panic!("found")
        };
        scroller.map(|handle| handle == marked(&dom).handle())
    };
    assert_eq!(scroller_of(9000), Some(true));
    assert_eq!(scroller_of(60), None);
}

#[test]
fn a_failure_lists_candidates_with_reasons_and_healing_can_be_off() {
    let evidence = record("<button it>Save</button>", &Purpose::Pointer);
    let dom = page("<button>Update</button><button>Save all</button>");
    let Located::Missing { finding, candidates, .. } =
        locate(&dom, &Names::new(&dom), &evidence, Healing::Off)
    else {
        panic!("found")
    };
    assert_eq!(finding.to_string(), r#""Save" is now "Update", and healing is off"#);
    assert_eq!(candidates[1].description.to_string(), r#"the button "Save all""#);
    assert_eq!(
        candidates[1].rejected.as_ref().unwrap().to_string(),
        r#""Save all" is wider, narrower or the opposite"#
    );
}
