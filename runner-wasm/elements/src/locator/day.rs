//! Finds a day of a calendar by its date alone, for a step whose day changes from run to run.

use cuecast_protocol::date::numbers_in;
use cuecast_protocol::{Evidence, Scope, text};

use super::matching::layers::is_recorded_layer;
use super::observe::Page;
use super::{control_on, month_turn};
use crate::dom::Node;
use crate::question::Located;

pub(super) fn locate_day<'a>(page: &Page<'a>, recorded: &Evidence, date: &Scope) -> Located {
    let missing = |finding, turn| Located::Missing { finding, candidates: Vec::new(), scroller: None, turn };
    let absent = text!("found-no-day", date = date.label());
    let [year, month, day] = numbers_in(&date.label())[..] else { return missing(absent, None) };
    let mut days = page.days_dated((year * 12 + month) as i32 - 1, day);
    days.retain(|(node, _)| is_in_its_layer(page, recorded, *node));
    // A day that fills up another month's weeks may be shown twice, or not be clickable.
    if days.iter().any(|(_, is_own)| *is_own) {
        days.retain(|(_, is_own)| *is_own);
    } else if let Some(turn) = month_turn(page, recorded) {
        return missing(absent, Some(turn));
    }
    match days[..] {
        [] => missing(absent, None),
        [(node, _)] => Located::Exact(Box::new(control_on(page, node, recorded))),
        _ => missing(text!("found-day-twice", date = date.label()), None),
    }
}

/// A day that was written and not recorded has no tag, and may be in any dialog or popup.
pub(super) fn is_in_its_layer<'a>(page: &Page<'a>, recorded: &Evidence, day: Node<'a>) -> bool {
    recorded.tag.is_empty() || is_recorded_layer(recorded, page.layer_scope(day).as_deref())
}
