//! The one table of weights, and the score that it gives a candidate.
//!
//! A weight is how rarely two different elements share the fact, tempered by how often the fact survives a release.
//! What a candidate lacks costs nothing, so that a page which drops its ids or classes loses only their support.

use cuecast_protocol::{ClueKind, Evidence};

use crate::locator::language::counts::without_counts;
use crate::locator::language::terms::tokens;
use crate::locator::language::{fold, same};

pub const NAME: f32 = 5.0;
pub const TAG: f32 = 1.0;
pub const ROLE: f32 = 1.0;
const PATH: f32 = 1.0;
const POSITION: f32 = 1.0;
const SIZE: f32 = 0.5;

pub fn weight(kind: ClueKind) -> f32 {
    match kind {
        ClueKind::TestId => 4.0,
        ClueKind::Name | ClueKind::Id | ClueKind::Url | ClueKind::Icon => 3.0,
        ClueKind::Caption | ClueKind::Column | ClueKind::Group | ClueKind::Panel => 3.0,
        ClueKind::Heading => 2.5,
        ClueKind::Value | ClueKind::Placeholder | ClueKind::Shape => 2.0,
        ClueKind::Landmark | ClueKind::Container | ClueKind::Near => 1.5,
        ClueKind::Class | ClueKind::Outline => 1.0,
        ClueKind::Type | ClueKind::Trait => 0.5,
        ClueKind::Form | ClueKind::Stem | ClueKind::Neighbour | ClueKind::List | ClueKind::Unknown => 0.0,
    }
}

/// How far the winner must be ahead, leaving out path, position and size.
pub const CLEAR_LEAD: f32 = 1.5;
/// How much must agree, besides the name, for a name that gained or lost words.
pub const SUPPORT: f32 = 1.5;

/// The distance in pixels at which position counts for half.
const HALF_WAY: f32 = 100.0;

#[rustfmt::skip]
const WEIGHED: [ClueKind; 19] = {
    use ClueKind::*;
    [
        TestId, Name, Id, Url, Icon, Caption, Column, Group, Panel, Heading, Value, Placeholder, Shape, Landmark,
        Container, Near, Class, Outline, Type,
    ]
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// From name, tag and role.
    pub nature: f32,
    pub clues: f32,
    /// From path, position and size, which order candidates but never decide between them.
    pub layout: f32,
}

impl Score {
    pub fn firm(self) -> f32 {
        self.nature + self.clues
    }

    pub fn total(self) -> f32 {
        self.firm() + self.layout
    }
}

pub fn score(recorded: &Evidence, seen: &Evidence) -> Score {
    let of_kind = |kind| weight(kind) * agreement(kind, recorded, seen);
    let traits =
        recorded.all(ClueKind::Trait).filter(|own| seen.all(ClueKind::Trait).any(|other| other == *own));
    let [x, y, width, height] = recorded.bounds.map(|length| length as f32);
    let [new_x, new_y, new_width, new_height] = seen.bounds.map(|length| length as f32);
    let ratio = |one: f32, other: f32| one.min(other) / one.max(other).max(1.0);
    Score {
        nature: nature(recorded, seen),
        clues: WEIGHED.into_iter().map(of_kind).sum::<f32>()
            + weight(ClueKind::Trait) * traits.count() as f32,
        layout: PATH * path_similarity(&recorded.path, &seen.path)
            + POSITION * HALF_WAY / (HALF_WAY + (x - new_x).abs() + (y - new_y).abs())
            + SIZE * ratio(width, new_width) * ratio(height, new_height),
    }
}

pub fn nature(recorded: &Evidence, seen: &Evidence) -> f32 {
    // Two elements without a name agree on something, though on less than two with the same name.
    let both_nameless = recorded.name.is_empty() && seen.name.is_empty();
    NAME * if both_nameless { 0.25 } else { text_similarity(&recorded.name, &seen.name) }
        + TAG * f32::from(recorded.tag == seen.tag)
        + ROLE * f32::from(recorded.role == seen.role)
}

/// From 0 to 1: how much of what was recorded of one kind is there again.
pub fn agreement(kind: ClueKind, recorded: &Evidence, seen: &Evidence) -> f32 {
    let similarity = |own: &str, other: &str| match kind {
        _ if own == other => 1.0,
        ClueKind::Url => url_similarity(own, other),
        // Parts of an identifier survive a new naming scheme, but are shared with its siblings too.
        ClueKind::Id | ClueKind::TestId | ClueKind::Name | ClueKind::Class => overlap(own, other) / 2.0,
        ClueKind::Shape | ClueKind::Type | ClueKind::Landmark | ClueKind::Container | ClueKind::Value => 0.0,
        _ => text_similarity(own, other),
    };
    let best = |own| seen.all(kind).map(|other| similarity(own, other)).fold(0.0, f32::max);
    recorded.all(kind).map(best).sum::<f32>() / recorded.all(kind).count().max(1) as f32
}

pub fn shares(kind: ClueKind, recorded: &Evidence, seen: &Evidence) -> bool {
    recorded.all(kind).any(|own| seen.all(kind).any(|other| same(own, other)))
}

pub fn shares_any(kinds: &[ClueKind], recorded: &Evidence, seen: &Evidence) -> bool {
    kinds.iter().any(|&kind| shares(kind, recorded, seen))
}

pub fn any_differs(kinds: &[ClueKind], recorded: &Evidence, seen: &Evidence) -> bool {
    kinds.iter().any(|&kind| differs(kind, recorded, seen))
}

/// Both have a clue of this kind, and it is not the same one.
pub fn differs(kind: ClueKind, recorded: &Evidence, seen: &Evidence) -> bool {
    recorded.first(kind).is_some() && seen.first(kind).is_some() && !shares(kind, recorded, seen)
}

fn text_similarity(one: &str, other: &str) -> f32 {
    if one.is_empty() || other.is_empty() {
        0.0
    } else if same(one, other) {
        1.0
    } else if tokens(&without_counts(one)).concat() == tokens(&without_counts(other)).concat() {
        0.9
    } else {
        0.8 * overlap(one, other)
    }
}

/// The share of words that two texts have in common.
fn overlap(one: &str, other: &str) -> f32 {
    let (one, other) = (tokens(one), tokens(other));
    let common =
        |these: &[String], those: &[String]| these.iter().filter(|word| those.contains(word)).count();
    2.0 * common(&one, &other).min(common(&other, &one)) as f32 / (one.len() + other.len()).max(1) as f32
}

fn url_similarity(one: &str, other: &str) -> f32 {
    let page = |url: &str| fold(cuecast_protocol::without_query(url));
    if page(one) == page(other) && !page(one).is_empty() { 0.8 } else { overlap(one, other) / 2.0 }
}

/// The share of steps, counted from the element up, that are the same.
fn path_similarity(one: &str, other: &str) -> f32 {
    let step = |(one, other): (&str, &str)| match () {
        () if one == other => 1.0,
        () if one.trim_end_matches(char::is_numeric) == other.trim_end_matches(char::is_numeric) => 0.5,
        () => 0.0,
    };
    let steps = one.split('/').count().max(other.split('/').count());
    one.rsplit('/').zip(other.rsplit('/')).map(step).sum::<f32>() / steps as f32
}
