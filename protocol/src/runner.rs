//! The runner protocol: JSON over HTTP, with a runner token or a browser's credential as `Authorization: Bearer`.
//!
//! | Request, under [`PREFIX`] | Body | Reply |
//! |---|---|---|
//! | `POST /versions`, with no credential | `{}` | [`Versions`] |
//! | `POST /pair`, with no credential | [`Pair`] | [`Paired`] |
//! | `POST /unpair` | `{}` | `{}` |
//! | `POST /check` | [`Check`] | `{}` |
//! | `POST /register` | [`Register`] | [`Registered`] |
//! | `POST /standing` | [`AskStanding`] | [`Standing`] |
//! | `POST /claim` | [`Claim`] | [`Claimed`] |
//! | `POST /leases/{lease}/heartbeat` | [`Wait`] | [`Heartbeat`] |
//! | `POST /leases/{lease}/results` | [`Results`] | `{}` |
//! | `POST /leases/{lease}/breakpoints` | [`MappedScript`](crate::footprint::MappedScript) | [`BreakpointPlan`](crate::footprint::BreakpointPlan) |
//! | `POST /leases/{lease}/source-lines` | [`MappedFrames`](crate::footprint::MappedFrames) | [`SourceLines`](crate::footprint::SourceLines) |
//! | `PUT /leases/{lease}/pictures/{picture}` | a JPEG | `{}` |
//! | `PUT /leases/{lease}/files/{file}` | the file that a check failed on | `{}` |
//! | `PUT /files/{view}`, with a [`FileView`](crate::FileView) | a downloaded file | [`FileText`](crate::FileText) |
//! | `POST /leases/{lease}/commands/next` | [`NextCommand`] | [`NextCommandReply`] |
//! | `POST /leases/{lease}/commands/{sequence}/reply` | [`CommandReply`](crate::CommandReply) | `{}` |
//! | `POST /leases/{lease}/stop` | `{}` | `{}` |
//! | `POST /leases/{lease}/finish` | [`Finish`] | `{}` |
//!
//! Every request can be repeated without harm. A refusal is an [`ErrorReply`]: 401 for a bad token, 403 for a
//! revoked browser, 404 for a runner that must register again, and 409 for a lease that is no longer held.
//!
//! A protocol version that the server does not accept gets 400, whose message a runner of any version shows. So that
//! the refusal can be reached, [`Register`], [`Pair`] and [`Claim`] must stay readable as every version sends them.

use serde::{Deserialize, Serialize};

use crate::footprint::Footprint;
use crate::{Command, Effects, Failure, Job, LearntStep, LeaseId, RunnerId, Slot, StepResult, Verdict};

pub const PREFIX: &str = "/api/v1/runner";

/// On every response of a server, so that a runner knows its own console under any host name.
pub const SERVER_HEADER: &str = "x-cuecast-server";

/// Chrome ends a service worker whose request takes 30 s, so no poll waits longer than this.
pub const MAX_WAIT_MS: u32 = 20_000;

/// The [`ErrorBody::code`] for a runner below the server's minimum version.
pub const RUNNER_OUTDATED: &str = "runner_outdated";

/// The protocol versions that a server accepts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Versions {
    pub min: u32,
    pub max: u32,
}

/// Which side must be updated before the two can work together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outdated {
    Runner,
    Server,
}

impl Versions {
    /// Those of this release's server.
    pub const ACCEPTED: Self = Self { min: crate::MIN_PROTOCOL_VERSION, max: crate::PROTOCOL_VERSION };

    pub fn check(self, runner_protocol: u32) -> Result<(), Outdated> {
        match runner_protocol {
            version if version < self.min => Err(Outdated::Runner),
            version if version > self.max => Err(Outdated::Server),
            _ => Ok(()),
        }
    }
}

/// The `config.json` of the console's download. Signing in there supplies the credential.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Home {
    pub server_url: String,
}

/// The extension's server and credential. `cuecast runner` and `cuecast extension` write it as `config.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pairing {
    pub server_url: String,
    pub runner_token: crate::PlainSecret,
    pub name: String,
    /// The profile was made for this runner and goes with it, so its data is cleared between jobs.
    #[serde(default)]
    pub throwaway_profile: bool,
    /// The device id to register with, in place of the one that the extension keeps in its profile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device_id: Option<String>,
    /// It registers as a [reserved](Register::reserved) runner.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub reserved: bool,
    /// The token is a browser's credential. No file says this: the extension does, after [`Paired`].
    #[serde(skip)]
    pub by_sign_in: bool,
}

