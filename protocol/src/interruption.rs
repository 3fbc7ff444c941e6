//! A project's rule for a banner or dialog that may get in the way of any step.

use serde::{Deserialize, Serialize};

use crate::Selector;

/// Its texts are plain: they hold no variables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Interruption {
    /// Words that the banner or dialog shows. Letter case and spacing are ignored.
    pub text: String,
    /// What to click in it: `{name}`, `{test_id}` or `{css}`.
    pub click: Dismissal,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Dismissal {
    /// The element's whole accessible name, or else its whole text.
    Name(String),
    TestId(String),
    Css(String),
}

impl Interruption {
    /// How often a case may be interrupted, by all of its project's interruptions together.
    pub const MAX_PER_CASE: usize = 20;
}

impl Dismissal {
    pub fn text(&self) -> &str {
        let (Self::Name(text) | Self::TestId(text) | Self::Css(text)) = self;
        text
    }

    /// In the order in which they are tried.
    pub fn selectors(&self) -> Vec<Selector> {
        let text = self.text().to_owned();
        match self {
            Self::Name(_) => vec![
                Selector::Role { role: Selector::ANY_ROLE.into(), name: Some(text.clone()) },
                Selector::Text(text),
            ],
            Self::TestId(_) => vec![Selector::TestId(text)],
            Self::Css(_) => vec![Selector::Css(text)],
        }
    }
}
