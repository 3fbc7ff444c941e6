//! The name and shape of the icon in an element.

use cuecast_protocol::{Clue, ClueKind};

use super::pieces::is_ligature;
use super::stable;
use crate::dom::Node;
use crate::libraries::{Marker, is_random};
use crate::text::{self, Side, generated};

/// An icon is near the top of its control.
const MAX_NODES: usize = 24;
const SHAPE_LENGTH: usize = 32;

pub fn clues(node: Node) -> Vec<Clue> {
    let parts = || node.subtree().take(MAX_NODES).filter(|each| each.is_element());
    let name = parts().find_map(name_of).or_else(|| parts().find_map(glyph_of));
    let data: String = parts().filter_map(|each| each.attribute("d").or(each.attribute("points"))).collect();
    // Icons of a set often begin with the same frame, so the length of the whole goes in too.
    let shape = (!data.is_empty())
        .then(|| format!("{} {}", data.chars().take(SHAPE_LENGTH).collect::<String>(), data.len()));
    let clues = [(ClueKind::Icon, name), (ClueKind::Shape, shape)];
    clues.into_iter().filter_map(|(kind, text)| Some(Clue(kind, text?))).collect()
}

fn name_of(node: Node) -> Option<String> {
    let declared = match node.tag() {
        "use" => {
            (node.attribute("href").or(node.attribute("xlink:href"))).and_then(|href| href.rsplit('#').next())
        }
        "img" => node.attribute("src").filter(|src| !src.starts_with("data:")).and_then(file_stem),
        "svg" => {
            node.attribute("data-icon").or(node.attribute("data-lucide")).or_else(|| stable::test_id(node))
        }
        tag if tag.ends_with("-icon") => node.attribute("name").or(node.attribute("icon")),
        _ if is_ligature(node) => node.children().find_map(Node::text),
        _ => node.attribute("data-icon"),
    };
    let in_family = |class: &&str| text::words(class).iter().any(|word| Marker::IconFamily.has_word(word));
    declared.into_iter().chain(node.classes().filter(in_family)).find_map(meaningful)
}

fn file_stem(url: &str) -> Option<&str> {
    url.split(['?', '#']).next()?.rsplit('/').next()?.split('.').next()
}

/// `fa-trash-alt` and `TrashIcon` are both `trash`.
fn meaningful(name: &str) -> Option<String> {
    let parts = name.split(['-', '_', ' ']).filter(|part| !is_random(part));
    let mut words: Vec<_> = parts.flat_map(text::words).collect();
    words.retain(|word| !Marker::IconFamily.has_word(word) && !Marker::IconStyle.has_word(word));
    (!words.is_empty()).then(|| words.join("-"))
}

/// The character of an icon font, as `U+F1F8`.
fn glyph_of(node: Node) -> Option<String> {
    let own = node.children().find_map(Node::text).map(str::to_owned);
    let drawn = generated(node, Side::Before).map(|content| content.shown).or(own)?;
    let glyph = drawn.trim().chars().next().filter(|glyph| ('\u{e000}'..='\u{f8ff}').contains(glyph))?;
    Some(format!("U+{:X}", u32::from(glyph)))
}
