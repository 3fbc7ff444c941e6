//! Descriptions whose long lists were pruned.

use super::super::{filter_text, locate_in_pruned};
use super::*;

const WHOLE: &str =
    "<table><tr><td>Fern<td><button>Water</button><tr><td>Moss<td><button it>Water</button></table>";

fn is_trusted(recorded_on: &str, part: &str) -> bool {
    let dom = page(part);
    let found = locate_in_pruned(&dom, &Names::new(&dom), &record(recorded_on, &Purpose::Pointer));
    found.inspect(|control| assert_eq!(control.handle, marked(&dom).handle())).is_some()
}

#[test]
fn the_focus_is_the_key_of_the_record_or_else_the_name() {
    let focus = |html| filter_text(&record(html, &Purpose::Pointer)).map(str::to_owned);
    assert_eq!(focus(WHOLE).as_deref(), Some("Moss"));
    assert_eq!(focus("<button it>保存</button>").as_deref(), Some("保存"));
    assert_eq!(focus("<button>Save</button><button it>Save</button>"), None);
    assert_eq!(focus("<div role=menu style=position:absolute><div role=menuitem it>Save</div></div>"), None);
}

#[test]
fn an_exact_match_among_samples_is_trusted() {
    let part = "<table><tbody pruned><tr sample><td>Fern<td><button>Water</button>\
                <tr><td>Moss<td><button it>Water</button></table>";
    assert!(is_trusted(WHOLE, part));
    assert!(!is_trusted(WHOLE, &part.replace("Water", "Water now")));
}

#[test]
fn a_match_in_a_sample_may_have_twins_that_were_left_out() {
    assert!(!is_trusted(
        WHOLE,
        "<table><tbody pruned><tr sample><td>Moss<td><button it>Water</button></table>"
    ));
}

#[test]
fn a_match_whose_own_row_was_pruned_is_not_trusted() {
    assert!(!is_trusted(
        WHOLE,
        "<table><tr><td>Moss<td><button it>Water</button><td><ul pruned></ul></table>"
    ));
}
