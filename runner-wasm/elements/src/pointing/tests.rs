use cuecast_protocol::Rect;

use super::*;
use crate::dom::{Dom, Handle};
use crate::test_page::page;

fn id(dom: &Dom, id: &str) -> Handle {
    dom.root().by_id(id).unwrap().handle()
}

/// The triggers for a press on `#it`, after stops of (element, entered, time) and with elements shown at times.
fn triggers(
    html: &str,
    stops: &[(&str, &str, f64)],
    shown: &[(&str, f64)],
    pressed_before: Option<&str>,
) -> Vec<String> {
    let dom = page(html);
    let trail = Trail {
        stops: stops
            .iter()
            .map(|&(on, entered, at)| Stop {
                handle: id(&dom, on),
                entered: id(&dom, entered),
                at,
                moved: true,
            })
            .collect(),
        shown: shown.iter().map(|&(name, at)| (id(&dom, name), at)).collect(),
        pressed_before: pressed_before.map(|name| id(&dom, name)),
    };
    let name = |hover: Hover| dom.by_handle(hover.trigger).unwrap().attribute("id").unwrap().to_owned();
    hovers(&dom, id(&dom, "it"), &trail).into_iter().map(name).collect()
}

const MENU: &str = r#"<p id=far>Title</p><p>One</p><p>Two</p><p>Three</p><div><button id=more>More</button></div>
    <div id=menu style="position: absolute"><button id=export>Export</button></div>
    <div id=formats style="position: absolute"><button id=it>CSV</button></div>"#;

#[test]
fn nested_menus_need_each_of_their_hovers_in_order() {
    let stops = [
        ("far", "far", 10.0),
        ("more", "more", 100.0),
        ("export", "menu", 900.0),
        ("it", "formats", 1_500.0),
    ];
    assert_eq!(triggers(MENU, &stops, &[("menu", 250.0), ("formats", 1_000.0)], None), ["more", "export"]);
}

#[test]
fn what_came_long_after_far_away_or_by_a_click_needs_no_hover() {
    let after = |stop, at, before| triggers(MENU, &[(stop, stop, 100.0)], &[("formats", at)], before);
    assert_eq!(after("export", 200.0, None), ["export"]);
    assert!(after("export", 9_000.0, None).is_empty());
    assert!(after("far", 200.0, None).is_empty());
    assert!(after("export", 200.0, Some("export")).is_empty());
}

#[test]
fn a_rows_action_needs_the_row_even_where_it_was_drawn_under_the_pointer() {
    let table = |others: &str| {
        format!(
            r#"<table id=table><tr><td>Fir<td><button style="{others}">Edit</button>
            <tr id=row><td id=cell>Ash<td><button id=it>Edit</button></table>"#
        )
    };
    let (hiding, plain) = (table("visibility: hidden"), table(""));
    assert_eq!(triggers(&hiding, &[("cell", "row", 100.0)], &[("it", 120.0)], None), ["row"]);
    assert_eq!(triggers(&hiding, &[], &[], None), ["row"]);
    assert!(triggers(&hiding, &[], &[], Some("cell")).is_empty());
    assert!(triggers(&plain, &[("cell", "row", 100.0)], &[("table", 120.0)], None).is_empty());
}

#[test]
fn a_drag_ends_on_what_was_there_before_the_list_sorted_itself() {
    let dom = page("<ul id=list><li id=first>One<li>Two<li id=last>Three</ul>");
    let Rect { x, y, .. } = dom.by_handle(id(&dom, "last")).unwrap().rect();
    let under = [id(&dom, "first"), id(&dom, "list")];
    let place = drop_place(&dom, under[0], [x + 5.0, y + 10.0], &under, Rect::default());
    assert_eq!(place, Some(DropTarget { destination: id(&dom, "last"), at: None }));
}

#[test]
fn a_sliders_handle_ends_at_a_place_on_its_track() {
    let dom = page(
        r#"<div id=track style="width: 400px"><span id=it role=slider style="width: 20px">o</span></div>"#,
    );
    let start = dom.by_handle(id(&dom, "it")).unwrap().rect();
    let track = dom.by_handle(id(&dom, "track")).unwrap().rect();
    let ended = Rect { x: track.x + 300.0 - start.width / 2.0, ..start };
    let place = drop_place(&dom, id(&dom, "it"), [900.0, 500.0], &[], ended);
    assert_eq!(place, Some(DropTarget { destination: id(&dom, "track"), at: Some([750, 500]) }));
}
