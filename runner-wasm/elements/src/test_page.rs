//! Describes a line of HTML as the probe would, so that tests need no browser.
//!
//! The layout is made up: blocks are lines of 20 px, and cells and inline elements sit side by side. Of CSS it
//! reads only `style` attributes, and there only what the probe reports, plus `padding-left`, `margin-left`,
//! `width` and `height` in pixels.
//!
//! | Attribute | Stands for |
//! |---|---|
//! | `it` | [`Flag::Matched`]: the element that a test is about. See [`marked`]. |
//! | `before`, `after` | The text of `::before` and `::after` |
//! | `modal` | `:modal` |
//! | `pruned`, `sample` | The flags of those names |
//! | `at` | Its left and top, as `at='600 100'` |
//! | `autofocus` | The focus |
//!
//! All but the last are left out of the description. Any `overflow` counts as having more content than is shown.

use scraper::{ElementRef, Html};
use serde_json::{Map, Value, json};

use crate::dom::{Dom, Flag, Handle, Node};

const LINE: i32 = 20;
const LETTER: i32 = 8;
const PAGE_WIDTH: i32 = 1280;
const UNSEEN: &str = "head script style template noscript link meta";
const INLINE: &str = "a abbr b code em i img label mark output small span strong sub sup svg time u use path";
const INLINE_BOXES: &str = "button input select textarea meter progress";
const LEFT_OUT: &str = "at it before after modal pruned sample style";

/// The description, as JSON.
pub fn description(html: &str) -> String {
    let document = Html::parse_document(&format!("<!doctype html>{html}"));
    describe(&document, "http://app.test/", &|_, index| (Handle(index as u32 + 1), Vec::new()))
}

/// Gives the handle of the element at an index of the description, and any flags that its HTML does not show.
type Identify<'a> = &'a dyn Fn(ElementRef, usize) -> (Handle, Vec<Flag>);

pub fn describe(document: &Html, url: &str, identify: Identify) -> String {
    let mut writer = Writer { identify, nodes: Vec::new(), x: 0, y: 0 };
    writer.element(document.root_element(), 0, bit(Flag::Rendered), 0);
    let title = document.root_element().descendent_elements().find(|each| each.value().name() == "title");
    let title: String = title.iter().flat_map(ElementRef::text).collect();
    json!({
        "url": url, "title": title, "viewport": [PAGE_WIDTH, 720], "scroll": [0, 0],
        "today": [2031, 5, 20],
        "nodes": writer.nodes,
    })
    .to_string()
}

pub fn page(html: &str) -> Dom {
    Dom::parse(&description(html)).expect("the description is well formed")
}

/// The element with the attribute `it`.
pub fn marked(dom: &Dom) -> Node<'_> {
    dom.elements().find(|node| node.has(Flag::Matched)).expect("an element has the attribute `it`")
}

struct Writer<'a> {
    identify: Identify<'a>,
    nodes: Vec<Value>,
    x: i32,
    y: i32,
}

impl Writer<'_> {
    fn element(&mut self, element: ElementRef, parent: usize, inherited: u32, margin: i32) {
        let index = self.nodes.len();
        self.nodes.push(Value::Null);
        let tag = element.value().name();
        let flags = flags_of(element, inherited);
        let rendered = flags & bit(Flag::Rendered) != 0;
        let in_line = flags & (bit(Flag::Inline) | bit(Flag::InlineBox)) != 0 || among("td th", tag);
        let is_block = rendered && !in_line;
        let margin = margin + pixels(element, "margin-left").unwrap_or(0);
        if is_block {
            self.break_line(margin);
        }
        let place = element.attr("at").and_then(|place| place.split_once(' '));
        let margin = place.map_or(margin, |(left, top)| {
            (self.x, self.y) = (left.parse().unwrap(), top.parse().unwrap());
            self.x
        });
        let (left, top) = (self.x, self.y);
        let padding = pixels(element, "padding-left").unwrap_or(0);
        self.x += padding;
        self.children(element, index, flags, if among("td th", tag) { self.x } else { margin + padding });
        let mut size = [0, 0];
        if rendered {
            let width = if is_block { PAGE_WIDTH - left } else { (self.x - left).max(LINE) };
            size = [
                pixels(element, "width").unwrap_or(width),
                pixels(element, "height").unwrap_or(self.y + LINE - top),
            ];
            self.x = left + size[0];
        }
        if is_block {
            self.break_line(margin);
        }
        let rect = if rendered { [left, top, size[0], size[1]] } else { [0; 4] };
        let attributes: Vec<&str> = (element.value().attrs())
            .filter(|(name, _)| !among(LEFT_OUT, name))
            .flat_map(|(name, value)| [name, value])
            .collect();
        let (handle, states) = (self.identify)(element, index);
        let flags = states.into_iter().map(bit).fold(flags, |flags, state| flags | state);
        self.nodes[index] = json!([parent, tag, handle, flags, rect, attributes, extra_of(element)]);
    }

    fn children(&mut self, element: ElementRef, index: usize, flags: u32, margin: i32) {
        let folded = element.value().name() == "details" && element.attr("open").is_none();
        for child in element.children() {
            if let Some(text) = child.value().as_text() {
                self.nodes.push(json!([index, &**text]));
                if flags & bit(Flag::Rendered) != 0 {
                    self.x += LETTER * text.trim().chars().count() as i32;
                }
            } else if let Some(child) = ElementRef::wrap(child) {
                let tag = child.value().name();
                let inherited = if folded && tag != "summary" { flags & !bit(Flag::Rendered) } else { flags };
                if !among(UNSEEN, tag) {
                    self.element(child, index, inherited, margin);
                }
            }
        }
    }

    fn break_line(&mut self, margin: i32) {
        if self.x > margin {
            self.y += LINE;
        }
        self.x = margin;
    }
}

