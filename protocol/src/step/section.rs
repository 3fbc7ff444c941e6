//! A case's set-up, main steps and clean-up, which are stored as one list in that order.

use serde::{Deserialize, Serialize};

use super::Step;

/// How long one case's clean-up may take. It is also all the time that a job has for clean-up once it has been stopped.
pub const CLEANUP_LIMIT_MS: u32 = 120_000;

/// In the order in which they run. All three share the case's variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Setup,
    #[default]
    Main,
    Cleanup,
}

impl Section {
    pub const ALL: [Self; 3] = [Self::Setup, Self::Main, Self::Cleanup];

    /// As it is written in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Setup => "setup",
            Self::Main => "main",
            Self::Cleanup => "cleanup",
        }
    }

    /// The index of the first clean-up step, or the number of steps if there is none.
    pub fn cleanup_start(steps: &[Step]) -> usize {
        steps.iter().rposition(|step| step.section != Self::Cleanup).map_or(0, |last| last + 1)
    }

    /// Whether any clean-up step is enabled.
    pub fn has_cleanup(steps: &[Step]) -> bool {
        steps[Self::cleanup_start(steps)..].iter().any(|step| !step.disabled)
    }
}
