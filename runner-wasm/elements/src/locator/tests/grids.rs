//! Records whose texts and controls no one element holds, and twins that only their order tells apart.

use super::records::{each, table};
use super::{Outcome, exact, record, replay, stops};
use crate::aria::Names;
use crate::locator::{identify, locate};
use crate::question::{Healing, Located, Purpose};
use crate::test_page::{marked, page};

fn at(left: usize, content: &str) -> String {
    format!("<div at='{left} 100' style='width:300px'>{content}</div>")
}

/// As [`super::records::LAYOUTS`], with the name and the button in different containers.
pub const SPLIT_LAYOUTS: [fn(&[&str]) -> String; 4] = [
    |rows| {
        let part = |left, cell: fn(Vec<&str>, &str) -> String| {
            at(left, &format!("<table>{}</table>", each(rows, cell)))
        };
        let (ticks, names) = (
            part(0, |_, _| "<tr><td><input type=checkbox>".into()),
            part(100, |cells, _| format!("<tr><td>{}", cells.join("<td>"))),
        );
        format!(
            "<div>{names}<div>{ticks}{}</div></div>",
            part(600, |_, it| format!("<tr><td><button {it}>Remove</button>"))
        )
    },
    |rows| {
        let names =
            each(rows, |cells, _| format!("<div role=row><div role=gridcell>{}</div></div>", cells[0]));
        let buttons = each(rows, |_, it| {
            format!("<div role=row><div role=gridcell><button {it}>Remove</button></div></div>")
        });
        format!("<div role=grid>{}{}</div>", at(0, &names), at(600, &buttons))
    },
    |rows| {
        let cells = each(rows, |cells, it| {
            format!(
                "<tr><td colspan=1>{}<td colspan=1><button {it}>Remove</button>",
                cells.join("<td colspan=1>")
            )
        });
        format!("<table>{cells}</table>")
    },
    |rows| {
        let names = each(rows, |cells, _| format!("<div>{}</div>", cells[0]));
        at(0, &names) + &at(600, &each(rows, |_, it| format!("<div><button {it}>Remove</button></div>")))
    },
];

#[test]
fn a_row_is_followed_across_its_parts() {
    for draw in SPLIT_LAYOUTS {
        let before = draw(&["Alder|Oslo", "*Birch|Oslo", "Cedar|Rome"]);
        exact(&before, &draw(&["Elm|Oslo", "Alder|Oslo", "Cedar|Rome", "*Birch|Oslo"]));
        stops(&before, &draw(&["Alder|Oslo", "Beech|Oslo", "Cedar|Rome"]));
        let days = draw(&["2031-03-01|$1.00", "*2031-03-02|$2.00", "2031-03-03|$3.00"]);
        exact(&days, &draw(&["*2031-03-02|$2.00", "2031-03-03|$3.00"]));
        stops(&days, &draw(&["2031-03-01|$1.00", "2031-03-03|$3.00", "2031-03-04|$4.00"]));
    }
}

#[test]
fn two_tables_side_by_side_keep_their_own_rows() {
    let draw = |left: &[&str], right: &[&str]| {
        let own = |table: String| table.replace("<tr>", "<tr style=width:300px>");
        format!("<div>{}{}</div>", at(0, &own(table("Name", left))), at(600, &own(table("City", right))))
    };
    exact(&draw(&["Alder", "Birch"], &["Oslo", "*Rome"]), &draw(&["Birch", "Alder"], &["Oslo", "*Rome"]));
}

#[test]
fn long_names_are_compared_whole() {
    for length in [130, 700] {
        let draw = |lot: &str| table("", &[&format!("*{}, lot {lot}", "supply ".repeat(length / 7))]);
        stops(&draw("A"), &draw("B").replace(" it>", ">"));
    }
}

#[test]
fn a_row_without_text_is_known_by_its_photo_or_by_its_group() {
    let photos = |rows: &[&str]| {
        each(rows, |cells, it| {
            format!(
                "<li><img src=/p/{}.jpg style='width:64px;height:64px'><button {it}>Remove</button>",
                cells[0]
            )
        })
    };
    let groups = |rows: &[&str]| {
        each(rows, |cells, it| {
            format!(
                "<div>{}</div><div style=padding-left:24px><span>Sales</span><button {it}>Remove</button></div>",
                cells[0]
            )
        })
    };
    for draw in [photos, groups] {
        exact(&draw(&["East", "*West"]), &draw(&["*West", "East"]));
        stops(&draw(&["East", "*West"]), &draw(&["East", "North"]));
    }
}

