//! Whatever happens to the other rows, replay takes the recorded one or stops.

use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::RngSeed;

use super::grids::SPLIT_LAYOUTS;
use super::records::LAYOUTS;
use super::{Outcome, record, replay};
use crate::aria::Names;
use crate::locator::{identify, locate};
use crate::question::{Healing, Located, Purpose};
use crate::test_page::page;

const NAMES: [&str; 12] = [
    "Alder",
    "Alder Grove",
    "Birch",
    "Silver Birch",
    "Lot 730",
    "Lot 7302",
    "Lot 7303",
    "张三",
    "张三丰",
    "kim@a.test",
    "kim@b.test",
    "Elm (old)",
];
const STATES: [&str; 5] = ["Active", "Paused", "已完成", "$12.50", "3 days ago"];
const MARKUP: [&str; 24] = [
    "<div>",
    "</div>",
    "<table><tr><td>",
    "<td rowspan=9 colspan=0>",
    "<tr>",
    "<ul><li>",
    "<li>",
    "</ul>",
    "<h2>Edit 甲: 7</h2>",
    "<button>Save (3)</button>",
    "<button>Save</button>",
    "<a href=#>é — $4</a>",
    "<input>",
    "<input type=checkbox>",
    "Alder",
    "<label>",
    "</label>",
    "<div role=dialog>",
    "<div class=card>",
    "<div class=dropdown style=position:absolute>",
    "12",
    "<div role=treeitem aria-level=2>",
    "<button><i class=icon-x></i></button>",
    "<span class=badge>（",
];

fn rows() -> impl Strategy<Value = Vec<(&'static str, &'static str)>> {
    let names = subsequence(NAMES.to_vec(), 1..7).prop_shuffle();
    (names, prop::collection::vec(select(STATES.to_vec()), 7))
        .prop_map(|(names, states)| names.into_iter().zip(states).collect())
}

fn draw(layout: usize, rows: &[(&str, &str)], target: &str) -> String {
    let lines: Vec<_> = rows
        .iter()
        .map(|(name, state)| format!("{}{name}|{state}", if *name == target { "*" } else { "" }))
        .collect();
    LAYOUTS.iter().chain(&SPLIT_LAYOUTS).nth(layout).unwrap()(
        &lines.iter().map(String::as_str).collect::<Vec<_>>(),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shuffling_adding_and_deleting_rows_never_yields_another_row(
        layout in 0..LAYOUTS.len(), before in rows(), after in rows(), pick: Index,
    ) {
        let target = pick.get(&before).0;
        let evidence = record(&draw(layout, &before, target), &Purpose::Pointer);
        let outcome = replay(&evidence, &draw(layout, &after, target), &Purpose::Pointer);
        if after.iter().any(|(name, _)| *name == target) {
            prop_assert_eq!(outcome, Outcome::Exact);
        } else {
            prop_assert!(matches!(outcome, Outcome::Missing(_)), "{outcome:?}");
        }
    }

    #[test]
    fn no_mutation_of_a_page_yields_another_record(
        layout in 0..LAYOUTS.len() + SPLIT_LAYOUTS.len(), before in rows(), pick: Index,
        mutations in prop::collection::vec((0..4, any::<Index>(), any::<Index>()), 1..5),
    ) {
        // A lone button in a column of its own has no twins to be told from.
        prop_assume!(before.len() > 1);
        let target = pick.get(&before).0;
        let evidence = record(&draw(layout, &before, target), &Purpose::Pointer);
        let mut after = before.clone();
        for (mutation, one, other) in mutations {
            let (at, to) = (one.index(after.len()), other.index(after.len()));
            match mutation {
                0 if after.len() > 1 => drop(after.remove(at)),
                1 => after.swap(at, to),
                2 => after.insert(to, after[at]),
                _ => after[at].0 = *other.get(&NAMES),
            }
        }
        let outcome = replay(&evidence, &draw(layout, &after, target), &Purpose::Pointer);
        match after.iter().filter(|(name, _)| *name == target).count() {
            1 => prop_assert_eq!(outcome, Outcome::Exact),
            _ => prop_assert!(matches!(outcome, Outcome::Missing(_) | Outcome::Ambiguous), "{outcome:?}"),
        }
    }

    #[test]
    fn every_control_of_any_page_is_found_on_that_page_and_taken_for_no_other(parts in prop::collection::vec(select(MARKUP.to_vec()), 1..16)) {
        let dom = page(&parts.concat());
        let names = Names::new(&dom);
        for node in dom.elements().filter(|node| matches!(node.tag(), "button" | "a" | "input")) {
            let evidence = identify(node, &names, &Purpose::Pointer);
            let located = locate(&dom, &names, &evidence, Healing::Off);
            let is_right = match &located {
                Located::Exact(control) => control.handle == node.handle(),
                other => matches!(other, Located::Ambiguous { .. }) && evidence.among_equals.is_some(),
            };
            prop_assert!(is_right, "{evidence:?} {located:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn an_element_is_found_again_whatever_its_texts(texts in prop::collection::vec(ODD_TEXT, 4)) {
        let draw = |heading: &str, name: &str| {
            format!("<h1>{heading}</h1><ul><li>{heading} <button it>x{name}</button></ul>")
        };
        let evidence = record(&draw(&texts[0], &texts[1]), &Purpose::Pointer);
        let outcome = replay(&evidence, &draw(&texts[2], &texts[3]), &Purpose::Pointer);
        prop_assert!(!matches!(outcome, Outcome::Wrong(_)), "{outcome:?}");
    }
}

/// The marks at which texts are cut, among letters of every width.
const ODD_TEXT: &str = r"([()\[\]（）:：,.·#$€+ \-—19kİß已前万😀]|ago|items|Save){0,9}";
