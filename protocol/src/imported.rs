//! The selectors of steps that another tool recorded.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::is_default;

/// Several ways to find one element, which replay holds against each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Selectors {
    /// How many tabs the flow has opened and not yet closed when the step is due, where its file says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opened_tabs: Option<u32>,
    /// The way to the element's document, outermost first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub frames: Vec<FrameChoice>,
    pub alternatives: Vec<Alternative>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FrameChoice {
    /// The one frame of the tab, its top frame included, that is at this address, whatever its query.
    Url(String),
    /// Its place among its parent's frames, counted from 0.
    Index(u32),
    Element(Vec<Alternative>),
}

/// Each pick searches inside what the one before it found, and in its shadow root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Alternative(pub Vec<Pick>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Pick {
    Css(String),
    /// CSS, in every open shadow root too.
    Pierce(String),
    Xpath(String),
    Id(String),
    /// The `name` attribute.
    Name(String),
    /// The innermost elements whose text or value contains this.
    Text(String),
    LinkText(String),
    PartialLinkText(String),
    /// By accessible name, by role, or by both.
    Aria {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        role: Option<String>,
    },
}

impl Selectors {
    /// Every piece of text that may hold a `{{name}}` reference.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let Self { frames, alternatives, opened_tabs: _ } = self;
        let mut texts = Vec::new();
        for frame in frames {
            match frame {
                FrameChoice::Url(url) => texts.push(url),
                FrameChoice::Index(_) => {}
                FrameChoice::Element(own) => texts.extend(own.iter_mut().flat_map(Alternative::texts_mut)),
            }
        }
        texts.extend(alternatives.iter_mut().flat_map(Alternative::texts_mut));
        texts
    }

    /// The alternative that says most to a reader.
    pub fn clearest(&self) -> String {
        let first = |test: fn(&Alternative) -> bool| self.alternatives.iter().find(|each| test(each));
        let clearest = first(Alternative::is_worded).or_else(|| first(Alternative::identifies));
        clearest.or(self.alternatives.first()).map(Alternative::to_string).unwrap_or_default()
    }
}

impl Alternative {
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().filter_map(|pick| match pick {
            Pick::Aria { name, role: _ } => name.as_mut(),
            Pick::Css(text)
            | Pick::Pierce(text)
            | Pick::Xpath(text)
            | Pick::Id(text)
            | Pick::Name(text)
            | Pick::Text(text)
            | Pick::LinkText(text)
            | Pick::PartialLinkText(text) => Some(text),
        })
    }

    /// It goes by what the element says.
    pub fn is_worded(&self) -> bool {
        self.0.iter().any(|pick| match pick {
            Pick::Text(_) | Pick::LinkText(_) | Pick::PartialLinkText(_) => true,
            Pick::Aria { name, .. } => name.is_some(),
            Pick::Xpath(path) => {
                ["contains(.", "text()", "normalize-space(", "[.="].iter().any(|test| path.contains(test))
            }
            _ => false,
        })
    }

    /// It goes by the element's words or by a mark of its own, and not by its place or its looks, which another
    /// element may take over.
    pub fn identifies(&self) -> bool {
        let is_marked = |last: &str, marks: &[&str]| marks.iter().any(|mark| last.contains(mark));
        self.is_worded()
            || match self.0.last() {
                Some(Pick::Id(_) | Pick::Name(_)) => true,
                Some(Pick::Css(css) | Pick::Pierce(css)) => {
                    is_marked(last_step(css, " >+~"), &["#", "[id", "[name", "[data-", "[href"])
                }
                Some(Pick::Xpath(path)) => {
                    !path.starts_with('(')
                        && is_marked(last_step(path, "/"), &["@id", "@name", "@data-", "@href"])
                }
                _ => false,
            }
    }
}

/// What follows the last of `separators` that is outside brackets.
fn last_step<'a>(selector: &'a str, separators: &str) -> &'a str {
    let (mut depth, mut start) = (0, 0);
    for (at, character) in selector.char_indices() {
        match character {
            '[' | '(' => depth += 1,
            ']' | ')' => depth -= 1,
            _ if depth == 0 && separators.contains(character) => start = at + 1,
            _ => {}
        }
    }
    &selector[start..]
}

impl fmt::Display for Alternative {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Pick::to_string).collect::<Vec<_>>().join(" >> "))
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Css(css) => out.write_str(css),
            Self::Pierce(css) => write!(out, "pierce={css}"),
            Self::Xpath(path) => write!(out, "xpath={path}"),
            Self::Id(id) => write!(out, "id={id}"),
            Self::Name(name) => write!(out, "name={name}"),
            Self::Text(text) => write!(out, "text={text}"),
            Self::LinkText(text) => write!(out, "linkText={text}"),
            Self::PartialLinkText(text) => write!(out, "partialLinkText={text}"),
            Self::Aria { name, role } => {
                write!(out, "aria={}", name.as_deref().unwrap_or_default())?;
                role.iter().try_for_each(|role| write!(out, "[role={role}]"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_and_marks_of_the_element_itself_identify_it() {
        let (css, xpath) = (|text: &str| Pick::Css(text.into()), |text: &str| Pick::Xpath(text.into()));
        for (pick, identifies) in [
            (css("#save"), true),
            (css("form [data-testid='a b']"), true),
            (css("#orders > tr:nth-of-type(2) button"), false),
            (css("button.primary"), false),
            (xpath("//a[contains(@href, '/products/new')]"), true),
            (xpath("//button[contains(.,'Save')]"), true),
            (xpath("//*[@id=\"orders\"]/tr[2]/button"), false),
            (xpath("(//button[@name='delete'])[3]"), false),
            (Pick::Aria { name: None, role: Some("button".into()) }, false),
        ] {
            assert_eq!(Alternative(vec![pick.clone()]).identifies(), identifies, "{pick}");
        }
    }
}
