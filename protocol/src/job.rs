//! The work that a runner leases. A job is data: it carries no script.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::manual::Handover;
use crate::{CaseId, Effects, Interruption, PlainSecret, Prelude, RejectedRepair, Secret, Step};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// What is left of the job's time limit.
    pub time_left_ms: u64,
    pub settings: Settings,
    /// Runs before anything else, in the same browser session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub login: Option<Box<LoginPreparation>>,
    pub work: Work,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Run(RunJob),
    Recording(RecordingJob),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    /// Allowed besides loopback, as `https://host` or `http://host:port`.
    pub allowed_origins: Vec<String>,
    pub viewport: Viewport,
    /// Gives the page the whole screen, in place of `viewport`.
    pub maximised: bool,
    /// A step's wait, unless it has its own.
    pub step_timeout_ms: u32,
    /// A run or a step can turn healing off, but not on.
    pub healing: bool,
    /// The IANA zone that says what day `{{$today}}` is. By default, each runner's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<String>,
    /// A request whose URL holds one of these never fails a step or gives a warning. `*` stands for any text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_addresses: Vec<String>,
    /// The same for a notice, a field's message, a reply's error message or an exception. Letter case is ignored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_messages: Vec<String>,
    /// The banners and dialogs to dismiss when they cover a step's element.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub interruptions: Vec<Interruption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Viewport {
    /// In CSS pixels, from 200 to 4096.
    pub width: u32,
    /// In CSS pixels, from 200 to 4096.
    pub height: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            allowed_origins: Vec::new(),
            viewport: Viewport { width: 1280, height: 800 },
            maximised: false,
            step_timeout_ms: 10_000,
            healing: true,
            time_zone: None,
            ignored_addresses: Vec::new(),
            ignored_messages: Vec::new(),
            interruptions: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunJob {
    pub cases: Vec<CaseJob>,
    /// How many of the first slots are a plan's set-up. If one fails, only the clean-up follows.
    #[serde(default)]
    pub setup_slots: usize,
    /// How many of the last slots are a plan's clean-up.
    #[serde(default)]
    pub cleanup_slots: usize,
    #[serde(default)]
    pub stop_on_failure: bool,
    /// Notes the source that each case runs.
    #[serde(default)]
    pub map: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseJob {
    pub case_id: CaseId,
    /// What the steps' paths are appended to: an origin, perhaps with a path, and with no slash at its end.
    pub base_url: String,
    /// A path under `base_url`, or a whole URL.
    pub start_url: String,
    #[serde(default)]
    pub incognito: bool,
    /// What opening the start URL set off at recording.
    #[serde(default, skip_serializing_if = "Effects::is_empty")]
    pub opening: Effects,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
    #[serde(default)]
    pub secrets: Vec<Secret>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejected_repairs: Vec<RejectedRepair>,
    /// If there are any, the case runs once for each, and each has a slot of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Row>,
    /// Cases with the same number have the same environment, and so the same login.
    #[serde(default)]
    pub setting: u32,
    /// With this, the case is its setting's login, and runs as in a [`LoginPreparation`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed_in_check: Option<Box<CaseJob>>,
}

/// One row of a case's table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub variables: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<Secret>,
}

impl Row {
    /// Its values replace those of the same names.
    pub fn add_to(self, variables: &mut BTreeMap<String, String>, secrets: &mut Vec<Secret>) {
        variables.extend(self.variables);
        secrets.retain(|secret| self.secrets.iter().all(|own| own.name != secret.name));
        secrets.extend(self.secrets);
    }
}

/// The fields mean what they do in a [`CaseJob`]. The steps arrive later, as commands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordingJob {
    pub base_url: String,
    pub start_url: String,
    #[serde(default)]
    pub incognito: bool,
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
    #[serde(default)]
    pub secrets: Vec<Secret>,
    /// The plain cells of the row that it is made with. A record that shows one is known by it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub row_cells: Vec<String>,
    /// The secret cells of the other rows, which its pages may show.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_secrets: Vec<PlainSecret>,
    /// A person records it, so there will be no commands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handover: Option<Box<Handover>>,
    /// An agent records on from a step of a case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prelude: Option<Box<Prelude>>,
}

/// Run `check`; if it fails, run `login` and then `check` again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoginPreparation {
    /// Passes when the browser is signed in. Its steps are not reported.
    pub check: CaseJob,
    pub login: CaseJob,
}
