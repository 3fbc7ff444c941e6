//! Why a candidate is not the recorded element.

use cuecast_protocol::{Text, text};

use crate::locator::language::meaning::Opposition;

#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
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

impl Objection {
    /// It may be the same control, but of something else.
    pub fn is_of_identity(&self) -> bool {
        use Objection::*;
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

impl From<&Objection> for Text {
    fn from(objection: &Objection) -> Self {
        use Objection::*;
        match objection {
            OtherScope { actual, wanted } => match (actual, wanted) {
                (Some(actual), Some(wanted)) => {
                    text!("objection-other-place", actual = actual, wanted = wanted)
                }
                (Some(actual), None) => text!("objection-inside", actual = actual),
                (None, Some(wanted)) => text!("objection-outside", wanted = wanted),
                (None, None) => text!("objection-out-of-place"),
            },
            OtherSection { actual: Some(actual), wanted } => {
                text!("objection-other-section", actual = actual, wanted = wanted)
            }
            OtherSection { actual: None, wanted } => text!("objection-no-section", wanted = wanted),
            OtherNeighbour { actual, wanted } => {
                text!("objection-other-neighbour", actual = actual, wanted = wanted)
            }
            OtherQuestion => text!("objection-other-question"),
            OtherPart => text!("objection-other-part"),
            Twin => text!("objection-twin"),
            UntoldTwin => text!("objection-untold-twin"),
            Opposed { name, how } => match how {
                Opposition::Negated => text!("objection-negated", name = name),
                Opposition::OtherAction => text!("objection-other-action", name = name),
                Opposition::Qualified => text!("objection-qualified", name = name),
                Opposition::OtherNumber => text!("objection-other-number", name = name),
                Opposition::OtherSymbol => text!("objection-other-symbol", name = name),
                Opposition::Reordered => text!("objection-reordered", name = name),
            },
            AlreadyThere { name } => text!("objection-already-there", name = name),
            Dangerous { name } => text!("objection-dangerous", name = name),
            OtherIcon => text!("objection-other-icon"),
            OtherRole { noun } => text!("objection-other-role", noun = noun),
            Unproven { old, new } => text!("objection-unproven", old = old, new = new),
            Nameless => text!("objection-nameless"),
            Unlike => text!("objection-unlike"),
        }
    }
}
