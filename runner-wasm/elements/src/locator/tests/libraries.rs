//! One page, described with two releases of a component library.

use crate::aria::Names;
use crate::control::meant_by_pointer;
use crate::dom::{Dom, Node};
use crate::locator::{identify, locate};
use crate::question::{Healing, Located, Purpose};

const RELEASES: [[&str; 2]; 2] = [
    [
        include_str!("../../../tests/pages/antd-4.24.json"),
        include_str!("../../../tests/pages/antd-5.21.json"),
    ],
    [
        include_str!("../../../tests/pages/element-plus-2.3.json"),
        include_str!("../../../tests/pages/element-plus-2.9.json"),
    ],
];

/// What a person means by pressing each text and each field, with that text or the field's place among the fields.
fn pressable<'a>(dom: &'a Dom, names: &Names) -> Vec<(String, Node<'a>)> {
    let texts = dom.root().subtree().filter(|node| node.is_visible());
    let texts = texts.filter_map(|node| Some((node.text()?.trim().to_owned(), node.parent()?)));
    let fields = dom.elements().filter(|node| node.tag() == "input" && node.is_visible());
    let fields =
        fields.map(|node| (format!("field {}", names.name(node)), node)).filter(|(name, _)| name != "field ");
    let parts = texts.filter(|(text, _)| !text.is_empty()).chain(fields);
    parts.map(|(text, node)| (text, meant_by_pointer(node, names))).collect()
}

#[test]
fn whatever_can_be_pressed_is_an_exact_match_in_the_other_release() {
    let mut misses = Vec::new();
    for [old, new] in RELEASES.into_iter().flat_map(|[old, new]| [[old, new], [new, old]]) {
        let (old, new) = (Dom::parse(old).unwrap(), Dom::parse(new).unwrap());
        let (old_names, new_names) = (Names::new(&old), Names::new(&new));
        let (before, after) = (pressable(&old, &old_names), pressable(&new, &new_names));
        for (index, (text, node)) in before.iter().enumerate() {
            let occurrence = before[..index].iter().filter(|(other, _)| other == text).count();
            let Some((_, right)) = after.iter().filter(|(other, _)| other == text).nth(occurrence) else {
                continue;
            };
            let evidence = identify(*node, &old_names, &Purpose::Pointer);
            let stored = serde_json::to_string(&evidence).unwrap();
            assert!(stored.len() < 1200, "{stored}");
            let is_right = |found: Node| found.contains(*right) || right.contains(found);
            match locate(&new, &new_names, &evidence, Healing::ByRequest) {
                Located::Exact(control) if new.by_handle(control.handle).is_some_and(is_right) => {}
                other => misses.push(format!("{text}: {stored}\n{other:?}")),
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}
