use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::aria::Names;
use crate::test_page;

fn frame(number: u32, parent: Option<(u32, Handle)>, html: &str) -> FrameOutline {
    let dom = test_page::page(html);
    FrameOutline { number, parent, outline: outline(dom.root(), &Names::new(&dom)) }
}

fn first_page(html: &str) -> String {
    page(&[frame(0, None, html)], None).unwrap().outline
}

fn all_pages(html: &str) -> Vec<String> {
    let frames = [frame(0, None, html)];
    let next = |before: &Page| Some(page(&frames, Some(before.next_cursor.as_ref()?)).unwrap());
    std::iter::successors(page(&frames, None).ok(), next).map(|each| each.outline).collect()
}

fn escaped_bytes(outline: &str) -> usize {
    serde_json::to_string(outline).unwrap().len()
}

/// Without the numbers of its refs.
fn shape(html: &str) -> String {
    first_page(html)
        .split("[f0e")
        .map(|part| part.trim_start_matches(char::is_numeric))
        .collect::<Vec<_>>()
        .join("[")
}

#[test]
fn a_flat_tree_shows_its_depths_and_its_drawn_checkboxes() {
    let item = |indent, state, name| {
        format!(
            "<div class=tree-node style=padding-left:{indent}px><span class='tree-checkbox {state}'></span><span>{name}</span></div>"
        )
    };
    let html = format!("<div>{}{}</div>", item(0, "", "East"), item(24, "is-checked", "Sales"));
    assert_eq!(
        shape(&html),
        "item [] level=1: checkbox [] \"East\"\nitem [] level=2: checkbox [] checked \"Sales\""
    );
}

#[test]
fn a_virtual_list_says_how_many_items_it_has_and_a_grid_gives_refs_to_its_cells() {
    let list = "<div role=listbox><div role=option aria-setsize=900>Oslo</div></div>";
    assert_eq!(shape(list), "listbox [] items=900 drawn=1\n option \"Oslo\" []");
    let grid = "<div role=grid aria-rowcount=300><div role=row><div role=gridcell>Tea</div><div role=gridcell></div></div></div>";
    assert_eq!(shape(grid), "grid [] rows=300 drawn=1\n row []: \"Tea\" [] | cell []");
}