#[test]
fn a_flat_tree_may_wrap_its_items() {
    let draw = |parents: &[&str]| {
        let item = |indent: usize, label: &str, it: &str| {
            format!(
                "<div class=x-tree-node-wrapper><div class=x-tree-node style=padding-left:{indent}px><span {it} role=checkbox></span><span>{label}</span></div></div>"
            )
        };
        format!("<div>{}</div>", each(parents, |cells, it| item(0, cells[0], "") + &item(24, "Sales", it)))
    };
    exact(&draw(&["East", "*West"]), &draw(&["*West", "East"]));
    stops(&draw(&["East", "*West"]), &draw(&["East", "North"]));
}

#[test]
fn a_field_is_known_by_what_another_of_its_row_holds() {
    let draw = |rows: &[&str]| {
        format!(
            "<table>{}</table>",
            each(rows, |cells, it| format!("<tr><td><input value={}><td><input {it} type=number>", cells[0]))
        )
    };
    exact(&draw(&["Alder", "*Birch"]), &draw(&["*Birch", "Alder"]));
    stops(&draw(&["Alder", "*Birch"]), &draw(&["Alder", "Cedar"]));
}

#[test]
fn order_never_decides_between_records() {
    for html in [
        table("", &["Borax|York", "*Borax|York"]),
        "<ul><li><canvas></canvas><button>Remove</button><li><canvas></canvas><button it>Remove</button></ul>".into(),
        "<div><button>Remove</button></div><div><button it>Remove</button></div>".into(),
        "<table><tr><td>Borax<td><input><tr><td>Borax<td><input it></table>".into(),
    ] {
        let dom = page(&html);
        let evidence = identify(marked(&dom), &Names::new(&dom), &Purpose::Pointer);
        assert_eq!(replay(&evidence, &html, &Purpose::Pointer), Outcome::Ambiguous, "{html}");
    }
}

#[test]
fn order_decides_within_a_widget_among_blank_rows_and_around_a_form() {
    for html in [
        "<div><i class=star onclick=x></i><i it class=star onclick=x></i><i class=star onclick=x></i></div>",
        "<table><tr><td><input><td><button>Remove</button><tr><td><input it><td><button>Remove</button></table>",
        "<table><tr><td><input><td><button>Remove</button><tr><td><input><td><button it>Remove</button></table>",
        "<form><div><button>Save</button></div><input name=a><div><button it>Save</button></div></form>",
    ] {
        record(html, &Purpose::Pointer);
    }
}

/// A month that begins on the first day of a week. `cell` draws each day.
fn calendar(caption: &str, cell: impl Fn(usize) -> String) -> String {
    let days: String =
        (1..=31).map(|day| format!("{}{}", if day % 7 == 1 { "<tr>" } else { "" }, cell(day))).collect();
    format!(
        "<div><div><button class=prev-year>«</button><button id=earlier>‹</button><span>{caption}</span>\
         <button id=later aria-label=下个月></button><button aria-label=后一年></button></div><table>{days}</table></div>\
         <button>Next</button>"
    )
}

#[test]
fn an_event_is_known_by_its_day() {
    for attribute in ["data-date", "data-other"] {
        let draw = |on: usize, it: &str| {
            calendar("March 2031", |day| {
                let event = if day == on { format!("<a {it} href=#>Stocktake</a>") } else { String::new() };
                format!("<td {attribute}=2031-03-{day:02} style=width:150px><span>{day}</span>{event}")
            })
        };
        assert_eq!(
            record(&draw(9, "it"), &Purpose::Pointer).to_string(),
            r#"the link "Stocktake" on 2031-03-09"#
        );
        stops(&draw(9, "it"), &draw(11, ""));
    }
}

#[test]
fn a_calendar_on_another_month_offers_the_button_that_turns_it() {
    let draw = |caption| {
        calendar(caption, |day| format!("<td><span {}>{day}</span>", if day == 15 { "it" } else { "" }))
    };
    let evidence = record(&draw("April 2031"), &Purpose::Pointer);
    for (caption, id, months) in [("June 2031", "earlier", -2), ("2030年12月", "later", 4)] {
        let dom = page(&draw(caption));
        let Located::Missing { turn: Some(turn), .. } =
            locate(&dom, &Names::new(&dom), &evidence, Healing::Off)
        else {
            panic!("{caption}");
        };
        assert_eq!(
            (dom.by_handle(turn.button.handle).unwrap().attribute("id"), turn.months),
            (Some(id), months)
        );
    }
}

#[test]
fn a_month_is_read_from_the_fields_of_a_header_or_else_known_by_its_shape() {
    let day = |day| format!("<td style=width:40px><span {}>{day}</span>", if day == 15 { "it" } else { "" });
    let draw = |month| {
        calendar(&format!("<div class=x-select><input value='{month} 月'></div><input value=2031>"), day)
    };
    assert_eq!(record(&draw(3), &Purpose::Pointer).to_string(), r#"the text "15" in 2031-03"#);
    stops(&draw(3), &draw(5));
    let uncaptioned = calendar("", day);
    stops(&uncaptioned, &uncaptioned.replace("<span >31</span>", ""));
}
