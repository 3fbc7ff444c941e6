//! The types on every wire and in stored cases.
//!
//! What is stored must open in later releases: add optional fields to it, and move or remove one only through
//! [`upgrade`]. What only passes between server and runner may change with [`PROTOCOL_VERSION`].

mod action;
pub mod credential;
pub mod date;
mod day;
mod diagnostics;
mod download;
pub mod edit;
mod expanded;
pub mod footprint;
mod ids;
mod imported;
mod interruption;
mod job;
mod locator;
pub mod manual;
mod numbers;
mod outcome;
mod page_url;
mod query;
mod recording;
pub mod redact;
mod repair;
pub mod request;
mod result;
pub mod runner;
mod scrub;
mod secret;
mod sentence;
mod step;
pub mod template;
mod text;
pub mod totp;
pub mod upgrade;
pub mod vocabulary;

pub use action::{Action, CLOSE_TAB, Check, Target, UploadFile};
pub use day::Day;
pub use diagnostics::{Diagnostics, PageException};
pub use download::{FileText, FileView, KeptFile, MAX_FILE_BYTES};
pub use expanded::Expanded;
pub use ids::{CaseId, LeaseId, RunnerId, ScreenshotId, StepId};
pub use imported::{Alternative, FrameChoice, Pick, Selectors};
pub use interruption::{Dismissal, Interruption};
pub use job::{CaseJob, Job, LoginPreparation, RecordingJob, Row, RunJob, Settings, Viewport, Work};
pub use locator::{Cell, Clue, ClueKind, ElementKind, Evidence, Locator, Ordinal, Scope, ScopeKind, Twin};
pub use numbers::contains_whole;
pub use outcome::{
    Bypass, PageError, PageKind, RequestOutcome, RequestProblem, RequestRole, StepOutcome, Warning,
    WarningKind,
};
pub use page_url::{PageUrl, without_query};
pub use query::{Query, Selector};
pub use recording::{
    AgentAction, Caused, Command, CommandOutcome, CommandReply, Prelude, Snapshot, SnapshotRequest,
};
pub use repair::RejectedRepair;
pub use request::{ExpectedValue, HttpRequest};
pub use result::{
    Candidate, FailedRequest, Failure, FailureKind, Host, LearntStep, Repair, Slot, StepResult, StepStatus,
    Verdict,
};
pub use scrub::Scrubber;
pub use secret::{MASK, PlainSecret, Secret};
pub use step::{
    ActionParts, ArgumentMut, CLEANUP_LIMIT_MS, Category, DialogAnswer, DialogKind, Effects, InvalidStep,
    KindSpec, MAX_STEP_TIMEOUT_MS, MAX_STEPS, MAX_UPLOAD_BYTES, Nesting, Pairs, Rect, RequestEffect, Rules,
    Screenshot, Section, Step, StepArgument, StepContext, StepKind, TargetUse, TextKind, Texts, ValueKind,
    WrittenBy, validate_stored_url,
};
pub use template::Template;
pub use text::{Argument, Language, Text, is_message_key};

/// The version of the format of stored cases, exports and drafts. [`upgrade`] reads the earlier ones.
pub const FORMAT_VERSION: u32 = 2;

/// The version of the runner protocol.
pub const PROTOCOL_VERSION: u32 = 4;

/// The oldest version that a server accepts. Raise it when an older runner would misread a job, or skip a check and pass.
pub const MIN_PROTOCOL_VERSION: u32 = 4;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
