//! Decides which candidate, if any, is the recorded element. It sees evidence alone, and never a page.

pub(super) mod identity;
mod kinship;
pub(super) mod likeness;
mod nameless;
mod renaming;
mod setting;
pub(super) mod twins;
pub(super) mod weights;

use std::ops::Range;

use cuecast_protocol::{ClueKind, ElementKind, Evidence, Place};

use self::twins::Standing;
use self::weights::{CLEAR_LEAD, Score, shares};
use super::language::{is_han, same};

/// An element of the present page. Its scopes hold all their texts, where a recording holds only the keys.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub evidence: Evidence,
    /// Its own place in document order, and those of everything in it.
    pub span: Range<usize>,
}

/// What the present page says as a whole.
#[derive(Clone, Debug, Default)]
pub struct Backdrop {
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
    Healable(usize, String),
    Ambiguous(Vec<usize>),
    None,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub choice: Choice,
    /// One for each candidate.
    pub assessments: Vec<Assessment>,
}

#[derive(Clone, Debug)]
pub struct Assessment {
    pub score: Score,
    /// What a person would notice has changed, or why it cannot be the element.
    pub fit: Result<Doubts, Objection>,
}

pub type Doubts = Vec<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Objection {
    /// It may be the same control, but of something else.
    Identity(String),
    /// It does something else.
    Meaning(String),
    Unlike(String),
}