#[test]
fn the_days_of_a_calendar_have_refs() {
    let week: String = (8..15).map(|day| format!("<td>{day}")).collect();
    assert!(shape(&format!("<table><tr>{week}</table>")).contains(r#""8" [] | "9" []"#));
}

#[test]
fn an_outline_has_a_line_for_each_control_with_its_value_and_states() {
    let html = "<h1>Parts</h1><form><label>Town<input value=Oslo required></label>\
        <label><input type=checkbox checked>Gift</label><select aria-label=Size><option>S<option>M</select>\
        <button disabled><i class='fa fa-trash'></i></button></form>\
        <p>Net <b>12</b></p><p hidden>No</p><div style='cursor:pointer'><b>Copy</b></div>";
    let expected = r#"heading "Parts" [f0e3]
form [f0e5]
 textbox "Town" [f0e8] value="Oslo" required
 checkbox "Gift" [f0e10] checked
 combobox "Size" [f0e12] value="S" options="S","M"
 button [f0e17] icon="fa-trash" disabled
"Net 12" [f0e19]
clickable "Copy" [f0e25]"#;
    assert_eq!(first_page(html), expected);
}

#[test]
fn a_row_is_one_line_with_the_refs_of_its_controls() {
    let expected = "table [f0e3] rows=1\n row [f0e5]: \"Nails\" |  | link \"Edit\" [f0e10]";
    assert_eq!(first_page("<table><tr><td>Nails<td><td><a href=#>Edit</a></table>"), expected);
}

#[test]
fn a_long_table_is_paged_after_the_dialog_the_viewport_and_the_controls() {
    let rows: String =
        (0..1000).map(|row| format!("<tr><td>第{row}号客户<td><button>编辑</button>")).collect();
    let pages = all_pages(&format!(
        "<table>{rows}</table><button>下一页</button><dialog open><p>确定吗</p></dialog>"
    ));
    for expected in ["确定吗", "第0号", "下一页"] {
        assert!(pages[0].contains(expected), "{expected}");
    }
    assert!(pages.iter().all(|outline| escaped_bytes(outline) <= 7000 && outline.starts_with("table")));
    let rows: Vec<_> =
        pages.iter().flat_map(|outline| outline.lines()).filter(|line| line.contains("编辑")).collect();
    assert_eq!((rows.len(), rows.iter().collect::<HashSet<_>>().len()), (1000, 1000));
}

#[test]
fn a_frames_outline_stands_beneath_its_iframe_with_refs_of_its_own() {
    let frames = [
        frame(0, None, "<iframe title=Card></iframe><p>After</p>"),
        frame(3, Some((0, Handle(3))), "<button>Pay</button>"),
    ];
    let expected = "iframe \"Card\" [f0e3]\n button \"Pay\" [f3e3]\n\"After\" [f0e4]";
    assert_eq!(page(&frames, None).unwrap().outline, expected);
}

#[test]
fn a_pages_text_cannot_pass_for_a_line_or_a_ref() {
    assert_eq!(first_page("<p>a\"\nbutton \u{1}7\u{1}</p>"), r#""a\" button 7" [f0e3]"#);
}

#[test]
fn a_wrong_cursor_says_what_to_do() {
    let frames = [frame(0, None, "<p>One</p>")];
    assert!(page(&frames, Some("next")).unwrap_err().to_string().contains("pass the last `next_cursor`"));
    assert!(page(&frames, Some("l40")).unwrap_err().to_string().contains("ask again without a cursor"));
}

#[test]
fn a_ref_names_its_frame_and_element() {
    assert_eq!(parse_reference(&reference(3, Handle(12))), Some((3, Handle(12))));
    for malformed in ["", "e12", "f3", "f3e", "f+3e1", "f3e1x", "f1e99999999999"] {
        assert_eq!(parse_reference(malformed), None, "{malformed}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn any_page_is_cut_into_bounded_pages_that_lose_no_button(
        parts in prop::collection::vec("<nav>|<li>|<table><tr><td>|</table>|<div role=treeitem>|</div>|<h2>|<p>[\"\\\\密]{300}", 0..60),
    ) {
        let html: String = parts.iter().enumerate().map(|(at, part)| format!("{part}<button>b{at}</button>")).collect();
        let pages = all_pages(&html);
        prop_assert!(pages.iter().all(|outline| escaped_bytes(outline) <= 7000));
        for at in 0..parts.len() {
            let button = format!("button \"b{at}\"");
            prop_assert!(pages.iter().any(|outline| outline.contains(&button)), "{}", button);
        }
    }
}

#[test]
fn a_name_that_is_only_a_placeholder_is_marked() {
    assert_eq!(shape("<input placeholder=Tea>"), r#"textbox "Tea" [] name_is_placeholder"#);
    assert_eq!(shape("<input placeholder=Tea aria-label=Tea>"), r#"textbox "Tea" []"#);
    assert_eq!(
        shape("<label>Name <input placeholder=Tea></label>"),
        r#"textbox "Name" [] placeholder="Tea""#
    );
}

#[test]
fn a_splash_screen_is_told_from_an_app() {
    let menu = "<button>Go</button>".repeat(5);
    for (html, expected) in [
        ("<div id=root></div>".to_owned(), Readiness::Blank),
        ("<h1>Depot</h1><p>Loading...</p>".to_owned(), Readiness::Blank),
        ("<p>正在加载资源</p>".to_owned(), Readiness::Blank),
        (format!("{menu}<p>Loading</p>"), Readiness::Busy),
        (format!("{menu}<p>Loading dock</p>"), Readiness::Drawn),
        ("<p>Done</p>".to_owned(), Readiness::Drawn),
    ] {
        assert_eq!(readiness(&[frame(0, None, &html)]), expected, "{html}");
    }
}

#[test]
fn changes_are_bounded_and_say_when_they_are_cut() {
    let long = [frame(0, None, &"<p>A line of the new page</p>".repeat(500))];
    assert_eq!(changes(&long, &long), Changes::default());
    let Changes { appeared, is_cut, gone } = changes(&[frame(1, None, "<button>Open</button>")], &long);
    assert!(is_cut && escaped_bytes(&appeared) <= 5000);
    assert_eq!(gone, [r#"button "Open""#]);
}
