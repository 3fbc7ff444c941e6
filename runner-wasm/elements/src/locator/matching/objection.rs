//! Why a candidate is not the recorded element.

use std::fmt;

use crate::locator::language::meaning::Opposition;

#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
    /// The row, branch, month, dialog or popup that it is in and the one that was recorded, each as a phrase.
    OtherScope {
        actual: Option<String>,
        wanted: Option<String>,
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
        noun: String,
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

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OtherScope { actual, wanted } => match (actual, wanted) {
                (Some(actual), Some(wanted)) => write!(out, "it is in {actual}, not {wanted}"),
                (Some(actual), None) => write!(out, "it is in {actual}"),
                (None, wanted) => write!(out, "it is not in {}", wanted.as_deref().unwrap_or("its place")),
            },
            Self::OtherSection { actual: Some(actual), wanted } => {
                write!(out, "it is under \"{actual}\", not \"{wanted}\"")
            }
            Self::OtherSection { actual: None, wanted } => write!(out, "it is not under \"{wanted}\""),
            Self::OtherNeighbour { actual, wanted } => {
                write!(out, "it is beside \"{actual}\", not \"{wanted}\"")
            }
            Self::OtherQuestion => out.write_str("it answers another question"),
            Self::OtherPart => {
                out.write_str("it is in another part of the page, and only its words are the same")
            }
            Self::Twin => out.write_str("it is a twin that was already there"),
            Self::UntoldTwin => out.write_str("it cannot be told from a twin that was there"),
            Self::Opposed { name, how } => write!(out, "\"{name}\" {how}"),
            Self::AlreadyThere { name } => write!(out, "\"{name}\" was already there as something else"),
            Self::Dangerous { name } => write!(out, "\"{name}\" is marked as dangerous"),
            Self::OtherIcon => out.write_str("it has another icon"),
            Self::OtherRole { noun } => write!(out, "it is no {noun}"),
            Self::Unproven { old, new } => write!(out, "nothing shows that \"{new}\" means \"{old}\""),
            Self::Nameless => out.write_str("it has no name"),
            Self::Unlike => out.write_str("nothing shows that it is the same"),
        }
    }
}
