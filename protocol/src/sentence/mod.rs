//! Steps and targets in a reader's language. Their `Display` is the English.

mod chinese;

use crate::{Action, ClueKind, ElementKind, Evidence, Language, Locator, Scope, ScopeKind, Target, Template};

impl Action {
    /// With secrets masked.
    pub fn sentence(&self, language: Language) -> String {
        match language {
            Language::English => self.to_string(),
            Language::Chinese => chinese::action(self),
        }
    }
}

impl Target {
    /// With secrets masked.
    pub fn phrase(&self, language: Language) -> String {
        match (self, language) {
            (Self::Locator(locator), _) => locator.phrase(language),
            (_, Language::English) => self.to_string(),
            (Self::Selectors(selectors), Language::Chinese) => {
                format!("匹配 `{}` 的元素", Template::new(selectors.clearest()))
            }
            (Self::Query(query), Language::Chinese) => Template::new(chinese::query(query)).to_string(),
        }
    }
}

impl Locator {
    /// With secrets masked.
    pub fn phrase(&self, language: Language) -> String {
        let source = match language {
            Language::English => self.to_string(),
            Language::Chinese => chinese::locator(self),
        };
        Template::new(source).to_string()
    }
}

/// The part of the evidence that a phrase gives, in any language.
pub(crate) struct Mention<'a> {
    pub mark: Option<Mark<'a>>,
    /// The heading or group, where only that tells it from its twins.
    pub section: Option<&'a str>,
    /// What it is inside, innermost first.
    pub scopes: &'a [Scope],
}

/// What a reader would know an element by.
pub(crate) enum Mark<'a> {
    Name(String),
    Icon(&'a str),
    Selector(String),
}

impl Evidence {
    pub(crate) fn mention(&self) -> Mention<'_> {
        let is_own = |scope: &&Scope| match scope.kind {
            ScopeKind::Row => self.role == "row",
            ScopeKind::Item | ScopeKind::Card => scope.key.first().is_some_and(|cell| cell.text == self.name),
            _ => false,
        };
        let own = self.scopes.first().filter(is_own);
        let section = self.first(ClueKind::Group).or_else(|| self.first(ClueKind::Heading));
        Mention {
            mark: self.mark(own.map_or_else(|| self.name.clone(), Scope::label)),
            section: section.filter(|_| !self.twins.is_empty() && self.scopes.is_empty()),
            scopes: &self.scopes[usize::from(own.is_some())..],
        }
    }

    fn mark(&self, name: String) -> Option<Mark<'_>> {
        let id = self.first(ClueKind::TestId).or_else(|| self.first(ClueKind::Id));
        let class = self.first(ClueKind::Class);
        // A class is a last resort, where not even the noun says what the element is.
        let is_vague = matches!(self.noun(), "element" | "area" | "text");
        let class =
            class.filter(|_| is_vague && matches!(self.kind, ElementKind::Content | ElementKind::Region));
        let name = Some(name).filter(|name| !name.is_empty());
        (name.or_else(|| self.first(ClueKind::Column).map(str::to_owned)).map(Mark::Name))
            .or_else(|| self.first(ClueKind::Icon).map(Mark::Icon))
            .or_else(|| id.map(|id| Mark::Selector(format!("#{id}"))))
            .or_else(|| class.map(|class| Mark::Selector(format!(".{class}"))))
    }
}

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
    fn a_secret_is_masked_in_values_and_targets() {
        let target = json!({"query": {"selector": {"label": "{{secret:1}}"}}});
        for sentence in sentences(json!({"action": "fill", "target": target, "value": "{{secret:2}}"})) {
            assert_eq!(sentence.matches(crate::MASK).count(), 2, "{sentence}");
        }
    }
}
