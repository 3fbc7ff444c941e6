//! What a case touched, and how a runner learns where to look for the source that ran.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// With a script and a map of these sizes, a [`MappedScript`] still fits in a request.
pub const MAX_SCRIPT_BYTES: usize = 16 << 20;
pub const MAX_MAP_BYTES: usize = 32 << 20;

const FILTER_BYTES: usize = 2048;
/// A longer text would set nearly every bit of a [`TextFilter`].
const MAX_FILTERED_BYTES: usize = 200_000;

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
    /// The text of its pages, as read between steps.
    pub shown: Option<TextFilter>,
    /// It loaded a framework that renders some components only on the server.
    pub renders_on_server: bool,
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

/// A Bloom filter of runs of letters. It says whether a text may have been shown, and keeps none of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TextFilter(Vec<u8>);

/// Only the letters and digits, in lower case, since a page may style and space a text as it likes.
pub fn letters(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl TextFilter {
    /// Those that are set once the text has been added, on its own or as part of another.
    pub fn bits(text: &str) -> Vec<usize> {
        let letters: Vec<_> = letters(text).chars().collect();
        let mix =
            |hash: u32, letter: &char| (hash ^ u32::from(*letter)).wrapping_mul(0x9e37_79b1).rotate_left(15);
        let runs = [4, 2, 1].into_iter().flat_map(|length| letters.windows(length));
        let hashes = runs.map(|run| run.iter().fold(0x811c_9dc5, mix).wrapping_mul(0x85eb_ca6b));
        hashes.flat_map(|hash| [hash >> 18, hash >> 4]).map(|it| it as usize % (FILTER_BYTES * 8)).collect()
    }

    pub fn add(&mut self, text: &str) {
        if text.len() > MAX_FILTERED_BYTES {
            return self.0.fill(u8::MAX);
        }
        for bit in Self::bits(text) {
            self.0[bit / 8] |= 1 << (bit % 8);
        }
    }

    pub fn has(&self, bits: &[usize]) -> bool {
        bits.iter().all(|bit| self.0[bit / 8] & (1 << (bit % 8)) != 0)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0.into_iter().zip(other.0).map(|(own, other)| own | other).collect())
    }
}

impl Default for TextFilter {
    fn default() -> Self {
        Self(vec![0; FILTER_BYTES])
    }
}

impl From<TextFilter> for String {
    fn from(filter: TextFilter) -> Self {
        STANDARD.encode(filter.0)
    }
}

impl TryFrom<String> for TextFilter {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = STANDARD.decode(text).ok().filter(|it| it.len() == FILTER_BYTES);
        bytes.map(Self).ok_or("a text filter must be 2048 bytes in base64")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_filter_has_every_part_of_what_was_added(parts in prop::array::uniform3("[a-z 0-9保存订单,]{0,12}")) {
            let mut filter = TextFilter::default();
            filter.add(&parts.concat().to_uppercase());
            let filter = TextFilter::try_from(String::from(filter)).unwrap();
            prop_assert!(filter.has(&TextFilter::bits(&parts[1])));
            prop_assert!(!filter.has(&TextFilter::bits("删除客户")));
        }
    }
}
