//! What a case or a call becomes for a runner, once its flows are written out.

use serde::{Deserialize, Serialize};

use crate::{RejectedRepair, Secret, Step};

/// Steps, with each call followed by its flow's steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expanded {
    pub steps: Vec<Step>,
    /// Those of the flows, under names of their own.
    pub secrets: Vec<Secret>,
    pub rejected_repairs: Vec<RejectedRepair>,
}
