//! What texts say: whether two are the same, what an action does, and which cells identify a record.

pub mod cells;
pub mod counts;
pub mod dates;
pub mod hints;
pub mod lexicon;
pub mod meaning;
pub mod records;
pub mod terms;

use crate::text::normalise;

/// A text without anything that a reader passes over: case, spacing, pictographs, and marks at either end such as
/// a label's colon. A text of symbols alone, such as `×`, keeps them.
pub fn fold(text: &str) -> String {
    let mut folded = if text.is_ascii() { text.to_ascii_lowercase() } else { normalise(text) };
    folded.retain(|character| !character.is_whitespace());
    if !folded.contains(char::is_alphanumeric) {
        return folded;
    }
    folded.retain(|character| !is_pictograph(character));
    let mut core = folded.trim_matches([':', '*', '…', '.', '。', '!', '›', '»', '‹', '«', '·', '•']);
    if let Some(rest) =
        core.strip_prefix(['+', '<', '×']).filter(|rest| rest.starts_with(char::is_alphabetic))
    {
        core = rest;
    }
    let number = core.strip_prefix('#').filter(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
    number.unwrap_or(core).trim_end_matches('>').to_owned()
}

pub fn same(one: &str, other: &str) -> bool {
    one == other || (fold(one) == fold(other) && !swaps_symbol(one, other))
}

/// A symbol may be gained or lost. One that gave way to another, as in `Vote 👍` and `Vote 👎`, says something else.
pub fn swaps_symbol(one: &str, other: &str) -> bool {
    let (one, other) = (symbols(one), symbols(other));
    one.iter().any(|each| !other.contains(each)) && other.iter().any(|each| !one.contains(each))
}

/// Arrows that point the same way are one symbol.
fn symbols(text: &str) -> Vec<char> {
    let symbol = |character| match character {
        '›' | '»' | '>' | '→' | '⇒' | '➜' | '➔' | '➡' | '▶' | '▸' | '►' | '❯' => {
            Some('→')
        }
        '‹' | '«' | '<' | '←' | '⇐' | '⬅' | '◀' | '◂' | '◄' | '❮' => Some('←'),
        '↑' | '⬆' | '▲' | '▴' => Some('↑'),
        '↓' | '⬇' | '▼' | '▾' => Some('↓'),
        '×' | '✕' | '✖' | '✗' | '❌' => Some('×'),
        '+' | '＋' | '➕' => Some('+'),
        _ => is_pictograph(character).then_some(character),
    };
    text.chars().filter_map(symbol).collect()
}

/// Without the marks that say how a column is sorted or whether a branch is open.
pub fn without_arrows(text: &str) -> &str {
    text.trim_matches(|each: char| each.is_whitespace() || matches!(each, '←'..='⇿' | '▲'..='◅'))
}

/// Arrows, shapes, dingbats and emoji. Stars are left out, since a row of them is a rating.
fn is_pictograph(character: char) -> bool {
    matches!(character,
        '\u{2190}'..='\u{21ff}' | '\u{2300}'..='\u{23ff}' | '\u{25a0}'..='\u{2604}' | '\u{2607}'..='\u{27bf}'
        | '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}'
    )
}

pub fn is_han(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}')
}

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn digits(text: &str) -> String {
    text.matches(char::is_numeric).collect()
}

/// Short enough to be a name or a caption, and no sentence.
pub fn is_brief(text: &str) -> bool {
    let han = text.chars().filter(|&character| is_han(character)).count();
    let words = text.split_whitespace().count();
    let is_sentence = text.ends_with(['。', '！', '!']) || (words > 3 && text.ends_with('.'));
    words <= 6 && han <= 16 && text.len() <= 72 && !is_sentence
}
