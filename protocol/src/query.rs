//! How an agent names an element.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Query {
    pub selector: Selector,
    /// Keeps the matches that contain this text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub has_text: Option<String>,
    /// Searches only inside what this matches, which may be an iframe.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Box<Query>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Selector {
    /// An element of a snapshot. It means nothing once its page is gone, so no stored step holds one.
    Ref(String),
    Role {
        role: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
    },
    Label(String),
    Text(String),
    Placeholder(String),
    TestId(String),
    Css(String),
}

impl Selector {
    /// As a role, it admits every element that has one.
    pub const ANY_ROLE: &str = "*";
}

impl Query {
    /// The query's levels, from the outermost `within` to itself.
    pub fn levels(&self) -> Vec<&Query> {
        let mut levels: Vec<_> = std::iter::successors(Some(self), |query| query.within.as_deref()).collect();
        levels.reverse();
        levels
    }

    /// Whether any level names an element of a snapshot.
    pub fn has_ref(&self) -> bool {
        self.levels().iter().any(|level| matches!(level.selector, Selector::Ref(_)))
    }

    /// Whether any level counts elements, as `tr:nth-child(2)` does.
    pub fn goes_by_order(&self) -> bool {
        let counts =
            |css: &str| [":nth-", ":first-", ":last-", "+", "~"].iter().any(|mark| css.contains(mark));
        self.levels().iter().any(|level| matches!(&level.selector, Selector::Css(css) if counts(css)))
    }

    /// Every piece of text that may hold a `{{name}}` reference.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let Self { selector, has_text, within } = self;
        let own = match selector {
            Selector::Ref(_) => None,
            Selector::Role { role: _, name } => name.as_mut(),
            Selector::Label(text)
            | Selector::Text(text)
            | Selector::Placeholder(text)
            | Selector::TestId(text)
            | Selector::Css(text) => Some(text),
        };
        let outer = within.iter_mut().flat_map(|within| within.texts_mut());
        own.into_iter().chain(has_text).chain(outer).collect()
    }
}
