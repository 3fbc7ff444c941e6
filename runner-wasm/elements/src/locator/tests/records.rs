//! Rows, cards, trees, calendars and pages that are about one record.

use super::{ambiguous, exact, heals, record, stops};
use crate::question::Purpose;

/// Cells are separated by `|`, and a row that starts with `*` has the marked button.
pub fn table(headers: &str, rows: &[&str]) -> String {
    let head: String =
        headers.split('|').filter(|_| !headers.is_empty()).map(|text| format!("<th>{text}")).collect();
    let body =
        each(rows, |cells, it| format!("<tr><td>{}<td><button {it}>Remove</button>", cells.join("<td>")));
    format!("<table><thead><tr>{head}</thead><tbody>{body}</table>")
}

pub fn each(rows: &[&str], draw: impl Fn(Vec<&str>, &str) -> String) -> String {
    let it = |row: &str| if row.starts_with('*') { "it" } else { "" };
    rows.iter().map(|row| draw(row.trim_start_matches('*').split('|').collect(), it(row))).collect()
}

pub const LAYOUTS: [fn(&[&str]) -> String; 7] = [
    |rows| table("", rows),
    |rows| {
        format!(
            "<ul>{}</ul>",
            each(rows, |cells, it| format!(
                "<li><span>{}</span> <button {it}>Remove</button>",
                cells.join("</span> <span>")
            ))
        )
    },
    |rows| {
        format!(
            "<ul>{}</ul>",
            each(rows, |cells, it| format!("<li>{} <button {it}>Remove</button>", cells.join(" — ")))
        )
    },
    |rows| {
        each(rows, |cells, it| {
            format!(
                "<div class=col><div class=card><h3>{}</h3><p>{}</p><div><button {it}>Remove</button></div></div></div>",
                cells[0], cells[1]
            )
        })
    },
    |rows| {
        each(rows, |cells, it| {
            format!(
                "<div><div>{}</div><div><button {it}>Remove</button></div></div>",
                cells.join("</div><div>")
            )
        })
    },
    |rows| {
        format!(
            "<div role=grid>{}</div>",
            each(rows, |cells, it| format!(
                "<div role=row><div role=gridcell>{}</div><div role=gridcell><button {it}>Remove</button></div></div>",
                cells.join("</div><div role=gridcell>")
            ))
        )
    },
    |rows| {
        each(rows, |cells, it| {
            format!(
                "<div class=plant><b>{}</b><div class=side><span>{}</span><button {it}>Remove</button></div></div>",
                cells[0], cells[1]
            )
        })
    },
];

#[test]
fn a_record_is_followed_in_every_layout() {
    for draw in LAYOUTS {
        let before = draw(&["Alder|Active", "*Birch|Active", "Cedar|Paused"]);
        exact(&before, &draw(&["Birch Grove|Active", "Cedar|Active", "Elm|Active", "*Birch|Paused"]));
        exact(&before, &draw(&["*Birch|Active"]));
        assert!(
            stops(&before, &draw(&["Alder|Active", "Birch Grove|Active", "Cedar|Paused"]))
                .starts_with("there is no")
        );
        stops(&before, &draw(&["Cedar|Active"]));
        ambiguous(&before, &draw(&["Birch|Active", "Alder|Active", "Birch|Active"]));
        let only = draw(&["*张三|启用"]);
        exact(&only, &draw(&["李四|启用", "*张三|停用"]));
        stops(&only, &draw(&["张三丰|启用"]));
    }
}

#[test]
fn a_table_may_become_cards() {
    for draw in LAYOUTS {
        exact(
            &table("Name|Status", &["Alder|Active", "*Birch|Active"]),
            &draw(&["*Birch|Paused", "Alder|Active"]),
        );
    }
}

#[test]
fn positions_states_dates_and_amounts_are_no_part_of_a_key() {
    for headers in ["", "#|State|Created|Total|Customer"] {
        let before =
            table(headers, &["1|Paid|2031-04-02|$12.00|Alder", "*2|Open|2031-04-03 10:15|1,200.50|Birch"]);
        exact(
            &before,
            &table(
                headers,
                &["*1|Refunded|3 days ago|$9.00|Birch", "2|Open|2031-04-03 10:15|1,200.50|Alder"],
            ),
        );
        assert_eq!(
            record(&before, &Purpose::Pointer).to_string(),
            r#"the button "Remove" in the row "Birch""#
        );
    }
    exact(
        &table("序号|状态|名称", &["1|审核中|甲", "*2|待付款|乙"]),
        &table("序号|状态|名称", &["*1|已发货|乙", "2|待付款|甲"]),
    );
}

