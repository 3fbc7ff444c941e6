//! Chooses the cases for a change. Where the evidence cannot rule a case out, it is in.

mod code;
mod fallback;
mod rendering;
mod shown;
mod terms;

use std::collections::BTreeSet;
use std::fmt;

use cuecast_protocol::CaseId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::terms::Index;
use super::store::CaseRow;
use crate::changes::change::Change;
use crate::changes::source::Source;
use crate::changes::wording;

/// A case's reason names this many of its findings, and counts the rest.
const REASONS_SHOWN: usize = 2;

pub(super) struct Evidence {
    pub cases: Vec<CaseRow>,
    /// The changed files, their namesakes and their importers.
    pub used: Vec<Used>,
    /// Of every file in a footprint.
    pub paths: BTreeSet<String>,
}

pub(super) struct Used {
    pub source: Source,
    /// The index of each case that loaded it, with the functions that it ran.
    pub users: Vec<(usize, BTreeSet<u32>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    High,
    Medium,
    Low,
}

impl fmt::Display for Confidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    NotReached,
    Term,
    NotObservable,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Matches {
    pub selected: usize,
    pub total_cases: usize,
    pub total_gaps: usize,
    /// Best first.
    pub cases: Vec<MatchedCase>,
    pub gaps: Vec<Gap>,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MatchedCase {
    pub case_id: CaseId,
    pub name: String,
    pub confidence: Confidence,
    pub reason: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub kind: GapKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub term: Option<String>,
    pub reason: String,
}

/// A case's most direct findings. Weaker ones are dropped.
#[derive(Clone)]
struct Findings {
    confidence: Confidence,
    reasons: Vec<String>,
    count: usize,
}

struct Selection<'a> {
    evidence: &'a Evidence,
    index: &'a Index<'a>,
    /// For each case.
    findings: Vec<Option<Findings>>,
    gaps: Vec<Gap>,
    notes: Vec<String>,
    /// The changed files whose footprints are of another version.
    older: BTreeSet<&'a str>,
    /// The change at hand only rewords messages. A case whose text is known is not chosen for loading their file.
    is_rewording: bool,
}

pub(super) fn select(evidence: &Evidence, changes: &[Change], terms: &[String]) -> Matches {
    let findings = vec![None; evidence.cases.len()];
    let touched =
        evidence.cases.iter().enumerate().filter_map(|(at, case)| Some((at, &case.touched.as_ref()?.0)));
    let index = &Index::new(touched);
    let mut selection = Selection {
        evidence,
        index,
        findings,
        gaps: Vec::new(),
        notes: Vec::new(),
        older: BTreeSet::new(),
        is_rewording: false,
    };
    let terms: BTreeSet<_> = terms.iter().map(|term| term.trim()).filter(|term| !term.is_empty()).collect();
    if changes.is_empty() && terms.is_empty() {
        selection.notes.push("Nothing has changed, so no case is selected.".into());
    } else {
        selection.match_terms(&terms);
        let has_terms = !terms.is_empty();
        for change in changes {
            match wording::reworded(change) {
                Some(texts) => selection.match_wording(change, &texts, |it| it.match_file(change, has_terms)),
                None => selection.match_file(change, has_terms),
            }
        }
        selection.match_outdated_cases(changes, has_terms);
    }
    selection.finish()
}

impl<'a> Selection<'a> {
    fn match_file(&mut self, change: &'a Change, has_terms: bool) {
        let is_known = self.match_code(change);
        if self.match_routed_file(change) {
            return;
        }
        self.match_blind_cases(change, is_known, has_terms);
        if !self.match_server_component(change, has_terms) && !is_known {
            self.match_unknown_file(change, has_terms);
        }
    }

    fn choose(&mut self, case: usize, confidence: Confidence, reason: impl FnOnce() -> String) {
        if self.is_rewording && confidence != Confidence::High && self.evidence.cases[case].shown().is_some()
        {
            return;
        }
        self.findings[case].take_if(|found| found.confidence > confidence);
        let found = self.findings[case].get_or_insert(Findings { confidence, reasons: Vec::new(), count: 0 });
        if found.confidence < confidence {
            return;
        }
        if found.reasons.len() < REASONS_SHOWN {
            let reason = reason();
            if found.reasons.contains(&reason) {
                return;
            }
            found.reasons.push(reason);
        }
        found.count += 1;
    }

    fn add_gap(&mut self, kind: GapKind, change: &Change, lines: Option<String>, reason: String) {
        self.gaps.push(Gap { kind, path: Some(change.path.new.clone()), lines, term: None, reason });
    }

    fn finish(mut self) -> Matches {
        if let Some(first) = self.older.first() {
            let others = if self.older.len() > 1 {
                format!(" and {} more", self.older.len() - 1)
            } else {
                String::new()
            };
            self.notes.push(format!(
                "Some footprints are of another version of {first}{others}. Run their cases with map: true."
            ));
        }
        let mut found: Vec<_> = self
            .findings
            .into_iter()
            .zip(&self.evidence.cases)
            .filter_map(|it| Some((it.0?, it.1)))
            .collect();
        found.sort_by_key(|(findings, _)| (findings.confidence, std::cmp::Reverse(findings.count)));
        let cases = found.into_iter().map(|(Findings { confidence, mut reasons, count }, case)| {
            reasons.extend((count > REASONS_SHOWN).then(|| format!("And {} more.", count - REASONS_SHOWN)));
            MatchedCase {
                case_id: case.id.clone(),
                name: case.name.clone(),
                confidence,
                reason: reasons.join(" "),
            }
        });
        let cases: Vec<_> = cases.collect();
        self.gaps.sort_by_key(|gap| gap.kind);
        let (total_cases, total_gaps) = (self.evidence.cases.len(), self.gaps.len());
        Matches { selected: cases.len(), total_cases, total_gaps, cases, gaps: self.gaps, notes: self.notes }
    }
}
