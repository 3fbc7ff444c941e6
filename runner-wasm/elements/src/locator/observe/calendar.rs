//! The month that a day in a calendar belongs to.

use std::rc::Rc;

use super::Page;
use super::pieces::{before, pieces};
use crate::dom::Node;
use crate::locator::language::cells::month_named;
use crate::locator::language::terms::tokens;

const CALENDAR_NODES: std::ops::Range<usize> = 56..900;
const HAN_MONTHS: [&str; 12] = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"];

pub struct Calendar<'a> {
    /// The text of each day, with how many months it lies after the one shown.
    days: Vec<(Node<'a>, i32)>,
    caption: String,
}

impl<'a> Page<'a> {
    /// As `2027-03`, or in the calendar's own words where they cannot be read.
    pub fn month(&self, node: Node<'a>) -> Option<String> {
        let day = node.subtree().take(12).find(|each| day_number(*each).is_some())?;
        let mut grids =
            node.ancestors().take(7).filter(|each| CALENDAR_NODES.contains(&each.subtree().len()));
        let calendar = grids.find_map(|grid| self.calendars.get(grid, || read(grid).map(Rc::new)))?;
        let &(_, offset) = calendar.days.iter().find(|(each, _)| *each == day)?;
        Some(match months_since_year_zero(&calendar.caption) {
            Some(shown) => format!("{}-{:02}", (shown + offset) / 12, (shown + offset) % 12 + 1),
            None if offset == 0 => calendar.caption.clone(),
            None => format!("{} {offset:+}", calendar.caption),
        })
    }
}

fn day_number(node: Node) -> Option<u8> {
    node.text()?.trim().parse().ok().filter(|day| (1..=31).contains(day) && node.is_visible())
}

fn read(grid: Node<'_>) -> Option<Calendar<'_>> {
    let numbers: Vec<_> = grid.subtree().filter_map(|each| Some((each, day_number(each)?))).collect();
    let first = numbers.iter().position(|&(_, day)| day == 1)?;
    let length = numbers[first..].iter().zip(1..).take_while(|((_, day), expected)| day == expected).count();
    if length < 28 || numbers.len() > 42 {
        return None;
    }
    let offset = |index| i32::from(index >= first + length) - i32::from(index < first);
    let days = numbers.iter().enumerate().map(|(index, &(day, _))| (day, offset(index))).collect();
    // A numbered list of thirty rows is no calendar: a calendar says which month it shows.
    Some(Calendar { days, caption: caption(grid, numbers[0].0)? })
}

fn caption(grid: Node, first_day: Node) -> Option<String> {
    let around = first_day.lineage().take_while(|each| each.contains(grid) || grid.contains(*each)).take(10);
    let is_year =
        |word: &String| word.len() == 4 && word.starts_with(['1', '2']) && word.parse::<u16>().is_ok();
    around.flat_map(|each| before(each, 3)).filter(|each| each.subtree().len() < 400).find_map(|header| {
        let chosen = header.subtree().filter(|each| each.tag() == "select").map(crate::text::chosen_labels);
        let texts: Vec<_> = pieces(header, 6).into_iter().map(|piece| piece.text).chain(chosen).collect();
        let text = texts.join(" ");
        let words = tokens(&text);
        let names_month = text.contains('月') || words.iter().any(|word| month_named(word).is_some());
        (names_month || words.iter().any(is_year)).then_some(text)
    })
}

fn months_since_year_zero(caption: &str) -> Option<i32> {
    let numbers =
        || caption.split(|each: char| !each.is_ascii_digit()).filter_map(|run| run.parse::<i32>().ok());
    let year = numbers().find(|number| (1000..3000).contains(number))?;
    let named = || tokens(caption).iter().find_map(|word| month_named(word));
    let in_han = || {
        HAN_MONTHS.iter().rposition(|month| caption.contains(&format!("{month}月"))).map(|index| index + 1)
    };
    let month = named()
        .or_else(in_han)
        .map(|month| month as i32)
        .or_else(|| numbers().find(|number| (1..=12).contains(number)))?;
    Some(year * 12 + month - 1)
}