#[test]
fn a_number_identifies_as_a_whole() {
    let before = table("", &["7301|Alder", "*7302|Alder", "7303|Birch"]);
    exact(&before, &table("", &["7303|Birch", "*7302|Alder"]));
    assert_eq!(stops(&before, &table("", &["7301|Alder", "73020|Alder"])), r#"there is no row "7302""#);
    stops(&table("ID|Name", &["1|Alder", "*2|Birch"]), &table("ID|Name", &["1|Alder", "2|Cedar"]));
    stops(&table("Name|Email", &["*Kim|kim@a.test"]), &table("Name|Email", &["Kim|kim@b.test"]));
    exact(&table("ID|Name", &["*41|t-x7k2p9"]), &table("ID|Name", &["*42|t-x7k2p9"]));
}

#[test]
fn columns_may_be_added_and_reordered() {
    let before = table("Name|Parent", &["Alder|Elm", "*Birch|Elm"]);
    exact(&before, &table("Region|Parent|Name", &["North|Birch|Alder", "*South|Oak|Birch"]));
    stops(&before, &table("Name|Parent", &["Alder|Birch"]));
    let bare = table("", &["Alder|Oslo", "*Birch|Bergen"]);
    exact(&bare, &table("", &["*9001|Birch|Bergen", "9002|Alder|Oslo"]));
    heals(&bare, &table("", &["*Bergen|Birch", "Oslo|Alder"]));
    stops(&bare, &table("", &["Alder|Birch"]));
}

#[test]
fn a_key_grows_until_it_tells_the_row_from_the_others() {
    let before = table("", &["Kim|Oslo|Active", "*Kim|Bergen|Active", "Lee|Bergen|Active"]);
    exact(&before, &table("", &["*Kim|Bergen|Paused", "Lee|Bergen|Active", "Kim|Oslo|Active"]));
    stops(&before, &table("", &["Kim|Oslo|Active", "Lee|Bergen|Active"]));
    stops(
        &table("", &["Rent|2031-01-01", "*Rent|2031-02-01"]),
        &table("", &["Rent|2031-01-01", "Rent|2031-03-01"]),
    );
    let spanned = |first, second| {
        format!(
            "<table><tr><td rowspan=2>{first}<td>Small<td><button>Buy</button><tr><td>Large<td><button {second}>Buy</button></table>"
        )
    };
    stops(&spanned("Tea", "it"), &spanned("Coffee", ""));
}

#[test]
fn fixed_columns_take_the_key_of_the_row_beside_them() {
    let grid = |names: [&str; 2], at: usize| {
        let part = |cell: &dyn Fn(usize) -> String| {
            (0..2).map(|row| format!("<tr data-row-key=k{row}><td>{}", cell(row))).collect::<String>()
        };
        let button = |row| format!("<button {}>Remove</button>", if row == at { "it" } else { "" });
        format!(
            "<div><div><table>{}</table></div><div><table>{}</table></div></div>",
            part(&|row| names[row].into()),
            part(&button)
        )
    };
    exact(&grid(["Alder", "Birch"], 1), &grid(["Birch", "Alder"], 0));
    stops(&grid(["Alder", "Birch"], 1), &grid(["Alder", "Cedar"], 9));
}

#[test]
fn a_flat_grid_goes_by_the_name_before_the_button() {
    let grid = |rows: &[&str]| {
        format!(
            "<div>{}</div>",
            each(rows, |cells, it| format!(
                "<div>{}</div><div>{}</div><button {it}>Remove</button>",
                cells[0], cells[1]
            ))
        )
    };
    let before = grid(&["Alder|Active", "*Birch|Active", "Cedar|Active"]);
    exact(&before, &grid(&["Cedar|Active", "Alder|Active", "*Birch|Paused"]));
    stops(&before, &grid(&["Alder|Active", "Elm|Active", "Cedar|Active"]));
}

#[test]
fn fields_links_and_whole_rows_have_their_rows_identity() {
    let controls = [
        "<input IT type=checkbox>",
        "<input IT type=number>",
        "<a IT href=#><i class=icon-pen></i></a>",
        "<span IT>Active</span>",
    ];
    for control in controls {
        let draw = |rows: &[&str]| {
            format!(
                "<table>{}</table>",
                each(rows, |cells, it| format!("<tr><td>{}<td>{}<td>3", control.replace("IT", it), cells[0]))
            )
        };
        exact(&draw(&["Alder", "*Birch"]), &draw(&["*Birch", "Cedar", "Alder"]));
        stops(&draw(&["Alder", "*Birch"]), &draw(&["Alder", "Cedar"]));
    }
    let rows = |rows: &[&str]| {
        format!(
            "<table>{}</table>",
            each(rows, |cells, it| format!("<tr {it}><td>{}<td>{}", cells[0], cells[1]))
        )
    };
    exact(&rows(&["Alder|Open", "*Birch|Open"]), &rows(&["*Birch|Closed", "Alder|Open"]));
    stops(
        "<table><tr><td><a it href=/p/2>Birch</a><td>Open</table>",
        "<aside><a href=/r/9>Birch</a></aside>",
    );
    let todo = |rows: &[&str]| {
        format!(
            "<ul>{}</ul>",
            each(rows, |cells, it| format!(
                "<li><input {it} type=checkbox><span>{}</span><button>×</button>",
                cells[0]
            ))
        )
    };
    exact(&todo(&["Buy milk", "*Call Kim"]), &todo(&["*Call Kim", "Buy milk"]));
    stops(&todo(&["Buy milk", "*Call Kim"]), &todo(&["Buy milk", "Call Lee"]));
}

#[test]
fn a_toolbars_button_and_a_rows_are_not_each_other() {
    stops("<button it>Remove</button>", &table("", &["Alder|Active"]));
    stops(&table("", &["*Alder|Active"]), "<button>Remove</button><p>Alder was removed</p>");
}

#[test]
fn a_row_inside_a_card_needs_both() {
    let teams = |teams: &[&str]| {
        each(teams, |cells, it| {
            format!(
                "<div class=team><h3>{}</h3><ul><li>Kim <button {it}>Remove</button><li>Lee <button>Remove</button></ul></div>",
                cells[0]
            )
        })
    };
    exact(&teams(&["Red", "*Blue"]), &teams(&["*Blue", "Green", "Red"]));
    stops(&teams(&["Red", "*Blue"]), &teams(&["Red", "Green"]));
}

#[test]
fn a_tree_item_is_known_by_its_branch() {
    let trees: [fn(&str, &str) -> String; 4] = [
        |parent, it| format!("<li><span>{parent}</span><ul><li><span {it}>Budget</span></ul></li>"),
        |parent, it| {
            format!(
                "<div role=treeitem aria-level=1>{parent}</div><div {it} role=treeitem aria-level=2>Budget</div>"
            )
        },
        |parent, it| {
            format!(
                "<div class=x-tree-treenode><span>{parent}</span></div><div class=x-tree-treenode><span class=x-tree-indent-unit></span><span {it}>Budget</span></div>"
            )
        },
        |parent, it| {
            format!(
                "<div class=tree-item><span>{parent}</span></div><div class=tree-item style=padding-left:24px><span {it}>Budget</span></div>"
            )
        },
    ];
    for tree in trees {
        let draw = |parents: &[&str]| format!("<ul>{}</ul>", each(parents, |cells, it| tree(cells[0], it)));
        exact(&draw(&["North", "*South"]), &draw(&["*South", "Centre", "North"]));
        stops(&draw(&["North", "*South"]), &draw(&["North", "Centre"]));
        stops(&draw(&["*South"]), &draw(&["North"]));
    }
}

#[test]
fn a_day_belongs_to_its_month() {
    let calendar = |caption: &str, lead: usize, at: usize| {
        let days: Vec<_> = (31 - lead..31).chain(1..=31).chain(1..).take(42).collect();
        let cell = |(index, day)| {
            format!(
                "{}<td><div {}>{day}</div>",
                if index % 7 == 0 { "<tr>" } else { "" },
                if index == at { "it" } else { "" }
            )
        };
        format!(
            "<div><div><button>‹</button><span>{caption}</span></div><table>{}</table></div>",
            days.iter().enumerate().map(cell).collect::<String>()
        )
    };
    let before = calendar("May 2031", 4, 6);
    assert_eq!(record(&before, &Purpose::Pointer).to_string(), r#"the text "3" in 2031-05"#);
    exact(&before, &calendar("2031年 5月", 3, 5));
    stops(&before, &calendar("July 2031", 2, 99));
    exact(&calendar("May 2031", 4, 37), &calendar("May 2031", 3, 36));
}

#[test]
fn a_heading_that_names_a_record_is_identity() {
    let page = |heading: &str, it: &str| {
        format!(
            "<h1>{heading}</h1><form><label>Note <input></label><button {it} id=save>Save</button></form>"
        )
    };
    for (old, new) in [
        ("Edit supplier Alder", "Edit supplier Birch"),
        ("Invoice 7302", "Invoice 7303"),
        ("编辑客户 张三", "编辑客户 李四"),
        ("Alder Ltd", "Birch Ltd"),
        ("Edit group Sales", "Edit group Support"),
        ("Edit supplier Alder", "New supplier"),
        ("Project: Alder", "Project: Alder Grove"),
    ] {
        assert!(stops(&page(old, "it"), &page(new, "")).contains(&format!("\"{old}\"")));
    }
    for (old, new) in [
        ("Settings", "Your preferences"),
        ("Edit supplier Alder", "Supplier: Alder"),
        ("Tasks (3)", "Tasks (4)"),
        ("Welcome back, Kim", "Welcome back, Lee"),
        ("Invoice 7302", "Invoice #7302 (paid)"),
        ("Report for 2031-04-02", "Report for 2031-04-03"),
        ("用户管理", "用户列表"),
        ("Garden", "Garden overview"),
    ] {
        exact(&page(old, "it"), &page(new, "it"));
    }
}
