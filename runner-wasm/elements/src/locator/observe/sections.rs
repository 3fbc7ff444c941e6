//! The part of the page that an element is in: headings, groups, tab panels, landmarks and named containers.

use cuecast_protocol::{Clue, ClueKind};

use super::Page;
use super::element::Trait;
use super::pieces::{heading_level, heading_text, plain_text, tidy};
use super::stable;
use crate::dom::Node;
use crate::field_kind::field_kind;
use crate::libraries::{Marker, is_a};
use crate::locator::language::{dates, has_digit};
use crate::role::role;

/// How many headings before an element are looked at.
const LOOK_BACK: usize = 48;
const MAX_HEADINGS: usize = 3;
const MAX_CONTAINERS: usize = 3;
/// A header with more nodes than this is a section of its own.
const MAX_HEADER_NODES: usize = 80;

impl<'a> Page<'a> {
    pub fn section_clues(&self, node: Node<'a>) -> Vec<Clue> {
        let layer = self.layer_around(node).map(|(layer, _)| layer);
        let around = || node.ancestors().take_while(|each| layer.is_none_or(|layer| layer.contains(*each)));
        let mut clues = Vec::new();
        let mut add = |kind, text: String| clues.extend((!text.is_empty()).then_some(Clue(kind, text)));
        for (rank, heading) in self.headings_over(node, layer).into_iter().enumerate() {
            add(if rank == 0 { ClueKind::Heading } else { ClueKind::Outline }, heading_text(heading));
        }
        let named = |each: Node<'a>| Some(self.group_name(each, node)).filter(|name| !name.is_empty());
        add(ClueKind::Group, around().find_map(named).unwrap_or_default());
        let panel = around().find(|each| each.attribute("role") == Some("tabpanel"));
        add(ClueKind::Panel, panel.map(|panel| self.panel_name(panel)).unwrap_or_default());
        let landmark = around().map(role).find(|role| {
            matches!(*role, "main" | "navigation" | "banner" | "contentinfo" | "complementary" | "search")
        });
        add(ClueKind::Landmark, landmark.unwrap_or_default().to_owned());
        let inside_body = || around().take_while(|each| each.tag() != "body");
        let ids = inside_body().filter_map(|each| stable::test_id(each).or_else(|| stable::id(each))).take(2);
        let classes = inside_body().take(4).filter_map(|each| stable::classes(each).last());
        for name in ids.chain(classes).take(MAX_CONTAINERS) {
            add(ClueKind::Container, name.to_owned());
        }
        let is_dated = |clue: &Clue| has_digit(&clue.1) && dates::mentions(&clue.1, self.dom.today);
        clues.extend(
            clues.iter().any(is_dated).then(|| Clue(ClueKind::Trait, Trait::DatedToday.text().into())),
        );
        clues
    }

    /// Every visible heading, in document order.
    pub fn headings(&self) -> &[(Node<'a>, u8)] {
        self.known.headings.get_or_init(|| {
            let visible = self.dom.elements().filter(|node| node.is_visible());
            visible.filter_map(|node| Some((node, heading_level(node)?))).collect()
        })
    }

    /// The nearest first, then ever higher ones.
    fn headings_over(&self, node: Node<'a>, layer: Option<Node<'a>>) -> Vec<Node<'a>> {
        let all = self.headings();
        let earlier = &all[..all.partition_point(|(heading, _)| heading.index() < node.index())];
        let far_titles = earlier[..earlier.len().saturating_sub(LOOK_BACK)].iter().take(4);
        let mut found: Vec<(Node, u8)> = Vec::new();
        for &(heading, level) in earlier.iter().rev().take(LOOK_BACK).chain(far_titles.rev()) {
            let is_higher = found.last().is_none_or(|&(_, last)| level < last);
            let is_in_layer = || self.layer_around(heading).map(|(layer, _)| layer) == layer;
            if is_higher && found.len() < MAX_HEADINGS && governs(heading, level, node) && is_in_layer() {
                found.push((heading, level));
            }
        }
        found.into_iter().map(|(heading, _)| heading).collect()
    }

    fn group_name(&self, group: Node<'a>, node: Node<'a>) -> String {
        let caption =
            |tag| group.child_elements().next().filter(|first| first.tag() == tag && !first.contains(node));
        let own = match group.tag() {
            "fieldset" => caption("legend"),
            "details" => caption("summary"),
            "table" => caption("caption"),
            _ => None,
        };
        let is_labelled = group.attribute("aria-label").or(group.attribute("aria-labelledby")).is_some();
        match own {
            Some(caption) => plain_text(caption),
            None if is_labelled
                && matches!(
                    role(group),
                    "group" | "radiogroup" | "region" | "form" | "table" | "grid" | "toolbar"
                ) =>
            {
                tidy(&self.names.name(group))
            }
            None => String::new(),
        }
    }

    /// A panel without a name goes by the selected tab.
    fn panel_name(&self, panel: Node<'a>) -> String {
        self.known.panels.get(panel, || {
            let is_chosen =
                |each: &Node| each.attribute("role") == Some("tab") && each.is_true("aria-selected");
            let tab_in =
                |outer: Node<'a>| self.known.chosen_tabs.get(outer, || outer.subtree().find(is_chosen));
            let tab = || panel.ancestors().take(4).find_map(tab_in);
            let label = panel.referenced_by("aria-labelledby").next();
            let stated = panel.attribute("aria-label").map(tidy);
            label.map(plain_text).or(stated).or_else(|| tab().map(plain_text)).unwrap_or_default()
        })
    }
}

/// Whether `node` is in the section that `heading` opens.
fn governs(heading: Node, level: u8, node: Node) -> bool {
    let branch = heading.lineage().take_while(|each| !each.contains(node));
    let Some(top) = branch.clone().last() else { return false };
    let is_closed = |each: Node| {
        matches!(
            each.tag(),
            "section"
                | "article"
                | "aside"
                | "nav"
                | "fieldset"
                | "form"
                | "li"
                | "tr"
                | "dialog"
                | "details"
                | "footer"
        ) || (each != heading && is_a(each, Marker::Section))
    };
    let is_small =
        top.subtree().len() <= MAX_HEADER_NODES && !top.subtree().any(|each| field_kind(each).is_some());
    // What only a class calls a title may be one cell among many, so it must open its own block.
    let opens_block = || super::pieces::before(top, 2).nth(1).is_none();
    !branch.clone().any(is_closed) && (level == 1 || is_small) && (level < 7 || opens_block())
}
