//! Steps, targets and elements in words. Each converts to a [`Text`], and its `Display` is the English.

use std::fmt;

use crate::template::Reference;
use crate::{
    Action, Check, ClueKind, ElementKind, Evidence, Language, Locator, Query, Scope, ScopeKind, Selector,
    Target, Template, Text, text,
};

impl Action {
    /// With secrets masked.
    pub fn sentence(&self, language: Language) -> String {
        Text::from(self).say(language)
    }
}

impl Target {
    /// With secrets masked.
    pub fn phrase(&self, language: Language) -> String {
        Text::from(self).say(language)
    }

    pub fn or_page(target: Option<&Self>) -> Text {
        target.map_or_else(|| text!("the-page"), Text::from)
    }
}

impl Locator {
    /// With secrets masked.
    pub fn phrase(&self) -> Text {
        masked(self.into())
    }
}

/// For a phrase whose texts are template source.
fn masked(mut phrase: Text) -> Text {
    for text in phrase.texts_mut() {
        *text = Template::new(std::mem::take(text)).to_string();
    }
    phrase
}

impl From<&Template> for Text {
    fn from(template: &Template) -> Self {
        template.to_string().into()
    }
}

impl From<&Action> for Text {
    fn from(action: &Action) -> Self {
        let or_page = |target: &Option<Target>| Target::or_page(target.as_ref());
        match action {
            Action::Navigate { url } => text!("sentence-navigate", url = url),
            Action::Click { target } => text!("sentence-click", target = target),
            Action::DoubleClick { target } => text!("sentence-double-click", target = target),
            Action::RightClick { target } => text!("sentence-right-click", target = target),
            Action::Hover { target } => text!("sentence-hover", target = target),
            Action::Check { target } => text!("sentence-check", target = target),
            Action::Uncheck { target } => text!("sentence-uncheck", target = target),
            Action::Fill { target, value, .. } => text!("sentence-fill", target = target, value = value),
            Action::Select { target, option } => text!("sentence-select", target = target, option = option),
            Action::Press { target: Some(target), key } => {
                text!("sentence-press-in", target = target, key = key)
            }
            Action::Press { target: None, key } => text!("sentence-press", key = key),
            Action::Scroll { target, top } => text!("sentence-scroll", target = or_page(target), top = *top),
            Action::Drag { target, to, .. } => text!("sentence-drag", target = target, to = to),
            Action::Upload { target, files } => {
                let names = Text::join("join-comma", files.iter().map(|file| &file.name));
                text!("sentence-upload", target = target, files = names)
            }
            Action::Assert { target, check } => {
                text!("sentence-assert", expectation = check.about(or_page(target)))
            }
            Action::Capture { target, variable, .. } => {
                let variable = Reference::Variable(variable).to_string();
                text!("sentence-capture", target = or_page(target), variable = variable)
            }
            Action::Request(request) => {
                text!("sentence-request", method = &request.method, url = &request.url)
            }
            Action::Call { flow, .. } => text!("sentence-call", flow = flow),
            Action::Unsupported { command, .. } => text!("sentence-unsupported", command = command),
        }
    }
}

impl Check {
    /// As in `the button "Save" to be enabled`.
    pub fn about(&self, target: Text) -> Text {
        match self {
            Self::TextContains(text) => text!("expect-text-contains", target = target, text = text),
            Self::TextEquals(text) => text!("expect-text-equals", target = target, text = text),
            Self::TextLacks(text) => text!("expect-text-lacks", target = target, text = text),
            Self::TextMatches(pattern) => text!("expect-text-matches", target = target, pattern = pattern),
            Self::Value(value) => text!("expect-value", target = target, value = value),
            Self::Visible => text!("expect-visible", target = target),
            Self::Hidden => text!("expect-hidden", target = target),
            Self::Checked(true) => text!("expect-checked", target = target),
            Self::Checked(false) => text!("expect-unchecked", target = target),
            Self::Enabled(true) => text!("expect-enabled", target = target),
            Self::Enabled(false) => text!("expect-disabled", target = target),
            Self::Count(count) => text!("expect-count", target = target, count = *count),
            Self::Url(url) => text!("expect-url", target = target, url = url),
            Self::Download { text, name, min_bytes, max_bytes } => {
                crate::download::expectation(text, name.as_ref(), [*min_bytes, *max_bytes])
            }
            Self::Sent { url, method: None, .. } => text!("expect-sent", url = url),
            Self::Sent { url, method: Some(method), .. } => {
                text!("expect-sent-method", method = method, url = url)
            }
            Self::Title(title) => text!("expect-title", target = target, title = title),
        }
    }
}

