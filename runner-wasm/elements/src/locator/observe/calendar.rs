//! Calendars: the month of a day, the day of an event, and the buttons that turn to another month.

use std::rc::Rc;

use super::Page;
use super::pieces::{before, is_chooser, pieces};
use super::tables::is_cell;
use crate::control::is_interactive;
use crate::dom::Node;
use crate::locator::language::dates::{month_in, month_named};
use crate::locator::language::lexicon::List;
use crate::locator::language::terms::tokens;
use crate::locator::record::is_apart;
use crate::text::visible_text;

const CALENDAR_NODES: std::ops::Range<usize> = 56..2500;
const MAX_DEPTH: usize = 9;
/// A day of a date picker is smaller, and has no room for events.
const LEAST_DIARY_CELL: f64 = 48.0;
const MAX_EVENT_HEIGHT: f64 = 60.0;
const MAX_EVENTS_A_DAY: usize = 30;
const MAX_BUTTON_NODES: usize = 12;

pub struct Calendar<'a> {
    /// The text of each day, with how many months it lies after the one shown.
    days: Vec<(Node<'a>, i32)>,
    caption: String,
    header: Node<'a>,
}

impl<'a> Page<'a> {
    /// For a day: its month as `2027-03`, or in the calendar's own words where they cannot be read.
    pub fn month(&self, node: Node<'a>) -> Option<String> {
        let Some(day) = node.subtree().take(12).find(|each| day_number(*each).is_some()) else {
            return year_of_month(node);
        };
        let calendar = self.calendar_around(node)?;
        let &(_, offset) = calendar.days.iter().find(|(each, _)| *each == day)?;
        Some(calendar.month(offset))
    }

    /// For an event: the day on which it begins, as `2027-03-09`, and after that its time if it shows one.
    pub fn day(&self, node: Node<'a>) -> Option<String> {
        let day = stated_day(node).or_else(|| self.drawn_day(node))?;
        let event =
            node.lineage().take(5).take_while(|each| each.rect().height <= MAX_EVENT_HEIGHT || *each == node);
        let texts =
            event.map(|each| pieces(each, 3)).take_while(|texts| texts.len() <= 2).last().unwrap_or_default();
        let is_hour = |text: &str| {
            text.starts_with(char::is_numeric) && text.parse::<u8>().is_err() && is_clock_time(text)
        };
        let time = texts.into_iter().find(|piece| !node.contains(piece.holder) && is_hour(&piece.text));
        Some(time.map_or_else(|| day.clone(), |time| format!("{day} {}", time.text)))
    }

    fn drawn_day(&self, node: Node<'a>) -> Option<String> {
        // An event that spans days is laid over them, so only its place says where it begins.
        let (calendar, own) = (self.calendar_around(node)?, node.rect());
        let is_over = |&&(day, _): &&(Node, i32)| {
            let cell = calendar.cell_of(day).rect();
            let holds_start = (cell.x..cell.x + cell.width).contains(&(own.x + own.width.min(16.0) / 2.0));
            holds_start
                && cell.width >= LEAST_DIARY_CELL
                && (cell.y..cell.y + 4.0 * cell.width).contains(&own.y)
        };
        let &(day, offset) = calendar.days.iter().rfind(is_over)?;
        Some(format!("{}-{:02}", calendar.month(offset), day_number(day)?))
    }

    /// Among the calendars that `is_wanted` accepts, the button that turns toward `month`, and how many months away
    /// that is. There is none if one of them shows it.
    pub fn turn_toward(&self, month: i32, is_wanted: impl Fn(Node<'a>) -> bool) -> Option<(Node<'a>, i32)> {
        let firsts =
            self.dom.root().subtree().filter(|each| day_number(*each) == Some(15) && is_wanted(*each));
        let calendars: Vec<_> = firsts.filter_map(|day| self.calendar_around(day)).collect();
        let distances = calendars.iter().filter_map(|each| Some((each, month - month_in(&each.caption)?)));
        let (calendar, distance) =
            distances.min_by_key(|(_, distance)| distance.abs()).filter(|(_, distance)| *distance != 0)?;
        Some((calendar.button(if distance < 0 { List::Earlier } else { List::Later })?, distance))
    }

    /// The elements that show a day of `month`, which counts from the start of year 0. With each, whether that is the
    /// month which its calendar is turned to.
    pub fn days_dated(&self, month: i32, day: u32) -> Vec<(Node<'a>, bool)> {
        let dated = |text: Node<'a>| {
            let calendar = self.calendar_around(text)?;
            let &(_, offset) = calendar.days.iter().find(|(each, _)| *each == text)?;
            (month_in(&calendar.caption)? + offset == month).then_some((text.parent()?, offset == 0))
        };
        let numbered = self.dom.root().subtree().filter(|each| day_number(*each).map(u32::from) == Some(day));
        numbered.filter_map(dated).collect()
    }

