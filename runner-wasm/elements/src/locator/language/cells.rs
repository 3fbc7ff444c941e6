//! Which of a row's texts can identify it.

use cuecast_protocol::Cell;

use super::dates::is_time;
use super::lexicon::List;
use super::terms::{singular, tokens};
use super::{fold, has_digit, is_han};

/// From the least telling to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellKind {
    Blank,
    State,
    /// A date, an amount or a position.
    Measure,
    Number,
    Words,
    /// Letters with digits, or an email address.
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Naming,
    Numbering,
    Changing,
    Other,
}

impl CellKind {
    pub fn identifies(self) -> bool {
        self >= Self::Number
    }
}

pub fn column_of(header: &str) -> Column {
    let words = tokens(header);
    let says = |list: List| {
        list.words().any(|word| {
            if word.is_ascii() { words.iter().any(|each| each == word) } else { header.contains(word) }
        })
    };
    match () {
        () if words.is_empty() => Column::Other,
        () if says(List::NamingColumns) => Column::Naming,
        () if says(List::ChangingColumns) => Column::Changing,
        () if says(List::NumberingColumns) => Column::Numbering,
        () => Column::Other,
    }
}

pub fn cell_kind(cell: &Cell) -> CellKind {
    match (column_of(&cell.column), cell_kind_of_text(&cell.text)) {
        (Column::Changing, CellKind::Number | CellKind::Code) => CellKind::Measure,
        (Column::Changing, CellKind::Words) => CellKind::State,
        (Column::Naming, CellKind::State | CellKind::Measure) => CellKind::Words,
        (_, kind) => kind,
    }
}

pub fn cell_kind_of_text(text: &str) -> CellKind {
    let folded = fold(text);
    if !folded.contains(char::is_alphanumeric) {
        CellKind::Blank
    } else if is_state(&folded) {
        CellKind::State
    } else if is_time(text) || is_amount(text) {
        CellKind::Measure
    } else if folded.trim_start_matches('#').bytes().all(|byte| byte.is_ascii_digit()) {
        CellKind::Number
    } else if has_digit(&folded) || folded.contains('@') {
        CellKind::Code
    } else {
        CellKind::Words
    }
}

fn is_state(folded: &str) -> bool {
    let is_short = folded.chars().count() <= 4 && folded.chars().all(is_han);
    let is_aspect = has_aspect(folded) || (folded.ends_with('中') && folded.chars().count() > 2);
    List::States.has(folded) || (is_short && is_aspect)
}

pub fn has_aspect(text: &str) -> bool {
    List::Aspects.words().any(|aspect| text.starts_with(aspect))
}

fn is_amount(text: &str) -> bool {
    let is_figure = |each: char| each.is_ascii_digit() || ".,+-−/ ".contains(each);
    let bare = text.trim_matches(|each| "$€£¥￥%() ".contains(each));
    let (figure, unit) = bare.split_at(bare.find(|each| !is_figure(each)).unwrap_or(bare.len()));
    let is_priced = text.contains(['$', '€', '£', '¥', '￥', '%']);
    if !has_digit(figure) {
        return has_digit(text)
            && is_priced
            && tokens(text).len() <= 3
            && !text.starts_with(char::is_lowercase)
            && text.chars().filter(|each| each.is_alphabetic()).count() <= 3;
    }
    let is_counted = figure.ends_with(' ') && unit.chars().all(|each| each.is_lowercase() || each == ' ');
    match unit {
        "" => {
            is_priced
                || figure.matches('.').count() == 1
                || figure.contains([',', '/'])
                || figure.starts_with('-')
        }
        _ => {
            is_counted || (List::Units.has(&unit.to_lowercase()) && (unit.len() > 1 || figure.ends_with(' ')))
        }
    }
}

/// `3 items` and `$41.20` change over time. `80 g`, `128 GB` and `$50` tell one variant of a thing from another.
fn is_running_total(text: &str) -> bool {
    let unit = text.trim_start_matches(|each: char| each.is_ascii_digit() || ".,+ ".contains(each));
    let counts_things = (unit.len() > 3 && unit.ends_with('s')) || List::Units.has(unit);
    let has_cents = text.contains(['$', '€', '£', '¥', '￥']) && text.contains('.');
    is_amount(text) && (has_cents || (counts_things && !List::Measures.has(&singular(unit))))
}

/// `Birch — Active` is Birch, whatever its state.
pub fn without_changing_tail(mut text: &str) -> &str {
    let split = |text: &'_ str| {
        let at = [" — ", " – ", " - ", " · ", " | ", " (", "（", ", ", ": "]
            .iter()
            .filter_map(|mark| text.rfind(mark));
        at.max().filter(|&at| at > 0)
    };
    while let Some(at) = split(text) {
        let tail = text[at..].trim_matches(|each: char| " —–-·|(),:（）".contains(each));
        // A date may be all that tells two records apart.
        let changes =
            cell_kind_of_text(tail) == CellKind::State || is_running_total(tail) || tail.ends_with(" ago");
        if !changes || !cell_kind_of_text(&text[..at]).identifies() {
            break;
        }
        text = &text[..at];
    }
    text
}
