//! Answers the probe's requests for the fake page. Like the real probe, it reads and writes JSON.

use cuecast_elements::dom::Node;
use cuecast_elements::text::visible_text;
use cuecast_elements::{GuardedText, Handle};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::page::FakePage;
use crate::host::{BrowserError, BrowserResult, Point};

pub(super) fn parse<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).expect("the request is well formed")
}

impl FakePage {
    /// A request that waits has done so by now.
    pub(super) fn answer(&self, operation: &str, request: &Value) -> BrowserResult<Value> {
        Ok(match operation {
            "Describe" => {
                json!({ "description": self.tree().describe(&self.url(), request["css"].as_str()) })
            }
            "GetFrameState" => json!({
                "title": self.tree().dom().title, "name": "", "index": -1, "origin": self.origin(),
                "focused": self.tree().focused, "has_focus": true, "has_selection": false,
            }),
            "GetText" => json!(visible_text(self.tree().dom().root())),
            "GetValue" => {
                let (tree, field) = (self.tree(), parse(&request["handle"]));
                json!(tree.node(field).and_then(Node::value))
            }
            "GetCsrfHeaders" => json!({}),
            "GetNotices" => self.notices(),
            "Measure" => self.measure(request),
            "HitTest" => request["points"].as_array().into_iter().flatten().map(|at| self.hit(at)).collect(),
            "AwaitIdle" => json!({ "animations": self.animations(|_| true) }),
            "ArmGuard" => self.arm(request),
            "DisarmGuard" => {
                self.input().guard = None;
                Value::Null
            }
            "FocusField" | "SetValue" | "ChooseOption" => self.set_field(operation, request).into(),
            "AwaitChange" | "Watch" => Value::Null,
            // Only a screenshot asks for it, and a step goes on without one.
            "GetVisualState" => return Err(BrowserError::Gone),
            _ => return Err(BrowserError::Failed(format!("the fake page has no {operation}").into())),
        })
    }

    fn arm(&self, request: &Value) -> Value {
        self.input().guard = Some(parse(request));
        let tree = self.tree();
        let editing = tree.focused.filter(|each| tree.select("input, select, textarea").contains(each));
        json!({ "newest": tree.newest(), "editing": editing })
    }

    fn hit(&self, point: &Value) -> Value {
        let point = point["x"].as_f64().zip(point["y"].as_f64());
        json!(point.map(|(x, y)| self.tree().hit(Point { x, y })).unwrap_or_default())
    }

    pub(super) fn boxes(&self, request: &Value) -> Value {
        let (tree, handles) = (self.tree(), parse::<Vec<Handle>>(&request["handles"]));
        let boxes = |each| Vec::from_iter(tree.node(each).filter(|node| node.is_visible()).map(Node::rect));
        json!(handles.into_iter().map(boxes).collect::<Vec<_>>())
    }

    /// Its `before` is left to the caller.
    fn measure(&self, request: &Value) -> Value {
        let path = self.tree().path(parse(&request["handles"][0]));
        if path.is_empty() {
            return Value::Null;
        }
        json!({
            "after": self.boxes(request), "viewport": self.tree().dom().viewport, "parsed": true,
            "animations": self.animations(|element| path.contains(element)), "hit": self.hit(&request["point"]),
        })
    }

    fn animations(&self, is_wanted: impl Fn(&Handle) -> bool) -> Value {
        let (loaded, now) = (self.loaded.borrow(), self.now.get());
        let running = loaded.animations.iter().filter(|(element, end)| *end > now && is_wanted(element));
        let describe =
            |left| json!({ "remaining_ms": left, "properties": ["transform"], "has_content": true });
        running.map(|(_, end)| describe(end - now)).collect()
    }

    /// Only live regions count as notices.
    fn notices(&self) -> Value {
        let tree = self.tree();
        let shown = |css| -> Vec<Node> {
            tree.select(css)
                .into_iter()
                .filter_map(|each| tree.node(each))
                .filter(|node| node.is_visible())
                .collect()
        };
        let candidate = |node: Node| {
            let marks: Vec<_> = node.classes().collect();
            json!({ "handle": node.handle(), "text": visible_text(node), "marks": marks, "is_live": true })
        };
        let texts = tree.dom().root().subtree().filter(|node| node.is_visible()).filter_map(Node::text);
        let texts: Vec<_> = texts.filter(|text| !text.trim().is_empty()).collect();
        json!({
            "candidates": Value::from_iter(shown("[role=alert], [role=status]").into_iter().map(candidate)),
            "page": {
                "url": self.url(), "title": tree.dom().title, "texts": texts.len(),
                "first_text": texts.first().unwrap_or(&""),
                "headings": Value::from_iter(shown("h1, h2, h3").into_iter().map(visible_text)),
                "objects": shown("a[href], button, input, select, textarea, img").len(),
            },
        })
    }

    fn set_field(&self, operation: &str, request: &Value) -> &'static str {
        let field = parse(&request["handle"]);
        let is_there = self.tree().node(field).is_some();
        if !is_there || !self.texts_hold(&parse::<Vec<GuardedText>>(&request["guarded_texts"])) {
            return "changed";
        }
        self.tree_mut().focused = Some(field);
        self.input().is_all_selected = request["select_all"] == true;
        match operation {
            "SetValue" => self.tree_mut().set_value(field, &parse::<String>(&request["value"])),
            "ChooseOption" => self.choose(field, parse(&request["option"])),
            _ => return "done",
        }
        self.announce_change(field);
        "done"
    }

    fn choose(&self, select: Handle, chosen: Handle) {
        let mut tree = self.tree_mut();
        for option in tree.select("option") {
            if tree.path(option).contains(&select) {
                tree.set_attribute(option, "selected", (option == chosen).then_some(""));
            }
        }
    }
}
