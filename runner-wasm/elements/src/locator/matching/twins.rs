//! Tells an element from the twins that it was recorded with.

use cuecast_protocol::{Clue, ClueKind, Evidence, Ordinal, Twin};

use super::Observed;
use super::weights::{ROLE, weight};
use crate::locator::language::meaning::same_topic;
use crate::locator::language::same;

/// More ways of differing than this are not stored, and the closest twins are the ones that matter.
const MAX_TWINS: usize = 5;
const MAX_THEIR_CLUES: usize = 3;

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TwinFit {
    /// It fits a twin better than it fits the element.
    Twin,
    /// Nothing says which it is.
    Undecided,
    /// It fits the element better than any twin.
    Element,
}

/// How `element` differs from each of `twins`. Twins that lack the same clues are stored as one.
pub fn record<'e>(element: &Evidence, twins: impl Iterator<Item = &'e Evidence>) -> Vec<Twin> {
    let mut stored: Vec<Twin> = Vec::new();
    for other in twins {
        let is_telling = |clue: &Clue, rival: &Evidence| weight(clue.0) > 0.0 && !has(rival, clue);
        let lacks: Vec<_> =
            (0..element.clues.len()).filter(|&index| is_telling(&element.clues[index], other)).collect();
        let role = (other.role != element.role).then(|| other.role.clone());
        let at =
            stored.iter().position(|twin| twin.lacks == lacks && twin.role == role).unwrap_or_else(|| {
                stored.push(Twin { role, lacks, has: Vec::new() });
                stored.len() - 1
            });
        for clue in other.clues.iter().filter(|clue| is_telling(clue, element)) {
            let theirs = &mut stored[at].has;
            if !theirs.contains(clue) {
                theirs.insert(theirs.partition_point(|each| weight(each.0) >= weight(clue.0)), clue.clone());
                theirs.truncate(MAX_THEIR_CLUES);
            }
        }
    }
    while stored.len() > MAX_TWINS {
        let farthest = (0..stored.len()).max_by_key(|&index| stored[index].lacks.len()).unwrap_or_default();
        stored.remove(farthest);
    }
    stored
}

/// Those of `fitting` that may be the element and not a twin, in document order. If only its place in their order
/// singles one out, the second list has the twins that were counted. They must be as many as they were.
pub fn narrow(recorded: &Evidence, candidates: &[Observed], fitting: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let with = |wanted| -> Vec<usize> {
        fitting
            .iter()
            .copied()
            .filter(|&index| twin_fit(recorded, &candidates[index].evidence) == wanted)
            .collect()
    };
    let by_order =
        |among: &[usize], place: Ordinal| among.get(place.index).copied().filter(|_| among.len() == place.of);
    let (decided, undecided) = (with(TwinFit::Element), with(TwinFit::Undecided));
    match (recorded.among_equals, recorded.among_twins) {
        (Some(place), _) if decided.len() > place.of => (decided, Vec::new()),
        (Some(place), _) if !decided.is_empty() => (by_order(&decided, place).into_iter().collect(), decided),
        // The others are recognised as the twins, so the one that is left needs no order.
        (None, Some(place)) if decided.is_empty() && undecided.len() == 1 && fitting.len() == place.of => {
            (undecided, Vec::new())
        }
        (_, Some(place)) if decided.is_empty() => (
            by_order(fitting, place).into_iter().filter(|index| undecided.contains(index)).collect(),
            undecided,
        ),
        _ => (decided, Vec::new()),
    }
}

pub fn twin_fit(recorded: &Evidence, seen: &Evidence) -> TwinFit {
    recorded.twins.iter().map(|twin| fit_against(twin, recorded, seen)).min().unwrap_or(TwinFit::Element)
}

fn fit_against(twin: &Twin, recorded: &Evidence, seen: &Evidence) -> TwinFit {
    let own = || twin.lacks.iter().filter_map(|&index| recorded.clues.get(index));
    let role_weight = |role: &str| if twin.role.is_some() && seen.role == role { ROLE } else { 0.0 };
    let is_reworded = |clue: &Clue| {
        is_title(clue.0)
            && !twin.has.iter().any(|their| has(seen, their) && their.0 == clue.0)
            && seen.all(clue.0).any(|text| same_topic(&clue.1, text))
    };
    let is_kept = |clue: &Clue| has(seen, clue) || is_reworded(clue);
    let support = own().filter(|clue| is_kept(clue)).map(|clue| weight(clue.0)).sum::<f32>()
        + role_weight(&recorded.role);
    let theirs = twin.has.iter().filter(|clue| has(seen, clue)).map(|clue| weight(clue.0)).sum::<f32>();
    // Only a few of the twins' titles are stored, so any other title speaks against a candidate.
    let retitled = own().filter(|clue| is_title(clue.0) && !is_kept(clue) && seen.first(clue.0).is_some());
    let against =
        theirs.max(retitled.map(|clue| weight(clue.0)).sum()) + twin.role.as_deref().map_or(0.0, role_weight);
    match () {
        () if support > against || *twin == Twin::default() => TwinFit::Element,
        () if against > 0.0 => TwinFit::Twin,
        () => TwinFit::Undecided,
    }
}

pub fn is_title(kind: ClueKind) -> bool {
    matches!(
        kind,
        ClueKind::Heading
            | ClueKind::Group
            | ClueKind::Panel
            | ClueKind::Column
            | ClueKind::Caption
            | ClueKind::Near
    )
}

fn has(evidence: &Evidence, clue: &Clue) -> bool {
    // A legend may become a heading.
    let is_section = |kind| matches!(kind, ClueKind::Heading | ClueKind::Group);
    evidence.clues.iter().any(|each| {
        (each.0 == clue.0 || (is_section(each.0) && is_section(clue.0))) && same(&each.1, &clue.1)
    })
}
