//! Which cases a run is of.

use cuecast_protocol::CaseId;
use serde::{Deserialize, Serialize};

use crate::ids::{EnvironmentId, GroupId, PlanId, ProjectId};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Subject {
    Case(CaseId),
    Group(GroupId),
    Plan(PlanId),
    /// Cases of one project, in this order.
    Cases(ProjectId, Vec<CaseId>),
}

/// What a run was asked for, before any default was filled in.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Asked {
    pub subject: Subject,
    /// An id, which outlasts a change of name.
    pub environment: Option<EnvironmentId>,
    pub base_url: Option<String>,
    #[serde(default)]
    pub timeout_seconds: Option<u32>,
}
