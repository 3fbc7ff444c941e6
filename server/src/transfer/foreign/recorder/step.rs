//! One step of a Recorder file, and what it names and waits for.

use std::sync::LazyLock;

use cuecast_protocol::{Alternative, Check, FrameChoice, Pick, Selectors, Target, Template};
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::transfer::foreign::without;

static ARIA_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\[\s*(name|role)\s*=\s*(?:"(.*?)"|'(.*?)')\s*\]"#).expect("it is a pattern")
});

#[rustfmt::skip]
const SVG_TAGS: [&str; 13] = [
    "svg", "g", "use", "path", "circle", "ellipse", "rect", "line", "polygon", "polyline", "text", "tspan", "image",
];

/// The name of a field that the step needs and lacks.
pub(super) type Lack = &'static str;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RecordedStep {
    #[serde(rename = "type")]
    pub kind: String,
    pub timeout: Option<f64>,
    #[serde(default)]
    pub asserted_events: Vec<Event>,
    /// `main`, or the address of another tab or of a frame in another process.
    target: Option<String>,
    #[serde(default)]
    pub frame: Vec<u32>,
    pub selectors: Option<Vec<Chain>>,
    pub url: Option<String>,
    pub value: Option<String>,
    pub key: Option<String>,
    pub button: Option<String>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    operator: Option<String>,
    count: Option<u32>,
    visible: Option<bool>,
    #[serde(default)]
    pub properties: Map<String, Value>,
    #[serde(default)]
    pub attributes: Map<String, Value>,
    expression: Option<String>,
    name: Option<String>,
    parameters: Option<Value>,
    download: Option<f64>,
    upload: Option<f64>,
    latency: Option<f64>,
}

#[derive(Deserialize)]
pub(super) struct Event {
    pub url: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Chain {
    One(String),
    Nested(Vec<String>),
}

impl RecordedStep {
    pub fn elsewhere(&self) -> Option<&str> {
        self.target.as_deref().filter(|target| !["", "main"].contains(target))
    }

    pub fn is_unthrottled(&self) -> bool {
        let is_unlimited = |rate: Option<f64>| rate.is_some_and(|rate| rate < 0.0);
        is_unlimited(self.download)
            && is_unlimited(self.upload)
            && self.latency.is_none_or(|millis| millis == 0.0)
    }

    pub fn target(&self, is_unfit: impl Fn(&Alternative) -> bool) -> Result<Target, Lack> {
        let alternative = |chain: &Chain| match chain {
            Chain::One(selector) => Alternative(vec![pick(selector)]),
            Chain::Nested(selectors) => {
                Alternative(selectors.iter().map(|selector| pick(selector)).collect())
            }
        };
        let alternatives = self.selectors.iter().flatten().map(alternative).filter(|each| !each.0.is_empty());
        let alternatives = without(without(alternatives.collect(), is_xpath_into_svg), is_unfit);
        let root = self.elsewhere().map(cuecast_protocol::without_query);
        let root = root.map(|url| FrameChoice::Url(Template::literal(url).source().to_owned()));
        let selectors = Selectors {
            opened_tabs: root.is_none().then_some(0),
            frames: root.into_iter().chain(self.frame.iter().copied().map(FrameChoice::Index)).collect(),
            alternatives,
        };
        if selectors.alternatives.is_empty() { Err("selectors") } else { Ok(Target::Selectors(selectors)) }
    }

    /// `None` if CueCast cannot check all that it waits for. `visible: false` turns the whole condition round.
    pub fn checks(&self) -> Option<Vec<Check>> {
        let presence = match (
            self.operator.as_deref().unwrap_or(">="),
            self.count.unwrap_or(1),
            self.visible != Some(false),
        ) {
            _ if !self.attributes.is_empty() => return None,
            (">=", 1, true) | ("==" | "<=", 0, false) => Check::Visible,
            (">=", 1, false) | ("==" | "<=", 0, true) => Check::Hidden,
            ("==", count, true) => Check::Count(count),
            _ => return None,
        };
        if self.properties.is_empty() {
            return Some(vec![presence]);
        }
        let is_of_one = self.visible != Some(false) && matches!(presence, Check::Visible | Check::Count(1));
        let check = |(name, expected): (&String, &Value)| match (name.as_str(), expected) {
            ("textContent" | "innerText", Value::String(text)) => {
                Some(Check::TextEquals(Template::literal(text)))
            }
            ("value", Value::String(text)) => Some(Check::Value(Template::literal(text))),
            ("checked", Value::Bool(state)) => Some(Check::Checked(*state)),
            ("disabled", Value::Bool(state)) => Some(Check::Enabled(!state)),
            _ => None,
        };
        self.properties.iter().map(check).collect::<Option<_>>().filter(|_| is_of_one)
    }

    pub fn details(&self) -> String {
        if let Some(text) = self.expression.as_ref().or(self.url.as_ref()) {
            return text.clone();
        }
        let mut fields = json!({
            "name": self.name, "parameters": self.parameters, "operator": self.operator, "count": self.count,
            "visible": self.visible, "properties": self.properties, "attributes": self.attributes,
            "download": self.download, "upload": self.upload, "latency": self.latency,
        });
        let is_given = |value: &Value| !value.is_null() && *value != json!({});
        fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| is_given(value)));
        if is_given(&fields) { fields.to_string() } else { String::new() }
    }
}

/// The Recorder writes one for every icon, though a bare name in an XPath matches only HTML. Replay would take its
/// finding nothing for a sign that the page has changed.
fn is_xpath_into_svg(Alternative(picks): &Alternative) -> bool {
    let is_svg = |step: &str| SVG_TAGS.contains(&step.split('[').next().unwrap_or_default());
    picks.iter().any(|pick| matches!(pick, Pick::Xpath(path) if path.split('/').any(is_svg)))
}

fn pick(selector: &str) -> Pick {
    let literal = |text: &str| Template::literal(text).source().to_owned();
    match selector.split_once('/') {
        Some(("xpath", path)) => Pick::Xpath(literal(path)),
        Some(("pierce", css)) => Pick::Pierce(literal(css)),
        Some(("text", text)) => Pick::Text(literal(text)),
        Some(("aria", query)) => {
            let attribute = |wanted: &str| {
                let found = ARIA_ATTRIBUTE.captures_iter(query).find(|found| &found[1] == wanted)?;
                Some(found.get(2).or(found.get(3))?.as_str().to_owned())
            };
            let name =
                attribute("name").unwrap_or_else(|| ARIA_ATTRIBUTE.replace_all(query, "").into_owned());
            Pick::Aria {
                name: Some(literal(name.trim())).filter(|name| !name.is_empty()),
                role: attribute("role"),
            }
        }
        _ => Pick::Css(literal(selector)),
    }
}
