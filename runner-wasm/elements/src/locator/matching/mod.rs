//! Decides which candidate, if any, is the recorded element. It sees evidence alone, and never a page.

pub(super) mod identity;
pub(super) mod layers;
mod mismatch;
mod nameless;
mod renaming;
mod section;
pub(super) mod similarity;
mod trial;
pub(super) mod twins;
pub(super) mod weights;

use std::ops::Range;

use cuecast_protocol::{ClueKind, ElementKind, Evidence, Text, text};

pub use self::mismatch::Mismatch;
use self::twins::TwinFit;
use self::weights::{CLEAR_LEAD, Score, shares};
use super::language::meaning::same_topic;
use super::language::{is_han, same};

/// An element of the present page. Its scopes hold all their texts, where a recording holds only the keys.
#[derive(Clone, Debug)]
pub struct Observed {
    pub evidence: Evidence,
    /// Its own place in document order, and those of everything in it.
    pub span: Range<usize>,
}

/// What the present page says as a whole.
#[derive(Clone, Debug, Default)]
pub struct PageContext {
    pub headings: Vec<String>,
    /// It says that a record has just been created.
    pub has_new_record: bool,
    /// The text that was next to the recorded element is nowhere on it.
    pub lost_near_text: bool,
}

/// Candidates are named by their index.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    Exact(usize),
    Healable(usize, Doubts),
    Ambiguous(Vec<usize>),
    None,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub choice: Choice,
    /// One for each candidate.
    pub assessments: Vec<Assessment>,
    /// The twins among which only its place in their order singled the choice out.
    pub ordered: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Assessment {
    pub score: Score,
    /// What a person would notice has changed, or why it cannot be the element.
    pub fit: Result<Doubts, Mismatch>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Doubts {
    notes: Vec<Text>,
    /// Words cannot justify the repair. Only the request that it sends can.
    pub needs_proof: bool,
}

/// How well a candidate fits, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    Exact,
    ByWords,
    ByRequest,
}

impl Doubts {
    fn push(&mut self, note: Text) {
        self.notes.push(note);
    }

    pub fn reason(&self) -> Text {
        Text::join("join-clauses", &self.notes)
    }

    pub fn fit(&self) -> Fit {
        match self.needs_proof {
            true => Fit::ByRequest,
            false if self.notes.is_empty() => Fit::Exact,
            false => Fit::ByWords,
        }
    }
}

impl Judgement {
    /// The `count` best candidates: the chosen one, then the others by score.
    pub fn best(&self, count: usize) -> Vec<usize> {
        let mut best = match self.choice {
            Choice::Exact(index) | Choice::Healable(index, _) => vec![index],
            Choice::Ambiguous(ref tied) => top(&self.assessments, tied.iter().copied()).into_iter().collect(),
            Choice::None => Vec::new(),
        };
        while let Some(next) =
            top(&self.assessments, (0..self.assessments.len()).filter(|index| !best.contains(index)))
        {
            if best.len() >= count {
                break;
            }
            best.push(next);
        }
        best
    }
}

/// `candidates` are in document order.
pub fn judge(recorded: &Evidence, candidates: &[Observed], context: &PageContext) -> Judgement {
    let mut assessments: Vec<_> =
        candidates.iter().map(|seen| assess(recorded, &seen.evidence, context)).collect();
    for fit in [Fit::Exact, Fit::ByWords, Fit::ByRequest] {
        let fitting = fitting(candidates, &assessments, fit);
        let (remaining, ordered) = twins::narrow(recorded, candidates, &fitting);
        for index in fitting.into_iter().filter(|index| remaining.binary_search(index).is_err()) {
            assessments[index].fit =
                Err(Mismatch::Identity(match twins::twin_fit(recorded, &candidates[index].evidence) {
                    TwinFit::Twin => text!("mismatch-twin"),
                    _ => text!("mismatch-untold-twin"),
                }));
        }
        let choice = match contenders(recorded, candidates, &assessments, remaining, fit)[..] {
            [] => continue,
            [only] if fit == Fit::Exact => match namesake(recorded, only, candidates, &assessments) {
                Some(other) => Choice::Ambiguous(vec![only, other]),
                None => Choice::Exact(only),
            },
            [only] if is_outdone(only, candidates, &assessments) => Choice::None,
            [only] => Choice::Healable(only, assessments[only].fit.clone().unwrap_or_default()),
            _ if fit == Fit::ByRequest => Choice::None,
            ref tied => Choice::Ambiguous(tied.to_vec()),
        };
        return Judgement { choice, assessments, ordered };
    }
    Judgement { choice: Choice::None, assessments, ordered: Vec::new() }
}

