//! Why a candidate is not the recorded element.

use cuecast_protocol::{Text, text};

use crate::locator::language::meaning::Opposition;

#[derive(Clone, Debug, PartialEq)]
pub enum Mismatch {
    /// The row, branch, month, dialog or popup that it is in and the one that was recorded, each as a phrase.
    OtherScope {
        actual: Option<Text>,
        wanted: Option<Text>,
    },
    OtherSection {
        actual: Option<String>,
        wanted: String,
    },
    OtherNeighbour {
        actual: String,
        wanted: String,
    },
    OtherQuestion,
    OtherPart,
    Twin,
    UntoldTwin,

    Opposed {
        name: String,
        how: Opposition,
    },
    AlreadyThere {
        name: String,
    },
    Dangerous {
        name: String,
    },
    OtherIcon,
    OtherRole {
        noun: Text,
    },

    Unproven {
        old: String,
        new: String,
    },
    Nameless,
    Unlike,
}

impl Mismatch {
    /// It may be the same control, but of something else.
    pub fn is_of_identity(&self) -> bool {
        use Mismatch::*;
        matches!(
            self,
            OtherScope { .. }
                | OtherSection { .. }
                | OtherNeighbour { .. }
                | OtherQuestion
                | OtherPart
                | Twin
                | UntoldTwin
        )
    }
}

impl From<&Mismatch> for Text {
    fn from(mismatch: &Mismatch) -> Self {
        use Mismatch::*;
        match mismatch {
            OtherScope { actual, wanted } => match (actual, wanted) {
                (Some(actual), Some(wanted)) => {
                    text!("mismatch-other-place", actual = actual, wanted = wanted)
                }
                (Some(actual), None) => text!("mismatch-inside", actual = actual),
                (None, Some(wanted)) => text!("mismatch-outside", wanted = wanted),
                (None, None) => text!("mismatch-out-of-place"),
            },
            OtherSection { actual: Some(actual), wanted } => {
                text!("mismatch-other-section", actual = actual, wanted = wanted)
            }
            OtherSection { actual: None, wanted } => text!("mismatch-no-section", wanted = wanted),
            OtherNeighbour { actual, wanted } => {
                text!("mismatch-other-neighbour", actual = actual, wanted = wanted)
            }
            OtherQuestion => text!("mismatch-other-question"),
            OtherPart => text!("mismatch-other-part"),
            Twin => text!("mismatch-twin"),
            UntoldTwin => text!("mismatch-untold-twin"),
            Opposed { name, how } => match how {
                Opposition::Negated => text!("mismatch-negated", name = name),
                Opposition::OtherAction => text!("mismatch-other-action", name = name),
                Opposition::Qualified => text!("mismatch-qualified", name = name),
                Opposition::OtherNumber => text!("mismatch-other-number", name = name),
                Opposition::OtherSymbol => text!("mismatch-other-symbol", name = name),
                Opposition::Reordered => text!("mismatch-reordered", name = name),
            },
            AlreadyThere { name } => text!("mismatch-already-there", name = name),
            Dangerous { name } => text!("mismatch-dangerous", name = name),
            OtherIcon => text!("mismatch-other-icon"),
            OtherRole { noun } => text!("mismatch-other-role", noun = noun),
            Unproven { old, new } => text!("mismatch-unproven", old = old, new = new),
            Nameless => text!("mismatch-nameless"),
            Unlike => text!("mismatch-unlike"),
        }
    }
}