/// Gets 401 for a token that is no longer good, and 403 for a device that was revoked. It registers nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub device_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Register {
    /// Random, and kept in the browser's profile or by `cuecast runner`. The same device gets the same runner id.
    pub device_id: String,
    pub name: String,
    pub version: String,
    pub protocol: u32,
    /// The device may never come back once it has gone, so the server need not keep listing it.
    #[serde(default)]
    pub ephemeral: bool,
    /// It is in no list, and takes only the runs that give its device id as their `reservation`.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub reserved: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Registered {
    pub runner_id: RunnerId,
    /// The value of [`SERVER_HEADER`].
    pub server_id: String,
    pub standing: Standing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pair {
    /// What the console gave a signed-in page. It works once.
    pub code: crate::PlainSecret,
    pub device: Register,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Paired {
    pub credential: crate::PlainSecret,
    /// Names the credential without opening anything, so that the console can say whether it is still the right one.
    pub pairing_id: String,
}

/// Whose jobs a runner takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Takes {
    All,
    /// Those that its owner starts, and those of a token that they made, if the job names this runner.
    Own,
    None,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AskStanding {
    pub runner_id: RunnerId,
    /// Changes the choice first.
    pub takes: Option<Takes>,
}

/// What a runner is to its server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub runner_id: RunnerId,
    pub name: String,
    pub organisation: String,
    /// The address of whoever paired it by signing in.
    pub owner: Option<String>,
    pub takes: Takes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub runner_id: RunnerId,
    /// Random, and kept until a lease arrives: if that reply is lost, asking again gives the same lease.
    pub claim_id: String,
    pub wait_ms: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claimed {
    pub lease: Option<Lease>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lease {
    pub id: LeaseId,
    /// How long the lease lasts from this reply, and from the arrival of each heartbeat.
    pub ttl_ms: u32,
    /// The job's name and who asked for it, to show to the browser's owner.
    pub name: String,
    pub requester: String,
    pub job: Job,
}

/// The server renews the lease at once, and then holds its reply this long, or until the job is to stop.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wait {
    pub wait_ms: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heartbeat {
    pub stop: Option<StopReason>,
    /// With `stop`: how much longer clean-up may act.
    #[serde(default)]
    pub cleanup_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    TimedOut,
    /// The recording was saved.
    Finished,
    /// A newer server's reasons read as this one.
    #[serde(other)]
    Cancelled,
}

/// Results in the order in which they came about. A case's verdict follows its steps, and goes ahead of its clean-up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Results {
    pub results: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// A later result for the same step replaces the earlier one: what a step set off may fail it after it had passed.
    Step {
        slot: Slot,
        result: Box<StepResult>,
    },
    Case {
        slot: Slot,
        verdict: Verdict,
        duration_ms: u32,
    },
    /// The case's clean-up is over, and each of its steps has a result.
    Cleanup {
        slot: Slot,
    },
    Footprint {
        slot: Slot,
        footprint: Box<Footprint>,
    },
    /// An imported step typed plain text into a password field of this origin. It goes ahead of the step's result.
    Password {
        slot: Slot,
        step: u32,
        origin: String,
    },
    /// It follows the steps of a case that passed.
    Learnt {
        slot: Slot,
        /// What opening the start URL set off, if the case has no outcome for that yet.
        #[serde(default, skip_serializing_if = "Effects::is_empty")]
        opening: Effects,
        steps: Vec<LearntStep>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NextCommand {
    /// The sequence number of the last command that the runner took, or 0. Commands count from 1.
    pub after: u32,
    pub wait_ms: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NextCommandReply {
    pub command: Option<NumberedCommand>,
    pub stop: Option<StopReason>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NumberedCommand {
    pub sequence: u32,
    pub command: Command,
}

/// The runner has stopped acting and gives the lease back. The server derives the status from the verdicts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finish {
    /// Why the job ended early, where no verdict says so.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Refusal"))]
pub struct ErrorReply {
    pub error: ErrorBody,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct ErrorBody {
    pub code: String,
    pub message: String,
    /// The run that the request started, or may have started, before it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
}

impl ErrorBody {
    /// A server of any version refuses a newer runner as an invalid `protocol`.
    pub fn outdated(&self) -> Option<Outdated> {
        match self.code.as_str() {
            RUNNER_OUTDATED => Some(Outdated::Runner),
            "invalid" if self.message.starts_with("protocol: ") => Some(Outdated::Server),
            _ => None,
        }
    }
}