pub(super) fn assess(recorded: &Evidence, seen: &Evidence, context: &PageContext) -> Assessment {
    let score = weights::score(recorded, seen);
    let mut doubts = Doubts::default();
    if !similarity::is_comparable(recorded.kind, seen.kind) {
        return Assessment { score, fit: Err(Mismatch::Likeness(text!("mismatch-unlike"))) };
    }
    let checked = check_all_but_section(recorded, seen, score, &mut doubts)
        .and_then(|()| section::check(recorded, seen, context, &mut doubts));
    Assessment { score, fit: checked.map(|()| doubts) }
}

/// The candidates that fit so well. Of a wrapper and its content, only the better is kept.
pub(super) fn fitting(candidates: &[Observed], assessments: &[Assessment], fit: Fit) -> Vec<usize> {
    let fits = |index: &usize| assessments[*index].fit.as_ref().is_ok_and(|doubts| doubts.fit() == fit);
    let mut kept: Vec<usize> = Vec::new();
    for index in (0..candidates.len()).filter(fits) {
        match kept.last_mut() {
            Some(last) if is_wrapped(&candidates[*last], &candidates[index]) => {
                if assessments[index].score.total() > assessments[*last].score.total() {
                    *last = index;
                }
            }
            _ => kept.push(index),
        }
    }
    kept
}

pub(super) fn is_wrapped(outer: &Observed, inner: &Observed) -> bool {
    let is_region = matches!(outer.evidence.kind, ElementKind::Content | ElementKind::Region)
        && outer.evidence.name.is_empty();
    outer.span.contains(&inner.span.start) && (!is_region || outer.span.len() <= inner.span.len() + 8)
}

/// The best of `fitting`, with those that it has no clear lead over.
fn contenders(
    recorded: &Evidence,
    candidates: &[Observed],
    assessments: &[Assessment],
    mut fitting: Vec<usize>,
    fit: Fit,
) -> Vec<usize> {
    // What has no name is known by its marks before its place.
    let class = Some(ClueKind::Class).filter(|_| recorded.kind == ElementKind::Content);
    for kind in [ClueKind::TestId, ClueKind::Id].into_iter().chain(class).filter(|_| recorded.name.is_empty())
    {
        let is_marked = |index: &usize| shares(kind, recorded, &candidates[*index].evidence);
        if fitting.iter().any(is_marked) {
            fitting.retain(is_marked);
        }
    }
    // A twin that came in the header, footer or a menu does not rival the element that stayed where it was.
    let is_in_content = |index: &usize| !section::is_boilerplate(&candidates[*index].evidence);
    let has_stayed = |index: &usize| {
        is_in_content(index) && similarity::are_siblings(recorded, &candidates[*index].evidence)
    };
    if !section::is_boilerplate(recorded) && fitting.iter().any(has_stayed) {
        fitting.retain(is_in_content);
    }
    if fit == Fit::ByRequest {
        let rank =
            |index: &usize| trial::rank(recorded, &candidates[*index].evidence, assessments[*index].score);
        let best = fitting.iter().map(rank).fold(f32::MIN, f32::max);
        return fitting.iter().copied().filter(|index| best - rank(index) < trial::LEAD).collect();
    }
    let Some(best) = top(assessments, fitting.iter().copied()) else { return fitting };
    let winner = &candidates[best].evidence;
    let is_close = |index: usize| {
        let other = &candidates[index].evidence;
        // Two links to one place are as good as each other.
        let is_equivalent =
            winner.role == "link" && shares(ClueKind::Url, winner, other) && same(&winner.name, &other.name);
        let lead = assessments[best].score.firm() - assessments[index].score.firm();
        // A URL that links of different names share says nothing of which was renamed.
        let shares_its_proof = fit == Fit::ByWords
            && shares(ClueKind::Url, winner, other)
            && !same_topic(&recorded.name, &winner.name);
        !is_equivalent && (lead < CLEAR_LEAD || shares_its_proof || recorded.among_equals.is_some())
    };
    fitting.into_iter().filter(|&index| index == best || is_close(index)).collect()
}