impl From<&Target> for Text {
    fn from(target: &Target) -> Self {
        masked(match target {
            Target::Locator(locator) => Self::from(&**locator),
            Target::Query(query) => query.into(),
            Target::Selectors(selectors) => text!("element-by-selector", selector = selectors.clearest()),
        })
    }
}

impl From<&Query> for Text {
    fn from(query: &Query) -> Self {
        let level = |query: &Query| match &query.has_text {
            Some(text) => text!("element-containing", element = &query.selector, text = text),
            None => Self::from(&query.selector),
        };
        Self::join("join-inside", query.levels().into_iter().rev().map(level))
    }
}

impl From<&Selector> for Text {
    fn from(selector: &Selector) -> Self {
        match selector {
            Selector::Ref(reference) => text!("element-by-ref", reference = reference),
            Selector::Role { role, name: Some(name) } => {
                text!("element-named", noun = noun(role), name = name)
            }
            Selector::Role { role, name: None } => text!("element-plain", noun = noun(role)),
            Selector::Label(label) => text!("element-by-label", label = label),
            Selector::Text(text) => text!("element-by-text", text = text),
            Selector::Placeholder(text) => text!("element-by-placeholder", text = text),
            Selector::TestId(id) => text!("element-by-test-id", id = id),
            Selector::Css(css) => text!("element-by-selector", selector = css),
        }
    }
}

/// As in `the button "Edit" in the row "Birch"`.
impl From<&Locator> for Text {
    fn from(locator: &Locator) -> Self {
        Self::join("join-inside", locator.frames.iter().chain([&locator.element]).rev())
    }
}

impl From<&Evidence> for Text {
    fn from(evidence: &Evidence) -> Self {
        let Evidence { role, name, scopes, twins, .. } = evidence;
        let is_own = |scope: &&Scope| match scope.kind {
            ScopeKind::Row => role == "row",
            ScopeKind::Date => true,
            ScopeKind::Item | ScopeKind::Card => scope.key.first().is_some_and(|cell| cell.text == *name),
            _ => false,
        };
        let own = scopes.first().filter(is_own);
        let element = evidence.called_by(&own.map_or_else(|| name.clone(), Scope::label));
        // Its heading or group is given only where nothing else tells it from its twins.
        let section = evidence.first(ClueKind::Group).or_else(|| evidence.first(ClueKind::Heading));
        let section = section.filter(|_| !twins.is_empty() && scopes.is_empty());
        let around = scopes[usize::from(own.is_some())..].iter().map(place);
        let places: Vec<_> =
            section.map(|label| text!("place-under", label = label)).into_iter().chain(around).collect();
        if places.is_empty() {
            return element;
        }
        text!("element-placed", element = element, places = Self::join("join-places", places))
    }
}

impl Evidence {
    /// The everyday word for what it is.
    pub fn noun(&self) -> Text {
        noun(self.noun_name())
    }

    fn noun_name(&self) -> &str {
        match (self.kind, self.role.as_str()) {
            _ if self.scope(ScopeKind::Date).is_some() => "day",
            (ElementKind::Frame, _) => "frame",
            (_, "combobox" | "listbox") if self.tag == "select" => "list",
            (ElementKind::Field, _) => "field",
            (_, "menuitem" | "menuitemcheckbox" | "menuitemradio") => "menu-item",
            (_, "treeitem" | "listitem") => "item",
            (_, "gridcell" | "rowheader") => "cell",
            (_, "columnheader") => "column-header",
            (_, "img") => "icon",
            (ElementKind::Content, "" | "definition" | "strong") if !self.name.is_empty() => "value-of",
            (ElementKind::Region, "") => "area",
            (_, "") if self.name.is_empty() => "element",
            (_, "" | "paragraph" | "strong" | "term") => "text",
            (_, role) => role,
        }
    }