fn flags_of(element: ElementRef, inherited: u32) -> u32 {
    let tag = element.value().name();
    let has = |name| element.attr(name).is_some();
    let inherits = |flag| inherited & bit(flag) != 0;
    let is = |property, value| style(element, property) == Some(value);
    let cascades =
        |flag, property, value| style(element, property).map_or(inherits(flag), |own| own == value);
    let display = style(element, "display").unwrap_or(match tag {
        _ if has("hidden") || element.attr("type") == Some("hidden") => "none",
        "dialog" if !has("open") && !has("modal") => "none",
        "option" | "optgroup" => "none",
        _ if among(INLINE, tag) => "inline",
        _ if among(INLINE_BOXES, tag) => "inline-block",
        _ => "block",
    });
    let rendered = inherits(Flag::Rendered) && display != "none";
    let in_disabled_set = (element.ancestors().filter_map(ElementRef::wrap))
        .any(|each| each.value().name() == "fieldset" && each.attr("disabled").is_some());
    let can_be_disabled = among("button input select textarea option optgroup fieldset", tag);
    let states = [
        (Flag::Checked, has("checked") || has("selected") || is_default_option(element)),
        (Flag::Disabled, can_be_disabled && (has("disabled") || in_disabled_set)),
        (Flag::Focused, has("autofocus")),
        (
            Flag::Editable,
            element.attr("contenteditable").map_or(inherits(Flag::Editable), |on| on != "false"),
        ),
        (Flag::PressHandler, has("onclick")),
        (Flag::Pruned, has("pruned")),
        (Flag::Sample, has("sample")),
        (Flag::Modal, has("modal")),
        (Flag::Matched, has("it")),
        (Flag::HeldSecret, element.attr("type") == Some("password")),
    ];
    let styles = [
        (Flag::Rendered, true),
        (Flag::VisibilityHidden, cascades(Flag::VisibilityHidden, "visibility", "hidden")),
        (Flag::Inline, among("inline contents", display)),
        (Flag::InlineBox, display.starts_with("inline-")),
        (
            Flag::PointerCursor,
            cascades(Flag::PointerCursor, "cursor", "pointer") || tag == "a" && has("href"),
        ),
        (Flag::Transparent, is("opacity", "0")),
        (Flag::Floating, is("position", "absolute") || is("position", "fixed") || tag == "dialog"),
        (Flag::Fixed, is("position", "fixed") || has("modal")),
        (Flag::Scrolls, style(element, "overflow").is_some()),
        (Flag::Clips, style(element, "overflow").is_some()),
        (Flag::Positioned, style(element, "position").is_some()),
        (Flag::IgnoresPointer, cascades(Flag::IgnoresPointer, "pointer-events", "none")),
    ];
    let flags = states.into_iter().chain(styles.into_iter().filter(|_| rendered));
    flags.filter(|(_, is_set)| *is_set).map(|(flag, _)| bit(flag)).sum()
}

fn is_default_option(element: ElementRef) -> bool {
    let Some(select) = element.parent().and_then(ElementRef::wrap) else { return false };
    select.value().name() == "select"
        && select.child_elements().next() == Some(element)
        && select.child_elements().all(|option| option.attr("selected").is_none())
}

fn extra_of(element: ElementRef) -> Option<Map<String, Value>> {
    let value = match element.value().name() {
        "input" => Some(element.attr("value").unwrap_or_default().to_owned()),
        "textarea" => Some(element.text().collect()),
        _ => None,
    };
    let generated = |side| element.attr(side).map(|text| format!("\"{text}\""));
    let entries = [
        ("value", value),
        ("before", generated("before")),
        ("after", generated("after")),
        ("colour", style(element, "background").map(str::to_owned)),
        ("text_transform", style(element, "text-transform").map(str::to_owned)),
    ];
    let extra: Map<_, _> =
        entries.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.into()))).collect();
    (!extra.is_empty()).then_some(extra)
}

fn style<'a>(element: ElementRef<'a>, property: &str) -> Option<&'a str> {
    let mut declarations = element.attr("style")?.split(';').filter_map(|each| each.split_once(':'));
    declarations.find(|(name, _)| name.trim() == property).map(|(_, value)| value.trim())
}

fn pixels(element: ElementRef, property: &str) -> Option<i32> {
    style(element, property)?.trim_end_matches("px").parse().ok()
}

fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

fn bit(flag: Flag) -> u32 {
    flag as u32
}

#[test]
fn a_line_of_html_becomes_a_page_with_boxes_and_flags() {
    let dom = page("<p>One</p><p hidden>Two</p><button it disabled>Three</button>");
    let button = marked(&dom);
    assert!(button.is_visible() && button.has(Flag::Disabled));
    assert_eq!(button.attribute("it"), None);
    let paragraphs: Vec<_> = dom.elements().filter(|node| node.tag() == "p").collect();
    assert!(paragraphs[0].rect().y < button.rect().y);
    assert!(!paragraphs[1].is_visible());
}