    fn calendar_around(&self, node: Node<'a>) -> Option<Rc<Calendar<'a>>> {
        let mut grids =
            node.ancestors().take(MAX_DEPTH).filter(|each| CALENDAR_NODES.contains(&each.subtree().len()));
        grids.find_map(|grid| self.known.calendars.get(grid, || read(grid).map(Rc::new)))
    }
}

impl<'a> Calendar<'a> {
    fn month(&self, offset: i32) -> String {
        match month_in(&self.caption) {
            Some(shown) => format!("{}-{:02}", (shown + offset) / 12, (shown + offset) % 12 + 1),
            None if offset == 0 => self.caption.clone(),
            None => format!("{} {offset:+}", self.caption),
        }
    }

    /// The widest element around a day's number that holds no other day.
    fn cell_of(&self, day: Node<'a>) -> Node<'a> {
        let is_alone =
            |each: &Node| self.days.iter().all(|(other, _)| *other == day || !each.contains(*other));
        day.ancestors().take_while(is_alone).last().unwrap_or(day)
    }

    /// A button beside the caption that says it goes this way, and not by a year. A wizard's "Next" is further down.
    fn button(&self, way: List) -> Option<Node<'a>> {
        let around = self
            .header
            .ancestors()
            .take(3)
            .take_while(|each| each.subtree().len() < CALENDAR_NODES.end)
            .last()?;
        let (caption, first_day) = (self.header.rect(), self.days[0].0.parent()?.rect());
        let is_in_header = |each: &Node| {
            let rect = each.rect();
            each.is_visible()
                && rect.y + rect.height > caption.y
                && rect.y < first_day.y.min(caption.y + caption.height)
        };
        let is_button = |each: &Node| {
            each.is_element()
                && each.subtree().len() <= MAX_BUTTON_NODES
                && is_interactive(*each)
                && is_in_header(each)
        };
        let says = |button: Node, list: List| words_about(button).iter().any(|word| list.has(word));
        let mut buttons: Vec<_> =
            around.subtree().filter(is_button).filter(|each| says(*each, way)).collect();
        buttons.sort_by_key(|button| (button.rect().x - caption.x - caption.width / 2.0).abs() as i32);
        // Ant Design labels both of its arrows as a year's. The inner one turns a month.
        let inner = buttons.first().filter(|inner| buttons.iter().any(|each| is_apart(**inner, *each)));
        buttons.iter().find(|button| !says(**button, List::Years)).or(inner).copied()
    }
}

/// On its cell, or in a list on the row that heads its own.
fn stated_day(node: Node) -> Option<String> {
    let cell = node.lineage().take(MAX_DEPTH).find(|each| is_cell(*each))?;
    let heads_day = |row: &Node| row.child_elements().count() == 1;
    let header = || before(cell.parent()?, MAX_EVENTS_A_DAY).find(heads_day)?.attribute("data-date");
    let mut cells = node.lineage().take(MAX_DEPTH).filter(|each| is_cell(*each));
    cells.find_map(|cell| cell.attribute("data-date")).or_else(header).map(str::to_owned)
}

/// `9a`, `14:30` or `9am - 10am`.
fn is_clock_time(text: &str) -> bool {
    text.to_lowercase()
        .split(|each: char| !each.is_alphabetic())
        .all(|word| matches!(word, "" | "a" | "p" | "am" | "pm"))
}

/// For a month in a picker of twelve: the year that it shows.
fn year_of_month(node: Node) -> Option<String> {
    let is_month = |each: &Node| each.text().map(str::trim).is_some_and(names_month) && each.is_visible();
    node.subtree().take(12).find(is_month)?;
    let mut around =
        node.ancestors().take(MAX_DEPTH).take_while(|each| each.subtree().len() < CALENDAR_NODES.end);
    let grid = around.find(|each| each.subtree().filter(is_month).count() == 12)?;
    let (_, caption) = caption(grid, grid.subtree().find(is_month)?)?;
    tokens(&caption).into_iter().find(|word| is_year(word))
}

fn names_month(text: &str) -> bool {
    let is_numbered = text.strip_suffix('月').is_some_and(|number| number.trim().parse::<u8>().is_ok());
    text.len() <= 9 && (is_numbered || List::Months.has(text) || month_named(&text.to_lowercase()).is_some())
}

fn is_year(word: &str) -> bool {
    word.len() == 4 && word.starts_with(['1', '2']) && word.parse::<u16>().is_ok()
}

/// The words of a button's text, labels and classes, and of its icon's.
fn words_about(button: Node) -> Vec<String> {
    let parts = || button.subtree().filter(|each| each.is_element());
    let labels = parts()
        .flat_map(|each| ["aria-label", "title"].into_iter().filter_map(move |name| each.attribute(name)));
    let classes =
        parts().flat_map(Node::classes).filter(|class| !class.starts_with("d-")).flat_map(crate::text::words);
    let text =
        visible_text(button).replace(['‹', '<', '←', '◀'], " prev ").replace(['›', '>', '→', '▶'], " next ");
    let is_double = text.contains(['«', '»']) || tokens(&text).windows(2).any(|pair| pair[0] == pair[1]);
    labels.chain([&*text]).flat_map(tokens).chain(classes).chain(is_double.then(|| "year".into())).collect()
}

fn day_number(node: Node) -> Option<u8> {
    let text = node.text()?.trim().trim_end_matches('日');
    text.parse().ok().filter(|day| (1..=31).contains(day) && node.is_visible())
}

fn read(grid: Node<'_>) -> Option<Calendar<'_>> {
    let numbers: Vec<_> =
        grid.subtree().filter_map(|each| Some((each, day_number(each)?))).take(43).collect();
    let first = numbers.iter().position(|&(_, day)| day == 1)?;
    let length = numbers[first..].iter().zip(1..).take_while(|((_, day), expected)| day == expected).count();
    if length < 28 || numbers.len() > 42 {
        return None;
    }
    let offset = |index| i32::from(index >= first + length) - i32::from(index < first);
    let days = numbers.iter().enumerate().map(|(index, &(day, _))| (day, offset(index))).collect();
    // A numbered list of thirty rows is no calendar: a calendar says which month it shows, or at least has weeks.
    let by_shape = || {
        let place = |day: usize| numbers[first + day - 1].0.parent().map(Node::rect);
        let is_week =
            place(8).zip(place(1)).is_some_and(|(next, one)| (next.x - one.x).abs() < 8.0 && next.y > one.y);
        let row = place(1)?.y;
        let in_first_week =
            (1..=7).filter(|day| place(*day).is_some_and(|rect| (rect.y - row).abs() < 8.0)).count();
        let has_columns = place(9)?.x != place(8)?.x;
        (is_week && has_columns)
            .then(|| (grid, format!("a month of {length} days with {in_first_week} in its first week")))
    };
    let (header, caption) = caption(grid, numbers[0].0).or_else(by_shape)?;
    Some(Calendar { days, caption, header })
}

fn caption<'a>(grid: Node, first_day: Node<'a>) -> Option<(Node<'a>, String)> {
    let around = first_day.lineage().take_while(|each| each.contains(grid) || grid.contains(*each)).take(20);
    around.flat_map(|each| before(each, 3)).filter(|each| each.subtree().len() < 400).find_map(|header| {
        let chosen = header.subtree().filter(|each| each.tag() == "select").map(crate::text::chosen_labels);
        // A header may show its month and year in fields, or in select widgets.
        let typed = header
            .subtree()
            .filter(|each| each.tag() == "input" && each.is_visible())
            .filter_map(Node::value);
        let picked = header.subtree().filter(|each| is_chooser(*each)).map(visible_text);
        let texts = pieces(header, 6)
            .into_iter()
            .map(|piece| piece.text)
            .chain(chosen)
            .chain(picked)
            .chain(typed.map(str::to_owned));
        let text = texts.collect::<Vec<_>>().join(" ");
        let words = tokens(&text);
        let names_month = text.contains('月') || words.iter().any(|word| month_named(word).is_some());
        (names_month || words.iter().any(|word| is_year(word))).then_some((header, text))
    })
}
