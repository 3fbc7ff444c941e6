//! Why a candidate is not the recorded element.

use cuecast_protocol::{Text, text};

use crate::locator::language::meaning::Opposition;

#[derive(Clone, Debug, PartialEq)]
pub enum Mismatch {
    /// It may be the same control, but of something else.
    Identity(Text),
    /// It says the same, and is another kind of element.
    Role(Text),
    /// It says or shows something else.
    Likeness(Text),
}

impl Mismatch {
    /// The row, branch, month, dialog or popup that it is in and the one that was recorded, each as a phrase.
    pub fn of_scope(actual: Option<Text>, wanted: Option<Text>) -> Self {
        Self::Identity(match (actual, wanted) {
            (Some(actual), Some(wanted)) => text!("mismatch-other-place", actual = actual, wanted = wanted),
            (Some(actual), None) => text!("mismatch-inside", actual = actual),
            (None, Some(wanted)) => text!("mismatch-outside", wanted = wanted),
            (None, None) => text!("mismatch-out-of-place"),
        })
    }

    pub fn opposed(name: &str, how: Opposition) -> Self {
        Self::Likeness(match how {
            Opposition::Negated => text!("mismatch-negated", name = name),
            Opposition::OtherAction => text!("mismatch-other-action", name = name),
            Opposition::Qualified => text!("mismatch-qualified", name = name),
            Opposition::OtherNumber => text!("mismatch-other-number", name = name),
            Opposition::OtherSymbol => text!("mismatch-other-symbol", name = name),
            Opposition::Reordered => text!("mismatch-reordered", name = name),
        })
    }

    pub fn is_of_identity(&self) -> bool {
        matches!(self, Self::Identity(_))
    }
}

impl From<&Mismatch> for Text {
    fn from((Mismatch::Identity(why) | Mismatch::Role(why) | Mismatch::Likeness(why)): &Mismatch) -> Self {
        why.clone()
    }
}
