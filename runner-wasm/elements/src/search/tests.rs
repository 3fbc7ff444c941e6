use super::*;
use crate::test_page::page;

fn role(role: &str, name: &str) -> Selector {
    Selector::Role { role: role.into(), name: Some(name.into()).filter(|name: &String| !name.is_empty()) }
}

fn label(label: &str) -> Selector {
    Selector::Label(label.into())
}

fn text(text: &str) -> Selector {
    Selector::Text(text.into())
}

/// The ids of the matches, after `~` if they are not exact; or else the near misses with their reasons.
/// The search is within the element with the id `scope`, if there is one.
fn find_with(html: &str, selector: Selector, has_text: Option<&str>) -> String {
    let dom = page(html);
    let names = Names::new(&dom);
    let within = dom.root().by_id("scope").map(|scope| [scope.handle(), Handle(9999)]);
    let has_text = has_text.map(|text| HasText { text: text.into(), whole_numbers: true });
    let found =
        search(&dom, &names, &selector, has_text.as_ref(), within.as_ref().map(|handles| &handles[..]));
    let id = |node: &Node| node.attribute("id").unwrap_or(node.tag()).to_owned();
    let matches =
        found.nodes.iter().map(|node| format!("{}{}", if found.exact { "" } else { "~" }, id(node)));
    let misses = found.near_misses.iter().map(|(node, reason)| format!("{}: {reason}", id(node)));
    matches.chain(misses).collect::<Vec<_>>().join(", ")
}

fn find(html: &str, selector: Selector) -> String {
    find_with(html, selector, None)
}

#[test]
fn an_exact_name_wins_over_a_normalised_one_and_a_part_of_a_name_is_no_match() {
    let html = "<button id=a>Save</button><button id=b>SAVE</button><button id=c>Save all</button>";
    assert_eq!(find(html, role("button", "Save")), "a");
    assert_eq!(find(html, role("button", "save")), "~a, ~b");
    assert_eq!(find(html, role("button", "")), "a, b, c");
}

#[test]
fn a_name_may_be_given_without_its_icon_or_its_required_mark() {
    assert_eq!(
        find("<button><i role=img aria-label=plus></i>新 增</button>", role("button", "新增")),
        "~button"
    );
    assert_eq!(find("<label before=* after=:>Town<input></label>", role("textbox", "Town")), "~input");
    assert_eq!(
        find("<button aria-label=Close>X</button>", role("button", "X")),
        "button: its name is different"
    );
}

#[test]
fn a_label_is_its_dom_text_and_its_marks_are_forgiven_only_when_nothing_is_exact() {
    assert_eq!(
        find("<label before=* after=:>Town <select><option>Oslo</select></label>", label("Town")),
        "select"
    );
    assert_eq!(find("<label>* 城市：<input></label>", label("城市")), "~input");
    assert_eq!(find("<label>Town:<input id=a></label><input id=b aria-label=Town>", label("Town")), "b");
    assert_eq!(
        find("<p id=t>Town</p><div aria-labelledby=t><input aria-labelledby=t></div>", label("Town")),
        "input"
    );
}

#[test]
fn text_finds_the_innermost_element_with_that_whole_text() {
    assert_eq!(find("<div><p><b>Net</b> total</p></div>", text("Net total")), "p");
    assert_eq!(find("<div><p><b>Net</b></p></div><input type=button value=Net>", text("Net")), "b, input");
}

#[test]
fn placeholders_test_ids_css_and_refs_find_their_elements() {
    let html =
        "<input id=a placeholder='Part no.'><p id=b data-cy=total>1</p><p id=c it>2</p><p it hidden>3</p>";
    assert_eq!(find(html, Selector::Placeholder("part no.".into())), "~a");
    assert_eq!(find(html, Selector::TestId("total".into())), "b");
    assert_eq!(find(html, Selector::Css("p".into())), "c");
    let handle = page(html).root().by_id("b").unwrap().handle();
    assert_eq!(find(html, Selector::Ref(handle.0.to_string())), "b");
}

#[test]
fn a_hidden_toggle_matches_through_its_label_but_a_hidden_text_field_does_not() {
    assert_eq!(find("<label>Scan<input type=file hidden></label>", label("Scan")), "input");
    assert_eq!(
        find("<label>Gift<input type=checkbox style='width:0px'></label>", role("checkbox", "Gift")),
        "input"
    );
    assert_eq!(find("<label>Town<input hidden></label>", label("Town")), "input: it is hidden");
    assert_eq!(find("<label hidden>Gift<input type=checkbox></label>", label("Gift")), "input: it is hidden");
}

#[test]
fn clipped_decoys_do_not_match() {
    for size in ["width:0px;height:0px", "width:1px;height:1px"] {
        let html = format!("<div style='{size};overflow:hidden'><p role=option>Oslo</p></div><b>Oslo</b>");
        assert_eq!(find(&html, text("Oslo")), "b");
    }
}

#[test]
fn has_text_prefers_the_innermost_row() {
    let html = "<table><tr><td>Order 7<table><tr id=line><td>Nails<tr><td>Bolts</table></table>";
    assert_eq!(find_with(html, role("row", ""), Some("Nails")), "line");
    assert_eq!(find_with(html, role("row", ""), Some("NAILS")), "~line");
}

#[test]
fn a_button_in_a_wrapper_with_the_same_role_and_name_is_one_match() {
    assert_eq!(find("<span role=button><button>Attach</button></span>", role("button", "Attach")), "button");
}

#[test]
fn within_keeps_to_the_inside_and_ignores_handles_that_are_gone() {
    let html =
        "<button id=a>Edit</button><p id=scope><button id=b>Edit</button></p><button id=c>Copy</button>";
    assert_eq!(find(html, role("button", "Edit")), "b");
    assert!(find(html, role("button", "Copy")).starts_with("c: it is not inside the `within` target"));
}

#[test]
fn near_misses_come_best_first_with_their_reasons() {
    let html = "<button id=far>Print</button><button id=near>Exports</button><a href=#>Export</a><button id=h hidden>Export</button>";
    let expected =
        "h: it is hidden, near: its name is different, a: its role is link, far: its name is different";
    assert_eq!(find(html, role("button", "Export")), expected);
}
