//! Elements whose content is checked or captured.

use super::records::each;
use super::{Outcome, check, record};
use crate::aria::Names;
use crate::locator::guarded_texts;
use crate::question::Purpose;
use crate::test_page::{marked, page};
use crate::text::visible_text;

fn expecting(text: &str) -> Purpose {
    Purpose::Content { expected: Some(text.into()) }
}

#[track_caller]
fn found(expected: &str, before: &str, after: &str) {
    let stored = serde_json::to_string(&record(before, &expecting(expected))).unwrap();
    assert!(!stored.contains(expected), "{stored}");
    check(before, after, &expecting(expected), |outcome| *outcome == Outcome::Exact);
}

#[track_caller]
fn lost(expected: &str, before: &str, after: &str) {
    check(before, after, &expecting(expected), |outcome| matches!(outcome, Outcome::Missing(_)));
}

#[test]
fn a_value_is_found_by_its_caption_even_when_another_has_taken_its_text() {
    let layouts: [fn(&[&str]) -> String; 6] = [
        |rows| {
            format!("<dl>{}</dl>", each(rows, |cells, it| format!("<dt>{}<dd {it}>{}", cells[0], cells[1])))
        },
        |rows| {
            format!(
                "<table>{}</table>",
                each(rows, |cells, it| format!("<tr><th>{}<td {it}>{}", cells[0], cells[1]))
            )
        },
        |rows| {
            each(rows, |cells, it| {
                format!(
                    "<div class=stat><div>{}</div><div {it} class=figure>{}</div></div>",
                    cells[0], cells[1]
                )
            })
        },
        |rows| each(rows, |cells, it| format!("<p>{}: <b {it}>{}</b></p>", cells[0], cells[1])),
        |rows| each(rows, |cells, it| format!("<p {it}>{}：{}</p>", cells[0], cells[1])),
        |rows| {
            each(rows, |cells, it| {
                format!("<div><span {it} class=figure>{}</span><small>{}</small></div>", cells[1], cells[0])
            })
        },
    ];
    for draw in layouts {
        let before = draw(&["Weight|11.50", "*Length|73.25"]);
        found("73.25", &before, &draw(&["Depth|1.00", "*Length|80.00", "Weight|73.25"]));
        lost("73.25", &before, &draw(&["Weight|73.25"]));
        lost("73.25", &before, &draw(&["Weight|11.50", "Depth|73.25"]));
    }
}

#[test]
fn a_cell_is_found_by_its_row_and_column() {
    let before = "<table><tr><th>Name<th>Stage<th>Last stage<tr><td>Alder<td>Seed<td>Seed<tr><td>Birch<td it>Sapling<td>Seed</table>";
    found(
        "Sapling",
        before,
        "<table><tr><th>Name<th>Last stage<th>Stage<tr><td>Birch<td>Sapling<td it>Tree<tr><td>Alder<td>Seed<td>Sapling</table>",
    );
    lost("Sapling", before, "<table><tr><th>Name<th>Stage<tr><td>Alder<td>Sapling</table>");
    lost("Sapling", before, "<table><tr><th>Name<th>Last stage<tr><td>Birch<td>Sapling</table>");
    found(
        "Paid",
        "<table><tr><td>Alder<td>Open<td>1<tr><td>Birch<td it>Paid<td>2</table>",
        "<table><tr><td>Birch<td it>Open<td>2<tr><td>Alder<td>Paid<td>1</table>",
    );
    found(
        "Paid",
        "<table><tr><td>Alder<td>Open<tr it><td>Birch<td>Paid</table>",
        "<table><tr it><td>Birch<td>Open<tr><td>Alder<td>Paid</table>",
    );
}

#[test]
fn a_message_is_found_by_its_role_id_or_class() {
    found(
        "Stored",
        "<p>Hi</p><div it role=status>Stored</div>",
        "<p>Stored</p><section><p it role=alert>Failed: no space</p></section>",
    );
    found("Stored", "<p it id=note>Stored</p>", "<p>Stored</p><div it id=note>Error: no space</div>");
    found(
        "Stored",
        "<p it class='toast toast-success'>Stored</p>",
        "<p>Stored</p><p it class='toast toast-error'>Failed</p>",
    );
    found("Stored", "<h1>Notes</h1><p it id=note>Stored</p>", "<h1>Notes</h1><p it>Stored</p>");
    found("Thanks", "<h1 it>Thanks</h1><h2>Next</h2>", "<h1 it>Sorry</h1><h2>Thanks</h2>");
    found(
        "Stored",
        "<ul it class=notes><li>Stored</ul>",
        "<ul><li>Stored</ul><ul it class=notes><li>One<li>Two</ul>",
    );
    lost("Stored", "<p it class=toast>Stored</p><p>Help</p>", "<p>Help</p>");
}

#[test]
fn a_price_belongs_to_its_card() {
    let cards = |rows: &[&str]| {
        each(rows, |cells, it| {
            format!(
                "<div class=card><h3>{}</h3><span {it} class=price>{}</span><button>Buy</button></div>",
                cells[0], cells[1]
            )
        })
    };
    found("$7.50", &cards(&["Alder|$3.00", "*Birch|$7.50"]), &cards(&["*Birch|$9.00", "Alder|$7.50"]));
    lost("$7.50", &cards(&["Alder|$3.00", "*Birch|$7.50"]), &cards(&["Alder|$3.00", "Cedar|$7.50"]));
}

#[test]
fn captured_text_is_no_evidence() {
    let evidence = record("<p>Your code is <b it>QX-4471</b></p>", &Purpose::Content { expected: None });
    assert!(!serde_json::to_string(&evidence).unwrap().contains("4471"));
}

#[test]
fn the_guarded_texts_are_the_name_and_the_key_and_no_changing_cell() {
    let dom =
        page("<table><tr><td>Birch<td>2 minutes ago<td><button it><span>Remove</span></button></table>");
    let texts: Vec<_> =
        guarded_texts(marked(&dom), &Names::new(&dom)).into_iter().map(visible_text).collect();
    assert_eq!(texts, ["Birch", "Remove"]);
}