/// Whether an element that says something else is more like the recorded one. Then that is the element, with a new
/// meaning, and the repair would be an unrelated element.
fn is_outdone(repair: usize, candidates: &[Observed], assessments: &[Assessment]) -> bool {
    let own = &candidates[repair];
    candidates.iter().zip(assessments).any(|(other, assessment)| {
        assessment
            .fit
            .as_ref()
            .map_or_else(|mismatch| !mismatch.is_of_identity(), |doubts| doubts.needs_proof)
            && other.evidence.kind == own.evidence.kind
            && !is_wrapped(own, other)
            && !is_wrapped(other, own)
            && assessment.score.clues > assessments[repair].score.clues + CLEAR_LEAD
            && assessment.score.total() > assessments[repair].score.total() - weights::NAME / 2.0
    })
}

/// Plain text that has only its words to go by may as well have become a new control with those words.
fn namesake(
    recorded: &Evidence,
    text: usize,
    candidates: &[Observed],
    assessments: &[Assessment],
) -> Option<usize> {
    let own = &candidates[text];
    let has_only_words = own.evidence.tag != recorded.tag && assessments[text].score.clues < weights::SUPPORT;
    if recorded.kind != ElementKind::Text || !has_only_words || !recorded.scopes.is_empty() {
        return None;
    }
    candidates.iter().zip(assessments).position(|(other, assessment)| {
        matches!(assessment.fit, Err(Mismatch::Role(_)))
            && other.evidence.kind == ElementKind::Command
            && same(&other.evidence.name, &recorded.name)
            && !is_wrapped(own, other)
            && !is_wrapped(other, own)
    })
}

fn top(assessments: &[Assessment], among: impl Iterator<Item = usize>) -> Option<usize> {
    among.reduce(
        |best, next| {
            if assessments[next].score.total() > assessments[best].score.total() { next } else { best }
        },
    )
}

/// Whether the page changed language: it says so, or both the element and the text around it changed script.
fn is_translated(recorded: &Evidence, seen: &Evidence) -> bool {
    let changed_script = |old: &str, new: &str| {
        old.contains(is_han) != new.contains(is_han)
            && [old, new].iter().all(|text| text.contains(char::is_alphabetic))
    };
    let around = [ClueKind::Heading, ClueKind::Group, ClueKind::Near, ClueKind::Column];
    let is_declared = !recorded.language.is_empty()
        && !seen.language.is_empty()
        && !same(&recorded.language, &seen.language);
    is_declared
        || (changed_script(&recorded.name, &seen.name)
            && around
                .into_iter()
                .filter_map(|kind| recorded.first(kind).zip(seen.first(kind)))
                .any(|(old, new)| changed_script(old, new)))
}

/// Whether only its section speaks against a candidate.
pub(super) fn is_twin_elsewhere(recorded: &Evidence, seen: &Evidence) -> bool {
    same(&recorded.name, &seen.name)
        && check_all_but_section(recorded, seen, weights::score(recorded, seen), &mut Doubts::default())
            .is_ok()
}

fn check_all_but_section(
    recorded: &Evidence,
    seen: &Evidence,
    score: Score,
    doubts: &mut Doubts,
) -> Result<(), Mismatch> {
    similarity::check(recorded, seen, score, doubts)?;
    identity::check_records(recorded, seen, doubts)?;
    layers::check(recorded, seen, doubts)?;
    identity::check_branch(recorded, seen, doubts)?;
    identity::check_no_record(recorded, seen)
}
