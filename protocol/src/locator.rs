//! Evidence about a recorded element: everything that can help to find it again, or to tell that it is gone.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Locator {
    /// The iframes that lead to the element's document, outermost first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub frames: Vec<Evidence>,
    pub element: Evidence,
}

/// What one element is, within its own document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub tag: String,
    #[serde(skip_serializing_if = "is_default")]
    pub role: String,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
}

impl Locator {
    /// Every piece of text that came from the page.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        self.frames.iter_mut().chain([&mut self.element]).flat_map(Evidence::texts_mut).collect()
    }
}

impl Evidence {
    fn texts_mut(&mut self) -> Vec<&mut String> {
        vec![&mut self.name]
    }
}

/// A phrase such as `the button "Edit" in the row "Borax"`.
impl fmt::Display for Locator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.element.fmt(formatter)?;
        self.frames.iter().rev().try_for_each(|frame| write!(formatter, " in {frame}"))
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "the {} \"{}\"",
            if self.role.is_empty() { &self.tag } else { &self.role },
            self.name
        )
    }
}
