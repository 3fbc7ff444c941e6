//! What a case touched, and how a runner learns where to look for the source that ran.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// With a script and a map of these sizes, a [`MappedScript`] still fits in a request.
pub const MAX_SCRIPT_BYTES: usize = 16 << 20;
pub const MAX_MAP_BYTES: usize = 32 << 20;

/// A line and a UTF-16 column of a script, both counted from 0.
pub type Position = (u32, u32);

/// A script for the server to read. It keeps none of the text.
#[derive(Clone, Serialize, Deserialize)]
pub struct MappedScript {
    /// What the map's sources are relative to: its own URL, or the script's if it is inline.
    pub base_url: String,
    pub script: String,
    /// JSON, or a `data:` URL.
    pub map: String,
}

/// Frames of a stack in one script, for the server to look up in its map. It keeps none of this.
#[derive(Clone, Serialize, Deserialize)]
pub struct MappedFrames {
    /// As in a [`MappedScript`].
    pub base_url: String,
    pub map: String,
    pub positions: Vec<Position>,
}

/// One for each position. `None` where that is not in the app's own source.
pub type SourceLines = Vec<Option<SourceLine>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SourceLine {
    pub path: String,
    /// Counted from 1.
    pub line: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BreakpointPlan {
    /// The ids of the app's own files in the script.
    pub sources: Vec<String>,
    pub breakpoints: Vec<Breakpoint>,
}

/// A place for a breakpoint that reports once, and never pauses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Breakpoint {
    pub at: Position,
    /// The browser moves a breakpoint on to the next place where it can stop. Past this, it proves nothing.
    pub until: Position,
    /// What has run if it is hit, each with an index into the plan's sources.
    pub marks: Vec<(usize, Mark)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// The server's number for a function of the file.
    Function(u32),
    /// A watched line, counted from 1.
    Line(u32),
    /// What holds code of a watched line that can have no breakpoint of its own, such as the `b` of `a || b`.
    AroundLine(u32),
}

/// Redacted, like every result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Footprint {
    pub passed: bool,
    /// Paths, with `*` for each segment that looks like an id.
    pub pages: BTreeSet<String>,
    /// Such as `POST /api/orders/*`.
    pub calls: BTreeSet<String>,
    /// Only from a coverage run.
    pub code: Option<CodeUse>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CodeUse {
    /// By the ids in the plans.
    pub sources: BTreeMap<String, SourceUse>,
    /// The scripts that name no source map, or lie on an origin that is not allowed.
    pub mapless: BTreeSet<String>,
    /// The scripts whose map could not be used, each with why.
    pub unreadable: BTreeMap<String, String>,
    /// Where lines are watched: those that an exception came from or passed through.
    pub threw: BTreeSet<SourceLine>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceUse {
    pub ran: BTreeSet<Mark>,
    pub observable: BTreeSet<Mark>,
    /// These may have run unseen: a breakpoint could not be set, or was set after its script had started.
    pub doubtful: BTreeSet<Mark>,
    /// The watched lines that ran between the last input before the case's failure and the next.
    pub ran_at_failure: BTreeSet<Mark>,
}