    /// By `name` or, if that is empty, by whatever else a reader would know it by.
    fn called_by(&self, name: &str) -> Text {
        let noun = self.noun();
        if let Some(name) =
            Some(name).filter(|name| !name.is_empty()).or_else(|| self.first(ClueKind::Column))
        {
            return text!("element-named", noun = noun, name = name);
        }
        if let Some(icon) = self.first(ClueKind::Icon) {
            return text!("element-with-icon", noun = noun, icon = icon);
        }
        let id = self.first(ClueKind::TestId).or_else(|| self.first(ClueKind::Id));
        // A class is a last resort, where not even the noun says what the element is.
        let is_vague = matches!(self.noun_name(), "element" | "area" | "text")
            && matches!(self.kind, ElementKind::Content | ElementKind::Region);
        let class = self.first(ClueKind::Class).filter(|_| is_vague);
        match id.map(|id| format!("#{id}")).or_else(|| class.map(|class| format!(".{class}"))) {
            Some(selector) => text!("element-with-selector", noun = noun, selector = selector),
            None => text!("element-plain", noun = noun),
        }
    }
}

fn noun(role: &str) -> Text {
    text!("element-noun", role = role)
}

fn place(scope: &Scope) -> Text {
    match scope.kind {
        ScopeKind::Block | ScopeKind::Line => text!("place-beside", label = scope.label()),
        ScopeKind::Branch => text!("place-under", label = scope.label()),
        ScopeKind::Month => text!("place-month", label = scope.label()),
        ScopeKind::Day => text!("place-day", label = scope.label()),
        _ if scope.key.is_empty() => text!("place-in-a", container = scope),
        _ => text!("place-in-the", container = scope),
    }
}

/// Without an article, as in `row "Birch"`.
impl From<&Scope> for Text {
    fn from(scope: &Scope) -> Self {
        let kind = text!(match scope.kind {
            ScopeKind::Row => "container-row",
            ScopeKind::Item | ScopeKind::Block => "container-item",
            ScopeKind::Card => "container-card",
            ScopeKind::Branch => "container-branch",
            ScopeKind::Dialog => "container-dialog",
            ScopeKind::Popup if scope.key.is_empty() => "container-popup",
            ScopeKind::Popup => "container-popup-of",
            ScopeKind::Month => "container-month",
            ScopeKind::Day | ScopeKind::Date => "container-day",
            ScopeKind::Line => "container-line",
        });
        if scope.key.is_empty() { kind } else { text!("container-named", kind = kind, label = scope.label()) }
    }
}

macro_rules! display_in_english {
    ($($type:ty),+) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                Text::from(self).fmt(out)
            }
        }
    )+};
}

display_in_english!(Action, Target, Locator, Evidence);

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn sentences(action: serde_json::Value) -> [String; 2] {
        let action: Action = serde_json::from_value(action).unwrap();
        Language::ALL.map(|language| action.sentence(language))
    }

    #[test]
    fn english_goes_from_the_element_outwards_and_chinese_inwards() {
        let scopes = json!([{"kind": "row", "key": [{"text": "Borax"}]}, {"kind": "dialog", "key": [{"text": "Stock"}]}]);
        let element = json!({"tag": "button", "role": "button", "name": "Edit", "scopes": scopes});
        assert_eq!(
            sentences(json!({"action": "click", "target": {"locator": {"element": element}}})),
            [
                r#"Click the button "Edit" in the row "Borax" in the dialog "Stock""#,
                "点击“Stock”对话框中“Borax”行中的“Edit”按钮"
            ]
        );
    }

    #[test]
    fn a_class_is_given_only_for_an_element_with_no_telling_role() {
        let phrase = |role| {
            let element =
                json!({"kind": "content", "tag": "div", "role": role, "clues": [["class", "notice"]]});
            serde_json::from_value::<Evidence>(element).unwrap().to_string()
        };
        assert_eq!(["alert", ""].map(phrase), ["the alert", "the element .notice"]);
    }

    #[test]
    fn a_check_of_a_request_says_its_method() {
        let check =
            Check::Sent { url: crate::Template::new("/pay"), method: Some("POST".into()), status: None };
        let action = Action::Assert { target: None, check };
        for sentence in Language::ALL.map(|language| action.sentence(language)) {
            assert!(sentence.contains("POST") && sentence.contains("/pay"), "{sentence}");
        }
    }

    #[test]
    fn a_secret_is_masked_in_values_and_targets() {
        let target = json!({"query": {"selector": {"label": "{{secret:1}}"}}});
        for sentence in sentences(json!({"action": "fill", "target": target, "value": "{{secret:2}}"})) {
            assert_eq!(sentence.matches(crate::MASK).count(), 2, "{sentence}");
        }
    }
}