impl Objection {
    pub fn text(&self) -> &str {
        let (Self::Identity(text) | Self::Meaning(text) | Self::Unlike(text)) = self;
        text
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
pub fn judge(recorded: &Evidence, candidates: &[Sighting], backdrop: &Backdrop) -> Judgement {
    let mut assessments: Vec<_> =
        candidates.iter().map(|seen| assess(recorded, &seen.evidence, backdrop)).collect();
    let mut choice = Choice::None;
    for is_exact in [true, false] {
        let fitting = fitting(candidates, &assessments, is_exact);
        let remaining = without_twins(recorded, candidates, &fitting);
        for index in fitting.into_iter().filter(|index| remaining.binary_search(index).is_err()) {
            assessments[index].fit =
                Err(Objection::Identity(twin_objection(recorded, &candidates[index].evidence).into()));
        }
        choice = match contenders(recorded, candidates, &assessments, remaining)[..] {
            [] => continue,
            [only] if is_exact => match namesake(recorded, only, candidates, &assessments) {
                Some(other) => Choice::Ambiguous(vec![only, other]),
                None => Choice::Exact(only),
            },
            [only] if is_outdone(only, candidates, &assessments) => Choice::None,
            [only] => Choice::Healable(only, assessments[only].fit.clone().unwrap_or_default().join("; ")),
            ref tied => Choice::Ambiguous(tied.to_vec()),
        };
        break;
    }
    Judgement { choice, assessments }
}

pub(super) fn assess(recorded: &Evidence, seen: &Evidence, backdrop: &Backdrop) -> Assessment {
    let score = weights::score(recorded, seen);
    let mut doubts = Doubts::new();
    if !likeness::is_comparable(recorded.kind, seen.kind) {
        return Assessment { score, fit: Err(Objection::Unlike(format!("it is no {}", recorded.noun()))) };
    }
    let checked = likeness::check(recorded, seen, score, &mut doubts)
        .and_then(|()| identity::check_records(recorded, seen, &mut doubts))
        .and_then(|()| identity::check_surroundings(recorded, seen, &mut doubts))
        .and_then(|()| setting::check(recorded, seen, backdrop, &mut doubts));
    Assessment { score, fit: checked.map(|()| doubts) }
}

/// The candidates that fit with no doubt, or those that fit with some. Of a wrapper and its content, only the
/// better is kept.
pub(super) fn fitting(candidates: &[Sighting], assessments: &[Assessment], is_exact: bool) -> Vec<usize> {
    let fits =
        |index: &usize| assessments[*index].fit.as_ref().is_ok_and(|doubts| doubts.is_empty() == is_exact);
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

pub(super) fn is_wrapped(outer: &Sighting, inner: &Sighting) -> bool {
    let is_region = matches!(outer.evidence.kind, ElementKind::Content | ElementKind::Region)
        && outer.evidence.name.is_empty();
    outer.span.contains(&inner.span.start) && (!is_region || outer.span.len() <= inner.span.len() + 8)
}

/// Keeps document order. Order counts only while the twins are as many as they were.
fn without_twins(recorded: &Evidence, candidates: &[Sighting], fitting: &[usize]) -> Vec<usize> {
    let standings: Vec<_> =
        fitting.iter().map(|&index| twins::standing(recorded, &candidates[index].evidence)).collect();
    let with = |standing| -> Vec<usize> {
        fitting
            .iter()
            .zip(&standings)
            .filter(|(_, each)| **each == standing)
            .map(|(index, _)| *index)
            .collect()
    };
    let by_order =
        |among: &[usize], place: Place| among.get(place.index).copied().filter(|_| among.len() == place.of);
    let (told, untold) = (with(Standing::Told), with(Standing::Untold));
    match (recorded.among_equals, recorded.among_twins) {
        (Some(place), _) if told.len() > place.of => told,
        (Some(place), _) if !told.is_empty() => by_order(&told, place).into_iter().collect(),
        (_, Some(place)) if told.is_empty() && fitting.len() >= place.of => {
            // The others are recognised as the twins, so the one that is left needs no order.
            let by_elimination =
                (untold.len() == 1 && fitting.len() == place.of && recorded.among_equals.is_none())
                    .then(|| untold[0]);
            by_elimination
                .or_else(|| by_order(fitting, place))
                .filter(|index| untold.contains(index))
                .into_iter()
                .collect()
        }
        _ => told,
    }
}

fn twin_objection(recorded: &Evidence, seen: &Evidence) -> &'static str {
    match twins::standing(recorded, seen) {
        Standing::Twin => "it is a twin that was already there",
        _ => "it cannot be told from a twin that was there, and their number has changed",
    }
}

/// The best of `fitting`, with those that it has no clear lead over.
fn contenders(
    recorded: &Evidence,
    candidates: &[Sighting],
    assessments: &[Assessment],
    mut fitting: Vec<usize>,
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
    let is_in_content = |index: &usize| !setting::is_furniture(&candidates[*index].evidence);
    let has_stayed = |index: &usize| {
        is_in_content(index) && likeness::are_siblings(recorded, &candidates[*index].evidence)
    };
    if !setting::is_furniture(recorded) && fitting.iter().any(has_stayed) {
        fitting.retain(is_in_content);
    }
    let Some(best) = top(assessments, fitting.iter().copied()) else { return fitting };
    let winner = &candidates[best].evidence;
    let is_close = |index: usize| {
        let other = &candidates[index].evidence;
        // Two links to one place are as good as each other.
        let is_equivalent = winner.role == "link"
            && shares(ClueKind::Address, winner, other)
            && same(&winner.name, &other.name);
        let lead = assessments[best].score.firm() - assessments[index].score.firm();
        !is_equivalent && (lead < CLEAR_LEAD || recorded.among_equals.is_some())
    };
    fitting.into_iter().filter(|&index| index == best || is_close(index)).collect()
}

/// Whether an element that says something else is more like the recorded one. Then that is the element, with a new
/// meaning, and the repair would be a bystander.
fn is_outdone(repair: usize, candidates: &[Sighting], assessments: &[Assessment]) -> bool {
    let own = &candidates[repair];
    candidates.iter().zip(assessments).any(|(other, assessment)| {
        matches!(assessment.fit, Err(Objection::Meaning(_) | Objection::Unlike(_)))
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
    candidates: &[Sighting],
    assessments: &[Assessment],
) -> Option<usize> {
    let own = &candidates[text];
    let has_only_words = own.evidence.tag != recorded.tag && assessments[text].score.clues < weights::SUPPORT;
    if recorded.kind != ElementKind::Text || !has_only_words || !recorded.scopes.is_empty() {
        return None;
    }
    candidates.iter().zip(assessments).position(|(other, assessment)| {
        matches!(assessment.fit, Err(Objection::Meaning(_)))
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
    let mut doubts = Doubts::new();
    same(&recorded.name, &seen.name)
        && likeness::check(recorded, seen, weights::score(recorded, seen), &mut doubts).is_ok()
        && identity::check_records(recorded, seen, &mut doubts).is_ok()
        && identity::check_surroundings(recorded, seen, &mut doubts).is_ok()
}
